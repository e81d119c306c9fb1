//! The families of features against their definitions, and streams against known events.

mod families;
mod reference;
mod stream;
mod words;
