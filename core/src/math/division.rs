//! Whole quotients, without the compiler's large routines.

/// ⌊`part`/`whole`⌋, or 0 if `whole` is.
#[inline]
pub const fn divide(part: u32, whole: u32) -> u32 {
    if whole == 0 {
        0
    } else if cfg!(armv6m) {
        long_division(part, whole)
    } else {
        part / whole
    }
}

#[inline(never)]
const fn long_division(mut rest: u32, whole: u32) -> u32 {
    let (mut quotient, mut step, mut bit) = (0, whole, 1_u32);
    while step <= rest >> 4 {
        (step, bit) = (step << 4, bit << 4);
    }
    while step <= rest >> 1 {
        (step, bit) = (step << 1, bit << 1);
    }
    while bit > 0 {
        if rest >= step {
            (quotient, rest) = (quotient + bit, rest - step);
        }
        (step, bit) = (step >> 1, bit >> 1);
    }
    quotient
}

/// ⌊`part`·2^`bits`/`whole`⌋, which must fit. `whole` is from 1 to 2³¹.
#[inline(never)]
pub const fn quotient(part: u32, whole: u32, bits: i32) -> u32 {
    let mut quotient = divide(part, whole);
    let (mut rest, mut left) = (part - quotient * whole, bits as u32);
    // By the top 18 bits of both, a digit of 14 is at most 1 short. A Cortex-M0 divides bit by bit anyway.
    let cut = 14_u32.saturating_sub(whole.leading_zeros());
    while left > 0 {
        let step = if cfg!(armv6m) {
            1
        } else if left < 14 {
            left
        } else {
            14
        };
        let digit = if cfg!(armv6m) {
            0
        } else {
            divide(rest >> cut << step, (whole >> cut) + (cut > 0) as u32)
        };
        rest = (rest << step).wrapping_sub(digit.wrapping_mul(whole));
        let is_short = rest >= whole;
        if is_short {
            rest -= whole;
        }
        (quotient, left) = ((quotient << step) + digit + is_short as u32, left - step);
    }
    quotient
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotients_are_those_of_the_operator() {
        let some =
            || (0..32).flat_map(|shift| [u32::MAX, 1 << 31, 0x9e37_79b9].map(|n| n >> shift));
        for part in some().chain([0]) {
            for whole in some() {
                assert_eq!(long_division(part, whole), part / whole);
                // One under the whole leaves the largest remainder.
                for (part, bits) in [
                    (part, 3),
                    (part, 14),
                    (part, 16),
                    (whole - 1, 14),
                    (whole - 1, 31),
                ] {
                    let exact = (u64::from(part) << bits) / u64::from(whole);
                    if whole <= 1 << 31 && exact <= u32::MAX.into() {
                        assert_eq!(quotient(part, whole, bits), exact as u32);
                    }
                }
            }
        }
    }
}
