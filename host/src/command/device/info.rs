//! `mfld device info`: what a board is and knows, as text or as JSON.

use std::fmt::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::command::{report, terminal};
use crate::device::Board;
use crate::evaluate::drift;
use crate::output::text::{counted, listed, printable};

pub fn run(board: &mut Board, is_json: bool) -> Result<()> {
    let status = board.status;
    let flash = board.fault.is_none().then(|| board.flash()).transpose()?;
    let mut facts = json!({
        "number": board.number().name(),
        "particles": status.particles,
        "work_left": status.work_left,
        "checkpoint": status.checkpoint,
        "checkpoints_in_ram": flash.map(|flash| flash.is_ram),
        "has_factory_model": flash.map(|flash| flash.has_factory_model),
        "fault": board.fault,
    });
    let (mut text, last) = match board.is_gauge() {
        true => (references(board, &mut facts), String::new()),
        false => classes(board, &mut facts)?,
    };
    if is_json {
        return terminal::print_json(&facts);
    }
    writeln!(text, "work left   {}", status.work_left)?;
    match (status.checkpoint, &board.fault) {
        (_, Some(fault)) => writeln!(text, "checkpoint  refused: {fault}"),
        (Some(sequence), None) => writeln!(text, "checkpoint  {sequence}"),
        (None, None) => writeln!(text, "checkpoint  none"),
    }?;
    if flash.is_some_and(|flash| flash.is_ram) {
        writeln!(text, "            in RAM, which a loss of power clears")?;
    }
    if flash.is_some_and(|flash| flash.has_factory_model) {
        writeln!(text, "factory     kept, for `reset`")?;
    }
    terminal::print(&(text + &last))
}

/// Adds a gauge's facts, and gives them as lines.
fn references(board: &Board, facts: &mut Value) -> String {
    let status = board.status;
    facts["inputs"] = json!(status.inputs);
    facts["outputs"] = json!(status.max_classes);
    facts["references"] = json!(status.examples);
    facts["max_references"] = json!(status.max_examples);
    format!(
        "gauge       {} particles in {}, from {} to {}\nreferences  {} of {}\n",
        status.particles,
        board.number().name(),
        counted(status.inputs as usize, "input"),
        counted(status.max_classes as usize, "output"),
        status.examples,
        status.max_examples,
    )
}

/// The same for a classifier or a detector: the lines that come first, and those that come last.
fn classes(board: &mut Board, facts: &mut Value) -> Result<(String, String)> {
    let (status, is_sound) = (board.status, board.fault.is_none());
    let classes = is_sound
        .then(|| board.classes())
        .transpose()?
        .unwrap_or_default();
    let description = (is_sound && status.channels > 0)
        .then(|| board.description())
        .transpose()?;
    let drifted = match &description {
        Some(own) => board.drifted()?.map(|inputs| drift::sources(own, &inputs)),
        None => None,
    };
    let windowing = description
        .and_then(|own| own.windowing)
        .filter(|_| status.classes > 0);
    facts["channels"] = json!(status.channels);
    facts["window"] = json!(windowing.as_ref().map(report::window_facts));
    facts["classes"] = json!(classes);
    facts["max_classes"] = json!(status.max_classes);
    facts["examples"] = json!(status.examples);
    facts["max_examples"] = json!(status.max_examples);
    facts["drifted"] = json!(drifted);

    let mut first = format!(
        "network     {} particles in {}, over {} channels\nclasses     {} of {}\nexamples    {} of {}\n",
        status.particles,
        board.number().name(),
        status.channels,
        classes.len(),
        status.max_classes,
        status.examples,
        status.max_examples
    );
    for class in &classes {
        writeln!(first, "{:>14} {}", class.examples, printable(&class.name))?;
    }
    let mut last = String::new();
    if let Some(sources @ [_, ..]) = drifted.as_deref() {
        writeln!(last, "drift       in {}", listed(sources))?;
    }
    last.extend(windowing.as_ref().map(report::window_lines));
    Ok((first, last))
}
