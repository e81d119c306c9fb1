//! High effort: a large teacher labels many made-up rows near the real ones, and the network learns
//! those. All of it happens in floats, among the inputs that the model's own scaler gives.

mod jitter;
mod kernel;
mod teacher;

use anyhow::{Result, ensure};
use mfld::{Number, NumberKind, Settings, Shape, SoftSamples, Trainer};

use super::calibration::{self, Calibration};
use super::network::Networks;
use crate::dataset::Rows;
use crate::fit::holdout::Pool;
use crate::fit::recipe::Effort;
use crate::fit::run::{History, Run, Stage};
use crate::fit::transform::Transform;
use crate::model::{ModelFile, Weights};
use crate::runtime::memory::Memory;
use teacher::{STOPPED, Staff};

/// The networks of the teacher, and how many times as wide as the student each is.
const NETWORKS: u64 = 4;
const WIDENING: usize = 4;
/// A teacher's networks and the student take a multiple of a default run's patience, and a least number of steps.
const TEACHING: (u32, u32) = (8, 3000);
const LEARNING: (u32, u32) = (16, 24_000);
/// The shares of the teacher's answer that its kernel machine may have.
const KERNEL_SHARES: [f32; 4] = [0.0, 0.25, 0.5, 0.75];

/// What the student is to learn.
pub struct Lesson {
    /// The scaler, with particles that have yet to learn.
    start: Weights,
    /// Scaled rows, each with the label of the real row that it came from.
    rows: Rows<f32>,
    probabilities: Vec<f32>,
    /// What the teacher says of rows that it has not seen.
    pub calibration: Calibration,
}

/// There is none at normal effort, nor if no row can be held out to judge a teacher by.
pub fn lesson<N: Number>(
    job: &Networks<'_, N>,
    pool: &Pool<N>,
    transform: Transform,
    local: &Run<'_, N>,
) -> Result<Option<Lesson>> {
    let classes = job.classes();
    let splits = match job.setup.recipe.effort {
        Effort::Normal => Vec::new(),
        Effort::High => calibration::enough_splits(pool, classes, job.setup.seed()),
    };
    if splits.is_empty() {
        return Ok(None);
    }
    let mut rows = pool.rows.cast::<f32>();
    let start = job.with_trainer(&rows.clone(), transform, None, |trainer| {
        rows.scaled_by(trainer).map(|scaled| rows = scaled)
    })?;
    let run = local.titled::<f32>("training a teacher");

    let (mut labels, mut by_networks, mut by_kernel) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let folds = run.each(splits, |split, run| {
        let (staff, held) = (
            staff(job, &rows.select(&split.kept), 1, run)?,
            rows.select(&split.held),
        );
        Ok((
            staff.by_networks(&held, run)?,
            staff.by_kernel(&held, run)?,
            held.labels,
        ))
    })?;
    for fold in folds {
        by_networks.extend(fold.0);
        by_kernel.extend(fold.1);
        labels.extend(fold.2);
    }
    let error = |share: &f32| squared_error(&blend(&by_networks, &by_kernel, *share), &labels);
    let share = KERNEL_SHARES
        .into_iter()
        .min_by(|a, b| error(a).total_cmp(&error(b)))
        .unwrap_or(0.0);
    let mut calibration = Calibration::new(&rows.counts(classes), !pool.is_narrow());
    let answers = blend(&by_networks, &by_kernel, share);
    for (answer, &label) in answers
        .chunks(classes)
        .zip(&labels)
        .filter(|_| job.setup.record.calibrates)
    {
        calibration.add::<f32>(label, |class| answer[usize::from(class)]);
    }

    let staff = staff(job, &rows, NETWORKS, &run)?;
    rows.append(jitter::near(&rows, job.setup.seed()));
    let mut probabilities = staff.by_networks(&rows, &run)?;
    if share > 0.0 {
        probabilities = blend(&probabilities, &staff.by_kernel(&rows, &run)?, share);
    }
    Ok(Some(Lesson {
        start: start.weights,
        rows,
        probabilities,
        calibration,
    }))
}

fn staff<N: Number>(
    job: &Networks<'_, N>,
    rows: &Rows<f32>,
    networks: u64,
    run: &Run<'_, f32>,
) -> Result<Staff> {
    let mut shape = plain_shape(job, rows);
    shape.particles = (WIDENING * shape.particles).min(f32::MAX_PARTICLES);
    let mut settings = lasting(job.settings(rows.count()), rows.count(), TEACHING);
    settings.start_sd = 1.0;
    let seeds = (1..=networks).map(|index| settings.seed.wrapping_add(index << 32));
    let networks = run.each(seeds.collect(), |seed, run| {
        in_scaled_inputs(job, shape, settings.with_seed(seed), |trainer| {
            run.train(trainer, &rows.samples()?)
        })
    })?;
    Ok(Staff::new(
        networks.into_iter().map(|(weights, _)| weights).collect(),
        rows,
        job.setup.backend(),
    ))
}

/// The model that has learnt `lesson`. It keeps the settings for the real rows, to be resumed with.
pub fn student<N: Number>(
    job: &Networks<'_, N>,
    lesson: &Lesson,
    stage: &Stage<'_, N>,
    local: &Run<'_, N>,
) -> Result<(ModelFile, History)> {
    let (mut weights, rows) = (lesson.start.clone(), &lesson.rows);
    let own = weights.header.settings;
    let mut settings = (job.setup.recipe.tune)(lasting(own, stage.rows.count(), LEARNING));
    // The teacher has smoothed the labels, and has done the work of the decay.
    (settings.smoothing, settings.temperature) =
        (0.0, Settings::for_rows(rows.count()).temperature);
    let soft = SoftSamples::new(
        rows.samples()?,
        &lesson.probabilities,
        weights.header.shape.classes,
    )?;
    let (student, history) = in_scaled_inputs(job, plain_shape(job, rows), settings, |trainer| {
        local.titled(stage.title).train(trainer, &soft)
    })?;
    weights.particles = student.particles;
    (weights.header.step, weights.header.settings.steps) = (settings.steps, settings.steps);
    let model = ModelFile::of(NumberKind::F32, weights, job.setup.description.clone());
    Ok((
        model.converted(N::KIND, job.setup.description.clone())?,
        history,
    ))
}

fn plain_shape<N: Number>(job: &Networks<'_, N>, rows: &Rows<f32>) -> Shape {
    job.shape(rows.count(), Transform::None)
}

fn in_scaled_inputs<N: Number>(
    job: &Networks<'_, N>,
    shape: Shape,
    settings: Settings,
    train: impl FnOnce(&mut Trainer<'_, f32>) -> Result<History>,
) -> Result<(Weights, History)> {
    let mut memory = Memory::new::<f32>(&shape)?;
    let mut trainer = Trainer::with_backend(shape, settings, memory.arena(), job.setup.backend())?;
    trainer.disable_scaler();
    let history = train(&mut trainer)?;
    ensure!(trainer.is_finished(), STOPPED);
    Ok((Weights::of(&trainer), history))
}

fn lasting(settings: Settings, rows: usize, (patiences, fewest): (u32, u32)) -> Settings {
    settings.with_steps(fewest.max(patiences * Settings::for_rows(rows).patience))
}

fn blend(networks: &[f32], kernel: &[f32], share: f32) -> Vec<f32> {
    let mixed =
        |(network, kernel): (&f32, &f32)| (network + share * (kernel - network)).clamp(0.0, 1.0);
    networks.iter().zip(kernel).map(mixed).collect()
}

fn squared_error(probabilities: &[f32], labels: &[u8]) -> f64 {
    let rows = probabilities
        .chunks(probabilities.len() / labels.len())
        .zip(labels);
    let errors = rows.flat_map(|(row, &label)| {
        row.iter()
            .zip(0..=u8::MAX)
            .map(move |(share, class)| share - f32::from(class == label))
    });
    errors.map(|error| f64::from(error).powi(2)).sum()
}
