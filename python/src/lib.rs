//! `mfld._native`: the host library, as the estimators in `../mfld` call it.

mod examples;
mod fit;
mod model;
mod notes;
mod options;
mod spelling;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use host::command::{Cli, terminal};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::fit::{fit_classifier, fit_detector, fit_regressor, keep_learning};
    #[pymodule_export]
    use crate::model::Model;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `mfld` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| terminal::status_of("mfld", arguments, Cli::run))
    }
}
