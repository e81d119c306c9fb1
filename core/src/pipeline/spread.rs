//! How an input varies among some examples, and within their classes.
//!
//! A few examples from one sitting understate how far a level will move: the next sitting holds the sensor at
//! another angle. So a feature that is a level is taken to vary by part of its channel's swing too.

use super::moments::{Grid, Moments, mean};
use crate::kernels::Number;
use crate::math::{NumberKind, SoftFloat, pieces};
use crate::signal::WindowShape;

/// The classes whose means are summed in one pass over the examples.
const CLASSES_AT_ONCE: usize = 8;
/// A level varies by at least 2⁻² of its channel's standard deviation within a window.
pub const SWING_LOG2: i32 = -2;
/// This share of the variance counts as within the classes, however closely their examples agree.
const DOUBT: SoftFloat = SoftFloat::from_f32(0.1);

/// Rows of readings with their classes, which are what a learner fits its inputs to.
#[derive(Clone, Copy, Debug)]
pub struct Examples<'a, N> {
    /// A row of [`inputs`](Self::inputs) for each label.
    pub readings: &'a [N],
    /// The class of each row.
    pub labels: &'a [u8],
    /// The readings in a row.
    pub inputs: usize,
    /// The number of classes.
    pub classes: usize,
    /// The windows whose features the rows are, if they are any's.
    pub window: Option<WindowShape>,
}

/// One input's standard deviations. Both are 0 if it is constant.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub total: SoftFloat,
    /// With the floors that the examples cannot show.
    pub within: SoftFloat,
}

impl<'a, N: Number> Examples<'a, N> {
    /// Each row, and its class.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (&'a [N], u8)> + Clone + use<'a, N> {
        pieces(self.readings, self.inputs).zip(self.labels.iter().copied())
    }

    /// Each row's reading of one input.
    pub(crate) fn column(&self, input: usize) -> impl Iterator<Item = N> + Clone + use<'a, N> {
        pieces(self.readings, self.inputs).filter_map(move |row| row.get(input).copied())
    }

    /// Measures an input, and hands the mean of each class that has examples to `each_mean`.
    #[inline(never)]
    pub(crate) fn spread(&self, input: usize, each_mean: &mut dyn FnMut(usize, N)) -> Spread {
        let origin = self.column(input).next().unwrap_or(N::ZERO);
        let (mut low, mut high) = (origin, origin);
        for reading in self.column(input) {
            if reading < low {
                low = reading;
            } else if reading > high {
                high = reading;
            }
        }
        let grid = Grid::new(low, high, origin);
        let (mut all, mut mean_squares, mut classes) = (Moments::default(), SoftFloat::ZERO, 0);
        for block in (0..self.classes).step_by(CLASSES_AT_ONCE) {
            let mut tallies = [(0_i64, 0_usize); CLASSES_AT_ONCE];
            for (reading, &label) in self.column(input).zip(self.labels) {
                if let Some((sum, count)) = tallies.get_mut(usize::from(label).wrapping_sub(block))
                {
                    let counts = grid.counts(reading);
                    all.add::<N>(counts);
                    (*sum, *count) = (*sum + i64::from(counts), *count + 1);
                }
            }
            for (class, &(sum, count)) in (block..).zip(&tallies).filter(|(_, own)| own.1 > 0) {
                let own = mean(sum, count);
                each_mean(
                    class,
                    N::from_soft_float(origin.to_soft_float() + grid.span(own)),
                );
                mean_squares = mean_squares + own * own * SoftFloat::from_count(count);
                classes += 1;
            }
        }
        let (rows, count) = (self.labels.len(), SoftFloat::from_count(self.labels.len()));
        let (middle, deviation) = all.mean_and_deviation(rows);
        let scatter = (deviation * deviation + middle * middle) * count - mean_squares;
        let own =
            scatter.max(SoftFloat::ZERO) / SoftFloat::from_count(rows.saturating_sub(classes));
        let own = grid.span(grid.span(own + DOUBT * deviation * deviation));
        Spread {
            total: grid.span(deviation),
            within: match deviation {
                SoftFloat::ZERO => SoftFloat::ZERO,
                _ => (own + self.unseen_variance(input)).sqrt(),
            },
        }
    }

    /// What a window's feature will vary by, though its examples may not.
    fn unseen_variance(&self, input: usize) -> SoftFloat {
        let Some(window) = self.window else {
            return SoftFloat::ZERO;
        };
        let swings = window
            .swing_of(input)
            .into_iter()
            .flat_map(|own| self.column(own));
        let swing = super::mean(swings.map(N::to_soft_float)).shifted(SWING_LOG2);
        // Half a count, which rounding may take or give.
        swing * swing + SoftFloat::from_int((N::KIND == NumberKind::I16).into()).shifted(-2)
    }
}
