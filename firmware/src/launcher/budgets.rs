//! `budgets`: the documented figures, and the limits that keep them true.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};
use host::command::terminal;
use mfld::NumberKind::{self, F32, I16};
use num_format::{Locale, ToFormattedString};

use super::bench::{self, WorkloadArgs};
use super::image::{Image, workspace};
use super::machine::Emulator;
use host::boards::{self, Board};

const BUDGETS: &str = "firmware/budgets.json";
const MANUAL: &str = "docs/boards.md";
const TABLES_START: &str = "<!-- start of the tables that `budgets --write` makes -->\n";
const TABLES_END: &str = "<!-- end of those tables -->";
const REWRITE: &str = "cargo run -p firmware -- budgets --write";

/// What a budget allows over the measured figure, since compiler releases differ a little.
const HEADROOM_PERCENT: u64 = 3;
/// The flash that is promised for a job, past which no budget goes.
const PROMISES: [(&str, u64); 2] = [
    ("predict, opt-level s", 4200),
    ("learn, opt-level s", 53 << 10),
];

/// A board for each number type, on which flash and the learner's shape are measured.
const SMALL_CHIPS: [(&str, NumberKind); 2] = [("mps2-an386", F32), ("microbit", I16)];
/// The inputs and classes of a default learner of six channels.
const LEARNER_SHAPE: (usize, usize) = (78, 8);

type Figures = BTreeMap<String, u64>;

pub(super) fn run(write: bool) -> Result<()> {
    let mut figures = Figures::new();
    let tables = [
        steps(&mut figures)?,
        format!("### Flash\n\n{}", footprints(&mut figures)?),
        format!("### Cost of a call\n\n{}", calls(&mut figures)?),
    ]
    .join("\n");
    terminal::print(&tables)?;
    if write {
        return rewrite(figures, &tables);
    }
    let budgets = fs::read(workspace().join(BUDGETS)).context(BUDGETS)?;
    let excesses = excesses(
        &figures,
        &serde_json::from_slice(&budgets).context(BUDGETS)?,
    );
    ensure!(
        excesses.is_empty(),
        "{}\nIf that is intended, run: {REWRITE}",
        excesses.join("\n")
    );
    Ok(())
}

/// A line for each figure that is past its budget or has none.
pub fn excesses(figures: &Figures, budgets: &Figures) -> Vec<String> {
    let excess = |(name, figure): (&String, &u64)| match budgets.get(name) {
        Some(budget) if figure <= budget => None,
        Some(budget) => Some(format!("{name} is {figure}, past its budget of {budget}")),
        None => Some(format!("{name} is {figure}, and has no budget")),
    };
    figures.iter().filter_map(excess).collect()
}

fn steps(figures: &mut Figures) -> Result<String> {
    let mut table = String::from(
        "| Board | Number | Back end | Inputs × classes | Particles | Batch | Instructions a sample | Estimated cycles | Arena, bytes | Stack, bytes |\n\
         |---|---|---|--:|--:|--:|--:|--:|--:|--:|\n",
    );
    for (number, batch) in [(F32, 128), (F32, 16), (I16, 16)] {
        for board in boards::ALL {
            if batch == 16 || board.has_fpu() {
                table += &step(board, &WorkloadArgs::standard(number, batch), figures)?;
            }
        }
    }
    for (name, number) in SMALL_CHIPS {
        let mut args = WorkloadArgs::standard(number, 16);
        (args.inputs, args.classes) = LEARNER_SHAPE;
        args.steps = Some(4);
        table += &step(Board::named(name).context(name)?, &args, figures)?;
    }
    Ok(table)
}

/// A row of the table of steps.
fn step(board: &'static Board, args: &WorkloadArgs, figures: &mut Figures) -> Result<String> {
    let emulator = Emulator {
        board,
        qemu: String::new(),
    };
    let report = host::with_number!(args.number, N => bench::measure::<N>(&emulator, args))?;
    let bench::Report {
        board,
        number,
        backend,
        inputs,
        classes,
        particles,
        batch,
        ..
    } = &report;
    let mut row = format!(
        "| `{board}` | {number} | `{backend}` | {inputs} × {classes} | {particles} | {batch} |"
    );
    let shape = format!("{inputs} x {classes} classes, {particles} particles, batch {batch}");
    for (name, figure) in [
        (
            "instructions_per_sample",
            Some(report.instructions_per_sample),
        ),
        ("cycles_per_sample", report.cycles_per_sample),
        ("arena_bytes", Some(report.arena_bytes as u64)),
        ("stack_bytes", Some(report.stack_bytes as u64)),
    ] {
        row += &match figure {
            Some(figure) => cell(
                format!("{board} {number}, {shape}: {name}"),
                figure,
                figures,
            ),
            None => " |".into(),
        };
    }
    Ok(row + "\n")
}

fn footprints(figures: &mut Figures) -> Result<String> {
    let mut table = String::from(
        "| Board | Number | Flash to predict | To train | To learn, with checkpoints | To detect, with checkpoints | To train, at `opt-level = 3` |\n\
         |---|---|--:|--:|--:|--:|--:|\n",
    );
    for (name, number) in SMALL_CHIPS {
        let board = Board::named(name).context(name)?;
        let image =
            |job: &str| format!("{job}_{}", if number == F32 { "float" } else { "integer" });
        let number = number.name();
        write!(table, "| `{name}` | {number} |")?;
        for (job, level) in [
            ("predict", "s"),
            ("train", "s"),
            ("learn", "s"),
            ("detect", "s"),
            ("train", "3"),
        ] {
            let built = match level {
                "s" => Image::build_small(board, &image(job))?,
                _ => Image::build(board, &image(job), &[])?,
            };
            let key = format!("{name} {number}, {job}, opt-level {level}: flash_bytes");
            table += &cell(key, built.code_bytes()? - built.model_bytes()?, figures);
        }
        table.push('\n');
    }
    Ok(table)
}

fn calls(figures: &mut Figures) -> Result<String> {
    let (name, _) = SMALL_CHIPS[0];
    super::calls::table(
        Board::named(name).context(name)?,
        &Default::default(),
        |name, cycles| {
            figures.insert(format!("{name}: cycles"), cycles);
        },
    )
}

/// Notes a figure, and gives its cell of a table.
fn cell(name: String, figure: u64, figures: &mut Figures) -> String {
    figures.insert(name, figure);
    format!(" {} |", figure.to_formatted_string(&Locale::en))
}

fn rewrite(mut figures: Figures, tables: &str) -> Result<()> {
    let manual = fs::read_to_string(workspace().join(MANUAL)).context(MANUAL)?;
    let lacks = || format!("{MANUAL} lacks the comments around its tables");
    let (before, rest) = manual.split_once(TABLES_START).with_context(lacks)?;
    let (_, after) = rest.split_once(TABLES_END).with_context(lacks)?;
    let manual = [before, TABLES_START, "\n", tables, "\n", TABLES_END, after].concat();
    host::output::files::save(&workspace().join(MANUAL), manual.as_bytes())?;

    // The arena's size is the same under any compiler.
    for (name, figure) in figures
        .iter_mut()
        .filter(|(name, _)| !name.ends_with("arena_bytes"))
    {
        *figure += (*figure * HEADROOM_PERCENT).div_ceil(100);
        for (_, promise) in PROMISES.iter().filter(|(job, _)| name.contains(job)) {
            *figure = (*figure).min(*promise);
        }
    }
    let budgets = serde_json::to_string_pretty(&figures)? + "\n";
    host::output::files::save(&workspace().join(BUDGETS), budgets.as_bytes())
}
