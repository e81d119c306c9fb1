//! Trains on the launcher's rows, tests, and writes the model.

use mfld::model::{Reader, Tag, Writer};
use mfld::{Error, Number, Samples, Trainer};
use semihosting::fs::File;
use semihosting::io::{Read, Write};

use super::files::ModelFile;
use crate::device::memory::{self, Ram};
use crate::device::{Failure, name_of};
use crate::protocol::{
    PREDICTIONS, START_MODEL, TEST_ROWS, TRAINED_MODEL, TRAINING_ROWS, Trained, Training,
};

const PROGRESS_LINES: u32 = 10;

#[inline(never)]
pub fn run<N: Number>(job: &Training, mut ram: Ram<'_>) -> Result<Trained, Failure> {
    let mut file = ModelFile(File::open(START_MODEL)?);
    let mut start = Reader::open(&mut file)?;
    let header = start.header()?;
    let shape = header.shape;

    let arena = ram.slice(shape.arena_words::<N>())?;
    let row = ram.slice(shape.inputs)?;
    let samples = training_rows(job, shape.inputs, &mut ram)?;
    let mut trainer = Trainer::<N>::new(shape, header.settings, arena)?;
    if job.resume {
        trainer.load(&mut start)?;
    } else {
        trainer.fit_scaler(&samples)?;
    }
    defmt::info!(
        "{=str} on {=str}: {=usize} rows, {=usize} inputs, {=usize} particles, {=usize} classes",
        N::KIND.name(),
        trainer.backend().name(),
        job.rows,
        shape.inputs,
        shape.particles,
        shape.classes,
    );

    learn(&mut trainer, &samples)?;
    let correct = test(&mut trainer, job.test_rows, row)?;
    save(&trainer, job, &mut start)?;
    Ok(Trained {
        backend: name_of(trainer.backend()),
        correct,
    })
}

fn training_rows<'a, N: Number>(
    job: &Training,
    inputs: usize,
    ram: &mut Ram<'a>,
) -> Result<Samples<'a, N>, Failure> {
    let reading_bytes = job.rows * inputs * size_of::<N>();
    let bytes = if job.rows_in_flash {
        memory::flash_tail(reading_bytes + job.rows)?
    } else {
        let bytes = ram.slice(reading_bytes + job.rows)?;
        File::open(TRAINING_ROWS)?.read_exact(bytes)?;
        bytes
    };
    let (readings, labels) = bytes.split_at(reading_bytes);
    Ok(Samples::new(
        bytemuck::cast_slice(readings),
        labels,
        inputs,
    )?)
}

#[inline(never)]
fn learn<N: Number>(trainer: &mut Trainer<N>, samples: &Samples<N>) -> Result<(), Error> {
    let steps = trainer.settings().steps;
    let (mut millinats, mut batches) = (0_u64, 0);
    while !trainer.is_finished() {
        millinats += u64::from(trainer.step(samples)?.millinats());
        batches += 1;
        let step = trainer.steps_taken();
        if step.is_multiple_of(steps.div_ceil(PROGRESS_LINES)) || step == steps {
            let loss = (millinats / batches) as u32;
            defmt::info!(
                "step {=u32}/{=u32}: loss {=u32}.{=u32:03}",
                step,
                steps,
                loss / 1000,
                loss % 1000
            );
            (millinats, batches) = (0, 0);
        }
    }
    Ok(())
}

/// Streams the test rows through `row`, so that they take no RAM.
#[inline(never)]
fn test<N: Number>(trainer: &mut Trainer<N>, rows: usize, row: &mut [N]) -> Result<usize, Failure> {
    let (mut input, mut output) = (File::open(TEST_ROWS)?, File::create(PREDICTIONS)?);
    let mut correct = 0;
    for _ in 0..rows {
        let mut label = [0];
        input.read_exact(bytemuck::cast_slice_mut(row))?;
        input.read_exact(&mut label)?;
        let prediction = trainer.predict(row)?;
        correct += usize::from([prediction.class()] == label);
        output.write_all(&[prediction.class()])?;
        output.write_all(&prediction.probability(label[0]).to_le_bytes())?;
    }
    if rows > 0 {
        defmt::info!("{=usize} of {=usize} test rows are right", correct, rows);
    }
    Ok(correct)
}

#[inline(never)]
fn save<N: Number>(
    trainer: &Trainer<N>,
    job: &Training,
    start: &mut Reader,
) -> Result<(), Failure> {
    let mut file = File::create(TRAINED_MODEL)?;
    let mut sink = |bytes: &[u8]| file.write_all(bytes).map_err(|_| Error::Storage);
    let mut writer = Writer::new::<N>(&mut sink)?;
    trainer.write(&mut writer)?;
    job.carried
        .iter()
        .try_for_each(|&tag| writer.copy(Tag(tag), start))?;
    Ok(writer.finish()?)
}
