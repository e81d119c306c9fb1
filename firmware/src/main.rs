//! `cargo run -p firmware`: builds an image and runs it on an emulated board.

use std::process::ExitCode;

use firmware::launcher::Cli;

fn main() -> ExitCode {
    host::command::terminal::run("cargo run -p firmware --", |cli: Cli, _| cli.run())
}
