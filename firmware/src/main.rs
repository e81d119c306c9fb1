//! `cargo run -p firmware`: builds an image and runs it on an emulated board.

use std::process::ExitCode;

use clap::Parser;
use firmware::launcher::Cli;

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
