//! The logarithm in the noise of both the FPU and Helium.
//!
//! Counting leading zeros brings a random word into the range from ½ to 1, so this polynomial is fitted
//! to that range, where the portable one is fitted around 1.

/// −2·ln(1 + x) = x·P(x) for 1 + x from ½ to 1, with the highest power first. It is fitted so that
/// its root, the radius of Box-Muller, is within 1.5e-5.
pub const MINUS_TWO_LN: [f32; 5] = [
    -1.721_972_8,
    -0.375_636_22,
    -0.888_837_8,
    0.978_109_36,
    -2.000_590_3,
];
