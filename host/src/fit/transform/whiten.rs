//! Gives every direction of the inputs the same variance, so that a small difference between columns
//! that move together is as loud as their sum.

use anyhow::{Context, Result};
use mfld::{Number, Trainer};
use nalgebra::DMatrix;

use crate::dataset::Rows;
use crate::error::{Parameter, Problem};

/// Added to each correlation with itself, which bounds the matrix's entries for identical columns.
const RIDGE: f64 = 2e-6;
/// The mean square length of a standardised row.
const ROW_SQUARE: f64 = 2.25;
const MOST_ROWS: usize = 10_000;

pub struct Whitening {
    /// The upper triangle of the mixing matrix.
    pub triangle: Vec<f32>,
    /// The most times that a column's spread exceeds what the others leave unexplained of it.
    pub redundancy: f64,
}

impl Whitening {
    /// For `rows`, as a trainer that has no mixing of its own scales them.
    pub fn of<N: Number>(trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<Self> {
        Self::with_ridge(trainer, rows, RIDGE)
    }

    /// The same, but a direction with less than `ridge` of a column's variance stays quiet.
    pub fn with_ridge<N: Number>(
        trainer: &mut Trainer<'_, N>,
        rows: &Rows<N>,
        ridge: f64,
    ) -> Result<Self> {
        let limits: Vec<f32> = trainer.scalings().map(|scaling| scaling.limit).collect();
        let (mut all, mut unclipped) = (Vec::new(), Vec::new());
        for row in (0..rows.count()).step_by(rows.count().div_ceil(MOST_ROWS)) {
            let inputs: Vec<f32> = trainer
                .scale(rows.row(row))?
                .iter()
                .map(|input| input.to_f32(N::FORMATS.input))
                .collect();
            // The clip breaks the very relations that are sought.
            if inputs
                .iter()
                .zip(&limits)
                .all(|(input, limit)| input.abs() < *limit)
            {
                unclipped.extend(&inputs);
            }
            all.extend(inputs);
        }
        let (inputs, cells) = (
            rows.inputs,
            if 2 * unclipped.len() > all.len() {
                unclipped
            } else {
                all
            },
        );
        let columns = DMatrix::from_vec(inputs, cells.len() / inputs, cells).cast::<f64>();
        // Plain sums, which come out the same on every processor.
        let columns = columns.transpose();
        let moments = DMatrix::from_fn(inputs, inputs, |a, b| {
            columns.column(a).dot(&columns.column(b)) / columns.nrows() as f64
        });
        let usual = ROW_SQUARE / inputs as f64;
        let diagonal = moments.diagonal().map(|variance| {
            if variance > RIDGE * usual {
                variance * (1.0 + ridge)
            } else {
                usual
            }
        });
        let mut moments = moments;
        moments.set_diagonal(&diagonal);
        let factored = moments
            .cholesky()
            .map(|root| root.inverse())
            .and_then(|inverse| Some((inverse.diagonal(), inverse.cholesky()?.unpack())));
        let (precisions, lower) = factored.with_context(|| {
            Problem::new("these columns cannot be whitened").give(Parameter::Transform.is("none"))
        })?;
        let scale = usual.sqrt().min(999.0 / lower.amax());
        let entries = (0..inputs).flat_map(|row| (row..inputs).map(move |column| (column, row)));
        Ok(Self {
            triangle: entries.map(|entry| (lower[entry] * scale) as f32).collect(),
            redundancy: precisions.component_mul(&diagonal).max().sqrt(),
        })
    }
}
