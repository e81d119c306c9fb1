//! Solves each output on a block of references, and sets its interval.

use super::calibration::Calibration;
use super::solver::{BLOCK, Block, Column, System};
use super::state::{Regressor, Values};
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{SoftFloat, first_mut, pieces, pieces_mut};
use crate::pipeline::{Band, Domain, Output, SPAN_TERMS, mean};

/// Fewer references cannot show that a logarithm suits them, or that a factory model's slopes are wrong.
pub const FEWEST_TO_CHOOSE: usize = 8;
/// Either must be 2⁴ times as likely. This is twice the logarithm of that, in 256ths.
pub const CLEARLY: i32 = 8 << 8;
/// With fewer references, their errors say nothing against a factory's interval.
const FEWEST_TO_JUDGE: usize = 4;

impl<N: Number> Regressor<'_, N> {
    /// Fills `errors` with what is left of an output's targets in this `band`, after their mean or the calibrated
    /// factory model. Returns that calibration, in which a mean is an offset.
    #[inline(never)]
    fn first_errors(
        &self,
        rows: usize,
        block: &Block,
        (output, band): (usize, &Band),
        errors: &mut Column,
    ) -> Calibration {
        let pair = |row: usize| {
            let guess = self
                .guesses
                .get(row * self.outputs() + output)
                .filter(|_| self.has_factory);
            let guess = SoftFloat::from_f32(*guess.unwrap_or(&0.0));
            [guess, band.target(self.value(row, output), guess)]
        };
        let factory = self
            .factory
            .outputs
            .get(output)
            .filter(|_| self.has_factory);
        let calibration =
            factory.map(|own| Calibration::fit((0..rows).map(pair), usual_margin(own)));
        let Calibration { offset, gain } = calibration.unwrap_or(Calibration {
            offset: SoftFloat::ZERO,
            gain: SoftFloat::ZERO,
        });
        for (error, [guess, target]) in errors.iter_mut().zip(block.rows().map(pair)) {
            *error = target - offset - gain * guess;
        }
        calibration.unwrap_or_else(|| {
            let errors = first_mut(errors, block.len);
            let offset = mean(errors.iter().copied());
            errors.iter_mut().for_each(|error| *error = *error - offset);
            Calibration { offset, gain }
        })
    }

    /// Makes an output what [`first_errors`](Self::first_errors) took off its targets. The spans are the factory's, if any.
    fn reset(&mut self, output: usize, Calibration { offset, gain }: Calibration) {
        let (len, particles) = (
            SPAN_TERMS + self.outputs(),
            self.trainer.body.shape.particles,
        );
        let times = |own: f32| SoftFloat::from_f32(own) * gain;
        for (own, factory) in pieces_mut(self.own.terms, len).zip(pieces(self.factory.terms, len)) {
            if let Some((slope, &first)) = own
                .get_mut(SPAN_TERMS + output)
                .zip(factory.get(SPAN_TERMS + output))
            {
                *slope = times(first).to_f32();
            }
        }
        if let Some((own, factory)) = self
            .own
            .outputs
            .get_mut(output)
            .zip(self.factory.outputs.get(output))
        {
            own.center = Output::bounded(offset + times(factory.center));
            own.spread = Output::bounded(times(factory.spread));
        }
        self.heads
            .iter_mut()
            .skip(output * particles)
            .take(particles)
            .for_each(|head| *head = 0.0);
    }

    /// Solves every output anew. Each may first take logarithms, and then set its interval, if `concludes`.
    #[inline(always)]
    pub(super) fn solve(
        &mut self,
        common: &Common<'_, N, Values>,
        block: &Block,
        ridge: SoftFloat,
        concludes: bool,
    ) {
        // One after the other, so that the two never share the stack.
        let power = self.fill_gram(common, block, ridge);
        self.solve_filled(common, block, (power, ridge), concludes);
    }

    #[inline(never)]
    fn solve_filled(
        &mut self,
        common: &Common<'_, N, Values>,
        block: &Block,
        (power, ridge): (i32, SoftFloat),
        concludes: bool,
    ) {
        let rows = common.store.labels().len();
        let gram = core::mem::take(&mut self.gram);
        let system = System::new(gram, block, power, ridge);
        let mut errors = [SoftFloat::ZERO; BLOCK];
        for output in 0..self.outputs() {
            let band = match concludes {
                true => self.best_band(rows, block, output, &system).1,
                false => self.own.bands.get(output).copied().unwrap_or(Band::PLAIN),
            };
            self.own
                .bands
                .iter_mut()
                .skip(output)
                .take(1)
                .for_each(|own| *own = band);
            let calibration = self.first_errors(rows, block, (output, &band), &mut errors);
            self.reset(output, calibration);
            let weights = first_mut(&mut errors, block.len);
            system.solve(weights);
            self.add(common, block, output, weights);
            if concludes {
                // Each weight is done with once its row is left out, so the pair takes its place.
                let (line, held) = (
                    self.own.line(common.store.inputs()),
                    bytemuck::must_cast_slice_mut::<_, [f32; 2]>(weights),
                );
                for (index, (pair, row)) in held.iter_mut().zip(block.rows()).enumerate() {
                    let error = system.left_out(index, bytemuck::must_cast(*pair));
                    let guess = band.target(self.value(row, output), SoftFloat::ZERO) - error;
                    *pair = [
                        guess,
                        error / band.stretch(&line.place(common.store.row(row), output)),
                    ]
                    .map(SoftFloat::to_f32);
                }
                self.set_interval(output, held, calibration.gain);
            }
        }
        self.gram = gram;
        if !self.has_factory {
            self.publish_heads();
        }
    }

    /// The least misfit of an output, and the band that has it: its own, or that of its logarithms.
    #[inline(never)]
    pub(super) fn best_band(
        &self,
        rows: usize,
        block: &Block,
        output: usize,
        system: &System<'_>,
    ) -> (i32, Band) {
        let (own, mut errors) = (
            self.own.bands.get(output).copied().unwrap_or(Band::PLAIN),
            [SoftFloat::ZERO; BLOCK],
        );
        let mut misfit = |band: &Band| {
            self.first_errors(rows, block, (output, band), &mut errors);
            system.misfit(first_mut(&mut errors, block.len))
        };
        let plain = (misfit(&own), own);
        if self.has_factory
            || rows < FEWEST_TO_CHOOSE
            || !own.allows_logarithms(self.column(rows, output))
        {
            return plain;
        }
        let band = Band {
            domain: Domain::LOGARITHMIC,
            ..own
        };
        let slopes = block
            .rows()
            .map(|row| SoftFloat::from_f32(self.value(row, output)).octaves());
        let logarithmic = misfit(&band) + 2 * slopes.sum::<i32>() + CLEARLY;
        if logarithmic < plain.0 {
            (logarithmic, band)
        } else {
            plain
        }
    }

    /// Fits an output's interval to the guesses and errors in `held`. A factory's, times this `gain`, is the least.
    #[inline(never)]
    pub(super) fn set_interval(&mut self, output: usize, held: &mut [[f32; 2]], gain: SoftFloat) {
        let (count, particles) = (
            SoftFloat::from_count(held.len()),
            self.trainer.body.shape.particles,
        );
        let Some((own, band)) = self.own.get_mut(output) else {
            return;
        };
        let (first_band, mut margin) = (*band, SoftFloat::from_f32(band.fit(held)));
        let mut flare = SoftFloat::from_f32(band.growth) * SoftFloat::from_f32(own.center).abs();
        if let Some((first, factory)) = self
            .factory
            .outputs
            .get(output)
            .zip(self.factory.bands.get(output))
            && self.has_factory
        {
            // The offset is itself in doubt.
            let doubt = gain.abs() * (SoftFloat::ONE + SoftFloat::ONE / count).sqrt();
            if held.len() < FEWEST_TO_JUDGE {
                (*band, margin) = (first_band, SoftFloat::ZERO);
            }
            margin = margin
                .max(SoftFloat::from_f32(first.margin) * doubt)
                .max(SoftFloat::ONE.shifted(-100));
            band.growth = SoftFloat::from_f32(band.growth)
                .max(SoftFloat::from_f32(factory.growth))
                .to_f32();
            flare = SoftFloat::from_f32(factory.flare) * gain.abs();
        } else {
            if held.len() == 1 {
                // One reference shows no error, and says nothing of the size of others.
                margin = SoftFloat::from_f32(own.center).abs().max(SoftFloat::ONE);
            }
            // Outside the spans, the bends that the network has made are as doubtful as they are large.
            let heads = self
                .heads
                .iter()
                .skip(output * particles)
                .take(particles)
                .map(|&head| SoftFloat::from_f32(head));
            flare = flare
                + margin
                + heads
                    .fold(SoftFloat::ZERO, |sum, head| sum + head * head)
                    .sqrt()
                    .shifted(-1);
        }
        (own.margin, band.flare) = (Output::bounded(margin), flare.to_f32());
    }
}

/// A factory's margin, or a little of its spread if it has none.
fn usual_margin(output: &Output) -> SoftFloat {
    SoftFloat::from_f32(output.margin).max(SoftFloat::from_f32(output.spread).abs().shifted(-8))
}
