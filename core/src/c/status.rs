//! What a call returns.

use core::ffi::CStr;

use crate::error::{Error, Quantity};
use crate::field::FieldError;

pub type Result<T = ()> = core::result::Result<T, Status>;

/// What a call returns. A call that is refused changes nothing and writes no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[must_use]
pub enum Status {
    Ok = 0,
    /// There is no step or work left. It ends a loop, and is no fault.
    Finished = 1,

    NullPointer = 10,
    Misaligned = 11,
    /// A count is not the one that the shape or plan has.
    WrongLength = 12,
    TooLittleMemory = 13,
    /// The handle was never initialised, or is a copy of one that was.
    Uninitialized = 14,
    /// A callback or an interrupt used a handle in the middle of another call on it.
    Busy = 15,
    /// An `_f32` call on an `_i16` handle, or the other way round.
    WrongNumberType = 16,

    /// A size in the shape or plan is past its limits, or its options do not go together.
    BadShape = 20,
    /// A setting is outside its range, or training would diverge.
    BadSettings = 21,
    /// A reading is not finite, or is past 1e30.
    BadReading = 22,
    BadLabel = 23,
    /// A name is empty, too long or not UTF-8.
    BadName = 24,
    NoSamples = 25,
    NoScaler = 26,

    /// The bytes are no model, are damaged, or are of a later format.
    BadModel = 30,
    /// The model is sound, but has another shape or number type. mfld_learner_check_model() names the field.
    OtherModel = 31,
    /// A callback reported a failure.
    StorageFailed = 32,

    UnknownClass = 40,
    TooManyClasses = 41,
    /// A class of a factory model has no examples, so training would erase it. Teach or forget it.
    NoExamples = 42,
    Untrained = 43,

    NoCheckpoint = 50,
    /// The flash holds a checkpoint that has not been loaded, so saving could lose it.
    Unloaded = 51,
    /// The flash has too few pages, a block that does not divide them, or has changed size since it was written.
    BadRegion = 52,
    FlashTooSmall = 53,

    /// The core refused for a reason that has no code of its own.
    Refused = 99,
}

const TEXTS: &[(Status, &CStr)] = &[
    (Status::Ok, c"success"),
    (Status::Finished, c"there is nothing left to do"),
    (Status::NullPointer, c"a pointer is NULL"),
    (Status::Misaligned, c"a pointer is misaligned"),
    (Status::WrongLength, c"a count is wrong"),
    (Status::TooLittleMemory, c"the memory is too small"),
    (Status::Uninitialized, c"the handle is not initialised"),
    (Status::Busy, c"the handle is in use"),
    (
        Status::WrongNumberType,
        c"the handle has the other number type",
    ),
    (Status::BadShape, c"the shape or plan is past its limits"),
    (Status::BadSettings, c"a setting is outside its range"),
    (
        Status::BadReading,
        c"a reading is not finite, or is past 1e30",
    ),
    (Status::BadLabel, c"a label is past the last class"),
    (Status::BadName, c"a name is empty, too long or not UTF-8"),
    (Status::NoSamples, c"there are no samples to learn from"),
    (Status::NoScaler, c"the scaler has not been fitted"),
    (Status::BadModel, c"the model is damaged, or is no model"),
    (
        Status::OtherModel,
        c"the model has another shape or number type",
    ),
    (Status::StorageFailed, c"the storage failed"),
    (Status::UnknownClass, c"no class has that name"),
    (
        Status::TooManyClasses,
        c"there is no room for another class",
    ),
    (Status::NoExamples, c"a class has no examples"),
    (Status::Untrained, c"nothing has been learned yet"),
    (Status::NoCheckpoint, c"the flash holds no such checkpoint"),
    (Status::Unloaded, c"the checkpoint has not been loaded"),
    (Status::BadRegion, c"the flash region has the wrong size"),
    (Status::FlashTooSmall, c"the model does not fit the flash"),
    (Status::Refused, c"the call was refused"),
];

impl Status {
    pub fn text(code: i32) -> &'static CStr {
        let known = TEXTS.iter().find(|(own, _)| *own as i32 == code);
        known.map_or(c"no such status", |(_, text)| text)
    }

    pub fn of(call: impl FnOnce() -> Result) -> Self {
        call().err().unwrap_or(Self::Ok)
    }

    /// For a refusal while loading, where any count that is wrong is the model's.
    pub fn of_model(self) -> Self {
        match self {
            Self::WrongLength | Self::BadShape | Self::BadName => Self::OtherModel,
            other => other,
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfRange { what, .. } => match what {
                Quantity::ArenaWords => Self::TooLittleMemory,
                Quantity::NameBytes => Self::BadName,
                Quantity::Steps | Quantity::Rounds => Self::BadSettings,
                _ => Self::BadShape,
            },
            Error::Mismatch { .. } => Self::WrongLength,
            Error::Setting(_) | Error::Unstable => Self::BadSettings,
            Error::Unsupported => Self::BadShape,
            Error::Reading => Self::BadReading,
            Error::Label => Self::BadLabel,
            Error::NoSamples => Self::NoSamples,
            Error::NoScaler => Self::NoScaler,
            Error::Finished => Self::Finished,
            Error::NotAModel
            | Error::Version(_)
            | Error::Truncated
            | Error::Checksum
            | Error::Malformed => Self::BadModel,
            Error::Differs(_) => Self::OtherModel,
            Error::Storage => Self::StorageFailed,
            _ => Self::Refused,
        }
    }
}

impl From<FieldError> for Status {
    fn from(error: FieldError) -> Self {
        match error {
            FieldError::Core(error) => error.into(),
            FieldError::UnknownClass => Self::UnknownClass,
            FieldError::TooManyClasses => Self::TooManyClasses,
            FieldError::NoExamples(_) => Self::NoExamples,
            FieldError::Untrained => Self::Untrained,
            FieldError::NoCheckpoint => Self::NoCheckpoint,
            FieldError::Unloaded => Self::Unloaded,
            FieldError::Region => Self::BadRegion,
            FieldError::TooLarge => Self::FlashTooSmall,
            _ => Self::Refused,
        }
    }
}
