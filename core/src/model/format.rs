//! The constants of the file format.

/// The format version that is written. Every earlier one is read.
pub const VERSION: u16 = 3;
/// The longest class or column name, in bytes of UTF-8.
pub const MAX_NAME_BYTES: usize = 128;

/// A class or column name.
pub type Name = heapless::String<MAX_NAME_BYTES>;

pub const MAGIC: [u8; 4] = *b"MFLD";
/// The magic, the version, the number type and a zero.
pub const PREAMBLE_BYTES: u32 = 8;

/// Names a section. A reader skips the ones that it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub [u8; 4]);

macro_rules! tags {
    ($($name:ident = $bytes:literal: $doc:literal)*) => {
        impl Tag {
            $(#[doc = $doc] pub const $name: Self = Self(*$bytes);)*

            /// Whether this release reads such a section.
            pub fn is_known(self) -> bool {
                [$(Self::$name),*].contains(&self)
            }
        }
    };
}

tags! {
    HEADER = b"HEAD": "The shape, the settings and the place in the schedule."
    PACE = b"PACE": "The settings of residual sampling and of stopping, and how the run has improved."
    EASE = b"EASE": "How easy each row was, while training is unfinished."
    SCALER = b"SCAL": "Each column's scaling."
    MIXING = b"MIXM": "The matrix of the `full` transform."
    PARTICLES = b"PART": "The particles."
    CLASS_NAMES = b"CLAS": "Each class's name."
    COLUMN_NAMES = b"COLS": "Each column's name."
    LABEL_NAME = b"LABL": "The name of the label column."
    MEANS = b"MEAN": "Each column's mean in the training file."
    UNITS = b"UNIT": "Each column's unit."
    WINDOW = b"WIND": "The shape of the windows that the inputs are features of."
    STREAM = b"STRM": "How a stream is gated, cut and smoothed."
    CHANNELS = b"CHAN": "Each channel's name, mean and unit."
    EXAMPLES = b"EXAM": "The stored examples."
    PROGRESS = b"PROG": "Whether a learner has more to learn, and each class's prior."
    NOVELTY = b"NOVL": "The novelty model."
    RUNNING_FIT = b"NORM": "What a learner needs to go on learning what is normal."
    CLASS_MEANS = b"KNOW": "Up to version 2, a novelty model with one centre a class."
    NEAR = b"NEAR": "In version 2, one with several."
    FACTORY = b"FACT": "That a learner began as a factory model, and how many of its examples are that model's."
    ANSWER_SCALE = b"GAIN": "The R that answers take, if calibration has changed it."
    PRIORS = b"PRIO": "Each class's prior, in a model that no learner wrote."
    OUTPUTS = b"OUTS": "What each output of a regressor means."
    LINE = b"LINE": "A regressor's line, and what shapes its intervals."
    SOLVER = b"SOLV": "What a gauge needs to go on with its work."
    DOUBTS = b"DOUB": "How far a detector distrusts each of its centres."
    LINKS = b"LINK": "How a detector's inputs move together."
    LIFE = b"LIFE": "More of what a learner needs to go on learning what is normal."
    REFERENCES = b"REFS": "The reference readings of a gauge."
    RATE = b"RATE": "The sampling rate of the recordings."
    TASK = b"TASK": "What the PC needs to finish or repeat the training."
    END = b"DONE": "The checksum, which ends the file."
}

/// Whether `value` is above 0 and at most `most`. Floats that are not negative are ordered like their bits.
pub fn is_positive_up_to(value: f32, most: f32) -> bool {
    (f32::MIN_POSITIVE.to_bits()..=most.to_bits()).contains(&value.to_bits())
}
