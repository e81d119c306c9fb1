//! A flash driver written in C, behind the core's `NorFlash`.

use core::ffi::{c_int, c_void};

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

use super::status::{Result, Status};
use crate::field::{Checkpoints, Geometry, Slots};
use crate::math::pieces;

/// The bytes that a flash is programmed with at once, unless its `block_bytes` say otherwise.
pub const MFLD_FLASH_BLOCK_BYTES: u32 = 32;

/// A region of NOR flash. Offsets count from its start, and each callback returns 0 for success.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Flash {
    /// Reads any number of bytes from any offset.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u32,
            bytes: *mut u8,
            count: usize,
        ) -> c_int,
    >,
    /// Programs one erased block. `offset` is a multiple of its size, and `block` is aligned to 8.
    pub program:
        Option<unsafe extern "C" fn(context: *mut c_void, offset: u32, block: *const u8) -> c_int>,
    /// Erases the page that starts at `offset`.
    pub erase: Option<unsafe extern "C" fn(context: *mut c_void, offset: u32) -> c_int>,
    pub context: *mut c_void,
    /// A multiple of the block.
    pub page_bytes: u32,
    /// Each half must hold a block and the learner's `model_bytes`. With room for three, a whole lesson can be undone.
    pub pages: u32,
    /// A multiple of 8 and of the chip's own unit, up to 256. 0 stands for MFLD_FLASH_BLOCK_BYTES.
    pub block_bytes: u32,
}

/// A [`Flash`] that has passed its checks.
pub struct Driver(Flash);

impl Driver {
    /// Finds the checkpoints in a flash.
    ///
    /// # Safety
    ///
    /// The callbacks must do as [`Flash`] says, with its `context`, for as long as those live.
    pub unsafe fn open(mut flash: Flash) -> Result<Checkpoints<Self>> {
        if flash.read.is_none() || flash.program.is_none() || flash.erase.is_none() {
            return Err(Status::NullPointer);
        }
        if flash.block_bytes == 0 {
            flash.block_bytes = MFLD_FLASH_BLOCK_BYTES;
        }
        let bytes = flash
            .page_bytes
            .checked_mul(flash.pages)
            .filter(|_| flash.block_bytes.is_multiple_of(8));
        let geometry = Geometry {
            page: flash.page_bytes,
            unit: flash.block_bytes,
        };
        Ok(Checkpoints::with_geometry(
            Self(flash),
            0..bytes.ok_or(Status::BadRegion)?,
            Slots::Many,
            geometry,
        )?)
    }
}

type Outcome = core::result::Result<(), NorFlashErrorKind>;

fn outcome(code: Option<c_int>) -> Outcome {
    (code == Some(0))
        .then_some(())
        .ok_or(NorFlashErrorKind::Other)
}

impl ErrorType for Driver {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Driver {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Outcome {
        let Flash { read, context, .. } = self.0;
        // SAFETY: by *callbacks* it can be called with its context, and `bytes` has this length.
        outcome(read.map(|read| unsafe { read(context, offset, bytes.as_mut_ptr(), bytes.len()) }))
    }

    fn capacity(&self) -> usize {
        (self.0.page_bytes * self.0.pages) as usize
    }
}

/// Only [`Checkpoints`] have it, and they erase one page a call, and write whole blocks from an aligned buffer.
impl NorFlash for Driver {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = 8;

    fn erase(&mut self, from: u32, _: u32) -> Outcome {
        let Flash { erase, context, .. } = self.0;
        // SAFETY: by *callbacks* it can be called with its context.
        outcome(erase.map(|erase| unsafe { erase(context, from) }))
    }

    fn write(&mut self, mut offset: u32, bytes: &[u8]) -> Outcome {
        let Flash {
            program,
            context,
            block_bytes,
            ..
        } = self.0;
        for block in pieces(bytes, block_bytes as usize) {
            // SAFETY: by *callbacks* it can be called with its context, and this is a whole block.
            outcome(program.map(|program| unsafe { program(context, offset, block.as_ptr()) }))?;
            offset += block_bytes;
        }
        Ok(())
    }
}
