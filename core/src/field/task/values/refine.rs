//! The pieces of work that correct the model by a random block: for more references than a block holds, and
//! for a stream.
//!
//! Each solves for the least change that mends the block's errors, as far as a ridge lets it. That is a proximal
//! step, and unlike a step of the gradient it cannot overshoot.

use super::solver::{BLOCK, Block, System};
use super::state::{Regressor, Values};
use crate::error::Error;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{Draw, Key, SoftFloat, first_mut, pieces};
use crate::pipeline::{Line, Output};

/// A refinement's first ridge is 2³ times that of the first block, and grows without bound.
const REFINING_LOG2: i32 = 3;
/// How far the particles move in the first refinement, and in each step on a stream.
const MOVES: [SoftFloat; 2] = [SoftFloat::from_f32(0.04), SoftFloat::from_f32(0.01)];
/// But there they move at most this share of what could shift an estimate by half of its interval. Large heads
/// would otherwise turn each move into a larger error.
const REACH_LOG2: i32 = -6;
/// A step on a stream is on the new row and seven stored ones.
const STREAM_ROWS: usize = 8;
/// A stream's ridge is this many times the square of the interval's half width, over the variance of the values.
const STREAM_RIDGE: SoftFloat = SoftFloat::from_int(384);
/// An error of over two half widths counts as this many misses, and any other takes one off.
const FAR_MISS: u32 = 4;
/// At this many, the world has changed, and a stream starts again from its stored rows.
const MOST_MISSES: u32 = 96;

/// Every fourth row is held out, starting within the first four, since references often come in order of size.
const fn is_held(row: usize) -> bool {
    row % 4 == 2
}

/// The row itself, or the one before it if it is held out.
pub const fn kept(row: usize) -> usize {
    row - is_held(row) as usize
}

impl<N: Number> Regressor<'_, N> {
    /// Takes a proximal step on a block, and then moves the particles by this `distance`.
    #[inline(never)]
    fn correct(
        &mut self,
        common: &Common<'_, N, Values>,
        block: &Block,
        ridge: SoftFloat,
        distance: SoftFloat,
    ) -> Result<(), Error> {
        // The errors wait in the rows' weights, since an estimate and the block share the working memory.
        let (weights, batch) = (
            core::mem::take(&mut self.weights),
            self.trainer.body.shape.batch,
        );
        let outcome = block.rows().enumerate().try_for_each(|(index, row)| {
            self.each_error(common, row, &mut |output, [_, error, ..]| {
                weights
                    .get_mut(output * batch + index)
                    .into_iter()
                    .for_each(|own| *own = error.to_f32());
            })
        });
        self.weights = weights;
        outcome?;
        let power = self.fill_gram(common, block, ridge);
        let (gram, mut errors) = (core::mem::take(&mut self.gram), [SoftFloat::ZERO; BLOCK]);
        let (system, errors) = (
            System::new(gram, block, power, ridge),
            first_mut(&mut errors, block.len),
        );
        for output in 0..self.outputs() {
            let own = self.weights.iter().skip(output * batch);
            errors
                .iter_mut()
                .zip(own)
                .for_each(|(to, &from)| *to = SoftFloat::from_f32(from));
            system.solve(errors);
            self.add(common, block, output, errors);
        }
        self.gram = gram;
        if !self.has_factory {
            self.publish_heads();
            self.move_particles(block, distance);
        }
        Ok(())
    }

    /// Hands each output's index to `call`, with the guess at a stored `row`, its error, that error without the
    /// row's leverage, and half the width of its interval.
    #[inline(never)]
    fn each_error(
        &mut self,
        common: &Common<'_, N, Values>,
        row: usize,
        call: &mut dyn FnMut(usize, [SoftFloat; 4]),
    ) -> Result<(), Error> {
        let values = core::mem::take(&mut self.values);
        let truths = values.get(row * self.outputs()..).unwrap_or_default();
        let outcome = self.model(false).and_then(|(model, scratch)| {
            let estimates = model.estimate_readings(common.store.row(row), scratch)?;
            for (output, ((&value, own), band)) in truths
                .iter()
                .zip(model.outputs)
                .zip(model.line.bands)
                .enumerate()
            {
                if let Some((guess, place)) = estimates.guess(output) {
                    let error = band.target(value, guess) - guess;
                    call(
                        output,
                        [
                            guess,
                            error,
                            error / band.stretch(&place),
                            band.half_width(own.margin, guess, &place),
                        ],
                    );
                }
            }
            Ok(())
        });
        self.values = values;
        outcome
    }

    fn bend(&self, log2: i32) -> SoftFloat {
        SoftFloat::from_int((!self.has_factory).into()).shifted(log2)
    }

    /// Takes this `step`. The first `half` leave the held rows out, and one step between the halves measures them.
    #[inline(never)]
    pub(super) fn refine(
        &mut self,
        common: &Common<'_, N, Values>,
        step: u32,
        half: u32,
    ) -> Result<(), Error> {
        let (is_trial, key) = (step < half, Key::new(common.plan.seed, 1, step));
        let left = (if is_trial { half } else { 2 * half + 1 })
            .saturating_sub(step)
            .max(1);
        let share = SoftFloat::from_count(left as usize) / SoftFloat::from_count(half as usize);
        let rows = Draw::with_replacement(&key, BLOCK, common.store.labels().len());
        let block = Block::new(
            &mut rows.map(|row| if is_trial { kept(row) } else { row }),
            self.bend(self.progress.bend_log2),
        );
        let ridge =
            SoftFloat::ONE.shifted(self.progress.ridge_log2 + REFINING_LOG2) / (share * share);
        self.correct(common, &block, ridge, MOVES[0] * share)
    }

    /// Sets the intervals by as many of the held rows as the solver has room for.
    #[inline(never)]
    pub(super) fn measure(&mut self, common: &Common<'_, N, Values>) -> Result<(), Error> {
        let (gram, rows) = (core::mem::take(&mut self.gram), common.store.labels().len());
        let held = bytemuck::must_cast_slice_mut::<_, f32>(gram)
            .as_chunks_mut::<2>()
            .0;
        let stride = 4 * (1 + rows / 4 / BLOCK / (BLOCK / 2));
        let outcome = (0..self.outputs()).try_for_each(|output| {
            let mut count = 0;
            for (pair, row) in held.iter_mut().zip((2..rows).step_by(stride)) {
                self.each_error(common, row, &mut |own, [guess, _, error, _]| {
                    if own == output {
                        *pair = [guess, error].map(SoftFloat::to_f32);
                    }
                })?;
                count += 1;
            }
            self.set_interval(output, first_mut(held, count), SoftFloat::ONE);
            Ok(())
        });
        self.gram = gram;
        outcome
    }

    /// Learns the oldest row of a stream that it has not seen.
    #[inline(never)]
    pub(super) fn follow_stream(
        &mut self,
        common: &mut Common<'_, N, Values>,
    ) -> Result<(), Error> {
        let (rows, progress) = (common.store.labels().len(), &mut self.progress);
        let newest = rows.saturating_sub(progress.unseen as usize);
        (progress.unseen, progress.steps) = (
            progress.unseen.saturating_sub(1),
            progress.steps.wrapping_add(1),
        );
        let (ridge, reach) = self.follow_intervals(common, newest)?;
        if self.progress.misses >= MOST_MISSES {
            self.progress.surplus = 0;
            self.begin(&common.store);
            return Ok(());
        }
        let readings = common.store.row(newest);
        Line::widen(self.own.terms, self.own.outputs, readings, readings.len());
        common.novelty.store.follow(0, readings);
        let key = Key::new(common.plan.seed, 2, self.progress.steps);
        let others = Draw::with_replacement(
            &key,
            STREAM_ROWS.min(self.trainer.body.shape.batch) - 1,
            rows,
        );
        let block = Block::new(&mut [newest].into_iter().chain(others), self.bend(0));
        self.correct(
            common,
            &block,
            ridge,
            MOVES[1].min(reach.shifted(REACH_LOG2)),
        )
    }

    /// Widens each interval that misses a stream's `newest` row, and narrows the others by a ninth as much, so
    /// that they come to hold nine rows in ten. Returns the ridge that suits errors of their size, and the least
    /// move of the particles that could shift an estimate by half of its interval.
    fn follow_intervals(
        &mut self,
        common: &Common<'_, N, Values>,
        newest: usize,
    ) -> Result<(SoftFloat, SoftFloat), Error> {
        let [mut misses, mut halves] = [[SoftFloat::ZERO; Output::MAX]; 2];
        self.each_error(common, newest, &mut |output, [_, error, _, half]| {
            (misses[output % Output::MAX], halves[output % Output::MAX]) =
                (error.abs() / half, half);
        })?;
        let reach = pieces(self.heads, self.trainer.body.shape.particles)
            .zip(halves)
            .map(|(heads, half)| {
                half / heads.iter().fold(SoftFloat::ZERO, |sum, &head| {
                    sum + SoftFloat::from_f32(head).abs()
                })
            })
            .min()
            .unwrap_or(SoftFloat::ZERO);
        let (rows, is_far) = (
            common.store.labels().len(),
            misses.iter().any(|own| own.log2() >= 1),
        );
        self.progress.misses = if is_far {
            self.progress.misses + FAR_MISS
        } else {
            self.progress.misses.saturating_sub(1)
        };
        let mut noise = SoftFloat::ZERO;
        for (output, miss) in misses.iter().enumerate().take(self.outputs()) {
            let (all, value) = (
                Output::fit(
                    (rows.saturating_sub(2 * BLOCK)..rows).map(|row| self.value(row, output)),
                ),
                self.value(newest, output),
            );
            let Some((own, band)) = self.own.get_mut(output) else {
                break;
            };
            let factor = SoftFloat::ONE
                + SoftFloat::from_int(if miss.log2() >= 0 { 9 } else { -1 }).shifted(-9);
            let [margin, growth] =
                [own.margin, band.growth].map(|size| SoftFloat::from_f32(size) * factor);
            let [center, spread] = [all.center, all.spread].map(SoftFloat::from_f32);
            let finest = SoftFloat::from_f32(own.center)
                .abs()
                .shifted(-22)
                .max(SoftFloat::ONE.shifted(-100));
            (own.margin, band.growth, band.leverage) = (
                Output::bounded(margin.max(finest)),
                growth.min(SoftFloat::from_int(16)).to_f32(),
                0.0,
            );
            band.admit(value);
            noise = noise + band.relative_width(own.margin, center, spread);
        }
        let ridge = STREAM_RIDGE * noise / SoftFloat::from_count(self.outputs());
        Ok((
            ridge.max(SoftFloat::ONE.shifted(-2)).min(STREAM_RIDGE),
            reach,
        ))
    }
}
