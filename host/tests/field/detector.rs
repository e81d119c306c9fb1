//! A learner of one class, with centres.

use mfld::Number;
use mfld::field::{Learner, Plan};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::support::{learner, load, saved, train};

const PLAN: Plan = Plan::for_rows(4)
    .with_particles(1)
    .with_classes(2)
    .with_examples(4)
    .with_centers(16)
    .with_one_false_alarm_in(50);

/// A row of one of three states, or with `None` from between them.
fn row<N: Number>(generator: &mut Xoshiro128PlusPlus, state: Option<usize>) -> [N; 4] {
    std::array::from_fn(|input| {
        let noise: f32 = generator
            .next_u32()
            .to_le_bytes()
            .map(f32::from)
            .iter()
            .sum();
        N::from_f32(
            noise + state.map_or(1000.0, |state| if input == state { 3000.0 } else { 0.0 }),
            0,
        )
    })
}

fn check<N: Number>() {
    let (mut generator, mut detector) = (Xoshiro128PlusPlus::seed_from_u64(1), learner::<N>(PLAN));
    let mut restarted: Option<Learner<N>> = None;
    // The machine stays in each state for a while.
    for index in 0..3000 {
        let row = row(&mut generator, Some(index / 200 % 3));
        for learner in restarted.iter_mut().chain([&mut detector]) {
            learner.teach("normal", &row).unwrap();
        }
        if index == 700 {
            load(restarted.insert(learner(PLAN)), &saved(&detector)).unwrap();
        }
    }
    let mut restarted = restarted.unwrap();
    train(&mut detector);
    train(&mut restarted);
    assert!(
        saved(&restarted) == saved(&detector),
        "a restart changed what was learned"
    );
    assert!(saved(&detector).len() <= PLAN.model_bytes::<N>());
    let file = host::model::ModelFile::from_bytes(&saved(&detector)).unwrap();
    assert_eq!(
        file.novelty
            .as_ref()
            .map(|novelty| (novelty.centers.count(), novelty.seen)),
        Some((16, 3000))
    );
    load(&mut restarted, &file.to_bytes().unwrap()).unwrap();
    assert!(
        saved(&restarted) == saved(&detector),
        "the PC changed the file"
    );

    let mut alarms = |state: fn(usize) -> Option<usize>| {
        let is_strange = |&index: &usize| {
            detector
                .predict(&row(&mut generator, state(index)))
                .unwrap()
                .class()
                .is_none()
        };
        (0..5000).filter(is_strange).count()
    };
    let (normal, between) = (alarms(|index| Some(index % 3)), alarms(|_| None));
    assert!(
        (25..200).contains(&normal) && between == 5000,
        "{normal}, {between}"
    );

    // With a second class it is a classifier.
    detector.teach("fault", &row(&mut generator, None)).unwrap();
    let file = host::model::ModelFile::from_bytes(&saved(&detector)).unwrap();
    assert!(!file.is_detector());
}

#[test]
fn a_blank_learner_learns_several_states_in_one_pass() {
    check::<f32>();
    check::<i16>();
}
