//! The windows that a stream cuts, one by one: as examples to teach, or for a gauge to estimate.

use core::ffi::c_char;

use mfld::field::{Families, Vote};

use crate::gauge::{Estimate, write_estimates};
use crate::handle;
use crate::learner::Learner;
use crate::pointer;
use crate::stream::{Follower, Stream};
use crate::task::{AnyLearner, Label, Reading};
use mfld::c::{Result, Status};

/// Takes a row as `push` does, but teaches any window that it cuts as an example of the class `name`,
/// and sets `*taught` to 1 or 0. If the learner refuses the example, the row has still been taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_teach_f32(
    stream: *mut Stream,
    learner: *mut Learner,
    name: *const c_char,
    readings: *const f32,
    channels: usize,
    taught: *mut usize,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `taught`; *names* for `name`;
    // *overlap*.
    unsafe {
        teach(
            stream,
            learner,
            pointer::optional_name(name).map(Label::Name),
            readings,
            channels,
            taught,
        )
    }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_teach_i16(
    stream: *mut Stream,
    learner: *mut Learner,
    name: *const c_char,
    readings: *const i16,
    channels: usize,
    taught: *mut usize,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `taught`; *names* for `name`;
    // *overlap*.
    unsafe {
        teach(
            stream,
            learner,
            pointer::optional_name(name).map(Label::Name),
            readings,
            channels,
            taught,
        )
    }
}

/// The same for a gauge: any window is a reference, with a true value for each of the `outputs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_teach_values_f32(
    stream: *mut Stream,
    gauge: *mut Learner,
    values: *const f32,
    outputs: usize,
    readings: *const f32,
    channels: usize,
    taught: *mut usize,
) -> Status {
    // SAFETY: *handles* for `stream` and `gauge`; *counts* for `values`, `readings` and `taught`; *overlap*.
    unsafe {
        teach(
            stream,
            gauge,
            pointer::values(values, outputs).map(Label::Values),
            readings,
            channels,
            taught,
        )
    }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_teach_values_i16(
    stream: *mut Stream,
    gauge: *mut Learner,
    values: *const f32,
    outputs: usize,
    readings: *const i16,
    channels: usize,
    taught: *mut usize,
) -> Status {
    // SAFETY: *handles* for `stream` and `gauge`; *counts* for `values`, `readings` and `taught`; *overlap*.
    unsafe {
        teach(
            stream,
            gauge,
            pointer::values(values, outputs).map(Label::Values),
            readings,
            channels,
            taught,
        )
    }
}

/// Takes a row as `push` does. If that ends a window, fills an estimate for each of a gauge's `outputs`.
/// It sets `*estimated` to 1 or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_estimate_f32(
    stream: *mut Stream,
    gauge: *mut Learner,
    readings: *const f32,
    channels: usize,
    estimates: *mut Estimate,
    outputs: usize,
    estimated: *mut usize,
) -> Status {
    // SAFETY: *handles* for `stream` and `gauge`; *counts* for `readings`, `estimates` and `estimated`; *overlap*.
    unsafe {
        with_window(
            stream,
            gauge,
            readings,
            channels,
            estimated,
            |gauge, features| {
                write_estimates(gauge, features, pointer::outputs(estimates, outputs)?)
            },
        )
    }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_stream_estimate_i16(
    stream: *mut Stream,
    gauge: *mut Learner,
    readings: *const i16,
    channels: usize,
    estimates: *mut Estimate,
    outputs: usize,
    estimated: *mut usize,
) -> Status {
    // SAFETY: *handles* for `stream` and `gauge`; *counts* for `readings`, `estimates` and `estimated`; *overlap*.
    unsafe {
        with_window(
            stream,
            gauge,
            readings,
            channels,
            estimated,
            |gauge, features| {
                write_estimates(gauge, features, pointer::outputs(estimates, outputs)?)
            },
        )
    }
}

unsafe fn teach<N: Reading>(
    stream: *mut Stream,
    learner: *mut Learner,
    label: Result<Label<'_>>,
    readings: *const N,
    channels: usize,
    taught: *mut usize,
) -> Status {
    let label = match label {
        Ok(label) => label,
        Err(refusal) => return refusal,
    };
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `taught`; *overlap*.
    unsafe {
        with_window(
            stream,
            learner,
            readings,
            channels,
            taught,
            |learner, features| N::typed(learner)?.teach(label, features),
        )
    }
}

/// Adds a row to the stream, hands any window that it ends to `take`, and counts that in `taken`.
unsafe fn with_window<N: Reading>(
    stream: *mut Stream,
    learner: *mut Learner,
    readings: *const N,
    channels: usize,
    taken: *mut usize,
    mut take: impl FnMut(&mut dyn AnyLearner, &[N]) -> Result,
) -> Status {
    // SAFETY: *handles* for `stream` and `learner`; *counts* for `readings` and `taken`; *overlap*.
    unsafe {
        handle::with_both(stream, learner, |stream, learner| {
            let follower: &mut Follower<N> = handle::typed(stream)?;
            follower.partner(learner)?;
            follower
                .stream
                .compute_only(Families::ALL.and(Families::WORDS));
            let (taken, mut outcome) = (pointer::output(taken)?, None);
            follower
                .stream
                .push(pointer::values(readings, channels)?, |cut| {
                    outcome = Some(take(learner, cut.features));
                    Ok(Vote::NONE)
                })?;
            taken.write(outcome.transpose()?.is_some().into());
            Ok(())
        })
    }
}
