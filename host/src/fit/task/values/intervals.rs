//! Sets intervals by the errors on rows that were not trained on.

use crate::evaluate::Errors;

/// The share of true values that an interval is to hold.
const COVERAGE: f64 = 0.9;

/// The size that a new error stays within nine times in ten. Under nine errors give their largest.
pub fn margin<'a>(folds: impl IntoIterator<Item = &'a Errors>) -> f32 {
    let (mut sizes, mut largest) = (Vec::new(), 0.0_f32);
    for fold in folds {
        sizes.extend(fold.sizes());
        largest = (fold.0.iter()).fold(largest, |most, (_, own)| most.max(own.value.abs()));
    }
    sizes.sort_by(f64::total_cmp);
    let rank = (COVERAGE * (sizes.len() + 1) as f64).ceil() as usize;
    let size = sizes.get(rank - 1).or(sizes.last());
    // The ends of a narrower interval would be rounded to the value itself.
    size.map_or(0.0, |&size| (size as f32).max(step_at(largest)))
}

/// The distance from `value` to the next `f32`.
pub fn step_at(value: f32) -> f32 {
    value.abs().next_up() - value.abs()
}

/// The margin of a model of all rows, whose errors on those are `own`. The folds' models, whose margin is `held`, had a fifth
/// fewer. Half of the gap between the two kinds of error is owed to having few rows, and shrinks with more.
pub fn margin_of_whole(held: f32, own: &Errors) -> f32 {
    held - (held - margin([own])).max(0.0) / 10.0
}

/// All the folds' errors, each with the interval that the other folds give it.
pub fn pooled(folds: &[Errors]) -> Errors {
    let mut all = Errors::default();
    for (place, fold) in folds.iter().enumerate() {
        let margin = margin(folds[..place].iter().chain(&folds[place + 1..]));
        all.0.extend(fold.0.iter().map(|&(truth, mut estimate)| {
            (estimate.low, estimate.high) = (estimate.value - margin, estimate.value + margin);
            (truth, estimate)
        }));
    }
    all
}
