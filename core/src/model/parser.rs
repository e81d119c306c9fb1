//! The reading that all sections share.

use bytemuck::Pod;

use super::format::{PREAMBLE_BYTES, Tag};
use super::{MAX_NAME_BYTES, Section, Source, is_positive_up_to};
use crate::error::{Error, Quantity};
use crate::math::{NumberKind, first_mut, little_endian};

/// Reads sections, and keeps its first error for the [`verdict`](Self::verdict). After one, it finds
/// no section and reads nothing. Passing an [`Error`] up from each read would take twice the flash.
pub struct Parser<'a> {
    /// What is left of the section that was last found.
    pub(super) rest: Section<'a>,
    pub(super) number: NumberKind,
    /// The model's inputs and classes, once its header has been found sound.
    pub(super) inputs: usize,
    pub(super) classes: usize,
    /// Whether the learner may have another size than the one that saved it.
    pub(super) is_of_any_size: bool,
    outcome: Result<(), Error>,
}

impl<'a> Parser<'a> {
    /// At the preamble.
    pub(super) fn new(source: &'a mut dyn Source, number: NumberKind) -> Self {
        Self {
            rest: Section {
                source,
                offset: 0,
                end: PREAMBLE_BYTES,
            },
            number,
            inputs: 0,
            classes: 0,
            is_of_any_size: false,
            outcome: Ok(()),
        }
    }

    /// The model's inputs, once its header has been found sound.
    pub const fn inputs(&self) -> usize {
        self.inputs
    }

    /// Whether a learner of another size may take the file's examples, and learn them again. A gauge's references
    /// only correct a factory's network, and cannot replace it.
    #[inline(never)]
    pub fn relearns(&mut self) -> bool {
        self.is_of_any_size
            && (self.seek(Tag::PROGRESS)
                || (self.seek(Tag::REFERENCES) && [self.word(), self.word()][1] == 0))
    }

    /// The most examples that it may have, for a learner that keeps this many. It drops the oldest.
    pub const fn most_examples(&self, kept: usize) -> usize {
        if self.is_of_any_size {
            usize::MAX
        } else {
            kept
        }
    }

    pub const fn verdict(&self) -> Result<(), Error> {
        self.outcome
    }

    pub const fn is_sound(&self) -> bool {
        self.outcome.is_ok()
    }

    /// Keeps the error of `outcome`, if it is the first.
    #[inline(never)]
    pub fn heed(&mut self, outcome: &Result<(), Error>) {
        if self.is_sound() && outcome.is_err() {
            (self.outcome, self.rest.end) = (*outcome, 0);
        }
    }

    /// The model is malformed unless `holds`.
    #[inline(never)]
    pub fn require(&mut self, holds: bool) {
        self.heed(&Error::Malformed.unless(holds));
    }

    #[inline(never)]
    pub fn agree(&mut self, what: Quantity, holds: bool) {
        self.heed(&Error::Differs(what).unless(holds));
    }

    #[inline(never)]
    pub fn equal(&mut self, what: Quantity, found: usize, expected: usize) {
        self.heed(&what.equal(found, expected));
    }

    #[inline(never)]
    pub fn at_most(&mut self, what: Quantity, found: usize, most: usize) {
        self.heed(&what.within(found, 0, most));
    }

    /// Goes to the first `tag` section, if that comes no later than the checksum.
    #[inline(never)]
    pub fn seek(&mut self, tag: Tag) -> bool {
        self.rest.end = PREAMBLE_BYTES;
        let mut found = self.next_section();
        while found != tag && found != Tag::END {
            found = self.next_section();
        }
        if found != tag {
            self.rest.end = 0;
        }
        found == tag && self.is_sound()
    }

    /// Goes to the section after this one. After an error that is the last.
    pub(super) fn next_section(&mut self) -> Tag {
        (self.rest.offset, self.rest.end) = (self.rest.end, u32::MAX);
        let mut head = [[0; 4]; 2];
        self.fill(&mut head[0]);
        self.fill(&mut head[1]);
        match self.rest.offset.checked_add(u32::from_le_bytes(head[1])) {
            Some(end) => self.rest.end = end,
            None => self.heed(&Err(Error::Truncated)),
        }
        if self.is_sound() {
            Tag(head[0])
        } else {
            Tag::END
        }
    }

    /// [`seek`](Self::seek) for a section that must have exactly `len` bytes if it is there.
    #[inline(never)]
    pub fn sized(&mut self, tag: Tag, len: usize) -> bool {
        let is_there = self.seek(tag);
        self.require(!is_there || self.remaining() == len);
        is_there && self.is_sound()
    }

    /// Fills `numbers` from a section that must have exactly as many, and says whether it is there.
    #[inline]
    pub fn whole<T: Pod>(&mut self, tag: Tag, numbers: &mut [T]) -> bool {
        let is_there = self.sized(tag, size_of_val(numbers));
        if is_there {
            self.fill(numbers);
        }
        is_there
    }

    /// A section of one number, which is above 0 and at most `most`.
    #[inline(never)]
    pub(super) fn positive(&mut self, tag: Tag, most: f32) -> Option<f32> {
        let value = self.sized(tag, 4).then(|| f32::from_bits(self.word()))?;
        self.require(is_positive_up_to(value, most));
        self.is_sound().then_some(value)
    }

    /// The bytes left in the section.
    pub const fn remaining(&self) -> usize {
        self.rest.remaining()
    }

    /// Where in the file the next byte lies.
    pub(super) const fn place(&self) -> usize {
        self.rest.offset as usize
    }

    /// Goes to another [`place`](Self::place) in a section that has been checked.
    pub(super) const fn go_to(&mut self, place: usize) {
        self.rest.offset = place as u32;
    }

    /// Fills `numbers`, or leaves them after an error.
    #[inline]
    pub fn fill<T: Pod>(&mut self, numbers: &mut [T]) {
        self.bytes(bytemuck::must_cast_slice_mut(numbers));
        if cfg!(target_endian = "big") {
            numbers
                .iter_mut()
                .for_each(|number| *number = little_endian(*number));
        }
    }

    #[inline(never)]
    fn bytes(&mut self, bytes: &mut [u8]) {
        if self.is_sound() {
            let outcome = self.rest.bytes(bytes);
            self.heed(&outcome);
        }
    }

    #[inline(never)]
    pub fn byte(&mut self) -> u8 {
        let mut byte = [0];
        self.fill(&mut byte);
        byte[0]
    }

    #[inline(never)]
    pub fn word(&mut self) -> u32 {
        let mut word = [0];
        self.fill(&mut word);
        word[0]
    }

    #[inline(never)]
    pub fn skip(&mut self, bytes: usize) {
        self.require(bytes <= self.remaining());
        self.rest.offset += bytes.min(self.remaining()) as u32;
    }

    /// Passes over `count` words, whose bits under `mask` must come to at most `most`. Floats that
    /// are not negative are ordered like their bits.
    #[inline(never)]
    pub(super) fn check_words(&mut self, mut count: usize, mask: u32, most: u32) {
        let mut buffer = [0_u32; 16];
        while count > 0 && self.is_sound() {
            let words = first_mut(&mut buffer, count);
            self.fill(words);
            self.require(words.iter().all(|word| word & mask <= most));
            count -= words.len();
        }
    }

    /// Passes over `count` numbers. Every `i16` is sound, and an `f32` up to `most` in size.
    #[inline]
    pub(super) fn check_numbers<N>(&mut self, count: usize, most: f32) {
        if size_of::<N>() == size_of::<f32>() {
            self.check_words(count, u32::MAX >> 1, most.to_bits());
        } else {
            self.skip(count * size_of::<N>());
        }
    }

    /// Checks that the next `count` floats are finite.
    pub fn check_floats(&mut self, count: usize) {
        self.check_numbers::<f32>(count, f32::MAX);
    }

    /// The next name of a section of names.
    pub fn name<'b>(&mut self, buffer: &'b mut [u8; MAX_NAME_BYTES]) -> &'b [u8] {
        let len = self.byte().into();
        let name = first_mut(buffer, len);
        self.fill(name);
        self.require(name.len() == len && is_utf8(name));
        name
    }
}

/// What `str::from_utf8` finds, with neither its table nor its fast paths.
fn is_utf8(bytes: &[u8]) -> bool {
    // The bytes that the character still needs, and the range of the next one.
    let (mut owed, mut least, mut most) = (0, 0x80, 0xbf);
    for &byte in bytes {
        if owed > 0 {
            if byte < least || byte > most {
                return false;
            }
            (owed, least, most) = (owed - 1, 0x80, 0xbf);
        } else if !byte.is_ascii() {
            owed = 1 + u32::from(byte >= 0xe0) + u32::from(byte >= 0xf0);
            match byte {
                ..0xc2 | 0xf5.. => return false,
                0xe0 => least = 0xa0,
                0xed => most = 0x9f,
                0xf0 => least = 0x90,
                0xf4 => most = 0x8f,
                _ => {}
            }
        }
    }
    owed == 0
}

/// As much of `bytes` as is UTF-8.
#[inline(never)]
pub fn text(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

#[cfg(test)]
mod tests {
    #[test]
    fn utf8_is_that_of_the_standard_library() {
        const EDGES: [u8; 5] = [0x7f, 0x80, 0xbf, 0xc0, 0xc2];
        for [first, second] in (0..=u16::MAX).map(u16::to_be_bytes) {
            for (third, fourth) in EDGES
                .into_iter()
                .flat_map(|edge| [(edge, 0x80), (0x80, edge)])
            {
                let bytes = [first, second, third, fourth];
                for part in (1..=4).map(|len| &bytes[..len]) {
                    assert_eq!(super::is_utf8(part), str::from_utf8(part).is_ok());
                }
            }
        }
    }
}
