//! `mfld sweep merge`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::command::terminal;
use crate::output::files;
use crate::research::sweep::lock;
use crate::research::sweep::results::{Results, Row, to_csv};

#[derive(clap::Args)]
pub struct Args {
    /// The shards' files
    #[arg(required = true, value_name = "SHARD.csv")]
    shards: Vec<PathBuf>,
    /// Where to write all runs; any that it already holds are kept
    #[arg(long, short, value_name = "FILE.csv")]
    out: PathBuf,
    /// Merge even if some runs are missing
    #[arg(long)]
    partial: bool,
}

pub fn run(args: &Args) -> Result<()> {
    files::check_writable(&args.out)?;
    let mut found: Vec<(&Path, Row)> = Vec::new();
    for path in &args.shards {
        let rows = Results::read(path)?.rows;
        found.extend(rows.into_iter().map(|row| (path.as_path(), row)));
    }
    if args.out.exists() {
        lock(&args.out)?;
        let rows = Results::read(&args.out)?.into_all_rows(&args.out)?;
        found.extend(rows.into_iter().map(|row| (args.out.as_path(), row)));
    }

    let (first_path, first) = found.first().context("the shards hold no runs yet")?;
    let mut rows = BTreeMap::new();
    for (path, row) in &found {
        let kept: &Row = rows.entry(row.place.run).or_insert(row);
        ensure!(
            row.place.grid == first.place.grid && row.setup == kept.setup,
            "{}, line {}: this run is from another grid than {}; merge only the shards of one sweep, into a file of their own",
            path.display(),
            row.line,
            first_path.display()
        );
    }
    let (count, runs) = (rows.len(), first.place.runs);
    ensure!(
        count >= runs || args.partial,
        "the shards hold {count} of {runs} runs; finish them and name them all, or give --partial"
    );
    files::save(&args.out, &to_csv(rows.into_values(), true)?)?;
    terminal::print(&format!("{}: {count} of {runs} runs", args.out.display()))
}
