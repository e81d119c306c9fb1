//! Room in a learner for features that its firmware does not know in advance.
//!
//! The example store is sized for the most inputs. What a model with fewer leaves free, a window can use.

use crate::error::{Error, Quantity, heed};
use crate::kernels::Number;
use crate::math::{saturated, words};
use crate::signal::WindowShape;

/// What a [`Plan`](super::Plan) sets aside for models with other features than its own.
///
/// Having loaded one, the learner answers, learns and saves as if it had been planned for just that model.
/// Firmware must then take its windows' shape from [`Learner::window`](super::Learner::window), as a
/// [`Server`](super::wire::Server) does, and so links every family.
///
/// ```
/// use mfld::field::{Families, Plan, Room, WindowShape};
///
/// const WINDOW: WindowShape = WindowShape::new(6, 0);
/// const ROOM: Room = Room { inputs: 78, words: 128 };
/// const PLAN: Plan = Plan::for_windows(WINDOW).with_examples(24).with_room(ROOM);
/// assert!(ROOM.check::<i16>(WINDOW.with_features(Families::BANDS), PLAN.examples).is_ok());
/// assert!(ROOM.check::<i16>(WINDOW.with_features(Families::ALL), PLAN.examples).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Room {
    /// The most inputs.
    pub inputs: usize,
    /// Memory for a server's window or stream. What fewer inputs leave of the store is added to it.
    pub words: usize,
}

impl Room {
    /// The most [`words`](Self::words).
    pub const MAX_WORDS: usize = 1 << 28;

    /// Checks that a learner which keeps this many `examples` can take the features of `window`.
    pub const fn check<N: Number>(
        &self,
        window: WindowShape,
        examples: usize,
    ) -> Result<(), Error> {
        heed!(Quantity::Inputs.within(window.features(), 1, self.inputs));
        let spare = self.window_words::<N>(window.features(), examples);
        Quantity::ArenaWords.within(window.block_words::<N>(), 0, spare)
    }

    /// What a blank learner that keeps this many `examples` learns from: every family that fits. The
    /// window's length is left to its first recording or model.
    pub const fn blank_window<N: Number>(&self, channels: usize, examples: usize) -> WindowShape {
        self.filled::<N>(WindowShape::new(channels, 0), examples)
    }

    /// Windows of this `shape`, with every family that fits beside this many `examples`.
    pub const fn filled<N: Number>(&self, shape: WindowShape, examples: usize) -> WindowShape {
        // Fewer inputs would leave a window more memory, so each count of them is tried.
        let mut inputs = self.inputs;
        loop {
            let filled = shape.with_all_within::<N>(inputs, usize::MAX);
            if filled.code() == 1 || self.check::<N>(filled, examples).is_ok() {
                return filled;
            }
            inputs = filled.features() - 1;
        }
    }

    /// The most memory for a window, beside this many `examples` of this many `inputs`.
    pub const fn window_words<N: Number>(&self, inputs: usize, examples: usize) -> usize {
        let taken = words::<N>(examples as u64 * inputs as u64);
        saturated(self.all_words::<N>(examples).saturating_sub(taken))
    }

    /// The most memory for a stream. A server lends it the examples' too, while a checkpoint holds those.
    pub const fn stream_words<N: Number>(&self, examples: usize) -> usize {
        saturated(self.all_words::<N>(examples))
    }

    pub(super) const fn all_words<N: Number>(&self, examples: usize) -> u64 {
        words::<N>(examples as u64 * self.inputs as u64) + self.words as u64
    }
}
