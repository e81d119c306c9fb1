//! How long work reports its progress, and learns that it should stop.

/// By default it does nothing, as `()` does.
pub trait Watcher: Sync {
    /// A piece of work with this many parts begins.
    fn start(&self, _title: &str, _parts: u64) {}

    /// So many of its parts are done. Training also gives its recent loss.
    fn advance(&self, _done: u64, _loss: Option<f64>) {}

    /// Training asks between its steps.
    fn should_stop(&self) -> bool {
        false
    }
}

impl Watcher for () {}

/// Shows nothing, but stops when another does.
pub struct Quiet<'a>(pub &'a dyn Watcher);

impl Watcher for Quiet<'_> {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }
}
