//! Where the linker script put the stack. The guards, the fault handler and the stack's measure all ask.

#![allow(unsafe_code)]

use core::ops::Range;

unsafe extern "C" {
    static _stack_end: u32;
    static _stack_start: u32;
}

/// The stack's addresses. It grows down towards `start`.
pub fn stack() -> Range<usize> {
    (&raw const _stack_end).addr()..(&raw const _stack_start).addr()
}
