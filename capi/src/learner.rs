//! The learner that is taught in the field. One handle and these calls serve every task, and only `init`
//! chooses among them.

use core::ffi::{c_char, c_void};

use mfld::field::{self, Classes, MAX_CLASS_NAME_BYTES, Normal};

use crate::handle::{self, Handle};
use crate::model::{self, Write};
use crate::pointer;
use crate::settings::Plan;
use crate::task::{AnyLearner, Label, LearnerInfo, Reading, Started};
use mfld::c::Status;

/// The class of an example that is like none that was taught.
pub const MFLD_NONE: i32 = -1;

/// A classifier, a gauge or a detector that is taught one example at a time.
#[repr(C)]
pub struct Learner {
    alignment: u64,
    opaque: [usize; 160],
}

/// What a learner makes of an example.
#[repr(C)]
pub struct Answer {
    /// The class, or MFLD_NONE.
    pub label: i32,
    /// The most probable class, however strange the example is.
    pub best: u8,
    /// Its probability.
    pub probability: f32,
    /// The example's distance from that class, where 1 is the limit of what is known.
    pub strangeness: f32,
}

impl From<mfld::Answer> for Answer {
    fn from(found: mfld::Answer) -> Self {
        Self {
            label: found.class().map_or(MFLD_NONE, i32::from),
            best: found.best,
            probability: found.probability,
            strangeness: found.strangeness,
        }
    }
}

/// A class's name in UTF-8, ending in a zero.
#[repr(C)]
pub struct Name {
    pub text: [c_char; 33],
}

impl Handle for Learner {
    type Object = dyn AnyLearner;
    const MARK: u32 = u32::from_le_bytes(*b"Lrn1");
}

/// Starts a classifier that knows nothing. `memory` needs MFLD_LEARNER_BYTES(),
/// MFLD_WINDOW_LEARNER_BYTES() or MFLD_FAMILIES_LEARNER_BYTES(), and may hold anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_init_f32(
    learner: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `plan`; *loans* for `memory`.
    unsafe { init::<f32, Classes>(learner, plan, memory, bytes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_init_i16(
    learner: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `plan`; *loans* for `memory`.
    unsafe { init::<i16, Classes>(learner, plan, memory, bytes) }
}

/// Starts a detector that knows nothing. It links no network, and has no use for the plan's particles,
/// classes, examples or batch. `memory` needs MFLD_DETECTOR_BYTES(), and may hold anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_detector_init_f32(
    learner: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `plan`; *loans* for `memory`.
    unsafe { init::<f32, Normal>(learner, plan, memory, bytes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_detector_init_i16(
    learner: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `plan`; *loans* for `memory`.
    unsafe { init::<i16, Normal>(learner, plan, memory, bytes) }
}

pub unsafe fn init<N: Reading, T: Started>(
    learner: *mut Learner,
    plan: *const Plan,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `plan`; *loans* for `memory`.
    unsafe {
        handle::fill(
            learner,
            |learner| learner,
            || {
                let plan = T::planned(pointer::value(plan)?.try_into()?);
                plan.check::<N>()?;
                let memory = pointer::memory(memory, bytes, plan.words::<N>())?;
                Ok(field::Learner::<N, T>::new(plan, memory)?)
            },
        )
    }
}

/// Stores an example of the class with this name, which may be new: 1 to 32 bytes of UTF-8. A full
/// store drops the oldest example of its largest class. A detector needs no name, and takes NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_teach_f32(
    learner: *mut Learner,
    name: *const c_char,
    example: *const f32,
    inputs: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example`; *names* for `name`.
    unsafe { teach::<f32>(learner, name, example, inputs) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_teach_i16(
    learner: *mut Learner,
    name: *const c_char,
    example: *const i16,
    inputs: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example`; *names* for `name`.
    unsafe { teach::<i16>(learner, name, example, inputs) }
}

unsafe fn teach<N: Reading>(
    learner: *mut Learner,
    name: *const c_char,
    example: *const N,
    inputs: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example`; *names* for `name`.
    unsafe {
        handle::with(learner, |any| {
            let learner = N::typed(any)?;
            let name = Label::Name(pointer::optional_name(name)?);
            learner.teach(name, pointer::values(example, inputs)?)
        })
    }
}

/// Does one bounded piece of learning, or returns MFLD_STATUS_FINISHED if there is none to do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_work(learner: *mut Learner) -> Status {
    // SAFETY: *handles* for `learner`.
    unsafe { handle::with(learner, |learner| learner.work().map(drop)) }
}

/// Classifies an example, at any time between two pieces of work. A detector's label is MFLD_NONE for an
/// anomaly, and it answers once it has seen 32 examples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_predict_f32(
    learner: *mut Learner,
    example: *const f32,
    inputs: usize,
    answer: *mut Answer,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example` and `answer`; *overlap*.
    unsafe { predict::<f32>(learner, example, inputs, answer) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_predict_i16(
    learner: *mut Learner,
    example: *const i16,
    inputs: usize,
    answer: *mut Answer,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example` and `answer`; *overlap*.
    unsafe { predict::<i16>(learner, example, inputs, answer) }
}

unsafe fn predict<N: Reading>(
    learner: *mut Learner,
    example: *const N,
    inputs: usize,
    answer: *mut Answer,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `example` and `answer`; *overlap*.
    unsafe {
        handle::with(learner, |any| {
            let learner = N::typed(any)?;
            let answer = pointer::output(answer)?;
            let found = learner.predict(pointer::values(example, inputs)?)?;
            answer.write(found.into());
            Ok(())
        })
    }
}

/// Turns a row of `count` values, as a loaded model's training files had them, into the readings
/// that a window, teaching and predicting take. It uses no floating-point routine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_to_readings_f32(
    learner: *mut Learner,
    values: *const f64,
    count: usize,
    readings: *mut f32,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `values` and `readings`; *overlap*.
    unsafe { to_readings::<f32>(learner, values, count, readings) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_to_readings_i16(
    learner: *mut Learner,
    values: *const f64,
    count: usize,
    readings: *mut i16,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `values` and `readings`; *overlap*.
    unsafe { to_readings::<i16>(learner, values, count, readings) }
}

unsafe fn to_readings<N: Reading>(
    learner: *mut Learner,
    values: *const f64,
    count: usize,
    readings: *mut N,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `values` and `readings`; *overlap*.
    unsafe {
        handle::with(learner, |any| {
            let learner = N::typed(any)?;
            let (values, readings) = (
                pointer::values(values, count)?,
                pointer::outputs(readings, count)?,
            );
            for (place, reading) in readings.iter_mut().zip(learner.units().readings(values)?) {
                place.write(reading);
            }
            Ok(())
        })
    }
}

/// Copies the name of a class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_get_name(
    learner: *mut Learner,
    label: i32,
    name: *mut Name,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `name`; *overlap*.
    unsafe {
        handle::with(learner, |learner| {
            let name = pointer::output(name)?;
            let text = u8::try_from(label)
                .ok()
                .and_then(|class| learner.name(class));
            name.write(Name {
                text: pointer::c_string::<{ MAX_CLASS_NAME_BYTES + 1 }>(
                    text.ok_or(Status::BadLabel)?,
                ),
            });
            Ok(())
        })
    }
}

/// Drops a class and its examples. The indices of later classes move down by one. A gauge or a detector
/// drops all that it was taught, whatever the name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_forget(learner: *mut Learner, name: *const c_char) -> Status {
    // SAFETY: *handles* for `learner`; *names* for `name`.
    unsafe { handle::with(learner, |learner| learner.forget(pointer::name(name)?)) }
}

/// Streams all that the learner knows to `write`, as a model file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_save(
    learner: *mut Learner,
    write: Write,
    context: *mut c_void,
) -> Status {
    // SAFETY: *handles* for `learner`; *callbacks* for `write`.
    unsafe {
        handle::with(learner, |learner| {
            model::save(write, context, |sink| learner.save(sink))
        })
    }
}

/// Takes over what a learner saved, or a factory model from `mfld train`. It must have the plan's
/// task, number type, inputs, window and particles. Bytes after its end are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_load(
    learner: *mut Learner,
    model: *const c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `model`.
    unsafe {
        handle::with(learner, |learner| {
            model::load(model, bytes, |reader| learner.load(reader))
        })
    }
}

/// Multiplies every strangeness by `factor`, from 1/16 to 16. Above 1 it says "none of these" more readily.
/// It stays when a model is loaded, and is not saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_set_sensitivity(
    learner: *mut Learner,
    factor: f32,
) -> Status {
    // SAFETY: *handles* for `learner`.
    unsafe { handle::with(learner, |learner| learner.set_sensitivity(factor)) }
}

/// Gives two classes that it cannot tell apart, or MFLD_NONE for both. Ask once the work is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_get_confusion(
    learner: *mut Learner,
    first: *mut i32,
    second: *mut i32,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `first` and `second`; *overlap*.
    unsafe {
        handle::with(learner, |learner| {
            let places = [pointer::output(first)?, pointer::output(second)?];
            let pair = learner
                .confusion()?
                .map_or([MFLD_NONE; 2], |pair| pair.map(i32::from));
            places
                .into_iter()
                .zip(pair)
                .for_each(|(place, class)| _ = place.write(class));
            Ok(())
        })
    }
}

/// Says where the learner stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_get_info(
    learner: *mut Learner,
    info: *mut LearnerInfo,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `info`; *overlap*.
    unsafe {
        handle::with(learner, |learner| {
            pointer::output(info)?.write(learner.info());
            Ok(())
        })
    }
}

/// Zeroes the handle, and gives back its memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_release(learner: *mut Learner) -> Status {
    // SAFETY: *handles* for `learner`.
    unsafe { handle::release(learner) }
}
