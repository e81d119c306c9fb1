//! A learner's checkpoints, which survive a loss of power. They are the same for every task.

use mfld::field;

use crate::handle::{self, Handle};
use crate::learner::Learner;
use crate::pointer;
use mfld::c::Status;
use mfld::c::{Driver, Flash};

/// A learner's newest checkpoint and the one before it. Whenever power fails, one of them is whole.
#[repr(C)]
pub struct Checkpoints {
    alignment: u64,
    opaque: [usize; 104],
}

impl Handle for Checkpoints {
    type Object = field::Checkpoints<Driver>;
    const MARK: u32 = u32::from_le_bytes(*b"Ckp1");
}

/// Finds the checkpoints in a flash, and writes nothing. It keeps a copy of `flash`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_checkpoints_init(
    checkpoints: *mut Checkpoints,
    flash: *const Flash,
) -> Status {
    // SAFETY: *handles* for `checkpoints`; *counts* for `flash`; *callbacks* for `flash`.
    unsafe {
        handle::fill(
            checkpoints,
            |checkpoints| checkpoints,
            || Driver::open(pointer::value(flash)?),
        )
    }
}

/// Loads the newest checkpoint. Call it at every start: a blank flash gives
/// MFLD_STATUS_NO_CHECKPOINT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_checkpoints_load(
    checkpoints: *mut Checkpoints,
    learner: *mut Learner,
) -> Status {
    // SAFETY: *handles* for `checkpoints` and `learner`.
    unsafe {
        handle::with_both(checkpoints, learner, |checkpoints, learner| {
            let found = learner.load_from(checkpoints).map_err(Status::of_model)?;
            found.then_some(()).ok_or(Status::NoCheckpoint)
        })
    }
}

/// Writes a checkpoint, and reads it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_checkpoints_save(
    checkpoints: *mut Checkpoints,
    learner: *mut Learner,
) -> Status {
    // SAFETY: *handles* for `checkpoints` and `learner`.
    unsafe {
        handle::with_both(checkpoints, learner, |checkpoints, learner| {
            learner.save_to(checkpoints)
        })
    }
}

/// Loads the previous checkpoint, and drops the newest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_checkpoints_revert(
    checkpoints: *mut Checkpoints,
    learner: *mut Learner,
) -> Status {
    // SAFETY: *handles* for `checkpoints` and `learner`.
    unsafe {
        handle::with_both(checkpoints, learner, |checkpoints, learner| {
            learner.revert(checkpoints).map_err(Status::of_model)
        })
    }
}

/// Erases the whole flash, whatever it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_checkpoints_erase(checkpoints: *mut Checkpoints) -> Status {
    // SAFETY: *handles* for `checkpoints`.
    unsafe { handle::with(checkpoints, |checkpoints| Ok(checkpoints.erase()?)) }
}

/// Zeroes the handle, and gives back its flash, which keeps what it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_checkpoints_release(checkpoints: *mut Checkpoints) -> Status {
    // SAFETY: *handles* for `checkpoints`.
    unsafe { handle::release(checkpoints) }
}
