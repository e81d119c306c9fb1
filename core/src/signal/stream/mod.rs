//! Events from rows that never stop: a gate, windows where it is open, and smoothing of their answers.

mod cutter;
mod gate;
mod smoother;
mod timing;

use cutter::{Cutter, Step};
use gate::Channel;
pub use gate::Gate;
pub use smoother::{Event, Vote};
use smoother::{Smoother, Tally};
pub use timing::{Listening, StreamShape, Timing};

use super::{Extractor, Families, WindowShape};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{carve, first};

/// A window that a stream has cut.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cut<'a, N> {
    /// Its first row, counted from 0 at the start of the stream.
    pub start: u64,
    /// The number of its rows.
    pub rows: usize,
    /// Its features.
    pub features: &'a [N],
    /// Whether it is of a lasting state, whose event has many windows.
    pub is_one_of_many: bool,
}

/// Finds gestures and lasting states in a sensor's rows.
///
/// It keeps the last window of rows, or for words a fifth of a second. While its gate is closed, a row costs a few additions. Each window
/// that it cuts goes to a closure, which classifies it, or teaches it to a learner.
/// [`Model::listen`](crate::Model::listen) is the usual one.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Stream, StreamShape, Timing, Vote, WindowShape};
///
/// const SHAPE: StreamShape = StreamShape::new(WindowShape::new(1, 64), 2, Timing::gestures(64));
/// let mut memory = Arena::<{ SHAPE.words::<i16>() }>::new();
/// let mut stream = Stream::<i16>::new(SHAPE, &mut memory)?;
/// let mut events = 0;
/// for row in 0..400 {
///     let reading = if (200..240).contains(&row) { 900 * (row % 2) } else { row % 3 };
///     let event = stream.push(&[reading], |cut| {
///         let class = Some(u8::from(cut.features[3] > 500)); // The largest reading.
///         Ok(Vote { class, probability: 1.0, ..Vote::NONE })
///     })?;
///     if let Some(event) = event {
///         assert_eq!((event.start, event.end, event.class), (200, 243, 1));
///         events += 1;
///     }
/// }
/// assert_eq!(events, 1);
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream<'a, N: Number> {
    listener: Listener<N>,
    memory: &'a mut [u32],
}

impl<'a, N: Number> Stream<'a, N> {
    /// A stream at its row 0. `memory` needs [`StreamShape::words`] words, and may hold anything.
    // Inlined, so that a constant shape mentions only its own families.
    #[inline(always)]
    pub fn new(shape: StreamShape<'_>, memory: &'a mut [u32]) -> Result<Self, Error> {
        Ok(Self {
            listener: Listener::new(&shape, memory)?,
            memory,
        })
    }

    /// Takes one reading of each channel, and gives any event that has just ended. At most one window
    /// goes to `judge`. If that fails, the row still counts, and the window has no vote.
    pub fn push(
        &mut self,
        readings: &[N],
        mut judge: impl FnMut(Cut<'_, N>) -> Result<Vote, Error>,
    ) -> Result<Option<Event>, Error> {
        self.listener.push(self.memory, readings, &mut judge)
    }

    /// Ends whatever is going on, as at the end of a recording. Call it until it gives no event.
    pub fn finish(
        &mut self,
        mut judge: impl FnMut(Cut<'_, N>) -> Result<Vote, Error>,
    ) -> Result<Option<Event>, Error> {
        self.listener.finish(self.memory, &mut judge)
    }

    /// Sets the families that are [computed](crate::field::Window::compute_only). A learner that follows the
    /// stream does this itself.
    pub const fn compute_only(&mut self, families: Families) {
        self.listener.compute_only(families);
    }

    /// The event that is going on, up to the last row. Its class may still change.
    pub fn current(&mut self) -> Option<Event> {
        let Listener {
            smoother, cutter, ..
        } = self.listener;
        smoother.current(self.listener.carved(self.memory).totals, cutter.now)
    }
}

type Judge<'a, N> = dyn FnMut(Cut<'_, N>) -> Result<Vote, Error> + 'a;

/// A stream without its memory, which each call is lent.
#[derive(Clone, Copy, Debug)]
pub struct Listener<N: Number> {
    extractor: Extractor<N>,
    timing: Timing,
    channels: usize,
    classes: usize,
    kept_rows: usize,
    is_eager: bool,
    /// The rows that the extractor has of a window that is still going on.
    fed: (u64, u64),
    /// Where in the ring the next row goes, in readings.
    head: usize,
    cutter: Cutter,
    smoother: Smoother,
}

struct Memory<'a, N: Number> {
    window: &'a mut [u32],
    gate: &'a mut [Channel<N::Accumulator>],
    totals: &'a mut [Tally],
    ring: &'a mut [N],
}

impl<N: Number> Listener<N> {
    #[inline(always)]
    pub fn new(shape: &StreamShape<'_>, memory: &mut [u32]) -> Result<Self, Error> {
        shape.check::<N>()?;
        Quantity::ArenaWords.within(memory.len(), shape.words::<N>(), usize::MAX)?;
        let listener = Self {
            extractor: Extractor::new(shape.window, memory.len())?,
            timing: shape.timing,
            channels: shape.window.channels,
            classes: shape.classes,
            kept_rows: shape.kept_rows() as usize,
            is_eager: shape.is_eager(),
            fed: (0, 0),
            head: 0,
            cutter: Cutter::default(),
            smoother: Smoother::default(),
        };
        let mut thresholds = shape.thresholds.iter().copied();
        let block_log2 = shape.timing.block.trailing_zeros();
        listener
            .carved(memory)
            .gate
            .fill_with(|| gate::channel(thresholds.next().unwrap_or(0.0), block_log2));
        Ok(listener)
    }

    pub const fn compute_only(&mut self, families: Families) {
        // An eager window may have begun before it is known what it is for.
        if !self.is_eager {
            self.extractor.wanted = families;
        }
    }

    #[inline(always)]
    fn carved<'m>(&self, mut memory: &'m mut [u32]) -> Memory<'m, N> {
        Memory {
            window: memory
                .split_off_mut(..self.extractor.words())
                .unwrap_or_default(),
            gate: carve(&mut memory, self.channels),
            totals: carve(&mut memory, self.classes + 1),
            ring: carve(&mut memory, self.channels * self.kept_rows),
        }
    }

    pub fn push(
        &mut self,
        memory: &mut [u32],
        readings: &[N],
        judge: &mut Judge<'_, N>,
    ) -> Result<Option<Event>, Error> {
        Quantity::Channels.equal(readings.len(), self.channels)?;
        Error::Reading.unless(readings.iter().all(|reading| reading.is_sound()))?;
        let (Memory { gate, ring, .. }, now) = (self.carved(memory), self.cutter.now);
        let places = ring.get_mut(self.head..).unwrap_or_default();
        // In one loop, since a copy on its own becomes a call that costs more than all the rest.
        for ((channel, place), &reading) in gate.iter_mut().zip(places).zip(readings) {
            *place = reading;
            gate::add(channel, reading, now == 0);
        }
        self.head += self.channels;
        if self.head >= ring.len() {
            self.head = 0;
        }
        let ends_block = (now as u32).wrapping_add(1) & self.timing.block.wrapping_sub(1) == 0;
        let moved = ends_block && {
            let log2 = self.timing.block.trailing_zeros();
            gate::end_block::<N>(gate, self.timing.gate, log2, now.wrapping_shr(log2))
        };
        let event = match self.cutter.advance(&self.timing, moved) {
            Some(step) => self.take(step, memory, judge),
            None => Ok(None),
        };
        if ends_block && self.is_eager {
            // A window's last row is what ends it, so one is held back.
            let (start, end) = self.cutter.upcoming(&self.timing);
            self.feed(memory, start, end.saturating_sub(1), WindowShape::MAX_ROWS)?;
        }
        event
    }

    /// Hands the extractor its rows up to `end`, of a window that has this `start` and this many `rows`.
    #[inline(never)]
    fn feed(&mut self, memory: &mut [u32], start: u64, end: u64, rows: usize) -> Result<(), Error> {
        if end <= start {
            return Ok(());
        }
        if self.fed.0 != start || self.fed.1 <= start {
            self.extractor.restart(rows)?;
            self.fed = (start, start);
        }
        self.extractor.shorten(rows);
        let (Memory { window, ring, .. }, from) = (self.carved(memory), self.fed.1);
        let (newer, older) = ring.split_at_checked(self.head).unwrap_or_default();
        let mut skipped =
            (ring.len()).saturating_sub((self.cutter.now - from) as usize * self.channels);
        let mut left = end.saturating_sub(from) as usize * self.channels;
        for part in [older, newer] {
            let mut readings = first(part.get(skipped..).unwrap_or_default(), left);
            (skipped, left) = (skipped.saturating_sub(part.len()), left - readings.len());
            if !readings.is_empty() {
                self.extractor.add(window, &mut readings)?;
            }
        }
        self.fed.1 = end.max(from);
        Ok(())
    }

    pub fn finish(
        &mut self,
        memory: &mut [u32],
        judge: &mut Judge<'_, N>,
    ) -> Result<Option<Event>, Error> {
        loop {
            let step = self.cutter.finish(&self.timing);
            let event = self.take(step, memory, judge)?;
            if event.is_some() || matches!(step, Step::End(_)) {
                return Ok(event);
            }
        }
    }

    #[inline(never)]
    fn take(
        &mut self,
        step: Step,
        memory: &mut [u32],
        judge: &mut Judge<'_, N>,
    ) -> Result<Option<Event>, Error> {
        let (start, rows, since) = match step {
            Step::Window { start, rows, since } => (start, rows, since),
            Step::End(end) => {
                let event = self.smoother.current(self.carved(memory).totals, end);
                self.smoother.clear();
                return Ok(event);
            }
        };
        self.feed(memory, start, start + u64::from(rows), rows as usize)?;
        self.fed = (0, 0);
        let Memory { window, totals, .. } = self.carved(memory);
        let vote = judge(Cut {
            start,
            rows: rows as usize,
            features: self.extractor.features(window),
            is_one_of_many: self.timing.has_states(),
        })?;
        // Of windows that overlap, each speaks for the hop in its middle.
        let row = start + u64::from(rows.saturating_sub(self.timing.hop) / 2);
        Ok(self
            .smoother
            .vote(totals, self.timing.patience, vote, since, row))
    }
}
