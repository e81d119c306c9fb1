//! A model as source code or as a graph, which gives the answers that it gives here.

pub mod arduino;
mod c;
mod features;
pub mod firmware;
mod onnx;
mod rust;
mod subject;

use std::path::Path;

use anyhow::Result;

use crate::model::ModelFile;
use crate::output::files::stamped;
use subject::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    C,
    Rust,
    Onnx,
}

/// The contents of the file `out`. In C, its stem starts every name.
pub fn export<N: Target>(file: &ModelFile, format: Format, out: &Path) -> Result<Vec<u8>> {
    let mut memory = Vec::new();
    let model = file.model::<N>(&mut memory)?;
    // A model that cannot answer yet says why.
    let row = vec![N::default(); model.network.inputs];
    let mut scratch = vec![N::default(); model.scratch_len()];
    match model.is_regressor() {
        true => _ = model.estimate_readings(&row, &mut scratch)?,
        false => _ = model.classify(&row, &mut scratch)?,
    }
    let subject = Subject {
        model,
        particles: file.shape().particles,
        description: &file.description,
    };
    match format {
        Format::C => c::source(&subject, out).map(stamped),
        Format::Rust => rust::source(&subject).map(stamped),
        Format::Onnx => onnx::model(&subject),
    }
}

/// A number type that every format can write.
pub trait Target: c::Spelling + onnx::Arithmetic {}

impl Target for f32 {}
impl Target for i16 {}
