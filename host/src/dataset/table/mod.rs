//! What each column of a sheet is for: a label, a group, a clock, an input or nothing.

pub(crate) mod clock;
pub(crate) mod columns;
mod doubts;
pub(crate) mod groups;
pub(crate) mod ids;
mod indicators;
pub(crate) mod labels;
pub(crate) mod one_hot;
mod quantities;
mod reading;
pub(crate) mod rows;
mod source;

pub use reading::{
    looks_like_a_log, read_extending, read_labelled, read_numbers, read_quantities, read_training,
    read_unlabelled,
};
pub use rows::Table;
pub use source::is_folder_of_tables;
