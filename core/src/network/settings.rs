//! The constants of the dynamics, and how they change over a run.

use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::SoftFloat;

/// How the step size changes over a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum StepSchedule {
    /// η at every step, as in the papers.
    Constant,
    /// η·(1 − t/T), which settles the noise of small batches.
    Linear,
    /// η for the first half of the steps, and then falling linearly to 0.
    Late,
}

/// How a step picks its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Sampling {
    /// One batch, drawn with replacement, and noise at every step.
    Uniform,
    /// Four batches are drawn, and most of their easy rows are skipped. Those that stay count for the
    /// rest, so the gradient is unbiased. Noise and decay are saved up for several steps.
    ///
    /// It skips most if the shape [remembers the rows](crate::Shape::with_rows). A full batch and the
    /// paper's neuron are never sampled so.
    Residual,
}

/// The constants of the dynamics. Each step moves every particle x by
///
/// x ← x − η·(gradient + 2·λ·λ₁·x) + √(2·λ·η)·ξ, with ξ standard normal.
///
/// An `i16` trainer reads the `f32` fields as bits, with no floating-point arithmetic.
///
/// ```
/// use mfld::Settings;
///
/// let mut settings = Settings::for_rows(200).with_steps(2000).with_seed(7);
/// assert!(settings.check::<i16>().is_ok());
/// settings.temperature = 1.0;
/// assert_eq!(settings.check::<i16>(), Err(mfld::Error::Unstable));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Settings {
    /// Chooses the starting particles, the batches and the noise.
    pub seed: u64,
    /// T, the steps in the schedule. [`patience`](Self::patience) may cut them short.
    pub steps: u32,
    /// After this many steps, and again at each doubling, a run that has stopped improving starts to
    /// end: T becomes twice its steps so far. 0 means never. It needs [`Sampling::Residual`],
    /// [`StepSchedule::Late`] and a single round.
    pub patience: u32,
    /// η at the first step: above 0, and at most 256.
    pub step_size: f32,
    /// λ at the first step: 0 to 10,000. At 0 there is neither noise nor decay. A regressor
    /// multiplies it by the square of each batch's mean error, or the noise would set a floor under that.
    pub temperature: f32,
    /// λ₁, the weight of the quadratic penalty: 0 to 10⁶.
    pub decay: f32,
    /// R, the bound on a score: above 0, and at most [`Number::MAX_SCALE`].
    pub scale: f32,
    /// The standard deviation of the starting particles: 0 to 8.
    pub start_sd: f32,
    /// The share of each label that is spread over all classes: 0 to 0.5. The paper's neuron takes none.
    pub smoothing: f32,
    /// How a step picks its rows.
    pub sampling: Sampling,
    /// How η changes.
    pub schedule: StepSchedule,
    /// The steps are shared among this many rounds, and λ halves after each. 1 keeps it fixed.
    pub rounds: u8,
    /// Whether ξ is added. Without it the decay remains.
    pub noise: bool,
    /// Whether a step takes every row, rather than a batch drawn with replacement.
    pub full_batch: bool,
}

impl Settings {
    /// The defaults for a table of this many training rows. With more rows a run may last longer, and
    /// its scores may grow larger.
    pub const fn for_rows(rows: usize) -> Self {
        let count = within(rows, 1, 1 << 24);
        let patience = Self::patience_for(rows);
        // R is 32·⁴√(rows/1000), from 32 to 96, and η·R² is at most 256.
        let growth = root(within(rows, 1000, 81_000)).over(const { root(1000) });
        let stable = SoftFloat::from_f32(0.25).over(growth).to_f32();
        // A short run has no time to settle long steps, or to forget a wide start.
        let fourth_root = root(count).sqrt();
        Self {
            steps: Self::PATIENCES * patience,
            patience,
            step_size: least(fourth_root.shifted(-5).to_f32(), stable),
            decay: 30.0,
            scale: growth.sqrt().shifted(5).to_f32(),
            start_sd: least(fourth_root.over(SoftFloat::from_int(5)).to_f32(), 0.75),
            smoothing: least(
                SoftFloat::from_count(count)
                    .over(SoftFloat::from_int(10_000))
                    .to_f32(),
                0.02,
            ),
            sampling: Sampling::Residual,
            schedule: StepSchedule::Late,
            // Nor could it fit a few rows against the decay that they alone would give.
            ..Self::uniform(rows.saturating_add(100))
        }
    }

    /// The lesser of about 11·√rows and 24 + rows/4, and at least 32.
    #[inline(never)]
    pub(crate) const fn patience_for(rows: usize) -> u32 {
        let count = within(rows, 1, 1 << 24);
        let most = 3 + within(count / 32, 1, usize::MAX);
        8 * within(root(2 * count).round() as usize, 4, most) as u32
    }

    /// How many times its [`patience`](Self::patience) a default run may last.
    pub const PATIENCES: u32 = 16;

    /// The defaults for [`Sampling::Uniform`], which takes a fixed number of steps.
    pub const fn uniform(rows: usize) -> Self {
        let rows = SoftFloat::from_count(within(rows, 1, usize::MAX));
        Self {
            steps: 8000,
            temperature: SoftFloat::from_f32(0.1).over(rows).to_f32(),
            decay: 20.0,
            scale: 32.0,
            start_sd: 0.5,
            schedule: StepSchedule::Linear,
            full_batch: false,
            ..Self::paper(0.0)
        }
    }

    /// The defaults for a regressor of this many `rows`. Its steps are always uniform.
    pub const fn for_values(rows: usize) -> Self {
        let count = within(rows, 16, 1 << 24);
        // A few rows are to be joined by a plain curve, and a wide start or long steps leave bends between them.
        let caution = SoftFloat::from_int(16).over(SoftFloat::from_count(within(rows, 2, 16)));
        Self {
            steps: 384 * root(count).round() as u32,
            step_size: SoftFloat::from_f32(0.07).over(caution).to_f32(),
            decay: 100.0,
            scale: 16.0,
            start_sd: SoftFloat::from_f32(0.75).over(caution).to_f32(),
            schedule: StepSchedule::Late,
            ..Self::uniform(count)
        }
    }

    /// One step on a few rows of a stream that never ends.
    pub(crate) const fn for_stream() -> Self {
        Self {
            steps: 1,
            step_size: 0.04,
            temperature: 0.00005,
            decay: 25.0,
            scale: 32.0,
            start_sd: 0.25,
            sampling: Sampling::Residual,
            full_batch: false,
            ..Self::paper(0.0)
        }
    }

    /// The constants of the papers' parity experiment, at temperature λ.
    pub const fn paper(temperature: f32) -> Self {
        Self {
            seed: 0,
            steps: 10_000,
            patience: 0,
            step_size: 0.25,
            temperature,
            decay: 0.1,
            scale: 15.0,
            start_sd: 1.0,
            smoothing: 0.0,
            sampling: Sampling::Uniform,
            schedule: StepSchedule::Constant,
            rounds: 1,
            noise: true,
            full_batch: true,
        }
    }

    /// Sets [`seed`](Self::seed).
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes a run take exactly this many [`steps`](Self::steps).
    pub const fn with_steps(self, steps: u32) -> Self {
        Self {
            steps,
            patience: 0,
            ..self
        }
    }

    /// The steps of a run that stops as soon as it may.
    pub fn fewest_steps(&self) -> u32 {
        if self.may_stop() {
            self.steps.min(self.patience.saturating_mul(2))
        } else {
            self.steps
        }
    }

    pub(crate) fn may_stop(&self) -> bool {
        self.patience > 0
            && (self.sampling, self.schedule, self.rounds)
                == (Sampling::Residual, StepSchedule::Late, 1)
    }

    /// For a model whose answers will weigh one class `most`/`least` times as much as another. That
    /// multiplies what [`smoothing`](Self::smoothing) gives to a rare class, so this divides it.
    pub const fn weighing(self, least: usize, most: usize) -> Self {
        let ratio = SoftFloat::from_count(most).over(SoftFloat::from_count(least));
        let smoothing = SoftFloat::from_f32(self.smoothing).over(ratio).to_f32();
        Self { smoothing, ..self }
    }

    /// Refuses settings that could overflow or diverge. A step cannot be undone, so this is
    /// checked before the first one.
    pub fn check<N: Number>(&self) -> Result<(), Error> {
        Quantity::Steps.within(self.steps as usize, 1, u32::MAX as usize)?;
        Quantity::Rounds.within(self.rounds.into(), 1, self.steps.min(64) as usize)?;
        let values = [
            self.step_size,
            self.temperature,
            self.decay,
            self.scale,
            self.start_sd,
            self.smoothing,
        ];
        let ranges = const {
            &[
                (Quantity::StepSize, f32::MIN_POSITIVE, 256.0),
                (Quantity::Temperature, 0.0, 1e4),
                (Quantity::Decay, 0.0, 1e6),
                (Quantity::Scale, f32::MIN_POSITIVE, N::MAX_SCALE),
                (Quantity::StartSd, 0.0, 8.0),
                (Quantity::Smoothing, 0.0, 0.5),
            ]
        };
        for (value, &(what, min, max)) in values.iter().zip(ranges) {
            // Floats that are not negative are ordered like their bits, with the rest above them.
            if !(min.to_bits()..=f32::to_bits(max)).contains(&value.to_bits()) {
                return Err(Error::Setting(what));
            }
        }
        Error::Unstable.unless(self.diffusion(0).decay.log2() < 1)
    }

    /// λ at `step`.
    pub fn temperature_at(&self, step: u32) -> f32 {
        self.annealed_temperature(step).to_f32()
    }

    fn annealed_temperature(&self, step: u32) -> SoftFloat {
        // Counted, because a 64-bit division would bring in a large routine.
        let progress = u64::from(step) * u64::from(self.rounds);
        let round = (1..self.rounds)
            .take_while(|&round| u64::from(round) * u64::from(self.steps) <= progress)
            .count();
        SoftFloat::from_f32(self.temperature).shifted(-(round as i32))
    }

    /// η at `step`.
    #[inline(never)]
    pub(crate) fn step_size_at(&self, step: u32) -> SoftFloat {
        let falling = match self.schedule {
            StepSchedule::Constant => 0,
            StepSchedule::Linear => self.steps,
            StepSchedule::Late => self.steps.div_ceil(2),
        };
        let (full, left) = (
            SoftFloat::from_f32(self.step_size),
            self.steps.saturating_sub(step),
        );
        if left >= falling {
            return full;
        }
        full * SoftFloat::from_count(left as usize) / SoftFloat::from_count(falling as usize)
    }

    /// What decay and noise do at `step`.
    pub(crate) fn diffusion(&self, step: u32) -> Diffusion {
        self.diffusion_for(self.step_size_at(step), step)
    }

    #[inline(never)]
    pub(crate) fn diffusion_for(&self, step_size: SoftFloat, step: u32) -> Diffusion {
        let variance = (step_size * self.annealed_temperature(step)).shifted(1);
        Diffusion {
            decay: variance * SoftFloat::from_f32(self.decay),
            variance: if self.noise {
                variance
            } else {
                SoftFloat::ZERO
            },
        }
    }
}

/// x ← x − `decay`·x + √`variance`·ξ.
#[derive(Clone, Copy)]
pub(crate) struct Diffusion {
    pub decay: SoftFloat,
    pub variance: SoftFloat,
}

impl Diffusion {
    /// The one move that has the distribution of two of these.
    pub fn doubled(self) -> Self {
        let kept = SoftFloat::ONE - self.decay;
        let kept = kept * kept;
        Self {
            // Not 1 − kept², in which a tiny decay would be lost.
            decay: self.decay.shifted(1) - self.decay * self.decay,
            variance: self.variance + self.variance * kept,
        }
    }
}

/// Floats that are not negative are ordered like their bits.
const fn least(a: f32, b: f32) -> f32 {
    if a.to_bits() < b.to_bits() { a } else { b }
}

#[inline(never)]
const fn root(count: usize) -> SoftFloat {
    SoftFloat::from_count(count).sqrt()
}

const fn within(count: usize, fewest: usize, most: usize) -> usize {
    if count < fewest {
        fewest
    } else if count > most {
        most
    } else {
        count
    }
}
