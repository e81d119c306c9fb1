//! A window's features, each from its definition, in floats and ordinary operators.
//!
//! The core sums a row at a time in its own arithmetic, so the two differ in the last places.
//! `docs/export.md` states by how much.
//!
//! A tensor here is examples × channels × rows, and a family's result has its features in place of the
//! rows. The number of rows is not known until the graph runs, so counts and indices are tensors too.

mod spectra;
mod stretches;
mod time;
mod window;
mod words;

use anyhow::{Result, bail};
use mfld::field::{Family, WindowShape};

use super::graph::Value;
use crate::error::{Parameter, Problem};
use crate::export::features::{self, Block};
use spectra::Spectra;
use window::Window;

/// Examples × features, of `readings` that are floats.
pub fn features(shape: WindowShape, readings: Value<'_>, least_size: f64) -> Result<Value<'_>> {
    let window = Window::new(readings, least_size);
    let spectra = Spectra::new(window, 1 << features::frame_log2(shape), shape.stride());
    let family = |block: &Block| {
        let per_channel = block.features / shape.channels;
        let features = match block.family {
            Family::Statistics => time::statistics(window),
            Family::Bands => spectra.bands(&block.edges),
            Family::Spectrogram => spectra.spectrogram(&block.edges, per_channel),
            Family::Ladder => time::ladder(window, per_channel),
            Family::Shape => time::shape(window, per_channel),
            Family::Pairs => time::pairs(window, shape.channels),
            Family::Moments => time::moments(window),
            Family::Words => spectra.words(&block.edges),
            family => {
                let name = family.name();
                let what =
                    format!("the model has features of the family {name}, which ONNX export lacks");
                bail!(Problem::new(what).give(Parameter::Format.is("rust")))
            }
        };
        Ok(features.reshape(&[0, block.features]))
    };
    let families: Result<Vec<_>> = features::blocks(shape).iter().map(family).collect();
    Ok(Value::join(1, &families?))
}
