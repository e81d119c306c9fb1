//! Gives a regressor reference readings on the PC, through the gauge that a board runs.

use anyhow::Result;
use mfld::Number;
use mfld::field::{Gauge, Plan};
use mfld::model::Reader;

use crate::dataset::Valued;
use crate::model::ModelFile;
use crate::runtime::memory::Memory;

/// `model` with the references of `lesson` too, of which it keeps the newest `most`. Returns how many it has.
pub fn calibrate<N: Number>(
    model: ModelFile,
    lesson: &Valued<N>,
    most: Option<usize>,
) -> Result<(ModelFile, usize)> {
    let shape = *model.shape();
    let plan = match &model.description.windowing {
        Some(windowing) => Plan::for_windows(windowing.shape),
        None => Plan::for_rows(shape.inputs),
    };
    let reference_bytes = 4 * shape.classes + shape.inputs * size_of::<N>();
    let stored = model
        .references
        .as_ref()
        .map_or(0, |bytes| bytes.len() / reference_bytes);
    let all = (stored + lesson.rows.count()).min(Plan::MAX_EXAMPLES);
    let plan = plan
        .with_particles(shape.particles)
        .with_examples(most.unwrap_or(all))
        .estimating(shape.classes as u16);
    plan.check::<N>()?;
    let mut memory = Memory::of_words(plan.words::<N>())?;
    let mut gauge = Gauge::<N>::new(plan, memory.arena())?;
    gauge.load(&mut Reader::open(&mut model.to_bytes()?.as_slice())?)?;
    for row in 0..lesson.rows.count() {
        gauge.teach(lesson.rows.row(row), lesson.row(row))?;
    }
    while gauge.work()? > 0 {}

    let mut bytes = Vec::new();
    gauge.save(&mut |piece| {
        bytes.extend(piece);
        Ok(())
    })?;
    // A gauge keeps no names.
    let taught = ModelFile {
        description: model.description,
        foreign: model.foreign,
        ..ModelFile::from_bytes(&bytes)?
    };
    Ok((taught, gauge.references()))
}
