//! Byte streams round a ring of NOR flash, which reads, writes and erases only in its own units.

use core::ops::Range;

use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};

use super::error::FieldError;
use crate::error::Error;
use crate::math::{divide, first, first_mut};
use crate::model::Source;

/// The bytes that are read or written at once, where a flash's units are no larger.
const PIECE_BYTES: usize = 64;

/// The sizes of a flash, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// What it erases at once.
    pub page: u32,
    /// What it programs at once. It divides the page, and is at most [`MAX_UNIT`](Self::MAX_UNIT).
    pub unit: u32,
}

impl Geometry {
    /// The largest unit.
    pub const MAX_UNIT: u32 = 256;
}

/// A region whose end joins its start. Places in it count from its start.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    pub start: u32,
    pub len: u32,
    pub geometry: Geometry,
}

impl Ring {
    /// If `region` is whole pages.
    #[inline(always)]
    pub fn new(region: &Range<u32>, geometry: Geometry) -> Option<Self> {
        let (start, len) = (region.start, region.end.saturating_sub(region.start));
        let ring = Self {
            start,
            len,
            geometry,
        };
        let is_sized = len < 1 << 30
            && matches!(geometry.unit, 1..=Geometry::MAX_UNIT)
            && geometry.page <= len;
        (is_sized
            && ring.in_units(geometry.page) == geometry.page
            && ring.in_pages(start) == start
            && ring.in_pages(len) == len)
            .then_some(ring)
    }

    /// `bytes`, rounded up to whole units.
    pub const fn in_units(&self, bytes: u32) -> u32 {
        rounded_up(bytes, self.geometry.unit)
    }

    pub const fn in_pages(&self, bytes: u32) -> u32 {
        rounded_up(bytes, self.geometry.page)
    }

    /// The place of one that may lie up to a lap on.
    pub const fn wrapped(&self, place: u32) -> u32 {
        if place < self.len {
            place
        } else {
            place - self.len
        }
    }

    /// The address of such a `place`, and how many of `len` bytes from it lie before the end.
    pub fn locate(&self, place: u32, len: usize) -> (u32, usize) {
        let place = self.wrapped(place);
        (
            self.start + place,
            len.min(self.len.saturating_sub(place) as usize),
        )
    }

    /// The addresses of the page at such a `place`.
    pub const fn page(&self, place: u32) -> (u32, u32) {
        let start = self.start + self.wrapped(place);
        (start, start + self.geometry.page)
    }
}

#[inline(never)]
const fn rounded_up(bytes: u32, step: u32) -> u32 {
    divide(bytes.wrapping_add(step).wrapping_sub(1), step).wrapping_mul(step)
}

/// The flash refused. It is [`Error::Storage`], but passes in a register.
pub struct Failure;

impl From<Failure> for FieldError {
    fn from(_: Failure) -> Self {
        Error::Storage.into()
    }
}

/// Aligned, since some drivers hand it to hardware as words.
#[repr(align(8))]
struct Buffer<const BYTES: usize>([u8; BYTES]);

/// `len` bytes of a ring from the place `start` on.
pub struct Span<'f, F> {
    pub flash: &'f mut F,
    pub ring: &'f Ring,
    pub start: u32,
    pub len: u32,
}

impl<F: ReadNorFlash> Source for Span<'_, F> {
    fn read_at(&mut self, offset: u32, mut bytes: &mut [u8]) -> Result<(), Error> {
        Error::Truncated.unless(
            self.len
                .checked_sub(offset)
                .is_some_and(|left| left as usize >= bytes.len()),
        )?;
        let mut place = self.start + offset;
        while let (address, len @ 1..) = self.ring.locate(place, bytes.len()) {
            let piece = bytes.split_off_mut(..len).unwrap_or_default();
            let outcome = match F::READ_SIZE {
                1 => self.flash.read(address, piece),
                ..=PIECE_BYTES => read::<F, PIECE_BYTES>(self.flash, address, piece),
                _ => read::<F, { Geometry::MAX_UNIT as usize }>(self.flash, address, piece),
            };
            outcome.map_err(|_| Error::Storage)?;
            place += len as u32;
        }
        Ok(())
    }
}

/// Reads any bytes, through a buffer of at least the flash's read unit.
#[inline(always)]
fn read<F: ReadNorFlash, const BYTES: usize>(
    flash: &mut F,
    mut address: u32,
    mut bytes: &mut [u8],
) -> Result<(), F::Error> {
    let mut buffer = Buffer([0; BYTES]);
    while !bytes.is_empty() {
        let skip = address as usize % F::READ_SIZE;
        let len = (skip + bytes.len()).next_multiple_of(F::READ_SIZE);
        let units = first_mut(&mut buffer.0, len.min(BYTES / F::READ_SIZE * F::READ_SIZE));
        flash.read(address - skip as u32, units)?;
        for from in units.iter().skip(skip) {
            if let Some(to) = bytes.split_off_first_mut() {
                *to = *from;
                address += 1;
            }
        }
    }
    Ok(())
}

/// Writes a stream of bytes, erasing each page just before it is needed.
pub struct Appender {
    /// Where the buffer belongs.
    place: u32,
    erased_to: u32,
    filled: usize,
    /// The buffer is written once it has this many bytes.
    piece: usize,
    buffer: Buffer<{ Geometry::MAX_UNIT as usize }>,
}

impl Appender {
    pub const IDLE: Self = Self {
        place: 0,
        erased_to: 0,
        filled: 0,
        piece: 0,
        buffer: Buffer([0; _]),
    };

    /// Starts at a whole write unit. Pages from `erased_to` on have yet to be erased.
    pub const fn start(&mut self, ring: &Ring, place: u32, erased_to: u32) {
        (self.place, self.erased_to, self.filled) = (place, erased_to, 0);
        self.piece = ring.in_units(PIECE_BYTES as u32) as usize;
    }

    pub fn append<F: NorFlash>(
        &mut self,
        flash: &mut F,
        ring: &Ring,
        mut bytes: &[u8],
    ) -> Result<(), Failure> {
        while let Some(room @ [_, ..]) = self.buffer.0.get_mut(self.filled..self.piece)
            && let Some(piece @ [_, ..]) = bytes.split_off(..room.len().min(bytes.len()))
        {
            room.iter_mut()
                .zip(piece)
                .for_each(|(to, from)| *to = *from);
            self.filled += piece.len();
            if piece.len() == room.len() {
                self.flush(flash, ring)?;
            }
        }
        Ok(())
    }

    /// Writes what is left, padded to a whole unit.
    pub fn finish<F: NorFlash>(&mut self, flash: &mut F, ring: &Ring) -> Result<(), Failure> {
        let mut padding = self.filled as u32..ring.in_units(self.filled as u32);
        padding.try_for_each(|_| self.append(flash, ring, &[0xff]))?;
        self.flush(flash, ring)
    }

    fn flush<F: NorFlash>(&mut self, flash: &mut F, ring: &Ring) -> Result<(), Failure> {
        while self.erased_to < self.place + self.filled as u32 {
            self.erased_to = erase_page(flash, ring, self.erased_to)?;
        }
        let mut rest = first(&self.buffer.0, core::mem::take(&mut self.filled));
        while let (address, len @ 1..) = ring.locate(self.place, rest.len()) {
            flash
                .write(address, rest.split_off(..len).unwrap_or_default())
                .map_err(|_| Failure)?;
            self.place += len as u32;
        }
        Ok(())
    }
}

/// Returns where the next page starts.
#[inline(never)]
pub fn erase_page<F: NorFlash>(flash: &mut F, ring: &Ring, place: u32) -> Result<u32, Failure> {
    let (start, end) = ring.page(place);
    flash.erase(start, end).map_err(|_| Failure)?;
    Ok(place + ring.geometry.page)
}
