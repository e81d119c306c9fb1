//! The size of a network, and its limits.

use super::Head;
use crate::error::{Error, Quantity, heed};
use crate::kernels::Number;
use crate::math::LANES;

/// What one particle computes from the scaled inputs z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Neuron {
    /// R·tanh(aₖ)·tanh(w·z + b) for class k. Any number of classes.
    #[default]
    Weighted,
    /// R·(tanh(w·z + b) + 2·tanh(c))/3, as in the papers. Two classes.
    Paper,
}

/// The size of a network and of its batches, which fixes the memory that it needs.
///
/// ```
/// use mfld::Shape;
///
/// const SHAPE: Shape = Shape::new(16, 64, 10).with_batch(8);
/// const _: () = assert!(SHAPE.check::<f32>().is_ok());
/// assert!(SHAPE.arena_bytes::<i16>() < SHAPE.arena_bytes::<f32>());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Shape {
    /// Readings in a row: d.
    pub inputs: usize,
    /// Hidden units: N. Memory and time are spent in whole strips of 16.
    pub particles: usize,
    /// Classes now known.
    pub classes: usize,
    /// Rows that go through the network at once. For full-batch training, the most rows that there may be.
    pub batch: usize,
    /// Training rows whose ease is remembered, in half a byte each. Residual sampling skips easy ones
    /// unseen, and must run any later row forward to tell.
    pub rows: usize,
    /// If classes can be added and removed, the most that there may be.
    pub max_classes: Option<u16>,
    /// What a particle computes.
    pub neuron: Neuron,
    /// Whether a triangular matrix mixes the columns after the scaler: the `full` transform.
    pub mixing: bool,
    /// Whether the scores are quantities, which [`classes`](Self::classes) then counts.
    pub regresses: bool,
}

/// What in a [`Shape`] chooses between paths of code. It is passed by value, so firmware that only
/// ever passes one links no other path.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub neuron: Neuron,
    pub head: Head,
    pub mixes: bool,
}

impl Form {
    /// That of every learner.
    pub const PLAIN: Self = Self {
        neuron: Neuron::Weighted,
        head: Head::Softmax,
        mixes: false,
    };
}

impl Shape {
    /// The most classes, so that a label is one byte.
    pub const MAX_CLASSES: usize = 256;
    /// The default number of particles.
    pub const DEFAULT_PARTICLES: usize = 64;
    /// The default batch size.
    pub const DEFAULT_BATCH: usize = 16;

    /// A network of weighted neurons, trained in batches of 16.
    pub const fn new(inputs: usize, particles: usize, classes: usize) -> Self {
        Self {
            inputs,
            particles,
            classes,
            batch: Self::DEFAULT_BATCH,
            rows: 0,
            max_classes: None,
            neuron: Neuron::Weighted,
            mixing: false,
            regresses: false,
        }
    }

    /// A network that estimates this many quantities, and learns from [`ValueSamples`](crate::ValueSamples).
    pub const fn regressor(inputs: usize, particles: usize, outputs: u16) -> Self {
        Self {
            regresses: true,
            ..Self::new(inputs, particles, outputs as usize).growing_to(outputs)
        }
    }

    /// Sets [`batch`](Self::batch).
    pub const fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets [`rows`](Self::rows), which makes training on that many several times faster.
    pub const fn with_rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// Sets [`neuron`](Self::neuron).
    pub const fn with_neuron(self, neuron: Neuron) -> Self {
        Self { neuron, ..self }
    }

    /// Lets the classes grow to `max_classes`, from as few as none.
    pub const fn growing_to(self, max_classes: u16) -> Self {
        Self {
            max_classes: Some(max_classes),
            ..self
        }
    }

    /// Makes room for the `full` transform.
    pub const fn with_mixing(self) -> Self {
        Self {
            mixing: true,
            ..self
        }
    }

    /// Scores that the network gives: one a class, but two fixed classes share a single one.
    pub const fn outputs(&self) -> usize {
        self.head().outputs(self.classes)
    }

    /// Numbers in a particle: the weights, the bias, then one for each output.
    pub const fn coordinates(&self) -> usize {
        self.inputs + 1 + self.outputs()
    }

    pub(crate) const fn head(&self) -> Head {
        match (self.max_classes, self.classes) {
            (None, 2) => Head::Logistic,
            _ if self.regresses => Head::Linear,
            _ => Head::Softmax,
        }
    }

    pub(crate) const fn form(&self) -> Form {
        Form {
            neuron: self.neuron,
            head: self.head(),
            mixes: self.mixing,
        }
    }

    pub(crate) const fn strips(&self) -> usize {
        self.particles.div_ceil(LANES)
    }

    /// Weights, bias, head, the head's tanh, and an activation for each row of the batch.
    pub(crate) const fn rows_per_strip(&self) -> usize {
        self.inputs + 1 + 2 * self.max_outputs() + self.batch
    }

    pub(crate) const fn max_outputs(&self) -> usize {
        match self.max_classes {
            Some(most) => most as usize,
            None => self.outputs(),
        }
    }

    /// Checks the limits of the number type, which [`Number`] lists.
    #[inline(never)]
    pub const fn check<N: Number>(&self) -> Result<(), Error> {
        self.check_inline::<N>()
    }

    /// [`check`](Self::check), which for a constant shape leaves no code.
    #[inline(always)]
    pub(crate) const fn check_inline<N: Number>(&self) -> Result<(), Error> {
        let (fewest, most) = match self.max_classes {
            Some(most) => (0, most as usize),
            None => (2, Self::MAX_CLASSES),
        };
        heed!(Quantity::Inputs.within(self.inputs, 1, N::MAX_INPUTS));
        // One class needs no network.
        let needs_network = most > 1 || self.regresses;
        heed!(Quantity::Particles.within(self.particles, needs_network as usize, N::MAX_PARTICLES));
        heed!(Quantity::Batch.within(self.batch, 1, N::MAX_BATCH));
        heed!(Quantity::Classes.within(most, 1, Self::MAX_CLASSES));
        heed!(Quantity::Classes.within(self.classes, fewest, most));
        let is_paper = matches!(self.neuron, Neuron::Paper);
        let is_pair = matches!(self.head(), Head::Logistic);
        Error::Unsupported.unless((is_pair || !is_paper) && (N::CAN_MIX || !self.mixing))
    }
}
