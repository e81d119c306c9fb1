//! From the rows of files to a data set: its inputs, classes and groups, in the numbers that a model takes.
//!
//! In a [`table`] each row is an example. [`layouts`] finds the recordings of a folder and their classes,
//! and [`recordings`] cuts them into the examples that they mark. [`Array`] takes numbers that come from
//! no file. Where nothing marks the examples, `fit::windows` chooses them.

mod array;
mod classes;
mod codes;
mod description;
pub(crate) mod folder;
pub mod following;
mod giveaway;
mod groups;
pub mod layouts;
mod pattern;
pub mod recordings;
mod rows;
mod schema;
pub mod synthetic;
pub mod table;
mod targets;
pub mod units;
mod values;
pub(crate) mod windowing;

pub use array::{Array, Facts, given_names};
pub use classes::{key as class_key, position as class_position};
pub(crate) use description::check_suits_table;
pub use description::{Data, Description, part};
pub use folder::Parts;
pub use groups::Groups;
pub use layouts::Labels;
pub use recordings::{Log, Recordings, Span};
pub use rows::Rows;
pub use schema::{Column, Schema};
pub use table::Table;
pub use targets::Targets;
pub use values::Valued;
pub use windowing::{Windowing, features};

pub(crate) use crate::read::heading::positional_name;
pub use crate::read::options::{ClassBy, Decimal, Header, Logs, ReadOptions, TaskKind};
