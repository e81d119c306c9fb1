//! The PC's side of mfld: users' files, training, exports and boards, as a library that knows nothing
//! of options or terminals. What a user should be told goes to the `log` crate.
//!
//! Each module imports only from those before it here:
//!
//! | Module | Job |
//! |---|---|
//! | [`error`] | Errors and notes that name their parameters, for the caller to spell |
//! | [`output`], [`plot`] | Files, users' text and charts, safely written |
//! | [`runtime`] | Memory, threads and progress for long work |
//! | [`boards`] | The one table of boards, and what a model costs on one |
//! | [`read`] | The bytes of users' files as rows, with a module for each format |
//! | [`dataset`] | Those rows as examples, with their classes and groups |
//! | [`model`] | A model file as plain data, which is read and written back whole |
//! | [`evaluate`] | How well a model answers, and what it finds in a stream |
//! | [`fit`] | Splits, transforms and training |
//! | [`export`] | A model as C, Rust or ONNX |
//! | [`device`] | Teaching a learner, on a board or here |
//! | [`research`] | Parities, sweeps and the f64 reference. It reads no user's data |
//! | `command` | The `mfld` command, behind the default feature of that name |

// These panic when their reader has gone, and would lose the work.
#![deny(clippy::print_stderr, clippy::print_stdout)]

pub mod boards;
#[cfg(feature = "command")]
pub mod command;
pub mod dataset;
pub mod device;
pub mod error;
pub mod evaluate;
pub mod export;
pub mod fit;
pub mod model;
pub mod output;
pub mod plot;
pub mod read;
pub mod research;
pub mod runtime;

/// Evaluates `$body` with `$number` standing for the type that `$kind` names.
#[macro_export]
macro_rules! with_number {
    ($kind:expr, $number:ident => $body:expr) => {
        match $kind {
            mfld::NumberKind::F32 => {
                type $number = f32;
                $body
            }
            mfld::NumberKind::I16 => {
                type $number = i16;
                $body
            }
        }
    };
}
