//! How a stream is cut and smoothed, as structs in which any bits are valid.

use core::ptr;

use mfld::field::{self, Gate};

/// For lasting states: open while every channel moves at least as much as its threshold.
pub const MFLD_GATE_STATES: u32 = 0;
/// For gestures: open while any channel moves more than any threshold of its, and well above the
/// quietest that the stream has lately been.
pub const MFLD_GATE_GESTURES: u32 = 1;
/// The same where stillness is a class, so that the time between gestures is classified too.
pub const MFLD_GATE_GESTURES_AND_REST: u32 = 2;
const _: () = assert!(
    MFLD_GATE_STATES == Gate::STATES.0
        && MFLD_GATE_GESTURES == Gate::GESTURES.0
        && MFLD_GATE_GESTURES_AND_REST == Gate::GESTURES_AND_REST.0
);

/// A stream's lengths of time, in rows.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Timing {
    /// One of MFLD_GATE_*.
    pub gate: u32,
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
    pub shortest: u32,
    /// A stream keeps this many rows.
    pub longest: u32,
    /// From the start of one window to that of the next, while the gate stays open.
    pub hop: u32,
    /// The windows, and not rows, by which another class must get ahead to start a new event.
    pub patience: u32,
}

macro_rules! conversion {
    ($from:ty => $to:ty, $gate:expr) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                Self {
                    gate: $gate(from.gate),
                    block: from.block,
                    hold: from.hold,
                    least: from.least,
                    lead: from.lead,
                    tail: from.tail,
                    shortest: from.shortest,
                    longest: from.longest,
                    hop: from.hop,
                    patience: from.patience,
                }
            }
        }
    };
}
conversion!(Timing => field::Timing, Gate);
conversion!(field::Timing => Timing, |gate: Gate| gate.0);

/// For gestures of up to this many rows. Each gets one window, from its start.
#[unsafe(no_mangle)]
pub extern "C" fn mfld_gesture_timing(rows: usize) -> Timing {
    field::Timing::gestures(rows).into()
}

/// For states that last for many windows of this many rows. Those overlap by three quarters.
#[unsafe(no_mangle)]
pub extern "C" fn mfld_state_timing(rows: usize) -> Timing {
    field::Timing::states(rows).into()
}

/// For MFLD_WORDS, from a microphone that gives this many rows in a second.
#[unsafe(no_mangle)]
pub extern "C" fn mfld_word_timing(rate: u32) -> Timing {
    field::Timing::words(field::WindowShape::for_words(rate)).into()
}

/// All that fixes what a stream does, and its memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct StreamShape {
    /// As in the learner's plan.
    pub families: u32,
    pub channels: usize,
    /// The usual rows in a window, which size the features.
    pub window_rows: usize,
    /// The most classes.
    pub classes: usize,
    pub timing: Timing,
    /// NULL, or for each channel the gate's threshold on the mean distance of a block's readings from
    /// the mean of the block before. Only `init` reads them.
    pub thresholds: *const f32,
}

impl From<field::StreamShape<'_>> for StreamShape {
    fn from(from: field::StreamShape<'_>) -> Self {
        Self {
            families: crate::families::of(from.window),
            channels: from.window.channels,
            window_rows: from.window.rows,
            classes: from.classes,
            timing: from.timing.into(),
            thresholds: from
                .thresholds
                .first()
                .map_or(ptr::null(), |_| from.thresholds.as_ptr()),
        }
    }
}
