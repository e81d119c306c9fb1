//! Number types, random streams, matrix views and lent memory.

mod accumulator;
mod arena;
mod arithmetic;
pub mod cholesky;
mod division;
pub mod float;
mod halving;
pub mod integer;
mod matrix;
mod random;
mod scaling;
mod soft_float;
pub mod twiddles;

pub use accumulator::*;
pub use arena::*;
pub use arithmetic::*;
pub use division::{divide, quotient};
pub use matrix::Matrix;
pub use random::*;
pub use scaling::*;
pub use soft_float::{SoftFloat, octaves};

/// Whether `$test` holds for each `$item` of a slice. It is `Iterator::all` for a `const fn`.
macro_rules! all {
    ($item:ident in $slice:expr => $test:expr) => {{
        let mut rest = $slice;
        while let [$item, tail @ ..] = rest
            && $test
        {
            rest = tail;
        }
        rest.is_empty()
    }};
}
pub(crate) use all;
