//! The host side of mfld.

pub mod plot;
pub mod reference;
pub mod table;
