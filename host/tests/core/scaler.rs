use host::dataset::units;
use mfld::{Number, Samples, Settings, Shape};

use crate::support::*;

/// A column's values as the network sees them, in standard deviations.
fn scaled<N: Number>(values: &[f64]) -> Vec<f64> {
    let readings = units::readings::<N>(&units::for_columns(N::KIND, values, 1), values);
    let mut trainer = trainer::<N>(Shape::new(1, 1, 2), Settings::for_rows(1));
    trainer
        .fit_scaler(&Samples::new(&readings, &vec![0; values.len()], 1).unwrap())
        .unwrap();
    readings
        .iter()
        .map(|&reading| {
            f64::from(trainer.scale(&[reading]).unwrap()[0].to_f32(N::FORMATS.input)) / 1.5
        })
        .collect()
}

fn standardised(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let deviation =
        (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt();
    values.iter().map(|x| (x - mean) / deviation).collect()
}

#[track_caller]
fn assert_scales_to(values: &[f64], expected: &[f64], tolerance: f64) {
    for found in [scaled::<f32>(values), scaled::<i16>(values)] {
        let worst = found
            .iter()
            .zip(expected)
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f64::max);
        assert!(worst <= tolerance, "off by {worst}");
    }
}

fn clean(rows: usize) -> Vec<f64> {
    std::iter::repeat_with(uniform(3)).take(rows).collect()
}

#[test]
fn columns_are_standardised_whatever_their_size_and_offset() {
    for rows in [2, 4, 5, 500, 20_000] {
        let clean = clean(rows);
        for (size, offset) in [
            (1.0, 0.0),
            (1e-20, 0.0),
            (1e29, 0.0),
            (1.0, 1e6),
            (1e-3, -1e9),
        ] {
            assert_scales_to(
                &clean.iter().map(|x| x * size + offset).collect::<Vec<_>>(),
                &standardised(&clean),
                0.02,
            );
        }
    }
}

#[test]
fn switches_are_centred_even_in_integers() {
    let switch: Vec<f64> = (0..90)
        .map(|row| 16_000.0 + f64::from(row % 3 == 0))
        .collect();
    assert_scales_to(&switch, &standardised(&switch), 0.03);
}

#[test]
fn a_constant_column_gives_zero() {
    for value in [0.0, 7.0, 0.1, -1e30] {
        assert_scales_to(&[value; 9], &[0.0; 9], 0.0);
    }
}

#[test]
fn a_glitch_leaves_the_other_rows_alone() {
    let clean = clean(500);
    for glitch in [1e9, -1e30] {
        assert_scales_to(
            &[&clean[..], &[glitch]].concat(),
            &standardised(&clean),
            0.06,
        );
    }
}

#[test]
fn a_heavy_tail_does_not_squeeze_the_bulk() {
    let mut tailed: Vec<f64> = clean(3000)
        .chunks(3)
        .map(|three| (2.0 * three.iter().sum::<f64>()).exp())
        .collect();
    tailed.sort_by(f64::total_cmp);
    let spread = |values: &[f64]| values[750] - values[250];
    let bent = scaled::<f32>(&tailed);
    assert!(
        bent.is_sorted() && spread(&bent) > 2.5 * spread(&standardised(&tailed)),
        "{}",
        spread(&bent)
    );
    assert_scales_to(&tailed, &bent, 0.05);
}

#[test]
fn mixing_multiplies_by_the_triangle_and_is_saved() {
    let shape = Shape::new(3, 1, 2).with_mixing();
    let [mut first, mut second] = [(); 2].map(|()| trainer::<f32>(shape, Settings::for_rows(1)));
    first.disable_scaler();
    assert_eq!(
        first.scale(&[1.0, 10.0, 100.0]).unwrap(),
        [1.0, 10.0, 100.0]
    );
    first.set_mixing(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    load(&mut second, &bytes(&first)).unwrap();
    assert_eq!(
        second.scale(&[1.0, 10.0, 100.0]).unwrap(),
        [321.0, 540.0, 600.0]
    );
}
