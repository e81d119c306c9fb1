//! Train a two-layer neural network on a microcontroller: `no_std`, no allocator, no panics.
//!
//! The network is a cloud of particles, one for each hidden unit, and its output is their mean.
//! A step of mean-field Langevin dynamics moves every particle down the gradient and adds
//! Gaussian noise.
//!
//! ```
//! use mfld::{Arena, SampleBuffer, Settings, Shape, Trainer};
//!
//! const SHAPE: Shape = Shape::new(2, 32, 2); // inputs, particles, classes
//! // In firmware, both of these are zeroed statics.
//! let mut arena = Arena::<{ SHAPE.arena_words::<f32>() }>::new();
//! let mut buffer = SampleBuffer::<f32, 2, 4>::new();
//! for (reading, class) in [([0., 0.], 0), ([0., 9.], 1), ([9., 0.], 1), ([9., 9.], 0)] {
//!     buffer.push(&reading, class)?;
//! }
//!
//! let samples = buffer.samples();
//! let mut trainer = Trainer::new(SHAPE, Settings::for_rows(1000), &mut arena)?;
//! trainer.fit_scaler(&samples)?;
//! while !trainer.is_finished() {
//!     trainer.step(&samples)?; // Bounded work: feed the watchdog between steps.
//! }
//! assert_eq!(trainer.predict(&[0., 9.])?.class(), 1);
//! # Ok::<(), mfld::Error>(())
//! ```
//!
//! # Layers
//!
//! Data flows one way: readings → samples → scaler → trainer → model bytes.
//!
//! - **Memory.** A [`Shape`] says how large the network is, and so how large an [`Arena`] the
//!   caller lends. Rows of readings live in a [`SampleBuffer`], or are borrowed from flash as
//!   [`Samples`]. Two-valued readings take one bit each in a [`SignBuffer`] or as [`SignSamples`].
//! - **Numbers.** Everything is generic over a [`Number`]: `f32`, or `i16` for chips without an
//!   FPU, which gives the same bits on every target.
//! - **Training.** The [`Trainer`] fits a [`Scaling`] to each column, takes steps as its
//!   [`Settings`] say, and gives a [`Prediction`] at any time between them.
//! - **Kernels.** A [`Backend`] holds the few loops where the time goes. All `unsafe` is there.
//! - **Storage.** The [`model`] format is streamed in and out with no second copy in RAM.

#![no_std]
#![warn(missing_docs)]

mod arena;
mod backend;
#[cfg(feature = "conformance")]
pub mod conformance;
mod error;
pub mod field;
pub mod frozen;
mod matrix;
pub mod model;
mod number;
pub mod parity;
mod prediction;
mod random;
mod real;
mod samples;
mod scaler;
mod settings;
mod shape;
mod signs;
pub mod strip;
mod trainer;
pub mod transform;

pub use arena::Arena;
pub use backend::Backend;
pub use error::{Error, Quantity};
pub use number::{Number, NumberKind};
pub use prediction::{Loss, Prediction};
pub use samples::{Dataset, MAX_READING, SampleBuffer, Samples};
pub use scaler::Scaling;
pub use settings::{Settings, StepSchedule};
pub use shape::{Neuron, Shape};
pub use signs::{SignBuffer, SignSamples};
pub use trainer::Trainer;
