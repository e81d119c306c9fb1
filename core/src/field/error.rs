//! Why a learner, its checkpoints or its server refused a call.

use core::fmt;

use crate::error::Error;

/// Why a call was refused. A refused call leaves the learner as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FieldError {
    /// The trainer or the model format refused.
    Core(Error),
    /// No class has that name.
    UnknownClass,
    /// The learner has all the classes that its plan allows.
    TooManyClasses,
    /// This class came with a factory model that kept no example of it. Training would erase it.
    NoExamples(u8),
    /// Nothing has been learned yet.
    Untrained,
    /// The flash holds no such checkpoint.
    NoCheckpoint,
    /// The flash holds a checkpoint that has not been loaded, so saving could lose it.
    Unloaded,
    /// The flash region is not whole pages, is too few of them, or has changed size since it was written.
    Region,
    /// The region has no room for two such models.
    TooLarge,
    /// A piece of a model or of a window came out of turn.
    OutOfTurn,
    /// The flash holds no factory model, or has no region for one.
    NoFactoryModel,
}

impl From<Error> for FieldError {
    fn from(error: Error) -> Self {
        match error {
            Error::Untrained => Self::Untrained,
            _ => Self::Core(error),
        }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Core(error) => return error.fmt(f),
            Self::NoExamples(class) => {
                return write!(
                    f,
                    "class {class} has no examples, so training would erase it; teach it or forget it"
                );
            }
            Self::UnknownClass => "no class has that name",
            Self::TooManyClasses => "there is no room for another class; forget one",
            Self::Untrained => return Error::Untrained.fmt(f),
            Self::NoCheckpoint => "the flash holds no such checkpoint",
            Self::NoFactoryModel => "the flash holds no factory model",
            Self::Unloaded => "the flash holds a checkpoint that was not loaded; load or erase it",
            Self::Region => "the checkpoints' region has changed size, or is not whole pages",
            Self::TooLarge => "the model does not fit a slot of the flash",
            Self::OutOfTurn => "a piece of a model or window came out of turn",
        })
    }
}

impl core::error::Error for FieldError {}
