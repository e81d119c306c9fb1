//! Learning from a few examples, and from a stream that never ends.

use mfld::Number;
use mfld::field::{BACKGROUND, Learner, Plan};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::folder::Folder;
use crate::support::{labels, learner, train};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

pub struct Noise(Xoshiro128PlusPlus);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro128PlusPlus::seed_from_u64(seed))
    }

    /// Nearly normal.
    pub fn next(&mut self) -> f32 {
        let sum: u32 = (0..12).map(|_| self.0.next_u32() >> 16).sum();
        sum as f32 / 65536.0 - 6.0
    }

    /// Readings that vary by 100 around these `means`.
    pub fn around<N: Number>(&mut self, means: impl IntoIterator<Item = f32>) -> Vec<N> {
        let reading = |mean: f32| N::from_f32((mean + 100.0 * self.next()).round(), 0);
        means.into_iter().map(reading).collect()
    }

    /// 48 inputs, of which each class raises three.
    fn example<N: Number>(&mut self, class: usize) -> Vec<N> {
        self.around((0..48).map(|input| if input / 3 == class { 600.0 } else { 0.0 }))
    }
}

fn taught<N: Number>(names: &[&str], count: usize, noise: &mut Noise) -> Learner<'static, N> {
    let mut learner = learner(Plan::for_rows(48).with_particles(32));
    for (class, name) in names.iter().enumerate() {
        for _ in 0..count {
            learner.teach(name, &noise.example(class)).unwrap();
        }
    }
    train(&mut learner);
    learner
}

/// Of 100 new examples of a `class`, how many get this `answer`.
fn answered<N: Number>(learner: &mut Learner<'_, N>, class: usize, answer: Option<u8>) -> usize {
    let mut noise = Noise::new(99);
    let mut is_so = || learner.predict(&noise.example(class)).unwrap().class() == answer;
    (0..100).filter(|_| is_so()).count()
}

fn few_examples_suffice<N: Number>() {
    let (mut learner, mut noise) = (taught::<N>(&NAMES, 3, &mut Noise::new(1)), Noise::new(2));
    let mut is_right = |class: usize| {
        let answer = learner.predict(&noise.example(class)).unwrap();
        usize::from(answer.best) == class
    };
    assert!((0..200).filter(|row| is_right(row % 4)).count() >= 196);
    assert_eq!(learner.confusion(), Ok(None));

    let mut learner = taught::<N>(&NAMES[..3], 5, &mut noise);
    assert!(answered(&mut learner, 1, Some(1)) >= 80);
    assert!(answered(&mut learner, 3, None) >= 60);
    learner.set_sensitivity(4.0).unwrap();
    assert_eq!(answered(&mut learner, 1, None), 100);
    learner.set_sensitivity(0.25).unwrap();
    assert_eq!(answered(&mut learner, 3, None), 0);
    for factor in [0.0, -1.0, 17.0, f32::NAN] {
        assert!(learner.set_sensitivity(factor).is_err());
    }
}

#[test]
fn three_examples_a_class_suffice_among_inputs_that_are_mostly_noise() {
    few_examples_suffice::<f32>();
    few_examples_suffice::<i16>();
}

#[test]
fn a_background_is_none_of_these_at_any_sensitivity() {
    let mut learner = taught::<i16>(&["a", "b", BACKGROUND], 5, &mut Noise::new(3));
    learner.set_sensitivity(0.0625).unwrap();
    assert_eq!(answered(&mut learner, 2, None), 100);
    assert_eq!(answered(&mut learner, 0, Some(0)), 100);
}

#[test]
fn two_names_for_one_thing_are_said_to_be_confused() {
    let mut noise = Noise::new(4);
    let mut learner = taught::<i16>(&NAMES[..2], 6, &mut noise);
    for _ in 0..6 {
        learner.teach("b again", &noise.example(1)).unwrap();
    }
    train(&mut learner);
    assert_eq!(learner.confusion(), Ok(Some([1, 2])));
}

/// Four corners, of which the opposite ones have one class.
fn corner<N: Number>(noise: &mut Noise, row: usize) -> (Vec<N>, u8) {
    let sides = [row % 2, row / 2 % 2];
    let readings = noise.around(sides.map(|side| 1000.0 * side as f32));
    (readings, (sides[0] ^ sides[1]) as u8)
}

#[test]
fn a_class_in_two_places_is_learned_by_the_dynamics() {
    let (mut learner, mut noise) = (learner::<i16>(Plan::for_rows(2)), Noise::new(5));
    for (readings, class) in (0..24).map(|row| corner(&mut noise, row)) {
        learner.teach(NAMES[class as usize], &readings).unwrap();
    }
    train(&mut learner);
    for (readings, class) in (0..100).map(|row| corner(&mut noise, row)) {
        assert_eq!(learner.predict(&readings).unwrap().best, class);
    }
}

/// The worst accuracy, in percent, of some learners that are taught `rows` which no straight border parts.
fn worst_on_a_ring<N: Number>(rows: usize) -> usize {
    let accuracy = |seed| {
        let (mut learner, mut noise) = (learner::<N>(Plan::for_rows(2)), Noise::new(seed));
        let mut example = || {
            let readings: Vec<N> = noise.around([0.0; 2]);
            let square: f32 = readings.iter().map(|own| own.to_f32(0).powi(2)).sum();
            (readings, NAMES[usize::from(square > 13_900.0)])
        };
        for (readings, name) in (0..rows).map(|_| example()) {
            learner.teach(name, &readings).unwrap();
            learner.work().unwrap();
        }
        train(&mut learner);
        let mut is_right = |(readings, name): &(Vec<N>, &str)| {
            let best = learner.predict(readings).unwrap().best;
            learner.name(best) == Some(name)
        };
        (0..200)
            .map(|_| example())
            .filter(|own| is_right(own))
            .count()
            / 2
    };
    (0..8).map(accuracy).min().unwrap()
}

#[test]
fn a_start_that_fails_holds_back_neither_a_lesson_nor_a_stream() {
    for rows in [64, 600] {
        let worst = [worst_on_a_ring::<f32>(rows), worst_on_a_ring::<i16>(rows)];
        assert!(worst.iter().all(|&own| own >= 80), "{rows}: {worst:?}");
    }
}

fn follows_a_swap<N: Number>(rows: usize) {
    let (mut learner, mut noise) = (learner::<N>(Plan::for_rows(2)), Noise::new(6));
    let mut right = [0; 4];
    for row in 0..4 * rows {
        let (readings, class) = corner(&mut noise, row);
        let class = class ^ u8::from(row >= 2 * rows);
        let answer = learner.predict(&readings);
        right[row / rows] += usize::from(answer.is_ok_and(|answer| answer.best == class));
        learner.teach(NAMES[class as usize], &readings).unwrap();
        learner.work().unwrap();
    }
    assert!(right[1].min(right[3]) >= rows - rows / 50, "{right:?}");
}

#[test]
fn one_call_of_work_a_row_keeps_learning_and_follows_a_change() {
    follows_a_swap::<f32>(500);
    follows_a_swap::<i16>(500);
}

#[test]
#[ignore = "takes a million rows"]
fn a_million_rows_lose_nothing() {
    follows_a_swap::<i16>(250_000);
}

#[test]
fn classes_far_outside_a_factory_models_range_stay_apart() {
    let (folder, mut noise) = (Folder::new(), Noise::new(7));
    let mut write = |name: &str, kinds: &[(&str, f32)], count: usize| {
        let rows = kinds.iter().cycle().take(count).map(|(kind, amps)| {
            format!(
                "{:.2},{:.2},{kind}\n",
                amps + 0.1 * noise.next(),
                noise.next()
            )
        });
        folder.write(
            name,
            format!("amps,heat,label\n{}", String::from_iter(rows)),
        );
    };
    let kinds = [("idle", 1.0), ("run", 2.0), ("jam", 7.0), ("short", 15.0)];
    write("factory.csv", &kinds[..2], 300);
    write("lesson.csv", &kinds[2..], 16);
    write("later.csv", &kinds, 200);
    folder.run("train factory.csv --out factory");
    folder.run("teach factory lesson.csv --out taught");
    assert!(folder.number("eval taught later.csv", "accuracy") >= 0.97);
}

#[test]
fn a_lesson_of_rows_that_a_factory_model_knows_changes_no_answer() {
    let folder = Folder::new();
    folder.run("train train.csv --steps 400 --out factory");
    let rows = String::from_utf8(folder.read("train.csv")).unwrap();
    folder.write(
        "own.csv",
        String::from_iter(rows.split_inclusive('\n').take(6)),
    );
    folder.run("teach factory own.csv --out taught");
    let [before, after] = ["factory", "taught"].map(|model| format!("eval {model} test.csv"));
    assert_eq!(
        folder.number(&before, "accuracy"),
        folder.number(&after, "accuracy")
    );
    assert_eq!(labels(&folder.run("predict taught own.csv")).len(), 5);
}
