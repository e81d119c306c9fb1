//! Makes probabilities mean what they say, by a network's answers on rows that it has not seen.
//!
//! With confidence τ, a probability p becomes π·(p/π)^τ·w before all are scaled to sum to 1, where π is its
//! class's share of the rows and w its weight. So a network that knows nothing gives the shares.

use mfld::Number;

use crate::evaluate::ranked_pairs;
use crate::fit::holdout::{Pool, Split};

/// No further fold is taken once this many rows have been held out, in all and of each class.
const ENOUGH_ROWS: usize = 500;
const ENOUGH_ROWS_PER_CLASS: usize = 10;
/// τ is tried from 1 down through `HALVINGS` halvings, at `STEPS` steps in each.
const STEPS: u32 = 8;
const HALVINGS: u32 = 6;
/// With more smoothing than this, τ starts from 2.
const HEAVY_SMOOTHING: f32 = 0.05;
/// Classes whose sizes are within this factor count as even, so that calibration changes no decision.
const EVEN: f64 = 1.5;
/// A prior has at most this size, and the least has about this, which keeps an `i16`'s division exact enough.
const PRIORS: (f64, f64) = (65_536.0, 256.0);

/// The first of `pool`'s splits, up to the one with which enough rows have been held out.
pub fn enough_splits<N: Number>(pool: &Pool<N>, classes: usize, seed: u64) -> Vec<Split> {
    let mut seen = vec![0; classes];
    let is_needed = |split: &Split| {
        let is_enough = seen.iter().sum::<usize>() >= ENOUGH_ROWS
            && seen.iter().all(|&seen| seen >= ENOUGH_ROWS_PER_CLASS);
        split
            .held
            .iter()
            .for_each(|&row| seen[usize::from(pool.rows.labels[row])] += 1);
        !is_enough
    };
    pool.splits(seed).take_while(is_needed).collect()
}

pub struct Calibration {
    /// Up to a constant.
    log_shares: Vec<f64>,
    /// For each held-out row, its class and the logarithm of each probability.
    answers: Vec<(usize, Vec<f64>)>,
}

impl Calibration {
    /// For classes with `counts` rows. Unless it `may_overrule` the network, they count as even.
    pub fn new(counts: &[usize], may_overrule: bool) -> Self {
        let (least, most) = (counts.iter().min(), counts.iter().max());
        let is_even = !may_overrule
            || least
                .zip(most)
                .is_some_and(|(&least, &most)| most as f64 <= EVEN * least as f64);
        let log_shares = counts
            .iter()
            .map(|&count| {
                if is_even {
                    0.0
                } else {
                    (count.max(1) as f64).ln()
                }
            })
            .collect();
        Self {
            log_shares,
            answers: Vec::new(),
        }
    }

    pub fn add<N: Number>(&mut self, label: u8, probability: impl Fn(u8) -> f32) {
        // Half of the smallest step of `i16`.
        let floor = if N::FORMATS.unit == 0 {
            f64::from(f32::MIN_POSITIVE)
        } else {
            f64::from(-1 - N::FORMATS.unit).exp2()
        };
        let log = |class: u8| f64::from(probability(class)).max(floor).ln();
        self.answers.push((
            label.into(),
            (0..=u8::MAX).take(self.log_shares.len()).map(log).collect(),
        ));
    }

    /// The τ with the least log loss. It is above 1 only to undo heavy `smoothing` of the labels: rows
    /// that happen to be all right must not make a model certain.
    pub fn confidence(&self, smoothing: f32) -> f64 {
        let raised = if smoothing > HEAVY_SMOOTHING && !self.answers.is_empty() {
            STEPS
        } else {
            0
        };
        let loss = |confidence: f64| -> f64 {
            let row = |(label, logs): &(usize, Vec<f64>)| {
                let scores = self.scores(logs, confidence);
                scores.iter().map(|score| score.exp()).sum::<f64>().ln() - scores[*label]
            };
            self.answers.iter().map(row).sum()
        };
        // The loss is convex.
        let mut best = (1.0, f64::INFINITY);
        for step in 0..=raised + STEPS * HALVINGS {
            let confidence = ((f64::from(raised) - f64::from(step)) / f64::from(STEPS)).exp2();
            match loss(confidence) {
                lower if lower < best.1 => best = (confidence, lower),
                _ => break,
            }
        }
        best.0
    }

    /// Takes away the weight of each class that held-out rows show cannot be told from the others,
    /// since that would only buy false alarms.
    pub fn drop_futile(&self, weights: &mut [f64]) {
        for (class, weight) in weights
            .iter_mut()
            .enumerate()
            .filter(|(_, weight)| **weight > 1.0)
        {
            let ranked: Vec<(f64, bool)> = self
                .answers
                .iter()
                .map(|(label, logs)| (logs[class], *label == class))
                .collect();
            let (right, [own, others]) = ranked_pairs(ranked);
            let deviation = (own * others * (own + others + 1.0) / 12.0).sqrt();
            if own > 1.0 && right < own * others / 2.0 + 2.0 * deviation {
                *weight = 1.0;
            }
        }
    }

    /// What to divide the probabilities by, once the network's scores have been multiplied by
    /// `confidence`. There are none if that would change nothing.
    pub fn priors(&self, confidence: f64, weights: &[f64]) -> Option<Vec<u32>> {
        let exact = self
            .log_shares
            .iter()
            .zip(weights)
            .map(|(share, weight)| (share * (confidence - 1.0)).exp() / weight);
        let (least, most) = (
            exact.clone().fold(f64::MAX, f64::min),
            exact.clone().fold(0.0, f64::max),
        );
        let scale = (PRIORS.0 / most).min(PRIORS.1 / least);
        (most > 1.02 * least).then(|| {
            exact
                .map(|prior| (prior * scale).round().max(1.0) as u32)
                .collect()
        })
    }

    fn scores(&self, logs: &[f64], confidence: f64) -> Vec<f64> {
        logs.iter()
            .zip(&self.log_shares)
            .map(|(log, share)| confidence * log + (1.0 - confidence) * share)
            .collect()
    }
}
