//! The gradient-covariance estimator as section 4.2 of Nitanda et al. (2024) prints it, in f64.
//!
//! Antithetic particles make the network's output zero, so each gradient is the mean of
//! y·z·σ′(w·z + b), up to a constant that the scaling removes. A pair's gradients differ only in
//! sign, so one of each pair is enough.

use anyhow::{Context, Result, ensure};
use mfld::{Number, Trainer};
use nalgebra::{DMatrix, DVector};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::dataset::Rows;
use crate::error::{Parameter, Problem};

const PARTICLES: usize = 1024;
/// The paper leaves the bias open. At 0, parities of even degree would be invisible.
const BIAS: f64 = 1.0;
/// λ̂₀, against the mean diagonal. The paper's needs the true support, and is smaller still.
const RIDGE: f64 = 1e-3;

pub fn apply<N: Number>(trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<()> {
    ensure!(
        trainer.shape().classes == 2,
        Problem::about(Parameter::Transform.is("paper"), "takes two classes")
            .give(Parameter::Transform.is("full"))
    );
    let mut inputs = DMatrix::zeros(rows.inputs, rows.count());
    for (row, mut column) in inputs.column_iter_mut().enumerate() {
        let scaled = trainer.scale(rows.row(row))?;
        column
            .iter_mut()
            .zip(scaled)
            .for_each(|(to, z)| *to = f64::from(z.to_f32(N::FORMATS.input)));
    }
    // The largest ball that the paper allows: on its edge, w·z has a variance of 1.
    let radius = (inputs.len() as f64 / inputs.norm_squared().max(f64::MIN_POSITIVE)).sqrt();

    let mut generator = Xoshiro128PlusPlus::seed_from_u64(trainer.settings().seed);
    let mut covariance = DMatrix::zeros(rows.inputs, rows.inputs);
    for _ in 0..PARTICLES {
        let mut terms = inputs.tr_mul(&(in_unit_ball(rows.inputs, &mut generator) * radius));
        for (term, &label) in terms.iter_mut().zip(&rows.labels) {
            *term = (2.0 * f64::from(label) - 1.0) * (1.0 - (*term + BIAS).tanh().powi(2));
        }
        let gradient = &inputs * terms;
        covariance.ger(1.0, &gradient, &gradient, 1.0);
    }
    covariance *= rows.inputs as f64 / covariance.trace();
    covariance += DMatrix::identity(rows.inputs, rows.inputs) * RIDGE;

    let lower = covariance
        .cholesky()
        .context("the columns are constant, so there is nothing to transform")?
        .l();
    let triangle =
        (0..rows.inputs).flat_map(|row| (row..rows.inputs).map(move |column| (column, row)));
    Ok(trainer.set_mixing(
        &triangle
            .map(|at| N::from_f32(lower[at] as f32, 0))
            .collect::<Vec<N>>(),
    )?)
}

/// A uniform point of the ball: a point on the sphere of two more dimensions, without those two.
fn in_unit_ball(size: usize, generator: &mut Xoshiro128PlusPlus) -> DVector<f64> {
    let mut uniform = || (f64::from(generator.next_u32()) + 0.5) / 2_f64.powi(32);
    let normals = DVector::from_fn(size + 2, |_, _| {
        (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
    });
    normals.normalize().rows(0, size).into()
}
