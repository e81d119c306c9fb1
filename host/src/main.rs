//! The `mfld` command.

use std::process::ExitCode;

use host::command::{Cli, terminal};

fn main() -> ExitCode {
    terminal::run("mfld", Cli::run)
}
