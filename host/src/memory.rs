//! The arena that the host lends to a trainer.

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use mfld::{Number, Shape};

/// The most memory that one trainer may take.
pub const MAX_ARENA_BYTES: u64 = 8 << 30;
const CACHE_LINE_WORDS: usize = 16;

/// An arena on the heap.
#[derive(Debug)]
pub struct Memory(Vec<u32>);

impl Memory {
    /// Refuses a shape that is past its limits, before anything is allocated.
    pub fn check<N: Number>(shape: &Shape) -> Result<()> {
        shape
            .check::<N>()
            .with_context(|| format!("this shape cannot be trained in {}", N::KIND.name()))?;
        let bytes = shape.arena_bytes::<N>() as u64;
        ensure!(
            bytes <= MAX_ARENA_BYTES,
            "this shape needs {} of memory and the limit is {}; use fewer particles or a smaller batch",
            HumanBytes(bytes),
            HumanBytes(MAX_ARENA_BYTES)
        );
        Ok(())
    }

    pub fn new<N: Number>(shape: &Shape) -> Result<Self> {
        Self::check::<N>(shape)?;
        let len = shape.arena_words::<N>() + CACHE_LINE_WORDS;
        let mut words = Vec::new();
        words
            .try_reserve_exact(len)
            .context("there is too little memory for this shape")?;
        words.resize(len, 0);
        Ok(Self(words))
    }

    /// Starts on a cache line, so that no row of an `f32` strip straddles two.
    pub fn arena(&mut self) -> &mut [u32] {
        let skip = self.0.as_ptr().align_offset(4 * CACHE_LINE_WORDS);
        &mut self.0[skip..]
    }
}
