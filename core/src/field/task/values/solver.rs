//! Ridge regression on a block of references, in its dual form.
//!
//! The basis is a constant, each standardised input over √d, and each particle's tanh times √(bend/N). With K as
//! the products of the block's rows in that basis, and e as what the model leaves of their targets, the rows
//! get the weights α = (K + ridge)⁻¹e. Each coefficient then grows by the weighted sum of its column. So the work
//! and the memory grow with the square of the block, and only in step with the inputs and the particles.

use super::state::{Regressor, Values};
use crate::field::task::contract::Common;
use crate::kernels::{Number, Row};
use crate::math::cholesky::{CELL_BITS, Cholesky, MAX_ORDER, triangle, triangle_rows_mut};
use crate::math::{LANES, Matrix, SoftFloat, Wide, copy, first, first_mut, pieces, pieces_mut};
use crate::network::Strips;
use crate::pipeline::{NoveltyModel, Output, SPAN_TERMS, Scaler, mean};

/// The most references that are solved together.
pub const BLOCK: usize = MAX_ORDER;
/// The bits after the point of [`unit_dot`](crate::math::Arithmetic::unit_dot).
const DOT_BITS: i32 = 26;

/// A number for each row of a block.
pub type Column = [SoftFloat; BLOCK];

/// The places of some stored rows, and the variance that the network has in their basis.
#[derive(Clone, Copy)]
pub struct Block {
    rows: [u16; BLOCK],
    pub len: usize,
    pub bend: SoftFloat,
}

impl Block {
    #[inline(never)]
    pub fn new(rows: &mut dyn Iterator<Item = usize>, bend: SoftFloat) -> Self {
        let mut block = Self {
            rows: [0; BLOCK],
            len: 0,
            bend,
        };
        block.len = block
            .rows
            .iter_mut()
            .zip(rows)
            .map(|(to, row)| *to = row as u16)
            .count();
        block
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        first(&self.rows, self.len).iter().map(|&row| row.into())
    }

    fn has_network(&self) -> bool {
        self.bend != SoftFloat::ZERO
    }
}

/// Fills `column` with one input of a block's rows, as the basis has it. Returns its centre and its gain.
#[inline(never)]
fn standardise<N: Number>(
    common: &Common<'_, N, Values>,
    block: &Block,
    input: usize,
    column: &mut Column,
) -> [SoftFloat; 2] {
    let [center, gain] = standard(&common.novelty.store.view(), input);
    for (own, row) in column.iter_mut().zip(block.rows()) {
        let reading = common.store.row(row).get(input).copied().unwrap_or(N::ZERO);
        *own = (reading.to_soft_float() - center) * gain;
    }
    [center, gain]
}

/// An input's mean, and one over its deviation times √d, which the novelty model has measured.
pub fn standard<N: Number>(known: &NoveltyModel<'_, N>, input: usize) -> [SoftFloat; 2] {
    let (center, weight) = known
        .centers
        .get(input)
        .zip(known.weights.get(input))
        .unzip();
    let weight = weight.map_or(SoftFloat::ZERO, |own| {
        own.soft_float().shifted(-N::FORMATS.distance)
    });
    [
        center.unwrap_or(&N::ZERO).to_soft_float(),
        weight / SoftFloat::from_count(known.weights.len()).sqrt(),
    ]
}

impl<N: Number> Regressor<'_, N> {
    /// Leaves a block's scaled rows in the working memory, and their activations in the strips.
    #[inline(never)]
    pub(super) fn activate(&mut self, common: &Common<'_, N, Values>, block: &Block) {
        let body = &mut self.trainer.body;
        let (kernels, depth) = (body.backend.kernels(), body.shape.inputs + 1);
        let scaler = Scaler {
            columns: body.columns,
            mixing: &[],
        };
        for (row, inputs) in block.rows().zip(pieces_mut(body.work, depth)) {
            scaler.apply(kernels, common.store.row(row), inputs);
        }
        for strip in Strips::new(body.rows, &body.shape, block.len) {
            kernels.product(
                &Matrix::new(body.work, block.len, depth),
                strip.weights,
                strip.activations,
            );
            kernels.tanh(strip.activations);
            for row in &mut *strip.activations {
                row.get_mut(strip.live..).unwrap_or_default().fill(N::ZERO);
            }
        }
    }

    /// Puts K/2^p in the first triangle, and returns p, which leaves room for this `ridge`.
    #[inline(never)]
    pub(super) fn fill_gram(
        &mut self,
        common: &Common<'_, N, Values>,
        block: &Block,
        ridge: SoftFloat,
    ) -> i32 {
        if block.has_network() {
            self.activate(common, block);
        }
        let even_power_over = |bound: SoftFloat| (bound.log2() + 2) & !1;
        let mut bound = SoftFloat::ONE + block.bend + ridge;
        let (mut power, mut column) = (even_power_over(bound), [SoftFloat::ZERO; BLOCK]);
        let cells = first_mut(self.gram, triangle(block.len));
        cells.fill(SoftFloat::ONE.shifted(CELL_BITS - power).round());
        for input in 0..common.store.inputs() {
            standardise(common, block, input, &mut column);
            let largest = first(&column, block.len)
                .iter()
                .fold(SoftFloat::ZERO, |most, own| most.max(own.abs()));
            bound = bound + largest * largest;
            if let growth @ 1.. = even_power_over(bound) - power {
                cells.iter_mut().for_each(|cell| *cell >>= growth.min(31));
                power += growth;
            }
            let mut fixed = [0; BLOCK];
            fixed
                .iter_mut()
                .zip(&column)
                .for_each(|(to, from)| *to = from.shifted(CELL_BITS - power / 2).round());
            for (cells, &left) in triangle_rows_mut(cells).zip(&fixed) {
                for (cell, &right) in cells.iter_mut().zip(&fixed) {
                    *cell = cell
                        .wrapping_add(((i64::from(left) * i64::from(right)) >> CELL_BITS) as i32);
                }
            }
        }
        let body = &mut self.trainer.body;
        let share = block.bend / SoftFloat::from_count(body.shape.particles);
        let share = i64::from(share.shifted(CELL_BITS - power).round());
        for strip in
            Strips::new(body.rows, &body.shape, block.len).take_while(|_| block.has_network())
        {
            for (cells, left) in triangle_rows_mut(cells).zip(&*strip.activations) {
                for (cell, right) in cells.iter_mut().zip(&*strip.activations) {
                    *cell = cell.wrapping_add(
                        ((i64::from(N::unit_dot(left, right)) * share) >> DOT_BITS) as i32,
                    );
                }
            }
        }
        power
    }

    /// Adds to an output what the block's rows give at these `weights`, and keeps those.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        common: &Common<'_, N, Values>,
        block: &Block,
        output: usize,
        weights: &[SoftFloat],
    ) {
        self.add_to_line(common, block, output, weights);
        self.add_to_heads(block, output, weights);
    }

    #[inline(never)]
    fn add_to_line(
        &mut self,
        common: &Common<'_, N, Values>,
        block: &Block,
        output: usize,
        weights: &[SoftFloat],
    ) {
        let (outputs, mut column) = (self.outputs(), [SoftFloat::ZERO; BLOCK]);
        let mut rise = weights.iter().fold(SoftFloat::ZERO, |sum, &own| sum + own);
        for (input, terms) in pieces_mut(self.own.terms, SPAN_TERMS + outputs)
            .take(common.store.inputs())
            .enumerate()
        {
            if let [middle, _, slopes @ ..] = terms
                && let Some(slope) = slopes.get_mut(output)
            {
                let [center, gain] = standardise(common, block, input, &mut column);
                let terms = weights.iter().zip(&column);
                let change =
                    gain * terms.fold(SoftFloat::ZERO, |sum, (&weight, &own)| sum + weight * own);
                *slope = (SoftFloat::from_f32(*slope) + change).to_f32();
                rise = rise + change * (SoftFloat::from_f32(*middle) - center);
            }
        }
        self.own
            .outputs
            .iter_mut()
            .skip(output)
            .take(1)
            .for_each(|own| own.raise(rise));
    }

    #[inline(never)]
    fn add_to_heads(&mut self, block: &Block, output: usize, weights: &[SoftFloat]) {
        let body = &mut self.trainer.body;
        let kept = self.weights.iter_mut().skip(output * body.shape.batch);
        kept.zip(weights).for_each(|(to, from)| *to = from.to_f32());
        if !block.has_network() {
            return;
        }
        let power = weights.iter().map(|own| own.log2()).fold(-200, i32::max) - 27;
        let mut fixed = [0; BLOCK];
        fixed
            .iter_mut()
            .zip(weights)
            .for_each(|(to, from)| *to = from.shifted(-power).round());
        let share =
            (block.bend / SoftFloat::from_count(body.shape.particles)).shifted(power - DOT_BITS);
        let mut heads = self.heads.iter_mut().skip(output * body.shape.particles);
        for strip in Strips::new(body.rows, &body.shape, block.len) {
            for (lane, head) in (0..strip.live.min(LANES)).zip(&mut heads) {
                let terms = strip.activations.iter().zip(&fixed).map(|(row, &weight)| {
                    i64::from(row[lane].to_fixed(DOT_BITS - N::FORMATS.unit)) * i64::from(weight)
                });
                let change = SoftFloat::new(terms.fold(0, i64::wrapping_add), 0) * share;
                *head = Output::bounded(SoftFloat::from_f32(*head) + change);
            }
        }
    }

    /// Gives the network the heads. The largest tanh of each output's is ½, and its spread makes up for that.
    #[inline(never)]
    pub(super) fn publish_heads(&mut self) {
        const SERIES: [SoftFloat; 4] = [reciprocal(9), reciprocal(7), reciprocal(5), reciprocal(3)];
        let body = &mut self.trainer.body;
        let particles = body.shape.particles;
        for (output, (heads, meaning)) in pieces(self.heads, particles)
            .zip(&mut *self.own.outputs)
            .enumerate()
        {
            let largest = heads
                .iter()
                .fold(0, |most, head| most.max(head.abs().to_bits()));
            let whole = SoftFloat::from_f32(f32::from_bits(largest)).shifted(1);
            meaning.spread = Output::bounded(
                whole * SoftFloat::from_count(particles) / SoftFloat::from_f32(body.answer_scale),
            );
            let (share, mut heads) = (SoftFloat::ONE / whole, heads.iter());
            for strip in Strips::new(body.rows, &body.shape, 0) {
                let places = strip
                    .head
                    .get_mut(output)
                    .into_iter()
                    .flat_map(|row| row.iter_mut());
                for (place, &head) in places.zip(&mut heads) {
                    let tanh = SoftFloat::from_f32(head) * share;
                    let odd = SERIES
                        .iter()
                        .fold(SoftFloat::ZERO, |sum, &term| (sum + term) * (tanh * tanh));
                    *place = N::from_soft_float((tanh + tanh * odd).shifted(N::FORMATS.weight));
                }
            }
        }
        body.bound_heads();
    }

    /// Moves the particles down the gradient of the block that was last solved and activated, by this `distance`
    /// in each coordinate, as a root mean square.
    #[inline(never)]
    pub(super) fn move_particles(&mut self, block: &Block, distance: SoftFloat) {
        let (outputs, body) = (self.outputs(), &mut self.trainer.body);
        let (kernels, depth) = (body.backend.kernels(), body.shape.inputs + 1);
        let Some((inputs, residuals)) = body.work.split_at_mut_checked(block.len * depth) else {
            return;
        };
        for (output, weights) in pieces(self.weights, body.shape.batch).enumerate() {
            // Each output pulls alike, and a row's pulls sum to under ½, so that no `i16` saturates.
            let largest = first(weights, block.len)
                .iter()
                .fold(0, |most, own| most.max(own.abs().to_bits()));
            let whole =
                SoftFloat::from_f32(f32::from_bits(largest)) * SoftFloat::from_count(outputs);
            let share = SoftFloat::ONE.shifted(N::FORMATS.unit - 1) / whole;
            for (row, &weight) in pieces_mut(residuals, outputs).zip(weights) {
                if let Some(own) = row.get_mut(output) {
                    *own = N::from_soft_float(-SoftFloat::from_f32(weight) * share);
                }
            }
        }
        let (inputs, residuals) = (
            Matrix::new(inputs, block.len, depth).transposed(),
            Matrix::new(residuals, block.len, outputs),
        );
        let mut squares = SoftFloat::ZERO;
        for strip in Strips::new(body.rows, &body.shape, block.len) {
            kernels.slope(&residuals, strip.head_tanh, strip.activations);
            for coordinate in 0..depth {
                let mut gradient = [Row::splat(N::ZERO)];
                kernels.product(&inputs.skip(coordinate), strip.activations, &mut gradient);
                squares = squares
                    + mean(
                        gradient[0]
                            .iter()
                            .map(|own| own.to_soft_float() * own.to_soft_float()),
                    );
            }
        }
        let size = (squares / SoftFloat::from_count(depth * body.shape.strips()))
            .sqrt()
            .shifted(-N::FORMATS.unit);
        let rates = N::rates(
            distance / size.max(SoftFloat::ONE.shifted(-14)),
            SoftFloat::ZERO,
            SoftFloat::ZERO,
            0,
        );
        for strip in Strips::new(body.rows, &body.shape, block.len) {
            kernels.descend(&inputs, strip.activations, strip.weights, None, &rates);
        }
    }
}

/// K + ridge, factored. It lies in the second triangle of a gauge's room, so K serves for another ridge.
pub struct System<'a> {
    factor: Cholesky<'a>,
    power: i32,
}

impl<'a> System<'a> {
    /// `power` is what [`fill_gram`](Regressor::fill_gram) gave.
    pub fn new(gram: &'a mut [i32], block: &Block, power: i32, ridge: SoftFloat) -> Self {
        let (kernel, room) = gram.split_at_mut(gram.len() / 2);
        let cells = first_mut(room, triangle(block.len));
        copy(kernel, cells);
        Self {
            factor: Cholesky::new(cells, ridge.shifted(CELL_BITS - power).round()),
            power,
        }
    }

    /// Turns what is left of the targets into the rows' weights.
    pub fn solve(&self, errors: &mut [SoftFloat]) {
        self.factor.solve_lower(errors, 0);
        self.factor.solve_upper(errors);
        errors
            .iter_mut()
            .for_each(|own| *own = own.shifted(-self.power));
    }

    /// −2·log₂ of the marginal likelihood of `errors` at their best scale, in 256ths and but for a constant. Their mean
    /// has been taken off, so it is no evidence.
    pub fn misfit(&self, errors: &mut [SoftFloat]) -> i32 {
        let scale =
            (errors.len() as i32 - 1) * self.factor.solve_lower(errors, 0).octaves().max(-400 << 8);
        errors.fill(SoftFloat::ONE);
        scale + self.factor.octaves() + self.factor.solve_lower(errors, 0).octaves()
    }

    /// The error that the row with this `weight` would have if it were left out.
    #[inline(never)]
    pub fn left_out(&self, index: usize, weight: SoftFloat) -> SoftFloat {
        let mut unit = [SoftFloat::ZERO; BLOCK];
        unit[index % BLOCK] = SoftFloat::ONE;
        weight.shifted(self.power) / self.factor.solve_lower(&mut unit, index)
    }
}

const fn reciprocal(whole: i32) -> SoftFloat {
    SoftFloat::ONE.over(SoftFloat::from_int(whole))
}
