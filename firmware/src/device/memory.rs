//! The RAM and flash that the image itself leaves free, for shapes that come at run time.

#![allow(unsafe_code)]

use core::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use core::slice;
use core::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::Failure;

unsafe extern "C" {
    static __sheap: u32;
    static _free_ram_end: u32;
    static _flash_start: u32;
    static _flash_bytes: u32;
}

/// Free RAM, handed out from the front and never given back.
pub struct Ram<'a>(&'a mut [u32]);

impl Ram<'static> {
    /// All RAM past the statics, the first time that it is asked for.
    pub(super) fn take() -> Option<Self> {
        static TAKEN: AtomicBool = AtomicBool::new(false);
        if TAKEN.load(Ordering::Relaxed) {
            return None;
        }
        TAKEN.store(true, Ordering::Relaxed);
        let (start, end) = (
            (&raw const __sheap).addr(),
            (&raw const _free_ram_end).addr(),
        );
        let words = (end - start) / size_of::<u32>();
        // SAFETY: the linker script leaves this aligned span to no one, and `run` asks for it once,
        // before any interrupt is enabled. RAM holds some bits at reset, and any bits make a `u32`.
        Some(Self(unsafe {
            slice::from_raw_parts_mut(with_exposed_provenance_mut(start), words)
        }))
    }
}

impl<'a> Ram<'a> {
    pub fn free_bytes(&self) -> usize {
        size_of_val(self.0)
    }

    /// The same RAM, free again once the loan ends.
    pub fn lend(&mut self) -> Ram<'_> {
        Ram(self.0)
    }

    /// Splits off its last words, past which nothing may be read.
    pub fn fenced_end(&mut self, words: usize) -> Result<&'a mut [u32], Failure> {
        let start = self
            .0
            .len()
            .checked_sub(words)
            .ok_or(Failure::OutOfMemory)?;
        let end = self.0.split_off_mut(start..);
        let end = end.filter(|end| end.as_ptr_range().end == &raw const _free_ram_end);
        super::arch::fence_from((&raw const _free_ram_end).addr());
        end.ok_or(Failure::OutOfMemory)
    }

    /// Splits off `count` values, which hold whatever was there.
    pub fn slice<T: Pod>(&mut self, count: usize) -> Result<&'a mut [T], Failure> {
        let words = count
            .saturating_mul(size_of::<T>())
            .div_ceil(size_of::<u32>());
        let words = self.0.split_off_mut(..words).ok_or(Failure::OutOfMemory)?;
        Ok(&mut bytemuck::cast_slice_mut(words)[..count])
    }
}

/// The address in flash at which the image ends.
#[cfg(target_arch = "arm")]
pub fn image_end() -> usize {
    unsafe extern "C" {
        static __sidata: u32;
        static __sdata: u32;
        static __edata: u32;
    }
    (&raw const __sidata).addr() + ((&raw const __edata).addr() - (&raw const __sdata).addr())
}

/// Makes the link fail unless the statics leave this many bytes of RAM free.
#[macro_export]
macro_rules! needs_free_ram {
    ($bytes:expr) => {
        // It defines a number for the linker script, and holds no instruction.
        #[allow(unsafe_code)]
        mod needed_ram {
            use super::*;
            core::arch::global_asm!(".globl _needed_ram_bytes", ".set _needed_ram_bytes, {}", const $bytes);
        }
    };
}

/// The last whole words of flash that hold `bytes`, where a programmer can put data beside the image.
pub fn flash_tail(bytes: usize) -> Result<&'static [u8], Failure> {
    let (start, len) = (
        (&raw const _flash_start).addr(),
        (&raw const _flash_bytes).addr(),
    );
    let offset = len.checked_sub(bytes.next_multiple_of(size_of::<u32>()));
    let offset = offset
        .filter(|&offset| offset > 0)
        .ok_or(Failure::OutOfMemory)?;
    // SAFETY: the span lies in the flash, which nothing writes, and past its start, which may be null.
    Ok(unsafe { slice::from_raw_parts(with_exposed_provenance(start + offset), bytes) })
}
