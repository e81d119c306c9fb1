//! Starts a classifier from its examples, with no step of the dynamics.
//!
//! Inputs that are stretched along the directions which tell the classes need fewer rows and less work. So each
//! input is [weighed](crate::pipeline::relevance), and each class gets particles on its shrunken linear
//! discriminant: v = ρ(EᵀE + ρI)⁻¹μ, where μ is its mean, E holds the rows less their classes' means, and ρ is
//! the mean square length of those. A class's score is tanh(v·z − v·μ/2), so the network starts as that rule.
//!
//! The work comes in bounded pieces, each of which needs only those before it.

use super::{Samples, Trainer};
use crate::error::{Error, Quantity};
use crate::kernels::{Number, Row};
use crate::math::{Accumulator, LANES, SoftFloat, Total, divide, first, first_mut, pieces};
use crate::network::Strips;
use crate::pipeline::{Examples, NoveltyStore, relevance};

/// A direction is solved on at most this many rows, which are spread over the examples.
const MOST_ROWS: usize = 64;
/// The passes of Gauss-Seidel over those rows.
const SWEEPS: usize = 4;
/// This many classes are aimed together, since scaling a row is half the work for one. More would make the piece too long.
const TOGETHER: usize = 2;
/// Directions are lengthened by at most this, so that those which are mere chance stay short.
const MOST_STRETCH: SoftFloat = SoftFloat::from_int(8);
/// At a class's mean, its logit leads the others' by about this much.
const LEAD: SoftFloat = SoftFloat::from_int(8);

/// A piece of a start, in their order. Those with an index come once for each input, or for each few classes.
#[derive(Clone, Copy)]
enum Piece {
    Survey(usize),
    Weigh,
    Scale(usize),
    Radii,
    Aim(usize),
    Place,
}

impl<N: Number> Examples<'_, N> {
    /// The pieces of a start that weigh and scale the inputs, and fit the novelty model.
    const fn weighing_pieces(&self) -> usize {
        2 * self.inputs + 2
    }

    /// All its pieces. A lone class needs no network.
    pub(crate) const fn pieces(&self) -> usize {
        self.weighing_pieces() + (self.classes > 1) as usize * (self.classes.div_ceil(TOGETHER) + 1)
    }

    fn piece(&self, index: usize) -> Piece {
        let (inputs, weighing) = (self.inputs, self.weighing_pieces());
        match index {
            _ if index < inputs => Piece::Survey(index),
            _ if index == inputs => Piece::Weigh,
            _ if index < weighing - 1 => Piece::Scale(index - inputs - 1),
            _ if index < weighing => Piece::Radii,
            _ if (index - weighing) * TOGETHER < self.classes => {
                Piece::Aim((index - weighing) * TOGETHER)
            }
            _ => Piece::Place,
        }
    }
}

impl<N: Number> Trainer<'_, N> {
    /// Does the piece with this `index` of a start from `examples`, which have `pieces`. The
    /// trainer and `novelty` must have their inputs and classes, and a head for each class.
    #[inline(never)]
    pub(crate) fn start(
        &mut self,
        examples: &Examples<'_, N>,
        novelty: &mut NoveltyStore<'_, N>,
        index: usize,
    ) -> Result<(), Error> {
        let has_rivals = examples.classes > 1;
        match examples.piece(index) {
            Piece::Survey(input) => {
                novelty.lay_out_means();
                let survey = relevance::survey(examples.spread(input, &mut |_, _| {}));
                novelty
                    .discounts
                    .iter_mut()
                    .skip(input)
                    .take(1)
                    .for_each(|own| *own = survey);
            }
            Piece::Weigh if has_rivals => {
                let surveys = first_mut(novelty.discounts, examples.inputs);
                // A table's owner chose each of its inputs, and a class may lie in two places along one.
                let may_drop = examples.window.is_some();
                relevance::weigh(surveys, examples.window, may_drop, &mut |input, limit| {
                    self.set_limit(input, limit)
                });
            }
            Piece::Weigh => {
                novelty.discounts.fill(0);
                self.body.reset_scaler();
                self.scatter();
            }
            Piece::Scale(input) => {
                let samples = Samples::trusted(examples.readings, examples.labels, examples.inputs);
                self.fit_column(&samples, input)?;
                novelty.fit_column(examples, input);
            }
            Piece::Radii => novelty.fit_radii(examples, has_rivals),
            Piece::Aim(class) => self.aim(examples, novelty.centers, class),
            Piece::Place => self.place(examples.classes),
        }
        Ok(())
    }

    /// Amplifies each input of a fitted scaler by how well it tells the classes of `examples` apart, as a
    /// blank learner does. `scratch` needs a byte for each.
    pub fn weigh_inputs(
        &mut self,
        examples: &Examples<'_, N>,
        scratch: &mut [u8],
    ) -> Result<(), Error> {
        Quantity::Inputs.equal(examples.inputs, self.body.shape.inputs)?;
        Quantity::Inputs.equal(scratch.len(), examples.inputs)?;
        relevance::weigh_all(examples, scratch, &mut |input, limit| {
            self.set_limit(input, limit)
        });
        Ok(())
    }

    /// Makes the particle with a class's index its discriminant, for a few classes from `start` on. `means` has
    /// each class's in turn.
    #[inline(never)]
    fn aim(&mut self, examples: &Examples<'_, N>, means: &[N], start: usize) {
        let (body, inputs) = (&mut self.body, examples.inputs);
        let (kernels, columns) = (body.backend.kernels(), first(body.columns, inputs));
        let Some(strip) = Strips::new(body.rows, &body.shape, 0).nth(start / LANES) else {
            return;
        };
        let classes = start..examples.classes.min(start + TOGETHER);
        let (z, to_weight) = (
            first_mut(body.work, inputs),
            N::FORMATS.weight - N::FORMATS.input,
        );
        let mean = |class: usize| pieces(means, inputs).nth(class).unwrap_or_default();
        let load_mean = |z: &mut [N], class: usize| {
            kernels.scale(columns, mean(class), z);
            z.iter_mut().for_each(|z| *z = z.doubled(to_weight));
        };
        let load_error = |z: &mut [N], (row, label): (&[N], u8), power: i32| {
            kernels.scale(columns, row, z);
            for ((z, column), &mean) in z.iter_mut().zip(columns).zip(mean(label.into())) {
                *z = z.minus(N::scale(column, mean)).doubled(power);
            }
        };
        let stride = examples.labels.len().div_ceil(MOST_ROWS);
        let rows = examples.rows().step_by(stride.max(1));

        let mut lengths = rows.clone().map(|row| {
            load_error(z, row, to_weight);
            dot(z.iter().map(|&z| (z, z)))
        });
        let ridge = crate::pipeline::mean(&mut lengths);
        // Errors of about unit length keep each move within the range of `i16`.
        let power = (-(ridge.log2() >> 1)).clamp(0, 8);
        let ridge = ridge.shifted(2 * power);

        for class in classes.clone() {
            load_mean(z, class);
            let mut particle = Particle::of(strip.weights, class);
            particle
                .weights()
                .zip(&*z)
                .for_each(|(weight, &mean)| *weight = mean);
        }
        // v = μ − Eᵀα, where (EEᵀ + ρI)α = Eμ.
        let mut alphas = [[N::ZERO; TOGETHER]; MOST_ROWS];
        for _ in 0..SWEEPS {
            for (row, alphas) in rows.clone().zip(&mut alphas) {
                load_error(z, row, to_weight + power);
                let length = dot(z.iter().map(|&z| (z, z))) + ridge;
                for (class, alpha) in classes.clone().zip(alphas) {
                    let mut particle = Particle::of(strip.weights, class);
                    let misfit =
                        particle.dot(z) - ridge * alpha.to_soft_float().shifted(-N::FORMATS.unit);
                    let change = N::from_soft_float((misfit / length).shifted(N::FORMATS.unit));
                    *alpha = alpha.plus(change);
                    particle.subtract(z, change);
                }
            }
        }
        for class in classes {
            load_mean(z, class);
            let mut particle = Particle::of(strip.weights, class);
            let bias = N::from_soft_float(-particle.dot(z).shifted(N::FORMATS.weight - 1));
            particle.weights().skip(inputs).for_each(|own| *own = bias);
        }
    }

    /// Lengthens the aimed particles until a class's mean leads by 1, and gives each class as many copies.
    #[inline(never)]
    fn place(&mut self, classes: usize) {
        let body = &mut self.body;
        let (particles, inputs) = (body.shape.particles, body.shape.inputs);
        let (stride, copies) = (
            body.shape.rows_per_strip(),
            divide(particles as u32, classes as u32),
        );
        let cell = |rows: &[Row<N>], particle: usize, index: usize| {
            let row = rows.get(particle / LANES * stride + index);
            row.map_or(N::ZERO, |row| row[particle % LANES])
        };
        let biases = (0..classes).map(|class| cell(body.rows, class, inputs).to_soft_float());
        let lead = -crate::pipeline::mean(biases).shifted(1 - N::FORMATS.weight);
        let stretch = (SoftFloat::ONE / lead).min(MOST_STRETCH);
        let head = N::from_soft_float(SoftFloat::ONE.shifted(N::FORMATS.weight - 1));
        let mut class = 0;
        for particle in 0..particles {
            let is_spare = particle >= copies as usize * classes;
            for index in 0..inputs + 1 + classes {
                let value = match index.checked_sub(inputs + 1) {
                    _ if is_spare => N::ZERO,
                    Some(output) if output == class => head,
                    Some(_) => N::ZERO.minus(head),
                    None if particle > class => cell(body.rows, class, index),
                    None => {
                        N::from_soft_float(cell(body.rows, class, index).to_soft_float() * stretch)
                    }
                };
                if let Some(row) = body.rows.get_mut(particle / LANES * stride + index) {
                    row[particle % LANES] = value;
                }
            }
            class = if class + 1 < classes { class + 1 } else { 0 };
        }
        body.bound_heads();
        let scale =
            LEAD * SoftFloat::from_count(particles) / SoftFloat::from_count(copies.max(1) as usize);
        body.answer_scale = scale
            .min(SoftFloat::from_f32(<i16 as Number>::MAX_SCALE))
            .to_f32();
    }
}

/// One lane of a strip's weights, which end in the bias.
struct Particle<'a, N> {
    rows: &'a mut [Row<N>],
    lane: usize,
}

impl<'a, N: Number> Particle<'a, N> {
    const fn of(rows: &'a mut [Row<N>], index: usize) -> Self {
        Self {
            rows,
            lane: index % LANES,
        }
    }

    #[inline(never)]
    fn subtract(&mut self, z: &[N], share: N) {
        for (weight, z) in self.weights().zip(z) {
            *weight = weight.minus(z.times(share));
        }
    }

    fn weights(&mut self) -> impl Iterator<Item = &mut N> {
        let lane = self.lane % LANES;
        self.rows.iter_mut().map(move |row| &mut row[lane])
    }

    #[inline(never)]
    fn dot(&mut self, z: &[N]) -> SoftFloat {
        dot(self.weights().zip(z).map(|(weight, &z)| (*weight, z)))
    }
}

/// The sum of the products of numbers that are in the format of weights.
fn dot<N: Number>(pairs: impl Iterator<Item = (N, N)>) -> SoftFloat {
    let products = pairs.map(|(a, b)| a.offset(N::ZERO).product(b.offset(N::ZERO)));
    let sum = products.fold(
        Default::default(),
        |sum: <N::Accumulator as Accumulator>::Total, own| sum + own,
    );
    sum.soft_float()
        .shifted(-2 * (N::FORMATS.weight + N::Accumulator::BITS))
}
