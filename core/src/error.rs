//! Why a call was refused.

use core::fmt;

/// Why a call was refused. A refused call leaves the state as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A count is outside its limits.
    OutOfRange {
        /// What was counted.
        what: Quantity,
        /// The smallest count allowed.
        min: u32,
        /// The largest count allowed.
        max: u32,
    },
    /// A count differs from the one in force.
    Mismatch {
        /// What was counted.
        what: Quantity,
        /// The count in force.
        expected: u32,
        /// The count that was given.
        found: u32,
    },
    /// A setting is negative, not finite, or too large for the number type.
    Setting(Quantity),
    /// Step size × temperature × decay is 1 or more, so the particles would diverge.
    Unstable,
    /// The neuron, number type and options do not go together.
    Unsupported,
    /// A reading is not finite, or is past [`MAX_READING`](crate::MAX_READING).
    Reading,
    /// A label or class index is past the last class.
    Label,
    /// There is nothing to learn from.
    NoSamples,
    /// A buffer has no room left.
    Full,
    /// The scaler has been neither fitted, set nor disabled.
    NoScaler,
    /// Every step of the schedule has been taken.
    Finished,
    /// Some of the work is still to be done.
    Unfinished,
    /// No class has been learned yet.
    Untrained,
    /// The bytes do not start like a model.
    NotAModel,
    /// The model has a format version that this release does not know.
    Version(u16),
    /// The model ends early.
    Truncated,
    /// The model's checksum is wrong.
    Checksum,
    /// The model's checksum is right, but what it holds is impossible.
    Malformed,
    /// The model holds another number type, neuron or transform than the trainer.
    Differs(Quantity),
    /// The flash or file behind a model failed.
    Storage,
}

impl Error {
    pub(crate) const fn unless(self, holds: bool) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(self) }
    }
}

/// `?` for a `const fn`.
macro_rules! heed {
    ($outcome:expr) => {
        if let Err(error) = $outcome {
            return Err(error);
        }
    };
}
pub(crate) use heed;

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[expect(missing_docs, reason = "`name` spells each one out")]
pub enum Quantity {
    Inputs,
    Particles,
    Classes,
    Batch,
    Rows,
    ArenaWords,
    BitBytes,
    NameBytes,
    Channels,
    Window,
    Steps,
    Rounds,
    StepSize,
    Temperature,
    Decay,
    Scale,
    StartSd,
    Scaling,
    Coordinate,
    Number,
    Neuron,
    Transform,
    Support,
    Smoothing,
    Features,
    Timing,
    Centers,
    Task,
    Outputs,
    Sensitivity,
}

impl Quantity {
    /// The words that messages use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Inputs => "number of inputs",
            Self::Particles => "number of particles",
            Self::Classes => "number of classes",
            Self::Batch => "batch size",
            Self::Rows => "number of rows",
            Self::ArenaWords => "arena's length in words",
            Self::BitBytes => "length of the bits in bytes",
            Self::NameBytes => "length of a name in bytes",
            Self::Channels => "number of channels",
            Self::Window => "length of a window",
            Self::Steps => "number of steps",
            Self::Rounds => "number of annealing rounds",
            Self::StepSize => "step size",
            Self::Temperature => "temperature",
            Self::Decay => "decay",
            Self::Scale => "output scale",
            Self::StartSd => "starting standard deviation",
            Self::Scaling => "scaling of a column",
            Self::Coordinate => "coordinate of a particle",
            Self::Number => "number type",
            Self::Neuron => "neuron",
            Self::Transform => "transform",
            Self::Support => "support of the parity",
            Self::Centers => "number of centres",
            Self::Features => "set of features",
            Self::Timing => "timing of the stream",
            Self::Task => "task",
            Self::Sensitivity => "sensitivity",
            Self::Outputs => "number of outputs",
            Self::Smoothing => "smoothing of the labels",
        }
    }

    pub(crate) const fn within(self, count: usize, min: usize, max: usize) -> Result<(), Error> {
        if min <= count && count <= max {
            return Ok(());
        }
        Err(Error::OutOfRange {
            what: self,
            min: saturate(min),
            max: saturate(max),
        })
    }

    pub(crate) const fn equal(self, found: usize, expected: usize) -> Result<(), Error> {
        if found == expected {
            return Ok(());
        }
        Err(Error::Mismatch {
            what: self,
            expected: saturate(expected),
            found: saturate(found),
        })
    }
}

const fn saturate(count: usize) -> u32 {
    if count > u32::MAX as usize {
        u32::MAX
    } else {
        count as u32
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match *self {
            Self::OutOfRange { what, min, max } => {
                return write!(f, "the {} must be from {min} to {max}", what.name());
            }
            Self::Mismatch {
                what,
                expected,
                found,
            } => {
                return write!(f, "the {} is {found}, but must be {expected}", what.name());
            }
            Self::Setting(what) => {
                return write!(
                    f,
                    "the {} is not finite, or is outside its range",
                    what.name()
                );
            }
            Self::Differs(what) => return write!(f, "the model has another {}", what.name()),
            Self::Version(version) => {
                return write!(
                    f,
                    "the model is damaged, or its format version {version} needs a later release"
                );
            }
            Self::Unstable => {
                "training would diverge: step size × temperature × decay must be under 1"
            }
            Self::Unsupported => {
                "the paper's neuron takes two fixed classes, and the full transform needs f32"
            }
            Self::Reading => "a reading is not finite, or is larger than 1e30",
            Self::Label => "a label is past the last class",
            Self::NoSamples => "there are no samples to learn from",
            Self::Full => "the buffer is full",
            Self::NoScaler => "the scaler must first be fitted, set or disabled",
            Self::Finished => "the schedule has no steps left",
            Self::Unfinished => "the estimate is not finished",
            Self::Untrained => "nothing has been learned yet; teach, and then train",
            Self::NotAModel => "this is not an mfld model",
            Self::Truncated => "the model is cut short or damaged",
            Self::Checksum => "the model is damaged: its checksum is wrong",
            Self::Malformed => "the model is damaged: it holds impossible values",
            Self::Storage => "the storage failed",
        };
        f.write_str(text)
    }
}

impl core::error::Error for Error {}
