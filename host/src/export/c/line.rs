//! What the C template needs of a regressor's line.

use mfld::model::{Domain, Line};
use mfld::{Number, NumberKind};
use minijinja::{Value, context};

use super::literals::literals;
use crate::export::subject::Subject;

/// A score reaches this many half spans beyond the middle of every input before it saturates.
const REACH: f64 = 4.0;
/// The size of the network's largest `i16` score.
const LARGEST_SCORE: f64 = 16_384.0;
/// 1 in the whole factors of an `i16` score.
const ONE: f64 = 16_777_216.0;

/// For each output, its value at a score of 0, what a count adds, and its margin; and the line, if there is one.
///
/// A score holds the line too, so that firmware with no floating point gets the whole value from it.
pub fn context<N: Number>(subject: &Subject<'_, N>) -> (Vec<Vec<String>>, Option<Value>) {
    let (mut outputs, line) = (subject.outputs(), subject.model.line);
    let (middles, gains) = (subject.line_terms(0), subject.line_terms(1));
    let (mut bands, mut factors) = (Vec::new(), Vec::new());
    for (index, ([_, step, _], band)) in outputs.iter_mut().zip(line.bands).enumerate() {
        let (network_step, slopes) = (*step, subject.line_terms(Line::terms_len(1, index)));
        let spans = slopes.iter().zip(&gains).filter(|(_, gain)| **gain > 0.0);
        let rise: f64 = spans
            .map(|(slope, gain)| f64::from(slope / gain).abs())
            .sum();
        *step = match N::KIND {
            NumberKind::F32 => 1.0,
            NumberKind::I16 => (network_step
                .abs()
                .max((REACH * rise / LARGEST_SCORE) as f32))
            .max(f32::MIN_POSITIVE),
        };
        let whole = |number: f64| ((number / f64::from(*step) * ONE).round() as i64).to_string();
        let offset: f64 = slopes
            .iter()
            .zip(&middles)
            .map(|(&slope, &middle)| -f64::from(slope) * f64::from(middle))
            .sum();
        let own = [offset, network_step.into()]
            .into_iter()
            .chain(slopes.iter().map(|&slope| slope.into()));
        factors.push(Vec::from_iter(own.map(whole)));
        let mut fields = literals(&[
            network_step,
            band.growth,
            band.leverage,
            band.flare,
            band.least,
            band.most,
        ]);
        fields.push(band.domain.0.to_string());
        bands.push(fields);
    }
    let line = (!bands.is_empty()).then(|| context! {
        terms => line.terms.chunks(Line::terms_len(1, bands.len())).map(literals).collect::<Vec<_>>(),
        has_logarithms => line.bands.iter().any(|band| band.domain == Domain::LOGARITHMIC),
        bands, factors,
    });
    (
        outputs.iter().map(|output| literals(output)).collect(),
        line,
    )
}
