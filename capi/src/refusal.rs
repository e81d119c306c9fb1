//! Why a call or a model is refused, and the plan that would take the model.

use core::ffi::{CStr, c_char, c_void};

use mfld::c::Status;
use mfld::field::FieldError;
use mfld::{Error, NumberKind, Quantity};

use crate::learner::Learner;
use crate::settings::Plan;
use crate::{families, handle, model, pointer};

/// A status in words, as a string that lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn mfld_status_text(status: i32) -> *const c_char {
    Status::text(status).as_ptr()
}

/// Gives the status that mfld_learner_load() would. For MFLD_STATUS_OTHER_MODEL, `*field` becomes the name of the
/// plan's field that does not suit the model, or "number type", "task" or "neuron". Otherwise it becomes "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_learner_check_model(
    learner: *mut Learner,
    model: *const c_void,
    bytes: usize,
    field: *mut *const c_char,
) -> Status {
    // SAFETY: *handles* for `learner`; *counts* for `model` and `field`.
    unsafe {
        handle::with(learner, |learner| {
            let field = pointer::output(field)?.write(c"".as_ptr());
            model::load(model, bytes, |reader| {
                Ok(learner
                    .check(reader)
                    .inspect_err(|&error| *field = field_of(error).as_ptr())?)
            })
        })
    }
}

const fn field_of(error: FieldError) -> &'static CStr {
    let FieldError::Core(
        Error::OutOfRange { what, .. } | Error::Mismatch { what, .. } | Error::Differs(what),
    ) = error
    else {
        return c"";
    };
    match what {
        Quantity::Inputs => c"inputs",
        Quantity::Channels => c"channels",
        Quantity::Window => c"window_rows",
        Quantity::Particles => c"particles",
        Quantity::Classes | Quantity::Outputs => c"classes",
        Quantity::Rows => c"examples",
        Quantity::Features => c"families",
        Quantity::Centers => c"centers",
        Quantity::Number => c"number type",
        Quantity::Task => c"task",
        Quantity::NameBytes => c"names",
        _ => c"neuron",
    }
}

/// Changes a `plan` so that its learner can load a model. It sets the inputs, the window and the particles, and
/// raises the classes and the centres if they are too few. A model with no particles is a detector's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_plan_for_model(
    plan: *mut Plan,
    model: *const c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *counts*, for all three.
    Status::of(|| unsafe {
        let own = pointer::value(plan)?;
        model::load(model, bytes, |reader| {
            let (shape, window) = (reader.header()?.shape, reader.window()?);
            let centers = match reader.number() {
                NumberKind::F32 => reader.center_count::<f32>(),
                NumberKind::I16 => reader.center_count::<i16>(),
            }?;
            let classes = if shape.regresses {
                shape.classes
            } else {
                own.classes.max(shape.classes)
            };
            let centers = centers.filter(|&count| count > shape.classes || shape.particles == 0);
            pointer::output(plan)?.write(Plan {
                inputs: shape.inputs,
                channels: window.map_or(0, |window| window.channels),
                window_rows: window.map_or(0, |window| window.rows),
                families: window.map_or(0, families::of),
                particles: shape.particles,
                classes,
                centers: centers.map_or(own.centers, |count| count.max(own.centers).max(classes)),
                ..own
            });
            Ok(())
        })
    })
}
