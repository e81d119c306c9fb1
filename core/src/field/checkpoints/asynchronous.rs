//! Checkpoints on a flash that must be awaited, as one that shares its time with a radio.
//!
//! A model is written as a stream, which cannot wait half way. So it passes through a buffer in RAM.

use core::ops::Range;

use embedded_storage_async::nor_flash::NorFlash;

use super::seal::{SEAL_BYTES, Seal};
use super::table::{Age, Geometry, Slots, Table};
use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::task::Task;
use crate::kernels::Number;
use crate::math::{first, first_mut};
use crate::model::{Checksum, Reader};

/// The most bytes in one read or write, where the flash's units allow.
const PIECE_BYTES: usize = 256;

/// [`Checkpoints`](super::Checkpoints) on `embedded-storage-async`, with no factory model. Either reads what the other wrote.
///
/// A model passes through a buffer in RAM, so the learner is free while it is written. Each call of
/// the flash erases one page, or moves at most 256 bytes. Dropping a future is as safe as a power cut.
///
/// ```
/// use embedded_storage_async::nor_flash::NorFlash;
/// use mfld::field::{AsyncCheckpoints, FieldError, Learner};
///
/// async fn run(flash: impl NorFlash, buffer: &mut [u32], learner: &mut Learner<'_, i16>) -> Result<(), FieldError> {
///     let mut checkpoints = AsyncCheckpoints::new(flash, 0..32 * 1024, buffer)?;
///     checkpoints.load(learner).await?;
///     let saving = checkpoints.save(learner);
///     learner.work()?; // The copy has been taken.
///     saving.await
/// }
/// ```
pub struct AsyncCheckpoints<'a, F> {
    flash: F,
    /// The start of a slot, as it is or will be.
    buffer: &'a mut [u8],
    table: Table,
    /// Whether the table is known to say what the flash holds.
    is_scanned: bool,
}

impl<'a, F: NorFlash> AsyncCheckpoints<'a, F> {
    const GEOMETRY: Geometry = Geometry::new(F::ERASE_SIZE, F::WRITE_SIZE);
    const MODEL_OFFSET: usize = Self::GEOMETRY.model_offset as usize;
    /// Whole units, for reading and writing both.
    const UNIT: usize = {
        let mut unit = F::WRITE_SIZE;
        while !unit.is_multiple_of(F::READ_SIZE) {
            unit += F::WRITE_SIZE;
        }
        unit
    };
    const PIECE: usize = if Self::UNIT < PIECE_BYTES {
        PIECE_BYTES / Self::UNIT * Self::UNIT
    } else {
        Self::UNIT
    };

    /// The length of the buffer, for a plan's [`model_bytes`](crate::field::Plan::model_bytes).
    pub const fn words(model_bytes: usize) -> usize {
        let bytes = model_bytes.saturating_add(Self::MODEL_OFFSET);
        bytes
            .div_ceil(Self::UNIT)
            .saturating_mul(Self::UNIT)
            .div_ceil(4)
    }

    /// Like [`with_slots`](Self::with_slots), with two.
    pub fn new(flash: F, region: Range<u32>, buffer: &'a mut [u32]) -> Result<Self, FieldError> {
        Self::with_slots(flash, region, Slots::Two, buffer)
    }

    /// Takes `region` of `flash`, which is equal slots of whole pages. It touches nothing.
    pub fn with_slots(
        flash: F,
        region: Range<u32>,
        layout: Slots,
        buffer: &'a mut [u32],
    ) -> Result<Self, FieldError> {
        let mut table = Table::new(&region, layout, Self::GEOMETRY, flash.capacity())?;
        let usable = size_of_val(buffer).min(table.slot_bytes as usize) / Self::UNIT * Self::UNIT;
        if usable <= Self::MODEL_OFFSET {
            return Err(FieldError::TooLarge);
        }
        table.capacity = (usable - Self::MODEL_OFFSET) as u32;
        Ok(Self {
            flash,
            buffer: first_mut(bytemuck::must_cast_slice_mut(buffer), usable),
            table,
            is_scanned: false,
        })
    }

    /// Loads the newest checkpoint, and says whether there was one. Nothing is saved until this or
    /// [`erase`](Self::erase) has succeeded.
    pub async fn load<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<bool, FieldError> {
        (self.is_scanned, self.table.acts) = (false, None);
        for place in 0..self.table.slots().len() {
            let start = self.table.slots().get(place).map_or(0, |slot| slot.start);
            let seal = self.examine(start).await;
            if let Some(slot) = self.table.slots().get_mut(place) {
                slot.seal = seal;
            }
        }
        self.table.sort();
        self.is_scanned = true;
        if self.table.sequence().is_none() {
            return self.table.check_room(learner.model_bytes).map(|()| false);
        }
        let seal = self.fetch(Age::Newest).await?;
        learner.load(&mut Reader::open(&mut self.model(seal))?)?;
        self.table.acts = Some(learner.acts);
        Ok(true)
    }

    /// Copies the learner at once. The future writes that copy as a checkpoint, and reads it back.
    pub fn save<'s, N: Number, T: Task>(
        &'s mut self,
        learner: &Learner<'_, N, T>,
    ) -> impl Future<Output = Result<(), FieldError>> + use<'s, 'a, F, N, T> {
        let (acts, save) = (learner.acts, self.table.plan_save(learner.acts));
        let copied = self.copy(learner, save.sequence);
        async move {
            let seal = copied?;
            if save.drops_first {
                self.drop(Age::Newest).await?;
            }
            let spare = self.table.spare();
            spare.seal = None;
            let start = spare.start;
            let end = (Self::MODEL_OFFSET + seal.len as usize).next_multiple_of(F::WRITE_SIZE);
            self.erase_pages(start, end).await?;
            self.write(start, Self::MODEL_OFFSET..end).await?;
            self.write(start, 0..Self::MODEL_OFFSET).await?;
            if self.examine(start).await != Some(seal) {
                return Err(Error::Checksum.into());
            }
            self.table.commit(seal);
            self.table.acts = Some(acts);
            if save.drops_after {
                self.drop(Age::Previous).await?;
            }
            Ok(())
        }
    }

    /// Loads the previous checkpoint, and drops the newest. It follows a [`load`](Self::load).
    pub async fn revert<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        let seal = self.fetch(Age::Previous).await?;
        learner.check_model(&mut Reader::open(&mut self.model(seal))?)?;
        self.table.acts = None;
        self.drop(Age::Newest).await?;
        learner.load(&mut Reader::open(&mut self.model(seal))?)?;
        self.table.acts = Some(learner.acts);
        Ok(())
    }

    /// Erases every slot, whatever it holds. After a refused [`load`](Self::load) the oldest goes first.
    pub async fn erase(&mut self) -> Result<(), FieldError> {
        self.is_scanned = false;
        for place in (0..self.table.slots().len()).rev() {
            if let Some(slot) = self.table.slots().get_mut(place) {
                slot.seal = None;
                let start = slot.start;
                self.erase_pages(start, self.table.slot_bytes as usize)
                    .await?;
            }
        }
        self.is_scanned = true;
        Ok(())
    }

    fn model(&self, seal: Seal) -> &[u8] {
        first(
            self.buffer.get(Self::MODEL_OFFSET..).unwrap_or_default(),
            seal.len as usize,
        )
    }

    /// Fills the buffer with what the spare slot is to hold.
    fn copy<N: Number, T: Task>(
        &mut self,
        learner: &Learner<'_, N, T>,
        sequence: u32,
    ) -> Result<Seal, FieldError> {
        if !self.is_scanned {
            return Err(FieldError::Unloaded);
        }
        self.table.check_loaded()?;
        self.table.check_room(learner.model_bytes)?;
        self.buffer.fill(0xff);
        let (mut rest, mut len) = (
            self.buffer
                .get_mut(Self::MODEL_OFFSET..)
                .unwrap_or_default(),
            0,
        );
        learner.save(&mut |bytes| {
            let place = rest.split_off_mut(..bytes.len()).ok_or(Error::Full)?;
            place
                .iter_mut()
                .zip(bytes)
                .for_each(|(to, from)| *to = *from);
            len += bytes.len() as u32;
            Ok(())
        })?;
        let seal = Seal {
            slot_bytes: self.table.slot_bytes,
            sequence,
            len,
        };
        *self.buffer.first_chunk_mut().ok_or(Error::Full)? = seal.to_bytes();
        Ok(seal)
    }

    /// Reads a checkpoint into the buffer.
    #[expect(clippy::manual_async_fn, reason = "as for `examine`")]
    fn fetch(&mut self, age: Age) -> impl Future<Output = Result<Seal, FieldError>> {
        #[inline(always)]
        async move {
            let seal = self.table.seal(age)?;
            let found = self.examine(self.table.start(age)).await;
            (found.filter(|&found| found == seal)).ok_or(Error::Storage.into())
        }
    }

    /// If the future is dropped, the flash may still hold it. That matters only for the newest, which would
    /// outrank the next save, so then nothing is saved until the next load.
    #[expect(clippy::manual_async_fn, reason = "as for `examine`")]
    fn drop(&mut self, age: Age) -> impl Future<Output = Result<(), Error>> {
        #[inline(always)]
        async move {
            let start = self.table.start(age);
            self.is_scanned = age != Age::Newest;
            self.table.drop(age);
            self.erase_pages(start, 1).await?;
            self.is_scanned = true;
            Ok(())
        }
    }

    /// Reads a slot into the buffer, and gives its seal if it is whole.
    #[expect(
        clippy::manual_async_fn,
        reason = "only inlined is it seen never to be polled past its end"
    )]
    fn examine(&mut self, start: u32) -> impl Future<Output = Option<Seal>> {
        #[inline(always)]
        async move {
            self.read(start, SEAL_BYTES).await?;
            let seal = Seal::from_bytes(*self.buffer.first_chunk()?)?;
            if !seal.can_be_checked(self.table.slot_bytes, self.table.capacity) {
                return Some(seal);
            }
            self.read(start, Self::MODEL_OFFSET + seal.len as usize)
                .await?;
            (Checksum::EMPTY.and(self.model(seal)).is_closed()).then_some(seal)
        }
    }

    async fn read(&mut self, mut address: u32, len: usize) -> Option<()> {
        let mut rest = first_mut(self.buffer, len.next_multiple_of(F::READ_SIZE));
        while let Some(piece @ [_, ..]) = rest.split_off_mut(..rest.len().min(Self::PIECE)) {
            self.flash.read(address, piece).await.ok()?;
            address += Self::PIECE as u32;
        }
        Some(())
    }

    async fn write(&mut self, start: u32, span: Range<usize>) -> Result<(), Error> {
        let mut address = start + span.start as u32;
        let mut rest = self.buffer.get(span).ok_or(Error::Full)?;
        while let Some(piece @ [_, ..]) = rest.split_off(..rest.len().min(Self::PIECE)) {
            self.flash
                .write(address, piece)
                .await
                .map_err(|_| Error::Storage)?;
            address += Self::PIECE as u32;
        }
        Ok(())
    }

    async fn erase_pages(&mut self, mut page: u32, len: usize) -> Result<(), Error> {
        for _ in 0..len.div_ceil(F::ERASE_SIZE) {
            let next = page + F::ERASE_SIZE as u32;
            self.flash
                .erase(page, next)
                .await
                .map_err(|_| Error::Storage)?;
            page = next;
        }
        Ok(())
    }
}

impl<F> core::fmt::Debug for AsyncCheckpoints<'_, F> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("AsyncCheckpoints")
            .field("table", &self.table)
            .finish_non_exhaustive()
    }
}
