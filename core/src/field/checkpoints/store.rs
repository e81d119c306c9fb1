//! A table of slots on a flash that blocks. Models are streamed, so they need no copy in RAM.

use embedded_storage::nor_flash::NorFlash;

use super::seal::{SEAL_BYTES, Seal};
use super::table::{Age, Geometry, Table};
use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::flash::{Appender, Failure, Span, erase_page};
use crate::field::learner::Learner;
use crate::field::task::Task;
use crate::kernels::Number;
use crate::model::{Reader, Source, ends_in_its_checksum};

/// A flash, and the model that is on its way into it. The stores on one flash share it.
pub struct Medium<F> {
    pub flash: F,
    appender: Appender,
    /// If a model is being written to a spare slot, its length so far.
    pub staged: Option<u32>,
}

impl<F: NorFlash> Medium<F> {
    pub const GEOMETRY: Geometry = Geometry::new(F::ERASE_SIZE, F::WRITE_SIZE);

    pub const fn new(flash: F) -> Self {
        Self {
            flash,
            appender: Appender::IDLE,
            staged: None,
        }
    }

    /// Fills a new table with what the flash holds.
    pub fn scan(&mut self, table: &mut Table) {
        let sizes = (table.slot_bytes, table.capacity);
        for slot in table.slots() {
            slot.seal = self.examine(slot.start, sizes);
        }
        table.sort();
    }

    /// Loads the newest checkpoint, and says whether there was one.
    #[inline(never)]
    pub fn load<N: Number, T: Task>(
        &mut self,
        table: &mut Table,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<bool, FieldError> {
        if table.sequence().is_none() {
            return table.check_room(learner.model_bytes).map(|()| false);
        }
        table.acts = None;
        learner.load(&mut Reader::open(&mut self.model(table, Age::Newest)?)?)?;
        table.acts = Some(learner.acts);
        Ok(true)
    }

    #[inline(never)]
    pub fn save<N: Number, T: Task>(
        &mut self,
        table: &mut Table,
        learner: &Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        table.check_room(learner.model_bytes)?;
        let save = table.plan_save(learner.acts);
        if save.drops_first {
            self.drop(table, Age::Newest)?;
        }
        self.begin(table)?;
        learner.save(&mut |bytes| self.append(table, bytes).map_err(|_| Error::Storage))?;
        let len = self.finish()?;
        self.seal(table, len, save.sequence)?;
        table.acts = Some(learner.acts);
        if save.drops_after {
            self.drop(table, Age::Previous)?;
        }
        Ok(())
    }

    pub fn erase(&mut self, table: &mut Table) -> Result<(), Failure> {
        self.staged = None;
        let slot_bytes = table.slot_bytes;
        // The oldest goes first, so that a power cut cannot bring it back.
        for slot in table.slots().iter_mut().rev() {
            let mut page = slot.start;
            while page < slot.start + slot_bytes {
                page = erase_page(&mut self.flash, page)?;
                slot.seal = None;
            }
        }
        Ok(())
    }

    /// Starts to write a model to the spare slot.
    pub fn begin(&mut self, table: &mut Table) -> Result<(), FieldError> {
        table.check_loaded()?;
        let spare = table.spare();
        (spare.seal, self.staged) = (None, None);
        let erased_to = erase_page(&mut self.flash, spare.start)?;
        (self.appender).start(spare.start + Self::GEOMETRY.model_offset, erased_to);
        self.staged = Some(0);
        Ok(())
    }

    pub fn append(&mut self, table: &Table, bytes: &[u8]) -> Result<(), FieldError> {
        let len = self.staged.take().ok_or(FieldError::OutOfTurn)?;
        table.check_room(bytes.len().saturating_add(len as usize))?;
        self.appender.append(&mut self.flash, bytes)?;
        self.staged = Some(len + bytes.len() as u32);
        Ok(())
    }

    /// Writes the last of the model, and gives its length.
    pub fn finish(&mut self) -> Result<u32, FieldError> {
        let len = self.staged.take().ok_or(FieldError::OutOfTurn)?;
        self.appender.finish(&mut self.flash)?;
        Ok(len)
    }

    /// Makes the spare slot the newest.
    #[inline(never)]
    pub fn seal(&mut self, table: &mut Table, len: u32, sequence: u32) -> Result<(), FieldError> {
        let (start, slot_bytes) = (table.spare().start, table.slot_bytes);
        let seal = Seal {
            slot_bytes,
            sequence,
            len,
        };
        self.appender.start(start, u32::MAX);
        self.appender.append(&mut self.flash, &seal.to_bytes())?;
        self.appender.finish(&mut self.flash)?;
        if self.examine(start, (slot_bytes, table.capacity)) != Some(seal) {
            return Err(Error::Checksum.into());
        }
        table.commit(seal);
        Ok(())
    }

    #[inline(never)]
    pub fn drop(&mut self, table: &mut Table, age: Age) -> Result<(), Failure> {
        erase_page(&mut self.flash, table.start(age))?;
        table.drop(age);
        Ok(())
    }

    pub fn model(&mut self, table: &Table, age: Age) -> Result<Span<'_, F>, FieldError> {
        Ok(self.span(table.start(age), table.seal(age)?.len))
    }

    /// The model of `len` bytes in the slot at `start`.
    pub const fn span(&mut self, start: u32, len: u32) -> Span<'_, F> {
        Span {
            flash: &mut self.flash,
            start: start + Self::GEOMETRY.model_offset,
            len,
        }
    }

    /// A slot's seal, if the slot is whole. One that cannot be read is not: flash with ECC refuses a word
    /// that a power cut tore.
    fn examine(&mut self, start: u32, (slot_bytes, capacity): (u32, u32)) -> Option<Seal> {
        let (mut bytes, flash, len) = ([0; SEAL_BYTES], &mut self.flash, slot_bytes);
        Span { flash, start, len }.read_at(0, &mut bytes).ok()?;
        let seal = Seal::from_bytes(bytes)?;
        let is_whole = !seal.can_be_checked(slot_bytes, capacity)
            || ends_in_its_checksum(&mut self.span(start, seal.len), seal.len) == Ok(true);
        is_whole.then_some(seal)
    }
}
