//! The calls that only a detector has: those of its life.

use mfld::field::{Detector, TaskKind};

use crate::handle;
use crate::learner::Learner;
use crate::pointer;
use crate::task::AnyLearner;
use mfld::c::{Result, Status};

/// Calls a method of the detector in a handle, whichever number type it has.
macro_rules! of_detector {
    ($learner:ident.$method:ident()) => {
        match $learner.task() {
            TaskKind::Normal => match handle::typed::<Detector<'_, f32>>($learner) {
                Ok(detector) => Ok(detector.$method()),
                Err(_) => {
                    handle::typed::<Detector<'_, i16>>($learner).map(|detector| detector.$method())
                }
            },
            _ => Err(Status::Uninitialized),
        }
    };
}

fn has_learned_enough(learner: &mut dyn AnyLearner) -> Result<bool> {
    of_detector!(learner.has_learned_enough())
}

/// Sets `enough` to 1 if it has the rows that its rate of false alarms needs, and the later half of them held
/// nothing new. Otherwise it sets it to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_detector_has_learned_enough(
    detector: *mut Learner,
    enough: *mut u8,
) -> Status {
    // SAFETY: *handles* for `detector`; *counts* for `enough`; *overlap*.
    unsafe {
        handle::with(detector, |learner| {
            pointer::output(enough)?.write(has_learned_enough(learner)?.into());
            Ok(())
        })
    }
}

/// Makes the rows that follow a new normal state, however few they are beside the earlier ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_detector_begin_state(detector: *mut Learner) -> Status {
    // SAFETY: *handles* for `detector`.
    unsafe { handle::with(detector, |learner| of_detector!(learner.begin_state())) }
}

/// Forgets the states that it has not been shown since mfld_detector_begin_state().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_detector_forget_old_states(detector: *mut Learner) -> Status {
    // SAFETY: *handles* for `detector`.
    unsafe {
        handle::with(detector, |learner| {
            of_detector!(learner.forget_old_states())
        })
    }
}
