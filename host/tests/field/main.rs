//! Learning in the field: windows, the learner, checkpoints, the wire and their commands.

mod asynchronous;
#[cfg(unix)]
mod blank;
mod checkpoints;
mod detector;
#[cfg(unix)]
mod device;
mod factory;
mod few;
mod flash;
#[expect(dead_code, reason = "the command's own tests use the rest")]
#[path = "../command/support.rs"]
mod folder;
mod format;
mod gauge;
mod learner;
mod life;
#[cfg(unix)]
mod mistakes;
#[cfg(unix)]
mod record;
mod recordings;
#[cfg(unix)]
mod ring;
mod room;
mod support;
mod tasks;
mod uart;
mod undo;
mod version_1;
mod version_2;
mod window;
mod wire;
mod work;

const MFLD: &str = env!("CARGO_BIN_EXE_mfld");
