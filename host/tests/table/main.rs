//! Tables as people save them, and tables with faults.

mod columns;
mod doubts;
mod edge_impulse;
mod faults;
mod forms;
mod layouts;
mod names;
mod questions;
mod recordings;
mod tree;
mod variants;
mod wav;
mod words;

use std::fmt::Debug;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::Parser;
use host::command::spelling;
use host::dataset::{ReadOptions, Schema, Table, table};
use host::error::{Action, Problem};

const CLEAN: &str = "\
width,height,mass,label
1.5,-2.25,30,café
0.125,4,1200,walk
-3.75,0.5,7,café
2.5,1.125,45,run
6,-0.25,3100,walk
0.75,8.5,12,run
";

/// Reading options, as typed on a command line.
fn options(arguments: &str) -> ReadOptions {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        reading: host::command::options::Reading,
    }
    Command::parse_from(["mfld"].into_iter().chain(arguments.split_whitespace()))
        .reading
        .options()
}

fn with_file<T>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    read(file.path())
}

fn train(bytes: impl AsRef<[u8]>, arguments: &str) -> Result<Table> {
    with_file(bytes, |path| {
        table::read_training(path, &options(arguments))
    })
}

fn eval(text: &str, schema: &Schema) -> Result<Table> {
    with_file(text, |path| {
        table::read_labelled(path, &options(""), schema)
    })
}

fn predict(text: &str, schema: &Schema) -> Result<Table> {
    with_file(text, |path| {
        table::read_unlabelled(path, &options(""), schema)
    })
}

fn clean() -> Table {
    train(CLEAN, "").unwrap()
}

fn names(schema: &Schema) -> Vec<&str> {
    schema
        .columns
        .iter()
        .map(|column| column.name.as_str())
        .collect()
}

/// The clean table with each line rewritten.
fn each_line(rewrite: impl Fn(usize, &str) -> String) -> String {
    CLEAN
        .lines()
        .enumerate()
        .map(|(index, line)| rewrite(index, line) + "\n")
        .collect()
}

fn headless(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

/// The message is one line, which has these `parts` when its parameters are spelled as options.
#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, parts: &[&str]) {
    let message = host::error::spelled(&result.unwrap_err(), &spelling::option);
    assert!(!message.contains('\n'), "{message}");
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

/// The arguments of each reading that a question offers, and what it promises.
#[track_caller]
fn offers(question: &anyhow::Error) -> Vec<(String, String)> {
    let remedies = &question.downcast_ref::<Problem>().unwrap().remedies;
    let offered = remedies.iter().filter(|own| own.action == Action::Offer);
    let typed = offered.map(|offer| {
        let settings = Vec::from_iter(offer.settings.iter().map(spelling::option));
        (settings.join(" ").replace('\'', ""), offer.outcome.clone())
    });
    typed.collect()
}

#[track_caller]
fn assert_noted(notes: &[Problem], part: &str) {
    let notes = Vec::from_iter(notes.iter().map(|note| note.spelled(&spelling::option)));
    assert!(
        notes.iter().any(|note| note.contains(part)),
        "no {part:?} in {notes:?}"
    );
}

#[test]
fn reads_a_clean_table() {
    let table = clean();
    assert_eq!(table.rows(), 6);
    assert_eq!(table.schema.label, "label");
    assert_eq!(names(&table.schema), ["width", "height", "mass"]);
    assert_eq!(table.schema.classes, ["café", "run", "walk"]);
    assert_eq!(table.schema.columns[0].mean, 1.1875);
    assert_eq!(table.values[..6], [1.5, -2.25, 30.0, 0.125, 4.0, 1200.0]);
    assert_eq!(table.labels, [0, 2, 0, 1, 2, 1]);
    assert_eq!(table.notes, []);
}

#[test]
fn names_stay_text_in_csv() {
    for name in ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "\tx", " =1", "-inf"] {
        assert_eq!(host::output::text::csv_text(name), format!("'{name}"));
    }
    for name in ["-1", "+1", "-0.5", "walk", "a=b", ""] {
        assert_eq!(host::output::text::csv_text(name), name);
    }
}
