//! How well a network does on labelled rows.

use std::fmt::Write;

use anyhow::Result;
use mfld::{Dataset, Number, Trainer};

use crate::output::printable;

/// A wrong answer costs at most −ln of this, even where the number type rounds its chance to zero.
const SMALLEST_PROBABILITY: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// `confusion[truth][predicted]` counts rows.
    pub confusion: Vec<Vec<usize>>,
    total_loss: f64,
}

impl Evaluation {
    pub fn of<N: Number>(trainer: &mut Trainer<'_, N>, data: &impl Dataset<N>) -> Result<Self> {
        let mut evaluation = Self::new(trainer.shape().classes);
        trainer.predict_all(data, |row, prediction| {
            let truth = data.label(row);
            evaluation.add(truth, prediction.class(), prediction.probability(truth));
        })?;
        Ok(evaluation)
    }

    /// Of no rows yet.
    pub fn new(classes: usize) -> Self {
        Self {
            confusion: vec![vec![0; classes]; classes],
            total_loss: 0.0,
        }
    }

    /// Counts a row, with the probability that its true class was given.
    pub fn add(&mut self, truth: u8, predicted: u8, probability: f32) {
        self.confusion[usize::from(truth)][usize::from(predicted)] += 1;
        self.total_loss -= f64::from(probability).max(SMALLEST_PROBABILITY).ln();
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

    /// The mean recall of the classes that occur.
    pub fn balanced_accuracy(&self) -> f64 {
        let recalls: Vec<f64> = (0..self.confusion.len())
            .filter_map(|class| self.recall(class))
            .collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    fn recall(&self, class: usize) -> Option<f64> {
        let rows: usize = self.confusion[class].iter().sum();
        (rows > 0).then(|| self.confusion[class][class] as f64 / rows as f64)
    }

    /// The confusion matrix and then a summary line, which starts with `title`.
    pub fn report(&self, title: &str, classes: &[String]) -> String {
        const CORNER: &str = "true \\ predicted";
        let names: Vec<String> = classes.iter().map(|name| printable(name)).collect();
        let side = names
            .iter()
            .map(|name| name.chars().count())
            .fold(CORNER.len(), usize::max);
        let digits = self
            .confusion
            .iter()
            .flatten()
            .max()
            .map_or(1, |count| count.to_string().len());
        let cell = |class: usize, text: &dyn std::fmt::Display| {
            format!("  {text:>0$}", names[class].chars().count().max(digits))
        };

        let mut text = format!("{CORNER:side$}");
        text.extend(
            names
                .iter()
                .enumerate()
                .map(|(class, name)| cell(class, name)),
        );
        text.push_str("   recall\n");
        for (truth, row) in self.confusion.iter().enumerate() {
            let counts: String = row
                .iter()
                .enumerate()
                .map(|(class, count)| cell(class, count))
                .collect();
            let recall = self
                .recall(truth)
                .map_or("-".to_owned(), |recall| format!("{:.1}%", 100.0 * recall));
            _ = writeln!(text, "{:side$}{counts}  {recall:>7}", names[truth]);
        }
        _ = write!(
            text,
            "\n{title}: {:.2}% ({} of {} rows), log loss {:.4}",
            100.0 * self.accuracy(),
            self.correct(),
            self.rows(),
            self.log_loss()
        );
        text
    }
}
