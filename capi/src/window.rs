//! Streaming features of a window of readings.

use core::any::Any;
use core::ffi::c_void;
use core::ptr;

use mfld::Number;
use mfld::field::{Feature, WindowShape};

use crate::families;
use crate::handle::{self, Handle};
use crate::pointer;
use mfld::c::{Result, Status};

/// The features that MFLD_STATISTICS gives for each channel.
pub const MFLD_FEATURES_PER_CHANNEL: usize = 13;
const _: () = assert!(MFLD_FEATURES_PER_CHANNEL == Feature::ALL.len());

/// Turns rows of readings into features as they arrive, keeping at most one frame of them.
#[repr(C)]
pub struct Window {
    opaque: [usize; 42],
}

impl Handle for Window {
    type Object = dyn AnyWindow;
    const MARK: u32 = u32::from_le_bytes(*b"Wnd1");
}

/// Starts an empty window of `rows` rows, which gives MFLD_STATISTICS. `memory` needs
/// MFLD_WINDOW_BYTES() and may hold anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_init_f32(
    window: *mut Window,
    channels: usize,
    rows: usize,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `window`; *loans* for `memory`.
    unsafe {
        init::<f32>(
            window,
            || Ok(WindowShape::new(channels, rows)),
            memory,
            bytes,
        )
    }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_init_i16(
    window: *mut Window,
    channels: usize,
    rows: usize,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `window`; *loans* for `memory`.
    unsafe {
        init::<i16>(
            window,
            || Ok(WindowShape::new(channels, rows)),
            memory,
            bytes,
        )
    }
}

/// The same with any families, sized for windows of about `rows` rows. `memory` needs
/// MFLD_FAMILIES_WINDOW_BYTES(). It links every family.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_init_families_f32(
    window: *mut Window,
    families: u32,
    channels: usize,
    rows: usize,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `window`; *loans* for `memory`.
    unsafe {
        init::<f32>(
            window,
            || families::shape(families, channels, rows),
            memory,
            bytes,
        )
    }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_init_families_i16(
    window: *mut Window,
    families: u32,
    channels: usize,
    rows: usize,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `window`; *loans* for `memory`.
    unsafe {
        init::<i16>(
            window,
            || families::shape(families, channels, rows),
            memory,
            bytes,
        )
    }
}

/// Each caller's `shape` has its own type, so its copy mentions only the families that it can give.
unsafe fn init<N: Number>(
    window: *mut Window,
    shape: impl FnOnce() -> Result<WindowShape>,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `window`; *loans* for `memory`.
    unsafe {
        handle::fill(
            window,
            |window| window,
            || {
                let shape = shape()?;
                shape.check::<N>()?;
                if shape.rows == 0 {
                    return Err(Status::BadShape);
                }
                let memory = pointer::memory(memory, bytes, shape.words::<N>())?;
                Ok(mfld::field::Window::<N>::new(shape, memory)?)
            },
        )
    }
}

/// Takes one reading of each channel. `*features` becomes NULL, or after a window's last row points
/// to its features, which last until the next call. The row after that starts the next window.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_push_f32(
    window: *mut Window,
    readings: *const f32,
    channels: usize,
    features: *mut *const f32,
) -> Status {
    // SAFETY: *handles* for `window`; *counts* for `readings` and `features`; *overlap*.
    unsafe { push::<f32>(window, readings, channels, features) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_push_i16(
    window: *mut Window,
    readings: *const i16,
    channels: usize,
    features: *mut *const i16,
) -> Status {
    // SAFETY: *handles* for `window`; *counts* for `readings` and `features`; *overlap*.
    unsafe { push::<i16>(window, readings, channels, features) }
}

unsafe fn push<N: Number>(
    window: *mut Window,
    readings: *const N,
    channels: usize,
    features: *mut *const N,
) -> Status {
    // SAFETY: *handles* for `window`; *counts* for `readings` and `features`; *overlap*.
    unsafe {
        handle::with(window, |any| {
            let window: &mut mfld::field::Window<'_, N> = handle::typed(any)?;
            let features = pointer::output(features)?;
            let ready = window.push(pointer::values(readings, channels)?)?;
            features.write(ready.map_or(ptr::null(), <[N]>::as_ptr));
            Ok(())
        })
    }
}

/// Takes a block of whole rows, for less work a row. It stops at the end of a window, moves `*readings` past
/// those that it took, and lowers `*count` by their number. So call it until `*count` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_push_rows_f32(
    window: *mut Window,
    readings: *mut *const f32,
    count: *mut usize,
    features: *mut *const f32,
) -> Status {
    // SAFETY: *handles* for `window`; *counts* for the rest; *overlap*.
    unsafe { push_rows::<f32>(window, readings, count, features) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_push_rows_i16(
    window: *mut Window,
    readings: *mut *const i16,
    count: *mut usize,
    features: *mut *const i16,
) -> Status {
    // SAFETY: *handles* for `window`; *counts* for the rest; *overlap*.
    unsafe { push_rows::<i16>(window, readings, count, features) }
}

unsafe fn push_rows<N: Number>(
    window: *mut Window,
    readings: *mut *const N,
    count: *mut usize,
    features: *mut *const N,
) -> Status {
    // SAFETY: *handles* for `window`; *counts* for the rest, and for what `readings` points to; *overlap*.
    unsafe {
        handle::with(window, |any| {
            let window: &mut mfld::field::Window<'_, N> = handle::typed(any)?;
            let features = pointer::output(features)?;
            pointer::check(readings, 1).and(pointer::check(count, 1))?;
            let mut rest = pointer::values(*readings, *count)?;
            features.write(
                window
                    .push_rows(&mut rest)?
                    .map_or(ptr::null(), <[N]>::as_ptr),
            );
            (*readings, *count) = (rest.as_ptr(), rest.len());
            Ok(())
        })
    }
}

/// Drops the rows so far, and makes windows `rows` long from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_restart(window: *mut Window, rows: usize) -> Status {
    // SAFETY: *handles* for `window`.
    unsafe { handle::with(window, |window| window.restart(rows)) }
}

/// Zeroes the handle, and gives back its memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_window_release(window: *mut Window) -> Status {
    // SAFETY: *handles* for `window`.
    unsafe { handle::release(window) }
}

pub trait AnyWindow: Any {
    fn restart(&mut self, rows: usize) -> Result;
}

impl<N: Number> AnyWindow for mfld::field::Window<'static, N> {
    fn restart(&mut self, rows: usize) -> Result {
        Ok(mfld::field::Window::restart(self, rows)?)
    }
}
