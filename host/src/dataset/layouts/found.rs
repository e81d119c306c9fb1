//! Recordings that are read, and are yet to get their classes.

use crate::read::recording::Recording;

/// What the classes in DATA may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels<'a> {
    /// It needs none.
    Unread,
    /// They must be the model's.
    Known,
    /// New ones join the model's.
    Growing,
    /// They are all this one, which may be new.
    All(&'a str),
}

/// A recording, and the names that lead to it within DATA. The last is its own, without an ending.
pub struct Found {
    pub recording: Recording,
    pub path: Vec<String>,
}
