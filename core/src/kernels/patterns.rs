//! A matrix of signs, laid out for products by table lookup.
//!
//! Five rows can be added with 32 patterns of signs. Tabulate those sums once, and each output then
//! costs one load and one add for five terms, with no multiplication. A group of five is the best
//! trade between building a table and using it, from about a hundred outputs to a few thousand.

use crate::kernels::Row;
use crate::math::pieces;

/// The signs in a pattern.
pub const GROUP: usize = 5;
/// The sums in a table.
pub const PATTERNS: usize = 1 << GROUP;
/// Groups whose tables share the L1 cache while every output is visited once.
pub const PASS: usize = 12;
/// The signs of one output in a pass.
pub const PASS_SIGNS: usize = GROUP * PASS;

/// A pass's signs for one output, from the lowest bit up. Bytes need no alignment.
pub type Word = [u8; 8];

/// `height` × `depth` signs, in passes along the depth. Each pass has a word for each output.
#[derive(Clone, Copy, Debug)]
pub struct Patterns<'a> {
    words: &'a [Word],
    height: usize,
    depth: usize,
}

impl<'a> Patterns<'a> {
    pub fn new(words: &'a [Word], height: usize, depth: usize) -> Self {
        Self {
            words,
            height,
            depth,
        }
    }

    /// The words for this many signs.
    pub fn len(height: usize, depth: usize) -> usize {
        height * depth.div_ceil(PASS_SIGNS)
    }

    /// Each pass's first group, its number of groups, and its words.
    pub fn passes(self) -> impl Iterator<Item = (usize, usize, &'a [Word])> {
        let groups = self.depth.div_ceil(GROUP);
        let passes = (0..groups.div_ceil(PASS)).zip(pieces(self.words, self.height));
        passes.map(move |(pass, words)| (pass * PASS, PASS.min(groups - pass * PASS), words))
    }
}

/// The signs of one group in a word.
#[inline(always)]
pub fn pattern(word: Word, group: usize) -> usize {
    (u64::from_le_bytes(word) >> (GROUP * group)) as usize % PATTERNS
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
