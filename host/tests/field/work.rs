//! The work loop, saving and loading, and streams, for every task.

use mfld::Number;
use mfld::field::{
    Classes, FieldError, Learner, Normal, Plan, Stream, StreamShape, TaskKind, Timing, Values,
    WindowShape,
};

use crate::support::{PLAN, blob, learner_of, load, memory, saved, teach, train};
use crate::tasks::{NAMES, Subject, for_each_task};

for_each_task!(
    it_learns_its_lessons_and_knows_no_other,
    the_work_ends_within_the_calls_that_were_promised,
    a_save_and_a_load_at_any_call_change_no_answer,
    restarts_do_not_change_what_is_learned,
    a_refused_example_changes_nothing,
    a_cleared_learner_learns_as_a_new_one_does,
    the_plan_gives_the_exact_memory_and_the_longest_model,
    a_stream_teaches_it_and_gets_its_answers,
);

/// Three lessons, with the work still to do.
fn taught<N: Number, T: Subject>() -> Learner<'static, N, T> {
    let mut learner = learner_of(T::plan(PLAN));
    for row in 0..40 {
        for lesson in 0..3 {
            let row = &blob::<N>(lesson, 1, row)[0];
            learner.teach_as(T::label(lesson), row).unwrap();
        }
    }
    learner
}

fn it_learns_its_lessons_and_knows_no_other<T: Subject>() {
    fn check<N: Number, T: Subject>() {
        let mut blank = learner_of::<N, T>(T::plan(PLAN));
        let refusal = blank.answer(&blob(0, 1, 1)[0]).err();
        assert_eq!(refusal, Some(FieldError::Untrained));
        assert_eq!(blank.work(), Ok(0));

        let mut learner = taught::<N, T>();
        train(&mut learner);
        let mut recalled = |lesson| {
            let rows = blob::<N>(lesson, 50, 77);
            (rows
                .iter()
                .filter(|row| T::recalls(&mut learner, row, lesson)))
            .count()
        };
        let counts = [0, 1, 2, 3].map(&mut recalled);
        assert!(counts[..3].iter().all(|&count| count >= 45), "{counts:?}");
        for row in blob::<N>(3, 50, 77) {
            let (answer, _) = T::summary(&learner.answer(&row).unwrap(), 0);
            assert_eq!(answer.class(), None);
        }
    }
    check::<f32, T>();
    check::<i16, T>();
}

fn the_work_ends_within_the_calls_that_were_promised<T: Subject>() {
    let mut learner = taught::<i16, T>();
    let mut promised = learner.work_left();
    assert_eq!(promised == 0, T::KIND == TaskKind::Normal);
    while promised > 0 {
        let left = learner.work().unwrap();
        assert!(left < promised && left == learner.work_left());
        promised = left;
    }
    let done = saved(&learner);
    assert_eq!(learner.work(), Ok(0));
    assert!(saved(&learner) == done);
}

fn restarted<N: Number, T: Subject>(learner: &Learner<'_, N, T>) -> Learner<'static, N, T> {
    let mut other = learner_of(*learner.plan());
    load(&mut other, &saved(learner)).unwrap();
    other
}

fn a_save_and_a_load_at_any_call_change_no_answer<T: Subject>() {
    fn check<N: Number, T: Subject>() {
        let mut learner = learner_of::<N, T>(T::plan(PLAN.with_steps(6)));
        let rows: Vec<Vec<N>> = (0..4).flat_map(|lesson| blob(lesson, 3, 9)).collect();
        let answers = |learner: &mut Learner<'_, N, T>| {
            let answer = |row: &Vec<N>| learner.answer(row).map(|own| T::summary(&own, 0));
            Vec::from_iter(rows.iter().map(answer))
        };
        // The third lesson gives a known label to another's rows, and evicts some of its own.
        for (rows, label) in [(0, 0), (1, 1), (2, 0), (3, 3)] {
            for row in blob(rows, 12, 1) {
                learner.teach_as(T::label(label), &row).unwrap();
            }
            while {
                assert_eq!(answers(&mut restarted(&learner)), answers(&mut learner));
                learner.work().unwrap() > 0
            } {}
        }
        learner.forget_as(NAMES[1]).unwrap();
        assert_eq!(answers(&mut restarted(&learner)), answers(&mut learner));
    }
    check::<f32, T>();
    check::<i16, T>();
}

fn restarts_do_not_change_what_is_learned<T: Subject>() {
    fn check<N: Number, T: Subject>() {
        let plan = T::plan(PLAN.with_steps(20));
        let (mut unbroken, mut broken) = (learner_of::<N, T>(plan), learner_of::<N, T>(plan));
        for lesson in 0..3 {
            teach(&mut unbroken, lesson, 14);
            train(&mut unbroken);
            teach(&mut broken, lesson, 14);
            // A restart loses a refit that was under way, so each life is a call longer.
            for life in 1..100 {
                (0..life).for_each(|_| _ = broken.work().unwrap());
                broken = restarted(&broken);
                if broken.work_left() == 0 {
                    break;
                }
            }
            assert!(saved(&broken) == saved(&unbroken));
        }
    }
    check::<f32, T>();
    check::<i16, T>();
}

fn a_refused_example_changes_nothing<T: Subject>() {
    let mut learner = taught::<f32, T>();
    let before = saved(&learner);
    for row in [&[1.0; 3][..], &[1.0; 5], &[1.0, f32::NAN, 1.0, 1.0]] {
        assert!(learner.teach_as(T::label(3), row).is_err());
        assert!(learner.answer(row).is_err());
    }
    assert!(saved(&learner) == before);
}

fn a_cleared_learner_learns_as_a_new_one_does<T: Subject>() {
    let (mut used, mut new) = (taught::<i16, T>(), learner_of::<i16, T>(T::plan(PLAN)));
    train(&mut used);
    used.clear().unwrap();
    for learner in [&mut used, &mut new] {
        (1..3).for_each(|lesson| teach(learner, lesson, 20));
        train(learner);
    }
    assert!(saved(&used) == saved(&new));
}

fn the_plan_gives_the_exact_memory_and_the_longest_model<T: Subject>() {
    let plan = T::plan(PLAN);
    assert!(Learner::<i16, T>::new(plan, memory(plan.words::<i16>() - 1)).is_err());
    let mut learner = taught::<i16, T>();
    teach(&mut learner, 3, 9);
    let mut longest = saved(&learner).len();
    while learner.work().unwrap() > 0 {
        longest = longest.max(saved(&learner).len());
    }
    assert!(longest <= plan.model_bytes::<i16>());
}

fn a_stream_teaches_it_and_gets_its_answers<T: Subject>() {
    const ROWS: usize = 32;
    let plan = Plan::for_windows(WindowShape::new(1, ROWS)).with_particles(16);
    let mut learner = learner_of::<i16, T>(T::plan(plan.with_classes(2).with_steps(300)));
    let shape = StreamShape::new(learner.window().unwrap(), 2, Timing::states(ROWS));
    let stream = || Stream::<i16>::new(shape, memory(shape.words::<i16>())).unwrap();
    // A noisy hum, which is louder in each lesson.
    let hum = |lesson: usize, windows: usize, seed| {
        let noise = blob::<i16>(0, windows * ROWS, seed).into_iter().zip(0..);
        let size = 400 << (2 * lesson);
        noise.map(move |(noise, row)| [noise[1] + [size, 0, -size, 0][row % 4]])
    };
    for lesson in 0..2 {
        let mut stream = stream();
        let mut teach = |row: [i16; 1]| learner.teach_from(&mut stream, T::label(lesson), &row);
        let windows = hum(lesson, 40, 1).filter_map(|row| teach(row).unwrap());
        assert!(windows.count() >= 40);
    }
    train(&mut learner);

    let mut answers = |lesson| {
        let mut stream = stream();
        let mut answer = |row: [i16; 1]| {
            let answer = learner.answer_from(&mut stream, &row).unwrap();
            answer.map(|answer| T::summary(&answer, 0).0.class())
        };
        Vec::from_iter(hum(lesson, 10, 2).filter_map(&mut answer))
    };
    let (known, unknown) = (answers(1), answers(3));
    assert!(known.len() >= 10 && 5 * known.iter().flatten().count() >= 4 * known.len());
    assert!(unknown.len() >= 10 && unknown.iter().all(Option::is_none));

    let mut stream = stream();
    let rows = hum(1, 20, 3).chain(hum(3, 20, 3));
    let events = rows.filter_map(|row| learner.listen(&mut stream, &row).unwrap());
    let classes = Vec::from_iter(events.map(|event| event.class));
    assert_eq!(classes, [u8::from(T::KIND == TaskKind::Classes)]);
}

#[test]
fn a_model_of_another_task_is_refused_and_changes_nothing() {
    fn refuses<T: Subject>(model: &[u8]) {
        let mut learner = taught::<i16, T>();
        let before = saved(&learner);
        assert!(matches!(
            load(&mut learner, model),
            Err(FieldError::Core(_))
        ));
        assert!(saved(&learner) == before);
    }
    let classes = saved(&taught::<i16, Classes>());
    let values = saved(&taught::<i16, Values>());
    let normal = saved(&taught::<i16, Normal>());
    refuses::<Classes>(&values);
    refuses::<Values>(&classes);
    refuses::<Values>(&normal);
    refuses::<Normal>(&classes);
    refuses::<Normal>(&values);
}
