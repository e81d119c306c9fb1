//! Objects that live in structs that C declares.
//!
//! A handle starts with a seal, by which a call knows that `init` filled this very struct and that no other
//! call is using it.

use core::any::Any;
use core::sync::atomic::{Ordering, compiler_fence};

use crate::pointer;
use mfld::c::{Result, Status};

/// A struct that is opaque to C, with room for a [`Head`] and an object.
pub trait Handle: Sized {
    /// What objects of either number type can do.
    type Object: ?Sized + 'static;
    /// Tells this kind of handle from the others.
    const MARK: u32;
}

#[repr(C)]
struct Head<H: Handle> {
    /// The mark mixed with the handle's own address, which neither zeros nor a copy has. The contract
    /// rules out a handle that was never written, so reading this is defined. During a call its
    /// bits are flipped.
    seal: usize,
    object: *mut H::Object,
}

#[repr(C)]
struct Filled<H: Handle, T> {
    head: Head<H>,
    object: T,
}

fn seal<H: Handle>(handle: *mut H) -> usize {
    H::MARK as usize ^ handle.addr()
}

/// Puts what `make` gives into `handle`, which stays as it was if that fails. `erase` is `|it| it`.
///
/// Unlike [`with`], it takes no notice of a call in progress: one that a reset cut short leaves the
/// same traces.
///
/// # Safety
///
/// `handle` keeps the contract's part on *handles*.
pub unsafe fn fill<H: Handle, T>(
    handle: *mut H,
    erase: fn(*mut T) -> *mut H::Object,
    make: impl FnOnce() -> Result<T>,
) -> Status {
    const {
        assert!(
            size_of::<Filled<H, T>>() <= size_of::<H>(),
            "the handle needs more words"
        );
        assert!(align_of::<Filled<H, T>>() <= align_of::<H>());
    }
    Status::of(|| {
        pointer::check(handle, 1)?;
        let (object, filled) = (make()?, handle.cast::<Filled<H, T>>());
        // SAFETY: the check and the part on handles make `handle` writable, and a `Filled` fits in it.
        unsafe {
            let head = Head {
                seal: seal(handle),
                object: erase(&raw mut (*filled).object),
            };
            filled.write(Filled { head, object });
        }
        Ok(())
    })
}

/// Runs `call` on the object in `handle`. Meanwhile, a callback or an interrupt is refused it.
///
/// # Safety
///
/// `handle` keeps the contract's part on *handles*.
pub unsafe fn with<H: Handle>(
    handle: *mut H,
    call: impl FnOnce(&mut H::Object) -> Result,
) -> Status {
    Status::of(|| {
        pointer::check(handle, 1)?;
        let (head, seal) = (handle.cast::<Head<H>>(), seal(handle));
        // SAFETY: the check and the part on handles make `handle` readable and writable. Only `fill` writes
        // the seal, and with it a pointer to the object, which the flipped seal then keeps ours.
        unsafe {
            let stored = &raw mut (*head).seal;
            match stored.read_volatile() {
                found if found == seal => stored.write_volatile(!seal),
                found if found == !seal => return Err(Status::Busy),
                _ => return Err(Status::Uninitialized),
            }
            compiler_fence(Ordering::SeqCst);
            let result = call(&mut *(*head).object);
            compiler_fence(Ordering::SeqCst);
            stored.write_volatile(seal);
            result
        }
    })
}

/// Runs `call` on the objects in two handles.
///
/// # Safety
///
/// Both keep the contract's part on *handles*.
pub unsafe fn with_both<A: Handle, B: Handle>(
    first: *mut A,
    second: *mut B,
    call: impl FnOnce(&mut A::Object, &mut B::Object) -> Result,
) -> Status {
    // SAFETY: the part on handles, for each. Were they one, the inner call would refuse it.
    unsafe {
        with(first, |first| {
            match with(second, |second| call(first, second)) {
                Status::Ok => Ok(()),
                refusal => Err(refusal),
            }
        })
    }
}

/// Makes `handle` as it was before [`fill`], which ends every loan to it.
///
/// # Safety
///
/// `handle` keeps the contract's part on *handles*.
pub unsafe fn release<H: Handle>(handle: *mut H) -> Status {
    // SAFETY: the part on handles. `with` takes only a handle that can be written, and that no call is using.
    unsafe {
        let status = with(handle, |_| Ok(()));
        if status == Status::Ok {
            handle.write_bytes(0, 1);
        }
        status
    }
}

/// The object, if it has the number type that a call names.
pub fn typed<T: Any>(object: &mut dyn Any) -> Result<&mut T> {
    object.downcast_mut().ok_or(Status::WrongNumberType)
}
