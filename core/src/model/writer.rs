//! Writes a model as a stream.

use bytemuck::Pod;

use super::format::{MAGIC, MAX_NAME_BYTES, Tag, VERSION};
use super::{Checksum, Reader};
use crate::error::Error;
use crate::kernels::Number;
use crate::math::little_endian;

/// Takes a model's bytes in order, a few at a time.
pub type Sink<'a> = dyn FnMut(&[u8]) -> Result<(), Error> + 'a;

/// Writes sections to a [`Sink`]. The model is whole only after [`finish`](Self::finish).
///
/// After an error it writes nothing more, and every call that gives a result gives that error.
pub struct Writer<'a> {
    sink: &'a mut Sink<'a>,
    checksum: Checksum,
    /// The bytes that the open section still lacks.
    owed: usize,
    outcome: Result<(), Error>,
}

impl<'a> Writer<'a> {
    /// Starts a model that holds numbers of type `N`.
    pub fn new<N: Number>(sink: &'a mut Sink<'a>) -> Result<Self, Error> {
        let writer = Self::start::<N>(sink);
        writer.outcome.map(|()| writer)
    }

    /// The same, with any error left for the end.
    #[inline(always)]
    pub(crate) fn start<N: Number>(sink: &'a mut Sink<'a>) -> Self {
        let [low, high] = VERSION.to_le_bytes();
        let preamble = [MAGIC, [low, high, N::KIND as u8, 0]];
        let mut writer = Self {
            sink,
            checksum: Checksum::EMPTY,
            owed: size_of_val(&preamble),
            outcome: Ok(()),
        };
        writer.emit(preamble.as_flattened());
        writer
    }

    /// Opens a section, to which exactly `len` bytes must then be written.
    pub fn section(&mut self, tag: Tag, len: usize) -> Result<(), Error> {
        self.open(tag, len);
        self.outcome
    }

    /// Adds bytes to the open section.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.emit(bytes);
        self.outcome
    }

    /// Writes a whole section of bytes or other numbers.
    #[inline]
    pub fn whole<T: Pod>(&mut self, tag: Tag, numbers: &[T]) {
        self.open(tag, size_of_val(numbers));
        self.numbers(numbers);
    }

    /// Adds numbers to the open section.
    #[inline]
    pub fn numbers<T: Pod>(&mut self, numbers: &[T]) {
        if cfg!(target_endian = "little") {
            return self.emit(bytemuck::must_cast_slice(numbers));
        }
        for &number in numbers {
            self.emit(bytemuck::bytes_of(&little_endian(number)));
        }
    }

    /// Copies a section from another model, if that has it.
    pub fn copy(&mut self, tag: Tag, from: &mut Reader<'_>) -> Result<(), Error> {
        let Some(mut section) = from.section(tag)? else {
            return self.outcome;
        };
        self.section(tag, section.remaining())?;
        section.stream(|bytes| self.bytes(bytes))
    }

    /// Ends the model with its checksum.
    pub fn finish(mut self) -> Result<(), Error> {
        self.open(Tag::END, 4);
        self.numbers(&[self.checksum.value()]);
        self.outcome
    }

    pub(crate) const fn verdict(&self) -> Result<(), Error> {
        self.outcome
    }

    #[inline(never)]
    pub(super) fn open(&mut self, tag: Tag, len: usize) {
        if self.owed != 0 {
            self.fail(Error::Malformed);
        }
        let Ok(stored_len) = u32::try_from(len) else {
            return self.fail(Error::Full);
        };
        self.owed = 8;
        self.emit([tag.0, stored_len.to_le_bytes()].as_flattened());
        self.owed = len;
    }

    pub(super) fn fail(&mut self, error: Error) {
        if self.outcome.is_ok() {
            self.outcome = Err(error);
        }
    }

    #[inline(never)]
    fn emit(&mut self, bytes: &[u8]) {
        match self.owed.checked_sub(bytes.len()) {
            Some(owed) => self.owed = owed,
            None => self.fail(Error::Malformed),
        }
        // A sink gets no piece that is longer than a name can be.
        for piece in bytes.chunks(MAX_NAME_BYTES) {
            if self.outcome.is_ok() {
                self.checksum = self.checksum.and(piece);
                self.outcome = (self.sink)(piece);
            }
        }
    }
}
