//! Checkpoints on a flash that blocks: the calls that firmware makes.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::store::Medium;
use super::table::{Age, Slots, Table};
use crate::field::error::FieldError;
use crate::field::flash::Geometry;
use crate::field::learner::Learner;
use crate::field::task::{Gauge, Task};
use crate::kernels::Number;
use crate::math::first_mut;
use crate::model::{Reader, Source};

/// A [`Learner`]'s newest checkpoint and one to go back to, on any NOR flash and for any task.
///
/// Saves go round the whole region, so its pages wear alike. The flash may read and program in units of up to
/// 256 bytes. No word is written twice, and nothing depends on the erased value.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Checkpoints, Learner, Plan, RamFlash};
///
/// const PLAN: Plan = Plan::for_rows(2).with_particles(16);
/// let mut memory = Arena::<{ PLAN.words::<f32>() }>::new();
/// let mut learner = Learner::<f32>::new(PLAN, &mut memory)?;
/// let mut bytes = [0; 3 * 2048]; // In firmware, the chip's flash driver.
/// let mut checkpoints = Checkpoints::new(RamFlash::new(&mut bytes), 0..3 * 2048)?;
/// checkpoints.load(&mut learner)?; // At every start. A blank flash changes nothing.
///
/// learner.teach("idle", &[0.1, 0.2])?;
/// checkpoints.save(&learner)?;
/// learner.teach("mistake", &[9.0, 9.0])?;
/// checkpoints.save(&learner)?;
/// learner.work()?;
/// checkpoints.save(&learner)?;
/// checkpoints.revert(&mut learner)?;
/// assert_eq!(learner.classes(), 1);
/// # Ok::<(), mfld::field::FieldError>(())
/// ```
pub struct Checkpoints<F> {
    pub(super) medium: Medium<F>,
    pub(super) table: Table,
    /// The region of the factory model, or nothing.
    pub(super) factory: Range<u32>,
}

impl<F: NorFlash> Checkpoints<F> {
    /// Like [`with_slots`](Self::with_slots), with as [many](Slots::Many) as fit.
    pub fn new(flash: F, region: Range<u32>) -> Result<Self, FieldError> {
        Self::with_slots(flash, region, Slots::Many)
    }

    /// Finds the checkpoints in `region` of `flash`, which is whole pages. It writes nothing.
    pub fn with_slots(flash: F, region: Range<u32>, layout: Slots) -> Result<Self, FieldError> {
        Self::with_geometry(
            flash,
            region,
            layout,
            Geometry {
                page: F::ERASE_SIZE as u32,
                unit: F::WRITE_SIZE as u32,
            },
        )
    }

    /// The same for a driver that learns its sizes only when it runs. They must be multiples of those that it declares.
    #[inline(always)]
    pub fn with_geometry(
        flash: F,
        region: Range<u32>,
        layout: Slots,
        geometry: Geometry,
    ) -> Result<Self, FieldError> {
        const {
            assert!(
                F::READ_SIZE <= Geometry::MAX_UNIT as usize
                    && F::WRITE_SIZE <= Geometry::MAX_UNIT as usize,
                "the flash's read and write units must be at most 256 bytes"
            );
        }
        let mut this = Self {
            table: Table::new(&region, layout, geometry, flash.capacity())?,
            medium: Medium::new(flash),
            factory: 0..0,
        };
        this.medium.scan(&mut this.table);
        Ok(this)
    }

    /// Loads the newest checkpoint, and says whether there was one.
    ///
    /// If the firmware now has other particles or a smaller store, the learner takes the examples, and has work left
    /// to learn them again. One of another shape or format is refused with an error that names the difference, and
    /// stays in the flash until [`erase`](Self::erase).
    pub fn load<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<bool, FieldError> {
        self.medium.load(&mut self.table, learner)
    }

    /// Writes a checkpoint, and reads it back. If the learner has only trained since the last, and
    /// the [`Slots`] allow, it takes that one's place.
    pub fn save<N: Number, T: Task>(
        &mut self,
        learner: &Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        self.medium.save(&mut self.table, learner)
    }

    /// Loads the previous checkpoint, and drops the newest.
    pub fn revert<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        let mut previous = self
            .medium
            .model(&self.table, self.table.record(Age::Previous)?);
        learner.check_model(&mut Reader::open(&mut previous)?.of_any_size())?;
        self.medium.staged = None;
        self.medium.drop_newest(&mut self.table)?;
        self.medium.scan(&mut self.table);
        self.load(learner).map(drop)
    }

    /// Another name for [`load`](Self::load).
    pub fn load_gauge<N: Number>(&mut self, gauge: &mut Gauge<'_, N>) -> Result<bool, FieldError> {
        self.load(gauge)
    }

    /// Another name for [`save`](Self::save).
    pub fn save_gauge<N: Number>(&mut self, gauge: &Gauge<'_, N>) -> Result<(), FieldError> {
        self.save(gauge)
    }

    /// Another name for [`revert`](Self::revert).
    pub fn revert_gauge<N: Number>(&mut self, gauge: &mut Gauge<'_, N>) -> Result<(), FieldError> {
        self.revert(gauge)
    }

    /// Erases the whole region, whatever it holds. A [factory model](Self::set_factory_region) stays.
    pub fn erase(&mut self) -> Result<(), FieldError> {
        Ok(self.medium.erase(&mut self.table)?)
    }

    /// Starts to stage a model that arrives in pieces.
    /// Nothing else changes until [`commit`](Self::commit).
    pub fn begin(&mut self) -> Result<(), FieldError> {
        let most = self.table.capacity;
        self.medium.begin(&mut self.table, most, &mut false)
    }

    /// Stages the next piece. After an error, staging must begin again.
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), FieldError> {
        self.medium.append(&self.table, bytes)
    }

    /// If `learner` can load the staged model, makes it the newest checkpoint and loads it.
    pub fn commit<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        let staged = self.medium.finish(&self.table)?;
        learner.check_model(&mut Reader::open(
            &mut self.medium.model(&self.table, staged),
        )?)?;
        self.medium.seal(&mut self.table, staged, false)?;
        self.load(learner).map(drop)
    }

    /// Copies bytes of the newest checkpoint, which is a model file, and returns how many there were.
    pub fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<usize, FieldError> {
        let mut model = self
            .medium
            .model(&self.table, self.table.record(Age::Newest)?);
        let bytes = first_mut(bytes, model.len.saturating_sub(offset) as usize);
        model.read_at(offset, bytes)?;
        Ok(bytes.len())
    }

    /// The newest checkpoint's number, which counts from 1.
    pub fn sequence(&self) -> Option<u32> {
        self.table.sequence()
    }

    /// How its region is shared out.
    pub const fn slots(&self) -> Slots {
        self.table.layout
    }

    /// The longest model that it takes.
    pub const fn capacity(&self) -> u32 {
        self.table.capacity
    }

    /// Counts a learner's `acts` since the newest checkpoint as part of that one's act.
    pub(in crate::field) fn extend_act(&mut self, acts: u32) {
        self.table.acts = self.table.acts.and(Some(acts));
    }
}

impl<F> core::fmt::Debug for Checkpoints<F> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Checkpoints")
            .field("table", &self.table)
            .finish_non_exhaustive()
    }
}
