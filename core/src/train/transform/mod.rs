//! Finds the input directions that matter, and amplifies them before training.
//!
//! A probe is a random neuron. The covariance of many probes' gradients is large along the
//! directions that the labels depend on, even where no single column is correlated with them. This
//! is section 4.2 of Nitanda et al. (2024), with each probe's slope centred on its mean over the
//! rows, without which it takes orders of magnitude more rows.
//!
//! The estimate is made in `f32`, whatever the trainer's number type.
//!
//! ```
//! use mfld::transform::{Estimator, Form};
//! use mfld::{Arena, Samples, Settings, Shape, Trainer};
//!
//! // The label is the XOR of the first two of six bits.
//! let readings: [[f32; 6]; 64] = core::array::from_fn(|row| core::array::from_fn(|bit| (row >> bit & 1) as f32));
//! let labels: [u8; 64] = core::array::from_fn(|row| ((row ^ row >> 1) & 1) as u8);
//! let samples = Samples::new(readings.as_flattened(), &labels, 6)?;
//! const SHAPE: Shape = Shape::new(6, 16, 2);
//! let mut arena = Arena::<{ SHAPE.arena_words::<f32>() }>::new();
//! let mut trainer = Trainer::new(SHAPE, Settings::for_rows(64), &mut arena)?;
//! trainer.fit_scaler(&samples)?;
//!
//! let mut scratch = [0; Form::Diagonal.scratch_words(6)];
//! let mut estimator = Estimator::new(Form::Diagonal, &trainer, &mut scratch)?;
//! while !estimator.is_finished() {
//!     estimator.probe(&mut trainer, &samples)?;
//! }
//! estimator.apply(&mut trainer)?;
//! assert!(trainer.scalings().enumerate().all(|(column, s)| (s.emphasis(6) > 1.0) == (column < 2)));
//! # Ok::<(), mfld::Error>(())
//! ```

mod probes;
mod triangle;

use crate::error::{Error, Quantity};
use crate::kernels::{Number, Row};
use crate::math::{Key, LANES, take};
use crate::network::Shape;
use crate::train::{Dataset, Samples, Trainer};
use probes::Probes;

/// Calls of [`Estimator::probe`] that draw random probes, 16 in each.
const RANDOM_CALLS: usize = 64;
/// The diagonal form draws its probes again, under what it has found so far, after this many calls.
const CALLS_PER_ROUND: usize = 16;
/// What a direction with no signal keeps, against a noise floor of 1.
const RIDGE: f32 = 0.1;
/// The schedule that the probes' noise belongs to. No training reaches it.
const PROBING_RUN: u32 = u32::MAX;

/// Which transform to estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Form {
    /// A factor for each column, which costs nothing afterwards. It suits columns that are noise.
    Diagonal,
    /// A matrix, for signals that lie between the axes. The shape needs
    /// [`mixing`](crate::Shape::with_mixing).
    Full,
}

impl Form {
    /// The length of the scratch memory for this many `inputs`.
    pub const fn scratch_words(self, inputs: usize) -> usize {
        if inputs > <f32 as Number>::MAX_INPUTS {
            return usize::MAX;
        }
        Probes::words(inputs) + 2 * inputs + self.covariance_len(inputs)
    }

    const fn covariance_len(self, inputs: usize) -> usize {
        match self {
            Self::Diagonal => inputs,
            Self::Full => inputs * (inputs + 1) / 2,
        }
    }
}

/// Estimates a transform in fixed memory, a bounded piece at a time.
#[derive(Debug)]
pub struct Estimator<'a> {
    form: Form,
    probes: Probes<'a>,
    /// Each column's factor so far.
    emphasis: &'a mut [f32],
    /// Each column's correlation with the labels beyond chance, which centring would otherwise hide.
    linear: &'a mut [f32],
    /// This round's sum of g·gᵀ: its diagonal, or its upper triangle.
    covariance: &'a mut [f32],
    /// What each entry of that diagonal would be if the labels were random.
    floor: f32,
    classes: usize,
    seed: u64,
    calls: usize,
}

impl<'a> Estimator<'a> {
    /// Starts an estimate for `trainer`, whose seed it uses.
    pub fn new<N: Number>(
        form: Form,
        trainer: &Trainer<'_, N>,
        scratch: &'a mut [u32],
    ) -> Result<Self, Error> {
        let shape = trainer.shape();
        if form == Form::Full && !shape.mixing {
            return Err(Error::Differs(Quantity::Transform));
        }
        Quantity::Classes.within(shape.classes, 2, Shape::MAX_CLASSES)?;
        Quantity::ArenaWords.within(scratch.len(), form.scratch_words(shape.inputs), usize::MAX)?;
        let mut rest = scratch;
        let estimator = Self {
            form,
            probes: Probes::new(shape.inputs, &mut rest)?,
            emphasis: take(&mut rest, shape.inputs)?,
            linear: take(&mut rest, shape.inputs)?,
            covariance: take(&mut rest, form.covariance_len(shape.inputs))?,
            floor: 0.0,
            classes: shape.classes,
            seed: trainer.settings().seed,
            calls: 0,
        };
        estimator.emphasis.fill(1.0);
        Ok(estimator)
    }

    /// Whether every probe has been taken.
    pub const fn is_finished(&self) -> bool {
        self.calls >= self.classes.div_ceil(LANES) + RANDOM_CALLS
    }

    /// Takes the next 16 probes, in at most two passes over `samples`. The trainer lends its
    /// scaler, which must have been fitted, and is not changed.
    pub fn probe<N: Number>(
        &mut self,
        trainer: &mut Trainer<'_, N>,
        samples: &Samples<'_, N>,
    ) -> Result<(), Error> {
        trainer.check_ready(samples)?;
        Quantity::Inputs.equal(samples.inputs(), self.emphasis.len())?;
        if self.is_finished() {
            return Err(Error::Finished);
        }
        match self.calls.checked_sub(self.classes.div_ceil(LANES)) {
            None => self.correlate(trainer, samples),
            Some(call) => self.probe_randomly(trainer, samples, call),
        }
        self.calls += 1;
        Ok(())
    }

    /// Gives the finished transform to the trainer's scaler, in place of any that it had.
    pub fn apply<N: Number>(self, trainer: &mut Trainer<'_, N>) -> Result<(), Error> {
        Quantity::Inputs.equal(trainer.shape().inputs, self.emphasis.len())?;
        if !self.is_finished() {
            return Err(Error::Unfinished);
        }
        if self.form == Form::Full {
            let inverse_floor = ratio(1.0, self.floor);
            self.covariance
                .iter_mut()
                .for_each(|entry| *entry *= inverse_floor);
            triangle::add_to_diagonal(
                self.covariance,
                self.linear.iter().map(|linear| linear + RIDGE),
            );
            triangle::factor(self.covariance, self.linear.len());
            let matrix = bytemuck::try_cast_slice(self.covariance);
            trainer.set_mixing(matrix.map_err(|_| Error::Unsupported)?)?;
        }
        let inputs = self.emphasis.len();
        trainer.rescale(|column, old| {
            old.amplified(ratio(
                self.emphasis.get(column).copied().unwrap_or(1.0),
                old.emphasis(inputs),
            ))
        })
    }

    /// Adds the next 16 classes' squared t-statistics to `linear`, less what chance would give.
    fn correlate<N: Number>(&mut self, trainer: &mut Trainer<'_, N>, samples: &Samples<'_, N>) {
        let first = self.calls * LANES;
        let floors =
            self.probes
                .correlate(trainer, samples, core::array::from_fn(|lane| first + lane));
        let chance = 2.0 * libm::logf((2 * self.linear.len() * self.classes) as f32);
        for (linear, gradient) in self.linear.iter_mut().zip(self.probes.gradients()) {
            let excess = gradient
                .iter()
                .zip(floors)
                .map(|(sum, floor)| positive(ratio(sum * sum, floor) - chance));
            *linear += excess.sum::<f32>() / self.classes as f32;
        }
    }

    fn probe_randomly<N: Number>(
        &mut self,
        trainer: &mut Trainer<'_, N>,
        samples: &Samples<'_, N>,
        call: usize,
    ) {
        self.probes.draw(
            trainer,
            &Key::new(self.seed, PROBING_RUN, call as u32),
            self.emphasis,
        );
        let classes = core::array::from_fn(|lane| (call * LANES + lane) % self.classes.max(1));
        self.floor += self
            .probes
            .measure(trainer, samples, classes)
            .iter()
            .sum::<f32>();
        let gradients = self.probes.gradients();
        let dot =
            |a: &Row<f32>, b: &Row<f32>| a.iter().zip(b.iter()).map(|(a, b)| a * b).sum::<f32>();
        match self.form {
            Form::Diagonal => {
                self.covariance
                    .iter_mut()
                    .zip(gradients)
                    .for_each(|(entry, row)| *entry += dot(row, row));
                if (call + 1).is_multiple_of(CALLS_PER_ROUND) {
                    self.finish_round();
                }
            }
            Form::Full => {
                let pairs = gradients
                    .iter()
                    .enumerate()
                    .flat_map(|(row, a)| gradients.iter().skip(row).map(move |b| (a, b)));
                self.covariance
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(entry, (a, b))| *entry += dot(a, b));
            }
        }
    }

    /// Each column's variance becomes its signal, scaled so that the mean variance stays 1.
    fn finish_round(&mut self) {
        for (entry, linear) in self.covariance.iter_mut().zip(&*self.linear) {
            *entry = positive(ratio(*entry, self.floor) - 1.0) + RIDGE + linear;
        }
        let mean = self.covariance.iter().sum::<f32>() / self.covariance.len() as f32;
        for (emphasis, entry) in self.emphasis.iter_mut().zip(&mut *self.covariance) {
            *emphasis = libm::sqrtf(core::mem::take(entry) / mean);
        }
        self.floor = 0.0;
    }
}

fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// Zero where there is next to nothing to divide by, as for a class with no rows.
fn ratio(numerator: f32, denominator: f32) -> f32 {
    if denominator > 1e-12 {
        numerator / denominator
    } else {
        0.0
    }
}
