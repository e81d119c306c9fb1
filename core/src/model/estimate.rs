//! What a regressor says of a row, and the section that gives its outputs their meaning.

use super::{Model, Parser, Reader, Tag, Writer};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{SoftFloat, check_readings, copy, first, first_mut};
use crate::network::Head;
use crate::pipeline::{Band, Estimate, Line, Output, Place, Value};

/// A regressor's quantities for one row, and how strange the row is.
#[derive(Clone, Copy, Debug)]
pub struct Estimates<'a, N> {
    scores: &'a [N],
    factor: SoftFloat,
    outputs: &'a [Output],
    line: Line<'a>,
    readings: &'a [N],
    strangeness: f32,
}

impl<N: Number> Estimates<'_, N> {
    /// The quantity with this index, if there is one.
    pub fn get(&self, output: usize) -> Option<Estimate> {
        let (guess, place) = self.guess(output)?;
        let band = self.line.bands.get(output).unwrap_or(&Band::PLAIN);
        Some(band.estimate(self.meaning(output).margin, guess, &place))
    }

    /// What the network and the line give, before any bound, and where the row lies.
    #[inline(never)]
    pub(crate) fn guess(&self, output: usize) -> Option<(SoftFloat, Place)> {
        let (score, place) = (
            self.scores.get(output)?,
            self.line.place(self.readings, output),
        );
        Some((
            self.meaning(output)
                .value(score.to_soft_float() * self.factor)
                + place.rise,
            place,
        ))
    }

    fn meaning(&self, output: usize) -> &Output {
        self.outputs.get(output).unwrap_or(&Output::PLAIN)
    }

    /// Each quantity in turn.
    pub fn iter(&self) -> impl Iterator<Item = Estimate> {
        (0..self.scores.len()).filter_map(|output| self.get(output))
    }

    /// The row's distance from what was learned. Past 1, its intervals are only guesses.
    pub const fn strangeness(&self) -> f32 {
        self.strangeness
    }
}

impl<'a, N: Number> Model<'a, N> {
    /// Whether it [estimates](Self::estimate) quantities. Its [`classes`](Self::classes) then count those.
    pub const fn is_regressor(&self) -> bool {
        matches!(self.stages.network.head, Head::Linear)
    }

    /// Gives a [`Trainer`](crate::Trainer)'s regressor the `outputs` that it was trained with.
    pub fn with_outputs(mut self, outputs: &'a [Output]) -> Result<Self, Error> {
        Error::Differs(Quantity::Task).unless(self.is_regressor())?;
        Quantity::Outputs.equal(outputs.len(), self.network.outputs)?;
        Error::Setting(Quantity::Scale).unless(outputs.iter().all(Output::is_sound))?;
        self.stages.outputs = outputs;
        Ok(self)
    }

    /// What a score is multiplied by to give a standardised output.
    pub fn score_factor(&self) -> f32 {
        N::factor(self.network.gain).to_f32()
    }

    /// Estimates the quantities of a table's row, as the training file had it.
    pub fn estimate<'s>(
        &self,
        values: &[impl Value],
        mut scratch: &'s mut [N],
    ) -> Result<Estimates<'s, N>, Error>
    where
        'a: 's,
    {
        Error::Differs(Quantity::Window).unless(self.window.is_none())?;
        let readings = scratch
            .split_off_mut(..self.network.inputs)
            .ok_or(Error::Full)?;
        self.units.apply(values, readings)?;
        self.estimate_readings(readings, scratch)
    }

    /// The same for what the scaler takes: a row of readings, or a window's features.
    pub fn estimate_readings<'s>(
        &self,
        readings: &[N],
        scratch: &'s mut [N],
    ) -> Result<Estimates<'s, N>, Error>
    where
        'a: 's,
    {
        Error::Differs(Quantity::Task).unless(self.is_regressor())?;
        check_readings(readings, self.network.inputs)?;
        self.score(readings, scratch)?;
        // The scaled inputs have served, and the line takes the readings in their place.
        let (inputs, scores) = scratch
            .split_at_mut_checked(readings.len() + 1)
            .ok_or(Error::Full)?;
        copy(readings, inputs);
        Ok(Estimates {
            scores: first(scores, self.network.outputs),
            line: self.stages.line,
            readings: inputs,
            factor: N::factor(self.network.gain),
            outputs: self.stages.outputs,
            strangeness: self.known.strangeness(0, readings),
        })
    }
}

impl Writer<'_> {
    /// Writes what a regressor's outputs mean.
    pub fn outputs(&mut self, outputs: &[Output]) {
        self.whole::<f32>(Tag::OUTPUTS, bytemuck::must_cast_slice(outputs));
    }

    /// Writes a regressor's line, if it has one.
    pub fn line(&mut self, line: Line<'_>) {
        if !line.bands.is_empty() {
            self.open(Tag::LINE, size_of_val(line.bands) + size_of_val(line.terms));
            self.numbers::<u32>(bytemuck::must_cast_slice(line.bands));
            self.numbers(line.terms);
        }
    }
}

impl Reader<'_> {
    /// Fills the start of `outputs` with what a regressor's mean, and returns their number.
    pub fn outputs(&mut self, outputs: &mut [Output]) -> Result<usize, Error> {
        let shape = self.header()?.shape;
        let count = if shape.regresses { shape.classes } else { 0 };
        Error::Malformed.unless(!shape.regresses || shape.max_classes.is_some())?;
        Error::Full.unless(count <= outputs.len())?;
        self.parse(|parser| parser.outputs(first_mut(outputs, count)))?;
        Ok(count)
    }

    /// Fills a band for each output and the terms for each input, and says whether the model has a line.
    pub fn line(&mut self, bands: &mut [Band], terms: &mut [f32]) -> Result<bool, Error> {
        self.parse(|parser| parser.line(bands, terms))
    }
}

impl Parser<'_> {
    /// Fills `outputs` from their section, which must have exactly as many. Without one they are plain.
    pub fn outputs(&mut self, outputs: &mut [Output]) {
        outputs.fill(Output::PLAIN);
        self.whole::<f32>(Tag::OUTPUTS, bytemuck::must_cast_slice_mut(outputs));
        self.require(outputs.iter().all(Output::is_sound));
    }

    /// Fills a line from its section, which must be exactly as long, if there is one.
    pub fn line(&mut self, bands: &mut [Band], terms: &mut [f32]) -> bool {
        let is_there = self.sized(Tag::LINE, size_of_val(bands) + size_of_val(terms));
        if is_there {
            self.fill::<u32>(bytemuck::must_cast_slice_mut(bands));
            self.fill(terms);
            self.require(Line { bands, terms }.is_sound());
        }
        is_there
    }

    /// Checks the line that lies next, of the header's shape.
    pub fn check_line(&mut self) {
        for _ in 0..self.classes {
            let mut band = [Band::PLAIN];
            self.fill::<u32>(bytemuck::must_cast_slice_mut(&mut band));
            self.require(band[0].is_sound());
        }
        self.check_floats(Line::terms_len(self.inputs, self.classes));
    }
}
