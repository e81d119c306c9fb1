//! Strangeness: the distance from an example's readings to its class's nearest centre, over that class's radius.

use super::arithmetic::{Arithmetic, divisor, each, ratio};
use super::graph::{Operand, Value};
use crate::export::subject::Subject;

/// The novelty model, laid out so that one `Gather` takes a class's part of it.
struct Novelty {
    /// For each class, its centres end to end.
    centers: Vec<Vec<f64>>,
    /// For each class, its centres' doubts.
    doubts: Vec<Vec<f64>>,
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
        let mut doubts = vec![Vec::new(); centers.len()];
        for (&doubt, &owner) in subject.doubts().iter().zip(known.owners) {
            doubts[usize::from(owner)].push(doubt.into());
        }
        let radii = (centers.iter().zip(known.radii))
            .map(|(own, &radius)| if own.is_empty() { 0.0 } else { radius.into() });
        Self {
            radii: radii.collect(),
            centers,
            doubts,
            weights: each(known.weights, |&weight| weight.into()),
            is_squared: known.is_squared,
        }
    }
}

/// As a unit value, if the model has a limit. `class` is each example's, or one for them all.
///
/// A detector leaves out the readings that `are_given` does not mark, and the links of a row that has any such.
pub fn strangeness<'g, N: Arithmetic>(
    subject: &Subject<'_, N>,
    readings: Value<'g>,
    are_given: Option<Value<'g>>,
    class: Value<'g>,
) -> Option<Value<'g>> {
    if subject.radii().is_empty() {
        return None;
    }
    let novelty = Novelty::of(subject);
    let (classes, inputs) = (novelty.centers.len(), novelty.weights.len());
    // Each class repeats its centres, up to the most that any has.
    let longest = novelty.centers.iter().map(Vec::len).max()?;
    let padded = |table: &[Vec<f64>], len: usize| {
        let own = table.iter().flat_map(|own| {
            own.iter()
                .copied()
                .cycle()
                .chain(std::iter::repeat(0.0))
                .take(len)
        });
        own.collect::<Vec<_>>()
    };
    let count = longest / inputs;
    let centers = readings.constant(
        &[classes, count, inputs],
        &padded(&novelty.centers, longest),
    );
    let mut gaps = (readings.unsqueeze(1) - centers.gather(0, class)).abs() * novelty.weights;
    let given = are_given
        .filter(|_| novelty.is_squared)
        .map(|mask| 1.0.beside(readings).where_else(mask, 0.0));
    if let Some(given) = given {
        gaps = gaps * given.unsqueeze(1);
    }
    let terms = if novelty.is_squared {
        N::square(gaps)
    } else {
        gaps
    };
    let mut distances = terms.sum(2).squeeze(2);
    if !subject.doubts().is_empty() {
        distances = distances
            + readings
                .constant(&[classes, count], &padded(&novelty.doubts, count))
                .gather(0, class);
    }
    let mut nearest = distances.min(1);
    if let Some(given) = given.filter(|_| !subject.model.known.links.is_empty()) {
        nearest = nearest + parting(subject, readings * given) * given.min(1);
    }
    let nearest = nearest.squeeze(1);
    let radii = each(&novelty.radii, |&radius| divisor(radius)).beside(readings);
    Some(ratio::<N>(
        nearest.at_most(N::sum(f64::MAX).into()),
        radii.gather(0, class),
    ))
}

/// The sum of the squares of the links' errors.
fn parting<'g, N: Arithmetic>(subject: &Subject<'_, N>, readings: Value<'g>) -> Value<'g> {
    let (known, mut links) = (&subject.model.known, subject.model.known.links.iter());
    let inputs = known.means.len();
    let mut weights = vec![0.0; inputs * inputs];
    for (place, &weight) in (0..inputs)
        .flat_map(|last| (0..=last).map(move |input| input * inputs + last))
        .zip(&mut links)
    {
        weights[place] = weight.into();
    }
    let errors = (readings - each(known.means, |&mean| mean.into()))
        .with("MatMul", readings.constant(&[inputs, inputs], &weights));
    N::square(errors).sum(1)
}
