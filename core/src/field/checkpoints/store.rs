//! A table of records on a flash that blocks. Models are streamed, so they need no copy in RAM.

use embedded_storage::nor_flash::NorFlash;

use super::seal::{SEAL_BYTES, Seal};
use super::table::{Age, Record, Slots, Table};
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
    /// If a model is being written, its record so far.
    pub staged: Option<Record>,
}

impl<F: NorFlash> Medium<F> {
    pub const fn new(flash: F) -> Self {
        Self {
            flash,
            appender: Appender::IDLE,
            staged: None,
        }
    }

    /// Fills a table with what the flash holds.
    #[inline(never)]
    pub fn scan(&mut self, table: &mut Table) {
        table.clear();
        let mut start = 0;
        while start < table.ring.len {
            if let Some(seal) = self.examine(table, start) {
                table.insert(Record { start, seal });
            }
            start += table.ring.geometry.page;
        }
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
        learner.load(
            &mut Reader::open(&mut self.model(table, table.record(Age::Newest)?))?.of_any_size(),
        )?;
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
        let (mut amends, mut seal) = (table.amends(learner.acts), table.next_seal(0));
        if amends && table.layout == Slots::TwoInRam {
            self.drop_newest(table)?;
            amends = false;
        }
        self.begin(table, learner.model_bytes as u32, &mut amends)?;
        learner.save(&mut |bytes| self.append(table, bytes).map_err(|_| Error::Storage))?;
        let staged = self.finish(table)?;
        seal.len = staged.seal.len;
        let replaced = self.seal(table, Record { seal, ..staged }, amends)?;
        table.acts = Some(learner.acts);
        replaced
            .map(|page| erase_page(&mut self.flash, &table.ring, page))
            .transpose()?;
        Ok(())
    }

    pub fn erase(&mut self, table: &mut Table) -> Result<(), Failure> {
        self.staged = None;
        // The newest goes last, so that a power cut cannot bring an older one back.
        let (mut page, end) = (table.head(), table.head() + table.ring.len);
        while page < end {
            page = erase_page(&mut self.flash, &table.ring, page)?;
        }
        table.clear();
        Ok(())
    }

    /// Starts to write a model of at most `len` bytes.
    pub fn begin(
        &mut self,
        table: &mut Table,
        len: u32,
        amends: &mut bool,
    ) -> Result<(), FieldError> {
        table.check_loaded()?;
        self.staged = None;
        let start = table.make_room(len, amends);
        let erased_to = erase_page(&mut self.flash, &table.ring, start)?;
        self.appender
            .start(&table.ring, start + table.model_offset(), erased_to);
        self.staged = Some(Record {
            start,
            seal: table.next_seal(0),
        });
        Ok(())
    }

    pub fn append(&mut self, table: &Table, bytes: &[u8]) -> Result<(), FieldError> {
        let mut staged = self.staged.take().ok_or(FieldError::OutOfTurn)?;
        table.check_room(bytes.len().saturating_add(staged.seal.len as usize))?;
        self.appender.append(&mut self.flash, &table.ring, bytes)?;
        staged.seal.len += bytes.len() as u32;
        self.staged = Some(staged);
        Ok(())
    }

    /// Writes the last of the model.
    pub fn finish(&mut self, table: &Table) -> Result<Record, FieldError> {
        let staged = self.staged.take().ok_or(FieldError::OutOfTurn)?;
        self.appender.finish(&mut self.flash, &table.ring)?;
        Ok(staged)
    }

    /// Makes a finished record the newest, and gives what [`Table::commit`] does.
    #[inline(never)]
    pub fn seal(
        &mut self,
        table: &mut Table,
        record: Record,
        amends: bool,
    ) -> Result<Option<u32>, FieldError> {
        self.appender.start(&table.ring, record.start, u32::MAX);
        self.appender.append(
            &mut self.flash,
            &table.ring,
            &record.seal.to_bytes(table.ring.len),
        )?;
        self.appender.finish(&mut self.flash, &table.ring)?;
        Error::Checksum.unless(self.examine(table, record.start) == Some(record.seal))?;
        Ok(table.commit(record, amends))
    }

    #[inline(never)]
    pub fn drop_newest(&mut self, table: &mut Table) -> Result<(), FieldError> {
        erase_page(
            &mut self.flash,
            &table.ring,
            table.record(Age::Newest)?.start,
        )?;
        table.drop_newest();
        Ok(())
    }

    pub const fn model<'s>(&'s mut self, table: &'s Table, record: Record) -> Span<'s, F> {
        Span {
            flash: &mut self.flash,
            ring: &table.ring,
            start: record.start + table.model_offset(),
            len: record.seal.len,
        }
    }

    /// The seal of a record at `start`, if that is whole and would count. One that cannot be read is not: flash with
    /// ECC refuses a word that a power cut tore.
    fn examine(&mut self, table: &Table, start: u32) -> Option<Seal> {
        let (mut bytes, flash, ring) = ([0; SEAL_BYTES], &mut self.flash, &table.ring);
        Span {
            flash,
            ring,
            start,
            len: SEAL_BYTES as u32,
        }
        .read_at(0, &mut bytes)
        .ok()?;
        let seal =
            Seal::from_bytes(bytes, ring.len).filter(|seal| table.is_later(seal, Age::Previous))?;
        let is_whole = !table.can_check(&seal)
            || ends_in_its_checksum(&mut self.model(table, Record { start, seal }), seal.len)
                == Ok(true);
        is_whole.then_some(seal)
    }
}
