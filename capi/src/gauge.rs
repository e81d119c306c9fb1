//! The calls that only a gauge has: it is taught true values, and answers with estimates.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use mfld::field::{self, TaskKind, Values};

use crate::handle;
use crate::learner::{self, Learner};
use crate::pointer;
use crate::settings::Plan;
use crate::task::{AnyLearner, Label, Reading};
use mfld::c::{Result, Status};

/// A quantity, and the interval that holds the true one nine times in ten.
#[repr(C)]
pub struct Estimate {
    pub value: f32,
    pub low: f32,
    pub high: f32,
    /// The row's distance from what was learned. Past 1, the interval is only a guess.
    pub strangeness: f32,
}

/// Starts a gauge that knows nothing: a learner that is given rows whose true values are known. The plan's
/// `classes` are its outputs, and its `examples` its most references. `memory` needs MFLD_GAUGE_BYTES() and
/// may hold anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_init_f32(
    gauge: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `plan`; *loans* for `memory`.
    unsafe { learner::init::<f32, Values>(gauge, plan, memory, bytes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_init_i16(
    gauge: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `plan`; *loans* for `memory`.
    unsafe { learner::init::<i16, Values>(gauge, plan, memory, bytes) }
}

/// Stores a row of `count` readings, with a true value for each of the `outputs`. A full store drops its oldest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_teach_f32(
    gauge: *mut Learner,
    readings: *const f32,
    count: usize,
    values: *const f32,
    outputs: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `readings` and `values`.
    unsafe { teach(gauge, readings, count, values, outputs) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_teach_i16(
    gauge: *mut Learner,
    readings: *const i16,
    count: usize,
    values: *const f32,
    outputs: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `readings` and `values`.
    unsafe { teach(gauge, readings, count, values, outputs) }
}

unsafe fn teach<N: Reading>(
    gauge: *mut Learner,
    readings: *const N,
    count: usize,
    values: *const f32,
    outputs: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `readings` and `values`.
    unsafe {
        handle::with(gauge, |any| {
            let values = Label::Values(pointer::values(values, outputs)?);
            N::typed(any)?.teach(values, pointer::values(readings, count)?)
        })
    }
}

/// The same as mfld_learner_work(), and `left`, unless it is NULL, gets the calls that remain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_work(gauge: *mut Learner, left: *mut u32) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `left`; *overlap*.
    unsafe {
        handle::with(gauge, |gauge| {
            let (place, outcome) = (pointer::optional(left)?, gauge.work());
            if let Some(place) = place {
                place.write(gauge.info().work_left);
            }
            outcome.map(drop)
        })
    }
}

/// Fills an estimate for each of the `outputs`, from a row of `count` readings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_estimate_f32(
    gauge: *mut Learner,
    readings: *const f32,
    count: usize,
    estimates: *mut Estimate,
    outputs: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `readings` and `estimates`; *overlap*.
    unsafe { estimate(gauge, readings, count, estimates, outputs) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_estimate_i16(
    gauge: *mut Learner,
    readings: *const i16,
    count: usize,
    estimates: *mut Estimate,
    outputs: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `readings` and `estimates`; *overlap*.
    unsafe { estimate(gauge, readings, count, estimates, outputs) }
}

unsafe fn estimate<N: Reading>(
    gauge: *mut Learner,
    readings: *const N,
    count: usize,
    estimates: *mut Estimate,
    outputs: usize,
) -> Status {
    // SAFETY: *handles* for `gauge`; *counts* for `readings` and `estimates`; *overlap*.
    unsafe {
        handle::with(gauge, |any| {
            let example = pointer::values(readings, count)?;
            write_estimates(any, example, pointer::outputs(estimates, outputs)?)
        })
    }
}

/// Drops every reference, and so goes back to the factory model, or to knowing nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_gauge_forget(gauge: *mut Learner) -> Status {
    // SAFETY: *handles* for `gauge`.
    unsafe { handle::with(gauge, |gauge| gauge.forget("")) }
}

/// Fills a place for each of a gauge's outputs.
pub fn write_estimates<N: Reading>(
    learner: &mut dyn AnyLearner,
    example: &[N],
    places: &mut [MaybeUninit<Estimate>],
) -> Result {
    if learner.task() != TaskKind::Values {
        return Err(Status::Uninitialized);
    }
    let gauge: &mut field::Gauge<'_, N> = handle::typed(learner)?;
    if places.len() != gauge.outputs().len() {
        return Err(Status::WrongLength);
    }
    let found = gauge.estimate(example)?;
    for (place, own) in places.iter_mut().zip(found.iter()) {
        place.write(Estimate {
            value: own.value,
            low: own.low,
            high: own.high,
            strangeness: found.strangeness(),
        });
    }
    Ok(())
}
