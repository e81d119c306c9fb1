//! A board that serves a learner to `mfld device` over its UART.
//!
//! Like the crate, it has two halves: `image` with the drivers in `chips`, and `launch`.

#[cfg(all(target_os = "none", feature = "serves"))]
mod ceilings;
#[cfg(all(target_os = "none", feature = "serves"))]
mod chips;
#[cfg(all(target_os = "none", feature = "serves"))]
pub mod image;
#[cfg(not(target_os = "none"))]
pub mod launch;

use mfld::field::{Plan, WindowShape};
use serde::{Deserialize, Serialize};

/// The size of a served learner. The launcher may change a board's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub channels: usize,
    pub particles: usize,
    pub classes: u16,
    pub examples: usize,
    pub batch: usize,
}

impl Size {
    /// For `i16` in 16 KiB.
    pub const MICROBIT: Self = Self {
        particles: 16,
        classes: 6,
        examples: 24,
        batch: 8,
        ..Self::VIRT
    };
    /// Its checkpoints lie in RAM too, since QEMU does not emulate the programming of its flash.
    pub const NETDUINOPLUS2: Self = Self {
        particles: 32,
        ..Self::VIRT
    };
    /// It takes the models that `mfld train` makes by default.
    pub const VIRT: Self = Self {
        channels: 6,
        particles: 64,
        classes: 8,
        examples: 64,
        batch: 16,
    };

    /// The window's length is left to the first recording or model that the board is given.
    pub const fn window(&self) -> WindowShape {
        WindowShape::new(self.channels, 0)
    }

    pub const fn plan(&self) -> Plan {
        Plan::for_windows(self.window())
            .with_particles(self.particles)
            .with_classes(self.classes)
            .with_examples(self.examples)
            .with_batch(self.batch)
    }
}

/// What the launcher asks of a serving image.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Job {
    Serve(Size),
    /// Answered by [`Ceilings`].
    Measure(Size),
}

/// A call whose cost is measured.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Push,
    Teach,
    Work,
    Predict,
    Forget,
    Save,
    Load,
}

/// The dearest instance of each [`Call`], with a full store of every class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ceilings {
    /// The cycle counter's advance, in the order of [`Call`].
    pub cycles: [u64; 7],
    /// Its advance over [`CALIBRATION_INSTRUCTIONS`](crate::protocol::Measured::CALIBRATION_INSTRUCTIONS).
    pub calibration_cycles: u64,
    /// The learner's and the server's memory, and the values that hold it.
    pub ram_bytes: usize,
    /// The deepest stack of any of the calls.
    pub stack_bytes: usize,
}
