//! Checkpoints round their region, and through an update of the firmware.

use std::cell::RefCell;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use mfld::field::{Checkpoints, Learner, Plan, Sensor, Slots};

use crate::flash::{Flash, TEARS};
use crate::support::{PLAN, blob, learner, learner_of, memory, saved, teach, train};
use crate::tasks::Subject;

const PAGE: usize = 512;
const PAGES: usize = 64;
const REGION: std::ops::Range<u32> = 0..(PAGES * PAGE) as u32;

/// Counts the erasures of each page.
struct Worn<'a>(Flash<256, PAGE>, &'a RefCell<[u32; PAGES]>);

impl ErrorType for Worn<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Worn<'_> {
    const READ_SIZE: usize = Flash::<256, PAGE>::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl NorFlash for Worn<'_> {
    const WRITE_SIZE: usize = 256;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.1.borrow_mut()[from as usize / PAGE] += 1;
        self.0.erase(from, to)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.write(offset, bytes)
    }
}

#[test]
fn a_thousand_saves_wear_every_page_alike() {
    for saves_an_act in [1, 2, 25, 1000] {
        let (flash, wear, mut own) = (
            Flash::new(PAGES * PAGE),
            RefCell::new([0; PAGES]),
            learner::<i16>(PLAN),
        );
        let open = || Checkpoints::new(Worn(flash.clone(), &wear), REGION).unwrap();
        let mut checkpoints = open();
        for save in 0..1000 {
            if save % saves_an_act == 0 {
                teach(&mut own, save % 3, 1);
            }
            checkpoints.save(&own).unwrap();
        }
        let mut restarted = learner::<i16>(PLAN);
        assert_eq!(open().load(&mut restarted), Ok(true));
        assert!(saved(&restarted) == saved(&own));
        let wear = wear.into_inner();
        // A record that the same act replaces has its first page erased once more.
        let (least, most) = (wear.iter().min().unwrap(), wear.iter().max().unwrap());
        assert!(
            *most <= saves_an_act.min(2) as u32 * (least + 2),
            "{saves_an_act}: {wear:?}"
        );
    }
}

/// Teaches and saves this many `lessons`, and cuts each save at every `stride`-th place, in one way after another.
pub fn survives_cuts<const UNIT: usize, const PAGE: usize>(
    mut flash: Flash<UNIT, PAGE>,
    (plan, slots): (Plan, Slots),
    lessons: usize,
    stride: usize,
) {
    let region = 0..flash.capacity() as u32;
    let boot = |flash: &Flash<UNIT, PAGE>| {
        let mut checkpoints =
            Checkpoints::with_slots(flash.clone(), region.clone(), slots).unwrap();
        let mut own = learner::<i16>(plan);
        checkpoints.load(&mut own).unwrap();
        (checkpoints, own)
    };
    for lesson in 0..lessons {
        for (turn, place) in (0..).step_by(stride).enumerate() {
            let torn = flash.copy(Some((place, TEARS[(turn + lesson) % TEARS.len()])));
            let (mut checkpoints, mut own) = boot(&torn);
            let old = saved(&own);
            own.teach("new", &vec![lesson as i16; plan.inputs]).unwrap();
            let outcome = checkpoints.save(&own);
            let after = torn.copy(None);
            let found = saved(&boot(&after).1);
            assert!(
                found == saved(&own) || (found == old && outcome.is_err()),
                "{lesson}, {place}"
            );
            if !torn.was_cut() {
                flash = after;
                break;
            }
        }
    }
}

#[test]
fn power_cuts_in_units_of_256_bytes_leave_the_old_model_or_the_new_all_round_the_region() {
    survives_cuts(
        Flash::<256, PAGE>::new(17 * PAGE),
        (PLAN, Slots::Many),
        20,
        3,
    );
}

#[test]
fn room_for_three_models_always_undoes_a_whole_act() {
    let end = 3 * (PLAN.model_bytes::<i16>() + 20).next_multiple_of(96);
    let (flash, mut own) = (Flash::<4, 96>::new(end), learner::<i16>(PLAN));
    let mut checkpoints = Checkpoints::new(flash.clone(), 0..end as u32).unwrap();
    checkpoints.save(&own).unwrap();
    for act in 0..60 {
        let before = saved(&own);
        // The model grows and shrinks.
        match act % 7 {
            6 => own.clear().unwrap(),
            class => teach(&mut own, class % 4, 1 + act % 9),
        }
        for _ in 0..=act % 4 {
            checkpoints.save(&own).unwrap();
            own.work().unwrap();
        }
        let (mut copy, mut other) = (
            Checkpoints::new(flash.copy(None), 0..end as u32).unwrap(),
            learner::<i16>(PLAN),
        );
        copy.revert(&mut other).unwrap();
        assert!(saved(&other) == before, "{act}");
        checkpoints.save(&own).unwrap();
    }
}

fn an_update_keeps_the_lessons<T: Subject>(is_right: fn(&mut Learner<'_, i16, T>) -> bool) {
    let (flash, mut old) = (
        Flash::<4, PAGE>::new(PAGES * PAGE),
        learner_of::<i16, T>(T::plan(PLAN)),
    );
    (0..3).for_each(|lesson| teach(&mut old, lesson, 8));
    train(&mut old);
    Checkpoints::new(flash.clone(), REGION)
        .unwrap()
        .save(&old)
        .unwrap();
    for plan in [
        PLAN.with_particles(48),
        PLAN.with_particles(8).with_examples(40),
        PLAN.with_examples(20),
    ] {
        let (mut checkpoints, mut new) = (
            Checkpoints::new(flash.copy(None), REGION).unwrap(),
            learner_of::<i16, T>(T::plan(plan)),
        );
        assert_eq!(checkpoints.load(&mut new), Ok(true));
        assert!(new.work_left() > 0);
        checkpoints.save(&new).unwrap();
        checkpoints.load(&mut new).unwrap();
        train(&mut new);
        assert!(is_right(&mut new), "{plan:?}");
    }
}

#[test]
fn other_particles_or_another_store_learn_the_lessons_again() {
    an_update_keeps_the_lessons::<mfld::field::Classes>(|new| {
        (0..3).all(|class| new.predict(&blob(class, 1, 9)[0]).unwrap().best == class as u8)
    });
    an_update_keeps_the_lessons::<mfld::field::Values>(|new| {
        (0..3).all(|lesson| {
            let (found, wanted) = (
                new.estimate(&blob(lesson, 1, 1)[0])
                    .unwrap()
                    .get(0)
                    .unwrap(),
                mfld::field::Values::label(lesson)[0],
            );
            (found.value - wanted).abs()
                < 0.1 * (mfld::field::Values::label(1)[0] - mfld::field::Values::label(0)[0]).abs()
        })
    });
}

#[test]
fn a_sensor_undoes_a_lesson_and_counts_the_events_that_it_loses() {
    let (plan, flash) = (
        Plan::for_rows(4).with_particles(16).sensing(),
        Flash::<4, PAGE>::new(PAGES * PAGE),
    );
    let mut sensor = Sensor::<i16, _, _>::new(
        plan,
        memory(plan.words::<i16>()),
        Checkpoints::new(flash, REGION).unwrap(),
    )
    .unwrap();
    assert_eq!(sensor.begin(), Ok(false));
    assert!(sensor.teach(Some("")).is_err() && sensor.feed(&[0; 5]).is_err());
    for (class, name) in ["a", "b", "mistake"].into_iter().enumerate() {
        sensor.teach(Some(name)).unwrap();
        sensor.feed(&blob(class, 8, 1).concat()).unwrap();
        assert_eq!(sensor.work(), Ok(false));
        sensor.teach(None).unwrap();
        while sensor.work().unwrap() {}
    }
    sensor.undo().unwrap();
    assert_eq!(sensor.learner().classes(), 2);
    sensor.feed(&blob(1, 1, 1).concat().repeat(11)).unwrap();
    let starts = std::iter::from_fn(|| {
        sensor
            .next_event()
            .filter(|own| own.name == "b")
            .map(|own| own.event.start)
    });
    assert!(starts.eq(27..35));
    assert_eq!(sensor.lost_events(), 3);
    sensor.erase().unwrap();
    assert_eq!((sensor.begin(), sensor.learner().classes()), (Ok(false), 0));
}

#[test]
fn a_gauges_long_lesson_is_one_reference() {
    let plan = Plan::for_rows(1).with_examples(4).estimating(1).sensing();
    let mut sensor = Sensor::<i16, _>::new(plan, memory(plan.words::<i16>()), ()).unwrap();
    for (grams, counts) in [(0.0, [90, 110]), (500.0, [1080, 1120])] {
        sensor.teach(Some(&[grams])).unwrap();
        sensor.feed(&counts.repeat(5000)).unwrap();
    }
    sensor.teach(None).unwrap();
    while sensor.work().unwrap() {}
    sensor.feed(&[350]).unwrap();
    let found = sensor.next_event().unwrap().estimates[0].value;
    assert!((found - 125.0).abs() < 0.5, "{found}");
}
