//! A step of the dynamics, and prediction, which is its first phase.

use super::Trainer;
use crate::arena::first_mut;
use crate::backend::{Kernels, Row};
use crate::matrix::Matrix;
use crate::random::{Draw, Key};
use crate::real::Real;
use crate::samples::{Batch, check_readings};
use crate::scaler::Scaler;
use crate::strip::{Descent, Scheduler, Serial, Strips};
use crate::{Backend, Dataset, Error, Loss, Neuron, Number, Prediction, Quantity, Samples, Shape};

/// Residuals are scaled so that their sum over a batch is no larger than over this many rows.
/// That keeps an `i16` gradient from saturating even when every prediction is wrong.
const SUMMED_ROWS: usize = 4;

impl<N: Number> Trainer<'_, N> {
    /// Takes the next step of the schedule, and returns the loss on its batch before the move.
    #[inline(always)]
    pub fn step(&mut self, data: &impl Dataset<N>) -> Result<Loss, Error> {
        self.step_on(data, &mut Serial)
    }

    /// Like [`step`](Self::step), with `scheduler` running the strips, perhaps on several threads.
    #[inline(always)]
    pub fn step_on(
        &mut self,
        data: &impl Dataset<N>,
        scheduler: &mut impl Scheduler<N>,
    ) -> Result<Loss, Error> {
        // Borrowed where it lies, since `?` would move it to a second place on the stack.
        let loss = match &mut self.assess(data, scheduler) {
            Ok(assessed) => {
                assessed.update(scheduler);
                assessed.loss
            }
            Err(error) => return Err(*error),
        };
        self.step += 1;
        Ok(loss)
    }

    /// The first half of a step. Neither half is inlined, so that they use the same stack in turn.
    #[inline(never)]
    fn assess<'s, D: Dataset<N>>(
        &'s mut self,
        data: &D,
        scheduler: &mut impl Scheduler<N>,
    ) -> Result<Assessed<'s, N, D::Batch<'s>>, Error> {
        let key = Key::new(self.settings.seed, self.run, self.step);
        let draw = self.draw(data, &key)?;
        let rows = draw.len();
        let halvings = log2_ceil(rows.div_ceil(SUMMED_ROWS));
        let (rates, gain) = (self.rates(rows, halvings), self.gain());
        let (shape, regions, kernels) = (&self.shape, &mut self.regions, self.backend.kernels());

        let scaler = Scaler {
            kernels,
            columns: regions.columns,
            mixing: regions.mixing,
        };
        let batch = data.gather(draw.clone(), &scaler, regions.inputs);
        let scores = first_mut(regions.scores, rows * shape.outputs());
        forward(
            shape,
            self.backend,
            regions.rows,
            &batch,
            rows,
            scores,
            scheduler,
        );

        let labels = draw.map(|row| data.label(row));
        let (loss, residual_sum) = to_residuals(shape, scores, labels, gain, fraction(halvings));

        let descent = Descent {
            residuals: Matrix::new(scores, rows, shape.outputs()),
            residual_sum,
            rates,
            key,
        };
        Ok(Assessed {
            shape,
            kernels,
            strips: regions.rows,
            batch,
            descent,
            loss,
        })
    }

    /// Classifies one row of raw readings.
    pub fn predict(&mut self, readings: &[N]) -> Result<Prediction<'_, N>, Error> {
        check_readings(readings, self.shape.inputs)?;
        let row = Samples::trusted(readings, &[0], readings.len());
        self.check_ready(&row)?;
        let (has_one_score, gain) = (self.shape.has_one_score(), self.gain());
        Ok(Prediction::from_scores(
            self.score(&row, Draw::in_order(0..1)),
            has_one_score,
            gain,
        ))
    }

    /// Classifies every row of `data`, a batch at a time, and hands each index and result to `each`.
    pub fn predict_all(
        &mut self,
        data: &impl Dataset<N>,
        mut each: impl FnMut(usize, Prediction<'_, N>),
    ) -> Result<(), Error> {
        self.check_ready(data)?;
        let (shape, gain) = (self.shape, self.gain());
        let mut start = 0;
        while start < data.rows() {
            let rows = start..data.rows().min(start.saturating_add(shape.batch));
            start = rows.end;
            let mut rest = self.score(data, Draw::in_order(rows.clone()));
            for row in rows {
                let scores = rest.split_off_mut(..shape.outputs()).unwrap_or_default();
                each(
                    row,
                    Prediction::from_scores(scores, shape.has_one_score(), gain),
                );
            }
        }
        Ok(())
    }

    /// How many rows of `data` the network classifies as their labels say.
    pub fn count_correct(&mut self, data: &impl Dataset<N>) -> Result<usize, Error> {
        let mut correct = 0;
        self.predict_all(data, |row, prediction| {
            correct += usize::from(prediction.class() == data.label(row))
        })?;
        Ok(correct)
    }

    /// The network's inputs for one row of raw readings. They last until the next call.
    pub fn scale(&mut self, readings: &[N]) -> Result<&[N], Error> {
        check_readings(readings, self.shape.inputs)?;
        let regions = &mut self.regions;
        let scaler = Scaler {
            kernels: self.backend.kernels(),
            columns: regions.columns,
            mixing: regions.mixing,
        };
        scaler.apply(readings, first_mut(regions.inputs, readings.len() + 1));
        Ok(first_mut(regions.inputs, readings.len()))
    }

    fn score(&mut self, data: &impl Dataset<N>, draw: Draw) -> &mut [N] {
        let (rows, regions) = (draw.len(), &mut self.regions);
        let scaler = Scaler {
            kernels: self.backend.kernels(),
            columns: regions.columns,
            mixing: regions.mixing,
        };
        let batch = data.gather(draw, &scaler, regions.inputs);
        let scores = first_mut(regions.scores, rows * self.shape.outputs());
        forward(
            &self.shape,
            self.backend,
            regions.rows,
            &batch,
            rows,
            scores,
            &mut Serial,
        );
        scores
    }

    pub(crate) fn check_ready(&self, data: &impl Dataset<N>) -> Result<(), Error> {
        self.check_columns(data)?;
        Quantity::Classes.within(self.shape.classes, 1, Shape::MAX_CLASSES)?;
        if self.has_scaler {
            Ok(())
        } else {
            Err(Error::NoScaler)
        }
    }

    /// Picks this step's rows. Whatever can refuse a step does so here, before anything moves.
    #[inline(never)]
    fn draw(&self, data: &impl Dataset<N>, key: &Key) -> Result<Draw, Error> {
        self.check_ready(data)?;
        if self.is_finished() {
            return Err(Error::Finished);
        }
        let draw = if self.settings.full_batch {
            Quantity::Rows.within(data.rows(), 1, self.shape.batch)?;
            Draw::in_order(0..data.rows())
        } else {
            Draw::with_replacement(key, self.shape.batch, data.rows())
        };
        if draw
            .clone()
            .any(|row| usize::from(data.label(row)) >= self.shape.classes)
        {
            return Err(Error::Label);
        }
        Ok(draw)
    }

    /// The kernels sum gradients over the batch without R, so the rate brings in R and the mean.
    #[inline(never)]
    fn rates(&self, rows: usize, halvings: i32) -> N::Rates {
        let now = self.settings.coefficients(self.step);
        let gradient = now.step_size * Real::from_f32(self.settings.scale) / Real::from_count(rows);
        N::rates(gradient.shifted(halvings), now.decay, now.noise, self.step)
    }

    /// From the kernels' shared-out sum over the particles to R times their mean.
    #[inline(never)]
    pub(crate) fn gain(&self) -> N::Gain {
        let mean = Real::from_f32(self.settings.scale) / Real::from_count(self.shape.particles);
        N::gain(mean.shifted(log2_ceil(self.shape.strips())))
    }
}

/// A batch that has been run forward, with all that moving the particles takes.
struct Assessed<'a, N: Number, B> {
    shape: &'a Shape,
    kernels: &'static dyn Kernels<N>,
    strips: &'a mut [Row<N>],
    batch: B,
    descent: Descent<'a, N>,
    loss: Loss,
}

impl<N: Number, B: Batch<N>> Assessed<'_, N, B> {
    #[inline(never)]
    fn update(&mut self, scheduler: &mut impl Scheduler<N>) {
        let strips = Strips::new(self.strips, self.shape, self.descent.residuals.height());
        scheduler.update(strips, |strip| {
            strip.update(self.kernels, self.shape.neuron, &self.batch, &self.descent);
        });
    }
}

/// Runs every strip forward, and sums their parts into `scores`.
#[inline(never)]
fn forward<N: Number>(
    shape: &Shape,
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
        strip.forward(kernels, shape.neuron, batch, share, scores);
    });
    if shape.neuron == Neuron::Paper {
        let mut offset = N::ZERO;
        Strips::new(strips, shape, rows)
            .for_each(|strip| strip.add_offset(kernels, share, &mut offset));
        scores
            .iter_mut()
            .for_each(|score| *score = score.plus(offset));
    }
}

/// Replaces each score by `share` of its probability minus the truth. Returns the loss, and the sum
/// of those residuals.
#[inline(never)]
fn to_residuals<N: Number>(
    shape: &Shape,
    mut scores: &mut [N],
    labels: impl Iterator<Item = u8>,
    gain: N::Gain,
    share: N,
) -> (Loss, N) {
    let (mut loss, mut sum) = (Loss::NONE, N::Sum::default());
    let has_one_score = shape.has_one_score();
    if has_one_score {
        N::logistic(scores, gain);
    }
    for label in labels {
        let row = scores.split_off_mut(..shape.outputs()).unwrap_or_default();
        if !has_one_score {
            N::softmax(row, gain);
        }
        // A single score is the second class's, so the first class has no place of its own.
        match usize::from(label)
            .checked_sub(has_one_score.into())
            .and_then(|output| row.get_mut(output))
        {
            Some(truth) => {
                loss.add(*truth);
                *truth = truth.minus(N::ONE);
            }
            None => loss.add(row.iter().fold(N::ONE, |rest, &other| rest.minus(other))),
        }
        for value in row {
            *value = value.times(share);
            sum += (*value).into();
        }
    }
    (loss, N::narrow(sum))
}

fn log2_ceil(count: usize) -> i32 {
    (usize::BITS - count.saturating_sub(1).leading_zeros()) as i32
}

/// 2^−`halvings` as a unit value. A power of two scales an `f32` exactly, and keeps `i16` in range.
fn fraction<N: Number>(halvings: i32) -> N {
    N::from_real(Real::ONE.shifted(N::FORMATS.unit - halvings))
}
