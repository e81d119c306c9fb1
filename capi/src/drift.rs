//! Which inputs make an example strange, and which have drifted.

use core::ffi::c_void;

use mfld::field::Monitor;

use crate::handle;
use crate::learner::{Answer, Learner};
use crate::pointer;
use crate::task::Reading;
use mfld::c::Status;

/// What a monitor makes of the examples so far.
#[repr(C)]
pub struct Drift {
    /// The number of inputs that have drifted.
    pub drifted: usize,
    /// The input that has moved most.
    pub worst: usize,
    /// How far, in 256ths of the level past which it counts.
    pub level: u32,
}

/// Classifies an example, and shows it to a monitor of drift. `monitor` is MFLD_MONITOR_BYTES() of memory
/// that starts as zeros. Zero it again after teaching.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_watch_f32(
    learner: *mut Learner,
    example: *const f32,
    inputs: usize,
    monitor: *mut c_void,
    bytes: usize,
    answer: *mut Answer,
    drift: *mut Drift,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example`, `monitor`, `answer` and `drift`; *overlap*.
    unsafe { watch::<f32>(learner, example, inputs, monitor, bytes, answer, drift) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_watch_i16(
    learner: *mut Learner,
    example: *const i16,
    inputs: usize,
    monitor: *mut c_void,
    bytes: usize,
    answer: *mut Answer,
    drift: *mut Drift,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example`, `monitor`, `answer` and `drift`; *overlap*.
    unsafe { watch::<i16>(learner, example, inputs, monitor, bytes, answer, drift) }
}

unsafe fn watch<N: Reading>(
    learner: *mut Learner,
    example: *const N,
    inputs: usize,
    monitor: *mut c_void,
    bytes: usize,
    answer: *mut Answer,
    drift: *mut Drift,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example`, `monitor`, `answer` and `drift`; *overlap*.
    unsafe {
        handle::with(learner, |any| {
            let learner = N::typed(any)?;
            let (answer, drift) = (pointer::output(answer)?, pointer::output(drift)?);
            let example = pointer::values(example, inputs)?;
            let mut monitor = Monitor::resume(pointer::kept_memory(
                monitor,
                bytes,
                Monitor::words(inputs),
            )?);
            let found = learner.predict(example)?;
            monitor.observe(&learner.model()?.known, found.best, example)?;
            answer.write(found.into());
            let (worst, level) = monitor
                .levels()
                .enumerate()
                .max_by_key(|&(_, level)| level)
                .unwrap_or_default();
            drift.write(Drift {
                drifted: monitor.drifted().count(),
                worst,
                level,
            });
            Ok(())
        })
    }
}

/// Gives the input in which an example lies farthest from what the learner knows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_strangest_f32(
    learner: *mut Learner,
    example: *const f32,
    inputs: usize,
    input: *mut usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example` and `input`; *overlap*.
    unsafe { strangest::<f32>(learner, example, inputs, input) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_strangest_i16(
    learner: *mut Learner,
    example: *const i16,
    inputs: usize,
    input: *mut usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example` and `input`; *overlap*.
    unsafe { strangest::<i16>(learner, example, inputs, input) }
}

unsafe fn strangest<N: Reading>(
    learner: *mut Learner,
    example: *const N,
    inputs: usize,
    input: *mut usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example` and `input`; *overlap*.
    unsafe {
        handle::with(learner, |any| {
            let learner = N::typed(any)?;
            let (input, example) = (pointer::output(input)?, pointer::values(example, inputs)?);
            let class = learner.predict(example)?.best;
            input.write(
                learner
                    .model()?
                    .known
                    .strangest(class, example)
                    .unwrap_or(0),
            );
            Ok(())
        })
    }
}
