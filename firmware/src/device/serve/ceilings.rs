//! Finds the dearest instance of each call of the learner.

use core::num::NonZeroU32;

use mfld::Number;
use mfld::field::wire::{PIECE_BYTES, Server};
use mfld::field::{Checkpoints, FieldError, Learner, Window};
use mfld::model::Unit;

use super::chips::Flash;
use super::parts;
use crate::device::{Failure, arch, memory::Ram, stack};
use crate::protocol::{Call, Ceilings, Measured, Size};

/// Enough for two frames. The cost of a row does not otherwise depend on the window's length.
const ROWS: usize = 96;
const STEPS: usize = 50;
const CALIBRATION_ROUNDS: NonZeroU32 =
    NonZeroU32::new(Measured::CALIBRATION_INSTRUCTIONS / 2).unwrap();

#[inline(never)]
pub fn measure<N: Number>(size: &Size, mut ram: Ram<'static>) -> Result<Ceilings, Failure> {
    let mut learner = parts::learner::<N, _>(&size.plan::<N>(), &mut ram);
    let learner = learner.as_mut().map_err(|failure| *failure)?;
    let mut checkpoints = parts::checkpoints(size.plan::<N>().model_bytes::<N>(), &mut ram);
    let checkpoints = checkpoints.as_mut().map_err(|failure| *failure)?;
    let (learner_words, server_words) = (
        size.plan::<N>().words::<N>(),
        size.plan::<N>().server_words::<N>(),
    );
    let shape = size.room.blank_window::<N>(size.channels, size.examples);
    let mut window = Window::<N>::new(shape, ram.slice(shape.words::<N>())?)?;
    window.restart(ROWS)?;

    arch::start_cycle_counter();
    let start = arch::cycles();
    arch::spin(CALIBRATION_ROUNDS);
    let mut ceilings = Ceilings {
        calibration_cycles: arch::cycles() - start,
        ram_bytes: 4 * (learner_words + server_words)
            + size_of::<(Learner<N>, Checkpoints<Flash>, Server<N, Flash>)>(),
        ..Ceilings::default()
    };

    // Twice what the store holds, so that teaching has to evict.
    let (mut noise, mut row) = (1_u32, [N::ZERO; PIECE_BYTES / 2]);
    for example in 0..2 * size.examples {
        let class = example % usize::from(size.classes);
        for index in 0..ROWS {
            for reading in &mut row[..size.channels] {
                noise = noise.wrapping_mul(747_796_405).wrapping_add(1);
                let count = (noise >> 22) as i16 * (1 + class as i16 % 16);
                *reading = Unit::IDENTITY.reading(count);
            }
            if index + 1 < ROWS {
                ceilings.time(Call::Push, || Ok(window.push(&row[..size.channels])?))?;
            }
        }
        let (window, row) = (&mut window, &row[..size.channels]);
        let features = ceilings.time(Call::Push, move || {
            window.push(row)?.ok_or(FieldError::OutOfTurn)
        })?;
        let name = name_of(class);
        ceilings.time(Call::Teach, || learner.teach(&name, features))?;
        if example + 1 == 2 * size.examples {
            for _ in 0..2 * size.plan::<N>().inputs + 4 * size.examples + STEPS {
                ceilings.time(Call::Work, || learner.work())?;
            }
            ceilings.time(Call::Predict, || learner.predict(features))?;
        }
    }
    ceilings.time(Call::Save, || checkpoints.save(learner))?;
    ceilings.time(Call::Load, || checkpoints.load(learner))?;
    ceilings.time(Call::Forget, || learner.forget(&name_of(0)))?;
    Ok(ceilings)
}

/// The longest name, which differs from the others only at its end.
fn name_of(class: usize) -> heapless::String<{ mfld::field::MAX_CLASS_NAME_BYTES }> {
    let mut name = heapless::String::new();
    while name.len() + 2 < name.capacity() {
        _ = name.push('a');
    }
    for digit in [class / 16, class % 16] {
        _ = name.push(char::from(b'a' + digit as u8));
    }
    name
}

impl Ceilings {
    fn time<T>(
        &mut self,
        call: Call,
        work: impl FnOnce() -> Result<T, FieldError>,
    ) -> Result<T, Failure> {
        let (mut work, mut outcome) = (Some(work), None);
        let dearest = &mut self.cycles[call as usize];
        let stack_bytes = stack::used_by(&mut || {
            let start = arch::cycles();
            outcome = work.take().map(|work| work());
            *dearest = (arch::cycles() - start).max(*dearest);
        });
        self.stack_bytes = self.stack_bytes.max(stack_bytes);
        Ok(outcome.ok_or(Failure::Check)??)
    }
}
