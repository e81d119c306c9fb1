//! The task of telling named classes apart.

mod classifier;
mod confusion;
mod file;
mod state;
mod work;
