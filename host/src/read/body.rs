//! Tells the rows of data from what lies among and below them: comments, repeated headers, messages and totals.

use rayon::prelude::*;

use super::damage::{self, Inspector};
use super::grid::{Grid, Row};
use super::layout::Layout;
use super::names::fold;
use super::number;
use crate::runtime::threads::ROWS_PER_THREAD;

#[derive(Default)]
pub struct Body {
    pub rows: Vec<Row>,
    /// The indices of the rows that follow a repeat of the header, or a sketch's message.
    pub restarts: Vec<usize>,
    /// A recording's broken lines, each with the number of rows before it.
    pub damaged: Vec<(usize, Row)>,
    /// The lines that are neither data nor comments.
    pub skipped: Vec<Row>,
    /// The first broken line, if there are too many. Its column is at fault, or else its width.
    pub fault: Option<(Row, Option<usize>)>,
}

impl Body {
    /// A table must have no row but of this `width`. A recording, which has an `inspector`, may have a few.
    pub fn find(
        grid: &Grid,
        layout: &Layout,
        width: usize,
        classes: &[String],
        inspector: Option<Inspector<'_>>,
    ) -> Self {
        let (top, lines) = grid.rows.split_at(layout.start);
        let is_below = |&&row: &&Row| is_footer(grid, lines, row, width, classes);
        let footer = lines.iter().rev().take_while(is_below).count();
        let (lines, footer) = lines.split_at(lines.len() - footer);
        let above = (top.iter().enumerate())
            .filter(|&(index, &row)| Some(index) != layout.header && !layout.is_comment(grid, row));
        let mut body = Self {
            skipped: above.map(|(_, &row)| row).collect(),
            ..Self::default()
        };
        let (inspector, mut after_blank) = (inspector.as_ref(), false);
        let broken_cells: Vec<_> = (lines.par_iter().with_min_len(ROWS_PER_THREAD))
            .map(|&row| inspector?.broken_cell(row))
            .collect();
        for (index, (&row, broken)) in lines.iter().zip(broken_cells).enumerate() {
            after_blank |= row.after_blank;
            // A board that restarts, or files joined end to end, repeat the lines at the top.
            let same = |&above: &Row| {
                let mut pairs = grid.cells(above).zip(grid.cells(row));
                above.filled == row.filled && pairs.all(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            let is_last = index + 1 == lines.len();
            let fits = row.filled <= width && width <= row.len;
            let is_part =
                || row.filled <= width && (!fits || (is_last && is_cut_off(grid, row, width)));
            if top.iter().any(same) && !grid.cells(row).all(number::is_number) {
                body.restarts.push(body.rows.len());
            } else if layout.is_comment(grid, row) {
                continue;
            } else if inspector.is_some_and(|inspector| inspector.is_for_people(lines, index)) {
                body.restarts.push(body.rows.len());
                body.skipped.push(row);
            } else if inspector.is_some() && (index == 0 || is_last) && is_part() {
                body.skipped.push(row);
            } else {
                let mut row = row;
                row.after_blank = std::mem::take(&mut after_blank);
                if fits && broken.is_none() {
                    body.rows.push(row);
                    continue;
                }
                body.damaged.push((body.rows.len(), row));
                body.fault.get_or_insert((row, broken.filter(|_| fits)));
                if inspector.is_none() || damage::is_too_much(body.damaged.len(), lines.len()) {
                    return body;
                }
            }
        }
        body.fault = body.fault.filter(|_| body.rows.is_empty());
        let footer = footer.iter().filter(|&&row| !layout.is_comment(grid, row));
        body.skipped.extend(footer);
        body
    }
}

/// Whether a row at the end is a remark or a spreadsheet's totals.
fn is_footer(grid: &Grid, body: &[Row], row: Row, width: usize, classes: &[String]) -> bool {
    const SUMMARIES: [&str; 6] = ["total", "totals", "grandtotal", "sum", "mean", "average"];
    let summary = |(column, cell): (usize, &str)| {
        SUMMARIES.contains(&fold(cell).trim_end_matches(':'))
            && !classes.iter().any(|class| fold(class) == fold(cell))
            && body
                .iter()
                .filter(|&&other| grid.cell(other, column) == cell)
                .count()
                == 1
    };
    let first = grid.cell(row, 0);
    let remark = (first.contains(char::is_alphabetic) || first.starts_with("```"))
        && first.parse::<f64>().is_err()
        && !number::is_number(first)
        && width > 1
        && (row.filled == 1
            || (row.len != width
                && grid
                    .cells(row)
                    .filter(|cell| number::is_number(cell))
                    .count()
                    * 2
                    < row.filled));
    remark || grid.cells(row).enumerate().any(summary)
}

/// Whether the line stops before its last number: just after the delimiter, or after a sign.
fn is_cut_off(grid: &Grid, row: Row, width: usize) -> bool {
    grid.cell(row, width - 1) == "-"
        || (row.filled < width
            && grid
                .rows
                .iter()
                .all(|other| other.line == row.line || other.filled != row.filled))
}
