//! A step that spends its time on the rows that the network still gets wrong.
//!
//! A row's *size* is half the sum of its residuals' magnitudes, from 0 to 1. Its *ease* is how often
//! that can be doubled and stay under ½. A drawn row goes forward with a chance of 2^−level, where its
//! level follows its past ease, and backward with a chance of 2^−ease in all. Its residuals are divided
//! by its chance, so the gradient is unbiased. Chances are powers of two, which cost a mask and a shift.

use super::descent::Descent;
use super::phases::{Assessed, SUMMED_ROWS, forward};
use super::trend::SIZE_BITS;
use super::{Dataset, Trainer};
use crate::error::Error;
use crate::kernels::Number;
use crate::math::{Draw, Key, Matrix, SoftFloat, copy, divide, first, first_mut, pieces_mut};
use crate::network::{Form, Head, Loss, Neuron, Scheduler, Strips, Targets, log2_ceil};
use crate::pipeline::Scaler;

/// Batches that a step draws.
const DRAWN_BATCHES: usize = 4;
/// Kept rows go through the network in pieces of at most this many, and each piece moves it.
pub(super) const PIECE: usize = 16;
/// However easy a row was, it is looked at again on one draw in 2⁴.
const TOP_LEVEL: u8 = 4;
const TOP_EASE: i32 = 14;
/// Noise and decay are saved up for at most 2⁴ steps, and only while the decay stays under 2⁻³.
const SAVED_DOUBLINGS: i32 = 4;
const SAVED_DECAY_LOG2: i32 = -3;

/// A step's rows, and what it has found of those that it has been through.
struct Sweep<N: Number> {
    key: Key,
    draw: Draw,
    /// What takes the place of the first row drawn.
    first: Option<usize>,
    targets: Targets<N>,
    /// The factor from one drawn row's gradient to its move.
    rate: SoftFloat,
    loss: Loss,
    sizes: u32,
}

/// A row that goes forward.
#[derive(Clone, Copy, Default)]
struct Pick {
    row: u32,
    coins: u16,
    /// Its chance of having come so far is 2 to the minus this.
    halvings: u8,
}

impl Pick {
    /// The lowest coins decide first, so a row that stays at more halvings has stayed at fewer.
    const fn stays(self) -> bool {
        self.coins & !(u16::MAX << (self.halvings & 15)) == 0
    }
}

impl<N: Number> Trainer<'_, N> {
    /// `form` is the shape's, whose neuron is the weighted one. With `few`, the step is on that
    /// row and others that make up that number.
    #[inline(never)]
    pub(crate) fn step_by_residual(
        &mut self,
        form: Form,
        data: &impl Dataset<N>,
        few: Option<(usize, usize)>,
        scheduler: &mut impl Scheduler<N>,
    ) -> Result<Loss, Error> {
        let (settings, step) = (&self.body.settings, self.body.step);
        let (key, draws) = (
            Key::new(settings.seed, self.body.run, step),
            few.map_or(DRAWN_BATCHES * self.body.shape.batch, |(_, rows)| rows),
        );
        let mut sweep = Sweep {
            draw: Draw::with_replacement(&key, draws, data.rows()),
            first: few.map(|(row, _)| row),
            key,
            targets: self.targets(),
            rate: self.rate_of_a_row(settings.step_size_at(step), draws),
            loss: Loss::over(draws),
            sizes: 0,
        };
        self.check_step(data, &sweep.draw)?;
        while sweep.draw.len() > 0 {
            if let Some(assessed) = &mut self.assess_piece(form, data, &mut sweep, scheduler) {
                assessed.update(Neuron::Weighted, None, scheduler);
            }
        }
        self.diffuse_if_due(&sweep.key, scheduler);
        self.body.count_step(divide(sweep.sizes, draws as u32));
        Ok(sweep.loss)
    }

    /// Runs the next kept rows forward, and gathers those that are to go backward, if any are.
    #[inline(never)]
    fn assess_piece<'s>(
        &'s mut self,
        form: Form,
        data: &impl Dataset<N>,
        sweep: &mut Sweep<N>,
        scheduler: &mut impl Scheduler<N>,
    ) -> Option<Assessed<'s, N, Matrix<'s, N>>> {
        let body = &mut self.body;
        let (shape, kernels) = (&body.shape, body.backend.kernels());
        let mut picks = [Pick::default(); PIECE];
        let picks = sweep.pick(body.ease, first_mut(&mut picks, shape.batch));
        let (rows, width, outputs) = (
            picks.len(),
            shape.inputs + 1,
            form.head.outputs(shape.classes),
        );
        let (inputs, scores) = body
            .work
            .split_at_mut_checked(rows * width)
            .filter(|_| rows > 0)?;
        let scores = first_mut(scores, rows * outputs);
        let scaler = Scaler {
            columns: first(body.columns, shape.inputs),
            mixing: if form.mixes { body.mixing } else { &[] },
        };
        for (pick, out) in picks.iter().zip(pieces_mut(inputs, width)) {
            data.scale_row(pick.row as usize, kernels, &scaler, out);
        }
        let batch = Matrix::new(inputs, rows, width);
        forward(
            (shape, Neuron::Weighted),
            body.backend,
            body.rows,
            &batch,
            rows,
            scores,
            scheduler,
        );

        let (survivors, halvings) = sweep.judge(data, form.head, picks, scores, body.ease);
        for (residuals, pick) in pieces_mut(scores, outputs)
            .zip(&*picks)
            .filter(|(_, pick)| pick.stays())
        {
            let power = i32::from(pick.halvings) - halvings;
            residuals
                .iter_mut()
                .for_each(|value| *value = value.doubled(power));
        }
        let rows = close_ranks(survivors, &mut |from, to| {
            move_piece(inputs, width, from, to);
            move_piece(scores, outputs, from, to);
            Strips::new(body.rows, shape, rows)
                .for_each(|strip| move_piece(strip.activations, 1, from, to));
        });
        (rows > 0).then_some(())?;
        Some(Assessed {
            shape,
            kernels,
            strips: body.rows,
            batch: Matrix::new(inputs, rows, width),
            descent: Descent {
                residuals: Matrix::new(scores, rows, outputs),
                residual_sum: N::ZERO,
                rates: N::rates(
                    sweep.rate.shifted(halvings),
                    SoftFloat::ZERO,
                    SoftFloat::ZERO,
                    body.step,
                ),
            },
        })
    }

    /// At the end of each span of steps, gives the particles the noise and decay of them all.
    #[inline(never)]
    fn diffuse_if_due(&mut self, key: &Key, scheduler: &mut impl Scheduler<N>) {
        let body = &mut self.body;
        let (settings, step) = (&body.settings, body.step);
        let strongest = settings.diffusion(0).decay.log2();
        let mut doublings = (SAVED_DECAY_LOG2 - 1 - strongest).clamp(0, SAVED_DOUBLINGS);
        // The schedule's last spans are cut to fit it.
        while doublings > 0 && step | !(u32::MAX << doublings) >= settings.steps {
            doublings -= 1;
        }
        let within = !(u32::MAX << doublings);
        if step & within != within {
            return;
        }
        let middle = settings.diffusion(step - within / 2);
        let span = (0..doublings).fold(middle, |span, _| span.doubled());
        let rates = N::rates(
            SoftFloat::ZERO,
            span.decay,
            span.variance.sqrt(),
            step >> doublings,
        );
        let kernels = body.backend.kernels();
        scheduler.update(Strips::new(body.rows, &body.shape, 0), |strip| {
            strip.diffuse(kernels, key, &rates)
        });
    }
}

impl<N: Number> Sweep<N> {
    /// Draws rows until `picks` is full or the step has had them all.
    #[inline(never)]
    fn pick<'p>(&mut self, levels: &[u8], picks: &'p mut [Pick]) -> &'p mut [Pick] {
        let mut count = 0;
        while let Some(place) = picks.get_mut(count)
            && let Some(row) = self.draw.next()
        {
            let row = self.first.take().unwrap_or(row);
            let pair = levels.get(row / 2).copied().unwrap_or(0);
            *place = Pick {
                row: row as u32,
                coins: self.key.coins(self.draw.len()) as u16,
                halvings: (pair >> (row % 2 * 4) & 15).min(TOP_LEVEL),
            };
            count += usize::from(place.stays());
        }
        first_mut(picks, count)
    }

    /// Turns `scores` into residuals, and sets each row's level and its chance of going backward.
    /// Returns a bit for each row that does, and how often their residuals must be halved to fit an `i16`.
    #[inline(never)]
    fn judge(
        &mut self,
        data: &impl Dataset<N>,
        head: Head,
        picks: &mut [Pick],
        scores: &mut [N],
        levels: &mut [u8],
    ) -> (u32, i32) {
        let mut labels = [0; PIECE];
        for (label, pick) in labels.iter_mut().zip(&*picks) {
            *label = data.label(pick.row as usize);
        }
        let labels = first(&labels, picks.len()).iter().copied();
        let (mut survivors, mut total, mut largest) = (0, 0, 0);
        let mut picks = picks.iter_mut().enumerate();
        head.to_residuals(scores, labels, &self.targets, |residuals, likelihood| {
            let Some((place, pick)) = picks.next() else {
                return;
            };
            data.soften(pick.row as usize, residuals);
            let size = size(head, residuals);
            let fine = size.shifted(SIZE_BITS + TOP_EASE).round() as u32;
            let weighted =
                |pick: &Pick| fine >> ((TOP_EASE as u8).wrapping_sub(pick.halvings) & 15);
            self.loss.add(likelihood, pick.halvings);
            self.sizes = self.sizes.saturating_add(weighted(pick));

            let ease = (-2 - size.log2()).clamp(0, TOP_EASE) as u8;
            if let Some(pair) = levels.get_mut(pick.row as usize / 2) {
                // A level falls at once, but rises only by one, since a row may be easy by luck.
                let (level, shift) = (ease.min(pick.halvings + 1).min(TOP_LEVEL), pick.row % 2 * 4);
                *pair = *pair & !(15 << shift) | level << shift;
            }
            pick.halvings = pick.halvings.max(ease);
            if pick.stays() {
                survivors |= 1 << (place % PIECE);
                total = weighted(pick).saturating_add(total);
                largest = weighted(pick).max(largest);
            }
        });
        let bound = largest.max(total / SUMMED_ROWS as u32);
        (
            survivors,
            (log2_ceil(bound as usize) - SIZE_BITS).clamp(0, TOP_EASE),
        )
    }
}

fn size<N: Number>(head: Head, residuals: &[N]) -> SoftFloat {
    let magnitude = |&value: &N| {
        if value < N::ZERO {
            N::ZERO.minus(value)
        } else {
            value
        }
    };
    let sum = residuals.iter().map(magnitude).fold(N::ZERO, N::plus);
    // A logistic row holds only one of its two opposite residuals.
    sum.to_soft_float()
        .shifted(-N::FORMATS.unit - i32::from(head == Head::Softmax))
}

/// Moves the last of the places whose bits are set into the first gaps, and returns their number.
#[inline(always)]
fn close_ranks(kept: u32, each: &mut impl FnMut(usize, usize)) -> usize {
    let is_kept = |place: usize| kept >> (place % PIECE) & 1 == 1;
    let (mut front, mut end) = (0, PIECE);
    while front < end {
        if is_kept(front) {
            front += 1;
            continue;
        }
        end -= 1;
        if is_kept(end) {
            each(end, front);
            front += 1;
        }
    }
    front
}

/// Copies piece `from` of `values`, each of which is `len` long, over the earlier piece `to`.
#[inline(always)]
fn move_piece<T: Copy>(values: &mut [T], len: usize, from: usize, to: usize) {
    let Some((front, back)) = values.split_at_mut_checked(from * len) else {
        return;
    };
    if cfg!(for_size) {
        copy(
            first(back, len),
            front.get_mut(to * len..).unwrap_or_default(),
        );
    } else {
        // Pieces are often too short to pay for a call.
        let places = front.iter_mut().skip(to * len).take(len);
        places.zip(back).for_each(|(to, from)| *to = *from);
    }
}
