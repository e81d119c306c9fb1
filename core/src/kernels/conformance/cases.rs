//! The cases that each kernel is tried on.
//!
//! A case gives the same seeded values to a back end and to the scalar code, and compares what they
//! write. A guard row on either side of the output shows a write out of bounds.

use core::mem::MaybeUninit;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::arguments::{MAX_LEN, MAX_OTHER, rates, streams};
use super::failure::{Failure, NORMAL_TOLERANCE, SUM_TOLERANCE, TANH_TOLERANCE};
use crate::kernels::{Kernels, Number, Row};
use crate::math::integer::{MAX_LIMIT, MAX_LIMIT_SUM, UNIT_BITS};
use crate::math::{Key, LANES, Matrix, NumberKind, Scaling, SoftFloat, first, first_mut, take};

/// Room for the largest matrix, and for starting it up to three values in.
const MATRIX_LEN: usize = MAX_LEN * MAX_OTHER + 3;
/// An output has a guard row on either side.
const OUTPUT_ROWS: usize = MAX_LEN + 2;

// Bounds are in the raw values of `i16`. For `f32`, each stands for 1.
const FULL: i32 = 1 << 15;
const UNIT: i32 = 1 << UNIT_BITS;

pub struct Bench<'a, N: Number> {
    kernels: &'a dyn Kernels<N>,
    values: Values,
    matrix: &'a mut [N],
    rows: &'a mut [Row<N>],
    columns: &'a mut [N::Column],
    outputs: Outputs<'a, N>,
}

/// Makes random values.
struct Values {
    generator: Xoshiro128PlusPlus,
    /// Whether every value is at one end of its range, where an `i16` sum is nearest to overflow.
    are_extreme: bool,
}

/// The same starting values twice: for the back end, and for the scalar code.
struct Outputs<'a, N> {
    found: &'a mut [Row<N>],
    expected: &'a mut [Row<N>],
}

impl<'a, N: Number> Bench<'a, N> {
    pub const WORDS: usize = 3
        + (MAX_LEN + 2 * OUTPUT_ROWS) * size_of::<Row<N>>() / 4
        + (MATRIX_LEN * size_of::<N>()).div_ceil(4)
        + MAX_LEN * size_of::<N::Column>() / 4;

    pub fn new(
        kernels: &'a dyn Kernels<N>,
        scratch: &'a mut [u32],
        len: usize,
        other: usize,
    ) -> Result<Self, Failure> {
        let too_small = Failure {
            kernel: "scratch",
            height: 0,
            depth: 0,
            index: 0,
        };
        let mut rest = scratch.get_mut(len % 4..Self::WORDS).ok_or(too_small)?;
        let rest = &mut rest;
        let matrix = take(rest, MATRIX_LEN).map_err(|_| too_small)?;
        Ok(Self {
            kernels,
            values: Values {
                generator: Xoshiro128PlusPlus::seed_from_u64((len * 100 + other) as u64),
                are_extreme: (len + other).is_multiple_of(5),
            },
            matrix: matrix.get_mut(len / 4 % 4..).ok_or(too_small)?,
            rows: take(rest, MAX_LEN).map_err(|_| too_small)?,
            columns: take(rest, MAX_LEN).map_err(|_| too_small)?,
            outputs: Outputs {
                found: take(rest, OUTPUT_ROWS).map_err(|_| too_small)?,
                expected: take(rest, OUTPUT_ROWS).map_err(|_| too_small)?,
            },
        })
    }

    pub fn run(&mut self, len: usize, other: usize) -> Result<(), Failure> {
        self.scale(len)?;
        self.tanh(len)?;
        self.seed(len)?;
        self.update(len)?;
        for (height, depth) in [(len, other), (other, len)] {
            self.score(height, depth)?;
            for is_transposed in [false, true] {
                self.products(height, depth, is_transposed)?;
            }
        }
        Ok(())
    }

    fn scale(&mut self, len: usize) -> Result<(), Failure> {
        let (columns, readings) = (first_mut(self.columns, len), first_mut(self.matrix, len));
        self.values.fill(readings, FULL);
        // Powers of two, built from their bits so that no float arithmetic is linked.
        let power = |exponent: i32| f32::from_bits(((127 + exponent) as u32) << 23);
        let size = if N::KIND == NumberKind::I16 { 14 } else { 0 };
        for column in columns.iter_mut() {
            let word = self.values.generator.next_u32();
            *column = N::column(&Scaling {
                center: self.values.next::<N>(FULL).to_f32(0),
                gain: f32::from_bits(power(-size - (word & 3) as i32).to_bits() | word >> 9),
                limit: power((word >> 2 & 1) as i32),
                knee: if word >> 3 & 3 == 0 {
                    power(size - (word >> 5 & 7) as i32)
                } else {
                    0.0
                },
            });
        }
        self.outputs
            .prepare(&mut self.values, len.div_ceil(LANES), FULL);
        self.outputs.compare(
            self.kernels,
            ("scale", len, 1),
            SUM_TOLERANCE.to_bits(),
            |kernels, out| {
                kernels.scale(columns, readings, first_mut(flatten(out), len));
            },
        )
    }

    fn tanh(&mut self, len: usize) -> Result<(), Failure> {
        self.outputs.prepare(&mut self.values, len, FULL);
        if N::KIND == NumberKind::F32 {
            // Reach from the straight part to far past the clamp.
            let stretch = N::from_f32([0.01, 1.0, 4.0, 9.0, 1e20][len % 5], 0);
            for rows in [&mut *self.outputs.found, self.outputs.expected] {
                flatten(rows)
                    .iter_mut()
                    .for_each(|value| *value = value.times(stretch));
            }
        }
        let tolerance = const { (2.0 * TANH_TOLERANCE).to_bits() };
        self.outputs
            .compare(self.kernels, ("tanh", len, 1), tolerance, |kernels, out| {
                kernels.tanh(first_mut(out, len))
            })
    }

    fn score(&mut self, height: usize, outputs: usize) -> Result<(), Failure> {
        let activations = first_mut(self.rows, height.max(outputs));
        self.values.fill(flatten(activations), UNIT);
        let heads = &activations[activations.len().saturating_sub(outputs)..];
        let activations = first(activations, height);
        // Most networks have few strips, and the largest in `i16` has 2¹⁰.
        let halvings = [0, 2, 0, 1, 3, 10][height % 6];
        let share = N::from_soft_float(SoftFloat::ONE.shifted(N::FORMATS.unit - halvings));
        self.outputs
            .prepare(&mut self.values, (height * outputs).div_ceil(LANES), UNIT);
        self.outputs.compare(
            self.kernels,
            ("score", height, outputs),
            sum_tolerance(LANES),
            |kernels, out| {
                kernels.score(
                    heads,
                    activations,
                    share,
                    first_mut(flatten(out), height * outputs),
                );
            },
        )
    }

    fn seed(&mut self, strip: usize) -> Result<(), Failure> {
        let key = Key::new(self.values.generator.next_u64(), 0, 0);
        self.outputs.prepare(&mut self.values, 0, FULL);
        self.outputs
            .compare(self.kernels, ("seed", strip, 1), 0, |kernels, _| {
                kernels
                    .seed(&key, strip * LANES, &mut MaybeUninit::uninit())
                    .clone()
            })
    }

    fn update(&mut self, len: usize) -> Result<(), Failure> {
        let gradient = first_mut(self.rows, len);
        self.values.fill(flatten(gradient), FULL);
        let rates = some_rates::<N>(len);
        for (kernel, is_noisy) in [("update", true), ("update without noise", false)] {
            self.outputs.prepare(&mut self.values, len, FULL);
            let tolerance = if is_noisy {
                NOISY_TOLERANCE
            } else {
                sum_tolerance(2)
            };
            self.outputs
                .compare(self.kernels, (kernel, len, 1), tolerance, |kernels, out| {
                    let mut noise = is_noisy.then(|| streams(len as u64, 0, 0));
                    kernels.update(
                        gradient,
                        first_mut(out, len + len % 2),
                        noise.as_mut(),
                        &rates,
                    );
                    noise
                })?;
        }
        Ok(())
    }

    /// `product`, `slope` and `descend`. Each is offered more output than the matrix has rows.
    fn products(
        &mut self,
        height: usize,
        depth: usize,
        is_transposed: bool,
    ) -> Result<(), Failure> {
        let (entries, rows) = (
            first_mut(self.matrix, height * depth),
            first_mut(self.rows, depth),
        );
        let (values, outputs, kernels) = (&mut self.values, &mut self.outputs, self.kernels);
        let (terms, offered) = (depth.max(1) as i32, height + depth % 2);
        let mut prepare = |outputs: &mut Outputs<'_, N>,
                           entries: &mut [N],
                           rows: &mut [Row<N>],
                           bounds: [i32; 3]| {
            values.fill(entries, bounds[0]);
            values.fill(flatten(rows), bounds[1]);
            outputs.prepare(values, height, bounds[2]);
        };

        prepare(
            outputs,
            entries,
            rows,
            [MAX_LIMIT.min(MAX_LIMIT_SUM / terms), FULL, FULL],
        );
        outputs.compare(
            kernels,
            ("product", height, depth),
            sum_tolerance(depth),
            |kernels, out| {
                kernels.product(
                    &matrix(entries, height, depth, is_transposed),
                    rows,
                    first_mut(out, offered),
                );
            },
        )?;

        prepare(
            outputs,
            entries,
            rows,
            [FULL.min(16 * UNIT / terms), UNIT, UNIT],
        );
        outputs.compare(
            kernels,
            ("slope", height, depth),
            sum_tolerance(depth),
            |kernels, out| {
                kernels.slope(
                    &matrix(entries, height, depth, is_transposed),
                    rows,
                    first_mut(out, offered),
                );
            },
        )?;

        let rates = some_rates::<N>(height + depth);
        for (kernel, is_noisy) in [("descend", true), ("descend without noise", false)] {
            let bounds = [MAX_LIMIT, (2 * UNIT).min(32 * UNIT / terms), FULL];
            prepare(outputs, entries, rows, bounds);
            let tolerance = if is_noisy {
                NOISY_TOLERANCE
            } else {
                sum_tolerance(2 * depth + 2)
            };
            outputs.compare(
                kernels,
                (kernel, height, depth),
                tolerance,
                |kernels, out| {
                    let mut noise = is_noisy.then(|| streams(height as u64, 1, LANES));
                    let inputs = matrix(entries, height, depth, is_transposed);
                    kernels.descend(
                        &inputs,
                        rows,
                        first_mut(out, offered),
                        noise.as_mut(),
                        &rates,
                    );
                    noise
                },
            )?;
        }
        Ok(())
    }
}

impl Values {
    fn next<N: Number>(&mut self, bound: i32) -> N {
        let word = self.generator.next_u32();
        // Mostly of one sign, so that extremes add up rather than cancel.
        let fraction = match (self.are_extreme, word % 16) {
            (false, _) => word as i32 >> 16,
            (true, 0) => FULL,
            (true, _) => -FULL,
        };
        let value = match N::KIND {
            NumberKind::F32 => SoftFloat::from_int(fraction).shifted(-15),
            NumberKind::I16 => SoftFloat::from_int((fraction * bound) >> 15),
        };
        N::from_soft_float(value)
    }

    fn fill<N: Number>(&mut self, values: &mut [N], bound: i32) {
        values.fill_with(|| self.next(bound));
    }
}

impl<N: Number> Outputs<'_, N> {
    /// Fills `len` rows, and the guard row on either side.
    fn prepare(&mut self, values: &mut Values, len: usize, bound: i32) {
        values.fill(flatten(first_mut(self.found, len + 2)), bound);
        self.expected
            .iter_mut()
            .zip(&*self.found)
            .for_each(|(to, from)| *to = *from);
    }

    /// Runs `call` with both sets of kernels. What it returns must be equal too.
    fn compare<T: PartialEq>(
        &mut self,
        kernels: &dyn Kernels<N>,
        (kernel, height, depth): (&'static str, usize, usize),
        tolerance_bits: u32,
        call: impl Fn(&dyn Kernels<N>, &mut [Row<N>]) -> T,
    ) -> Result<(), Failure> {
        let found_state = call(kernels, past_guard(self.found));
        let expected_state = call(N::SCALAR, past_guard(self.expected));
        let agree = |found: N, expected: N| match N::KIND {
            NumberKind::I16 => found == expected,
            NumberKind::F32 => found.minus(expected).to_f32(0).abs().to_bits() <= tolerance_bits,
        };
        let pairs = flatten(self.found).iter().zip(flatten(self.expected));
        let wrong = pairs
            .into_iter()
            .position(|(&found, &mut expected)| !agree(found, expected));
        match wrong.or((found_state != expected_state).then_some(LANES)) {
            Some(at) => Err(Failure {
                kernel,
                height,
                depth,
                index: at as isize - LANES as isize,
            }),
            None => Ok(()),
        }
    }
}

/// The back end and the scalar code may each be off by [`NORMAL_TOLERANCE`].
const NOISY_TOLERANCE: u32 = (2.0 * NORMAL_TOLERANCE).to_bits();

/// [`SUM_TOLERANCE`] times the next power of two above `terms`, as bits.
fn sum_tolerance(terms: usize) -> u32 {
    SUM_TOLERANCE.to_bits() + ((usize::BITS - terms.leading_zeros()) << 23)
}

/// Typical rates, noise alone, no noise, and all three as large as they can be together.
fn some_rates<N: Number>(choice: usize) -> N::Rates {
    let (gradient, decay, noise) = [
        (0.5, 3e-4, 0.004),
        (0.0, 0.0, 1.0),
        (0.01, 0.01, 0.0),
        (1.99, 0.499, 0.999),
    ][choice / 2 % 4];
    // In `i16` the rates share a shift, so some cases take it towards each end of its range.
    let (gradient, decay, noise) = match (N::KIND, choice % 11) {
        (NumberKind::I16, 3) => (7.99, decay, noise),
        (NumberKind::I16, 6) => (3e4, decay, noise),
        (NumberKind::I16, 9) => (1.2e-4, 3e-5, 6e-5),
        _ => (gradient, decay, noise),
    };
    rates::<N>(gradient, decay, noise)
}

fn matrix<N: Number>(
    entries: &[N],
    height: usize,
    depth: usize,
    is_transposed: bool,
) -> Matrix<'_, N> {
    if is_transposed {
        Matrix::new(entries, depth, height).transposed()
    } else {
        Matrix::new(entries, height, depth)
    }
}

fn flatten<N: Number>(rows: &mut [Row<N>]) -> &mut [N] {
    bytemuck::must_cast_slice_mut(rows)
}

fn past_guard<N>(mut rows: &mut [Row<N>]) -> &mut [Row<N>] {
    rows.split_off_first_mut();
    rows
}
