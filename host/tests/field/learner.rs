use host::model::ModelFile;
use mfld::field::{FieldError, Learner, Plan};
use mfld::{Error, Number, Samples, Settings, Shape, Trainer};

use crate::support::{PLAN, blob, learner, load, memory, saved, teach, train};
use crate::tasks::NAMES;

/// How many of 50 new rows of `class` get its name.
fn recall<N: Number>(learner: &mut Learner<'_, N>, class: usize) -> usize {
    let is_right = |row: &Vec<N>| {
        let answer = learner.predict(row).unwrap();
        answer.class().and_then(|found| learner.name(found)) == Some(NAMES[class])
    };
    blob(class, 50, 2)
        .iter()
        .map(is_right)
        .filter(|&right| right)
        .count()
}

fn counts<N: Number>(learner: &Learner<'_, N>) -> Vec<usize> {
    let labels = learner.examples().labels();
    let count = |class| {
        labels
            .iter()
            .filter(|&&label| usize::from(label) == class)
            .count()
    };
    (0..learner.classes()).map(count).collect()
}

fn keeps_every_class_and_refuses_the_untaught<N: Number>() {
    let mut learner = learner::<N>(PLAN);
    for class in 0..3 {
        teach(&mut learner, class, 30);
        train(&mut learner);
        for known in 0..=class {
            assert!(recall(&mut learner, known) >= 45, "{known} after {class}");
        }
        for row in blob::<N>(3, 20, 3) {
            assert_eq!(learner.predict(&row).unwrap().class(), None);
        }
    }
    assert_eq!(counts(&learner), [8, 8, 8]);
}

#[test]
fn teaching_class_by_class_keeps_every_class_and_refuses_the_untaught() {
    keeps_every_class_and_refuses_the_untaught::<f32>();
    keeps_every_class_and_refuses_the_untaught::<i16>();
}

#[test]
fn an_unfinished_uniform_schedule_answers_as_it_did_and_is_taken_to_its_end() {
    let [mut first, mut second] = [PLAN; 2].map(learner::<i16>);
    (0..3).for_each(|class| teach(&mut first, class, 8));
    while first.work().unwrap() > 299 {}
    let mut file = ModelFile::from_bytes(&saved(&first)).unwrap();
    file.weights.header.settings = Settings::uniform(24).with_steps(300);
    load(&mut second, &file.to_bytes().unwrap()).unwrap();

    for row in blob(1, 10, 2) {
        assert_eq!(second.predict(&row), first.predict(&row));
    }
    for left in (0..299).rev() {
        assert_eq!(second.work(), Ok(left));
    }
    assert!((0..3).all(|class| recall(&mut second, class) >= 45));
}

#[test]
fn a_full_store_drops_the_oldest_of_its_largest_class() {
    let mut learner = learner::<i16>(Plan::for_rows(1).with_classes(2).with_examples(4));
    for (reading, name) in (1..).zip(["a", "b", "b", "b", "b", "a", "a"]) {
        learner.teach(name, &[reading]).unwrap();
    }
    let rows: Vec<i16> = (0..4)
        .map(|row| learner.examples().row(row).unwrap()[0])
        .collect();
    assert_eq!(
        (rows, learner.examples().labels()),
        (vec![4, 5, 6, 7], &[1, 1, 0, 0][..])
    );
}

#[test]
fn a_forgotten_class_is_gone_and_frees_its_place() {
    let mut learner = learner::<f32>(PLAN.with_classes(3));
    (0..3).for_each(|class| teach(&mut learner, class, 8));
    train(&mut learner);
    assert_eq!(
        learner.teach("west", &[0.0; 4]),
        Err(FieldError::TooManyClasses)
    );
    let row = &blob(2, 1, 5)[0];
    let before = learner.predict(row).unwrap();
    learner.forget("east").unwrap();
    assert_eq!(learner.forget("east"), Err(FieldError::UnknownClass));
    assert_eq!(counts(&learner), [8, 8]);
    let after = learner.predict(row).unwrap();
    assert_eq!((after.best, after.strangeness), (1, before.strangeness));
    teach(&mut learner, 3, 8);
    train(&mut learner);
    for (index, class) in [0, 2, 3].into_iter().enumerate() {
        assert_eq!(learner.name(index as u8), Some(NAMES[class]));
        for row in blob(class, 20, 2) {
            assert_eq!(learner.predict(&row).unwrap().best, index as u8);
        }
    }
}

#[test]
fn a_rare_class_gets_half_of_the_doubt() {
    let mut learner = learner::<f32>(Plan::for_rows(1).with_examples(200));
    for row in 0..200 {
        // Both classes are spread alike, so only their counts differ.
        learner
            .teach(
                if row % 20 == 0 { "rare" } else { "common" },
                &[(row / 20) as f32],
            )
            .unwrap();
    }
    train(&mut learner);
    let rare = |level: u8| {
        let answer = learner.predict(&[level.into()]).unwrap();
        if answer.best == 0 {
            answer.probability
        } else {
            1.0 - answer.probability
        }
    };
    // Uncorrected, it would be 0.05.
    let mean = (0..10).map(rare).sum::<f32>() / 10.0;
    assert!((0.25..0.75).contains(&mean), "{mean}");
}

#[test]
fn each_call_does_one_of_the_pieces_that_were_promised() {
    let mut learner = learner::<i16>(PLAN);
    assert_eq!(
        (learner.work(), learner.predict(&[0; 4])),
        (Ok(0), Err(FieldError::Untrained))
    );
    (0..2).for_each(|class| teach(&mut learner, class, 3));
    // Two for each input and one for each two classes, four between those, and the steps.
    assert_eq!(learner.work_left(), 2 * 4 + 1 + 4 + 300);
    assert!((0..313).rev().all(|left| learner.work() == Ok(left)));
}

#[test]
fn a_refused_example_changes_nothing() {
    let mut learner = learner::<f32>(PLAN);
    teach(&mut learner, 0, 3);
    train(&mut learner);
    let before = saved(&learner);
    assert_eq!(
        learner.teach("new", &[f32::NAN; 4]),
        Err(Error::Reading.into())
    );
    assert!(learner.teach("new", &[0.0; 3]).is_err());
    assert!(learner.teach("", &[0.0; 4]).is_err());
    assert!(learner.teach(&"x".repeat(33), &[0.0; 4]).is_err());
    assert!(saved(&learner) == before);
}

#[test]
fn a_factory_model_without_examples_is_never_trained_away() {
    let (shape, readings) = (
        Shape::new(4, 16, 2),
        [blob::<f32>(0, 10, 1), blob(1, 10, 1)].concat().concat(),
    );
    let labels = [[0; 10], [1; 10]];
    let samples = Samples::new(&readings, labels.as_flattened(), 4).unwrap();
    let settings = Settings::for_rows(20).with_steps(300);
    let mut factory = Trainer::new(shape, settings, memory(shape.arena_words::<f32>())).unwrap();
    factory.fit_scaler(&samples).unwrap();
    while factory.step(&samples).is_ok() {}
    let mut bytes = Vec::new();
    let mut sink = |piece: &[u8]| {
        bytes.extend_from_slice(piece);
        Ok(())
    };
    factory.save(&mut sink).unwrap();

    let mut learner = learner::<f32>(PLAN);
    load(&mut learner, &bytes).unwrap();
    teach(&mut learner, 2, 5);
    assert_eq!(learner.work(), Err(FieldError::NoExamples(0)));
    for (class, name) in ["0", "1"].into_iter().enumerate() {
        for row in blob(class, 5, 4) {
            assert_eq!(learner.predict(&row).unwrap().class(), Some(class as u8));
            learner.teach(name, &row).unwrap();
        }
    }
    train(&mut learner);
    assert!(recall(&mut learner, 2) >= 40);
}

#[test]
fn the_plan_gives_the_longest_model_to_the_byte() {
    assert_eq!(PLAN.with_examples(3).words::<i16>(), usize::MAX);
    let mut learner = learner::<i16>(PLAN);
    for row in 0..40 {
        learner
            .teach(&format!("{:032}", row % 4), &[row; 4])
            .unwrap();
    }
    train(&mut learner);
    // Only the units, the gain, the factory's count and the rows' ease are missing, each with its tag and length.
    assert_eq!(
        saved(&learner).len() + (8 + 4 * 16) + 2 * (8 + 4) + (8 + PLAN.examples / 2),
        PLAN.model_bytes::<i16>()
    );
}
