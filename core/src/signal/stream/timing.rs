//! How a stream is cut and smoothed, and so its memory.

use bytemuck::{Pod, Zeroable};

use super::gate::{Channel, Gate};
use super::smoother::Tally;
use crate::error::{Error, Quantity, heed};
use crate::kernels::Number;
use crate::math::{saturated, words};
use crate::signal::{Families, WindowShape};

/// A stream's lengths of time, in rows. `mfld train` fits them to the recordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Timing {
    /// The rule of the gate.
    pub gate: Gate,
    /// The gate looks at this many rows at once: a power of two, up to 512.
    pub block: u32,
    /// It closes after this many quiet rows.
    pub hold: u32,
    /// A movement of fewer rows gets no window.
    pub least: u32,
    /// A window starts so long before the gate opens.
    pub lead: u32,
    /// It ends so long after the movement, but has from `shortest` to `longest` rows.
    pub tail: u32,
    /// The fewest rows in a window.
    pub shortest: u32,
    /// The most rows in a window. A stream keeps this many, unless it is of words.
    pub longest: u32,
    /// From the start of one window to that of the next, while the gate stays open.
    pub hop: u32,
    /// The windows, and not rows, by which another class must get ahead to start a new event.
    pub patience: u32,
}

impl Timing {
    /// For gestures of up to this many `rows`. Each gets one window, from its start.
    pub const fn gestures(rows: usize) -> Self {
        let rows = within(rows, 2, WindowShape::MAX_ROWS);
        // A sixteenth of the rows, from 4 to 512, but at most a quarter of them.
        let most = within(rows as usize / 16, 4, 512);
        let most = if rows.div_ceil(4) < most {
            rows.div_ceil(4)
        } else {
            most
        };
        let block = 1 << (most | 1).ilog2();
        Self {
            gate: Gate::GESTURES,
            block,
            hold: 2 * block,
            least: 2 * block,
            lead: if rows > 2 * block { block } else { 0 },
            tail: 0,
            shortest: rows,
            longest: rows,
            hop: rows,
            patience: 1,
        }
    }

    /// For states that last for many windows of this many `rows`. Those overlap by three quarters.
    pub const fn states(rows: usize) -> Self {
        let timing = Self::gestures(rows);
        Self {
            gate: Gate::STATES,
            hold: timing.longest.div_ceil(2),
            least: timing.longest - timing.block,
            lead: 0,
            ..timing
        }
        .with_hop(timing.longest.div_ceil(4) as usize)
    }

    /// For spoken words, in windows of [this shape](WindowShape::for_words). Each gets one window, which is as
    /// long as itself and has some of the noise on both sides.
    pub const fn words(window: WindowShape) -> Self {
        // About 16 ms.
        let hop = 128 * window.stride() as u32;
        let block = 1 << within(hop as usize, 1, 512).ilog2();
        Self {
            gate: Gate::GESTURES,
            block,
            hold: 12 * hop,
            least: 5 * hop,
            lead: 8 * hop,
            tail: 8 * hop,
            shortest: 16 * hop,
            longest: 96 * hop,
            hop: 96 * hop,
            patience: 1,
        }
    }

    /// That of a model that has none, by whether its recordings were cut into such windows.
    pub const fn default_for(window: WindowShape, is_cut: bool) -> Self {
        if is_cut {
            Self::states(window.rows)
        } else if window.families().bits() == Families::WORDS.bits() {
            Self::words(window)
        } else {
            Self::gestures(window.rows)
        }
    }

    /// The one whose fields are these `words`, as a model file has them.
    pub const fn from_words(words: [u32; Listening::TIMING_WORDS]) -> Self {
        bytemuck::must_cast(words)
    }

    /// With another hop, and the patience to outlast the windows that lie across a change.
    pub const fn with_hop(self, hop: usize) -> Self {
        let hop = within(hop, 1, WindowShape::MAX_ROWS);
        Self {
            hop,
            patience: self.longest.div_ceil(if hop > 1 { hop } else { 1 }),
            ..self
        }
    }

    /// Whether its events are lasting states, which outlast a window's length of doubt.
    pub const fn has_states(&self) -> bool {
        self.gate.0 == Gate::STATES.0
            && self.patience as u64 * self.hop as u64 >= self.longest as u64
    }

    /// Whether a stream can run on it.
    pub const fn is_sound(&self) -> bool {
        const MOST: u32 = WindowShape::MAX_ROWS as u32;
        self.gate.0 <= Gate::GESTURES_AND_REST.0
            && self.block.is_power_of_two()
            && self.block <= 512
            && self.hold >= self.block
            && self.lead.saturating_add(self.block) < self.longest
            && matches!((self.shortest, self.hop, self.patience), (1.., 1.., 1..))
            && self.shortest <= self.longest
            && self.longest <= MOST
    }
}

const fn within(value: usize, least: usize, most: usize) -> u32 {
    (if value < least {
        least
    } else if value > most {
        most
    } else {
        value
    }) as u32
}

/// What a model says of how to follow a stream.
#[derive(Clone, Copy, Debug)]
pub struct Listening<'a> {
    /// If none, the default for its windows.
    pub timing: Option<&'a Timing>,
    /// For each channel, the gate's threshold on the mean distance of a block's readings from the mean
    /// of the block before. There may be none.
    pub thresholds: &'a [f32],
}

impl<'a> Listening<'a> {
    /// That of a model that says nothing.
    pub const DEFAULT: Self = Self {
        timing: None,
        thresholds: &[],
    };
    /// The words of a timing.
    pub const TIMING_WORDS: usize = size_of::<Timing>() / 4;

    /// That in `words`: nothing, or a timing and then any thresholds.
    pub fn of(words: &'a [u32]) -> Self {
        match words.split_first_chunk::<{ Listening::TIMING_WORDS }>() {
            Some((timing, thresholds)) => Self {
                timing: Some(bytemuck::must_cast_ref(timing)),
                thresholds: bytemuck::must_cast_slice(thresholds),
            },
            None => Self::DEFAULT,
        }
    }

    /// The stream of a model whose recordings were, or were not, cut into such windows.
    pub(crate) const fn shape(
        self,
        window: WindowShape,
        is_cut: bool,
        classes: usize,
    ) -> StreamShape<'a> {
        let timing = match self.timing {
            Some(timing) => *timing,
            None => Timing::default_for(window, is_cut),
        };
        StreamShape::new(window, classes, timing).with_thresholds(self.thresholds)
    }
}

/// All that fixes what a [`Stream`](super::Stream) does, and its memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StreamShape<'a> {
    /// Its channels and features.
    pub window: WindowShape,
    /// The most classes that its windows are given.
    pub classes: usize,
    /// How it is cut and smoothed.
    pub timing: Timing,
    /// Those of [`Listening`].
    pub thresholds: &'a [f32],
}

impl<'a> StreamShape<'a> {
    /// A stream with no thresholds.
    pub const fn new(window: WindowShape, classes: usize, timing: Timing) -> Self {
        Self {
            window,
            classes,
            timing,
            thresholds: &[],
        }
    }

    /// Sets [`thresholds`](Self::thresholds).
    pub const fn with_thresholds(self, thresholds: &'a [f32]) -> Self {
        Self { thresholds, ..self }
    }

    /// Checks the limits of the number type, and the timing.
    #[inline]
    pub const fn check<N: Number>(&self) -> Result<(), Error> {
        heed!(self.window.check::<N>());
        heed!(Quantity::Classes.within(self.classes, 0, 256));
        if !self.thresholds.is_empty() {
            heed!(Quantity::Channels.equal(self.thresholds.len(), self.window.channels));
        }
        Error::Setting(Quantity::Timing).unless(self.timing.is_sound())
    }

    /// All the memory that a stream needs. It is `usize::MAX` if the shape fails [`check`](Self::check).
    #[inline]
    pub const fn words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        let channels = self.window.channels as u64;
        saturated(
            self.window.block_words::<N>() as u64
                + words::<Channel<N::Accumulator>>(channels)
                + words::<Tally>(self.classes as u64 + 1)
                + words::<N>(channels * self.kept_rows() as u64),
        )
    }

    /// Whether a window takes its rows while it is still going on. Words need no length before their end, so
    /// they can, unless their windows overlap.
    pub(super) const fn is_eager(&self) -> bool {
        self.window.families().bits() == Families::WORDS.bits()
            && self.timing.hop >= self.timing.longest
    }

    /// An eager stream keeps only the rows that may yet turn out to be in a window.
    pub(super) const fn kept_rows(&self) -> u32 {
        let Timing {
            block,
            hold,
            lead,
            longest,
            ..
        } = self.timing;
        let waiting = (if hold > lead { hold } else { lead }).saturating_add(2 * block + 1);
        if self.is_eager() && waiting < longest {
            waiting
        } else {
            longest
        }
    }
}
