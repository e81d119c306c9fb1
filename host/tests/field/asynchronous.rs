//! Checkpoints on a flash that must be awaited.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use embedded_storage::nor_flash as blocking;
use embedded_storage_async::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use mfld::field::{AsyncCheckpoints, Checkpoints, FieldError, Learner, Slots};

use crate::flash::{Flash, TEARS};
use crate::support::{PLAN, learner_of, memory, saved, teach};
use crate::tasks::{Subject, for_each_task};

for_each_task!(
    a_power_cut_leaves_the_old_model_or_the_new,
    a_save_may_be_dropped_at_any_point_while_the_learner_goes_on,
    a_checkpoint_that_was_not_loaded_is_kept_until_it_is_erased,
    revert_takes_back_a_lesson_with_all_its_saves
);

type Chip = Flash<8, 512>;
const BYTES: u32 = 3 * 6144;

/// Each call waits one turn, and must be small.
struct Slow(Chip);

async fn turn(bytes: usize) {
    assert!(bytes <= 256);
    let mut has_waited = false;
    poll_fn(|_| {
        if std::mem::replace(&mut has_waited, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

impl ErrorType for Slow {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Slow {
    const READ_SIZE: usize = 8;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        turn(bytes.len()).await;
        blocking::ReadNorFlash::read(&mut self.0, offset, bytes)
    }

    fn capacity(&self) -> usize {
        BYTES as usize
    }
}

impl NorFlash for Slow {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = 512;

    async fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        assert_eq!(to - from, 512);
        turn(0).await;
        blocking::NorFlash::erase(&mut self.0, from, to)
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        turn(bytes.len()).await;
        blocking::NorFlash::write(&mut self.0, offset, bytes)
    }
}

/// Its result, or nothing if it was dropped after this many `polls`.
fn within<T>(polls: usize, future: impl Future<Output = T>) -> Option<T> {
    let (mut future, mut context) = (pin!(future), Context::from_waker(Waker::noop()));
    (0..polls).find_map(|_| match future.as_mut().poll(&mut context) {
        Poll::Ready(result) => Some(result),
        Poll::Pending => None,
    })
}

fn finish<T>(future: impl Future<Output = T>) -> T {
    within(1000, future).unwrap()
}

fn open(flash: &Chip) -> AsyncCheckpoints<'static, Slow> {
    let words = AsyncCheckpoints::<Slow>::words(BYTES as usize / 3);
    AsyncCheckpoints::with_slots(Slow(flash.clone()), 0..BYTES, Slots::Three, memory(words))
        .unwrap()
}

fn boot<T: Subject>(flash: &Chip) -> (AsyncCheckpoints<'static, Slow>, Learner<'static, i16, T>) {
    let (mut checkpoints, mut learner) = (open(flash), learner_of(T::plan(PLAN)));
    finish(checkpoints.load(&mut learner)).unwrap();
    (checkpoints, learner)
}

/// What starts up from the flash, which must not depend on the kind of checkpoints.
fn found<T: Subject>(flash: &Chip) -> Vec<u8> {
    let (flash, mut other) = (flash.copy(None), learner_of::<i16, T>(T::plan(PLAN)));
    Checkpoints::with_slots(flash.clone(), 0..BYTES, Slots::Three)
        .unwrap()
        .load(&mut other)
        .unwrap();
    assert!(saved(&boot::<T>(&flash).1) == saved(&other));
    saved(&other)
}

fn a_power_cut_leaves_the_old_model_or_the_new<T: Subject>() {
    let mut flash = Chip::new(BYTES as usize);
    for class in 0..3 {
        let old = found::<T>(&flash);
        for cut in (0..).flat_map(|place| TEARS.map(|tear| (place, tear))) {
            let torn = flash.copy(Some(cut));
            let (mut checkpoints, mut learner) = boot::<T>(&torn);
            teach(&mut learner, class, 4);
            let (outcome, found) = (finish(checkpoints.save(&learner)), found::<T>(&torn));
            assert_eq!(outcome.is_err(), torn.was_cut());
            assert!(
                found == saved(&learner) || found == old && torn.was_cut(),
                "{cut:?}"
            );
            if outcome.is_ok() {
                flash = torn.copy(None);
                break;
            }
        }
    }
}

fn a_save_may_be_dropped_at_any_point_while_the_learner_goes_on<T: Subject>() {
    let flash = Chip::new(BYTES as usize);
    let (mut checkpoints, mut learner) = boot::<T>(&flash);
    teach(&mut learner, 0, 4);
    finish(checkpoints.save(&learner)).unwrap();
    let old = saved(&learner);
    for polls in 0.. {
        teach(&mut learner, 1, 1);
        let (new, saving) = (saved(&learner), checkpoints.save(&learner));
        learner.work().unwrap();
        let outcome = within(polls, saving);
        assert!(
            found::<T>(&flash) == new || found::<T>(&flash) == old && outcome.is_none(),
            "{polls}"
        );
        if outcome.is_some() {
            return assert!(polls > 4);
        }
    }
}

fn a_checkpoint_that_was_not_loaded_is_kept_until_it_is_erased<T: Subject>() {
    let flash = Chip::new(BYTES as usize);
    let (mut checkpoints, mut first) = boot::<T>(&flash);
    teach(&mut first, 0, 4);
    finish(checkpoints.save(&first)).unwrap();
    let (mut checkpoints, mut other) = (open(&flash), learner_of::<f32, T>(T::plan(PLAN)));
    assert!(finish(checkpoints.load(&mut other)).is_err());
    assert_eq!(finish(checkpoints.save(&other)), Err(FieldError::Unloaded));
    finish(checkpoints.erase()).unwrap();
    assert_eq!(finish(open(&flash).load(&mut first)), Ok(false));
    finish(checkpoints.save(&other)).unwrap();
}

fn revert_takes_back_a_lesson_with_all_its_saves<T: Subject>() {
    let flash = Chip::new(BYTES as usize);
    let (mut checkpoints, mut learner) = boot::<T>(&flash);
    teach(&mut learner, 0, 4);
    finish(checkpoints.save(&learner)).unwrap();
    let before = saved(&learner);
    teach(&mut learner, 1, 4);
    for _ in 0..3 {
        learner.work().unwrap();
        finish(checkpoints.save(&learner)).unwrap();
    }
    finish(checkpoints.revert(&mut learner)).unwrap();
    assert!(saved(&learner) == before && found::<T>(&flash) == before);
}
