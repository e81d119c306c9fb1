//! A regressor's quantities and their intervals, from its network's scores and its line.

use mfld::model::{Band, Domain, Line};

use super::arithmetic::{Arithmetic, each};
use super::graph::{Operand, Value};
use crate::export::subject::Subject;

/// Each example's values, and the low and high ends of their intervals.
pub fn estimates<'g, N: Arithmetic>(
    subject: &Subject<'_, N>,
    readings: Value<'g>,
    scores: Value<'g>,
) -> [Value<'g>; 3] {
    let (outputs, bands) = (subject.outputs(), subject.model.line.bands);
    let [centers, steps, margins] =
        [0, 1, 2].map(|part| each(&outputs, |output| output[part].into()));
    if bands.is_empty() {
        let values = scores * steps + centers;
        return [values, values - margins.clone(), values + margins];
    }
    let terms = |place: usize| each(&subject.line_terms(place), |&term| term.into());
    let of_bands = |part: fn(&Band) -> f32| each(bands, |band| part(band).into());
    let is_in = |domain: Domain| each(bands, |band| f64::from(band.domain == domain));
    let inputs = subject
        .model
        .line
        .terms
        .chunks(Line::terms_len(1, bands.len()));
    let slopes = Vec::from_iter(
        inputs
            .flat_map(|own| &own[Line::terms_len(1, 0)..])
            .map(|&slope| f64::from(slope)),
    );
    let offsets = readings - terms(0);
    let rises = offsets.with(
        "MatMul",
        offsets.constant(&[slopes.len() / bands.len(), bands.len()], &slopes),
    );
    let guesses = scores * steps + rises + centers;

    let reaches = (offsets * terms(1)).abs().at_most(1e17);
    let excess = (reaches - 1.0).at_least(0.0).sum(1);
    let stretch = (reaches * reaches).sum(1) * of_bands(|band| band.leverage) + 1.0;
    let halves = (guesses.abs() * of_bands(|band| band.growth) + margins) * stretch
        + excess * of_bands(|band| band.flare);

    let (least, most) = (
        of_bands(|band| band.least).beside(scores),
        of_bands(|band| band.most).beside(scores),
    );
    let floor = of_bands(|band| {
        if band.domain == Domain::POSITIVE {
            band.least.max(0.0)
        } else {
            band.least
        }
    });
    // A floor gives way where the row lies outside the spans, and all of its interval under 0.
    let below =
        (excess.sign() * (guesses + halves).sign().at_most(0.0)).equals((-1.0).beside(scores));
    let least = least.where_else(below, floor);
    let bounded = |values: Value<'g>| values.with("Min", most).with("Max", least);
    let middles = bounded(guesses);
    [
        middles,
        bounded(middles - halves),
        bounded(middles + halves),
    ]
    .map(|own| match is_in(Domain::LOGARITHMIC) {
        flags if flags.contains(&1.0) => own
            .at_most(88.7)
            .apply("Exp")
            .where_else(own.mask(&flags), own),
        _ => own,
    })
}
