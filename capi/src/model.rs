//! A model's bytes, on their way to and from C.

use core::ffi::{c_int, c_void};

use mfld::Error;
use mfld::model::{Reader, Sink};

use crate::pointer;
use mfld::c::{Result, Status};

/// Takes the next few bytes of a model. It returns 0, or anything else to stop with
/// MFLD_STATUS_STORAGE_FAILED.
pub type Write =
    Option<unsafe extern "C" fn(context: *mut c_void, bytes: *const u8, count: usize) -> c_int>;

/// # Safety
///
/// `write` keeps the contract's part on *callbacks*.
pub unsafe fn save(
    write: Write,
    context: *mut c_void,
    save: impl FnOnce(&mut Sink<'_>) -> Result,
) -> Result {
    let write = write.ok_or(Status::NullPointer)?;
    save(&mut |bytes| {
        // SAFETY: by *callbacks* it can be called with `context`, and `bytes` outlives the call.
        match unsafe { write(context, bytes.as_ptr(), bytes.len()) } {
            0 => Ok(()),
            _ => Err(Error::Storage),
        }
    })
}

/// # Safety
///
/// `model` keeps the contract's part on *counts*.
pub unsafe fn load(
    model: *const c_void,
    bytes: usize,
    load: impl FnOnce(&mut Reader<'_>) -> Result,
) -> Result {
    // SAFETY: *counts*, for `model`.
    let mut bytes = unsafe { pointer::values(model.cast::<u8>(), bytes)? };
    load(&mut Reader::open(&mut bytes)?).map_err(Status::of_model)
}
