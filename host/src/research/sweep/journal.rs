//! The file that a running sweep adds to.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::results::{FORMAT, Place, Results, Row, cells, contents, to_csv};
use crate::error::{Parameter, Problem};
use crate::output::files;
use crate::output::text::printable;
use crate::research::parity::{Outcome, Setup};

/// The runs of a sweep.
pub struct Grid {
    pub setups: Vec<Setup>,
    /// The same for the same setups in the same order.
    pub name: String,
}

/// Equal for equal setups, and fit for a hash table.
pub fn key(setup: &Setup) -> Result<String> {
    Ok(serde_json::to_string(setup)?)
}

/// Each run reaches the disk as it ends, so a kill loses only the run in hand.
pub struct Journal {
    path: PathBuf,
    file: File,
    /// By their index in the grid.
    rows: BTreeMap<usize, Row>,
}

impl Journal {
    /// Takes up the rows that `path` holds, each of which must be a point of `grid`.
    pub fn open(path: &Path, grid: &Grid) -> Result<Self> {
        let file = lock(path)?;
        let stored = contents(path, &file)?;
        let mut indices = HashMap::new();
        for (index, setup) in grid.setups.iter().enumerate() {
            indices.insert(key(setup)?, index);
        }
        let mut rows = BTreeMap::new();
        for row in Results::parse(path, &stored)?.into_all_rows(path)? {
            let Some(&index) = indices.get(&key(&row.setup)?) else {
                let difference = difference(&row.setup, &grid.setups)?;
                bail!(
                    Problem::new(format!(
                        "{}, line {}: {difference}",
                        path.display(),
                        row.line
                    ))
                    .advise("give the options that made the file")
                    .advise_with("another", Parameter::Out)
                );
            };
            let place = place(grid, index);
            rows.entry(index).or_insert(Row { place, ..row });
        }

        // The grid may have grown, or the last row been cut short.
        let file = rewritten(path, file, &stored, &to_csv(rows.values(), true)?)?;
        Ok(Self {
            path: path.into(),
            file,
            rows,
        })
    }

    pub fn has(&self, index: usize) -> bool {
        self.rows.contains_key(&index)
    }

    pub fn add(&mut self, grid: &Grid, index: usize, outcome: Outcome) -> Result<()> {
        let row = Row {
            setup: grid.setups[index].clone(),
            outcome,
            place: place(grid, index),
            line: 0,
        };
        let bytes = to_csv([&row], self.rows.is_empty())?;
        (self.file.write_all(&bytes))
            .and_then(|()| self.file.sync_data())
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        self.rows.insert(index, row);
        Ok(())
    }
}

/// Opens the file to append to, and keeps other sweeps out of it.
pub fn lock(path: &Path) -> Result<File> {
    let file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path);
    let file = file.with_context(|| format!("cannot write {}", path.display()))?;
    // Some cluster file systems have no locks, and a sweep must still run there.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!(
            Problem::new(format!("another sweep is writing to {}", path.display()))
                .advise_with("give each shard its own", Parameter::Out)
        );
    }
    Ok(file)
}

/// The locked `file`, which holds `stored`, or its successor that holds `tidy`.
pub fn rewritten(path: &Path, file: File, stored: &[u8], tidy: &[u8]) -> Result<File> {
    if stored == tidy {
        return Ok(file);
    }
    drop(file);
    files::save(path, tidy)?;
    lock(path)
}

fn place(grid: &Grid, index: usize) -> Place {
    Place {
        grid: grid.name.clone(),
        run: index + 1,
        runs: grid.setups.len(),
        format: FORMAT,
    }
}

/// How `setup` differs from the nearest of `others`.
fn difference(setup: &Setup, others: &[Setup]) -> Result<String> {
    let own = cells(setup)?;
    let mut nearest: Option<Vec<String>> = None;
    for other in others {
        let other = cells(other)?;
        let differing = own.iter().filter(|(name, value)| other[*name] != **value);
        let differing: Vec<String> = differing
            .map(|(name, value)| format!("{name} = \"{}\"", printable(value)))
            .collect();
        if nearest.as_ref().is_none_or(|n| differing.len() < n.len()) {
            nearest = Some(differing);
        }
    }
    let columns = nearest.context("the grid is empty")?.join(" and ");
    Ok(format!("this grid has no such run with {columns}"))
}
