//! Writing without harm: a file is replaced whole or not at all, and users' text stays text.

pub mod files;
pub mod folder;
pub mod text;
