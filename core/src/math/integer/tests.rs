use super::*;

#[test]
fn a_softmax_is_rounded_down_from_the_exact_quotients() {
    for classes in [1, 2, 3, 10, 256] {
        for gain in (0..1 << 18).step_by(997) {
            let mut all: [i16; 256] = core::array::from_fn(|class| -37 * class as i16);
            let scores = &mut all[..classes];
            let power = |class: usize| halve((37 * class as u32).saturating_mul(gain)) as u32;
            let total: u32 = (0..classes).map(power).sum();
            i16::softmax(scores, gain);
            let exact = (0..classes).map(|class| ((power(class) << UNIT_BITS) / total) as i16);
            assert!(exact.eq(scores.iter().copied()), "at {gain}");
        }
    }
}

#[test]
fn a_distance_is_exact_until_it_saturates() {
    let sizes = || (0..31).flat_map(|shift| [i32::MAX >> shift, 1 << 30 >> shift]);
    for (weight, gap) in sizes().flat_map(|weight| sizes().skip(30).map(move |gap| (weight, gap))) {
        for distance in [0, 77, i32::FARTHEST] {
            let exact = i64::from(distance) + i64::from(weight) * i64::from(gap);
            let found = i16::distance(
                &[1, i16::MIN],
                &[0, (gap - 32_768) as i16],
                &[distance, weight],
            );
            assert_eq!(i64::from(found), exact.min(i32::FARTHEST.into()));
        }
    }
}

#[test]
fn floats_are_exact() {
    let values = (0..25).flat_map(|shift| [0xff_ffff >> shift, -(0x80_0000 >> shift)]);
    for (value, point) in values.flat_map(|value| (-16..34).map(move |point| (value, point))) {
        assert_eq!(
            f64::from(float(value, point)),
            f64::from(value) * f64::from(-point).exp2()
        );
    }
}

#[test]
fn a_tiny_decay_is_right_on_average() {
    let (gradient, decay) = (SoftFloat::from_f32(0.5), SoftFloat::from_f32(3e-6));
    let rates = (0..1000).map(|step| i16::rates(gradient, decay, SoftFloat::ZERO, step));
    let mean = rates
        .map(|r| f64::from(r.decay) / f64::from(1 << r.shift))
        .sum::<f64>()
        / 1000.0;
    assert!((mean / -3e-6 - 1.0).abs() < 0.03, "{mean}");
}
