//! The kernels in safe, portable code: the fallback, and the definition of what each computes.
//!
//! They are free functions, so that a back end can borrow one without linking the rest.

pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod lookup;
pub(crate) mod tables;

use crate::backend::Row;
use crate::number::Arithmetic;

pub(crate) struct Scalar;

pub(crate) fn scale<N: Arithmetic>(columns: &[N::Column], readings: &[N], out: &mut [N]) {
    for ((out, column), &reading) in out.iter_mut().zip(columns).zip(readings) {
        *out = N::scale(column, reading);
    }
}

/// Calls `each` with every activation, head and their score, as far as `scores` has whole rows.
#[inline(always)]
pub(crate) fn for_each_score<N>(
    heads: &[Row<N>],
    activations: &[Row<N>],
    mut scores: &mut [N],
    mut each: impl FnMut(&Row<N>, &Row<N>, &mut N),
) {
    for activation in activations {
        let Some(row) = scores.split_off_mut(..heads.len()) else {
            return;
        };
        row.iter_mut()
            .zip(heads)
            .for_each(|(score, head)| each(activation, head, score));
    }
}
