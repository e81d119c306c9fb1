use mfld::model::{Column, Head, Network, NoveltyModel, Row, Scaler, Stages, Unit, Units};
use mfld::{Error, Model, Number};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const COLUMN: Column<i16> = Column::<i16> {
    center: 0,
    limit: 256,
    fraction: 0,
    gain: 128,
    shift: 7,
    knee: 0,
};
const ROWS: [Row<i16>; 3] = [Row::splat(2048), Row::splat(0), Row::splat(8192)];

fn stages<'a>(columns: &'a [Column<i16>], rows: &'a [Row<i16>]) -> Stages<'a, i16> {
    let network = Network {
        rows,
        stride: 3,
        heads_at: 2,
        strips: 1,
        inputs: 1,
        outputs: 1,
        head: Head::Logistic,
        offset: 0,
        gain: 1 << 16,
    };
    Stages {
        units: Units::Listed(&[]),
        window: None,
        listening: mfld::field::Listening::DEFAULT,
        scaler: Scaler {
            columns,
            mixing: &[],
        },
        network,
        outputs: &[],
        line: mfld::model::Line::NONE,
        priors: &[],
        known: NoveltyModel::NONE,
    }
}

#[test]
fn stages_that_could_hang_or_overflow_are_refused() {
    let sound = stages(&[COLUMN], &ROWS);
    let model = Model::<i16>::new(sound).unwrap();
    assert_eq!(
        model.predict(&[3], &mut [0; 5]).unwrap().answer().class(),
        Some(1)
    );
    assert_eq!(model.predict(&[3], &mut [0; 4]).unwrap_err(), Error::Full);

    for column in [
        Column::<i16> { knee: 31, ..COLUMN },
        Column::<i16> { shift: 0, ..COLUMN },
        Column::<i16> {
            limit: 40_000,
            ..COLUMN
        },
    ] {
        assert!(
            Model::<i16>::new(stages(&[column], &ROWS)).is_err(),
            "{column:?}"
        );
    }
    let (odd_unit, large_heads) = ([Unit::new(0.0, 3.0)], [ROWS[0], ROWS[1], Row::splat(8193)]);
    for wrong in [
        stages(&[COLUMN; 2], &ROWS),
        stages(&[COLUMN], &ROWS[..2]),
        stages(&[COLUMN], &large_heads),
        Stages {
            priors: &[1],
            ..sound
        },
        Stages {
            units: Units::Listed(&odd_unit),
            ..sound
        },
        Stages {
            known: NoveltyModel {
                owners: &[0, 1],
                discounts: &[],
                weights: &[1],
                radii: &[1, 1],
                centers: &[0],
                ..NoveltyModel::NONE
            },
            ..sound
        },
    ] {
        assert!(Model::<i16>::new(wrong).is_err(), "{wrong:?}");
    }
}

#[test]
fn a_value_that_is_no_number_is_refused() {
    for value in [f64::NAN, f64::INFINITY, -2e30] {
        assert_eq!(
            Units::Listed(&[]).apply(&[value], &mut [0.0]),
            Err(Error::Reading)
        );
        assert_eq!(
            Units::Listed(&[]).apply(&[value as f32], &mut [0]),
            Err(Error::Reading)
        );
    }
}

fn reading_in_doubles<N: Number>(unit: Unit, value: f64) -> N {
    let reading = ((value - unit.origin()) / unit.step()).clamp(-1e30, 1e30) as f32;
    N::from_f32(if reading.is_subnormal() { 0.0 } else { reading }, 0)
}

/// Few bits, so that ties are common, or all of them.
fn number() -> impl Strategy<Value = f64> {
    let mantissa = prop_oneof![-9..9_i64, -(1_i64 << 26)..1 << 26, -(1_i64 << 53)..1 << 53];
    (mantissa, -70..20).prop_map(|(mantissa, power)| mantissa as f64 * f64::from(power).exp2())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_unit_gives_the_bits_that_doubles_give(origin in number(), offset in number(), is_near: bool, power in -60..30) {
        let (unit, value) = (Unit::new(origin, f64::from(power).exp2()), offset + if is_near { origin } else { 0.0 });
        prop_assert_eq!(unit.reading::<f32>(value), reading_in_doubles::<f32>(unit, value));
        prop_assert_eq!(unit.reading::<i16>(value), reading_in_doubles::<i16>(unit, value));
        prop_assert_eq!(host::dataset::units::readings::<f32>(&[unit], &[value]), [unit.reading::<f32>(value)]);
        prop_assert_eq!(host::dataset::units::readings::<i16>(&[unit], &[value]), [unit.reading::<i16>(value)]);
        prop_assert_eq!(unit.reading::<f32>(value as f32), reading_in_doubles::<f32>(unit, (value as f32).into()));
        prop_assert_eq!(unit.reading::<i16>(value as i32), reading_in_doubles::<i16>(unit, (value as i32).into()));
    }
}
