//! Kernel ridge regression: the methods that the papers' lower bound is about.

use std::f64::consts::PI;
use std::ops::Range;

use anyhow::{Context, Result};
use nalgebra::{DMatrix, DVector};

use super::problem::Dense;
use super::theory::Margins;
use crate::runtime::watch::Watcher;

/// One training row in this many is held out to choose the ridge.
pub const HELD_OUT_PERIOD: usize = 5;
/// The Gram matrix of this many rows takes 2 GiB.
pub const MAX_KERNEL_SAMPLES: usize = 16_384;
/// Added to a diagonal of about 1.
const RIDGES: [f64; 6] = [1e-6, 1e-3, 1e-2, 1e-1, 1.0, 10.0];
/// The rows that are scored at once, which bounds the memory for a test set.
const BLOCK_ROWS: usize = 256;

/// Each takes the rows scaled to a mean squared length of 1. All but the last append a 1 to them,
/// which is a network's bias. Without it the ReLU kernel has no odd degree above the first, and
/// could never learn a 3-parity.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    /// The neural tangent kernel of an infinitely wide two-layer ReLU network, both layers trained.
    Tangent,
    /// (1 + z·z′)^degree.
    Polynomial { degree: i32 },
    /// (z·z′)^degree.
    Homogeneous { degree: i32 },
}

impl Kernel {
    /// From the inner product of two rows, and the product of their lengths.
    pub fn value(self, inner: f64, lengths: f64) -> f64 {
        match self {
            Self::Tangent => {
                let cosine = (inner / lengths).clamp(-1.0, 1.0);
                let (overlap, sine) = (PI - cosine.acos(), (1.0 - cosine * cosine).sqrt());
                lengths * (2.0 * cosine * overlap + sine) / (2.0 * PI)
            }
            Self::Polynomial { degree } | Self::Homogeneous { degree } => inner.powi(degree),
        }
    }

    fn bias(self) -> f64 {
        f64::from(!matches!(self, Self::Homogeneous { .. }))
    }

    /// A row for each of `left`, and a column for each of `right`.
    fn matrix(self, left: &Points, right: &Points) -> DMatrix<f64> {
        let mut matrix = left.columns.transpose() * &right.columns;
        for (mut column, right) in matrix.column_iter_mut().zip(&right.lengths) {
            for (entry, left) in column.iter_mut().zip(&left.lengths) {
                *entry = self.value(*entry, left * right);
            }
        }
        matrix
    }
}

/// Rows as the kernels take them, one in each column.
struct Points {
    columns: DMatrix<f64>,
    lengths: Vec<f64>,
    /// ±1.
    targets: DVector<f64>,
}

impl Points {
    /// `gain` scales the readings. With the `bias` appended, the lengths are brought back near 1.
    fn new(data: &Dense, rows: Range<usize>, gain: f64, bias: f64) -> Self {
        let columns = DMatrix::from_fn(data.dim + 1, rows.len(), |index, row| {
            let readings = &data.readings[(rows.start + row) * data.dim..][..data.dim];
            let value = readings.get(index).map_or(bias, |&z| gain * f64::from(z));
            value / (1.0 + bias * bias).sqrt()
        });
        let targets = data.labels[rows.clone()].iter();
        Self {
            lengths: columns.column_iter().map(|column| column.norm()).collect(),
            targets: DVector::from_iterator(rows.len(), targets.map(|&y| 2.0 * f64::from(y) - 1.0)),
            columns,
        }
    }
}

/// f(z) = Σᵢ βᵢ·K(z, zᵢ).
pub struct Regression {
    kernel: Kernel,
    gain: f64,
    points: Points,
    coefficients: DVector<f64>,
    pub ridge: f64,
}

impl Regression {
    /// Chooses the ridge whose scores align best with the held-out labels, then fits all rows with it.
    ///
    /// Near chance, held-out accuracy is too noisy to choose by, and squared error rewards the ridge
    /// that shrinks every score to zero. Either would make the baseline weaker than it is.
    pub fn fit(kernel: Kernel, data: &Dense, watcher: &dyn Watcher) -> Result<Self> {
        let rows = data.labels.len();
        let gain = data.unit_gain();
        let points = Points::new(data, 0..rows, gain, kernel.bias());
        let gram = kernel.matrix(&points, &points);

        let held = rows / HELD_OUT_PERIOD;
        let kept = rows - held;
        watcher.start("choosing the ridge", RIDGES.len() as u64 + 1);
        let trial = |(done, ridge)| {
            watcher.advance(done, None);
            let kept_gram = gram.view((0, 0), (kept, kept)).into();
            let coefficients = solve(kept_gram, ridge, points.targets.rows(0, kept).into())?;
            let scores = gram.view((kept, 0), (held, kept)) * coefficients;
            let margins = scores.component_mul(&points.targets.rows(kept, held));
            Some((Margins(margins.data.into()).alignment(), ridge))
        };
        let best = ((0..).zip(RIDGES).filter_map(trial))
            .reduce(|best, next| if next.0 > best.0 { next } else { best });

        let failure = "the kernel matrix is not positive definite; use a lower degree";
        let (_, ridge) = best.context(failure)?;
        let coefficients = solve(gram, ridge, points.targets.clone()).context(failure)?;
        Ok(Self {
            kernel,
            gain,
            points,
            coefficients,
            ridge,
        })
    }

    pub fn margins(&self, data: &Dense) -> Margins {
        let (rows, mut margins) = (data.labels.len(), Vec::new());
        for start in (0..rows).step_by(BLOCK_ROWS) {
            let block = start..rows.min(start + BLOCK_ROWS);
            let block = Points::new(data, block, self.gain, self.kernel.bias());
            let scores = self.kernel.matrix(&block, &self.points) * &self.coefficients;
            margins.extend(&scores.component_mul(&block.targets));
        }
        Margins(margins)
    }
}

/// (`gram` + `ridge`·I)⁻¹·`targets`.
fn solve(mut gram: DMatrix<f64>, ridge: f64, targets: DVector<f64>) -> Option<DVector<f64>> {
    gram.set_diagonal(&gram.diagonal().add_scalar(ridge));
    Some(gram.cholesky()?.solve(&targets))
}
