//! Spreads a step's strips over threads, with the same result as one thread gives.

use std::num::NonZeroUsize;
use std::thread;

use anyhow::Result;
use mfld::strip::{LANES, Scheduler, Serial, Strip, Strips};
use mfld::{Number, Trainer};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A thread pays for being woken only if its share of a step has this many multiply-adds.
const WORK_PER_THREAD: usize = 2_000_000;
/// What tanh and the head cost for each activation, in multiply-adds.
const ACTIVATION_COST: usize = 16;

/// The fewest rows that it pays a thread to read or to answer.
pub const ROWS_PER_THREAD: usize = 2048;

/// `most`, or else the number of cores.
pub fn limit(most: Option<NonZeroUsize>) -> usize {
    most.or_else(|| thread::available_parallelism().ok())
        .map_or(1, usize::from)
}

/// A [`Scheduler`] with as many threads as the shape can keep busy.
#[derive(Debug)]
pub struct Threads<N> {
    pool: Option<ThreadPool>,
    /// Each strip's own part of the scores.
    parts: Vec<N>,
}

impl<N: Number> Threads<N> {
    /// Uses at most `most` threads, or one for each core.
    pub fn for_trainer(trainer: &Trainer<'_, N>, most: Option<NonZeroUsize>) -> Result<Self> {
        let shape = trainer.shape().with_batch(trainer.rows_at_once());
        let work = shape
            .particles
            .saturating_mul(shape.batch)
            .saturating_mul(shape.coordinates() + ACTIVATION_COST);
        Self::exactly(
            limit(most)
                .min(work / WORK_PER_THREAD)
                .min(shape.particles.div_ceil(LANES)),
        )
    }

    /// Uses `count` threads, whether or not that pays.
    pub fn exactly(count: usize) -> Result<Self> {
        let pool = (count > 1).then(|| ThreadPoolBuilder::new().num_threads(count).build());
        Ok(Self {
            pool: pool.transpose()?,
            parts: Vec::new(),
        })
    }

    pub fn count(&self) -> usize {
        self.pool
            .as_ref()
            .map_or(1, ThreadPool::current_num_threads)
    }
}

impl<N: Number> Scheduler<N> for Threads<N> {
    fn forward(
        &mut self,
        strips: Strips<'_, N>,
        scores: &mut [N],
        work: impl Fn(Strip<'_, N>, &mut [N]) + Sync,
    ) {
        let Some(pool) = &self.pool else {
            return Serial.forward(strips, scores, work);
        };
        let strips: Vec<Strip<'_, N>> = strips.collect();
        self.parts.resize(strips.len() * scores.len(), N::default());
        let parts = self.parts.par_chunks_mut(scores.len());
        pool.install(|| {
            strips
                .into_par_iter()
                .zip(parts)
                .with_max_len(1)
                .for_each(|(strip, part)| {
                    part.fill(N::default());
                    work(strip, part);
                });
        });
        for part in self.parts.chunks(scores.len()) {
            scores
                .iter_mut()
                .zip(part)
                .for_each(|(score, &part)| *score = score.plus(part));
        }
    }

    fn update(&mut self, strips: Strips<'_, N>, work: impl Fn(Strip<'_, N>) + Sync) {
        let Some(pool) = &self.pool else {
            return Serial.update(strips, work);
        };
        let strips: Vec<Strip<'_, N>> = strips.collect();
        pool.install(|| strips.into_par_iter().with_max_len(1).for_each(&work));
    }
}
