//! A model file, and what it answers.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use host::dataset::class_position;
use host::dataset::{Array, Rows, given_names};
use host::export::{Format, Target, arduino, export};
use host::model::ModelFile;
use host::output::files::{self, Kind};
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
        let (mut nearest, mut each, mut strangeness) = (Vec::new(), Vec::new(), Vec::new());
        let probabilities = work::detached(py, || {
            with_number!(self.0.number, N => {
                let rows = self.rows::<N>(array, threads)?;
                evaluate::answer(&self.0.model(&mut Vec::new())?, &rows, |_, prediction| {
                    let answer = prediction.answer();
                    nearest.push(answer.best);
                    strangeness.push(answer.strangeness);
                    each.extend((0..=u8::MAX).take(classes).map(|own| prediction.probability(own)));
                })?
            });
            Ok(Array2::from_shape_vec((nearest.len(), classes), each)?)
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
                evaluate::estimate(&self.0, &self.rows::<N>(array, threads)?)?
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
    fn rows<N: Number>(&self, array: Array, threads: NonZeroUsize) -> Result<Rows<N>> {
        let description = &self.0.description;
        let data = array.for_model(description)?;
        match description.windowing {
            Some(_) => work::on_threads(threads, || self.0.rows(&data)),
            None => self.0.rows(&data),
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
