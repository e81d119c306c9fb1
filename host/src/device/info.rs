//! `mfld device info`.

use std::fmt::Write;

use anyhow::Result;
use serde_json::json;

use super::board::Board;
use crate::output::{self, printable};

pub fn run(mut board: Board, json: bool) -> Result<()> {
    let (status, number) = (board.status, board.number().name());
    let (classes, windowing) = match board.fault {
        None => (
            board.classes()?,
            Some(board.windowing()?).filter(|_| status.classes > 0),
        ),
        Some(_) => (Vec::new(), None),
    };
    let examples: u32 = classes.iter().map(|class| class.examples).sum();
    if json {
        return output::print_json(&json!({
            "number": number,
            "particles": status.particles,
            "channels": status.channels,
            "window": windowing.as_ref().map(|windowing| windowing.summary()),
            "classes": classes,
            "max_classes": status.max_classes,
            "examples": examples,
            "max_examples": status.max_examples,
            "work_left": status.work_left,
            "checkpoint": status.checkpoint,
            "fault": board.fault,
        }));
    }

    let mut text = format!(
        "network     {} particles in {number}, over {} channels\n",
        status.particles, status.channels
    );
    writeln!(
        text,
        "classes     {} of {}",
        classes.len(),
        status.max_classes
    )?;
    writeln!(text, "examples    {examples} of {}", status.max_examples)?;
    for class in &classes {
        writeln!(text, "{:>14} {}", class.examples, printable(&class.name))?;
    }
    writeln!(text, "work left   {}", status.work_left)?;
    match (status.checkpoint, &board.fault) {
        (_, Some(fault)) => writeln!(text, "checkpoint  refused: {fault}"),
        (Some(sequence), None) => writeln!(text, "checkpoint  {sequence}"),
        (None, None) => writeln!(text, "checkpoint  none"),
    }?;
    if let Some(windowing) = windowing {
        text += &windowing.summary().to_string();
    }
    output::print(&text)
}
