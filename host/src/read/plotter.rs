//! Lines of `name:value` cells, as the Arduino Serial Plotter takes them.

use super::grid::Grid;
use super::names::fold;
use super::number::is_number;

const SAMPLE_LINES: usize = 200;
/// Stands for a line of cells that is broken. It is neither a number nor a message.
const BROKEN: &str = "0?";

/// The names that most lines have, if they are such lines.
pub fn channels(text: &str) -> Option<Vec<&str>> {
    let sample: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(SAMPLE_LINES)
        .collect();
    let mut names: Vec<Vec<&str>> = sample
        .iter()
        .filter_map(|line| cells(line))
        .filter(|(names, values)| {
            names.iter().all(|name| name.contains(char::is_alphabetic))
                && values.iter().all(|value| is_number(value))
        })
        .map(|(names, _)| names)
        .collect();
    names.sort();
    let commonest = names
        .chunk_by(|a, b| a == b)
        .max_by_key(|same| same.len())?;
    (2 * commonest.len() > sample.len()).then(|| commonest[0].clone())
}

/// Fills `grid` with a header of `channels`, and a row for each line.
pub fn split(text: &str, channels: &[&str], grid: &mut Grid) {
    grid.push(channels.iter().copied(), 1, false);
    let folded = |names: &[&str]| names.iter().map(|name| fold(name)).collect::<Vec<_>>();
    let mut after_blank = false;
    for (line, number) in text.lines().zip(1..) {
        let row = match cells(line) {
            Some((names, values)) if names == channels || folded(&names) == folded(channels) => {
                values
            }
            Some((names, _)) if names.iter().any(|name| channels.contains(name)) => vec![BROKEN],
            _ => vec![line],
        };
        after_blank = grid.push(row.into_iter(), number, after_blank).filled == 0;
    }
}

/// A line's names and values.
pub fn cells(line: &str) -> Option<(Vec<&str>, Vec<&str>)> {
    // Between semicolons, a comma is a decimal mark.
    let gaps = if line.trim().trim_end_matches(';').contains(';') {
        ";"
    } else {
        ",;|"
    };
    let is_gap = |c: char| c.is_whitespace() || gaps.contains(c);
    let (mut names, mut values, mut rest) = (Vec::new(), Vec::new(), line.trim());
    while !rest.is_empty() {
        // What follows the last value is its unit.
        let Some((name, after)) = rest.split_once([':', '=']) else {
            break;
        };
        let (value, after) = after
            .trim_start()
            .split_once(is_gap)
            .unwrap_or((after.trim_start(), ""));
        if name.contains([',', ';', '\t']) {
            return None;
        }
        names.push(name.trim());
        values.push(value);
        rest = after.trim_start_matches(is_gap);
    }
    (!names.is_empty()).then_some((names, values))
}
