//! A table, once its columns and classes are settled.

use crate::dataset::groups::Groups;
use crate::dataset::schema::Schema;
use crate::error::Problem;

/// Rows of finite numbers, with their classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub schema: Schema,
    /// Row after row, each in the order of `schema.columns`.
    pub values: Vec<f64>,
    /// One class a row, or nothing if the table was read without labels.
    pub labels: Vec<u8>,
    /// Row after row, the value of each output, if the labels are quantities. Every class is then 0.
    pub targets: Vec<f64>,
    pub groups: Groups,
    /// When each row was taken, in any unit, or nothing if no column is a clock.
    pub times: Vec<f64>,
    /// What the user should know about how the file was read.
    pub notes: Vec<Problem>,
}

impl Table {
    /// Its rows in the order of time. A clock that counts from about 0, and starts again with each take,
    /// orders only the rows of a take, as the file does already.
    pub fn order(&self) -> Vec<usize> {
        let (mut order, times) = (Vec::from_iter(0..self.rows()), &self.times);
        let falls = times.array_windows().filter(|[a, b]| b < a).count();
        let bounds = (f64::MAX, f64::MIN);
        let (first, last) =
            (times.iter()).fold(bounds, |(low, high), &time| (low.min(time), high.max(time)));
        let starts_again = 5 * falls < times.len() && first < last - first;
        if !times.is_empty() && !starts_again {
            order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        order
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values
            .len()
            .checked_div(self.schema.columns.len())
            .unwrap_or(0)
    }
}
