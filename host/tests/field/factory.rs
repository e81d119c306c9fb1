//! The way back to the factory model.

use mfld::field::{Checkpoints, FieldError, Learner, Slots};

use crate::flash::{Flash, TEARS};
use crate::support::{PLAN, learner_of, saved, teach, train};
use crate::tasks::{Subject, for_each_task};

for_each_task!(
    no_act_and_no_power_cut_loses_the_factory_model,
    a_region_that_overlaps_or_holds_nothing_is_refused
);

type Chip = Flash<32, 512>;
const OWN: u32 = 6 * 1024;
const ALL: u32 = 10 * 1024;

fn boot<T: Subject>(flash: &Chip) -> (Checkpoints<Chip>, Learner<'static, i16, T>) {
    let mut checkpoints = Checkpoints::with_slots(flash.clone(), 0..OWN, Slots::Three).unwrap();
    checkpoints.set_factory_region(OWN..ALL).unwrap();
    let mut learner = learner_of(T::plan(PLAN));
    checkpoints.load(&mut learner).unwrap();
    (checkpoints, learner)
}

fn after_reset<T: Subject>(flash: &Chip) -> Vec<u8> {
    let flash = flash.copy(None);
    let (mut checkpoints, mut learner) = boot::<T>(&flash);
    checkpoints.reset(&mut learner).unwrap();
    assert!(saved(&boot::<T>(&flash).1) == saved(&learner));
    saved(&learner)
}

fn no_act_and_no_power_cut_loses_the_factory_model<T: Subject>() {
    type Step<T> =
        fn(&mut Checkpoints<Chip>, &mut Learner<'static, i16, T>) -> Result<(), FieldError>;
    let act: Step<T> = |checkpoints, learner| {
        teach(learner, 2, 3);
        checkpoints.save(learner)
    };
    let keep: Step<T> = |checkpoints, learner| checkpoints.keep_as_factory(learner);
    let steps = [
        (act, false),
        (act, false),
        (Checkpoints::revert, false),
        (Checkpoints::reset, false),
        (act, false),
        (keep, true),
        (act, false),
        (keep, true),
        (|checkpoints, _| checkpoints.erase(), false),
    ];
    let mut flash = Chip::new(ALL as usize);
    let (mut checkpoints, mut learner) = boot::<T>(&flash);
    (0..2).for_each(|class| teach(&mut learner, class, 6));
    train(&mut learner);
    checkpoints.keep_as_factory(&learner).unwrap();
    let mut old = saved(&learner);
    for (step, replaces) in steps {
        let new = if replaces {
            saved(&boot::<T>(&flash).1)
        } else {
            old.clone()
        };
        assert_eq!(new != old, replaces);
        for cut in (0..).flat_map(|place| TEARS.map(|tear| (place, tear))) {
            let torn = flash.copy(Some(cut));
            let (mut checkpoints, mut learner) = boot::<T>(&torn);
            let (outcome, found) = (
                step(&mut checkpoints, &mut learner),
                after_reset::<T>(&torn),
            );
            assert_eq!(outcome.is_err(), torn.was_cut());
            assert!(found == new || found == old && torn.was_cut(), "{cut:?}");
            if outcome.is_ok() {
                flash = torn.copy(None);
                break;
            }
        }
        old = new;
    }
}

fn a_region_that_overlaps_or_holds_nothing_is_refused<T: Subject>() {
    let (mut checkpoints, mut learner) = boot::<T>(&Chip::new(ALL as usize));
    assert_eq!(
        checkpoints.reset(&mut learner),
        Err(FieldError::NoFactoryModel)
    );
    for region in [
        OWN - 1024..ALL,
        OWN..ALL - 256,
        OWN..ALL + 1024,
        OWN..OWN,
        0..1024,
    ] {
        assert_eq!(
            checkpoints.set_factory_region(region),
            Err(FieldError::Region)
        );
    }
}
