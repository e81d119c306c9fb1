//! The arena that the host lends to a trainer.

use anyhow::{Context, Result, ensure};
use memmap2::MmapMut;
use mfld::{Number, Shape};

/// The most memory that one trainer may take.
pub const MAX_ARENA_BYTES: u64 = 8 << 30;

/// An arena in pages of its own, so that no row of a strip straddles two cache lines.
#[derive(Debug)]
pub struct Memory(MmapMut);

impl Memory {
    /// Refuses a shape that is past its limits, before anything is allocated.
    pub fn check<N: Number>(shape: &Shape) -> Result<()> {
        shape
            .check::<N>()
            .with_context(|| format!("this shape cannot be trained in {}", N::KIND.name()))?;
        Self::check_bytes(shape.arena_bytes::<N>() as u64)
    }

    fn check_bytes(bytes: u64) -> Result<()> {
        ensure!(
            bytes <= MAX_ARENA_BYTES,
            "this shape needs {:.1} GiB of memory and the limit is {} GiB; use fewer particles or a smaller batch",
            bytes as f64 / f64::from(1 << 30),
            MAX_ARENA_BYTES >> 30
        );
        Ok(())
    }

    pub fn new<N: Number>(shape: &Shape) -> Result<Self> {
        Self::check::<N>(shape)?;
        Self::of_words(shape.arena_words::<N>())
    }

    pub fn of_words(words: usize) -> Result<Self> {
        Self::check_bytes((words as u64).saturating_mul(4))?;
        let pages =
            MmapMut::map_anon(4 * words).context("there is too little memory for this shape")?;
        // A large batch outgrows the TLB. This is only a hint, so its failure is none.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self(pages))
    }

    pub fn arena(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
