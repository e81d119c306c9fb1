//! The mean of a gauge's lesson, which is its one reference.
//!
//! Were each row a reference, a long lesson would push the earlier ones out of the store.

use crate::kernels::Number;
use crate::math::{SoftFloat, carve, words};

pub struct Mean<'a, N> {
    means: &'a mut [f32],
    rounded: &'a mut [N],
    count: u32,
}

impl<'a, N: Number> Mean<'a, N> {
    /// Past this many rows it follows the latest ones, since an `f32` would lose each one's share.
    const MOST_ROWS: u32 = 1 << 12;

    pub const fn words(inputs: usize) -> u64 {
        inputs as u64 + words::<N>(inputs as u64)
    }

    pub fn new(inputs: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            means: carve(memory, inputs),
            rounded: carve(memory, inputs),
            count: 0,
        }
    }

    pub fn add(&mut self, example: &[N]) {
        if self.count == 0 {
            self.means.fill(0.0);
        }
        self.count = (self.count + 1).min(Self::MOST_ROWS);
        let share = SoftFloat::ONE / SoftFloat::from_count(self.count as usize);
        for (mean, reading) in self.means.iter_mut().zip(example) {
            let old = SoftFloat::from_f32(*mean);
            *mean = (old + (reading.to_soft_float() - old) * share).to_f32();
        }
    }

    /// The mean of the examples since the last call, if there were any.
    pub fn take(&mut self) -> Option<&[N]> {
        (core::mem::take(&mut self.count) > 0).then(|| {
            for (to, &from) in self.rounded.iter_mut().zip(&*self.means) {
                *to = N::from_soft_float(SoftFloat::from_f32(from));
            }
            &*self.rounded
        })
    }
}
