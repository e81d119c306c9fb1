//! Where a sensor keeps its lessons.

use embedded_storage::nor_flash::NorFlash;

use crate::field::checkpoints::Checkpoints;
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::task::Task;
use crate::kernels::Number;

/// [`Checkpoints`], an `Option` of them, or `()` for a sensor that keeps nothing through a reset.
///
/// Each call is that of [`Checkpoints`].
pub trait Keeper {
    /// Says whether there was a checkpoint.
    fn load<N: Number, T: Task>(&mut self, _: &mut Learner<'_, N, T>) -> Result<bool, FieldError> {
        Ok(false)
    }

    /// Writes one.
    fn save<N: Number, T: Task>(&mut self, _: &Learner<'_, N, T>) -> Result<(), FieldError> {
        Ok(())
    }

    /// Goes back to the one before.
    fn revert<N: Number, T: Task>(&mut self, _: &mut Learner<'_, N, T>) -> Result<(), FieldError> {
        Err(FieldError::NoCheckpoint)
    }

    /// Erases them all.
    fn erase(&mut self) -> Result<(), FieldError> {
        Ok(())
    }
}

impl Keeper for () {}

impl<F: NorFlash> Keeper for Checkpoints<F> {
    fn load<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<bool, FieldError> {
        Self::load(self, learner)
    }

    fn save<N: Number, T: Task>(&mut self, learner: &Learner<'_, N, T>) -> Result<(), FieldError> {
        Self::save(self, learner)
    }

    fn revert<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        Self::revert(self, learner)
    }

    fn erase(&mut self) -> Result<(), FieldError> {
        Self::erase(self)
    }
}

impl<K: Keeper> Keeper for Option<K> {
    fn load<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<bool, FieldError> {
        self.as_mut().map_or(Ok(false), |own| own.load(learner))
    }

    fn save<N: Number, T: Task>(&mut self, learner: &Learner<'_, N, T>) -> Result<(), FieldError> {
        self.as_mut().map_or(Ok(()), |own| own.save(learner))
    }

    fn revert<N: Number, T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        self.as_mut()
            .ok_or(FieldError::NoCheckpoint)?
            .revert(learner)
    }

    fn erase(&mut self) -> Result<(), FieldError> {
        self.as_mut().map_or(Ok(()), K::erase)
    }
}
