//! `mfld record`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::{options, terminal};
use crate::device::{ClassFile, Recorder};
use crate::output::text::{counted, listed};

#[derive(clap::Args)]
pub struct Args {
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long, short)]
    port: String,
    /// The line's speed
    #[arg(long, default_value_t = 115_200)]
    baud: u32,
    /// What the examples are of
    #[arg(long, value_name = "NAME")]
    class: String,
    /// Rows in each example
    #[arg(long, default_value = "128")]
    rows: NonZeroUsize,
    /// Examples to record
    #[arg(long, default_value = "10")]
    count: NonZeroUsize,
    /// The time to get ready for each
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    pause: Duration,
    /// The rows that the board sends in a second [default: as many as are counted]
    #[arg(long, value_name = "HZ", value_parser = options::rate)]
    rate: Option<f32>,
    /// The folder to train on. The examples are added to NAME.csv there
    #[arg(long, short, value_name = "FOLDER")]
    out: PathBuf,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: &Args) -> Result<()> {
    let mut file = ClassFile::open(&args.out, &args.class)?;
    let mut recorder = Recorder::open(&args.port, args.baud)?;
    file.expect(&recorder.channels)?;
    let rate = args
        .rate
        .map_or_else(|| recorder.rate(), |rate| Ok(rate.into()))?;
    log::info!(
        "the board sends {}, {rate} times a second",
        listed(&recorder.channels)
    );
    for number in 1..=args.count.get() {
        log::info!("get ready for example {number} of {}", args.count);
        recorder.skip(args.pause)?;
        log::info!("go");
        file.add(&recorder.example(args.rows.get())?, rate)?;
    }
    let examples = counted(args.count.get(), "example");
    terminal::print(&format!("added {examples} to {}", file.path.display()))
}
