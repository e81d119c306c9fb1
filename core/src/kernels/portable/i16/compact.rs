//! The `i16` kernels that take tables, for a build for size. They give the same bits from a third of
//! the tables, with more instructions.

use core::ops::Range;

use super::moved;
use super::tables::{ANGLES, POLAR, RADII, SINE_BITS, TANH, TANH_STEP_BITS};
use crate::kernels::Row;
use crate::math::integer::{NORMAL_BITS, Rates, UNIT_BITS, round_shift};
use crate::math::{LANES, SoftFloat, Streams};

/// From this many entries past 0 on, tanh rounds to ±1.
const FLAT: usize = 84;
const QUARTER: usize = ANGLES / 4;

static RISING_TANH: [i16; 2 * FLAT + 1] = part(&TANH, TANH.len() / 2 - FLAT, 1);
/// Without those of the outermost ring, which are seldom drawn and so can be worked out.
static INNER_RADII: [i16; RADII] = part(&POLAR.radius, 0, 1);
static QUARTER_SINE: [i16; QUARTER] = part(&POLAR.circle, 1, 2);

const fn part<const LEN: usize>(table: &[i16], start: usize, step: usize) -> [i16; LEN] {
    let (mut part, mut index) = ([0; LEN], 0);
    while index < LEN {
        part[index] = table[start + index * step];
        index += 1;
    }
    part
}

pub fn tanh(rows: &mut [Row<i16>]) {
    for value in bytemuck::must_cast_slice_mut::<_, i16>(rows) {
        let index = FLAT.wrapping_add_signed(isize::from(*value) >> TANH_STEP_BITS);
        *value = if index < 2 * FLAT {
            let below = i32::from(RISING_TANH[index]);
            let above = i32::from(RISING_TANH[index + 1]);
            let fraction = i32::from(*value) & ((1 << TANH_STEP_BITS) - 1);
            (below + round_shift((above - below) * fraction, TANH_STEP_BITS)) as i16
        } else {
            (*value >> 15 | 1) << UNIT_BITS
        };
    }
}

/// Moves some `lanes` of `weights` by decay, noise, and the `gradient` of each row and lane.
#[inline(never)]
pub fn descend(
    gradient: &dyn Fn(usize, usize) -> i16,
    weights: &mut [Row<i16>],
    lanes: Range<usize>,
    noise: &mut Streams,
    rates: &Rates,
) {
    for lane in lanes {
        let (mut amplitude, mut angle) = (0, 0);
        for (index, row) in weights.iter_mut().enumerate() {
            // An even row takes the cosine of a new draw, and the next row its sine.
            if index % 2 == 0 {
                let word = noise.next(lane);
                amplitude = round_shift(i32::from(rates.noise) * radius(word), SINE_BITS);
                angle = word as usize % ANGLES + QUARTER;
            } else {
                angle -= QUARTER;
            }
            let weight = &mut row[lane % LANES];
            let diffusion = i32::from(rates.decay) * i32::from(*weight) + amplitude * sine(angle);
            *weight = moved(*weight, gradient(index, lane), diffusion, rates);
        }
    }
}

fn sine(angle: usize) -> i32 {
    let place = if angle & QUARTER == 0 { angle } else { !angle };
    let size = i32::from(QUARTER_SINE[place % QUARTER]);
    if angle & (2 * QUARTER) == 0 {
        size
    } else {
        -size
    }
}

fn radius(word: u32) -> i32 {
    match word >> 23 {
        0 => outer_radius(word >> 14),
        ring => INNER_RADII[ring as usize].into(),
    }
}

#[cold]
#[inline(never)]
fn outer_radius(ring: u32) -> i32 {
    let uniform = SoftFloat::new((2 * ring + 1).into(), -1 - 2 * RADII.ilog2() as i32);
    uniform.ln().shifted(1 + 2 * NORMAL_BITS).sqrt().round()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::portable::Scalar;
    use crate::kernels::portable::i16::polar;
    use crate::kernels::{Forward, Kernels};
    use crate::math::Key;

    #[test]
    fn every_tanh_is_that_of_the_whole_table() {
        for value in i16::MIN..=i16::MAX {
            let [mut found, mut expected] = [[Row::splat(value)]; 2];
            tanh(&mut found);
            Scalar.tanh(&mut expected);
            assert_eq!(found[0][0], expected[0][0], "at {value}");
        }
    }

    #[test]
    fn every_radius_and_angle_is_that_of_the_whole_tables() {
        for word in (0..512).flat_map(|index| [index << 23 | index, index << 14]) {
            let (expected, direction) = polar(word);
            let angle = word as usize % ANGLES;
            assert_eq!(radius(word), expected.into(), "at {word:x}");
            assert_eq!([angle + QUARTER, angle].map(sine), direction.map(i32::from));
        }
    }

    #[test]
    fn weights_move_as_with_the_whole_tables() {
        let rates = Rates {
            gradient: -9000,
            decay: -300,
            noise: 16_000,
            shift: 13,
        };
        let gradient = [-32_000, 5, 700, 31_000, -90].map(Row::splat);
        let [mut found, mut expected] = [[30_000, -4, 0, -30_000, 1234].map(Row::splat); 2];
        let mut noise = Streams::UNSEEDED;
        Key::new(1, 2, 3).seed(&mut noise, 0);
        let mut twin = noise.clone();
        let each = |row: usize, lane: usize| gradient[row][lane];
        descend(&each, &mut found, 0..LANES, &mut noise, &rates);
        Scalar.update(&gradient, &mut expected, Some(&mut twin), &rates);
        assert_eq!(
            (found.map(|row| row.0), noise),
            (expected.map(|row| row.0), twin)
        );
    }
}
