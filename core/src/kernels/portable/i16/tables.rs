//! The tables of the `i16` kernels. The compiler works them out, so no `f64` reaches the device.

use core::f64::consts::TAU;

use crate::math::integer::{NORMAL_BITS, UNIT_BITS, WEIGHT_BITS};

/// An entry of [`TANH`] spans 2⁷ inputs, which is 1/16.
pub const TANH_STEP_BITS: i32 = 7;
pub const RADII: usize = 512;
pub const ANGLES: usize = 512;
pub const SINE_BITS: i32 = 14;

macro_rules! table {
    ($len:expr, $point:expr, |$index:ident| $value:expr) => {{
        let mut table = [0; $len];
        let mut at = 0;
        while at < $len {
            let $index = at as f64;
            let scaled = $value * (1 << $point) as f64;
            table[at] = (scaled + 0.5_f64.copysign(scaled)) as i16;
            at += 1;
        }
        table
    }};
}

/// tanh from −16 to 16, in Q13. Interpolated, it is within 5e-4.
pub static TANH: [i16; 513] = table!(513, UNIT_BITS, |index| {
    let x = (index - 256.0) / (1 << (WEIGHT_BITS - TANH_STEP_BITS)) as f64;
    1.0 - 2.0 / (exp(2.0 * x) + 1.0)
});

/// The tables of Box-Muller, side by side so that one register reaches both.
#[repr(C, align(4))]
pub struct Polar {
    /// √(−2·ln u) in Q12, at the middle of each of 512 equal parts of (0, 1), and then of each of
    /// 512 equal parts of the first of those.
    pub radius: [i16; 2 * RADII],
    /// The cosine and then the sine of each angle, in Q14, so that one load gets both.
    pub circle: [i16; 2 * ANGLES],
}

pub static POLAR: Polar = Polar {
    radius: table!(2 * RADII, NORMAL_BITS, |index| {
        let parts = RADII as f64;
        let uniform = if index < parts {
            (index + 0.5) / parts
        } else {
            (index - parts + 0.5) / parts / parts
        };
        exp(ln(-2.0 * ln(uniform)) / 2.0)
    }),
    circle: table!(2 * ANGLES, SINE_BITS, |index| {
        let is_sine = index % 2.0;
        let turns = ((index - is_sine) / 2.0 + 0.5) / ANGLES as f64;
        sin((turns + (1.0 - is_sine) / 4.0) * TAU)
    }),
};

const fn exp(x: f64) -> f64 {
    if x.abs() > 0.5 {
        let root = exp(x / 2.0);
        return root * root;
    }
    let (mut sum, mut power) = (1.0, 14.0);
    while power > 0.0 {
        sum = 1.0 + sum * x / power;
        power -= 1.0;
    }
    sum
}

/// Twice the series for artanh, once `x` is within a factor of two of 1.
const fn ln(x: f64) -> f64 {
    if x < 0.5 {
        return ln(x * 2.0) - core::f64::consts::LN_2;
    }
    if x > 2.0 {
        return -ln(1.0 / x);
    }
    let ratio = (x - 1.0) / (x + 1.0);
    let (mut sum, mut power) = (0.0, 29.0);
    while power > 0.0 {
        sum = 1.0 / power + sum * ratio * ratio;
        power -= 2.0;
    }
    2.0 * ratio * sum
}

const fn sin(x: f64) -> f64 {
    let (mut sum, mut power) = (1.0, 41.0);
    while power > 1.0 {
        sum = 1.0 - sum * x * x / (power * (power - 1.0));
        power -= 2.0;
    }
    x * sum
}
