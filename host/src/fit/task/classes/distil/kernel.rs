//! Ridge regression on the classes, with the kernel e^(−distance/width).

use anyhow::{Context, Result};
use nalgebra::DMatrix;

use crate::dataset::Rows;
use crate::error::{Parameter, Problem};

/// Its time is cubic in the rows.
const MOST_ROWS: usize = 3000;
const RIDGE: f32 = 0.01;

pub struct Ridge {
    /// A row in each column.
    points: DMatrix<f32>,
    /// The mean distance between them.
    width: f32,
    /// For each point, its weight for each class.
    weights: DMatrix<f32>,
}

impl Ridge {
    /// As many of `rows` as it can take, spread evenly.
    pub fn thinned(rows: &Rows<f32>) -> Rows<f32> {
        let count = rows.count().min(MOST_ROWS);
        rows.select(
            &(0..count)
                .map(|index| index * rows.count() / count)
                .collect::<Vec<_>>(),
        )
    }

    pub fn fit(rows: &Rows<f32>, classes: usize) -> Result<Self> {
        let points = DMatrix::from_column_slice(rows.inputs, rows.count(), &rows.readings);
        let mut gram = distances(&points, &points);
        gram.fill_diagonal(0.0);
        let width = (gram.column_mean().mean()).max(f32::MIN_POSITIVE);
        gram.apply(|entry| *entry = (-*entry / width).exp());
        gram.fill_diagonal(1.0 + RIDGE);
        let targets = DMatrix::from_fn(rows.count(), classes, |row, class| {
            f32::from(usize::from(rows.labels[row]) == class) - 1.0 / classes as f32
        });
        let root = gram.cholesky().with_context(|| {
            Problem::new("these rows cannot be fitted by a kernel")
                .leave_out(Parameter::Effort.is("high"))
        })?;
        Ok(Self {
            points,
            width,
            weights: root.solve(&targets).transpose(),
        })
    }

    /// A probability for each class of each row of `readings`.
    pub fn probabilities(&self, readings: &[f32]) -> Vec<f32> {
        let (inputs, classes) = (self.points.nrows(), self.weights.nrows());
        let mut near = distances(
            &self.points,
            &DMatrix::from_column_slice(inputs, readings.len() / inputs, readings),
        );
        near.apply(|entry| *entry = (-*entry / self.width).exp());
        // A least-squares fit is less sure than it may be, and squares make up for that.
        let mut shares =
            (&self.weights * near).map(|score| (score + 1.0 / classes as f32).max(0.0).powi(2));
        for mut row in shares.column_iter_mut() {
            row /= row.sum().max(f32::MIN_POSITIVE);
        }
        shares.data.into()
    }
}

/// From each column of `left`, down, to each column of `right`, across. It is worked out in `f64`, since
/// the root magnifies the rounding between rows that are nearly the same.
fn distances(left: &DMatrix<f32>, right: &DMatrix<f32>) -> DMatrix<f32> {
    let [left, right] = [left, right].map(|points| points.map(f64::from));
    let [down, across] = [&left, &right].map(|points| {
        points
            .column_iter()
            .map(|point| point.norm_squared())
            .collect::<Vec<_>>()
    });
    let products = left.transpose() * right;
    products.map_with_location(|row, column, product| {
        ((down[row] + across[column] - 2.0 * product).max(0.0) as f32).sqrt()
    })
}
