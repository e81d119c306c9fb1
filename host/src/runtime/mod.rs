//! What the PC lends to long work: memory, threads, and a watcher that shows progress and can stop it.

pub mod memory;
pub mod threads;
pub mod watch;
