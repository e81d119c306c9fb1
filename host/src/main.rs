//! The `mfld` command.

use std::process::ExitCode;

use clap::Parser;
use host::command::{Cli, terminal};

fn main() -> ExitCode {
    terminal::run("mfld", || Cli::parse().run())
}
