//! Runs the host library without the GIL, and turns its errors into Python's.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use anyhow::Result;
use host::runtime::watch::Watcher;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::{notes, spelling};

/// How long Ctrl-C may wait to be noticed.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// A failure of the system keeps its kind of `OSError`. Anything else is wrong with what was given.
pub fn exception(error: anyhow::Error) -> PyErr {
    let message = host::error::reworded(&error, spelling::sentence);
    match error.downcast_ref::<io::Error>() {
        Some(cause) => io::Error::new(cause.kind(), message).into(),
        None => PyValueError::new_err(message),
    }
}

pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    notes::forward();
    py.detach(work).map_err(exception)
}

/// Rayon's global pool would take every core, and would be left without threads by a fork.
pub fn on_threads<T: Send>(
    threads: NonZeroUsize,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.get());
    pool.build()?.install(work)
}

struct Interruption(AtomicBool);

impl Watcher for Interruption {
    fn should_stop(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Python handles signals only on its main thread, so this one listens for them while others work.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    threads: NonZeroUsize,
    work: impl FnOnce(&dyn Watcher) -> Result<T> + Send,
) -> PyResult<T> {
    let (watcher, mut signal) = (&Interruption(AtomicBool::new(false)), Ok(()));
    let result = detached(py, || {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || _ = sender.send(on_threads(threads, || work(watcher))));
            loop {
                match receiver.recv_timeout(SIGNAL_PERIOD) {
                    Err(RecvTimeoutError::Timeout) if signal.is_ok() => {
                        signal = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                        watcher.0.store(signal.is_err(), Ordering::Relaxed);
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    ended => return ended?,
                }
            }
        })
    });
    signal.and(result)
}
