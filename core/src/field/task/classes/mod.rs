//! The task of telling named classes apart.

mod classifier;
mod file;
mod state;
mod work;
