//! Equation 6 as it stands: one batch, and noise at every step.

use super::descent::Descent;
use super::phases::{Assessed, SUMMED_ROWS, forward};
use super::values::to_errors;
use super::{Dataset, Trainer};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{Draw, Key, Matrix, SoftFloat, first_mut};
use crate::network::{Head, Loss, Scheduler, Settings, Targets, fraction, log2_ceil};
use crate::pipeline::Scaler;

impl<N: Number> Trainer<'_, N> {
    /// With `is_kept`, the working memory still holds this step's rows, scaled.
    #[inline(never)]
    pub(super) fn step_uniformly(
        &mut self,
        data: &impl Dataset<N>,
        scheduler: &mut impl Scheduler<N>,
        is_kept: bool,
    ) -> Result<Loss, Error> {
        let body = &self.body;
        let (key, neuron) = (
            Key::new(body.settings.seed, body.run, body.step),
            body.shape.neuron,
        );
        // Borrowed where it lies, since `?` would move it to a second place on the stack.
        let loss = match &mut self.assess(&key, data, scheduler, is_kept) {
            Ok((assessed, loss)) => {
                assessed.update(neuron, Some(&key), scheduler);
                *loss
            }
            Err(error) => return Err(*error),
        };
        self.body.step += 1;
        Ok(loss)
    }

    /// The first half of a step. Neither half is inlined, so that they use the same stack in turn.
    #[inline(never)]
    fn assess<'s, D: Dataset<N>>(
        &'s mut self,
        key: &Key,
        data: &D,
        scheduler: &mut impl Scheduler<N>,
        is_kept: bool,
    ) -> Result<(Assessed<'s, N, D::Batch<'s>>, Loss), Error> {
        let draw = if self.body.settings.full_batch {
            Draw::in_order(0..data.rows())
        } else {
            Draw::with_replacement(key, self.body.shape.batch, data.rows())
        };
        self.check_step(data, &draw)?;
        let rows = draw.len();
        Quantity::Rows.within(rows, 1, self.body.shape.batch)?;
        let mut halvings = log2_ceil(rows.div_ceil(SUMMED_ROWS));
        if D::HAS_VALUES {
            // A row's residuals must sum to no more than a classifier's, which is 2.
            halvings += log2_ceil(data.outputs().len().div_ceil(2));
        }
        let (mut rates, targets) = (self.rates(rows, halvings), self.targets());
        let body = &mut self.body;
        let (shape, kernels) = (&body.shape, body.backend.kernels());

        let (inputs, scores) = body
            .work
            .split_at_mut_checked(rows * (shape.inputs + 1))
            .ok_or(Error::Full)?;
        let scaler = Scaler {
            columns: body.columns,
            mixing: body.mixing,
        };
        let batch = data.gather(draw.clone(), kernels, &scaler, inputs, is_kept);
        let scores = first_mut(scores, rows * shape.outputs());
        forward(
            (shape, shape.neuron),
            body.backend,
            body.rows,
            &batch,
            rows,
            scores,
            scheduler,
        );

        let (loss, residual_sum) = if D::HAS_VALUES {
            let (loss, size) = to_errors(scores, data, draw, targets.gain, halvings);
            rates = cooled_rates::<N>(&body.settings, body.step, rows, halvings, size);
            (loss, N::ZERO)
        } else {
            let share = fraction(halvings);
            to_residuals(shape.head(), scores, data, draw, &targets, share)
        };
        let descent = Descent {
            residuals: Matrix::new(scores, rows, shape.outputs()),
            residual_sum,
            rates,
        };
        Ok((
            Assessed {
                shape,
                kernels,
                strips: body.rows,
                batch,
                descent,
            },
            loss,
        ))
    }

    #[inline(never)]
    fn rates(&self, rows: usize, halvings: i32) -> N::Rates {
        let (settings, step) = (&self.body.settings, self.body.step);
        let step_size = settings.step_size_at(step);
        let diffusion = settings.diffusion_for(step_size, step);
        let gradient = self.rate_of_a_row(step_size, rows).shifted(halvings);
        N::rates(gradient, diffusion.decay, diffusion.variance.sqrt(), step)
    }
}

/// A regressor's rates, at a temperature that falls with the square of its errors' mean `size`.
#[inline(never)]
fn cooled_rates<N: Number>(
    settings: &Settings,
    step: u32,
    rows: usize,
    halvings: i32,
    size: SoftFloat,
) -> N::Rates {
    let step_size = settings.step_size_at(step);
    let diffusion = settings.diffusion_for(step_size * size * size, step);
    let gradient = step_size * SoftFloat::from_f32(settings.scale) / SoftFloat::from_count(rows);
    N::rates(
        gradient.shifted(halvings),
        diffusion.decay,
        diffusion.variance.sqrt(),
        step,
    )
}

/// Leaves `share` of each residual in `scores`. Returns the loss, and their sum.
#[inline(never)]
fn to_residuals<N: Number>(
    head: Head,
    scores: &mut [N],
    data: &impl Dataset<N>,
    mut draw: Draw,
    targets: &Targets<N>,
    share: N,
) -> (Loss, N) {
    let (mut loss, mut sum) = (Loss::over(draw.len()), N::Sum::default());
    let labels = draw.clone().map(|row| data.label(row));
    head.to_residuals(scores, labels, targets, |residuals, likelihood| {
        loss.add(likelihood, 0);
        if let Some(row) = draw.next() {
            data.soften(row, residuals);
        }
        for value in residuals {
            *value = value.times(share);
            sum += (*value).into();
        }
    });
    (loss, N::narrow(sum))
}
