//! How far a regressor's estimates lie from the true values.

use anyhow::Result;
use mfld::{Estimate, Number};

use crate::dataset::{Rows, Valued};
use crate::model::ModelFile;

/// Each row's estimates, and its strangeness.
pub fn estimate<N: Number>(file: &ModelFile, rows: &Rows<N>) -> Result<Vec<(Vec<Estimate>, f32)>> {
    super::for_each_row(file, rows, |model, row, scratch| {
        let estimates = model.estimate_readings(row, scratch)?;
        Ok((estimates.iter().collect(), estimates.strangeness()))
    })
}

/// One output's true values, each beside its estimate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Errors(pub Vec<(f64, Estimate)>);

impl Errors {
    /// Those of each output.
    pub fn of_file<N: Number>(file: &ModelFile, test: &Valued<N>) -> Result<Vec<Self>> {
        let answers = estimate(file, &test.rows)?;
        let own = |output: usize| {
            let pair = |(row, (estimates, _)): (usize, &(Vec<Estimate>, f32))| {
                (test.exact[row * test.outputs + output], estimates[output])
            };
            Self(answers.iter().enumerate().map(pair).collect())
        };
        Ok((0..test.outputs).map(own).collect())
    }

    /// How far each estimate is off.
    pub fn sizes(&self) -> impl Iterator<Item = f64> {
        let size = |(truth, estimate): &(f64, Estimate)| f64::from(estimate.value) - truth;
        self.0.iter().map(size).map(f64::abs)
    }

    pub fn rmse(&self) -> f64 {
        self.mean(self.sizes().map(|size| size * size)).sqrt()
    }

    pub fn mae(&self) -> f64 {
        self.mean(self.sizes())
    }

    /// The RMSE of always answering the rows' mean.
    pub fn baseline_rmse(&self) -> f64 {
        let truths = || self.0.iter().map(|&(truth, _)| truth);
        let middle = self.mean(truths());
        self.mean(truths().map(|truth| (truth - middle).powi(2)))
            .sqrt()
    }

    /// The share of the variance that is explained, if there is any.
    pub fn r2(&self) -> Option<f64> {
        let baseline = self.baseline_rmse();
        (baseline > 0.0).then(|| 1.0 - (self.rmse() / baseline).powi(2))
    }

    /// Half of an interval's width, on average.
    pub fn margin(&self) -> f64 {
        self.mean(
            self.0
                .iter()
                .map(|(_, own)| f64::from(own.high - own.low) / 2.0),
        )
    }

    /// The share of the true values that lie in their intervals.
    pub fn coverage(&self) -> f64 {
        let holds = |(truth, estimate): &(f64, Estimate)| {
            (f64::from(estimate.low)..=estimate.high.into()).contains(truth)
        };
        self.mean(self.0.iter().map(holds).map(f64::from))
    }

    fn mean(&self, terms: impl Iterator<Item = f64>) -> f64 {
        terms.sum::<f64>() / self.0.len() as f64
    }
}
