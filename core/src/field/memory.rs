//! What a plan needs: its limits, its memory and the length of its longest file.
//!
//! All are `const fn`s, so firmware declares its memory as a static, and a plan that is past a limit does not
//! compile.

use super::novelty::NoveltySize;
use super::plan::Plan;
use super::room::Room;
use super::store::{Class, MAX_CLASS_NAME_BYTES};
use super::task::{Extra, Task, TaskKind};
use crate::error::{Error, Quantity, heed};
use crate::kernels::Number;
use crate::math::cholesky::MAX_ORDER;
use crate::math::{saturated, words};
use crate::model::longest_file;
use crate::network::Shape;
use crate::pipeline::{Line, NoveltyStore, Output};

impl<T: Task> Plan<T> {
    /// Checks the limits of the number type, and that every class can keep an example.
    pub const fn check<N: Number>(&self) -> Result<(), Error> {
        self.check_inline::<N>()
    }

    /// [`check`](Self::check), which for a constant plan leaves no code.
    #[inline(always)]
    pub(super) const fn check_inline<N: Number>(&self) -> Result<(), Error> {
        if let Some(window) = self.window {
            heed!(window.check::<N>());
            heed!(Quantity::Inputs.equal(self.inputs, window.features()));
        }
        let classes = self.classes as usize;
        let fewest_examples = match T::KIND {
            TaskKind::Classes => {
                heed!(Quantity::Particles.within(self.particles, 1, N::MAX_PARTICLES));
                classes
            }
            TaskKind::Values => {
                heed!(Quantity::Outputs.within(classes, 1, Output::MAX));
                heed!(Quantity::Particles.within(self.particles, 1, N::MAX_PARTICLES));
                1
            }
            TaskKind::Normal => {
                heed!(Quantity::Centers.within(self.centers, 1, NoveltyStore::<N>::MAX_CENTERS));
                0
            }
        };
        heed!(self.shape().check_inline::<N>());
        heed!(Quantity::Rows.within(self.examples, fewest_examples, Plan::MAX_EXAMPLES));
        if self.centers > 0 {
            heed!(Quantity::Centers.within(self.centers, classes, NoveltyStore::<N>::MAX_CENTERS));
        }
        match (self.room, self.window) {
            (None, _) => Ok(()),
            (Some(_), None) => Err(Error::Differs(Quantity::Window)),
            (Some(room), Some(window)) => {
                heed!(Quantity::Inputs.within(room.inputs, 1, N::MAX_INPUTS));
                heed!(Quantity::ArenaWords.within(room.words, 0, Room::MAX_WORDS));
                room.check::<N>(window, self.examples)
            }
        }
    }

    /// All the memory that a learner needs. It is `usize::MAX` if the plan fails
    /// [`check`](Self::check), so a static [`Arena`](crate::Arena) for such a plan does not compile.
    pub const fn words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        self.checked_words::<N>()
    }

    /// [`words`](Self::words) of a plan that has passed its check.
    #[inline(always)]
    pub(super) const fn checked_words<N: Number>(&self) -> usize {
        let network = match self.widest_shape() {
            Shape { particles: 0, .. } => 0,
            shape => shape.checked_words::<N>() as u64,
        };
        saturated(
            network
                + words::<u8>(self.extra_bytes(T::MEMORY))
                + self.store_words::<N>()
                + words::<u8>(self.examples as u64)
                + words::<Class>(self.names() as u64)
                + self.novelty_size().words::<N>()
                + self.listening_words() as u64
                + words::<u8>(self.description_bytes() as u64),
        )
    }

    /// The longest model that a learner of this plan saves.
    pub const fn model_bytes<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        self.checked_model_bytes::<N>()
    }

    /// [`model_bytes`](Self::model_bytes) of a plan that has passed its check.
    #[inline(always)]
    pub(super) const fn checked_model_bytes<N: Number>(&self) -> usize {
        // The sections on the window, the rate and the stream.
        let window = self.window.is_some() as usize * (3 * 8 + 12 + 4) + 4 * self.listening_words();
        let common = self.names() * (1 + MAX_CLASS_NAME_BYTES)
            + window
            + self.description_bytes()
            + self.novelty_size().file_bytes::<N>();
        saturated(
            longest_file::<N>(&self.widest_shape(), self.examples)
                + common as u64
                + self.extra_bytes(T::FILE),
        )
    }

    /// That of its network, before anything is taught.
    pub(super) const fn shape(&self) -> Shape {
        match T::KIND {
            TaskKind::Classes => Shape::new(self.inputs, self.particles, 0)
                .growing_to(self.classes)
                .with_rows(self.examples),
            TaskKind::Values => {
                // Its batch is the block of references that is solved at once.
                let block = if self.examples < MAX_ORDER {
                    self.examples
                } else {
                    MAX_ORDER
                };
                return Shape::regressor(self.inputs, self.particles, self.classes)
                    .with_batch(block);
            }
            TaskKind::Normal => Shape::new(self.inputs, 0, 1).growing_to(1),
        }
        .with_batch(self.batch)
    }

    /// The most names of classes.
    pub(super) const fn names(&self) -> usize {
        T::HAS_NAMES as usize * self.classes as usize
    }

    pub(super) const fn novelty_size(&self) -> NoveltySize {
        NoveltySize {
            inputs: self.most_inputs(),
            classes: self.classes as usize,
            centers: self.centers,
            // A window's features have the correlations of its channels among them.
            linked: if self.window.is_none() {
                NoveltyStore::<f32>::linked(self.inputs)
            } else {
                0
            },
        }
    }

    const fn widest_shape(&self) -> Shape {
        let mut shape = self.shape();
        shape.inputs = self.most_inputs();
        shape
    }

    const fn extra_bytes(&self, extra: Extra) -> u64 {
        let (classes, batch) = (self.classes as u64, self.shape().batch as u64);
        let each = extra.per_class as u64
            + self.examples as u64 * extra.per_value as u64
            + (self.particles as u64 + batch) * extra.per_head as u64;
        let terms = Line::terms_len(self.most_inputs(), self.classes as usize) as u64;
        classes * each
            + terms * extra.per_term as u64
            + batch * (batch + 1) / 2 * extra.per_pair as u64
            + extra.fixed as u64
    }
}
