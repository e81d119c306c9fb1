//! Counts the rows that gave no example, so that one note speaks for a whole set.

use crate::error::Problem;
use crate::output::text::counted;

/// The broken lines that a note lists.
const LISTED_LINES: usize = 20;

#[derive(Default)]
pub struct Losses {
    pub rows: usize,
    pub unused_rows: usize,
    pub examples: usize,
    /// Each file that has broken lines, and those.
    pub broken: Vec<(String, Vec<usize>)>,
}

impl Losses {
    pub fn notes(&self, name: &str, counts_rows: bool) -> impl Iterator<Item = Problem> {
        let all = self.broken.iter().flat_map(|(file, lines)| {
            lines
                .iter()
                .enumerate()
                .map(move |(index, line)| match index {
                    0 => format!("{file}, line {line}"),
                    _ => line.to_string(),
                })
        });
        let (count, shown) = (
            all.clone().count(),
            all.take(LISTED_LINES).collect::<Vec<_>>().join(", "),
        );
        let more = if count > LISTED_LINES {
            " and others"
        } else {
            ""
        };
        let broken = (count > 0).then(|| {
            format!(
                "{name}: left out {} for {}: {shown}{more}",
                counted(self.examples, "example"),
                counted(count, "broken line")
            )
        });
        let unused = (counts_rows && self.unused_rows > 0).then(|| {
            format!(
                "{name}: left out {} of {} rows, which have no label or fill no window",
                self.unused_rows, self.rows
            )
        });
        broken.into_iter().chain(unused).map(Problem::new)
    }
}
