//! A flash driver written in C, behind the core's `NorFlash`.
//!
//! That trait fixes its units when it is compiled, while C gives the page size at run time. So the
//! core sees pages of one block, and a real page is erased when its first block is. The core always
//! erases a slot upwards from its start, and slots start on real pages.

use core::ffi::{c_int, c_void};

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

use crate::status::{Result, Status};

/// The bytes that a flash is programmed with at once. The chip's own unit must divide it.
pub const MFLD_FLASH_BLOCK_BYTES: u32 = 32;
const BLOCK: usize = MFLD_FLASH_BLOCK_BYTES as usize;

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
    /// A multiple of MFLD_FLASH_BLOCK_BYTES.
    pub page_bytes: u32,
    /// An even number. Each half must hold a block and the learner's `model_bytes`.
    pub pages: u32,
}

#[repr(align(8))]
struct Block([u8; BLOCK]);

/// A [`Flash`] that has passed its checks.
pub struct Driver(Flash);

impl Driver {
    /// # Safety
    ///
    /// The callbacks must do as [`Flash`] says, with its `context`, for as long as this lives.
    pub unsafe fn new(flash: Flash) -> Result<Self> {
        if flash.read.is_none() || flash.program.is_none() || flash.erase.is_none() {
            return Err(Status::NullPointer);
        }
        let is_whole = flash.page_bytes.is_multiple_of(MFLD_FLASH_BLOCK_BYTES)
            && flash.pages.is_multiple_of(2)
            && matches!(flash.page_bytes.checked_mul(flash.pages), Some(1..));
        is_whole.then_some(Self(flash)).ok_or(Status::BadRegion)
    }

    pub fn bytes(&self) -> u32 {
        self.0.page_bytes * self.0.pages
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
        self.bytes() as usize
    }
}

impl NorFlash for Driver {
    const WRITE_SIZE: usize = BLOCK;
    const ERASE_SIZE: usize = BLOCK;

    fn erase(&mut self, from: u32, to: u32) -> Outcome {
        let Flash {
            erase,
            context,
            page_bytes,
            ..
        } = self.0;
        let mut starts = (from..to)
            .step_by(BLOCK)
            .filter(|start| start.is_multiple_of(page_bytes));
        // SAFETY: by *callbacks* it can be called with its context.
        starts.try_for_each(|start| outcome(erase.map(|erase| unsafe { erase(context, start) })))
    }

    fn write(&mut self, mut offset: u32, bytes: &[u8]) -> Outcome {
        let Flash {
            program, context, ..
        } = self.0;
        for block in bytes.as_chunks().0.iter().copied().map(Block) {
            // SAFETY: by *callbacks* it can be called with its context, and this is a whole block.
            outcome(program.map(|program| unsafe { program(context, offset, block.0.as_ptr()) }))?;
            offset += MFLD_FLASH_BLOCK_BYTES;
        }
        Ok(())
    }
}
