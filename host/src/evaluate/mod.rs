//! How well a model does on labelled rows.

mod distrust;
pub mod drift;
pub mod events;
mod quantities;

use anyhow::Result;
use mfld::{Answer, Model, Number, Prediction};
use rayon::prelude::*;

use crate::dataset::Rows;
use crate::model::ModelFile;
use crate::runtime::threads::ROWS_PER_THREAD;
pub use distrust::note_distrusted;
pub use quantities::{Errors, estimate};

/// A wrong answer costs at most −ln of this, even where the number type rounds its chance to zero.
const SMALLEST_PROBABILITY: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// `confusion[truth][predicted]` counts rows.
    pub confusion: Vec<Vec<usize>>,
    /// The rows that were called none of the classes. They count in `confusion` by the likeliest.
    pub refused: usize,
    total_loss: f64,
    /// For each row, its strangeness, and whether its class is one of the model's. Only those count above.
    pub strangeness: Vec<(f32, bool)>,
}

/// Hands each row's index, and what `model` says of it, to `each`.
pub fn answer<N: Number>(
    model: &Model<'_, N>,
    rows: &Rows<N>,
    mut each: impl FnMut(usize, Prediction<'_, N>),
) -> Result<()> {
    let mut scratch = vec![N::default(); model.scratch_len()];
    (0..rows.count()).try_for_each(|row| {
        each(row, model.classify(rows.row(row), &mut scratch)?);
        Ok(())
    })
}

/// Each row's answer and, if `all` are wanted, its probability of each class.
pub fn answers<N: Number>(
    file: &ModelFile,
    rows: &Rows<N>,
    all: bool,
) -> Result<Vec<(Answer, Vec<f32>)>> {
    let listed = if all { file.classes().len() } else { 0 };
    for_each_row(file, rows, |model, row, scratch| {
        let prediction = model.classify(row, scratch)?;
        let each = (0..=u8::MAX)
            .take(listed)
            .map(|class| prediction.probability(class));
        Ok((prediction.answer(), each.collect()))
    })
}

/// What `ask` gives for each row. Many rows are shared among threads, each with its own scratch.
fn for_each_row<N: Number, T: Send>(
    file: &ModelFile,
    rows: &Rows<N>,
    ask: impl Fn(&Model<'_, N>, &[N], &mut [N]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut memory = Vec::new();
    let model = file.model::<N>(&mut memory)?;
    let scratch = || vec![N::default(); model.scratch_len()];
    let indices = (0..rows.count())
        .into_par_iter()
        .with_min_len(ROWS_PER_THREAD);
    indices
        .map_init(scratch, |scratch, row| ask(&model, rows.row(row), scratch))
        .collect()
}

/// Mann and Whitney's count of the pairs in which a marked row scores above an unmarked one, and the
/// numbers of marked and of unmarked rows.
pub fn ranked_pairs(mut scores: Vec<(f64, bool)>) -> (f64, [f64; 2]) {
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut own, mut others, mut right) = (0.0, 0.0, 0.0);
    for tied in scores.chunk_by(|a, b| a.0 == b.0) {
        let here = tied.iter().filter(|row| row.1).count() as f64;
        let rest = tied.len() as f64 - here;
        right += here * (others + rest / 2.0);
        (own, others) = (own + here, others + rest);
    }
    (right, [own, others])
}

impl Evaluation {
    pub fn of_file<N: Number>(file: &ModelFile, rows: &Rows<N>) -> Result<Self> {
        Self::of(&file.model(&mut Vec::new())?, rows)
    }

    pub fn of<N: Number>(model: &Model<'_, N>, rows: &Rows<N>) -> Result<Self> {
        let confusion = vec![vec![0; model.classes()]; model.classes()];
        let mut this = Self {
            confusion,
            refused: 0,
            total_loss: 0.0,
            strangeness: Vec::new(),
        };
        answer(model, rows, |row, prediction| {
            let (truth, answer) = (rows.labels[row], prediction.answer());
            let is_known = usize::from(truth) < model.classes();
            this.strangeness.push((answer.strangeness, is_known));
            if !is_known {
                return;
            }
            this.confusion[usize::from(truth)][usize::from(answer.best)] += 1;
            this.refused += usize::from(answer.class().is_none());
            this.total_loss -= f64::from(prediction.probability(truth))
                .max(SMALLEST_PROBABILITY)
                .ln();
        })?;
        Ok(this)
    }

    /// Adds what another model made of other rows.
    pub fn add(&mut self, other: &Self) {
        let cells = self.confusion.iter_mut().flatten();
        cells
            .zip(other.confusion.iter().flatten())
            .for_each(|(sum, count)| *sum += count);
        self.refused += other.refused;
        self.total_loss += other.total_loss;
        self.strangeness.extend(&other.strangeness);
    }

    /// The rows of other classes than the model's, and how many of them it calls strange.
    pub fn anomalies(&self) -> (usize, usize) {
        let others = self.strangeness.iter().filter(|(_, is_known)| !is_known);
        (
            others.clone().count(),
            others.filter(|(strangeness, _)| *strangeness > 1.0).count(),
        )
    }

    /// The chance that such a row is stranger than one of the model's own classes, if there are both.
    pub fn auc(&self) -> Option<f64> {
        let scores = self
            .strangeness
            .iter()
            .map(|&(strangeness, is_known)| (strangeness.into(), !is_known));
        let (right, [own, others]) = ranked_pairs(scores.collect());
        (own * others > 0.0).then(|| right / (own * others))
    }

    /// The mean, in nats.
    pub fn log_loss(&self) -> f64 {
        self.total_loss / self.rows() as f64
    }

    pub fn rows(&self) -> usize {
        self.confusion.iter().flatten().sum()
    }

    pub fn correct(&self) -> usize {
        self.confusion
            .iter()
            .enumerate()
            .map(|(class, row)| row[class])
            .sum()
    }

    pub fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.rows() as f64
    }

    /// The commonest class among the rows, and the accuracy of always giving it.
    pub fn baseline(&self) -> (usize, f64) {
        let counts = self
            .confusion
            .iter()
            .map(|row| row.iter().sum::<usize>())
            .enumerate();
        let (class, count) = counts
            .rev()
            .max_by_key(|&(_, count)| count)
            .unwrap_or((0, 0));
        (class, count as f64 / self.rows() as f64)
    }

    /// The classes that occur, and are never found.
    pub fn missed(&self) -> impl Iterator<Item = usize> {
        (0..self.confusion.len()).filter(|&class| self.recall(class) == Some(0.0))
    }

    /// The mean recall of the classes that occur.
    pub fn balanced_accuracy(&self) -> f64 {
        let recalls: Vec<f64> = (0..self.confusion.len())
            .filter_map(|class| self.recall(class))
            .collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows: usize = self.confusion[class].iter().sum();
        (rows > 0).then(|| self.confusion[class][class] as f64 / rows as f64)
    }
}
