//! A ridge classifier's errors on examples that it was not fitted to. One fit gives those of every fold.

use nalgebra::{DMatrix, DVector};

const PENALTIES: [f64; 4] = [0.3, 3.0, 30.0, 300.0];

/// How well some features tell classes apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The squared error, as a share of that with no features.
    pub error: f64,
    /// The share of examples that get a wrong class.
    pub wrong: f64,
}

impl Score {
    pub const NOTHING: Self = Self {
        error: 1.0,
        wrong: 1.0,
    };
}

/// Standardises each column, and clips it as a model's scaler does.
pub fn standardised(mut features: DMatrix<f64>) -> DMatrix<f64> {
    let clip = f64::from(mfld::Scaling::CLIP);
    for mut column in features.column_iter_mut() {
        let (mean, sd) = (column.mean(), column.variance().sqrt());
        // Rounding is no spread.
        let gain = if sd > 1e-6 * mean.abs() {
            sd.recip()
        } else {
            0.0
        };
        column.apply(|value| *value = ((*value - mean) * gain).clamp(-clip, clip));
        column.add_scalar_mut(-column.mean());
    }
    features
}

/// The best score over the penalties. `features` are standardised, and each of `folds` is left out in turn.
pub fn score(features: &DMatrix<f64>, labels: &[u8], folds: &[Vec<usize>]) -> Score {
    let (count, classes) = (
        labels.len(),
        usize::from(labels.iter().copied().max().unwrap_or(0)) + 1,
    );
    let truth = DMatrix::from_fn(count, classes, |row, class| {
        f64::from(usize::from(labels[row]) == class)
    });
    let spread = (truth.row_variance().sum() * count as f64).max(f64::MIN_POSITIVE);
    let (inputs, transposed) = (features.ncols(), features.transpose());
    let gram = &transposed * features;
    let with_penalty = |penalty: f64| {
        // The fit is basis·basisᵀ·truth. The last column is the intercept's.
        let root = (&gram + DMatrix::from_diagonal_element(inputs, inputs, penalty))
            .cholesky()?
            .unpack();
        let inverse = root.solve_lower_triangular(&DMatrix::identity(inputs, inputs))?;
        let basis = (inverse * &transposed).insert_row(inputs, (count as f64).sqrt().recip());
        let residuals = &truth - basis.transpose() * (&basis * &truth);
        let (mut error, mut wrong) = (0.0, 0);
        for fold in folds {
            let own = basis.select_columns(fold);
            let rest = DMatrix::identity(fold.len(), fold.len()) - own.transpose() * &own;
            let left_out = rest.cholesky()?.solve(&residuals.select_rows(fold));
            error += left_out.norm_squared();
            for (&row, residual) in fold.iter().zip(left_out.row_iter()) {
                let answer: DVector<f64> = (truth.row(row) - residual).transpose();
                wrong += usize::from(answer.imax() != usize::from(labels[row]));
            }
        }
        Some(Score {
            error: error / spread,
            wrong: wrong as f64 / count as f64,
        })
    };
    let scores = PENALTIES.into_iter().filter_map(with_penalty);
    scores
        .min_by(|a, b| a.error.total_cmp(&b.error))
        .unwrap_or(Score::NOTHING)
}
