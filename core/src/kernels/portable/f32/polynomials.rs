//! The polynomials that stand in for tanh, sine, cosine and the logarithm, in every `f32` back end.
//!
//! Each is a minimax fit: of its degree, it has the least worst error over its range. Coefficients have
//! the highest power first.

/// tanh(x) = x·P(x²)/Q(x²) for |x| up to this, and stays there beyond. Within 1e-6 everywhere.
pub const TANH_CLAMP: f32 = 7.5;
pub const TANH_P: [f32; 4] = [1.183_708_45e-5, 0.002_986_871_4, 0.129_582_39, 0.999_999_64];
pub const TANH_Q: [f32; 5] = [
    2.594_381_7e-7,
    0.000_243_856_98,
    0.023_959_888,
    0.462_914_32,
    1.0,
];
/// sin(πx) = x·P(x²) for |x| ≤ ½, within 6e-7.
pub const SIN_PI: [f32; 4] = [-0.554_634_45, 2.541_898_5, -5.167_143, 3.141_582];
/// cos(πx) = P(x²) for |x| ≤ ½, within 7e-6.
pub const COS_PI: [f32; 4] = [-1.222_122_9, 4.041_282_7, -4.933_938, 0.999_993_26];
/// −2·ln(1 + x) = x·P(x) for 1 + x from √½ to √2, within 8e-6 of its size.
#[allow(
    dead_code,
    reason = "only the vector back ends take their own logarithm"
)]
pub const MINUS_TWO_LN: [f32; 6] = [
    0.293_255_18,
    -0.443_380_77,
    0.507_183_25,
    -0.664_965,
    0.999_828_1,
    -2.000_011,
];
