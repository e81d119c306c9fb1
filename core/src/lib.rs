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
//! # One way through
//!
//! ```text
//! values → units → features → scaler, transform → network → priors, strangeness → answer
//!          └─────────────────────────── Model ────────────────────────────────┘
//! ```
//!
//! A [`Model`] is a read-only view of those stages, which may lie in flash. A [`Trainer`] or a
//! [`Learner`](field::Learner) owns one and changes it, and everything else only asks it. All is
//! generic over a [`Number`]: `f32`, or `i16`, which needs no FPU and gives the same bits everywhere.
//!
//! Each layer imports only from those above it:
//!
//! | Layer | Job | Add here |
//! |---|---|---|
//! | `math` | Arithmetic, random streams, the [`Arena`] that the caller lends | |
//! | `kernels` | A [`Backend`]'s few loops, where the time goes and all `unsafe` is | A back end: a folder |
//! | `signal` | A [`Window`](field::Window) of readings as features, and a [`Stream`](field::Stream)'s events | A feature family: a file |
//! | `network` | The [`Shape`], the one forward pass, and its heads | A loss: `head.rs` |
//! | `pipeline` | Units, each column's [`Scaling`], priors and strangeness | |
//! | [`model`] | The [`Model`], its [`Answer`], and the only reader and writer of its file | A section: `sections.rs` |
//! | `train` | [`Samples`], [`SignSamples`], the [`Trainer`]'s step and the [`transform`] | |
//! | [`field`] | The learner, its checkpoints and its serial protocol | |
//!
//! [`parity`] draws the papers' problems. A layout of users' files goes in `host/src/dataset/`, and a
//! board in `host/src/boards/table.rs`.

#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "c")]
#[doc(hidden)]
pub mod c;
mod error;
pub mod field;
mod kernels;
mod math;
pub mod model;
mod network;
pub mod parity;
mod pipeline;
mod signal;
mod train;

pub use error::{Error, Quantity};
#[cfg(feature = "conformance")]
pub use kernels::conformance;
pub use kernels::{Backend, Number, assume_riscv_vectors};
pub use math::{Arena, MAX_READING, NumberKind, Scaling};
pub use model::{Answer, Estimates, Model, Prediction};
pub use network::{Loss, Neuron, Sampling, Settings, Shape, StepSchedule, strip};
pub use pipeline::{Estimate, Output};
pub use train::{
    Dataset, SampleBuffer, Samples, SignBuffer, SignSamples, SoftSamples, Trainer, ValueSamples,
    transform,
};
