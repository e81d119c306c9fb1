//! The options of `mfld device`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use crate::command::options::{Force, Reading};
use crate::command::teach::LessonArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long, short, global = true)]
    pub(super) port: Option<String>,
    /// The line's speed
    #[arg(long, global = true, default_value_t = 115_200)]
    pub(super) baud: u32,
    /// For a board that serves a gauge: the regressor that was pushed, which names its columns
    #[arg(global = true, value_name = "FILE", id = "names", long = "model")]
    pub(super) model: Option<PathBuf>,
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show what the board is and knows
    Info {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Give the board examples, of new classes or known ones
    Teach(LessonArgs),
    /// Have the board learn what it was taught, going on from where it stopped
    Train {
        /// Write a checkpoint after this many steps
        #[arg(long, value_name = "STEPS", default_value = "500")]
        save_every: NonZeroU32,
    },
    /// Have the board classify a recording; the label is empty for "none of these"
    Predict {
        /// A recording, or - for standard input
        data: PathBuf,
        /// Have it follow the recording as a stream, and print start,end,label,probability for each event
        #[arg(long, conflicts_with = "window")]
        events: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Copy the board's model to a file
    Pull {
        model: PathBuf,
        #[command(flatten)]
        force: Force,
    },
    /// Replace the board's model by one from `mfld train` or `pull`
    Push {
        model: PathBuf,
        /// Make it the factory model, though a learner made it. One from `mfld train` always is
        #[arg(long)]
        factory: bool,
    },
    /// Go back to the factory model that was last pushed; `undo` takes that back
    Reset,
    /// Drop a class and its examples
    Forget { class: String },
    /// Take back the last teach, forget, push or reset, with any training since
    Undo,
    /// Drop all that the board has learned, and every checkpoint. A factory model stays
    Erase {
        /// Confirm, since this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}
