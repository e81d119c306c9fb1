//! The loop around the steps: progress, the learning curve, and stopping.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use mfld::{Dataset, Number, Trainer};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::dataset::Rows;
use crate::evaluate::Evaluation;
use crate::plot::{self, Axes, Curve};
use crate::runtime::threads::{self, Threads};
use crate::runtime::watch::{Quiet, Watcher};

/// How often in the shortest schedule the loss is reported.
const REPORTS: u32 = 100;

/// The log loss at each report, as (step, loss).
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The mean over the batches since the report before.
    pub training: Vec<(f64, f64)>,
    pub test: Vec<(f64, f64)>,
}

impl History {
    /// The learning curve, as SVG.
    pub fn plot(&self) -> Result<String> {
        let axes = Axes {
            title: "Learning curve".into(),
            x: "step".into(),
            y: "log loss".into(),
            log_x: false,
        };
        let curves: Vec<Curve> = [
            ("training batches", &self.training),
            ("test rows", &self.test),
        ]
        .into_iter()
        .filter(|(_, points)| !points.is_empty())
        .map(|(name, points)| Curve {
            name: name.into(),
            points: points.clone(),
        })
        .collect();
        plot::curves(&axes, &curves)
    }
}

/// One schedule to run.
pub struct Stage<'a, N> {
    pub title: &'a str,
    pub rows: &'a Rows<N>,
    pub test: Option<&'a Rows<N>>,
}

/// Takes a trainer through its schedule, here or on a board, unless it is stopped.
pub type Engine<'a, N> = &'a mut dyn FnMut(&mut Trainer<'_, N>, &Stage<'_, N>) -> Result<History>;

/// How to take a trainer through its schedule on the PC.
pub struct Run<'a, N> {
    pub watcher: &'a dyn Watcher,
    /// What the watcher is told that it is.
    pub title: &'a str,
    pub threads: Option<NonZeroUsize>,
    /// Rows on which to measure the loss at each report.
    pub watched: Option<&'a Rows<N>>,
}

impl<'a, N: Number> Run<'a, N> {
    /// Another schedule for the same watcher, with no rows to measure.
    pub fn titled<M>(&self, title: &'a str) -> Run<'a, M> {
        Run {
            watcher: self.watcher,
            title,
            threads: self.threads,
            watched: None,
        }
    }

    /// The [`Engine`] that trains here.
    pub fn engine(&self) -> impl FnMut(&mut Trainer<'_, N>, &Stage<'_, N>) -> Result<History> {
        |trainer, stage| {
            let run = self.titled(stage.title);
            run.train(trainer, &stage.rows.samples()?)
        }
    }

    /// Does `work` on each of `jobs`, side by side, and keeps their order. Each gets a run that shows
    /// nothing, and its share of the threads.
    pub fn each<J: Send, T: Send, M>(
        &self,
        jobs: Vec<J>,
        work: impl Fn(J, &Run<'_, M>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (limit, watcher) = (threads::limit(self.threads), self.watcher);
        let (threads, done) = (
            NonZeroUsize::new((limit / jobs.len().max(1)).max(1)),
            AtomicU64::new(0),
        );
        watcher.start(self.title, jobs.len() as u64);
        let one = |job| {
            let result = work(
                job,
                &Run {
                    watcher: &Quiet(watcher),
                    title: "",
                    threads,
                    watched: None,
                },
            );
            watcher.advance(done.fetch_add(1, Ordering::Relaxed) + 1, None);
            result
        };
        let pool = ThreadPoolBuilder::new()
            .num_threads(limit.min(jobs.len()).max(1))
            .build()?;
        pool.install(|| jobs.into_par_iter().with_max_len(1).map(one).collect())
    }

    /// Takes steps until the schedule ends or the watcher stops it.
    pub fn train(&self, trainer: &mut Trainer<'_, N>, data: &impl Dataset<N>) -> Result<History> {
        let (steps, period) = (
            trainer.settings().steps,
            trainer.settings().fewest_steps().div_ceil(REPORTS),
        );
        let mut threads = Threads::for_trainer(trainer, self.threads)?;
        self.watcher.start(self.title, steps.into());
        let mut history = History::default();
        while !trainer.is_finished() && !self.watcher.should_stop() {
            let (mut total_loss, mut batches) = (0.0, 0);
            trainer.steps_on(data, &mut threads, |loss| {
                (total_loss, batches) = (total_loss + f64::from(loss.mean()), batches + 1);
                batches < period && !self.watcher.should_stop()
            })?;
            let (step, loss) = (trainer.steps_taken(), total_loss / f64::from(batches));
            history.training.push((step.into(), loss));
            if let Some(watched) = self.watched {
                history.test.push((
                    step.into(),
                    Evaluation::of(&trainer.model()?, watched)?.log_loss(),
                ));
            }
            // A run that has begun to end covers what is left of the bar faster.
            let done = u64::from(step) * u64::from(steps) / u64::from(trainer.settings().steps);
            self.watcher.advance(done, Some(loss));
        }
        Ok(history)
    }
}
