//! `mfld sweep`: a grid of parity experiments.
//!
//! The options make a `grid`. Other programs spread its shards over machines; `merge` joins them,
//! and `chart` draws. `table` searches for thresholds instead of running a grid.

mod boundary;
mod chart;
mod grid;
mod merge;
mod table;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::HumanDuration;

use super::experiment::{Compute, DEFAULTS, refuse_unused};
use super::spelling::CommandLine;
use super::terminal;
use crate::output::files;
use crate::research::parity::{Method, Setup};
use crate::research::sweep::Journal;
use grid::{Lists, Points};

const LISTS: &str = "Each option of the problem, learner and dynamics takes a list, such as \
    --kappa 2,3,4 or --seed 1..5 (five seeds), and every combination is run. Repeat --support or \
    --matrix to give several.";

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(after_help = format!("{LISTS}\n\n{DEFAULTS}"))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Where to add a row for each run; the runs that it already holds are not repeated
    #[arg(long, short, value_name = "FILE.csv", required = true)]
    out: Option<PathBuf>,
    /// Run only part I of N, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    lists: Lists,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Join the shards of a sweep into one file
    Merge(merge::Args),
    /// Draw a sweep's results as curves or as a heat map
    Plot(chart::Args),
    /// Find the fewest rows and units with which each method reaches 90%, and how they grow with D
    Table(table::Args),
}

/// Every `count`-th run from `first` on.
#[derive(Clone, Copy, Debug)]
struct Shard {
    first: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self {
                first: number.parse::<usize>().ok()?.checked_sub(1)?,
                count: count.parse().ok()?,
            })
        });
        shard
            .filter(|shard| shard.first < shard.count)
            .ok_or("give I/N, with I from 1 to N")
    }
}

pub fn run(args: &Args, line: &CommandLine) -> Result<()> {
    match &args.command {
        Some(Command::Merge(args)) => merge::run(args),
        Some(Command::Plot(args)) => chart::run(args),
        Some(Command::Table(args)) => table::run(args),
        None => sweep(args, args.out.as_deref().context("give --out")?, line),
    }
}

fn sweep(args: &Args, out: &Path, line: &CommandLine) -> Result<()> {
    let mut points = Points::new(&args.lists)?;
    refuse_unused(line, &points.grid.setups)?;
    files::check_writable(out)?;
    let mut journal = Journal::open(out, &points.grid)?;
    let own = (args.shard.first..points.grid.setups.len()).step_by(args.shard.count);
    let total = own.len();
    let left: Vec<usize> = own.filter(|&index| !journal.has(index)).collect();
    let earlier = total - left.len();

    let all_work: f64 = left
        .iter()
        .map(|&index| work(&points.grid.setups[index]))
        .sum();
    let (start, mut work_done, mut time_left) = (Instant::now(), 0.0, String::new());
    for (number, &index) in (earlier + 1..).zip(&left) {
        let title = format!("run {number} of {total}{time_left}");
        // A batch job's log cannot show a bar.
        if !io::stderr().is_terminal() {
            terminal::progress(&title);
        }
        let outcome = args.compute.run(&points.experiment(index)?, &title)?;
        journal.add(&points.grid, index, outcome)?;
        work_done += work(&points.grid.setups[index]);
        let time = start
            .elapsed()
            .mul_f64((all_work / work_done - 1.0).max(0.0));
        time_left = format!(", about {} to go", HumanDuration(time));
    }
    terminal::print(&format!(
        "{}: {total} runs, of which {earlier} were there already",
        out.display()
    ))
}

/// Roughly the multiply-adds of a run, since runs differ too much for their count to tell the time.
fn work(setup: &Setup) -> f64 {
    /// A coordinate's noise costs about as much as this many rows.
    const NOISE_ROWS: f64 = 100.0;
    /// Factoring in `f64` is about this much slower than the trainer's kernels.
    const KERNEL_COST: f64 = 10.0;
    let [dim, rows, test_rows] = [setup.dim, setup.samples, setup.test_samples].map(|n| n as f64);
    match (setup.particles, setup.steps) {
        (Some(units), Some(steps)) if setup.method == Method::RandomFeatures => {
            (units as f64).powi(2) * (rows + f64::from(steps))
        }
        (Some(units), None) => units as f64 * dim * (rows + test_rows),
        (Some(particles), Some(steps)) => {
            let batch = setup.batch.map_or(rows, |batch| batch as f64);
            particles as f64 * dim * (f64::from(steps) * (batch + NOISE_ROWS) + test_rows)
        }
        (None, _) => KERNEL_COST * rows * (rows * rows + dim * (rows + test_rows)),
    }
}
