//! [`SoftFloat`] against the processor's own floats.

use super::*;

const VALUES: [f32; 10] = [
    0.0,
    1.0,
    -1.0,
    0.1,
    -7.25,
    3.0,
    1e-12,
    123_456.79,
    -1e15,
    0.999_999_94,
];

fn assert_close(found: SoftFloat, expected: f64) {
    let found = f64::from(found.to_f32());
    assert!(
        (found - expected).abs() <= 1e-7 * expected.abs(),
        "{found} is not {expected}"
    );
}

#[test]
fn arithmetic_follows_f64() {
    for a in VALUES {
        let (soft_a, wide_a) = (SoftFloat::from_f32(a), f64::from(a));
        assert_eq!(soft_a.to_f32(), a);
        assert_eq!(soft_a.round(), (wide_a.round() as i32).max(-i32::MAX));
        assert_close(soft_a.sqrt(), wide_a.abs().sqrt());
        for b in VALUES {
            let (soft_b, wide_b) = (SoftFloat::from_f32(b), f64::from(b));
            assert_close(soft_a + soft_b, wide_a + wide_b);
            assert_close(soft_a - soft_b, wide_a - wide_b);
            assert_close(soft_a * soft_b, wide_a * wide_b);
            assert_close(
                soft_a / soft_b,
                if b == 0.0 { 0.0 } else { wide_a / wide_b },
            );
            assert_eq!(soft_a.partial_cmp(&soft_b), a.partial_cmp(&b));
        }
    }
}

#[test]
fn roots_products_and_quotients_are_rounded_down_from_the_exact_ones() {
    let some = || {
        ((1_u64 << 29)..(1 << 30))
            .step_by(334_567)
            .chain([(1 << 30) - 1])
    };
    for a in some() {
        for power in [0, 1] {
            let exact = SoftFloat::new((a << (32 + power)).isqrt() as i64, -16);
            assert_eq!(SoftFloat::new(a as i64, power).sqrt(), exact);
        }
        for b in some() {
            let exact = SoftFloat::new(((a << 32) / b) as i64, -32);
            assert_eq!(
                SoftFloat::new(a as i64, 0) / SoftFloat::new(b as i64, 0),
                exact
            );
            assert_eq!(top_by_halves(a as u32, b as u32) as u64, (a * b) >> 29);
        }
    }
}

#[test]
fn sums_are_cut_from_the_exact_ones() {
    let some = || {
        [1 << 29, (1 << 29) + 1, 777_777_777, (1 << 30) - 1]
            .into_iter()
            .flat_map(|size: i64| [size, -size])
    };
    for (a, gap) in some().flat_map(|a| (0..=32).map(move |gap| (a, gap))) {
        for b in some() {
            let (large, small) = (SoftFloat::new(a, gap), SoftFloat::new(b, 0));
            assert_eq!(
                [large + small, small + large],
                [SoftFloat::new((a << gap) + b, 0); 2]
            );
        }
    }
}

#[test]
fn octaves_follow_the_logarithm() {
    for value in (1..40_000).map(|step| step as f32 * 1e-4) {
        let error =
            f64::from(SoftFloat::from_f32(value).octaves()) - 256.0 * libm::log2(value.into());
        assert!(error.abs() < 1.0, "{error} at {value}");
    }
}

#[test]
fn powers_follow_f64() {
    for power in (-80..80).map(|step| step as f32 * 0.37) {
        let ratio = f64::from(SoftFloat::from_f32(power).exp().to_f32()) / libm::exp(power.into());
        assert!((ratio - 1.0).abs() < 3e-7, "{ratio} at {power}");
    }
}

#[test]
fn values_past_f32_saturate() {
    let largest = SoftFloat::from_f32(f32::MAX);
    assert!(SoftFloat::from_f32(f32::NAN).abs() > largest);
    assert!(SoftFloat::from_f32(f32::INFINITY) > largest);
    assert_eq!((largest * largest).to_f32(), f32::MAX);
    assert_eq!((SoftFloat::ONE / largest / largest).to_f32(), 0.0);
}
