//! Notices that recent input has moved away from what was learned.
//!
//! For each input it keeps two running means: of the row's gap from its nearest centre, and of that gap's
//! size. A gap that stays on one side is a shift, and a size that grows is a wider spread.

use super::novelty::NoveltyModel;
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{divide, take};

/// The averages forget over about 2⁷ rows.
const MEMORY_LOG2: i32 = 7;
/// A gap counts as at most four spreads, in 256ths, so that a glitch is no drift.
const WIDEST: i32 = 4 << 8;
/// The averages' bits after the point, beyond a gap's 8.
const BITS: i32 = 8;
/// An input has shifted if its mean gap is over five eighths of its mean size of gap, and the two add up to this
/// many 256ths of a spread. A column that is mostly 0 sits a little to one side with small gaps, and so stays under it.
const SHIFTED: u32 = 352;
/// It has widened if its mean size of gap is over this.
const WIDENED: u32 = 2 << 8;

/// Says when recent rows have moved away from a model's centres, and in which inputs. It changes no model.
///
/// Each row is compared with the nearest centre of its own class, so a change in how often the classes
/// come is no drift.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::Monitor;
/// use mfld::model::NoveltyModel;
///
/// // An exported module has one as `WATCHED`, and `Learner::watch` gives its own.
/// let known = NoveltyModel::<f32> { weights: &[1.0, 1.0], centers: &[20.0, 50.0], owners: &[0], ..NoveltyModel::NONE };
/// let mut memory = Arena::<{ Monitor::words(2) }>::new();
/// let mut monitor = Monitor::new(2, &mut memory)?;
/// for wobble in [-1.0, 1.0].repeat(200) {
///     monitor.observe(&known, 0, &[20.0 + wobble, 51.0 + wobble])?;
/// }
/// assert!(monitor.drifted().eq([1]));
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Debug)]
pub struct Monitor<'a> {
    /// For each input, the running mean of its gaps and of their sizes.
    averages: &'a mut [[i32; 2]],
}

impl<'a> Monitor<'a> {
    /// The memory for this many `inputs`.
    pub const fn words(inputs: usize) -> usize {
        inputs.saturating_mul(2)
    }

    /// A monitor that has seen nothing. `memory` may hold anything.
    pub fn new(inputs: usize, mut memory: &'a mut [u32]) -> Result<Self, Error> {
        Ok(Self {
            averages: take(&mut memory, inputs)?,
        })
    }

    /// The monitor that `memory` holds, all of it. Zeros are one that has seen nothing.
    pub fn resume(memory: &'a mut [u32]) -> Self {
        Self {
            averages: bytemuck::must_cast_slice_mut(memory.as_chunks_mut::<2>().0),
        }
    }

    /// Takes in the readings or features that a model has just given this `class`.
    pub fn observe<N: Number>(
        &mut self,
        known: &NoveltyModel<'_, N>,
        class: u8,
        readings: &[N],
    ) -> Result<(), Error> {
        Quantity::Inputs.equal(readings.len(), self.averages.len())?;
        let mut discounts = known.discounts.iter();
        for (averages, gap) in self.averages.iter_mut().zip(known.gaps(class, readings)) {
            // An input that says little of the class drifts like any other.
            let discount = i32::from(discounts.next().copied().unwrap_or(0));
            let gap = gap + gap * discount / (1 << NoveltyModel::<N>::DISCOUNT_BITS);
            let gap = gap.clamp(-WIDEST, WIDEST) << BITS;
            for (average, value) in averages.iter_mut().zip([gap, gap.abs()]) {
                *average = average.wrapping_add(value.wrapping_sub(*average) >> MEMORY_LOG2);
            }
        }
        Ok(())
    }

    /// How far each input has drifted, in 256ths of the level at which it counts.
    pub fn levels(&self) -> impl Iterator<Item = u32> + Clone {
        self.averages.iter().map(|averages| {
            let [shift, size] = averages.map(|average| average.unsigned_abs() >> BITS);
            divide(shift << 8, (5 * size / 8).max(SHIFTED.saturating_sub(size)))
                .max((size << 8) / WIDENED)
        })
    }

    /// The inputs that have drifted.
    pub fn drifted(&self) -> impl Iterator<Item = usize> + Clone {
        self.levels()
            .enumerate()
            .filter(|&(_, level)| level > 256)
            .map(|(input, _)| input)
    }

    /// Forgets all rows so far, as after teaching.
    pub fn clear(&mut self) {
        self.averages.fill([0; 2]);
    }
}
