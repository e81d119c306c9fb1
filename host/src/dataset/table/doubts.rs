//! Chooses a table's inputs by what each doubtful column does.
//!
//! A column that counts may be a row's number, or a tool's wear or a swept setting. A column that tells the
//! label may be a good sensor, or a copy of the label. Where the score would rest on the guess, the user is asked.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::ids::{self, Kind};
use super::{columns, groups};
use crate::dataset::classes;
use crate::dataset::giveaway::{self, Giveaway, Outcomes};
use crate::error::{Parameter, Problem};
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::sheet::Sheet;

/// A column that counts, and starts again, is an input if it tells this much of the label.
const HELPS: f64 = 0.1;
/// One that tells this much may be what the user means to learn from.
const MATTERS: f64 = 0.3;
/// A column with fewer words than this is a category, even if it gives the label away.
const FEW_WORDS: usize = 10;

/// The `candidates` that are inputs for the `outputs`. The others are left out with a note.
pub fn inputs(
    sheet: &mut Sheet,
    options: &ReadOptions,
    candidates: &[usize],
    outputs: &[usize],
    are_quantities: bool,
) -> Result<Vec<usize>> {
    columns::check_used(sheet, options)?;
    let judge = Judge::new(sheet, outputs, are_quantities);
    let doubt = |&column: &usize| (column, columns::reason_to_leave_out(sheet, options, column));
    let mut judged: Vec<_> = candidates.iter().map(doubt).collect();
    let sure: Vec<usize> = (judged.iter())
        .filter(|own| own.1.is_none())
        .map(|own| own.0)
        .collect();
    let mut open = Vec::new();
    for (column, doubt) in judged.iter_mut().filter(|own| own.1.is_some()) {
        match judge.counter(*column, &sure) {
            Verdict::LeaveOut => {}
            Verdict::Keep => *doubt = None,
            Verdict::Ask(kind) => open.push((*column, kind)),
        }
    }
    // Beside a swept setting, a count of the rows is only that.
    if open.iter().any(|&(_, kind)| kind != Kind::Counter) {
        open.retain(|&(_, kind)| kind != Kind::Counter);
    }
    if !open.is_empty() {
        bail!(counters_question(sheet, &open, !sure.is_empty()));
    }
    let mut notes = Vec::new();
    // A detector's score does not rest on telling its classes apart.
    let has_choice = sure.len() > 1 && options.task != Some(TaskKind::Anomaly);
    for &column in sure.iter().filter(|_| has_choice) {
        if columns::is_trusted(sheet, options, column) {
            continue;
        }
        let values = judge.values(column);
        let Some(how) = judge.giveaway(&values, &sure) else {
            continue;
        };
        let (title, argument) = (sheet.title(column), sheet.argument(column));
        let is_category = columns::holds_text(sheet, column)
            && (how == Giveaway::Copy || values.iter().all(|&word| word + 1.0 < FEW_WORDS as f64));
        if !is_category {
            bail!(how.question(&sheet.file, &title, &argument));
        }
        notes.push(
            Problem::new(format!("{title} alone gives the label away"))
                .give(Parameter::Ignore.is(argument))
                .outcome("if the device will not have it"),
        );
    }
    notes.into_iter().for_each(|note| sheet.note(note));
    columns::without_doubts(sheet, judged)
}

fn counters_question(sheet: &Sheet, open: &[(usize, Kind)], has_others: bool) -> Problem {
    let titles: Vec<String> = open.iter().map(|own| sheet.title(own.0)).collect();
    let question = Problem::new(format!(
        "{}: the label follows {}, which may be a measurement or may only number the rows",
        sheet.file,
        titles.join(" and ")
    ));
    let offer = |question: Problem, parameter: Parameter, outcome: &str| {
        let mut settings = open.iter().map(|own| parameter.is(sheet.argument(own.0)));
        let first = settings.next().expect("a column is in question");
        settings.fold(question.offer(first, outcome), Problem::and)
    };
    let question = offer(
        question,
        Parameter::Use,
        "if the device will have it as an input",
    );
    match has_others {
        true => offer(question, Parameter::Ignore, "learns from the other columns"),
        false => question,
    }
}

enum Verdict {
    LeaveOut,
    Keep,
    Ask(Kind),
}

/// A sample of a sheet's rows, with their labels.
struct Judge<'a> {
    sheet: &'a Sheet,
    rows: Vec<usize>,
    /// One for each output.
    outcomes: Vec<Outcomes>,
}

impl<'a> Judge<'a> {
    fn new(sheet: &'a Sheet, outputs: &[usize], are_quantities: bool) -> Self {
        let mut judge = Self {
            sheet,
            rows: giveaway::sample(sheet.rows.len()),
            outcomes: Vec::new(),
        };
        let outcomes = |&output: &usize| match are_quantities {
            true => Outcomes::new(judge.values(output), false),
            false => Outcomes::new(judge.codes(output), true),
        };
        judge.outcomes = outputs.iter().map(outcomes).collect();
        judge
    }

    fn cell(&self, row: usize, column: usize) -> &'a str {
        self.sheet.grid.cell(self.sheet.rows[row], column)
    }

    /// A column's numbers, or the codes of its words.
    fn values(&self, column: usize) -> Vec<f64> {
        if columns::holds_text(self.sheet, column) {
            return self.codes(column);
        }
        let value = |&row: &usize| self.sheet.value(self.cell(row, column)).unwrap_or(f64::NAN);
        self.rows.iter().map(value).collect()
    }

    /// A column's words, numbered from 0 as they come.
    fn codes(&self, column: usize) -> Vec<f64> {
        let mut codes = HashMap::new();
        let code = |&row: &usize| {
            let next = codes.len() as f64;
            *codes
                .entry(classes::key(self.cell(row, column)))
                .or_insert(next)
        };
        self.rows.iter().map(code).collect()
    }

    fn trend(&self, values: &[f64]) -> f64 {
        let trends = self.outcomes.iter().map(|own| own.trend(values));
        trends.fold(0.0, f64::max)
    }

    fn giveaway(&self, values: &[f64], inputs: &[usize]) -> Option<Giveaway> {
        let are_repeats = |a: usize, b: usize| {
            let is_same =
                |&own: &usize| self.cell(self.rows[a], own) == self.cell(self.rows[b], own);
            inputs.iter().all(is_same)
        };
        (self.outcomes.iter()).find_map(|own| own.giveaway(values, are_repeats))
    }

    /// What becomes of a `column` that looks like no measurement, beside those that are `sure`.
    fn counter(&self, column: usize, sure: &[usize]) -> Verdict {
        let is_open =
            !columns::holds_text(self.sheet, column) && groups::rank(self.sheet, column).is_none();
        let kind = ids::recognise(self.sheet, column).filter(|kind| is_open && !kind.is_certain());
        let Some(kind) = kind else {
            return Verdict::LeaveOut;
        };
        let values = self.values(column);
        let trend = self.trend(&values);
        let is_matched =
            || (sure.iter()).any(|&own| self.trend(&self.values(own)) + HELPS >= trend);
        let comes_again =
            !giveaway::runs_one_way(&values) && !ids::distinct(self.sheet.cells(column));
        if comes_again {
            return match trend {
                ..HELPS => Verdict::LeaveOut,
                MATTERS.. if !is_matched() => Verdict::Ask(kind),
                _ => Verdict::Keep,
            };
        }
        // Classes are commonly recorded in turn, and then any count of the rows tells them.
        let is_in_turn = self.outcomes[0].are_classes && ids::is_ordered(&values);
        match trend < MATTERS || is_in_turn || (kind == Kind::Counter && is_matched()) {
            true => Verdict::LeaveOut,
            false => Verdict::Ask(kind),
        }
    }
}
