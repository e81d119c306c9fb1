//! The pieces that a product is cut into on a core with no vector unit.
//!
//! Sixteen 32-bit sums for each of several rows do not fit its registers. So a loop takes a *quad* of four
//! lanes at a time, in a *block* of a few rows of the matrix.

use crate::kernels::Row;
use crate::math::{LANES, Matrix};

/// The lanes that are summed together.
pub const QUAD: usize = 4;

/// Sums of four adjacent lanes, before they are narrowed.
pub type Sums = [i32; QUAD];

/// What sums start from: half of the last place that they keep, so that a shift rounds them. There
/// are two rows of it, so that one instruction fills a kernel's registers.
pub type Start = [Sums; 2];

/// One of the four quarters of a row.
#[derive(Clone, Copy)]
pub struct Quad(usize);

impl Quad {
    #[inline(always)]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..LANES / QUAD).map(Self)
    }

    #[inline(always)]
    pub fn first_lane(self) -> usize {
        self.0 % (LANES / QUAD) * QUAD
    }

    /// Its first lane in the first of `rows`.
    #[inline(always)]
    pub fn within(self, rows: &[Row<i16>]) -> *const i16 {
        rows.as_ptr().cast::<i16>().wrapping_add(self.first_lane())
    }

    #[inline(always)]
    pub fn of(self, row: &Row<i16>) -> &[i16; QUAD] {
        &row.as_chunks().0[self.first_lane() / QUAD]
    }
}

/// The arguments of an inner loop, in the order in which assembly loads them. Steps are in bytes.
///
/// `entries` has `height` × `depth` entries, `lanes` has `depth` rows, and the height is not 0.
/// One of the two steps is that of a single entry, and the other is not 0. `isa::sum` needs a depth
/// of at least 2, and `isa::sum_last_row` of at least 1.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Block {
    /// The first of the four lanes, in the first row.
    pub lanes: *const i16,
    pub depth: usize,
    pub entries: *const i16,
    pub height: usize,
    pub row_step: usize,
    pub depth_step: usize,
}

impl Block {
    /// The first quad of the first `height` rows of `inputs`·`rows`.
    #[inline(always)]
    pub fn new(inputs: &Matrix<'_, i16>, rows: &[Row<i16>], height: usize) -> Self {
        let (row_stride, depth_stride) = inputs.strides();
        Self {
            lanes: rows.as_ptr().cast(),
            depth: inputs.depth().min(rows.len()),
            entries: inputs.as_ptr(),
            height,
            row_step: row_stride.wrapping_mul(size_of::<i16>()),
            depth_step: depth_stride.wrapping_mul(size_of::<i16>()),
        }
    }

    /// Without the first `rows` rows.
    #[inline(always)]
    pub fn skip(self, rows: usize) -> Self {
        Self {
            entries: (self.entries).wrapping_byte_add(rows.wrapping_mul(self.row_step)),
            height: self.height.saturating_sub(rows),
            ..self
        }
    }

    /// Calls `each` with parts that are at most `depth` deep, as a panel on the stack must be. The
    /// first part gets `start`, and the others go on from the sums so far.
    #[cfg(target_arch = "arm")]
    #[inline(always)]
    pub fn for_each_panel(
        &self,
        depth: usize,
        start: &Start,
        mut each: impl FnMut(&Self, Option<&Start>),
    ) {
        if self.depth <= depth {
            return each(self, Some(start));
        }
        let (mut part, mut left, mut start) = (*self, self.depth, Some(start));
        while left > 0 {
            part.depth = left.min(depth);
            each(&part, start.take());
            left -= part.depth;
            part.lanes = part.lanes.wrapping_add(depth * LANES);
            part.entries = part.entries.wrapping_byte_add(depth * part.depth_step);
        }
    }
}

/// How many rows both have, if any, and the quad's place in the first.
#[inline(always)]
pub fn overlap(sums: &[Sums], rows: &mut [Row<i16>], quad: Quad) -> Option<(usize, *mut i16)> {
    let len = sums.len().min(rows.len());
    let first = (rows.as_mut_ptr().cast::<i16>()).wrapping_add(quad.first_lane());
    (len > 0).then_some((len, first))
}
