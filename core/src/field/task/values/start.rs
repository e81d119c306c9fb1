//! The pieces of work that solve a block of references from nothing, or from the factory's model.

use super::outputs::{CLEARLY, FEWEST_TO_CHOOSE};
use super::refine::kept;
use super::solver::{BLOCK, Block, System, standard};
use super::state::{Regressor, Values, settings};
use super::work::BENDS_LOG2;
use crate::error::Error;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{Scaling, SoftFloat, divide, first, pieces, pieces_mut, standard_limit};
use crate::network::Strips;
use crate::pipeline::{Band, Line, Output, SPAN_TERMS, mean};

/// The ridge of the first line, which only has to say which inputs matter.
const FIRST_RIDGE: SoftFloat = SoftFloat::from_f32(0.3);
/// log₂ of the ridges that are tried.
pub const RIDGES_LOG2: [i32; 5] = [-15, -11, -7, -3, 1];
/// That of one which leaves a factory model its offset and gain alone.
pub const NO_LINE_LOG2: i32 = 12;
/// With fewer different values than this, only the line learns. However often each is measured, a network would
/// flatten out at each to hide the noise of its readings.
const FEWEST_LEVELS: usize = 5;
/// Misfits this close are a tie.
const TIE: i32 = 64;
/// The deviation of the first biases.
const BIAS: SoftFloat = SoftFloat::from_f32(0.7);
/// The first step of the particles. The later ones fall evenly.
const FIRST_MOVE: SoftFloat = SoftFloat::from_f32(0.125);

impl<N: Number> Regressor<'_, N> {
    /// All the references if they fit a block, or else some that are spread over those which are not held out.
    fn first_block(&self, common: &Common<'_, N, Values>, bend_log2: Option<i32>) -> Block {
        let rows = common.store.labels().len();
        let place = |index: usize| match rows > BLOCK {
            true => kept(divide((index * rows) as u32, BLOCK as u32) as usize),
            false => index,
        };
        let bend = bend_log2
            .filter(|_| !self.has_factory && self.shows_a_bend(rows))
            .map(|log2| SoftFloat::ONE.shifted(log2));
        Block::new(
            &mut (0..rows.min(BLOCK)).map(place),
            bend.unwrap_or(SoftFloat::ZERO),
        )
    }

    /// Whether any output has [`FEWEST_LEVELS`] different values in its first `rows`.
    #[inline(never)]
    fn shows_a_bend(&self, rows: usize) -> bool {
        (0..self.outputs()).any(|output| {
            let (mut levels, mut count) = ([0; FEWEST_LEVELS], 0);
            self.column(rows, output).map(f32::to_bits).any(|value| {
                if !first(&levels, count).contains(&value) {
                    levels[count % FEWEST_LEVELS] = value;
                    count += 1;
                }
                count == FEWEST_LEVELS
            })
        })
    }

    #[inline(never)]
    pub(super) fn start(&mut self, common: &mut Common<'_, N, Values>) -> Result<(), Error> {
        let Common {
            store,
            novelty,
            frontend,
            plan,
        } = common;
        let (rows, inputs, outputs) = (store.labels().len(), store.inputs(), self.outputs());
        novelty.store.classes = outputs;
        novelty.store.discounts.fill(0);
        novelty.store.fit(&store.examples(frontend.window));
        self.trainer.restart(settings(plan))?;
        self.trainer.scatter();
        self.trainer.finish();

        let (body, known) = (&mut self.trainer.body, novelty.store.view());
        let limit = standard_limit(inputs)
            .min(SoftFloat::from_f32(N::widest_limit(inputs)))
            .to_f32();
        self.own.terms.fill(0.0);
        let each = body
            .columns
            .iter_mut()
            .zip(pieces_mut(self.own.terms, SPAN_TERMS + outputs))
            .zip(store.row(0));
        for (input, ((column, terms), reading)) in each.enumerate() {
            let [center, gain] = standard(&known, input).map(SoftFloat::to_f32);
            *column = N::column(&Scaling {
                center,
                gain,
                limit,
                knee: 0.0,
            });
            terms
                .iter_mut()
                .take(1)
                .for_each(|middle| *middle = reading.to_f32(0));
        }
        body.has_scaler = true;
        Line::widen(self.own.terms, self.own.outputs, store.readings(), inputs);
        for output in 0..outputs {
            let (band, all) = (
                Band::of(&|row| self.value(row, output), rows),
                Output::fit(self.column(rows, output)),
            );
            if let Some((own, place)) = self.own.get_mut(output) {
                // Until errors have been measured, an interval holds most of the values themselves.
                let margin = SoftFloat::from_f32(all.spread)
                    .shifted(1)
                    .max(SoftFloat::from_f32(all.center).abs().shifted(-4));
                own.margin = Output::bounded(margin.max(SoftFloat::ONE.shifted(-100)));
                *place = Band {
                    flare: own.margin,
                    ..band
                };
            }
        }
        self.solve(common, &self.first_block(common, None), FIRST_RIDGE, false);
        self.stretch_particles(common);
        Ok(())
    }

    /// Stretches the particles along the inputs that the line leans on, and keeps their mean square at 1.
    #[inline(never)]
    fn stretch_particles(&mut self, common: &Common<'_, N, Values>) {
        let (known, inputs) = (common.novelty.store.view(), common.store.inputs());
        let leanings = pieces(self.own.terms, SPAN_TERMS + self.outputs())
            .take(inputs)
            .enumerate()
            .map(|(input, terms)| {
                let slopes = terms.iter().skip(SPAN_TERMS).zip(&*self.own.outputs);
                let sizes = slopes.map(|(&slope, own)| {
                    SoftFloat::from_f32(slope).abs() / SoftFloat::from_f32(own.margin)
                });
                mean(sizes) / standard(&known, input)[1]
            });
        let least = (mean(leanings.clone()) * const { SoftFloat::from_f32(0.1) })
            .max(SoftFloat::ONE.shifted(-40));
        let leanings = leanings.map(|own| own + least);
        let usual = mean(leanings.clone().map(|own| own * own)).sqrt();
        let body = &mut self.trainer.body;
        for (coordinate, factor) in leanings.map(|own| own / usual).chain([BIAS]).enumerate() {
            for strip in Strips::new(body.rows, &body.shape, 0) {
                for weight in strip
                    .weights
                    .get_mut(coordinate)
                    .into_iter()
                    .flat_map(|row| row.iter_mut())
                {
                    *weight = N::from_soft_float(weight.to_soft_float() * factor);
                }
            }
        }
    }

    /// Tries each ridge with the network's variance that has this `index`, by the marginal likelihood.
    #[inline(never)]
    pub(super) fn search(&mut self, common: &Common<'_, N, Values>, index: usize) {
        let (rows, bend_log2) = (
            common.store.labels().len(),
            BENDS_LOG2[index % BENDS_LOG2.len()],
        );
        let block = self.first_block(common, Some(bend_log2));
        let stiffest = if self.has_factory {
            NO_LINE_LOG2
        } else {
            RIDGES_LOG2[RIDGES_LOG2.len() - 1]
        };
        let power = self.fill_gram(common, &block, SoftFloat::ONE.shifted(stiffest));
        let (gram, mut best) = (core::mem::take(&mut self.gram), self.progress);
        if index == 0 {
            best.misfit = i32::MAX;
        }
        let tried = first(
            &RIDGES_LOG2,
            if self.has_factory && rows < FEWEST_TO_CHOOSE {
                0
            } else {
                usize::MAX
            },
        );
        for &ridge_log2 in tried
            .iter()
            .chain(self.has_factory.then_some(&NO_LINE_LOG2))
        {
            let system = System::new(gram, &block, power, SoftFloat::ONE.shifted(ridge_log2));
            let misfits =
                (0..self.outputs()).map(|output| self.best_band(rows, &block, output, &system).0);
            // Slopes that only explain a little of a factory model's errors have followed a drift, and will not last.
            let halved = CLEARLY + ((block.len as i32) << 8);
            let misfit = misfits.sum::<i32>() - i32::from(ridge_log2 == NO_LINE_LOG2) * halved;
            // In a tie, as two references give, the line through them wins.
            if misfit.saturating_add(TIE) < best.misfit {
                (best.misfit, best.ridge_log2, best.bend_log2) = (misfit, ridge_log2, bend_log2);
            }
        }
        (self.gram, self.progress) = (gram, best);
    }

    #[inline(never)]
    pub(super) fn adopt(&mut self, common: &Common<'_, N, Values>) {
        if self.has_factory {
            self.own.copy_from(&self.factory);
        }
        let block = self.first_block(common, Some(self.progress.bend_log2));
        self.solve(
            common,
            &block,
            SoftFloat::ONE.shifted(self.progress.ridge_log2),
            true,
        );
        Line::widen(
            self.own.terms,
            self.own.outputs,
            common.store.readings(),
            common.store.inputs(),
        );
    }

    /// Takes this `step` of that many `moves`.
    #[inline(never)]
    pub(super) fn take_move(&mut self, common: &Common<'_, N, Values>, step: u32, moves: u32) {
        let block = self.first_block(common, Some(self.progress.bend_log2));
        self.activate(common, &block);
        self.move_particles(
            &block,
            FIRST_MOVE * SoftFloat::from_count(moves.saturating_sub(step) as usize)
                / SoftFloat::from_count(moves as usize),
        );
        self.solve(
            common,
            &block,
            SoftFloat::ONE.shifted(self.progress.ridge_log2),
            false,
        );
    }
}
