//! Where results, notes, progress and errors go.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::spelling::CommandLine;
use crate::error;
use crate::runtime::watch::Watcher;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Parses a program's arguments and runs its `main`, with its notes and its error on standard error.
/// `program` is what the user types to start it.
pub fn run<P: Parser>(
    program: &'static str,
    main: impl FnOnce(P, &CommandLine) -> Result<()>,
) -> ExitCode {
    status_of(program, std::env::args_os().collect(), main).into()
}

/// The same, for a program that is not Rust's to end. The first argument is its own name.
pub fn status_of<P: Parser>(
    program: &'static str,
    arguments: Vec<OsString>,
    main: impl FnOnce(P, &CommandLine) -> Result<()>,
) -> u8 {
    let (parsed, line) =
        CommandLine::parse(program, arguments).unwrap_or_else(|error| error.exit());
    let own = line.clone();
    error::on_note(move |note| tell("note", own.sentence(note)));
    _ = log::set_logger(&Notes).map(|()| log::set_max_level(log::LevelFilter::Info));
    let Err(error) = main(parsed, &line) else {
        return 0;
    };
    // A reader such as `head` has seen enough.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return 0;
    }
    tell("error", line.explain(&error));
    if INTERRUPTED.load(Ordering::Relaxed) {
        130
    } else {
        1
    }
}

fn tell(kind: &str, message: impl Display) {
    progress(format_args!("{kind}: {message}"));
}

/// A line on standard error. Unlike `eprintln!`, it lets the work go on when nobody reads it.
pub fn progress(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Prints a result. Unlike `println!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string(value)?)
}

struct Notes;

impl log::Log for Notes {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        ["host::", "firmware::"]
            .iter()
            .any(|ours| metadata.target().starts_with(ours))
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            tell("note", record.args());
        }
    }

    fn flush(&self) {}
}

/// A bar on standard error, which is drawn only on a terminal and clears itself.
#[derive(Default)]
pub struct Terminal(Mutex<Option<ProgressBar>>);

impl Terminal {
    /// From now on, Ctrl-C ends training after its current step, rather than the process.
    pub fn catching_ctrl_c() -> Result<Self> {
        ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
        Ok(Self::default())
    }

    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for Terminal {
    fn start(&self, title: &str, parts: u64) {
        let style =
            ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg} {eta} left");
        let bar = ProgressBar::new(parts).with_style(style.expect("the template is sound"));
        self.bar().replace(
            bar.with_prefix(title.to_owned())
                .with_finish(ProgressFinish::AndClear),
        );
    }

    fn advance(&self, done: u64, loss: Option<f64>) {
        let mut bar = self.bar();
        bar.take_if(|bar| bar.length() <= Some(done));
        if let Some(bar) = &*bar {
            bar.set_message(loss.map_or(String::new(), |loss| format!("loss {loss:.4}")));
            bar.set_position(done);
        }
    }

    fn should_stop(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
