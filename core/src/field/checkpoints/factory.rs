//! The factory model, in a second store of two slots that no checkpoint touches. With two, a power cut
//! while one model replaces another leaves one of them.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::blocking::Checkpoints;
use super::table::{Slots, Table};
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::task::Task;
use crate::kernels::Number;

impl<F: NorFlash> Checkpoints<F> {
    /// Sets `region` of the same flash aside for a factory model, which saves, [`revert`](Self::revert)
    /// and [`erase`](Self::erase) leave alone. It is whole pages with room for two models, apart from the
    /// checkpoints' own. It writes nothing.
    ///
    /// ```
    /// # use mfld::field::{Checkpoints, Learner, Plan, RamFlash};
    /// # const PLAN: Plan = Plan::for_rows(2).with_particles(16);
    /// # let mut memory = mfld::Arena::<{ PLAN.words::<f32>() }>::new();
    /// # let mut learner = Learner::<f32>::new(PLAN, &mut memory)?;
    /// # let mut bytes = [0; 8192];
    /// let mut checkpoints = Checkpoints::new(RamFlash::new(&mut bytes), 0..4096)?;
    /// checkpoints.set_factory_region(4096..8192)?;
    /// learner.teach("idle", &[0.1, 0.2])?;
    /// checkpoints.keep_as_factory(&learner)?;
    ///
    /// learner.teach("mistake", &[9.0, 9.0])?;
    /// checkpoints.reset(&mut learner)?;
    /// assert_eq!(learner.classes(), 1);
    /// # Ok::<(), mfld::field::FieldError>(())
    /// ```
    pub fn set_factory_region(&mut self, region: Range<u32>) -> Result<(), FieldError> {
        self.two_slots(&region)?;
        let own = self.table.ring;
        if own.start < region.end && own.start + own.len > region.start {
            return Err(FieldError::Region);
        }
        self.factory = region;
        Ok(())
    }

    /// Whether it has a region for a factory model.
    pub const fn has_factory_region(&self) -> bool {
        self.factory.start < self.factory.end
    }

    /// Whether that region holds one.
    pub fn has_factory_model(&mut self) -> bool {
        (self.factory_table()).is_ok_and(|table| table.sequence().is_some())
    }

    /// Makes all that `learner` now knows the factory model. Any staging must begin again.
    pub fn keep_as_factory<N: Number, T: Task>(
        &mut self,
        learner: &Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        let mut table = self.factory_table()?;
        // The last one is replaced on purpose, so it need not have been loaded.
        table.acts = Some(learner.acts);
        self.medium.save(&mut table, learner)
    }

    /// Loads the factory model, and saves it as the newest checkpoint. That is an act like any other,
    /// which [`revert`](Self::revert) takes back. If only the save fails, the learner has the model.
    pub fn reset<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        self.table.check_loaded()?;
        let mut table = self.factory_table()?;
        table.sequence().ok_or(FieldError::NoFactoryModel)?;
        self.medium.load(&mut table, learner)?;
        self.save(learner)
    }

    /// It is read afresh for each call, and so takes no RAM between them.
    #[inline(never)]
    fn factory_table(&mut self) -> Result<Table, FieldError> {
        let mut table = (self.two_slots(&self.factory)).map_err(|_| FieldError::NoFactoryModel)?;
        self.medium.scan(&mut table);
        Ok(table)
    }

    fn two_slots(&self, region: &Range<u32>) -> Result<Table, FieldError> {
        Table::new(
            region,
            Slots::Two,
            self.table.ring.geometry,
            self.medium.flash.capacity(),
        )
    }
}
