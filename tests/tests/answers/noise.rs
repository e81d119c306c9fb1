//! Windows of any length, of noise of any size up to jumps between the ends of the range, and the
//! core's features of them.

use std::fs;
use std::path::PathBuf;

use mfld::field::{Input, Window};
use mfld::{Number, NumberKind};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::cases::{CASES, Case};

/// Between them they have every family.
pub fn cases() -> impl Iterator<Item = &'static Case> {
    CASES
        .iter()
        .filter(|case| case.has_windows() && !case.name.contains("recordings"))
}

/// The rows of each window in turn.
pub fn lengths() -> impl Iterator<Item = usize> {
    (1..=40).chain([63, 64, 65, 127, 128, 129, 255, 256, 257, 385, 1500])
}

pub struct Noise<'a> {
    case: &'a Case,
    /// A file with a line of values for each row.
    pub path: PathBuf,
    expected: Vec<Feature>,
}

/// One of the core's features.
pub struct Feature {
    pub value: f32,
    pub input: Input,
    /// The rows of its window.
    rows: usize,
    /// The largest of its channel's readings in that window, less the least.
    pub range: f32,
}

impl<'a> Noise<'a> {
    pub fn new(case: &'a Case, extension: &str) -> Self {
        let (text, expected) = host::with_number!(case.model.number, N => windows::<N>(case));
        let path = case.path(extension);
        fs::write(&path, text).unwrap();
        Self {
            case,
            path,
            expected,
        }
    }

    /// Checks that a driver printed the same features, bit for bit.
    pub fn check(&self, printed: &str) {
        self.check_with(printed, |found, feature| found == feature.value);
    }

    /// Checks that each feature that a driver printed `agrees` with the core's.
    pub fn check_with(&self, printed: &str, agrees: impl Fn(f32, &Feature) -> bool) {
        let name = &self.case.name;
        let found: Vec<f32> = printed
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        assert_eq!(found.len(), self.expected.len(), "{name}");
        for (&found, feature) in found.iter().zip(&self.expected) {
            let Feature {
                value, input, rows, ..
            } = feature;
            assert!(
                agrees(found, feature),
                "{name}: {input} of {rows} rows is {found}, not {value}"
            );
        }
    }
}

fn windows<N: Number + Into<f32>>(case: &Case) -> (String, Vec<Feature>) {
    let shape = case.model.description.windowing.as_ref().unwrap().shape;
    let mut words = Vec::new();
    let model = case.model.model::<N>(&mut words).unwrap();
    let mut memory = vec![0; shape.words::<N>()];
    let mut window = Window::<N>::new(shape, &mut memory).unwrap();
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(0);
    let (mut text, mut expected) = (String::new(), Vec::new());
    let mut readings = vec![N::default(); shape.channels];
    for (turn, rows) in lengths().enumerate() {
        let size = [1e9, 3e4, 900.0, 2.0, 0.0][turn % 5];
        // Whole numbers make ties, and fractions make every sum round.
        let has_fractions = N::KIND == NumberKind::F32 && turn % 3 == 2;
        window.restart(rows).unwrap();
        let mut extremes = vec![(f32::MAX, f32::MIN); shape.channels];
        for _ in 0..rows {
            let value = |_| {
                let exact = size * f64::from(generator.next_u32() as i32) / f64::from(i32::MAX);
                if has_fractions {
                    f64::from(exact as f32)
                } else {
                    f64::from(exact as i16)
                }
            };
            let values: Vec<f64> = (0..shape.channels).map(value).collect();
            text.extend(values.iter().map(|value| format!("{value} ")));
            text.push('\n');
            model.units.apply(&values, &mut readings).unwrap();
            for ((least, most), &reading) in extremes.iter_mut().zip(&readings) {
                (*least, *most) = (least.min(reading.into()), most.max(reading.into()));
            }
            let features = window.push(&readings).unwrap().unwrap_or_default();
            expected.extend(features.iter().zip(shape.inputs()).map(|(&value, input)| {
                let (least, most) = extremes[input.channel];
                Feature {
                    value: value.into(),
                    input,
                    rows,
                    range: most - least,
                }
            }));
        }
    }
    (text, expected)
}
