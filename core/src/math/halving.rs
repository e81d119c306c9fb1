//! The powers of two that an `i16` softmax takes.

/// `small`·`large`, for a `small` under 2¹⁶, or a number past 2³⁰ if that is. `saturating_mul` is a
/// long call on a Cortex-M0, which has no 64-bit product.
#[inline(always)]
pub const fn capped_product(small: u32, large: u32) -> u32 {
    if !cfg!(armv6m) {
        small.saturating_mul(large)
    } else if (small * ((large >> 16) + 1)) >> 16 == 0 {
        small * large
    } else {
        1 << 31
    }
}

/// The weight of a score that is `gap` below the top one.
#[inline(always)]
pub const fn fade(gap: u32, gain: u32) -> i16 {
    halve(capped_product(gap, gain))
}

/// 2^−`times` in Q14, for `times` in Q26. The cubic is within 2·10⁻⁴ of 2^−x on [0, 1).
pub const fn halve(times: u32) -> i16 {
    let (whole, x) = (times >> 26, (times >> 11 & 0x7fff) as i32);
    let linear = ((-1305 * x) >> 15) + 7589;
    let quadratic = ((linear * x) >> 15) - 22_669;
    let cubic = ((quadratic * x) >> 15) + 32_767;
    if whole < 15 {
        (cubic >> (whole + 1)) as i16
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_follows_exp2() {
        for times in (0..u32::MAX).step_by(100_003) {
            let exact = (-f64::from(times) / f64::from(1 << 26)).exp2();
            assert!(
                (f64::from(halve(times)) / 16384.0 - exact).abs() < 3e-4,
                "at {times}"
            );
        }
    }
}
