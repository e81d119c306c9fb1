//! The parts of a step that do not depend on how its rows were drawn.
//!
//! A step is checked before anything moves. [`forward`] then sums each strip's part of the scores, the
//! caller turns the scores into residuals, and [`Assessed::update`] moves each strip by them.

use super::descent::Descent;
use super::{Dataset, Trainer};
use crate::error::{Error, Quantity};
use crate::kernels::{Backend, Kernels, Number, Row};
use crate::math::{Draw, Key, SoftFloat};
use crate::network::{Batch, Neuron, Scheduler, Shape, Strips, Targets, fraction, log2_ceil};

/// Residuals are scaled so that their sum over a batch is no larger than over this many rows.
/// That keeps an `i16` gradient from saturating even when every prediction is wrong.
pub(super) const SUMMED_ROWS: usize = 4;

impl<N: Number> Trainer<'_, N> {
    pub(super) fn check_ready(&self, data: &impl Dataset<N>) -> Result<(), Error> {
        self.check_columns(data)?;
        self.body.check_ready()
    }

    /// Whatever can refuse a step on the rows of `draw` does so here, before anything moves.
    #[inline(never)]
    pub(super) fn check_step<D: Dataset<N>>(&self, data: &D, draw: &Draw) -> Result<(), Error> {
        self.check_ready(data)?;
        Error::Differs(Quantity::Task).unless(self.body.shape.regresses == D::HAS_VALUES)?;
        if D::HAS_VALUES {
            Quantity::Outputs.equal(data.outputs().len(), self.body.shape.outputs())?;
        }
        Error::Finished.unless(!self.is_finished())?;
        let classes = self.body.shape.classes;
        Error::Label.unless(
            draw.clone()
                .all(|row| usize::from(data.label(row)) < classes),
        )
    }

    #[inline(never)]
    pub(super) fn targets(&self) -> Targets<N> {
        let body = &self.body;
        Targets::new(
            &body.shape,
            body.settings.smoothing,
            body.gain(body.settings.scale),
        )
    }

    /// The kernels sum gradients over the rows without R, so the rate brings in R and the mean.
    #[inline(never)]
    pub(super) fn rate_of_a_row(&self, step_size: SoftFloat, rows: usize) -> SoftFloat {
        step_size * SoftFloat::from_f32(self.body.settings.scale) / SoftFloat::from_count(rows)
    }
}

/// A batch that has been run forward, with all that moving the particles takes.
pub(super) struct Assessed<'a, N: Number, B> {
    pub shape: &'a Shape,
    pub kernels: &'static dyn Kernels<N>,
    pub strips: &'a mut [Row<N>],
    pub batch: B,
    pub descent: Descent<'a, N>,
}

impl<N: Number, B: Batch<N>> Assessed<'_, N, B> {
    #[inline(never)]
    pub fn update(&mut self, neuron: Neuron, key: Option<&Key>, scheduler: &mut impl Scheduler<N>) {
        let strips = Strips::new(self.strips, self.shape, self.descent.residuals.height());
        scheduler.update(strips, |strip| {
            strip.update(self.kernels, neuron, &self.batch, &self.descent, key);
        });
    }
}

/// Runs every strip forward, and sums their parts into `scores`.
#[inline(never)]
pub(super) fn forward<N: Number>(
    (shape, neuron): (&Shape, Neuron),
    backend: Backend<N>,
    strips: &mut [Row<N>],
    batch: &impl Batch<N>,
    rows: usize,
    scores: &mut [N],
    scheduler: &mut impl Scheduler<N>,
) {
    let (kernels, share) = (backend.kernels(), fraction(log2_ceil(shape.strips())));
    scores.fill(N::ZERO);
    scheduler.forward(Strips::new(strips, shape, rows), scores, |strip, scores| {
        strip.forward(kernels, neuron, batch, share, scores);
    });
    if neuron == Neuron::Paper {
        let mut offset = N::ZERO;
        Strips::new(strips, shape, rows)
            .for_each(|strip| strip.add_offset(kernels, share, &mut offset));
        scores
            .iter_mut()
            .for_each(|score| *score = score.plus(offset));
    }
}
