//! The half that runs on the board: start-up, guards and the jobs that images are made of.

pub mod arch;
pub mod bench;
pub mod emulated;
mod failure;
mod layout;
pub mod memory;
#[cfg(feature = "serves")]
pub mod serve;
pub mod stack;
pub mod stop;
mod stretch;

pub use arch::entry;
#[cfg(not(feature = "hardware"))]
use defmt_semihosting as _;

use crate::protocol::{BackendName, Exit};
pub use failure::Failure;
use memory::Ram;
pub use stretch::counted;

/// RTT's buffer. The micro:bit's learner needs nearly all of its RAM.
#[cfg(feature = "hardware")]
const LOG_BYTES: usize = if cfg!(feature = "microbit") { 64 } else { 1024 };

/// Guards the stack, lends `image` the RAM that no static uses, and ends the run with its result.
pub fn run(image: impl FnOnce(Ram<'static>) -> Result<(), Failure>) -> ! {
    arch::init();
    #[cfg(feature = "hardware")]
    rtt_target::rtt_init_defmt!(rtt_target::ChannelMode::NoBlockSkip, LOG_BYTES);
    match Ram::take().ok_or(Failure::OutOfMemory).and_then(image) {
        Ok(()) => stop::exit(Exit::Done),
        Err(failure) => {
            defmt::error!("{}", failure);
            stop::exit(Exit::Failed)
        }
    }
}

/// The board's best kernels, or the portable ones.
pub fn backend<N: mfld::Number>(scalar: bool) -> mfld::Backend<N> {
    if scalar {
        mfld::Backend::scalar()
    } else {
        mfld::Backend::best()
    }
}

/// A back end's name, as a reply holds it.
pub fn name_of<N: mfld::Number>(backend: mfld::Backend<N>) -> Result<BackendName, Failure> {
    backend.name().try_into().map_err(|_| Failure::Launcher)
}
