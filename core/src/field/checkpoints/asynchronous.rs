//! Checkpoints on a flash that must be awaited, as one that shares its time with a radio.
//!
//! A model is written as a stream, which cannot wait half way. So it passes through a buffer in RAM.

use core::ops::Range;

use embedded_storage_async::nor_flash::NorFlash;

use super::seal::{SEAL_BYTES, Seal};
use super::table::{Age, Record, Slots, Table};
use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::flash::Geometry;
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
    /// A record, as it is or will be.
    buffer: &'a mut [u8],
    table: Table,
    /// Whether the table is known to say what the flash holds.
    is_scanned: bool,
}

impl<'a, F: NorFlash> AsyncCheckpoints<'a, F> {
    const GEOMETRY: Geometry = Geometry {
        page: F::ERASE_SIZE as u32,
        unit: F::WRITE_SIZE as u32,
    };
    const MODEL_OFFSET: usize = SEAL_BYTES.next_multiple_of(F::WRITE_SIZE);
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

    /// Like [`with_slots`](Self::with_slots), with as [many](Slots::Many) as fit.
    pub fn new(flash: F, region: Range<u32>, buffer: &'a mut [u32]) -> Result<Self, FieldError> {
        Self::with_slots(flash, region, Slots::Many, buffer)
    }

    /// Takes `region` of `flash`, which is whole pages. It touches nothing.
    pub fn with_slots(
        flash: F,
        region: Range<u32>,
        layout: Slots,
        buffer: &'a mut [u32],
    ) -> Result<Self, FieldError> {
        let mut table = Table::new(&region, layout, Self::GEOMETRY, flash.capacity())?;
        let usable = size_of_val(buffer).min(table.capacity as usize + Self::MODEL_OFFSET)
            / Self::UNIT
            * Self::UNIT;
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
        self.table.clear();
        for start in
            (0..self.table.ring.len / Self::GEOMETRY.page).map(|page| page * Self::GEOMETRY.page)
        {
            if let Some(seal) = self.examine(start, true).await {
                self.table.insert(Record { start, seal });
            }
        }
        self.is_scanned = true;
        if self.table.sequence().is_none() {
            return self.table.check_room(learner.model_bytes).map(|()| false);
        }
        let seal = self.fetch(Age::Newest).await?;
        learner.load(&mut Reader::open(&mut self.model(seal))?.of_any_size())?;
        self.table.acts = Some(learner.acts);
        Ok(true)
    }

    /// Copies the learner at once. The future writes that copy as a checkpoint, and reads it back.
    pub fn save<'s, N: Number, T: Task>(
        &'s mut self,
        learner: &Learner<'_, N, T>,
    ) -> impl Future<Output = Result<(), FieldError>> + use<'s, 'a, F, N, T> {
        let (acts, most) = (learner.acts, learner.model_bytes as u32);
        let copied = self.copy(learner);
        async move {
            let (seal, mut amends) = (copied?, self.table.amends(acts));
            if amends && self.table.layout == Slots::TwoInRam {
                self.drop_newest().await?;
                amends = false;
            }
            let start = self.table.make_room(most, &mut amends);
            let end = (Self::MODEL_OFFSET + seal.len as usize).next_multiple_of(F::WRITE_SIZE);
            self.erase_pages(start, end).await?;
            self.write(start, Self::MODEL_OFFSET..end).await?;
            self.write(start, 0..Self::MODEL_OFFSET).await?;
            if self.examine(start, false).await != Some(seal) {
                return Err(Error::Checksum.into());
            }
            let replaced = self.table.commit(Record { start, seal }, amends);
            self.table.acts = Some(acts);
            self.erase_pages(replaced.unwrap_or(0), replaced.is_some().into())
                .await?;
            Ok(())
        }
    }

    /// Loads the previous checkpoint, and drops the newest. It follows a [`load`](Self::load).
    pub async fn revert<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        let seal = self.fetch(Age::Previous).await?;
        learner.check_model(&mut Reader::open(&mut self.model(seal))?.of_any_size())?;
        self.table.acts = None;
        self.drop_newest().await?;
        learner.load(&mut Reader::open(&mut self.model(seal))?.of_any_size())?;
        self.table.acts = Some(learner.acts);
        Ok(())
    }

    /// Erases the whole region, whatever it holds. After a refused [`load`](Self::load) the newest goes last.
    pub async fn erase(&mut self) -> Result<(), FieldError> {
        self.is_scanned = false;
        let head = self.table.head();
        self.table.clear();
        self.erase_pages(head, self.table.ring.len as usize).await?;
        self.is_scanned = true;
        Ok(())
    }

    fn model(&self, seal: Seal) -> &[u8] {
        first(
            self.buffer.get(Self::MODEL_OFFSET..).unwrap_or_default(),
            seal.len as usize,
        )
    }

    /// Fills the buffer with the next record.
    fn copy<N: Number, T: Task>(
        &mut self,
        learner: &Learner<'_, N, T>,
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
        let seal = self.table.next_seal(len);
        *self.buffer.first_chunk_mut().ok_or(Error::Full)? = seal.to_bytes(self.table.ring.len);
        Ok(seal)
    }

    /// Reads a checkpoint into the buffer.
    #[expect(clippy::manual_async_fn, reason = "as for `examine`")]
    fn fetch(&mut self, age: Age) -> impl Future<Output = Result<Seal, FieldError>> {
        #[inline(always)]
        async move {
            let Record { start, seal } = self.table.record(age)?;
            let found = self.examine(start, false).await;
            (found.filter(|&found| found == seal)).ok_or(Error::Storage.into())
        }
    }

    /// If the future is dropped, the flash may still hold it, and it would outrank the next save. So nothing is then
    /// saved until the next load.
    #[expect(clippy::manual_async_fn, reason = "as for `examine`")]
    fn drop_newest(&mut self) -> impl Future<Output = Result<(), Error>> {
        #[inline(always)]
        async move {
            self.is_scanned = false;
            let start = self.table.drop_newest();
            self.erase_pages(start.unwrap_or(0), start.is_some().into())
                .await?;
            self.is_scanned = true;
            Ok(())
        }
    }

    /// Reads a record into the buffer, and gives its seal if it is whole. One that `is_new` must also be late enough to count.
    #[expect(
        clippy::manual_async_fn,
        reason = "only inlined is it seen never to be polled past its end"
    )]
    fn examine(&mut self, start: u32, is_new: bool) -> impl Future<Output = Option<Seal>> {
        #[inline(always)]
        async move {
            self.read(start, SEAL_BYTES).await?;
            let seal = Seal::from_bytes(*self.buffer.first_chunk()?, self.table.ring.len)
                .filter(|seal| !is_new || self.table.is_later(seal, Age::Previous))?;
            if !self.table.can_check(&seal) {
                return Some(seal);
            }
            self.read(start, Self::MODEL_OFFSET + seal.len as usize)
                .await?;
            (Checksum::EMPTY.and(self.model(seal)).is_closed()).then_some(seal)
        }
    }

    async fn read(&mut self, mut place: u32, len: usize) -> Option<()> {
        let mut rest = first_mut(self.buffer, len.next_multiple_of(F::READ_SIZE));
        while let (address, len @ 1..) = self.table.ring.locate(place, rest.len().min(Self::PIECE))
        {
            self.flash
                .read(address, rest.split_off_mut(..len)?)
                .await
                .ok()?;
            place += len as u32;
        }
        Some(())
    }

    async fn write(&mut self, start: u32, span: Range<usize>) -> Result<(), Error> {
        let mut place = start + span.start as u32;
        let mut rest = self.buffer.get(span).ok_or(Error::Full)?;
        while let (address, len @ 1..) = self.table.ring.locate(place, rest.len().min(Self::PIECE))
        {
            let piece = rest.split_off(..len).unwrap_or_default();
            self.flash
                .write(address, piece)
                .await
                .map_err(|_| Error::Storage)?;
            place += len as u32;
        }
        Ok(())
    }

    async fn erase_pages(&mut self, mut place: u32, len: usize) -> Result<(), Error> {
        for _ in 0..len.div_ceil(F::ERASE_SIZE) {
            let (start, end) = self.table.ring.page(place);
            self.flash
                .erase(start, end)
                .await
                .map_err(|_| Error::Storage)?;
            place += F::ERASE_SIZE as u32;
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
