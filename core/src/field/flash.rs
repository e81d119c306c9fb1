//! Byte streams over a NOR flash, which reads, writes and erases only in its own units.

use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};

use super::error::FieldError;
use crate::error::Error;
use crate::math::first_mut;
use crate::model::Source;

/// The largest read or write unit.
pub const BUFFER_BYTES: usize = 64;

/// The flash refused. It is [`Error::Storage`], but passes in a register.
pub struct Failure;

impl From<Failure> for FieldError {
    fn from(_: Failure) -> Self {
        Error::Storage.into()
    }
}

/// Aligned, since some drivers hand it to hardware as words.
#[repr(align(8))]
struct Buffer([u8; BUFFER_BYTES]);

/// `len` bytes of a flash from `start` on.
pub struct Span<'f, F> {
    pub flash: &'f mut F,
    pub start: u32,
    pub len: u32,
}

impl<F: ReadNorFlash> Source for Span<'_, F> {
    fn read_at(&mut self, offset: u32, mut bytes: &mut [u8]) -> Result<(), Error> {
        if self
            .len
            .checked_sub(offset)
            .is_none_or(|left| (left as usize) < bytes.len())
        {
            return Err(Error::Truncated);
        }
        let mut address = self.start + offset;
        if F::READ_SIZE == 1 {
            return self.flash.read(address, bytes).map_err(|_| Error::Storage);
        }
        let mut buffer = Buffer([0; BUFFER_BYTES]);
        while !bytes.is_empty() {
            let skip = address as usize % F::READ_SIZE;
            let len = (skip + bytes.len()).next_multiple_of(F::READ_SIZE);
            let units = first_mut(&mut buffer.0, len.min(whole_units(F::READ_SIZE)));
            self.flash
                .read(address - skip as u32, units)
                .map_err(|_| Error::Storage)?;
            for from in units.iter().skip(skip) {
                if let Some(to) = bytes.split_off_first_mut() {
                    *to = *from;
                    address += 1;
                }
            }
        }
        Ok(())
    }
}

/// The most bytes of whole units that a buffer holds.
const fn whole_units(unit: usize) -> usize {
    BUFFER_BYTES / unit * unit
}

/// Writes a stream of bytes, erasing each page just before it is needed.
pub struct Appender {
    /// Where the buffer belongs.
    address: u32,
    erased_to: u32,
    buffer: Buffer,
    filled: usize,
}

impl Appender {
    pub const IDLE: Self = Self {
        address: 0,
        erased_to: 0,
        buffer: Buffer([0; BUFFER_BYTES]),
        filled: 0,
    };

    /// Starts at a whole write unit. Pages from `erased_to` on have yet to be erased.
    pub const fn start(&mut self, address: u32, erased_to: u32) {
        (self.address, self.erased_to, self.filled) = (address, erased_to, 0);
    }

    pub fn append<F: NorFlash>(&mut self, flash: &mut F, mut bytes: &[u8]) -> Result<(), Failure> {
        while let Some(room @ [_, ..]) = self
            .buffer
            .0
            .get_mut(self.filled..whole_units(F::WRITE_SIZE))
            && let Some(piece @ [_, ..]) = bytes.split_off(..room.len().min(bytes.len()))
        {
            room.iter_mut()
                .zip(piece)
                .for_each(|(to, from)| *to = *from);
            self.filled += piece.len();
            if piece.len() == room.len() {
                self.flush(flash)?;
            }
        }
        Ok(())
    }

    /// Writes what is left, padded to a whole unit.
    pub fn finish<F: NorFlash>(&mut self, flash: &mut F) -> Result<(), Failure> {
        let padding = self.filled.next_multiple_of(F::WRITE_SIZE) - self.filled;
        (0..padding).try_for_each(|_| self.append(flash, &[0xff]))?;
        self.flush(flash)
    }

    fn flush<F: NorFlash>(&mut self, flash: &mut F) -> Result<(), Failure> {
        let end = self.address + self.filled as u32;
        while self.erased_to < end {
            self.erased_to = erase_page(flash, self.erased_to)?;
        }
        if let Some(units @ [_, ..]) = self.buffer.0.get(..self.filled) {
            flash.write(self.address, units).map_err(|_| Failure)?;
        }
        (self.address, self.filled) = (end, 0);
        Ok(())
    }
}

/// Returns where the next page starts.
#[inline(never)]
pub fn erase_page<F: NorFlash>(flash: &mut F, start: u32) -> Result<u32, Failure> {
    let end = start + F::ERASE_SIZE as u32;
    flash.erase(start, end).map_err(|_| Failure)?;
    Ok(end)
}
