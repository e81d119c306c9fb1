//! Cross-validates a regressor. A few folds choose its style, and further ones measure that style's errors.

use anyhow::{Result, ensure};
use mfld::Number;
use mfld::model::Domain;

use super::style::{Grain, Style};
use super::{line, network, scaler};
use crate::evaluate::Errors;
use crate::fit::holdout::{Pool, Split};
use crate::fit::run::Run;
use crate::fit::setup::{STOPPED_EARLY, Setup};
use crate::fit::transform::Transform;

/// The held-out rows that are enough to choose a style.
const ROWS_TO_CHOOSE: usize = 400;
/// The held-out rows that are enough to set the intervals.
const ROWS_TO_MEASURE: usize = 1000;

/// A difference in the logarithm of the errors that is no chance. A line, which goes on past the rows, is kept
/// unless half of this speaks against it.
const CLEAR_LEAD: f64 = 0.2;

/// Each output's errors on the held rows of one split.
type Fold = Vec<Errors>;

/// The best style, or a resumed model's own, and for each output its errors on each fold.
pub fn run<N: Number>(
    setup: &Setup<'_, N>,
    pool: &Pool<N>,
    local: &Run<'_, f32>,
) -> Result<(Style, Vec<Vec<Errors>>)> {
    let splits: Vec<Split> = pool.splits(setup.seed()).collect();
    ensure!(
        splits.len() > 1,
        "the rows are all alike, so none can be held out to set the intervals; add others"
    );
    let enough = |rows: usize, fewest: usize| {
        let held =
            |count: usize| -> usize { splits[..count].iter().map(|split| split.held.len()).sum() };
        // One group says little of the next.
        let is_enough = |&count: &usize| held(count) >= rows && !pool.is_narrow();
        (fewest..splits.len())
            .find(is_enough)
            .unwrap_or(splits.len())
    };
    let trials = Trials { setup, pool };
    let (style, mut folds) = match &setup.resumed {
        Some(model) => (Style::of(model), Vec::new()),
        None => trials.choose(&splits[..enough(ROWS_TO_CHOOSE, 1)], local)?,
    };
    let rest = &splits[folds.len()..enough(ROWS_TO_MEASURE, 2).max(folds.len())];
    folds.extend(trials.errors(&[style], rest, &local.titled("calibrating"))?);
    let of_output = |output: usize| folds.iter().map(|fold| fold[output].clone()).collect();
    Ok((style, (0..folds[0].len()).map(of_output).collect()))
}

struct Trials<'a, N> {
    setup: &'a Setup<'a, N>,
    pool: &'a Pool<N>,
}

impl<N: Number> Trials<'_, N> {
    /// The style that does best on `splits`, and its errors on each. One choice is made at a time.
    fn choose(&self, splits: &[Split], local: &Run<'_, f32>) -> Result<(Style, Vec<Fold>)> {
        let (asked, rows) = (self.setup.transform(), &self.pool.rows);
        let may_whiten = asked != Transform::None && Transform::Whiten.check(rows.inputs).is_ok();
        let has_tail = scaler::has_heavy_tail(&rows.cast())?;
        let first = Style {
            whitens: may_whiten,
            ..Style::USUAL
        };
        let bands = line::bands(&self.pool.all_examples(), true);
        let is_positive = bands.iter().any(|band| band.domain == Domain::LOGARITHMIC);
        let choices: [&dyn Fn(Style) -> Vec<Style>; 4] = [
            &|best| {
                let logarithmic = is_positive.then_some(Style {
                    takes_logarithms: true,
                    ..best
                });
                Vec::from_iter(logarithmic.into_iter().chain([Style {
                    has_slopes: false,
                    ..best
                }]))
            },
            &|best| {
                [Grain::Smooth, Grain::Fine]
                    .map(|grain| Style { grain, ..best })
                    .to_vec()
            },
            &|best| {
                Vec::from_iter(has_tail.then_some(Style {
                    bends: false,
                    ..best
                }))
            },
            &|best| {
                Vec::from_iter((may_whiten && asked != Transform::Whiten).then_some(Style {
                    whitens: false,
                    ..best
                }))
            },
        ];
        let run = local.titled("trying styles");
        let mut best = (first, self.errors(&[first], splits, &run)?);
        for choice in choices {
            let rivals = choice(best.0);
            let trials = self.errors(&rivals, splits, &run)?;
            for (style, folds) in rivals.into_iter().zip(trials.chunks(splits.len())) {
                if is_better((style, folds), (best.0, &best.1)) {
                    best = (style, folds.to_vec());
                }
            }
        }
        Ok(best)
    }

    /// A fold for each style and then each split.
    fn errors(
        &self,
        styles: &[Style],
        splits: &[Split],
        local: &Run<'_, f32>,
    ) -> Result<Vec<Fold>> {
        let jobs = styles
            .iter()
            .flat_map(|&style| splits.iter().map(move |split| (style, split)));
        local.each(jobs.collect(), |(style, split), run| {
            let kept = self.pool.examples(&split.kept);
            let (model, _) = network::train(self.setup, &kept, style, None, run)?;
            ensure!(model.weights.is_finished(), STOPPED_EARLY);
            Errors::of_file(&model, &self.pool.examples(&split.held))
        })
    }
}

/// Whether one style with its folds is better than the best so far.
fn is_better((style, folds): (Style, &[Fold]), (best, best_folds): (Style, &[Fold])) -> bool {
    let lead = |measure: fn(&[f64]) -> f64| badness(best_folds, measure) - badness(folds, measure);
    let squares = lead(|sizes| libm::log(sizes.iter().map(|size| size * size).sum()) / 2.0);
    let typical = lead(|sizes| {
        sizes
            .iter()
            .map(|size| libm::log(size.max(f64::MIN_POSITIVE)))
            .sum::<f64>()
            / sizes.len() as f64
    });
    match (style.takes_logarithms, best.takes_logarithms) {
        // The squares are nearly all those of the largest values, and logarithms are for the rest.
        (true, false) => typical > CLEAR_LEAD && squares > -CLEAR_LEAD,
        (false, true) => false,
        _ if best.has_slopes && !style.has_slopes => squares > CLEAR_LEAD / 2.0,
        _ => squares > 0.0,
    }
}

/// The mean over the outputs of a logarithmic `measure` of their errors' sizes. So each counts alike, whatever its
/// unit and however well it can be told.
fn badness(folds: &[Fold], measure: fn(&[f64]) -> f64) -> f64 {
    let own = |output: usize| {
        measure(&Vec::from_iter(
            folds.iter().flat_map(|fold| fold[output].sizes()),
        ))
    };
    (0..folds[0].len()).map(own).sum::<f64>() / folds[0].len() as f64
}
