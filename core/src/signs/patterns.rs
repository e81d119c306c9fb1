//! A matrix of signs, laid out for products by table lookup.
//!
//! Five rows can be added with 32 patterns of signs. Tabulate those sums once, and each output then
//! costs one load and one add for five terms, with no multiplication. A group of five is the best
//! trade between building a table and using it, from about a hundred outputs to a few thousand.

use crate::backend::Row;

/// The signs in a pattern.
pub const GROUP: usize = 5;
/// The sums in a table.
pub const PATTERNS: usize = 1 << GROUP;
/// A pattern is stored times 8, which x86 can scale by 8 again to reach its 64-byte row for free.
pub const SHIFT: usize = 3;
/// Groups whose tables share the L1 cache while every output is visited once.
pub const PASS: usize = 12;
/// The last pass is padded to a multiple of this many groups.
pub const PADDING: usize = 4;

/// `height` × `depth` signs, as one byte for each group of five along the depth. The bytes are in
/// passes, and each pass lists its groups for one output after another.
#[derive(Clone, Copy, Debug)]
pub struct Patterns<'a> {
    bytes: &'a [u8],
    height: usize,
    depth: usize,
}

impl<'a> Patterns<'a> {
    pub fn new(bytes: &'a [u8], height: usize, depth: usize) -> Self {
        Self {
            bytes,
            height,
            depth,
        }
    }

    /// The bytes for so many signs.
    pub fn len(height: usize, depth: usize) -> usize {
        height * padded_groups(depth)
    }

    /// Where the first output's pattern for `group` lies, and how far it is to the next output's.
    #[inline]
    pub fn place(height: usize, depth: usize, group: usize) -> (usize, usize) {
        let first = group / PASS * PASS;
        (
            first * height + group % PASS,
            PASS.min(padded_groups(depth) - first),
        )
    }

    /// Each pass's first group, its number of groups, and its bytes.
    pub fn passes(self) -> impl Iterator<Item = (usize, usize, &'a [u8])> {
        (0..padded_groups(self.depth).div_ceil(PASS)).map(move |pass| {
            let (start, groups) = Self::place(self.height, self.depth, pass * PASS);
            let bytes = self.bytes.get(start..start + groups * self.height);
            (pass * PASS, groups, bytes.unwrap_or_default())
        })
    }
}

#[inline]
fn padded_groups(depth: usize) -> usize {
    depth.div_ceil(GROUP * PADDING) * PADDING
}

/// One of the two products of a batch whose columns are ±`halves`.
#[derive(Clone, Copy, Debug)]
pub enum Product<'a> {
    /// `out[i]` = `start` + Σₖ ±`halves[k]`·`rows[k]`.
    Forward {
        halves: &'a [f32],
        start: &'a Row<f32>,
    },
    /// `out[k]` += `halves[k]`·Σᵢ ±`rate`·`rows[i]`.
    Backward { halves: &'a [f32], rate: f32 },
}

impl Product<'_> {
    /// What multiplies a row as it goes into a table.
    #[inline(always)]
    pub fn factor(&self, row: usize) -> f32 {
        match *self {
            Self::Forward { halves, .. } => halves.get(row).copied().unwrap_or(0.0),
            Self::Backward { rate, .. } => rate,
        }
    }
}
