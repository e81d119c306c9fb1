//! Events from rows that never stop. The stream cuts windows, and a learner's answers vote on them.

use core::any::Any;
use core::ffi::c_void;

use mfld::Number;
use mfld::field::{self, TaskKind, Timing, WindowShape};

use crate::families::{self, MFLD_STATISTICS};
use crate::handle::{self, Handle};
use crate::learner::{Learner, MFLD_NONE};
use crate::pointer;
use crate::task::{AnyLearner, Reading, TypedLearner};
use crate::timing::StreamShape;
use mfld::c::{Result, Status};

/// Finds gestures and lasting states in a sensor's rows, and has a learner classify or learn them.
#[repr(C)]
pub struct Stream {
    alignment: u64,
    opaque: [usize; 104],
}

/// The label of an event that is a detector's alarm.
pub const MFLD_ANOMALY: i32 = 255;
const _: () = assert!(MFLD_ANOMALY == field::Event::ANOMALY as i32);

/// A gesture, a time in one state, or an alarm.
#[repr(C)]
pub struct Event {
    /// Its first row, counted from 0 at the start of the stream.
    pub start: u64,
    /// Its last row.
    pub end: u64,
    /// Its class, MFLD_ANOMALY, or MFLD_NONE if there is no event.
    pub label: i32,
    /// The mean probability of that class. A window that was given another counts as 0.
    pub probability: f32,
    /// The mean strangeness of the windows that were given that class, where 1 is the limit.
    pub strangeness: f32,
    /// For an alarm, the feature that lay farthest out in its strangest window. Otherwise it is MFLD_NONE.
    pub cause: i32,
}

impl From<Option<field::Event>> for Event {
    fn from(event: Option<field::Event>) -> Self {
        Self {
            start: event.map_or(0, |event| event.start),
            end: event.map_or(0, |event| event.end),
            label: event.map_or(MFLD_NONE, |event| event.class.into()),
            probability: event.map_or(0.0, |event| event.probability),
            strangeness: event.map_or(0.0, |event| event.strangeness),
            cause: event
                .and_then(|event| event.cause)
                .map_or(MFLD_NONE, i32::from),
        }
    }
}

impl Handle for Stream {
    type Object = dyn AnyStream;
    const MARK: u32 = u32::from_le_bytes(*b"Stm1");
}

pub struct Follower<N: Number> {
    pub stream: field::Stream<'static, N>,
    window: WindowShape,
    classes: usize,
}

/// Starts a stream at its row 0. `memory` needs MFLD_STREAM_BYTES() and may hold anything. It links
/// every family of features.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_init_f32(
    stream: *mut Stream,
    shape: *const StreamShape,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `stream`; *counts* for `shape`; *loans* for `memory`.
    unsafe { init::<f32, true>(stream, shape, memory, bytes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_init_i16(
    stream: *mut Stream,
    shape: *const StreamShape,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `stream`; *counts* for `shape`; *loans* for `memory`.
    unsafe { init::<i16, true>(stream, shape, memory, bytes) }
}

/// The same for a shape that has only MFLD_STATISTICS. It links no other family.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_init_statistics_f32(
    stream: *mut Stream,
    shape: *const StreamShape,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `stream`; *counts* for `shape`; *loans* for `memory`.
    unsafe { init::<f32, false>(stream, shape, memory, bytes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_init_statistics_i16(
    stream: *mut Stream,
    shape: *const StreamShape,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `stream`; *counts* for `shape`; *loans* for `memory`.
    unsafe { init::<i16, false>(stream, shape, memory, bytes) }
}

unsafe fn init<N: Reading, const ANY_FAMILY: bool>(
    stream: *mut Stream,
    shape: *const StreamShape,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `stream`; *counts* for `shape`; *loans* for `memory`.
    unsafe {
        handle::fill(
            stream,
            |stream| stream,
            || {
                let given = pointer::value(shape)?;
                let window = if ANY_FAMILY {
                    families::shape(given.families, given.channels, given.window_rows)?
                } else if given.families <= MFLD_STATISTICS {
                    WindowShape::new(given.channels, given.window_rows)
                } else {
                    return Err(Status::BadShape);
                };
                let mut shape = field::StreamShape::new(window, given.classes, given.timing.into());
                shape.check::<N>()?;
                if !given.thresholds.is_null() {
                    shape.thresholds = pointer::values(given.thresholds, given.channels)?;
                }
                // By their bits, so that i16 links no floating-point routine.
                if (shape.thresholds.iter())
                    .any(|threshold| threshold.to_bits() > f32::MAX.to_bits())
                {
                    return Err(Status::BadSettings);
                }
                let memory = pointer::memory(memory, bytes, shape.words::<N>())?;
                Ok(Follower {
                    stream: field::Stream::<N>::new(shape, memory)?,
                    window,
                    classes: given.classes,
                })
            },
        )
    }
}

/// Takes one reading of each channel, and gives any event that has just ended. The learner classifies
/// at most one window. It must have the stream's channels and features, and no more classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_push_f32(
    stream: *mut Stream,
    learner: *mut Learner,
    readings: *const f32,
    channels: usize,
    event: *mut Event,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `event`; *overlap*.
    unsafe { push::<f32>(stream, learner, readings, channels, event) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_push_i16(
    stream: *mut Stream,
    learner: *mut Learner,
    readings: *const i16,
    channels: usize,
    event: *mut Event,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `event`; *overlap*.
    unsafe { push::<i16>(stream, learner, readings, channels, event) }
}

unsafe fn push<N: Reading>(
    stream: *mut Stream,
    learner: *mut Learner,
    readings: *const N,
    channels: usize,
    event: *mut Event,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `event`; *overlap*.
    unsafe {
        handle::with_both(stream, learner, |stream, learner| {
            let follower: &mut Follower<N> = handle::typed(stream)?;
            let (learner, event) = (follower.partner(learner)?, pointer::output(event)?);
            let readings = pointer::values(readings, channels)?;
            follower.stream.compute_only(learner.families());
            event.write(
                follower
                    .stream
                    .push(readings, |cut| learner.judge(cut))?
                    .into(),
            );
            Ok(())
        })
    }
}

/// Ends whatever is going on, as at the end of a recording. Call it until it gives no event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_finish(
    stream: *mut Stream,
    learner: *mut Learner,
    event: *mut Event,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `event`; *overlap*.
    unsafe {
        handle::with_both(stream, learner, |stream, learner| {
            pointer::output(event)?.write(stream.finish(learner)?.into());
            Ok(())
        })
    }
}

/// Gives the event that is going on, up to the last row. Its class may still change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_get_current(stream: *mut Stream, event: *mut Event) -> Status {
    // SAFETY: *handles* for `stream`; *counts* for `event`; *overlap*.
    unsafe {
        handle::with(stream, |stream| {
            pointer::output(event)?.write(stream.current().into());
            Ok(())
        })
    }
}

/// Zeroes the handle, and gives back its memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_release(stream: *mut Stream) -> Status {
    // SAFETY: *handles* for `stream`.
    unsafe { handle::release(stream) }
}

/// Gives the shape of a stream for a learner of windows: a loaded model's timing and thresholds, or else
/// a timing for a classifier's gestures or another task's lasting states. The thresholds lie in the learner's memory, until the next call on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_get_stream_shape_f32(
    learner: *mut Learner,
    shape: *mut StreamShape,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `shape`; *overlap*.
    unsafe { get_shape::<f32>(learner, shape) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_get_stream_shape_i16(
    learner: *mut Learner,
    shape: *mut StreamShape,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `shape`; *overlap*.
    unsafe { get_shape::<i16>(learner, shape) }
}

unsafe fn get_shape<N: Reading>(learner: *mut Learner, shape: *mut StreamShape) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `shape`; *overlap*.
    unsafe {
        handle::with(learner, |any| {
            let has_states = any.task() != TaskKind::Classes;
            let learner = N::typed(any)?;
            let (window, classes) = learner.window();
            let window = (window.filter(|window| window.rows > 0)).ok_or(Status::BadShape)?;
            let blank =
                field::StreamShape::new(window, classes, Timing::default_for(window, has_states));
            let found = learner.model().ok().and_then(|model| model.stream());
            pointer::output(shape)?.write(StreamShape {
                classes,
                ..found.unwrap_or(blank).into()
            });
            Ok(())
        })
    }
}

impl<N: Reading> Follower<N> {
    /// The learner, if it suits this stream.
    pub fn partner<'a>(
        &self,
        learner: &'a mut dyn AnyLearner,
    ) -> Result<&'a mut dyn TypedLearner<N>> {
        let has_more_classes =
            u8::try_from(self.classes).is_ok_and(|past| learner.name(past).is_some());
        let learner = N::typed(learner)?;
        let features = |window: WindowShape| (window.channels, window.code());
        let suits = learner.window().0.map(features) == Some(features(self.window));
        (suits && !has_more_classes)
            .then_some(learner)
            .ok_or(Status::OtherModel)
    }
}

pub trait AnyStream: Any {
    fn finish(&mut self, learner: &mut dyn AnyLearner) -> Result<Option<field::Event>>;
    fn current(&mut self) -> Option<field::Event>;
}

impl<N: Reading> AnyStream for Follower<N> {
    fn finish(&mut self, learner: &mut dyn AnyLearner) -> Result<Option<field::Event>> {
        let learner = self.partner(learner)?;
        Ok(self.stream.finish(|cut| learner.judge(cut))?)
    }

    fn current(&mut self) -> Option<field::Event> {
        self.stream.current()
    }
}
