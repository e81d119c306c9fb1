//! NumPy's arrays as the host library's.

use host::dataset::Array;
use numpy::PyReadonlyArrayDyn;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::work::exception;

/// Examples × columns, or examples × channels × rows, in any order in memory.
pub type Examples<'py> = PyReadonlyArrayDyn<'py, f64>;

/// A copy, since other threads may change the original once the GIL is released.
pub fn copied(examples: &Examples<'_>) -> PyResult<Array> {
    let mut view = examples.as_array();
    let (columns, window) = match *view.shape() {
        [_, columns] => (columns, None),
        [_, channels, rows] => {
            view.swap_axes(1, 2);
            (channels, Some(rows))
        }
        ref shape => {
            return Err(PyValueError::new_err(format!(
                "X must be examples × columns, or examples × channels × rows, and its shape is {shape:?}"
            )));
        }
    };
    let (values, _) = view
        .as_standard_layout()
        .into_owned()
        .into_raw_vec_and_offset();
    Array::new(values, columns, window).map_err(exception)
}
