//! The host library's notes, as records of Python's logger `mfld`.

use pyo3::prelude::*;

use crate::spelling;

struct Notes;

/// Not done on import, since the command prints its notes itself.
pub fn forward() {
    host::error::on_note(|note| tell(spelling::sentence(note)));
    _ = log::set_logger(&Notes).map(|()| log::set_max_level(log::LevelFilter::Info));
}

impl log::Log for Notes {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("host::")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            tell(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// A note that cannot be delivered is no reason to stop.
fn tell(note: String) {
    _ = Python::try_attach(|py| -> PyResult<()> {
        let logger = py.import("logging")?.call_method1("getLogger", ("mfld",))?;
        logger.call_method1("info", (note,))?;
        Ok(())
    });
}
