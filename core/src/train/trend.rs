//! Ends a run that has stopped improving.
//!
//! Stretches of steps end at a quarter of the patience, and then at each doubling. Each is compared
//! with the one before by its mean residual, which unlike the loss is bounded.

use crate::kernels::Number;
use crate::model::Body;

/// The bits after the point of a residual's size.
pub(super) const SIZE_BITS: i32 = 12;
/// A doubling of the steps is worth taking if the last one lowered the mean residual by 1/28.
const WORTHWHILE: u32 = (1 << SIZE_BITS) / 28;

impl<N: Number> Body<'_, N> {
    /// Counts a step, whose rows had `mean_size` as their residual.
    pub(super) fn count_step(&mut self, mean_size: u32) {
        self.step += 1;
        let (settings, step) = (&mut self.settings, self.step);
        if !settings.may_stop() || step >= settings.steps / 2 {
            return;
        }
        let [earlier, recent] = self.trend;
        let recent = recent.saturating_add(mean_size);
        let mut end = settings.patience.div_ceil(4);
        while end < step {
            end = end.saturating_mul(2);
        }
        if end > step {
            self.trend = [earlier, recent];
            return;
        }
        // The recent stretch is twice as long as the earlier.
        let gain = earlier.saturating_mul(2).saturating_sub(recent);
        if step >= settings.patience && gain < WORTHWHILE.saturating_mul(step / 2) {
            settings.steps = 2 * step;
        }
        self.trend = [recent, 0];
    }
}
