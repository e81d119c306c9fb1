//! The `i16` kernels of a core with no vector unit, built from its instruction set's loops.
//!
//! Every product goes the same way. `isa::sum` leaves the 32-bit sums of one [`Block`] on the stack, and a
//! second loop finishes them: `narrow` stores them, `chain` takes them through tanh's derivative, and
//! `descend_lanes` or `follow` moves weights by them. So a gradient never needs a buffer of its own.

use core::array::from_fn;
use core::hint::cold_path;
use core::mem::MaybeUninit;

use crate::kernels::portable::i16::compact;
use crate::kernels::processor::i16_loops as isa;
use crate::kernels::quads::{Block, QUAD, Quad, Start, Sums, overlap};
use crate::kernels::{Forward, Kernels, Row};
use crate::math::integer::{Column, INPUT_BITS, Rates, UNIT_BITS, saturate};
use crate::math::{LANES, Matrix, Streams, first, first_mut};

const INPUT_HALF: Start = [[1 << (INPUT_BITS - 1); QUAD]; 2];
const GRADIENT_START: Start = [[(1 << (INPUT_BITS - 1)) + isa::GRADIENT_BIAS; QUAD]; 2];
const UNIT_HALF: Start = [[1 << (UNIT_BITS - 1); QUAD]; 2];

/// Whether to save the flash of the whole tables. Vector kernels would link them anyway.
const IS_COMPACT: bool = cfg!(all(for_size, not(vector_i16)));

// Two rows share a pair of normals, so only the last block may have an odd height.
const _: () = assert!(isa::BLOCK_ROWS.is_multiple_of(2));

/// Room for the sums of one block.
type Scratch = [MaybeUninit<Sums>; isa::BLOCK_ROWS];

/// Takes sums, the rows that they belong to, and their place in those rows.
type Finish<'a> = dyn FnMut(&[Sums], &mut [Row<i16>], Quad) + 'a;

/// Only [`Quads::detect`] makes one, so having it proves that the processor runs the loops.
pub struct Quads(());

impl Quads {
    pub fn detect() -> Option<&'static Self> {
        isa::is_present().then_some(&Self(()))
    }
}

impl Forward<i16> for Quads {
    fn name(&self) -> &'static str {
        isa::NAME
    }

    fn scale(&self, columns: &[Column], readings: &[i16], out: &mut [i16]) {
        isa::scale(columns, readings, out);
    }

    /// Inlined, so that firmware which only predicts links the loop for one row and no other.
    #[inline(always)]
    fn product(&self, inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut [Row<i16>]) {
        if let ([out], 1.., (_, 1)) = (&mut *out, inputs.height(), inputs.strides()) {
            product_of_row(inputs, rows, out);
        } else {
            for_each_block(inputs, rows, out, &INPUT_HALF, &mut isa::narrow);
        }
    }

    fn tanh(&self, rows: &mut [Row<i16>]) {
        if IS_COMPACT {
            compact::tanh(rows);
        } else if !rows.is_empty() {
            // SAFETY: these are the bounds of a slice that is not empty.
            unsafe { isa::tanh_rows(rows.as_mut_ptr(), size_of_val(rows)) }
        }
    }

    fn score(&self, heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
        isa::score(heads, activations, share, scores);
    }
}

impl Kernels<i16> for Quads {
    fn slope(&self, residuals: &Matrix<'_, i16>, rows: &[Row<i16>], tanhs: &mut [Row<i16>]) {
        // With one output there is nothing to sum, so the sums need not pass through memory.
        #[cfg(all(target_arch = "arm", feature = "cortex-m-dsp"))]
        if let ([row], 1, (1, _)) = (rows, residuals.depth(), residuals.strides())
            && let len @ 1.. = residuals.height().min(tanhs.len())
        {
            // SAFETY: both have `len` rows, and the residuals of one column are adjacent.
            return unsafe { isa::chain_outer(residuals.as_ptr(), len, tanhs.as_mut_ptr(), row) };
        }
        for_each_block(residuals, rows, tanhs, &UNIT_HALF, &mut isa::chain);
    }

    /// Only the heads come this way. With noise, it widens their gradient and shares the loop of `descend`.
    fn update(
        &self,
        gradient: &[Row<i16>],
        weights: &mut [Row<i16>],
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        let Some(noise) = noise else {
            return follow_rows(gradient, weights, rates);
        };
        if IS_COMPACT {
            let each = |row, lane| {
                gradient
                    .get(row)
                    .map_or(0, |row: &Row<i16>| row[lane % LANES])
            };
            let weights = first_mut(weights, gradient.len());
            return compact::descend(&each, weights, 0..LANES, noise, rates);
        }
        // Two rows share a pair of normals.
        for (weights, gradient) in weights.chunks_mut(2).zip(gradient.chunks(2)) {
            let mut sums = [[0; QUAD]; 2];
            for quad in Quad::all() {
                for (sums, row) in sums.iter_mut().zip(gradient) {
                    for (sum, &value) in sums.iter_mut().zip(quad.of(row)) {
                        *sum = (i32::from(value) << INPUT_BITS) + isa::GRADIENT_BIAS;
                    }
                }
                descend_quad(
                    first(&sums, gradient.len()),
                    weights,
                    quad,
                    Some(noise),
                    rates,
                );
            }
        }
    }

    fn descend(
        &self,
        inputs: &Matrix<'_, i16>,
        deltas: &[Row<i16>],
        weights: &mut [Row<i16>],
        mut noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        for_each_block(
            inputs,
            deltas,
            weights,
            &GRADIENT_START,
            &mut |sums, weights, quad| {
                descend_quad(sums, weights, quad, noise.as_deref_mut(), rates);
            },
        );
    }
}

/// The product's first row, whose entries are adjacent.
#[cfg(all(target_arch = "arm", feature = "cortex-m-dsp"))]
#[inline(always)]
fn product_of_row(inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut Row<i16>) {
    // SAFETY: the caller has seen a row of adjacent entries, and both have that depth.
    unsafe {
        isa::row_product(
            inputs.as_ptr(),
            inputs.depth().min(rows.len()),
            rows.as_ptr(),
            out,
        )
    }
}

#[cfg(not(all(target_arch = "arm", feature = "cortex-m-dsp")))]
#[inline(never)]
fn product_of_row(inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut Row<i16>) {
    let mut block = Block::new(inputs, rows, 1);
    for quad in Quad::all() {
        let mut sums = [INPUT_HALF[0]];
        block.lanes = quad.within(rows);
        if block.depth > 0 {
            // SAFETY: the block lies within `inputs` and `rows`, and `sums` has its height.
            unsafe { isa::sum_last_row(&block, &INPUT_HALF, sums.as_mut_ptr()) };
        }
        isa::narrow(&sums, core::slice::from_mut(out), quad);
    }
}

/// Moves `weights` by their gradient alone.
#[inline(never)]
fn follow_rows(gradient: &[Row<i16>], weights: &mut [Row<i16>], rates: &Rates) {
    let (rate, shift) = (i32::from(rates.gradient), u32::from(rates.shift));
    let half = 1_i32.wrapping_shl(shift) >> 1;
    for (weights, gradient) in weights.iter_mut().zip(gradient) {
        for (weight, &gradient) in weights.iter_mut().zip(gradient.iter()) {
            let moved =
                i32::from(*weight) + (rate * i32::from(gradient) + half).wrapping_shr(shift);
            *weight = i16::try_from(moved).unwrap_or_else(|_| {
                cold_path();
                (moved >> 31) as i16 ^ i16::MAX
            });
        }
    }
}

/// Moves four lanes of `weights` by the gradient in `sums`.
#[inline(always)]
fn descend_quad(
    sums: &[Sums],
    weights: &mut [Row<i16>],
    quad: Quad,
    noise: Option<&mut Streams>,
    rates: &Rates,
) {
    let Some(noise) = noise else {
        return isa::follow(sums, weights, quad, rates);
    };
    if IS_COMPACT {
        let each = |row, lane| {
            let sum: i32 = sums.get(row).map_or(0, |sums: &Sums| sums[lane % QUAD]);
            saturate(sum.wrapping_sub(isa::GRADIENT_BIAS) >> INPUT_BITS)
        };
        let (weights, lane) = (first_mut(weights, sums.len()), quad.first_lane());
        compact::descend(&each, weights, lane..lane + QUAD, noise, rates);
    } else if let Some((rows, weights)) = overlap(sums, weights, quad) {
        let streams = (noise.0.as_mut_ptr().cast::<u32>()).wrapping_add(quad.first_lane());
        // SAFETY: `overlap` gives what it asks for, and the quad lies within the streams too.
        unsafe { isa::descend_lanes(sums.as_ptr(), rows, weights, streams, rates) }
    }
}

/// Calls `finish` with the sums of each block of `inputs`·`rows`, and as many rows of `out`.
#[inline(never)]
fn for_each_block(
    inputs: &Matrix<'_, i16>,
    rows: &[Row<i16>],
    out: &mut [Row<i16>],
    start: &Start,
    finish: &mut Finish<'_>,
) {
    let mut scratch: Scratch = [MaybeUninit::uninit(); _];
    let mut block = Block::new(inputs, rows, 0);
    for out in first_mut(out, inputs.height()).chunks_mut(isa::BLOCK_ROWS) {
        block.height = out.len();
        let sums = first_mut(&mut scratch, out.len());
        for quad in Quad::all() {
            block.lanes = quad.within(rows);
            // SAFETY: the block lies within `inputs` and `rows`, and `sums` has its height.
            unsafe {
                match block.depth {
                    2.. => isa::sum(&block, start, sums.as_mut_ptr().cast()),
                    1 => multiply(&block, start[0][0], sums),
                    0 => clear(start, sums),
                }
            }
            // SAFETY: each branch wrote every sum.
            finish(unsafe { sums.assume_init_ref() }, out, quad);
        }
        block = block.skip(isa::BLOCK_ROWS);
    }
}

/// The sums of a block that is one deep, as the slope of a network with one output is. Its
/// lanes can stay in registers.
///
/// # Safety
///
/// `block` has a row of lanes, and an entry for each row of `sums`.
#[inline(never)]
unsafe fn multiply(block: &Block, start: i32, sums: &mut [MaybeUninit<Sums>]) {
    // SAFETY: the block has one row of lanes.
    let lanes: Sums = from_fn(|lane| unsafe { *block.lanes.add(lane) }.into());
    let (mut entry, step) = (block.entries, block.row_step);
    for sums in sums {
        // SAFETY: the block has an entry for each row of `sums`.
        let factor = i32::from(unsafe { *entry });
        sums.write(lanes.map(|lane| start + factor * lane));
        entry = entry.wrapping_byte_add(step);
    }
}

/// The sums of no terms, which only the drawing of the first particles asks for.
#[cold]
#[inline(never)]
fn clear(start: &Start, sums: &mut [MaybeUninit<Sums>]) {
    sums.fill(MaybeUninit::new(start[0]));
}
