//! Finds numbers that are plainly no measurements, such as the -200 that a logger writes for a lost reading.
//!
//! Such a number lies further from all the others than those lie from each other. Only the user knows
//! what it is, so finding one is a question.

use anyhow::{Result, bail};

use crate::error::{Parameter, Problem};
use crate::output::text::{counted, quoted};
use crate::read::options::{NO_CODE, ReadOptions};

/// With fewer different values, a column has levels, and any of them may stand apart.
const FEWEST_VALUES: usize = 20;
/// So many different values at each end of a column may be codes.
const MOST_CODES: usize = 3;
/// A code is written at least so often, and in one row of this many. A long tail's end may repeat by chance.
const FEWEST_REPEATS: (usize, usize) = (3, 100);
/// A rarer one lies this many times the others' range from them.
const FAR: f64 = 10.0;
/// One label ruins a regressor if it lies this many times the others' range from them.
const RUINOUS: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Label,
}

/// Asks about any code among the `values` of a `column` of `file`.
pub fn check<'a>(
    file: &str,
    column: &str,
    role: Role,
    values: impl Iterator<Item = &'a f64>,
    options: &ReadOptions,
) -> Result<()> {
    if options.missing.iter().any(|code| code == NO_CODE) {
        return Ok(());
    }
    let mut rows = 0;
    let ends = ends(values.copied().inspect(|_| rows += 1));
    if ends.len() < FEWEST_VALUES {
        return Ok(());
    }
    let cuts = (0..=MOST_CODES).flat_map(|low| (0..=MOST_CODES).map(move |high| (low, high)));
    let Some((codes, least, most)) = cuts.rev().find_map(|(low, high)| {
        let (below, above) = (&ends[..low], &ends[ends.len() - high..]);
        let (least, most) = (ends[low].0, ends[ends.len() - high - 1].0);
        let is_code = |&(value, count): &(f64, usize)| {
            let gap = (least - value).max(value - most) / (most - least);
            // A repeated zero is a machine that is off.
            let is_repeated = count >= FEWEST_REPEATS.0 && value != 0.0;
            let is_common = FEWEST_REPEATS.1 * count >= rows;
            (is_repeated && gap > if is_common { 1.0 } else { FAR })
                || (role == Role::Label && gap > RUINOUS && !(value == 0.0 && is_common))
        };
        let codes = [below, above].concat();
        (!codes.is_empty() && codes.iter().all(is_code)).then_some((codes, least, most))
    }) else {
        return Ok(());
    };
    let rows = counted(codes.iter().map(|code| code.1).sum(), "row");
    let shown: Vec<String> = codes.iter().map(|code| code.0.to_string()).collect();
    let question = Problem::new(format!(
        "{file}: {} is {} in {rows}, and otherwise from {least} to {most}",
        quoted(column),
        shown.join(" or ")
    ));
    let outcome = match role {
        Role::Input => "that marks a missing value",
        Role::Label => "that is no true value, so its rows are left out",
    };
    let settings = shown.iter().map(|code| Parameter::Missing.is(code));
    let first = question.offer(Parameter::Missing.is(&shown[0]), outcome);
    bail!(
        settings
            .skip(1)
            .fold(first, Problem::and)
            .offer(Parameter::Missing.is(NO_CODE), "every number is real")
    )
}

/// Whether there are more different `values` than could all be codes.
pub fn varies<'a>(values: impl Iterator<Item = &'a f64>) -> bool {
    let mut seen = Vec::new();
    let mut values = values.filter(|value| !value.is_nan());
    values.any(|value| {
        if !seen.contains(value) {
            seen.push(*value);
        }
        seen.len() > MOST_CODES
    })
}

/// The least and the greatest of the different values, in order, each with its count.
fn ends(values: impl Iterator<Item = f64>) -> Vec<(f64, usize)> {
    const HALF: usize = FEWEST_VALUES / 2;
    let mut ends: Vec<(f64, usize)> = Vec::new();
    for value in values.filter(|value| !value.is_nan()) {
        if ends.len() == 2 * HALF && ends[HALF - 1].0 < value && value < ends[HALF].0 {
            continue;
        }
        let place = ends.partition_point(|end| end.0 < value);
        match ends.get_mut(place).filter(|end| end.0 == value) {
            Some(end) => end.1 += 1,
            None => ends.insert(place, (value, 1)),
        }
        if ends.len() > 2 * HALF {
            ends.remove(HALF);
        }
    }
    ends
}
