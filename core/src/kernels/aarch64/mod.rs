//! Loops for 64-bit Arm. They are compiled only for targets that have NEON, so nothing is asked at run time.

#![allow(unsafe_code)]

pub mod neon;

pub use neon::i16 as vector_loops;
