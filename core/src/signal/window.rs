//! Streaming features of a window of sensor readings.

use core::fmt;
use core::ops::Range;

use super::block::{Block, Size};
use super::families::Code;
use super::frames::{self, Spectrum};
use super::shape::MAX_DEFERRED;
use super::{Families, Family, WindowShape};
use crate::error::{Error, Quantity};
use crate::kernels::{Number, RUN_ROWS};
use crate::math::{carve, copy, divide, first, first_mut};

/// Turns rows of readings into features as they arrive, keeping at most one frame of them.
///
/// A PC and a board get the same bits. `i16` features are rounded to whole counts: shift small
/// readings up first. An image that makes its windows from constant shapes links only their families.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Window, WindowShape};
///
/// const SHAPE: WindowShape = WindowShape::new(1, 4); // channels, rows
/// let mut memory = Arena::<{ SHAPE.words::<i16>() }>::new();
/// let mut window = Window::<i16>::new(SHAPE, &mut memory)?;
/// for reading in [10, 30, 10] {
///     assert_eq!(window.push(&[reading])?, None);
/// }
/// let features = window.push(&[30])?.unwrap();
/// assert_eq!(features[..5], [20, 10, 10, 30, 20]); // mean, sd, min, max, step
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Debug)]
pub struct Window<'a, N: Number> {
    extractor: Extractor<N>,
    memory: &'a mut [u32],
    /// Rows wait in the extractor's idle memory up to `free`, and may do so up to `limit`. Both are 0 until a
    /// window has begun.
    free: u32,
    limit: u32,
}

impl<'a, N: Number> Window<'a, N> {
    /// An empty window. `memory` needs [`WindowShape::words`] words, and may hold anything.
    // Inlined, so that a constant shape mentions only its own families.
    #[inline(always)]
    pub fn new(shape: WindowShape, memory: &'a mut [u32]) -> Result<Self, Error> {
        shape.check::<N>()?;
        Quantity::ArenaWords.within(memory.len(), shape.words::<N>(), usize::MAX)?;
        Ok(Self {
            extractor: Extractor::new(shape, memory.len())?,
            memory,
            free: 0,
            limit: 0,
        })
    }

    /// Drops the rows so far, and makes windows `rows` long from now on.
    pub fn restart(&mut self, rows: usize) -> Result<(), Error> {
        self.extractor.restart(rows)?;
        (self.free, self.limit) = (0, 0);
        Ok(())
    }

    /// From the next window on, computes only these `families`, and gives zeros for the rest. That is enough
    /// to answer if they are [a learner's](crate::field::Learner::families), but teaching needs them all.
    pub const fn compute_only(&mut self, families: Families) {
        self.extractor.wanted = families;
    }

    /// Takes one reading of each channel. A window's last row gives its features, and the row after it
    /// starts the next window.
    #[inline]
    pub fn push(&mut self, mut readings: &[N]) -> Result<Option<&[N]>, Error> {
        Quantity::Channels.equal(readings.len(), self.extractor.size.channels)?;
        if !self.defer(readings) {
            return self.push_rows(&mut readings);
        }
        if self.free as usize + readings.len() <= self.limit as usize {
            return Ok(None);
        }
        self.push_waiting()
    }

    #[inline(never)]
    fn push_waiting(&mut self) -> Result<Option<&[N]>, Error> {
        let is_whole = self.catch_up()?;
        Ok(self.make_room(is_whole))
    }

    /// Takes whole rows off the front of `readings`, up to the end of the window. The features are
    /// those of [`push`](Self::push), for less work a row.
    pub fn push_rows(&mut self, readings: &mut &[N]) -> Result<Option<&[N]>, Error> {
        if self.free as usize > self.extractor.idle().start {
            self.catch_up()?;
        }
        (self.free, self.limit) = (0, 0);
        let is_whole = self.extractor.add(self.memory, readings)?;
        Ok(self.make_room(is_whole))
    }

    /// Lets rows wait up to the window's end, and gives its features if it `is_whole`.
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline(always))]
    fn make_room(&mut self, is_whole: bool) -> Option<&[N]> {
        let (
            Extractor {
                seen, rows, size, ..
            },
            idle,
        ) = (&self.extractor, self.extractor.idle());
        let left = (rows - seen).min(MAX_DEFERRED) * size.channels;
        let len = idle.len().min(MAX_DEFERRED).min(left);
        (self.free, self.limit) = (idle.start as u32, (idle.start + len) as u32);
        is_whole.then(|| self.extractor.features(self.memory))
    }

    /// Sets a sound row aside, if there is room. Handing rows to the families costs much the same for one
    /// as for many.
    #[inline(always)]
    fn defer(&mut self, readings: &[N]) -> bool {
        let (start, end) = (self.free as usize, self.free as usize + readings.len());
        let room = numbers::<N>(self.memory).get_mut(start..end);
        let Some(room) = room.filter(|_| end <= self.limit as usize) else {
            return false;
        };
        for (to, from) in room.iter_mut().zip(readings) {
            if !from.is_sound() {
                return false;
            }
            *to = *from;
        }
        self.free = end as u32;
        true
    }

    /// Adds the rows that wait, and says whether they ended the window.
    #[inline(never)]
    fn catch_up(&mut self) -> Result<bool, Error> {
        let start = self.extractor.idle().start;
        let len = (self.free as usize).saturating_sub(start);
        if self.extractor.frames.is_none()
            && let Some((own, waiting)) = self.memory.split_at_mut_checked(self.extractor.words)
        {
            return self.extractor.add(own, &mut first(numbers(waiting), len));
        }
        // They lie where a frame is transformed.
        let mut room = [N::ZERO; MAX_DEFERRED];
        let readings = first_mut(&mut room, len);
        copy(
            numbers(self.memory).get(start..).unwrap_or_default(),
            readings,
        );
        self.extractor.add(self.memory, &mut &*readings)
    }
}

fn numbers<N: Number>(memory: &mut [u32]) -> &mut [N] {
    bytemuck::must_cast_slice_mut(memory)
}

type AddFrames<N> = fn(&Block<'_, N>, &mut [u32], &mut dyn FnMut(&Spectrum<'_, N>));

/// A window without its memory, which each call is lent.
#[derive(Clone, Copy)]
pub struct Extractor<N: Number> {
    size: Size,
    parts: [Option<Part<N>>; Family::ALL.len()],
    /// The families to compute, from the next window on and in this one.
    pub wanted: Families,
    computed: Families,
    frames: Option<AddFrames<N>>,
    frame_words: usize,
    features: usize,
    words: usize,
    rows: usize,
    seen: usize,
}

#[derive(Clone, Copy)]
struct Part<N: Number> {
    code: &'static Code<N>,
    words: u32,
    features: u32,
}

impl<N: Number> Extractor<N> {
    /// For memory of this many `words`.
    #[inline(always)]
    pub fn new(shape: WindowShape, words: usize) -> Result<Self, Error> {
        shape.check::<N>()?;
        Quantity::ArenaWords.within(words, shape.block_words::<N>(), usize::MAX)?;
        let part = |code, words, features| Part {
            code,
            words: words as u32,
            features: features as u32,
        };
        Ok(Self {
            size: shape.size(),
            parts: shape.families().parts(shape.size(), part),
            wanted: shape.families(),
            computed: shape.families(),
            frames: match shape.stride() {
                _ if !shape.families().hears::<N>() => None,
                1 => Some(frames::add),
                _ => Some(frames::add_strided),
            },
            frame_words: shape.frame_words::<N>() as usize,
            features: shape.features(),
            words: shape.block_words::<N>(),
            rows: shape.rows,
            seen: 0,
        })
    }

    /// How much of the front of the memory is its own.
    pub const fn words(&self) -> usize {
        self.words
    }

    pub fn restart(&mut self, rows: usize) -> Result<(), Error> {
        Quantity::Window.within(rows, 1, WindowShape::MAX_ROWS)?;
        (self.rows, self.seen) = (rows, 0);
        Ok(())
    }

    /// Gives a window that was begun too long its true length, which is more than its rows so far. No
    /// family of its may need that length before its last row.
    pub const fn shorten(&mut self, rows: usize) {
        if rows > self.seen {
            self.rows = rows;
        }
    }

    /// The last window's features, until the next row comes.
    pub fn features<'m>(&self, memory: &'m [u32]) -> &'m [N] {
        first(
            bytemuck::try_cast_slice(memory).unwrap_or_default(),
            self.features,
        )
    }

    /// The numbers of a window's memory that [`add`](Self::add) never reads back in a later call.
    #[inline(always)]
    fn idle(&self) -> Range<usize> {
        let per_word = 4 / size_of::<N>();
        if self.frames.is_none() {
            return self.words * per_word..self.words * per_word + MAX_DEFERRED;
        }
        let start = self.features.next_multiple_of(per_word)
            + self.size.channels.next_multiple_of(per_word);
        start..start + frames::scratch_words(self.size) * per_word
    }

    /// Takes whole rows off the front of `readings`, and says whether they ended the window.
    pub fn add(&mut self, memory: &mut [u32], readings: &mut &[N]) -> Result<bool, Error> {
        Quantity::Window.within(self.rows, 1, WindowShape::MAX_ROWS)?;
        let (channels, len) = (self.size.channels, readings.len().min(u32::MAX as usize));
        let given = if len == channels {
            1
        } else {
            divide(len as u32, channels as u32) as usize
        };
        Quantity::Inputs.equal(readings.len(), given * channels)?;
        let count = given.min(self.rows - self.seen);
        let taken = first(readings, count * channels);
        Error::Reading.unless(N::are_sound(taken))?;
        *readings = readings.get(taken.len()..).unwrap_or_default();

        let mut states = first_mut(memory, self.words);
        let features: &mut [N] = carve(&mut states, self.features);
        let origins = carve(&mut states, channels);
        let frame_state = states.split_off_mut(..self.frame_words).unwrap_or_default();
        if self.seen == 0 {
            copy(taken, origins);
            states.fill(0);
            bytemuck::fill_zeroes(features);
            self.computed = self.wanted;
        }
        let mut rest = Block {
            size: self.size,
            readings: taken,
            origins,
            seen: self.seen,
            count,
            rows: self.rows,
        };
        while rest.count > 0 {
            let block = rest.take_until((rest.seen | (RUN_ROWS - 1)) + 1);
            if let Some(add_frames) = self.frames.filter(|_| self.computed.hears::<N>()) {
                add_frames(&block, frame_state, &mut |spectrum| {
                    self.each(states, &mut [], |code, state, _| {
                        code.hear.iter().for_each(|hear| hear(spectrum, state));
                    });
                });
            }
            self.each(states, features, |code, state, features| {
                code.add.iter().for_each(|add| add(&block, state, features));
                if let Some(finish) = code.finish.filter(|_| rest.seen == rest.rows) {
                    finish(&block, state, features);
                }
            });
        }
        self.seen = if rest.seen == self.rows { 0 } else { rest.seen };
        Ok(rest.seen == self.rows)
    }

    /// Hands each family its state and its features.
    #[inline(always)]
    fn each(
        &self,
        mut states: &mut [u32],
        mut features: &mut [N],
        mut call: impl FnMut(&Code<N>, &mut [u32], &mut [N]),
    ) {
        for (part, &family) in self.parts.iter().zip(Family::ALL) {
            let Some(part) = part else { continue };
            let state = states.split_off_mut(..part.words as usize);
            let features = features.split_off_mut(..part.features as usize);
            if self.computed.has(family) {
                call(
                    part.code,
                    state.unwrap_or_default(),
                    features.unwrap_or_default(),
                );
            }
        }
    }
}

impl<N: Number> fmt::Debug for Extractor<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("rows", &self.rows)
            .field("seen", &self.seen)
            .finish_non_exhaustive()
    }
}
