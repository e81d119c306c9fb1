//! A model as one C99 file: declarations, constant data, and the code that runs it.

mod line;
mod literals;
mod signal;

use std::path::Path;

use anyhow::Result;
use mfld::Number;
use mfld::model::{Column, TANH};
use minijinja::context;

use super::subject::Subject;
pub use literals::string_literal;
use literals::{literal, literals};

/// How a number type's columns are written in C.
pub trait Spelling: Number {
    /// In the order of the template's struct.
    fn fields(column: &Column<Self>) -> Vec<Self>;
}

impl Spelling for f32 {
    fn fields(column: &Column<Self>) -> Vec<Self> {
        vec![column.center, column.gain, column.limit, column.knee]
    }
}

impl Spelling for i16 {
    fn fields(column: &Column<Self>) -> Vec<Self> {
        let bytes = [column.fraction, column.gain, column.shift, column.knee].map(i16::from);
        [&[column.center, column.limit as i16], &bytes[..]].concat()
    }
}

pub fn source<N: Spelling>(subject: &Subject<'_, N>, out: &Path) -> Result<String> {
    let model = &subject.model;
    let (network, known) = (&model.network, &model.known);
    let (weights, heads): (Vec<_>, Vec<_>) = (0..subject.particles)
        .map(|particle| subject.particle(particle))
        .map(|(weights, heads)| (literals(&weights), literals(&heads)))
        .unzip();
    let units = subject
        .units()
        .iter()
        .map(|unit| [unit.origin(), unit.step()].map(|number| format!("{number:?}")));
    let (regressor, line) = line::context(subject);
    let is_header = out.extension().is_none_or(|extension| extension != "c");
    let templates = [
        ("model", include_str!("model.c.jinja")),
        ("regressor", include_str!("regressor.c.jinja")),
        ("watch", include_str!("watch.c.jinja")),
        ("flash", include_str!("flash.c.jinja")),
        ("f32", include_str!("float.c.jinja")),
        ("i16", include_str!("integer.c.jinja")),
    ];
    subject.render(&[&templates, signal::TEMPLATES].concat(), string_literal, context! {
        name => prefix(out),
        linkage => if is_header { "static inline " } else { "" },
        units => units.collect::<Vec<_>>(),
        scalings => model.scaler.columns.iter().map(|column| literals(&N::fields(column))).collect::<Vec<_>>(),
        mixing => literals(model.scaler.mixing),
        signal => signal::context(subject),
        weights, heads,
        regressor, line,
        share => literal(&network.share()),
        offset => literal(&network.offset),
        gain => literal(&network.gain),
        tanh => literals(&TANH),
        priors => literals(subject.priors()),
        radii => literals(subject.radii()),
        owners => known.owners,
        doubts => literals(subject.doubts()),
        links => literals(known.links),
        means => literals(known.means),
        is_squared => known.is_squared,
        discounts => known.discounts,
        gap_weights => literals(known.weights),
        centers => known.centers.chunks(network.inputs).map(literals).collect::<Vec<_>>(),
    })
}

/// The file's stem as an identifier.
pub fn prefix(out: &Path) -> String {
    let stem = out
        .file_stem()
        .unwrap_or("model".as_ref())
        .to_string_lossy();
    let mut words: Vec<&str> = stem
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let starts_well = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    if !words.first().is_some_and(starts_well) {
        words.insert(0, "model");
    }
    words.join("_").to_ascii_lowercase()
}
