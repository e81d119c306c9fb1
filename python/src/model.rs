//! A model file, and what it answers.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use host::dataset::class_position;
use host::dataset::{Array, Rows, given_names};
use host::export::{Format, Target, arduino, export};
use host::model::ModelFile;
use host::output::files::{self, Kind};
use host::runtime::threads::ROWS_PER_THREAD;
use host::{evaluate, with_number};
use mfld::Number;
use numpy::ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::examples::{self, Examples};
use crate::options::choice;
use crate::work::{self, exception};

#[pyclass(frozen, module = "mfld._native")]
pub struct Model(pub ModelFile);

type Strangeness<'py> = Bound<'py, PyArray1<f32>>;
type Answers<'py> = (
    Bound<'py, PyArray1<u8>>,
    Bound<'py, PyArray2<f32>>,
    Strangeness<'py>,
);

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(data: &[u8]) -> PyResult<Self> {
        ModelFile::from_bytes(data).map(Self).map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        let bytes = self.0.to_bytes().map_err(exception)?;
        Ok((py.get_type::<Self>(), (bytes,)))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        work::detached(py, || ModelFile::open(&path)).map(Self)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work::detached(py, || {
            files::check_target(&path, Kind::Model, force, [])?;
            self.0.save(&path).map(drop)
        })
    }

    fn export(&self, py: Python<'_>, path: PathBuf, format: &str, force: bool) -> PyResult<()> {
        work::detached(
            py,
            || with_number!(self.0.number, N => self.write::<N>(&path, format, force)),
        )
    }

    #[getter]
    fn task(&self) -> &'static str {
        self.0.task_kind().name()
    }

    #[getter]
    fn number(&self) -> &'static str {
        self.0.number.name()
    }

    #[getter]
    fn particles(&self) -> usize {
        self.0.shape().particles
    }

    /// The names of the classes, or of a regressor's outputs.
    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    /// The number of columns or channels.
    #[getter]
    fn columns(&self) -> usize {
        self.0.description.row().0.len()
    }

    #[getter]
    fn column_names(&self) -> Option<Vec<&str>> {
        given_names(self.0.description.row().0)
    }

    /// The families of features, for a model of windows.
    #[getter]
    fn features(&self) -> Option<Vec<&'static str>> {
        let families = self.0.description.windowing.as_ref()?.shape.families();
        Some(families.iter().map(|family| family.name()).collect())
    }

    /// Where a class is among the model's, however it is spelled.
    fn position(&self, name: &str) -> Option<usize> {
        class_position(self.0.classes(), name)
    }

    /// Each example's likeliest class, its probability of each class, and its strangeness.
    fn classify<'py>(&self, x: Examples<'py>, threads: NonZeroUsize) -> PyResult<Answers<'py>> {
        let (py, array, classes) = (x.py(), examples::copied(&x)?, self.0.classes().len());
        let (nearest, probabilities, strangeness) = work::detached(py, || {
            let answers = with_number!(self.0.number, N => {
                self.ask::<N, _>(array, threads, |model, rows| evaluate::answers(model, rows, true))?
            });
            let nearest: Vec<u8> = answers.iter().map(|own| own.0.best).collect();
            let strangeness: Vec<f32> = answers.iter().map(|own| own.0.strangeness).collect();
            let each = answers.into_iter().flat_map(|own| own.1).collect();
            let probabilities = Array2::from_shape_vec((nearest.len(), classes), each)?;
            Ok((nearest, probabilities, strangeness))
        })?;
        Ok((
            nearest.into_pyarray(py),
            probabilities.into_pyarray(py),
            strangeness.into_pyarray(py),
        ))
    }

    /// Examples × outputs × (value, low, high), and each example's strangeness.
    fn estimate<'py>(
        &self,
        x: Examples<'py>,
        threads: NonZeroUsize,
    ) -> PyResult<(Bound<'py, PyArray3<f32>>, Strangeness<'py>)> {
        let (py, array) = (x.py(), examples::copied(&x)?);
        let (estimates, strangeness) = work::detached(py, || {
            let answers = with_number!(self.0.number, N => {
                self.ask::<N, _>(array, threads, evaluate::estimate)?
            });
            let each = answers.iter().flat_map(|(estimates, _)| estimates);
            let numbers = each.flat_map(|own| [own.value, own.low, own.high]);
            let shape = (answers.len(), self.0.outputs.len(), 3);
            let strangeness: Vec<f32> = answers.iter().map(|answer| answer.1).collect();
            Ok((
                Array3::from_shape_vec(shape, numbers.collect())?,
                strangeness,
            ))
        })?;
        Ok((estimates.into_pyarray(py), strangeness.into_pyarray(py)))
    }
}

impl Model {
    /// What `ask` makes of the model's rows for `array`.
    fn ask<N: Number, T: Send>(
        &self,
        array: Array,
        threads: NonZeroUsize,
        ask: fn(&ModelFile, &Rows<N>) -> Result<T>,
    ) -> Result<T> {
        let data = array.for_model(&self.0.description)?;
        let work = || ask(&self.0, &self.0.rows(&data)?);
        // A few rows of a table stay on this thread, and starting others would cost more than they do.
        match self.0.description.windowing.is_some() || data.labels().len() > ROWS_PER_THREAD {
            true => work::on_threads(threads, work),
            false => work(),
        }
    }

    fn write<N: Target>(&self, path: &Path, format: &str, force: bool) -> Result<()> {
        let formats = [
            ("c", Some(Format::C)),
            ("rust", Some(Format::Rust)),
            ("onnx", Some(Format::Onnx)),
            ("arduino", None),
        ];
        let Some(format) = choice("format", format, &formats)? else {
            return arduino::files::<N>(&self.0, path, arduino::rate(&self.0, None)?, None)?
                .write(path, force);
        };
        files::check_target(path, Kind::Export, force, [])?;
        files::save(path, &export::<N>(&self.0, format, path)?)
    }
}
