use mfld::field::{Window, WindowShape};
use mfld::{Error, Number};
use proptest::prelude::*;

use crate::support::{memory, seeded};

fn features<N: Number>(readings: &[N], channels: usize) -> Vec<N> {
    let shape = WindowShape::new(channels, readings.len() / channels);
    let mut window = Window::new(shape, memory(shape.words::<N>())).unwrap();
    let mut push_all = || -> Vec<Vec<N>> {
        let results = readings
            .chunks(channels)
            .filter_map(|row| window.push(row).unwrap().map(<[N]>::to_vec));
        results.collect()
    };
    let mut first = push_all();
    assert_eq!(first.len(), 1);
    assert_eq!(
        push_all(),
        first,
        "a window must not depend on the one before"
    );
    first.remove(0)
}

/// The features of one channel of at least four rows, from their definitions.
fn reference(values: &[f64]) -> Vec<f64> {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
    let step = |values: &[f64]| {
        mean(
            &values
                .windows(2)
                .map(|pair| (pair[1] - pair[0]).abs())
                .collect::<Vec<_>>(),
        )
    };
    let squares: Vec<f64> = values
        .iter()
        .map(|value| (value - mean(values)).powi(2))
        .collect();
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap();
    let mut features = vec![
        mean(values),
        mean(&squares).sqrt(),
        extreme(f64::min),
        extreme(f64::max),
        step(values),
    ];
    for quarter in 0..4 {
        let [start, end] = [quarter, quarter + 1].map(|edge| (edge * values.len()).div_ceil(4));
        features.extend([
            mean(&values[start..end]),
            step(&values[start.saturating_sub(1)..end]),
        ]);
    }
    features
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_number_types_follow_the_definitions(rows in prop::collection::vec(any::<[i16; 2]>(), 4..150)) {
        let integers = features(rows.as_flattened(), 2);
        let floats: Vec<f32> = rows.as_flattened().iter().map(|&reading| reading.into()).collect();
        let expected = [0, 1].map(|channel| reference(&rows.iter().map(|row| row[channel].into()).collect::<Vec<_>>()));
        for ((integer, float), expected) in integers.into_iter().zip(features(&floats, 2)).zip(expected.concat()) {
            prop_assert!((f64::from(float) - expected).abs() < 0.05, "{float} is not {expected}");
            prop_assert!((f64::from(integer) - expected.min(32767.0)).abs() < 0.55, "{integer} is not {expected}");
        }
    }
}

#[test]
fn a_small_signal_survives_a_large_offset() {
    let readings: Vec<f32> = (0..1000).map(|row| 1e6 + (row % 2) as f32).collect();
    assert_eq!(
        features(&readings, 1)[..5],
        [1e6 + 0.5, 0.5, 1e6, 1e6 + 1.0, 1.0]
    );
}

#[test]
fn short_windows_share_their_quarters() {
    assert_eq!(
        features(&[7_i16], 1),
        [7, 0, 7, 7, 0, 7, 0, 7, 0, 7, 0, 7, 0]
    );
    assert_eq!(
        features(&[2_i16, 6], 1),
        [4, 2, 2, 6, 4, 2, 0, 2, 0, 6, 4, 6, 4]
    );
}

#[test]
fn the_largest_readings_give_features_that_are_readings() {
    let features = features(&[1e30_f32, -1e30, 1e30, -1e30], 1);
    assert!(
        features
            .iter()
            .all(|feature| feature.abs() <= mfld::MAX_READING)
    );
}

#[test]
fn a_refused_row_is_not_counted() {
    let shape = WindowShape::new(1, 2);
    let mut window = Window::<f32>::new(shape, memory(shape.words::<f32>())).unwrap();
    assert_eq!(window.push(&[1.0]), Ok(None));
    assert_eq!(window.push(&[f32::NAN]), Err(Error::Reading));
    assert!(window.push(&[1.0, 2.0]).is_err());
    assert_eq!(window.push(&[3.0]).unwrap().unwrap()[0], 2.0);
}
