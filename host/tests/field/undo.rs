//! What `revert` goes back to, with each way of sharing out the flash.

use mfld::field::{Checkpoints, Learner, Slots, TaskKind};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::flash::{Flash, TEARS};
use crate::support::{PLAN, blob, learner_of, saved, seeded, teach, train};
use crate::tasks::{NAMES, Subject, for_each_task};

for_each_task!(
    revert_takes_back_the_last_act,
    a_power_cut_among_three_slots_leaves_the_old_model_or_the_new
);

type Chip = Flash<32, 512>;
const BYTES: u32 = 6 * 1024;

fn boot<T: Subject>(flash: &Chip, slots: Slots) -> (Checkpoints<Chip>, Learner<'static, i16, T>) {
    let (mut checkpoints, mut learner) = (
        Checkpoints::with_slots(flash.clone(), 0..BYTES, slots).unwrap(),
        learner_of(T::plan(PLAN)),
    );
    checkpoints.load(&mut learner).unwrap();
    (checkpoints, learner)
}

/// Two lessons that fill the store, learned and saved.
fn taught<T: Subject>(slots: Slots) -> Chip {
    let flash = Chip::new(BYTES as usize);
    let (mut checkpoints, mut learner) = boot::<T>(&flash, slots);
    (0..2).for_each(|class| teach(&mut learner, class, 12));
    train(&mut learner);
    checkpoints.save(&learner).unwrap();
    flash
}

fn revert_takes_back_the_last_act<T: Subject>() {
    // An act is a lesson, examples to teach or none to forget it, and the saves of the work after it.
    let act = (0..4_usize, 0..9_usize, 0..5_u32, any::<bool>());
    let cases = (
        prop::sample::select(&[Slots::Three, Slots::TwoInRam][..]),
        prop::collection::vec(act, 1..5),
    );
    let outcome = TestRunner::new(seeded(16)).run(&cases, |(slots, acts)| {
        let flash = taught::<T>(slots);
        let (mut checkpoints, mut learner) = boot::<T>(&flash, slots);
        for (lesson, examples, saves, restarts) in acts {
            let before = saved(&learner);
            for row in blob((lesson + 1) % 4, examples, 9) {
                learner.teach_as(T::label(lesson), &row).unwrap();
            }
            if examples == 0 && learner.forget_as(NAMES[lesson]).is_err() {
                continue;
            }
            checkpoints.save(&learner).unwrap();
            for _ in 0..saves {
                if restarts {
                    (checkpoints, learner) = boot::<T>(&flash, slots);
                }
                (0..100).for_each(|_| _ = learner.work().unwrap());
                checkpoints.save(&learner).unwrap();
            }
            let copy = flash.copy(None);
            let (mut other_checkpoints, mut other) = boot::<T>(&copy, slots);
            prop_assert!(saved(&other) == saved(&learner));
            other_checkpoints.revert(&mut other).unwrap();
            prop_assert!(saved(&other) == before && saved(&boot::<T>(&copy, slots).1) == before);
        }
        Ok(())
    });
    outcome.unwrap();
}

fn a_power_cut_among_three_slots_leaves_the_old_model_or_the_new<T: Subject>() {
    type Step<T> = fn(&mut Checkpoints<Chip>, &mut Learner<'static, i16, T>) -> bool;
    let act: Step<T> = |checkpoints, learner| {
        teach(learner, 2, 3);
        checkpoints.save(learner).is_ok()
    };
    let work: Step<T> = |checkpoints, learner| {
        (0..24).all(|_| learner.work().is_ok()) && checkpoints.save(learner).is_ok()
    };
    let revert: Step<T> = |checkpoints, learner| checkpoints.revert(learner).is_ok();
    let (mut flash, mut cuts) = (taught::<T>(Slots::Three), 0);
    for step in [act, work, work, act, work, revert, act] {
        let run = |cut| {
            let torn = flash.copy(cut);
            let (mut checkpoints, mut learner) = boot::<T>(&torn, Slots::Three);
            let is_done = step(&mut checkpoints, &mut learner);
            let after = torn.copy(None);
            (is_done, saved(&boot::<T>(&after, Slots::Three).1), after)
        };
        let (old, (_, new, next)) = (saved(&boot::<T>(&flash, Slots::Three).1), run(None));
        // Only a detector's work leaves it as it was.
        assert!(old != new || T::KIND == TaskKind::Normal);
        for cut in (0..).flat_map(|place| TEARS.map(|tear| (place, tear))) {
            match run(Some(cut)) {
                (true, ..) => break,
                (false, found, _) => assert!(found == old || found == new, "{cut:?}"),
            }
            cuts += 1;
        }
        flash = next;
    }
    assert!(cuts > 500, "{cuts}");
}
