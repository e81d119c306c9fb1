//! The trainer's memory: how much there is, and how it is divided.

use core::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::backend::Row;
use crate::strip::LANES;
use crate::{Error, Number, Quantity, Shape};

/// Statically sized memory for a [`Trainer`](crate::Trainer). It starts as zeros, so a static one
/// lies in `.bss`. Any `&mut [u32]` of the same length serves as well.
///
/// ```
/// use mfld::{Arena, Shape};
///
/// const SHAPE: Shape = Shape::new(6, 32, 3);
/// let arena = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
/// assert_eq!(arena.len() * 4, SHAPE.arena_bytes::<i16>());
/// ```
#[derive(Clone, Debug)]
pub struct Arena<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Arena<WORDS> {
    /// All zeros.
    pub const fn new() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> Default for Arena<WORDS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const WORDS: usize> Deref for Arena<WORDS> {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl<const WORDS: usize> DerefMut for Arena<WORDS> {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}

/// Elements in each region. Counted in `u64`, where no checked shape overflows.
struct Lengths {
    rows: u64,
    inputs: u64,
    scores: u64,
    columns: u64,
    mixing: u64,
}

const fn words<T>(elements: u64) -> u64 {
    (elements * size_of::<T>() as u64).div_ceil(4)
}

impl Shape {
    /// The length of the arena that this shape needs. It is `usize::MAX` if the shape fails
    /// [`check`](Self::check), so a static arena for such a shape does not compile.
    pub const fn arena_words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        let lengths = self.lengths();
        let total = words::<Row<N>>(lengths.rows)
            + words::<N>(lengths.inputs)
            + words::<N>(lengths.scores)
            + words::<N::Column>(lengths.columns)
            + words::<N>(lengths.mixing);
        if total > usize::MAX as u64 {
            usize::MAX
        } else {
            total as usize
        }
    }

    /// [`arena_words`](Self::arena_words) in bytes: particles, scaler and all working memory.
    pub const fn arena_bytes<N: Number>(&self) -> usize {
        self.arena_words::<N>().saturating_mul(4)
    }

    pub(crate) const fn strips(&self) -> usize {
        self.particles.div_ceil(LANES)
    }

    /// Weights, bias, head, the head's tanh, and an activation for each row of the batch.
    pub(crate) const fn rows_per_strip(&self) -> usize {
        self.inputs + 1 + 2 * self.max_outputs() + self.batch
    }

    const fn lengths(&self) -> Lengths {
        let (inputs, batch) = (self.inputs as u64, self.batch as u64);
        Lengths {
            rows: self.strips() as u64 * self.rows_per_strip() as u64,
            inputs: batch * (inputs + 1),
            scores: batch * self.max_outputs() as u64,
            columns: inputs,
            mixing: if self.mixing {
                inputs * (inputs + 1) / 2
            } else {
                0
            },
        }
    }
}

/// An arena, divided.
pub(crate) struct Regions<'a, N: Number> {
    /// The strips, one after another. They come first, so they share the arena's alignment.
    pub rows: &'a mut [Row<N>],
    /// The batch's scaled rows, each ending in a 1 for the bias.
    pub inputs: &'a mut [N],
    /// The batch's scores, which become its probabilities and then its residuals.
    pub scores: &'a mut [N],
    pub columns: &'a mut [N::Column],
    /// The upper triangle of the mixing matrix, row by row.
    pub mixing: &'a mut [N],
}

impl<'a, N: Number> Regions<'a, N> {
    /// Zeroes as much of `arena` as `shape` needs, and divides it.
    pub fn new(shape: &Shape, arena: &'a mut [u32]) -> Result<Self, Error> {
        shape.check::<N>()?;
        Quantity::ArenaWords.within(arena.len(), shape.arena_words::<N>(), usize::MAX)?;
        let lengths = shape.lengths();
        let mut rest = arena;
        Ok(Self {
            rows: take(&mut rest, lengths.rows),
            inputs: take(&mut rest, lengths.inputs),
            scores: take(&mut rest, lengths.scores),
            columns: take(&mut rest, lengths.columns),
            mixing: take(&mut rest, lengths.mixing),
        })
    }
}

/// Splits `elements` zeroed values off the front of `rest`, which must be long enough.
pub(crate) fn take<'a, T: Pod>(rest: &mut &'a mut [u32], elements: u64) -> &'a mut [T] {
    let region = rest
        .split_off_mut(..words::<T>(elements) as usize)
        .unwrap_or_default();
    region.fill(0);
    first_mut(
        bytemuck::try_cast_slice_mut(region).unwrap_or_default(),
        elements as usize,
    )
}

/// The first `count` elements, or all if there are fewer: slicing with no path to a panic.
pub(crate) fn first_mut<T>(slice: &mut [T], count: usize) -> &mut [T] {
    let count = count.min(slice.len());
    slice.get_mut(..count).unwrap_or_default()
}
