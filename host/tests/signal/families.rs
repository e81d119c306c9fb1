use mfld::field::{Families, Family, Measure, Window, WindowShape};
use mfld::{Error, Number};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::reference;

/// Tones, noise and knocks on a level, up to `size` counts from it.
fn signal(channels: usize, rows: usize, level: f64, size: f64) -> Vec<i16> {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64((channels * rows) as u64);
    let reading = |index: usize| {
        let (row, channel) = ((index / channels) as f64, (index % channels) as f64);
        let noise = f64::from(generator.next_u32()) / f64::from(u32::MAX) - 0.5;
        let tones = 0.3 * (0.11 * row + channel).sin() + 0.1 * ((1.3 + 0.2 * channel) * row).sin();
        (level + size * (tones + 0.4 * noise + if index % 37 == 5 { 0.4 } else { 0.0 })) as i16
    };
    (0..channels * rows).map(reading).collect()
}

/// The features of `readings`, taken this many rows at a time.
fn features<N: Number>(shape: WindowShape, readings: &[i16], at_once: usize) -> Vec<f64> {
    let readings: Vec<N> = readings
        .iter()
        .map(|&reading| N::from_f32(reading.into(), 0))
        .collect();
    let mut memory = vec![u32::MAX; shape.words::<N>()];
    let (mut window, mut found) = (Window::<N>::new(shape, &mut memory).unwrap(), Vec::new());
    window.restart(readings.len() / shape.channels).unwrap();
    for mut rows in readings.repeat(2).chunks(at_once * shape.channels) {
        while !rows.is_empty() {
            found.extend(window.push_rows(&mut rows).unwrap().map(<[N]>::to_vec));
        }
    }
    assert_eq!(found.len(), 2);
    assert_eq!(
        found[0], found[1],
        "a window must not depend on the one before"
    );
    found[0]
        .iter()
        .map(|feature| feature.to_f32(0).into())
        .collect()
}

fn expected(family: Family, shape: WindowShape, readings: &[i16]) -> Vec<f64> {
    let (channels, scale) = (shape.channels, shape.rows.ilog2().clamp(3, 9) as usize);
    let column = |channel: usize| -> Vec<f64> {
        readings[channel..]
            .iter()
            .step_by(channels)
            .map(|&reading| reading.into())
            .collect()
    };
    let frame = (1 << (scale - 1)).max(8);
    let of_channel = |channel: usize| match (family, &column(channel)) {
        (Family::Bands, values) => {
            reference::bands(values, frame, if channels <= 3 { 24 } else { 8 })
        }
        (Family::Spectrogram, values) if channels <= 2 => {
            reference::spectrogram(values, frame, 16, 6)
        }
        (Family::Spectrogram, values) => reference::spectrogram(values, frame, 4, 3),
        (Family::Ladder, values) => reference::ladder(values, scale - 2),
        (Family::Shape, values) => reference::shape(values, [32, 16, 16, 8][channels.min(4) - 1]),
        (Family::Pairs, values) => (0..channel)
            .map(|other| reference::correlation(values, &column(other)))
            .collect(),
        (Family::Moments, values) => reference::moments(values),
        _ => panic!("{family:?} needs a reference"),
    };
    (0..channels).flat_map(of_channel).collect()
}

#[test]
fn every_family_follows_its_definition_in_both_number_types() {
    // Channels, the rows that the shape is sized for, and the rows given.
    let sizes = [
        (1, 1024, 1500),
        (1, 150, 150),
        (1, 600, 200),
        (2, 64, 97),
        (3, 24, 24),
        (6, 119, 119),
        (8, 15, 7),
        (1, 40, 5000),
    ];
    for ((channels, usual, rows), family) in sizes.into_iter().flat_map(|size| {
        Families::ALL
            .iter()
            .skip(1)
            .map(move |family| (size, family))
    }) {
        let shape = WindowShape::new(channels, usual).with_features(family.into());
        for (level, size) in [(0.0, 32_000.0), (-20_000.0, 900.0)]
            .into_iter()
            .filter(|_| shape.features() > 0)
        {
            let readings = signal(channels, rows, level, size);
            let expected = expected(family, shape, &readings);
            assert_eq!(expected.len(), shape.features(), "{family:?}");
            for (found, counts) in [
                (features::<f32>(shape, &readings, 1), 0.05),
                (features::<i16>(shape, &readings, 1), 0.55),
            ] {
                for ((found, expected), input) in
                    found.into_iter().zip(&expected).zip(shape.inputs())
                {
                    let (bits, tolerance) = match (input.measure, family) {
                        (Measure::Level | Measure::Spread, _) => (0, counts),
                        (Measure::Pure(bits), Family::Ladder | Family::Pairs) => (bits, 2e-4),
                        (Measure::Pure(bits), _) => (bits, 0.015),
                        (Measure::Octaves, _) => {
                            (Measure::OCTAVE_BITS, 0.015 + 0.2 * counts / expected.exp2())
                        }
                    };
                    let found = found / f64::from(1 << bits);
                    assert!(
                        (found - expected).abs() <= tolerance,
                        "{input} of {channels} x {rows} at {size}: {found} is not {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn families_together_and_rows_in_blocks_give_the_same_bits() {
    fn check<N: Number>(channels: usize, rows: usize) {
        let (window, readings) = (
            WindowShape::new(channels, rows),
            signal(channels, rows, 300.0, 20_000.0),
        );
        let alone = Families::ALL
            .iter()
            .map(|family| window.with_features(family.into()));
        let alone: Vec<f64> = alone
            .filter(|shape| shape.features() > 0)
            .flat_map(|shape| features::<N>(shape, &readings, 1))
            .collect();
        for at_once in [1, 7, 64, 100_000] {
            assert_eq!(
                features::<N>(window.with_features(Families::ALL), &readings, at_once),
                alone,
                "{rows} by {at_once}"
            );
        }
    }
    for (channels, rows) in [(1, 1), (2, 3), (6, 119), (1, 9000)] {
        check::<f32>(channels, rows);
        check::<i16>(channels, rows);
    }
}

#[test]
fn the_longest_and_loudest_window_overflows_nothing() {
    let shape = WindowShape::new(2, WindowShape::MAX_ROWS).with_features(Families::ALL);
    let cycle = [
        i16::MIN,
        i16::MAX,
        i16::MAX,
        i16::MIN,
        i16::MAX,
        i16::MIN,
        i16::MAX,
        i16::MAX,
    ];
    let [long, short] = [WindowShape::MAX_ROWS / 4, 2048]
        .map(|cycles| features::<i16>(shape, &cycle.repeat(cycles), 100_000));
    for ((long, short), input) in long.into_iter().zip(short).zip(shape.inputs()) {
        assert!(
            (long - short).abs() <= 64.0,
            "{input}: {long} is not {short}"
        );
    }
}

#[test]
fn any_sound_readings_give_features_that_are_readings() {
    let shape = WindowShape::new(2, 40).with_features(Families::ALL);
    let mut memory = vec![0; shape.words::<f32>()];
    let mut window = Window::<f32>::new(shape, &mut memory).unwrap();
    for size in [0.0, 1e-38, 1e-20, 1e12, 1e30] {
        let readings: Vec<f32> = (0..80)
            .map(|index| if index % 3 == 0 { size } else { -size })
            .collect();
        let features = window.push_rows(&mut &readings[..]).unwrap().unwrap();
        assert!(
            features
                .iter()
                .all(|feature| feature.abs() <= mfld::MAX_READING),
            "{size}"
        );
    }
    assert_eq!(
        window.push_rows(&mut &[0.0, f32::NAN][..]),
        Err(Error::Reading)
    );
    assert!(window.push_rows(&mut &[0.0; 3][..]).is_err());
}

#[test]
fn a_code_gives_back_its_features_and_no_other_word_is_one() {
    let window = WindowShape::new(3, 200);
    let is_code = |code: &u32| {
        window
            .with_code(*code)
            .is_some_and(|shape| shape.code() == *code)
    };
    assert_eq!((0..1 << 21).filter(is_code).count(), 1 + 126 * 7 + 128);
    assert_eq!(window.with_features(Families::STATISTICS), window);
    let shape = window.with_features(Families::GENERAL);
    assert_eq!(window.with_code(shape.code()), Some(shape));
}
