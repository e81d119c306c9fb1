//! A regressor's line on the PC, by least squares on all of its rows. The network learns what that leaves.

use mfld::model::{Band, Domain, Line};
use mfld::{Number, Output};
use nalgebra::DMatrix;

use super::style::Style;
use crate::dataset::Valued;
use crate::model::OwnedLine;

/// With more inputs, solving for the slopes would take longer than the network does.
const MOST_INPUTS: usize = 512;
/// The slopes are solved on at most this many readings.
const MOST_CELLS: usize = 2_000_000;

/// The band of each output of `examples`, by its values alone.
pub fn bands<N: Number>(examples: &Valued<N>, takes_logarithms: bool) -> Vec<Band> {
    let band = |output: usize| {
        let (value, rows) = (
            |row: usize| examples.row(row)[output],
            examples.rows.count(),
        );
        let band = Band::of(&value, rows);
        match takes_logarithms && band.allows_logarithms((0..rows).map(value)) {
            true => Band {
                domain: Domain::LOGARITHMIC,
                ..band
            },
            false => band,
        }
    };
    (0..examples.outputs).map(band).collect()
}

/// The line, and the same examples with what it leaves of their values, or of the logarithms of those.
pub fn fit<N: Number>(examples: &Valued<N>, style: Style) -> (OwnedLine, Valued<N>) {
    let (rows, outputs, bands) = (
        &examples.rows,
        examples.outputs,
        bands(examples, style.takes_logarithms),
    );
    let linked = |(&value, band): (&f64, &Band)| {
        if band.domain == Domain::LOGARITHMIC {
            libm::log(value)
        } else {
            value
        }
    };
    let mut targets: Vec<f64> = examples
        .exact
        .iter()
        .zip(bands.iter().cycle())
        .map(linked)
        .collect();
    let mut line = OwnedLine {
        bands,
        terms: vec![0.0; Line::terms_len(rows.inputs, outputs)],
    };
    line.inputs_mut()
        .zip(rows.row(0))
        .for_each(|(terms, reading)| terms[0] = reading.to_f32(0));
    Line::widen(
        &mut line.terms,
        &mut vec![Output::PLAIN; outputs],
        &rows.readings,
        rows.inputs,
    );
    if let Some(slopes) = (style.has_slopes && rows.inputs <= MOST_INPUTS)
        .then(|| slopes(examples, &targets))
        .flatten()
    {
        for (input, terms) in line.inputs_mut().enumerate() {
            let (middle, own) = (f64::from(terms[0]), &mut terms[Line::terms_len(1, 0)..]);
            own.iter_mut()
                .zip(&slopes.row(input))
                .for_each(|(to, &from)| *to = from as f32);
            for (row, targets) in targets.chunks_mut(outputs).enumerate() {
                let offset = rows.value(row, input) - middle;
                targets
                    .iter_mut()
                    .zip(&*own)
                    .for_each(|(target, &slope)| *target -= offset * f64::from(slope));
            }
        }
    }
    (line, Valued::new(rows.clone(), targets, outputs))
}

/// Inputs × outputs. The ridge is next to nothing where rows far outnumber the inputs.
fn slopes<N: Number>(examples: &Valued<N>, targets: &[f64]) -> Option<DMatrix<f64>> {
    let (rows, outputs) = (&examples.rows, examples.outputs);
    let stride = rows.readings.len().div_ceil(MOST_CELLS);
    let count = rows.count().div_ceil(stride);
    let mut inputs = DMatrix::from_fn(count, rows.inputs, |row, input| {
        rows.value(row * stride, input)
    });
    let mut gains = Vec::new();
    for mut column in inputs.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
        let gain = (count as f64 / column.norm_squared()).sqrt();
        gains.push(if gain.is_finite() { gain } else { 0.0 });
        column *= gains[gains.len() - 1];
    }
    let values = DMatrix::from_fn(count, outputs, |row, output| {
        targets[row * stride * outputs + output] - targets[output]
    });
    let ridge = DMatrix::from_diagonal_element(
        rows.inputs,
        rows.inputs,
        rows.inputs.pow(2) as f64 / count as f64,
    );
    let mut slopes = (inputs.tr_mul(&inputs) + ridge)
        .cholesky()?
        .solve(&inputs.tr_mul(&values));
    slopes
        .row_iter_mut()
        .zip(gains)
        .for_each(|(mut row, gain)| row *= gain);
    slopes
        .iter()
        .all(|&slope| (slope as f32).is_finite())
        .then_some(slopes)
}
