//! The inputs of a regressor. They are scaled with wider clips than a classifier's, and may be whitened.

use anyhow::Result;
use mfld::{Output, Scaling, Settings, Shape, Trainer};

use super::style::Style;
use crate::dataset::Rows;
use crate::fit::transform::Whitening;
use crate::runtime::memory::Memory;

/// The mean square length of the network's inputs.
const ROW_SQUARE: f32 = 2.25;
/// A column's clip lies past its farthest row by this factor. Any more would cost an `i16` its resolution.
const HEADROOM: f32 = 1.5;
/// No row counts as further out than this many times the usual clip.
const WIDEST_CLIP: f32 = 3.0;
/// A direction with less than this share of a column's variance is not made any louder.
const RIDGE: f64 = 0.01;

/// The scaler, any matrix after it, and what they make of `rows`.
pub fn scaled(rows: &Rows<f32>, style: Style) -> Result<(Vec<Scaling>, Vec<f32>, Rows<f32>)> {
    let mut shape = Shape::new(rows.inputs, 1, 2).with_batch(1);
    shape.mixing = style.whitens;
    let mut memory = Memory::new::<f32>(&shape)?;
    let mut trainer = Trainer::<f32>::new(shape, Settings::for_values(1), memory.arena())?;
    trainer.fit_scaler(&rows.samples()?)?;

    // A class is the same past the clip, but a quantity goes on changing.
    let mut fitted: Vec<Scaling> = trainer.scalings().collect();
    for (column, scaling) in fitted.iter_mut().enumerate() {
        if scaling.knee != 0.0 && !style.bends {
            let own = Output::fit((0..rows.count()).map(|row| rows.row(row)[column]));
            let gain = (scaling.limit / Scaling::CLIP / own.spread).min(f32::MAX);
            (scaling.center, scaling.gain, scaling.knee) = (own.center, gain, 0.0);
        }
    }
    trainer.rescale(|column, _| Scaling {
        limit: WIDEST_CLIP * fitted[column].limit,
        ..fitted[column]
    })?;
    let mut farthest = vec![0.0_f32; rows.inputs];
    for row in 0..rows.count() {
        for (most, input) in farthest.iter_mut().zip(trainer.scale(rows.row(row))?) {
            *most = most.max(HEADROOM * input.abs());
        }
    }
    trainer.rescale(|column, _| Scaling {
        limit: farthest[column].max(fitted[column].limit / 2.0),
        ..fitted[column]
    })?;

    if !style.whitens {
        let inputs = rows.scaled_by(&mut trainer)?;
        return Ok((trainer.scalings().collect(), Vec::new(), inputs));
    }
    let mut mixing = Whitening::with_ridge(&mut trainer, rows, RIDGE)?.triangle;
    trainer.set_mixing(&mixing)?;
    let mut inputs = rows.scaled_by(&mut trainer)?;
    let squares: f64 = inputs.readings.iter().map(|&z| f64::from(z * z)).sum();
    let factor = (ROW_SQUARE / (squares / rows.count() as f64) as f32).sqrt();
    if factor.is_normal() {
        let all = inputs.readings.iter_mut().chain(&mut mixing);
        all.for_each(|number| *number *= factor);
    }
    Ok((trainer.scalings().collect(), mixing, inputs))
}

/// Whether the scaler would bend any column of `rows`.
pub fn has_heavy_tail(rows: &Rows<f32>) -> Result<bool> {
    let style = Style {
        whitens: false,
        ..Style::USUAL
    };
    Ok(scaled(rows, style)?
        .0
        .iter()
        .any(|scaling| scaling.knee != 0.0))
}
