//! Reads a model from wherever it lies.

use super::{CRC, Header, MAGIC, MAX_NAME_BYTES, Name, PREAMBLE_BYTES, Tag, VERSION};
use crate::arena::first_mut;
use crate::{Error, Number, NumberKind, Scaling};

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

/// A model whose checksum has been found right.
pub struct Reader<'a> {
    source: &'a mut dyn Source,
    number: NumberKind,
    len: u32,
}

impl<'a> Reader<'a> {
    /// Reads the whole model once to check it. Whatever follows its end is ignored.
    pub fn open(source: &'a mut dyn Source) -> Result<Self, Error> {
        let mut preamble = Section {
            source,
            offset: 0,
            end: PREAMBLE_BYTES,
        };
        if preamble.array()? != MAGIC {
            return Err(Error::NotAModel);
        }
        let version = u16::from_le_bytes(preamble.array()?);
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let number = preamble.array()?;

        let checksum_at = match locate(source, Tag::END)? {
            Some((offset, end)) if end - offset == 4 => offset,
            _ => return Err(Error::Truncated),
        };
        let mut digest = CRC.digest();
        Section {
            source,
            offset: 0,
            end: checksum_at,
        }
        .stream(|bytes| {
            digest.update(bytes);
            Ok(())
        })?;
        let len = checksum_at + 4;
        if (Section {
            source,
            offset: checksum_at,
            end: len,
        })
        .u32()?
            != digest.finalize()
        {
            return Err(Error::Checksum);
        }
        let number = match number {
            [0, 0] => NumberKind::F32,
            [1, 0] => NumberKind::I16,
            _ => return Err(Error::Malformed),
        };
        Ok(Self {
            source,
            number,
            len,
        })
    }

    /// The type of the particles.
    pub const fn number(&self) -> NumberKind {
        self.number
    }

    /// The model's length in bytes.
    pub const fn byte_len(&self) -> u32 {
        self.len
    }

    /// The shape and settings, which are within the limits and agree with the particles' length.
    pub fn header(&mut self) -> Result<Header, Error> {
        Header::read(self)
    }

    /// The first section with this tag, if there is one.
    pub fn section(&mut self, tag: Tag) -> Result<Option<Section<'_>>, Error> {
        let place = locate(self.source, tag)?;
        Ok(place.map(|(offset, end)| Section {
            source: self.source,
            offset,
            end,
        }))
    }

    /// A section that must be there, with exactly `len` bytes.
    pub fn required(&mut self, tag: Tag, len: u64) -> Result<Section<'_>, Error> {
        self.section(tag)?
            .filter(|section| section.remaining() as u64 == len)
            .ok_or(Error::Malformed)
    }

    /// One name from a section of names, if the model has it.
    pub fn name(&mut self, tag: Tag, index: usize) -> Result<Option<Name>, Error> {
        let Some(mut names) = self.section(tag)? else {
            return Ok(None);
        };
        let mut skipped = 0;
        while names.remaining() > 0 {
            let name = names.name()?;
            if skipped == index {
                return Ok(Some(name));
            }
            skipped += 1;
        }
        Ok(None)
    }
}

/// Where the contents of the first `tag` section start and end, if that comes before the checksum.
fn locate(source: &mut dyn Source, tag: Tag) -> Result<Option<(u32, u32)>, Error> {
    let mut rest = Section {
        source,
        offset: PREAMBLE_BYTES,
        end: u32::MAX,
    };
    loop {
        let (found, len) = (Tag(rest.array()?), rest.u32()?);
        let end = rest.offset.checked_add(len).ok_or(Error::Truncated)?;
        if found == tag {
            return Ok(Some((rest.offset, end)));
        }
        if found == Tag::END {
            return Ok(None);
        }
        rest.offset = end;
    }
}

/// What is left to read of a section. Reading past its end gives [`Error::Malformed`].
pub struct Section<'a> {
    source: &'a mut dyn Source,
    offset: u32,
    end: u32,
}

impl Section<'_> {
    /// The bytes left.
    pub const fn remaining(&self) -> usize {
        self.end.saturating_sub(self.offset) as usize
    }

    /// Fills `bytes`.
    pub fn bytes(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        if bytes.len() > self.remaining() {
            return Err(Error::Malformed);
        }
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

    /// The next `u32`.
    pub fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    /// The next `f32` or `i16`.
    pub fn number<N: Number>(&mut self) -> Result<N, Error> {
        let mut number = N::ZERO;
        self.bytes(bytemuck::bytes_of_mut(&mut number))?;
        Ok(number.to_le())
    }

    /// The next column's scaling, which has not been checked.
    pub fn scaling(&mut self) -> Result<Scaling, Error> {
        Ok(Scaling {
            center: self.number()?,
            gain: self.number()?,
            limit: self.number()?,
            knee: self.number()?,
        })
    }

    /// The next name.
    pub fn name(&mut self) -> Result<Name, Error> {
        let [len] = self.array()?;
        let mut buffer = [0; MAX_NAME_BYTES];
        let bytes = buffer.get_mut(..len.into()).ok_or(Error::Malformed)?;
        self.bytes(bytes)?;
        let text = str::from_utf8(bytes).map_err(|_| Error::Malformed)?;
        Name::try_from(text).map_err(|_| Error::Malformed)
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
