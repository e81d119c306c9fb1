//! The loop around the steps: progress, the learning curve, and Ctrl-C.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use mfld::{Dataset, Number, Samples, Trainer};

use crate::evaluation::Evaluation;
use crate::output::progress;
use crate::plot::{self, Axes, Curve};
use crate::threads::Threads;

/// How often in a schedule the loss is reported.
const REPORTS: u32 = 100;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ctrl-C stopped the training.
#[derive(Debug)]
pub struct Interrupted {
    pub step: u32,
    /// Where the unfinished model was saved.
    pub saved: Option<PathBuf>,
}

impl Interrupted {
    /// From now on, Ctrl-C ends a [`Run`] after its current step, rather than the process.
    pub fn catch() -> Result<()> {
        Ok(ctrlc::set_handler(|| {
            INTERRUPTED.store(true, Ordering::Relaxed)
        })?)
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stopped at step {}; ", self.step)?;
        match &self.saved {
            Some(path) => write!(
                f,
                "the model is saved, and --resume {} continues it",
                path.display()
            ),
            None => write!(f, "nothing was saved"),
        }
    }
}

impl std::error::Error for Interrupted {}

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

/// How to take a trainer through its schedule.
pub struct Run<'a, N> {
    /// Stands before the progress bar.
    pub title: &'a str,
    pub threads: Option<NonZeroUsize>,
    /// Rows on which to measure the loss at each report.
    pub watched: Option<Samples<'a, N>>,
}

impl<N: Number> Run<'_, N> {
    /// Takes steps until the schedule ends or Ctrl-C is caught.
    pub fn train(&self, trainer: &mut Trainer<'_, N>, data: &impl Dataset<N>) -> Result<History> {
        let steps = trainer.settings().steps;
        let mut threads = Threads::for_shape(trainer.shape(), self.threads)?;
        let bar = progress(self.title, steps.into()).with_position(trainer.steps_taken().into());
        let mut history = History::default();
        let (mut total_loss, mut batches) = (0.0, 0);
        while !trainer.is_finished() && !INTERRUPTED.load(Ordering::Relaxed) {
            let loss = trainer.step_on(data, &mut threads)?;
            (total_loss, batches) = (total_loss + f64::from(loss.mean()), batches + 1);
            if batches < steps.div_ceil(REPORTS) && !trainer.is_finished() {
                continue;
            }
            let (step, loss) = (trainer.steps_taken(), total_loss / f64::from(batches));
            (total_loss, batches) = (0.0, 0);
            history.training.push((step.into(), loss));
            if let Some(watched) = &self.watched {
                history
                    .test
                    .push((step.into(), Evaluation::of(trainer, watched)?.log_loss()));
            }
            bar.set_message(format!("loss {loss:.4}"));
            bar.set_position(step.into());
        }
        Ok(history)
    }
}
