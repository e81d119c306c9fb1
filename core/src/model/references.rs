//! The section in which a gauge keeps its reference readings.

use super::{Parser, Tag, Writer};
use crate::error::Quantity;
use crate::kernels::Number;
use crate::math::{MAX_READING, pieces};
use crate::pipeline::Output;

impl Writer<'_> {
    /// Writes the stage of the work, any `factory` outputs, and each reference's values and readings.
    pub(crate) fn references<N: Number>(
        &mut self,
        stage: u32,
        factory: &[Output],
        (values, outputs): (&[f32], usize),
        (readings, inputs): (&[N], usize),
    ) {
        let len = 8 + size_of_val(factory) + size_of_val(values) + size_of_val(readings);
        self.open(Tag::REFERENCES, len);
        self.numbers(&[stage, u32::from(!factory.is_empty())]);
        self.numbers::<f32>(bytemuck::must_cast_slice(factory));
        for (values, readings) in pieces(values, outputs).zip(pieces(readings, inputs)) {
            self.numbers(values);
            self.numbers(readings);
        }
    }

    /// Writes the state of a gauge's solver: its `words`, and then its `numbers`.
    pub(crate) fn solver(&mut self, words: [&[u32]; 2], numbers: [&[f32]; 3]) {
        let count = words
            .iter()
            .map(|own| own.len())
            .chain(numbers.iter().map(|own| own.len()));
        self.open(Tag::SOLVER, 4 * count.sum::<usize>());
        words.iter().for_each(|own| self.numbers(own));
        numbers.iter().for_each(|own| self.numbers(own));
    }
}

/// These follow [`header`](Parser::header).
impl Parser<'_> {
    /// Goes to the first reference, if there is such a section. Returns the stage, and whether it filled `factory`.
    pub fn references(&mut self, factory: &mut [Output]) -> Option<(u32, bool)> {
        self.seek(Tag::REFERENCES).then_some(())?;
        let (stage, has_factory) = (self.word(), self.word());
        if has_factory == 1 {
            self.fill::<f32>(bytemuck::must_cast_slice_mut(factory));
        }
        self.require(has_factory <= 1 && factory.iter().all(Output::is_sound));
        Some((stage, has_factory == 1))
    }

    /// Checks the references that follow, of which there may be at `most` this many.
    pub fn check_references<N: Number>(&mut self, most: usize) {
        let mut count = 0;
        while self.remaining() > 0 && self.is_sound() {
            self.check_numbers::<f32>(self.classes, MAX_READING);
            self.check_numbers::<N>(self.inputs, MAX_READING);
            count += 1;
        }
        self.at_most(Quantity::Rows, count, most);
    }
}
