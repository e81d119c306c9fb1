//! Learning in the field: from a sensor's readings to a model that survives power loss.
//!
//! - A [`Window`] turns a stream of readings into a row of features.
//! - A [`Learner`] is taught such rows one class at a time, trains in bounded pieces, and can answer
//!   "none of these". A [`Plan`] gives its size.
//! - [`Checkpoints`] keep it on any NOR flash, through a power cut at any moment.
//! - A [`wire::Server`] lets a PC teach it over a serial line.
//!
//! `docs/field.md` has the measured figures, and specifies the bytes.

mod checkpoints;
mod classes;
mod error;
mod flash;
mod learner;
mod plan;
mod ram_flash;
mod rejection;
mod sections;
mod store;
mod window;
pub mod wire;

pub use checkpoints::Checkpoints;
pub use classes::MAX_CLASS_NAME_BYTES;
pub use error::FieldError;
pub use learner::{Answer, Learner};
pub use plan::Plan;
pub use ram_flash::RamFlash;
pub use sections::tag;
pub use window::{Feature, Window, WindowShape};

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

/// The model file's checksum, which seals and frames use too.
static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

/// The words that `count` values take. No checked count overflows it.
const fn words<T>(count: u64) -> u64 {
    (count * size_of::<T>() as u64).div_ceil(4)
}

/// A length in words, which is `usize::MAX` if no memory could be that long.
const fn saturated(words: u64) -> usize {
    if words > usize::MAX as u64 {
        usize::MAX
    } else {
        words as usize
    }
}

/// Drops the `count` values from `start` on, and moves the later ones down.
fn close_gap<T: Copy>(values: &mut [T], start: usize, count: usize) {
    let cells = core::cell::Cell::from_mut(values).as_slice_of_cells();
    let from_gap = cells.get(start..).unwrap_or_default();
    let later = from_gap.get(count..).unwrap_or_default();
    for (to, from) in from_gap.iter().zip(later) {
        to.set(from.get());
    }
}
