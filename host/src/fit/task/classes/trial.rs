//! Chooses a transform by trying each on held-out training rows.

use anyhow::Result;
use mfld::{Backend, Number, Settings, Shape, Trainer};

use crate::dataset::Rows;
use crate::fit::holdout::Pool;
use crate::fit::run::Run;
use crate::fit::spread;
use crate::fit::transform::{MAX_ROWS, Transform, Whitening};
use crate::runtime::memory::Memory;

/// With fewer rows than this, or than this many for each class, chance would decide.
const FEWEST_ROWS: usize = 50;
const FEWEST_ROWS_PER_CLASS: usize = 10;
/// No further fold is tried once this many rows have been held out.
const ENOUGH_ROWS: usize = 1000;
/// A trial lasts for at most this many times its patience.
const PATIENCES: u32 = 4;
/// Folds are tried this many at a time, whatever the threads, and rivals are dropped in between.
const FOLDS_AT_ONCE: usize = 2;
/// A transform must win by this many standard errors.
const MARGIN: f64 = 2.0;
/// And by this much for each row, so that being a little surer of rows that are all right is no win.
const LEAST_GAIN: f64 = 0.002;
/// Whitening is tried on up to this many columns, if one of them is this redundant.
const MOST_WHITENED: usize = 256;
const REDUNDANT: f64 = 5.0;

/// The real run, of which each trial is a small copy. Trials take the default settings, so that the
/// data decide.
pub struct Trial<'a, N: Number> {
    pub shape: Shape,
    pub seed: u64,
    pub backend: Backend<N>,
    /// For whitening, which takes floats.
    pub float_backend: Backend<f32>,
    pub run: Run<'a, N>,
}

struct Rival {
    transform: Transform,
    /// By how much it has lowered each held-out row's error.
    gains: Vec<f64>,
}

impl Rival {
    fn gain(&self) -> f64 {
        self.gains.iter().sum()
    }

    fn margin(&self) -> f64 {
        let mean = self.gain() / self.gains.len() as f64;
        MARGIN
            * self
                .gains
                .iter()
                .map(|gain| (gain - mean).powi(2))
                .sum::<f64>()
                .sqrt()
    }
}

impl<N: Number> Trial<'_, N> {
    /// `usual`, unless one of `rivals` clearly does better.
    pub fn best(
        &self,
        usual: Transform,
        rivals: &[Transform],
        pool: &Pool<N>,
    ) -> Result<Transform> {
        let thinned = pool.thinned(MAX_ROWS, self.seed);
        let (pool, shape) = (thinned.as_ref().unwrap_or(pool), self.shape);
        if shape.inputs < 2
            || pool.rows.count() < FEWEST_ROWS.max(FEWEST_ROWS_PER_CLASS * shape.classes)
        {
            return Ok(usual);
        }
        let may_whiten =
            rivals.contains(&Transform::Whiten) && self.has_redundant_columns(&pool.rows)?;
        let rivals = rivals
            .iter()
            .filter(|&&rival| rival != Transform::Whiten || may_whiten);
        let mut rivals: Vec<Rival> = rivals
            .map(|&transform| Rival {
                transform,
                gains: Vec::new(),
            })
            .collect();
        let mut seen = 0;
        let splits = pool.splits(self.seed).take_while(|split| {
            seen += split.held.len();
            seen - split.held.len() < ENOUGH_ROWS
        });
        for splits in splits.collect::<Vec<_>>().chunks(FOLDS_AT_ONCE) {
            if rivals.is_empty() || self.run.watcher.should_stop() {
                break;
            }
            let transforms: Vec<Transform> = [usual]
                .into_iter()
                .chain(rivals.iter().map(|rival| rival.transform))
                .collect();
            let jobs = splits
                .iter()
                .flat_map(|split| transforms.iter().map(move |&transform| (split, transform)));
            let errors = self
                .run
                .each(jobs.collect(), |(split, transform), _: &Run<'_, N>| {
                    let (kept, held) =
                        (pool.rows.select(&split.kept), pool.rows.select(&split.held));
                    match transform {
                        Transform::Whiten => {
                            self.errors(transform, self.float_backend, &kept.cast(), &held.cast())
                        }
                        _ => self.errors(transform, self.backend, &kept, &held),
                    }
                })?;
            for fold in errors.chunks(transforms.len()) {
                for (rival, errors) in rivals.iter_mut().zip(&fold[1..]) {
                    rival
                        .gains
                        .extend(fold[0].iter().zip(errors).map(|(base, own)| base - own));
                }
            }
            // Whitening that is clearly behind will not catch up. An estimate from random probes may.
            rivals.retain(|rival| {
                rival.transform != Transform::Whiten || rival.gain() >= -rival.margin()
            });
        }
        let winners = rivals.iter().filter(|rival| {
            rival.gain() > rival.margin().max(LEAST_GAIN * rival.gains.len() as f64)
        });
        Ok(winners
            .max_by(|a, b| a.gain().total_cmp(&b.gain()))
            .map_or(usual, |rival| rival.transform))
    }

    fn has_redundant_columns(&self, rows: &Rows<N>) -> Result<bool> {
        if rows.inputs > MOST_WHITENED.min(rows.count() / 3) {
            return Ok(false);
        }
        let (shape, rows) = (Shape::new(rows.inputs, 1, 2), rows.cast::<f32>());
        let mut memory = Memory::new::<f32>(&shape)?;
        let mut trainer = Trainer::with_backend(
            shape,
            Settings::for_rows(1),
            memory.arena(),
            self.float_backend,
        )?;
        trainer.fit_scaler(&rows.samples()?)?;
        Ok(Whitening::of(&mut trainer, &rows)
            .is_ok_and(|whitening| whitening.redundancy > REDUNDANT))
    }

    /// Each held-out row's squared error. Unlike the log loss it is bounded, so a few confident
    /// mistakes cannot decide.
    fn errors<M: Number>(
        &self,
        transform: Transform,
        backend: Backend<M>,
        kept: &Rows<M>,
        held: &Rows<M>,
    ) -> Result<Vec<f64>> {
        let real = self.shape;
        let mut shape = Shape::new(
            real.inputs,
            real.particles.min(Shape::DEFAULT_PARTICLES),
            real.classes,
        )
        .with_neuron(real.neuron)
        .with_rows(kept.count());
        shape.mixing = transform.mixes();
        let mut settings = Settings::for_rows(kept.count()).with_seed(self.seed);
        settings.steps = PATIENCES * settings.patience;
        let mut memory = Memory::new::<M>(&shape)?;
        let mut trainer = Trainer::with_backend(shape, settings, memory.arena(), backend)?;
        trainer.fit_scaler(&kept.samples()?)?;
        spread::widen(&mut trainer, kept)?;
        transform.apply(&mut trainer, kept)?;
        if !shape.mixing {
            return train_and_test(&mut trainer, kept, held);
        }
        // Mixing each row once is far cheaper than at every draw.
        let (kept, held) = (kept.scaled_by(&mut trainer)?, held.scaled_by(&mut trainer)?);
        shape.mixing = false;
        let mut trainer = Trainer::with_backend(shape, settings, memory.arena(), backend)?;
        trainer.disable_scaler();
        train_and_test(&mut trainer, &kept, &held)
    }
}

fn train_and_test<N: Number>(
    trainer: &mut Trainer<'_, N>,
    kept: &Rows<N>,
    held: &Rows<N>,
) -> Result<Vec<f64>> {
    let (samples, mut errors) = (kept.samples()?, Vec::new());
    while !trainer.is_finished() {
        trainer.step(&samples)?;
    }
    trainer.predict_all(&held.samples()?, |row, prediction| {
        errors.push((1.0 - f64::from(prediction.probability(held.labels[row]))).powi(2));
    })?;
    Ok(errors)
}
