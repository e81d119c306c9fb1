//! Records in a ring of flash, of which the newest is always a whole model.
//!
//! A record starts on the page after the last one, and its seal is written last. It counts only if its seal and
//! its model both have the right checksum. So whenever power fails, the newest whole model is the old one or the
//! new one, and there is nothing to repair. Records go round the whole region, which levels its wear.
//!
//! `table` makes every such decision, and touches no flash. `store` carries them out on a flash that
//! blocks, for the checkpoints and for the factory model alike, and `asynchronous` on one that is awaited.

#[cfg(feature = "async")]
mod asynchronous;
mod blocking;
mod factory;
mod seal;
mod store;
mod table;

#[cfg(feature = "async")]
pub use asynchronous::AsyncCheckpoints;
pub use blocking::Checkpoints;
pub use table::Slots;
