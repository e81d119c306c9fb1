//! A user's matrix A.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use nalgebra::DMatrix;

use super::record::fingerprint;
use crate::dataset::table;

/// The most rows of a matrix or rotation, whose cost is cubic in them.
pub const MAX_MATRIX_DIM: usize = 1024;
/// Past this, rounding the readings to `f32` would lose the signs.
const MAX_CONDITION: f64 = 1e6;

#[derive(Debug)]
pub struct Matrix {
    /// Row after row.
    pub entries: Vec<f32>,
    pub inverse: DMatrix<f64>,
    /// Follows the entries, whatever the file is called and however it spells them.
    pub name: String,
}

/// The matrices read so far, since every run of a sweep asks for its own.
#[derive(Debug, Default)]
pub struct Matrices(HashMap<PathBuf, Rc<Matrix>>);

impl Matrices {
    pub fn open(&mut self, path: &Path) -> Result<Rc<Matrix>> {
        if !self.0.contains_key(path) {
            self.0.insert(path.into(), Rc::new(Matrix::read(path)?));
        }
        Ok(Rc::clone(&self.0[path]))
    }
}

impl Matrix {
    fn read(path: &Path) -> Result<Self> {
        let (cells, dim) = table::read_numbers(path)?;
        let file = path.display();
        ensure!(
            dim > 0 && cells.len() == dim * dim,
            "{file} has {} rows of {dim} numbers; give a square matrix",
            cells.len() / dim.max(1)
        );
        ensure!(
            dim <= MAX_MATRIX_DIM,
            "{file} has {dim} rows, which is over the limit of {MAX_MATRIX_DIM}; give a smaller matrix"
        );
        if let Some(cell) = cells.iter().position(|cell| cell.is_nan()) {
            let (row, column) = (cell / dim + 1, cell % dim + 1);
            bail!("{file}, row {row}, column {column}: the cell is empty; write 0 for a zero");
        }

        let entries: Vec<f32> = cells.iter().map(|&cell| cell as f32).collect();
        let matrix = DMatrix::from_row_slice(dim, dim, &entries).map(f64::from);
        let size = largest_row_sum(&matrix);
        let inverse = (matrix.lu().try_inverse())
            .filter(|inverse| size * largest_row_sum(inverse) <= MAX_CONDITION)
            .with_context(|| {
                format!(
                    "{file} is singular or nearly so; give a matrix whose condition number is at most {MAX_CONDITION:e}"
                )
            })?;
        let bytes = entries.iter().flat_map(|entry| entry.to_le_bytes());
        Ok(Self {
            name: format!("file-{}", fingerprint(bytes)),
            entries,
            inverse,
        })
    }
}

fn largest_row_sum(matrix: &DMatrix<f64>) -> f64 {
    matrix.abs().column_sum().max()
}
