//! From a file's bytes to its rows, with a module for each format. Nothing here knows of classes.
//!
//! Bytes become text (`text`). Text and workbooks become a grid of cells (`delimited`, `plotter`,
//! `workbook`), in which `sheet` finds the header (`layout`) and the rows of data (`body`).
//! `wav` and `edge_impulse` hold only readings, so each gives a `Recording` at once.

mod body;
mod damage;
mod delimited;
pub(crate) mod edge_impulse;
pub(crate) mod foreign;
pub(crate) mod grid;
pub(crate) mod heading;
pub(crate) mod layout;
pub mod limits;
pub(crate) mod names;
pub(crate) mod number;
pub mod options;
pub(crate) mod plotter;
pub(crate) mod rate;
pub(crate) mod recording;
pub(crate) mod sheet;
pub(crate) mod text;
pub(crate) mod wav;
mod workbook;
