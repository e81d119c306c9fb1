//! Where a model's bytes lie. They are read a few at a time, so a model in flash needs no copy in RAM.

use bytemuck::Pod;

use crate::error::Error;
use crate::math::{first_mut, little_endian};

/// Bytes that can be read at any offset: a slice, a flash chip, a file.
pub trait Source {
    /// Fills `bytes` from `offset` on. Past the end it gives [`Error::Truncated`].
    fn read_at(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error>;
}

impl Source for &[u8] {
    fn read_at(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error> {
        let stored = self
            .get(offset as usize..)
            .and_then(|rest| rest.get(..bytes.len()));
        bytes
            .iter_mut()
            .zip(stored.ok_or(Error::Truncated)?)
            .for_each(|(to, from)| *to = *from);
        Ok(())
    }
}

/// What is left to read of a section. Reading past its end gives [`Error::Malformed`].
pub struct Section<'a> {
    pub(super) source: &'a mut dyn Source,
    pub(super) offset: u32,
    pub(super) end: u32,
}

impl Section<'_> {
    /// The bytes left.
    pub const fn remaining(&self) -> usize {
        self.end.saturating_sub(self.offset) as usize
    }

    /// Fills `bytes`.
    pub fn bytes(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        Error::Malformed.unless(bytes.len() <= self.remaining())?;
        self.source.read_at(self.offset, bytes)?;
        self.offset += bytes.len() as u32;
        Ok(())
    }

    /// The next few bytes.
    pub fn array<const LEN: usize>(&mut self) -> Result<[u8; LEN], Error> {
        let mut bytes = [0; LEN];
        self.bytes(&mut bytes)?;
        Ok(bytes)
    }

    /// The next number.
    pub fn number<T: Pod>(&mut self) -> Result<T, Error> {
        let mut number = [T::zeroed()];
        self.fill(&mut number)?;
        Ok(number[0])
    }

    /// Fills `numbers`.
    pub fn fill<T: Pod>(&mut self, numbers: &mut [T]) -> Result<(), Error> {
        self.bytes(bytemuck::must_cast_slice_mut(numbers))?;
        numbers
            .iter_mut()
            .for_each(|number| *number = little_endian(*number));
        Ok(())
    }

    /// Hands all that is left to `each`, in pieces.
    pub fn stream(
        &mut self,
        mut each: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut buffer = [0; 64];
        while self.remaining() > 0 {
            let piece = first_mut(&mut buffer, self.remaining());
            self.bytes(piece)?;
            each(piece)?;
        }
        Ok(())
    }
}
