//! The runs of a search, in a sweep's format. Unlike a grid's, they are not known beforehand.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::error::{Parameter, Problem};
use crate::research::parity::{Outcome, Setup};
use crate::research::sweep::results::{FORMAT, Place, Results, Row, contents, to_csv};
use crate::research::sweep::{key, lock, rewritten};

/// Stands in the `grid` column.
const NAME: &str = "table";

pub struct Ledger {
    path: PathBuf,
    file: File,
    accuracies: HashMap<String, f64>,
}

impl Ledger {
    pub fn open(path: &Path) -> Result<Self> {
        let file = lock(path)?;
        let stored = contents(path, &file)?;
        let rows = Results::parse(path, &stored)?.into_all_rows(path)?;
        ensure!(
            rows.iter().all(|row| row.place.grid == NAME),
            Problem::new(format!("{} holds the runs of a grid", path.display()))
                .advise_with("give another", Parameter::Out)
        );
        let entry = |row: &Row| Ok((key(&row.setup)?, row.outcome.test_accuracy));
        Ok(Self {
            path: path.into(),
            file: rewritten(path, file, &stored, &to_csv(&rows, true)?)?,
            accuracies: rows.iter().map(entry).collect::<Result<_>>()?,
        })
    }

    /// The test accuracy that the file has for `setup`, or else that of `run`, which is added to it.
    pub fn accuracy(&mut self, setup: Setup, run: impl FnOnce() -> Result<Outcome>) -> Result<f64> {
        let key = key(&setup)?;
        if let Some(&accuracy) = self.accuracies.get(&key) {
            return Ok(accuracy);
        }
        let count = self.accuracies.len() + 1;
        let row = Row {
            setup,
            outcome: run()?,
            place: Place {
                grid: NAME.into(),
                run: count,
                runs: count,
                format: FORMAT,
            },
            line: 0,
        };
        (self.file.write_all(&to_csv([&row], count == 1)?))
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        self.accuracies.insert(key, row.outcome.test_accuracy);
        Ok(row.outcome.test_accuracy)
    }
}
