//! From C's pointers to references. Whatever can be checked is checked here.
//!
//! # Safety
//!
//! The head of `mfld.h` states the contract that every caller keeps, in named parts: *handles*, *counts*,
//! *names*, *overlap*, *loans* and *callbacks*. Each `SAFETY` comment of this crate says which parts it
//! rests on. Null and misaligned pointers are no part of it, since `check` refuses them.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::slice;

use mfld::c::{Result, Status};

pub fn check<T>(pointer: *const T, count: usize) -> Result {
    let bytes = count.checked_mul(size_of::<T>());
    let end = bytes
        .filter(|&bytes| isize::try_from(bytes).is_ok())
        .and_then(|bytes| pointer.addr().checked_add(bytes));
    if pointer.is_null() {
        Err(Status::NullPointer)
    } else if !pointer.is_aligned() {
        Err(Status::Misaligned)
    } else {
        end.map(drop).ok_or(Status::WrongLength)
    }
}

pub unsafe fn value<T: Copy>(pointer: *const T) -> Result<T> {
    check(pointer, 1)?;
    // SAFETY: checked, and by *counts* it leads to one value.
    Ok(unsafe { pointer.read() })
}

pub unsafe fn values<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T]> {
    check(pointer, count)?;
    // SAFETY: checked, and by *counts* it leads to `count` values, to which by *overlap* nothing writes.
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

/// Room for results, which may hold anything until they are written.
pub unsafe fn outputs<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [MaybeUninit<T>]> {
    check(pointer, count)?;
    // SAFETY: checked, by *counts* it has room for `count` values, and by *overlap* nothing else uses them.
    Ok(unsafe { slice::from_raw_parts_mut(pointer.cast(), count) })
}

pub unsafe fn output<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, 1)?;
    // SAFETY: checked, by *counts* it has room for one value, and by *overlap* nothing else uses that.
    Ok(unsafe { &mut *pointer.cast() })
}

/// Like [`output`], where null means that the result is not wanted.
pub unsafe fn optional<'a, T>(pointer: *mut T) -> Result<Option<&'a mut MaybeUninit<T>>> {
    // SAFETY: `output` rests on *counts* and *overlap*, as this does.
    let room = || unsafe { output(pointer) };
    (!pointer.is_null()).then(room).transpose()
}

/// The first `words` words of the `bytes` at `pointer`, which may hold anything, as zeros. Whatever else can
/// refuse the call must have been checked, since a refused call changes nothing.
pub unsafe fn memory(
    pointer: *mut c_void,
    bytes: usize,
    words: usize,
) -> Result<&'static mut [u32]> {
    let pointer = check_memory(pointer, bytes, words)?;
    // SAFETY: checked, by *counts* it has room for `words`, and by *loans* it is ours for as long as its
    // handle is used. The words are written before any reference to them exists.
    unsafe {
        pointer.write_bytes(0, words);
        Ok(slice::from_raw_parts_mut(pointer, words))
    }
}

/// The same for memory that C has zeroed, and keeps from one call to the next.
pub unsafe fn kept_memory<'a>(
    pointer: *mut c_void,
    bytes: usize,
    words: usize,
) -> Result<&'a mut [u32]> {
    let pointer = check_memory(pointer, bytes, words)?;
    // SAFETY: checked, by *counts* it leads to `words` that have values, and by *overlap* nothing else uses them.
    Ok(unsafe { slice::from_raw_parts_mut(pointer, words) })
}

fn check_memory(pointer: *mut c_void, bytes: usize, words: usize) -> Result<*mut u32> {
    check(pointer.cast::<u32>(), bytes / 4)?;
    if bytes / 4 < words {
        return Err(Status::TooLittleMemory);
    }
    Ok(pointer.cast())
}

/// `text` and then zeros, cut short if it must be.
pub fn c_string<const LEN: usize>(text: &str) -> [c_char; LEN] {
    let mut string = [0; LEN];
    for (to, from) in string.iter_mut().take(LEN - 1).zip(text.bytes()) {
        *to = from as c_char;
    }
    string
}

pub unsafe fn name<'a>(pointer: *const c_char) -> Result<&'a str> {
    check(pointer, 1)?;
    // SAFETY: checked, and by *names* it ends in a zero.
    let name = unsafe { CStr::from_ptr(pointer) };
    name.to_str().map_err(|_| Status::BadName)
}

/// Like [`name`], where null means that there is none.
pub unsafe fn optional_name<'a>(pointer: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: `name` rests on *names*, as this does.
    let name = || unsafe { name(pointer) };
    (!pointer.is_null()).then(name).transpose()
}
