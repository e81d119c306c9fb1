//! Reads a model from wherever it lies.

use super::format::{MAGIC, Tag, VERSION};
use super::{Checksum, Parser, Section, Source};
use crate::error::Error;
use crate::math::{NumberKind, first_mut};

/// A model whose checksum has been found right.
pub struct Reader<'a> {
    source: &'a mut dyn Source,
    number: NumberKind,
    len: u32,
    is_of_any_size: bool,
}

impl<'a> Reader<'a> {
    /// Reads the whole model once to check it. Whatever follows its end is ignored.
    pub fn open(source: &'a mut dyn Source) -> Result<Self, Error> {
        let mut parser = Parser::new(source, NumberKind::F32);
        let is_model = parser.word() == u32::from_le_bytes(MAGIC);
        parser.heed(&Error::NotAModel.unless(is_model));
        let mut rest = [0_u16; 2];
        parser.fill(&mut rest);
        let [version, number] = rest;
        parser.heed(&Error::Version(version).unless((1..=VERSION).contains(&version)));

        let is_whole = parser.seek(Tag::END) && parser.remaining() == 4;
        parser.heed(&Error::Truncated.unless(is_whole));
        let len = parser.rest.end;
        parser.verdict()?;
        let source = parser.rest.source;
        Error::Checksum.unless(ends_in_its_checksum(source, len)?)?;
        let number = match number {
            0 => NumberKind::F32,
            1 => NumberKind::I16,
            _ => return Err(Error::Malformed),
        };
        Ok(Self {
            source,
            number,
            len,
            is_of_any_size: false,
        })
    }

    /// Lets a learner with other particles or a smaller store take its examples, and learn them again.
    pub(crate) const fn of_any_size(mut self) -> Self {
        self.is_of_any_size = true;
        self
    }

    /// The type of the particles.
    pub const fn number(&self) -> NumberKind {
        self.number
    }

    /// The model's length in bytes.
    pub const fn byte_len(&self) -> u32 {
        self.len
    }

    /// The first section with this tag, if there is one.
    pub fn section(&mut self, tag: Tag) -> Result<Option<Section<'_>>, Error> {
        let mut parser = self.parser();
        let is_there = parser.seek(tag);
        parser.verdict().map(|()| is_there.then_some(parser.rest))
    }

    /// Hands each section that this release does not know to `each`.
    pub fn foreign(
        &mut self,
        each: &mut dyn FnMut(Tag, Section<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut parser = self.parser();
        loop {
            match parser.next_section() {
                Tag::END => return parser.verdict(),
                tag if tag.is_known() => {}
                tag => each(
                    tag,
                    Section {
                        source: parser.rest.source,
                        ..parser.rest
                    },
                )?,
            }
        }
    }

    pub(crate) fn parser(&mut self) -> Parser<'_> {
        let mut parser = Parser::new(self.source, self.number);
        parser.is_of_any_size = self.is_of_any_size;
        parser
    }

    /// What `read` gives, unless it met an error.
    #[inline]
    pub(crate) fn parse<T>(&mut self, read: impl FnOnce(&mut Parser<'_>) -> T) -> Result<T, Error> {
        let mut parser = self.parser();
        let value = read(&mut parser);
        parser.verdict().map(|()| value)
    }
}

/// Whether the first `len` bytes end in the CRC-32 of those before, as a model of any version does.
#[inline(never)]
pub fn ends_in_its_checksum(source: &mut dyn Source, len: u32) -> Result<bool, Error> {
    let (mut checksum, mut offset, mut buffer) = (Checksum::EMPTY, 0, [0; 64]);
    while offset < len {
        let piece = first_mut(&mut buffer, (len - offset) as usize);
        source.read_at(offset, piece)?;
        (checksum, offset) = (checksum.and(piece), offset + piece.len() as u32);
    }
    Ok(checksum.is_closed())
}
