//! The model file: tagged sections and a checksum, streamed in and out with no copy in RAM.
//!
//! `docs/format.md` specifies the bytes.
//!
//! ```
//! use mfld::model::{Reader, Tag, Writer};
//! use mfld::{Arena, Error, Settings, Shape, Trainer};
//!
//! const SHAPE: Shape = Shape::new(3, 16, 2);
//! let mut arena = Arena::<{ SHAPE.arena_words::<f32>() }>::new();
//! let mut trainer = Trainer::<f32>::new(SHAPE, Settings::for_rows(50), &mut arena)?;
//!
//! let mut flash = heapless::Vec::<u8, 1024>::new();
//! let mut sink = |bytes: &[u8]| flash.extend_from_slice(bytes).map_err(|_| Error::Full);
//! let mut writer = Writer::new::<f32>(&mut sink)?;
//! trainer.write(&mut writer)?;
//! writer.names(Tag::CLASS_NAMES, ["idle", "running"])?;
//! writer.finish()?;
//!
//! let mut bytes = flash.as_slice();
//! let mut reader = Reader::open(&mut bytes)?;
//! trainer.load(&mut reader)?;
//! assert_eq!(reader.name(Tag::CLASS_NAMES, 1)?.as_deref(), Some("running"));
//! # Ok::<(), Error>(())
//! ```

pub(crate) mod header;
mod reader;
mod writer;

pub use header::Header;
pub use reader::{Reader, Section, Source};
pub use writer::{Sink, Writer};

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

/// The format version that this release writes.
pub const VERSION: u16 = 1;
/// The longest class or column name, in bytes of UTF-8.
pub const MAX_NAME_BYTES: usize = 128;

/// A class or column name.
pub type Name = heapless::String<MAX_NAME_BYTES>;

const MAGIC: [u8; 4] = *b"MFLD";
/// The magic, the version, the number type and a zero.
const PREAMBLE_BYTES: u32 = 8;

/// Without a table, which would cost a kilobyte of flash to speed up something rare.
static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// Names a section. A reader skips the ones that it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub [u8; 4]);

impl Tag {
    /// The shape, the settings and the place in the schedule.
    pub const HEADER: Self = Self(*b"HEAD");
    /// Each column's scaling.
    pub const SCALER: Self = Self(*b"SCAL");
    /// The matrix of the `full` transform.
    pub const MIXING: Self = Self(*b"MIXM");
    /// The particles.
    pub const PARTICLES: Self = Self(*b"PART");
    /// Each class's name.
    pub const CLASS_NAMES: Self = Self(*b"CLAS");
    /// Each column's name.
    pub const COLUMN_NAMES: Self = Self(*b"COLS");
    /// The name of the label column.
    pub const LABEL_NAME: Self = Self(*b"LABL");
    /// Each column's mean in the training file.
    pub const MEANS: Self = Self(*b"MEAN");
    /// How each column of the training file was turned into readings.
    pub const UNITS: Self = Self(*b"UNIT");
    /// The checksum, which ends the file.
    const END: Self = Self(*b"DONE");
}
