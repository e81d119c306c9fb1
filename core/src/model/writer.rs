//! Writes a model as a stream.

use crc::{Digest, NoTable};

use super::{CRC, MAGIC, MAX_NAME_BYTES, Reader, Tag, VERSION};
use crate::{Error, Number, Quantity};

/// Takes a model's bytes in order, a few at a time.
pub type Sink<'a> = dyn FnMut(&[u8]) -> Result<(), Error> + 'a;

/// Writes sections to a [`Sink`]. The model is whole only after [`finish`](Self::finish).
pub struct Writer<'a> {
    sink: &'a mut Sink<'a>,
    digest: Digest<'static, u32, NoTable>,
    /// The bytes that the open section still lacks.
    owed: usize,
}

impl<'a> Writer<'a> {
    /// Starts a model that holds numbers of type `N`.
    pub fn new<N: Number>(sink: &'a mut Sink<'a>) -> Result<Self, Error> {
        let mut writer = Self {
            sink,
            digest: CRC.digest(),
            owed: 0,
        };
        let [low, high] = VERSION.to_le_bytes();
        writer.emit(&MAGIC)?;
        writer.emit(&[low, high, N::KIND as u8, 0])?;
        Ok(writer)
    }

    /// Opens a section, to which exactly `len` bytes must then be written.
    pub fn section(&mut self, tag: Tag, len: usize) -> Result<(), Error> {
        if self.owed != 0 {
            return Err(Error::Malformed);
        }
        let stored_len = u32::try_from(len).map_err(|_| Error::Full)?;
        self.emit(&tag.0)?;
        self.emit(&stored_len.to_le_bytes())?;
        self.owed = len;
        Ok(())
    }

    /// Adds bytes to the open section.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.owed = self.owed.checked_sub(bytes.len()).ok_or(Error::Malformed)?;
        self.emit(bytes)
    }

    /// Adds a number to the open section.
    pub fn number<N: Number>(&mut self, number: N) -> Result<(), Error> {
        self.bytes(bytemuck::bytes_of(&number.to_le()))
    }

    /// Writes a whole section of names.
    pub fn names<I>(&mut self, tag: Tag, names: I) -> Result<(), Error>
    where
        I: IntoIterator<Item: AsRef<str>> + Clone,
    {
        let mut len = 0_usize;
        for name in names.clone() {
            Quantity::NameBytes.within(name.as_ref().len(), 0, MAX_NAME_BYTES)?;
            len = len.saturating_add(1 + name.as_ref().len());
        }
        self.section(tag, len)?;
        names.into_iter().try_for_each(|name| {
            self.bytes(&[name.as_ref().len() as u8])?;
            self.bytes(name.as_ref().as_bytes())
        })
    }

    /// Copies a section from another model, if that has it.
    pub fn copy(&mut self, tag: Tag, from: &mut Reader<'_>) -> Result<(), Error> {
        let Some(mut section) = from.section(tag)? else {
            return Ok(());
        };
        self.section(tag, section.remaining())?;
        section.stream(|bytes| self.bytes(bytes))
    }

    /// Ends the model with its checksum.
    pub fn finish(mut self) -> Result<(), Error> {
        self.section(Tag::END, 4)?;
        (self.sink)(&self.digest.finalize().to_le_bytes())
    }

    fn emit(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.digest.update(bytes);
        (self.sink)(bytes)
    }
}
