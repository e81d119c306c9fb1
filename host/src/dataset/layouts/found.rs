//! Recordings that are read, and are yet to get their classes.

use crate::dataset::folder::Entry;
use crate::dataset::pattern::Said;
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

/// A recording, and where it lies within DATA.
pub struct Found {
    pub recording: Recording,
    /// The folders that lead to it, and then its own name without an ending.
    pub path: Vec<String>,
    /// The path of its file, or of its first.
    pub shown: String,
    /// What the user's pattern makes of that.
    pub said: Said,
}

impl Found {
    pub fn new(entry: Entry, recording: Recording) -> Self {
        Self {
            recording,
            path: entry.path,
            shown: entry.shown,
            said: entry.said,
        }
    }

    /// Its own name.
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}
