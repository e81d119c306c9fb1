//! The [`Model`] that gives every answer, and the only reader and writer of its file.
//!
//! A file is tagged sections and a checksum, streamed in and out with no copy in RAM.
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

mod answer;
mod body;
mod body_file;
mod channels;
mod checksum;
mod contents;
mod detector;
mod estimate;
mod format;
mod header;
mod load;
mod novelty;
mod parser;
mod reader;
mod references;
mod sections;
mod source;
mod task;
mod view;
mod writer;

pub use answer::{Answer, Prediction};
pub(crate) use body::{Body, are_sound, is_coordinate, is_mixing_entry, reset_scaler};
pub use channels::{Channel, Channels, Units};
pub(crate) use checksum::Checksum;
pub(crate) use detector::detector_bytes;
pub use estimate::Estimates;
pub(crate) use format::is_positive_up_to;
pub use format::{MAX_NAME_BYTES, Name, Tag, VERSION};
pub use header::Header;
pub(crate) use novelty::novelty_bytes;
pub(crate) use parser::{Parser, text};
pub use reader::Reader;
pub(crate) use reader::ends_in_its_checksum;
pub use sections::Backlog;
pub(crate) use sections::longest_file;
pub use source::{Section, Source};
pub use task::Task;
pub use view::{Column, Model, Stages};
pub use writer::{Sink, Writer};

pub use crate::kernels::Row;
pub use crate::kernels::portable::i16::tables::TANH;
pub use crate::network::{Head, Network};
pub use crate::pipeline::{
    Band, Domain, Examples, Life, Line, NoveltyModel, NoveltyStore, RunningFit, Scaler, Unit, Value,
};
