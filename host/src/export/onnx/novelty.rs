//! Strangeness: the distance from an example's readings to its class's nearest centre, over that class's radius.

use super::arithmetic::{Arithmetic, divisor, each, ratio};
use super::graph::{Operand, Value};
use crate::export::subject::Subject;

/// The novelty model, laid out so that one `Gather` takes a class's part of it.
struct Novelty {
    /// For each class, its centres end to end.
    centers: Vec<Vec<f64>>,
    /// For each class. One with no centre has 0, and refuses nothing.
    radii: Vec<f64>,
    weights: Vec<f64>,
    is_squared: bool,
}

impl Novelty {
    fn of<N: Arithmetic>(subject: &Subject<'_, N>) -> Self {
        let known = &subject.model.known;
        let mut centers = vec![Vec::new(); subject.model.classes()];
        for (center, &owner) in known.centers.chunks(known.weights.len()).zip(known.owners) {
            centers[usize::from(owner)].extend(each(center, |&reading| reading.into()));
        }
        let radii = (centers.iter().zip(known.radii))
            .map(|(own, &radius)| if own.is_empty() { 0.0 } else { radius.into() });
        Self {
            radii: radii.collect(),
            centers,
            weights: each(known.weights, |&weight| weight.into()),
            is_squared: known.is_squared,
        }
    }
}

/// As a unit value, if the model has a limit. `class` is each example's, or one for them all.
pub fn strangeness<'g, N: Arithmetic>(
    subject: &Subject<'_, N>,
    readings: Value<'g>,
    class: Value<'g>,
) -> Option<Value<'g>> {
    if subject.radii().is_empty() {
        return None;
    }
    let novelty = Novelty::of(subject);
    let (classes, inputs) = (novelty.centers.len(), novelty.weights.len());
    // Each class repeats its centres, up to the most that any has.
    let longest = novelty.centers.iter().map(Vec::len).max()?;
    let padded = novelty.centers.iter().flat_map(|own| {
        let repeated = own.iter().copied().cycle();
        repeated.chain(std::iter::repeat(0.0)).take(longest)
    });
    let dims = [classes, longest / inputs, inputs];
    let centers = readings.constant(&dims, &padded.collect::<Vec<_>>());
    let gaps = (readings.unsqueeze(1) - centers.gather(0, class)).abs() * novelty.weights;
    let terms = if novelty.is_squared {
        N::square(gaps)
    } else {
        gaps
    };
    let nearest = terms.sum(2).squeeze(2).min(1).squeeze(1);
    let radii = each(&novelty.radii, |&radius| divisor(radius)).beside(readings);
    Some(ratio::<N>(
        nearest.at_most(N::sum(f64::MAX).into()),
        radii.gather(0, class),
    ))
}
