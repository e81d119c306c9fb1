//! Checkpoints through power cuts and rotten bits, for every task.

use mfld::field::{Checkpoints, Classes, FieldError, Learner, Plan};
use mfld::{Error, Quantity};

use crate::flash::{Flash, TEARS};
use crate::support::{crc, learner, learner_of, load, saved};
use crate::tasks::{Subject, for_each_task};

for_each_task!(
    power_cuts_leave_the_old_model_or_the_new,
    another_shape_or_format_is_refused_by_name_and_kept,
    firmware_that_forgets_to_load_cannot_overwrite,
    a_flipped_bit_anywhere_in_the_newest_gives_the_one_before,
    each_step_back_gives_the_save_before,
);

/// A small model keeps the number of cuts down. It still spans several pages.
const PLAN: Plan = Plan::for_rows(1)
    .with_particles(1)
    .with_classes(2)
    .with_examples(4)
    .with_batch(1);
/// Every unit in the tests divides it.
const PAGE: usize = 96;
const SLOT: u32 = 8 * PAGE as u32;
/// A page on each side must stay as it is.
const REGION: std::ops::Range<u32> = PAGE as u32..PAGE as u32 + 2 * SLOT;
const CHIP_BYTES: usize = REGION.end as usize + PAGE;

fn blank<T: Subject>() -> Learner<'static, i16, T> {
    learner_of(T::plan(PLAN))
}

fn version<T: Subject>(number: i16) -> Vec<u8> {
    let mut learner = blank::<T>();
    learner.teach_as(T::label(0), &[number]).unwrap();
    saved(&learner)
}

/// What a board does at power-on. It gives the model that it found.
fn boot<const UNIT: usize, T: Subject>(
    flash: &Flash<UNIT, PAGE>,
    learner: &mut Learner<'_, i16, T>,
) -> (Checkpoints<Flash<UNIT, PAGE>>, Option<Vec<u8>>) {
    let mut checkpoints = Checkpoints::new(flash.clone(), REGION).unwrap();
    let found = checkpoints.load(learner).unwrap();
    (checkpoints, found.then(|| saved(learner)))
}

#[derive(Clone, Copy, Debug)]
enum Action<'a> {
    Save(&'a [u8]),
    Push(&'a [u8]),
    /// Going back gives this model.
    Revert(&'a [u8]),
    Erase,
}

/// Cuts `action` at every `stride`-th word or page from `first` on, in every way. The model before or
/// after it must load each time. `then` gets what each cut left, and at last the finished chip.
fn cut_everywhere<const UNIT: usize, T: Subject>(
    start: &Flash<UNIT, PAGE>,
    action: Action<'_>,
    (first, stride): (usize, usize),
    learner: &mut Learner<'_, i16, T>,
    then: &mut dyn FnMut(&Flash<UNIT, PAGE>, &mut Learner<'_, i16, T>),
) -> (Flash<UNIT, PAGE>, usize) {
    let old = boot(start, learner).1;
    let new = match action {
        Action::Save(model) | Action::Push(model) | Action::Revert(model) => Some(model.to_vec()),
        Action::Erase => None,
    };
    let cuts = (0..)
        .flat_map(|place| TEARS.map(|tear| (place, tear)))
        .skip(first)
        .step_by(stride);
    for (count, cut) in cuts.enumerate() {
        let flash = start.copy(Some(cut));
        let (mut checkpoints, _) = boot(&flash, learner);
        let outcome = match action {
            Action::Save(model) => load(learner, model).and_then(|()| checkpoints.save(learner)),
            Action::Push(model) => checkpoints
                .begin()
                .and_then(|()| {
                    model
                        .chunks(50)
                        .try_for_each(|piece| checkpoints.append(piece))
                })
                .and_then(|()| checkpoints.commit(learner)),
            Action::Revert(_) => checkpoints.revert(learner),
            Action::Erase => checkpoints.erase(),
        };
        assert_eq!(outcome.is_err(), flash.was_cut(), "{outcome:?} at {cut:?}");
        let after = flash.copy(None);
        let found = boot(&after, learner).1;
        assert!(
            found == new || (found == old && flash.was_cut()),
            "unit {UNIT}, {cut:?} of {action:?}"
        );
        let bytes = after.chip().bytes.clone();
        assert_eq!(
            [&bytes[..PAGE], &bytes[REGION.end as usize..]],
            [[0; PAGE]; 2]
        );
        if !flash.was_cut() {
            return (after, count);
        }
        then(&after, learner);
    }
    unreachable!()
}

fn survives_every_cut<const UNIT: usize, T: Subject>() {
    let versions = [1, 2, 3, 4, 5].map(version::<T>);
    let [a, b, c, d, recovery] = versions.each_ref().map(Vec::as_slice);
    let history = [
        Action::Save(a),
        Action::Save(b),
        Action::Push(c),
        Action::Revert(b),
        Action::Save(d),
        Action::Erase,
    ];
    let (mut flash, mut learner) = (Flash::<UNIT, PAGE>::new(CHIP_BYTES), blank::<T>());
    let (mut cuts, mut second_cuts) = (0, 0);
    for action in history {
        // Recovery writes nothing until the next save, so that is cut again. The place moves on
        // each time, and covers every word, page and tear many times over.
        let stride = TEARS.len() * (64 / UNIT) + 1;
        let mut turn = 0;
        let mut recover = |torn: &Flash<UNIT, PAGE>, learner: &mut Learner<'_, i16, T>| {
            turn += 1;
            second_cuts += cut_everywhere(
                torn,
                Action::Save(recovery),
                (turn % stride, stride),
                learner,
                &mut |_, _| {},
            )
            .1;
        };
        let (next, count) = cut_everywhere(&flash, action, (0, 1), &mut learner, &mut recover);
        (flash, cuts) = (next, cuts + count);
    }
    println!("unit {UNIT}: {cuts} cuts, and {second_cuts} more in recovery");
    assert!(cuts > 4 * TEARS.len() * a.len() / UNIT && second_cuts > cuts);
}

fn power_cuts_leave_the_old_model_or_the_new<T: Subject>() {
    survives_every_cut::<8, T>();
}

#[test]
fn power_cuts_leave_the_old_model_or_the_new_in_small_units() {
    survives_every_cut::<1, Classes>();
    survives_every_cut::<2, Classes>();
}

#[test]
fn power_cuts_leave_the_old_model_or_the_new_in_large_units() {
    survives_every_cut::<3, Classes>();
    survives_every_cut::<4, Classes>();
    survives_every_cut::<12, Classes>();
    survives_every_cut::<16, Classes>();
    survives_every_cut::<32, Classes>();
}

fn flash_with<T: Subject>(models: &[Vec<u8>]) -> Flash<4, PAGE> {
    let (flash, mut learner) = (Flash::new(2 * CHIP_BYTES), blank::<T>());
    let (mut checkpoints, _) = boot(&flash, &mut learner);
    for model in models {
        load(&mut learner, model).unwrap();
        checkpoints.save(&learner).unwrap();
    }
    flash
}

/// Loading gives `refusal`, and nothing but erasing touches the flash.
#[track_caller]
fn assert_kept<N: mfld::Number, T: Subject>(
    flash: &Flash<4, PAGE>,
    plan: Plan,
    region: std::ops::Range<u32>,
    refusal: FieldError,
) {
    let (flash, mut learner) = (flash.copy(None), learner_of::<N, T>(T::plan(plan)));
    let before = flash.chip().bytes.clone();
    let mut checkpoints = Checkpoints::new(flash.clone(), region).unwrap();
    assert_eq!(checkpoints.load(&mut learner), Err(refusal));
    assert_eq!(checkpoints.save(&learner), Err(FieldError::Unloaded));
    assert_eq!(checkpoints.begin(), Err(FieldError::Unloaded));
    assert!(flash.chip().bytes == before);
    checkpoints.erase().unwrap();
    checkpoints.save(&learner).unwrap();
}

fn another_shape_or_format_is_refused_by_name_and_kept<T: Subject>() {
    let flash = flash_with::<T>(&[version::<T>(1)]);
    let mismatch = Error::Mismatch {
        what: Quantity::Inputs,
        expected: 2,
        found: 1,
    };
    let mut wider = PLAN;
    wider.inputs = 2;
    assert_kept::<i16, T>(&flash, wider, REGION, mismatch.into());
    assert_kept::<f32, T>(
        &flash,
        PLAN,
        REGION,
        Error::Differs(Quantity::Number).into(),
    );
    assert_kept::<i16, T>(
        &flash,
        PLAN,
        REGION.start..REGION.end + 2 * PAGE as u32,
        FieldError::Region,
    );

    let (start, len) = (PAGE + 20, version::<T>(1).len());
    {
        let model = &mut flash.chip().bytes[start..][..len];
        model[4] = 4;
        let checksum = crc(&model[..len - 4]);
        model[len - 4..].copy_from_slice(&checksum);
    }
    assert_kept::<i16, T>(&flash, PLAN, REGION, Error::Version(4).into());
}

fn firmware_that_forgets_to_load_cannot_overwrite<T: Subject>() {
    let mut checkpoints = Checkpoints::new(flash_with::<T>(&[version::<T>(1)]), REGION).unwrap();
    assert_eq!(checkpoints.save(&blank::<T>()), Err(FieldError::Unloaded));
}

fn a_flipped_bit_anywhere_in_the_newest_gives_the_one_before<T: Subject>() {
    let (flash, mut learner) = (
        flash_with::<T>(&[version::<T>(1), version::<T>(2)]),
        blank::<T>(),
    );
    let newest = (flash.chip().bytes.chunks(PAGE))
        .rposition(|page| page.starts_with(b"MFCR"))
        .unwrap();
    for offset in 0..20 + version::<T>(2).len() {
        let rotten = flash.copy(None);
        rotten.chip().bytes[newest * PAGE + offset] ^= 1 << (offset % 8);
        assert!(
            boot(&rotten, &mut learner).1 == Some(version::<T>(1)),
            "at {offset}"
        );
    }
}

fn each_step_back_gives_the_save_before<T: Subject>() {
    let mut learner = blank::<T>();
    let (mut checkpoints, _) = boot(&flash_with::<T>(&[1, 2, 3].map(version::<T>)), &mut learner);
    for number in [2, 1] {
        checkpoints.revert(&mut learner).unwrap();
        assert!(saved(&learner) == version::<T>(number));
    }
    assert_eq!(
        checkpoints.revert(&mut learner),
        Err(FieldError::NoCheckpoint)
    );
    assert!(saved(&learner) == version::<T>(1));
}

#[test]
fn a_region_that_cannot_work_is_refused_at_once() {
    let open = |region| Checkpoints::new(Flash::<4, PAGE>::new(CHIP_BYTES), region);
    for region in [0..0, 4..196, 0..96, 0..96 * 20] {
        assert_eq!(open(region).err(), Some(FieldError::Region));
    }
    assert_eq!(
        open(0..384).unwrap().load(&mut learner::<i16>(PLAN)),
        Err(FieldError::TooLarge)
    );
}
