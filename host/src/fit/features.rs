//! Chooses a new model's families of features from its training examples, within a budget.

use anyhow::{Result, bail, ensure};
use mfld::Number;
use mfld::field::{Families, Family, Gate, WindowShape};
use rayon::prelude::*;

use crate::boards::capacity::{self, Capacity};
use crate::boards::costs::Cost;
use crate::dataset::{Data, Description};
use crate::error::{Parameter, Problem};
use crate::fit::windows::{Score, Validation, fit_listening};

/// No choice takes more inputs, unless each family alone has more.
const MOST_INPUTS: usize = 256;
/// A family must take this share off the error, and as much again for each `CYCLES_PER_SHARE` of a window.
const WORTH_ADDING: f64 = 0.01;
const CYCLES_PER_SHARE: f64 = 100_000.0;
/// A family of fewer inputs has less room for luck, and needs that much less.
const FULL_WIDTH: f64 = 24.0;
/// With so little error left, there is nothing to choose by.
const NEGLIGIBLE: f64 = 0.003;
/// The statistics alone are kept if they get nothing wrong, with at most this error. Where every family
/// would do, chance would pick one.
const EASY: f64 = 0.1;
/// Features that may learn a sensor's offset are only tried if the others get more than this share wrong.
const FEW_WRONG: f64 = 0.03;
/// A set with the pairs is preferred at up to this many times the error.
const PAIRS_ALLOWANCE: f64 = 1.05;
/// These say too little of a window to tell a new class from the known ones, so they only join others.
const NARROW: Families = Families::PAIRS.and(Families::MOMENTS);

/// What the user asks of a model of recordings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Constraints {
    pub families: Option<Families>,
    pub ram_bytes: Option<usize>,
    pub flash_bytes: Option<usize>,
    pub hop: Option<usize>,
}

impl Constraints {
    /// The parameters that the user has set.
    pub(super) fn given(&self) -> impl Iterator<Item = Parameter> {
        let each = [
            self.families.map(|_| Parameter::Features),
            self.ram_bytes.map(|_| Parameter::Ram),
            self.flash_bytes.map(|_| Parameter::Flash),
            self.hop.map(|_| Parameter::Hop),
        ];
        each.into_iter().flatten()
    }
}

/// What a new model of `data` says of it, if it has `particles` and at most `centers`.
pub fn describe<N: Number>(
    data: &Data,
    constraints: &Constraints,
    particles: usize,
    centers: usize,
    is_detector: bool,
) -> Result<Description> {
    let description = data.describe(N::KIND);
    let (Data::Recordings(set, _, is_cut), Some(mut windowing)) =
        (data, description.windowing.clone())
    else {
        if let Some(parameter) = constraints.given().next() {
            bail!(
                Problem::about(parameter, "is for recordings, and this is a table")
                    .advise("leave it out")
                    .give(Parameter::Window.like("ROWS"))
                    .outcome("if it is a sensor's log")
            );
        }
        return Ok(description);
    };
    let (validation, classes) = (Validation::new(set, *is_cut), data.classes().len());
    let board = Capacity::of_served(N::KIND, particles, windowing.shape.channels, classes).filter(
        |(_, board)| {
            (
                constraints.families,
                constraints.ram_bytes,
                constraints.flash_bytes,
            ) == (None, None, None)
                && board.room.inputs < MOST_INPUTS
        },
    );
    if let Some((name, _)) = board {
        Problem::new(format!("the features are chosen to fit a served {name}"))
            .give(Parameter::Ram)
            .give(Parameter::Flash)
            .give(Parameter::Features)
            .outcome("to lift that")
            .note();
    }
    let choice = Choice {
        suits_board: &|shape| board.is_none_or(|(_, board)| board.suits::<N>(shape)),
        validation: &validation,
        is_detector,
        constraints,
        cost: &|shape| Cost::of::<N>(shape, particles, classes, centers.max(classes)),
    };
    let (shape, score) = match constraints.families {
        Some(families) => {
            let shape = validation.shape(families);
            ensure!(
                shape.features() > 0,
                Problem::new(format!(
                    "pairs need 2 to 8 channels, and the recordings have {}",
                    shape.channels
                ))
                .advise_with("give other", Parameter::Features)
            );
            choice.check(families)?;
            let has_features = |&family: &Family| validation.shape(family.into()).features() > 0;
            let families = families
                .iter()
                .filter(has_features)
                .fold(Families::NONE, Families::with);
            let is_worth_scoring = shape.features() <= 2 * MOST_INPUTS;
            (
                validation.shape(families),
                is_worth_scoring
                    .then(|| validation.score(families))
                    .transpose()?,
            )
        }
        None => choice.best::<N>()?,
    };
    windowing.shape = shape;
    let (timing, mut thresholds) = fit_listening(
        set,
        *is_cut,
        constraints.hop,
        score.map_or(0.0, |score| score.wrong),
    );
    if is_detector && timing.gate == Gate::STATES {
        // A stop or a dead channel is an anomaly, and must not close the gate.
        thresholds.clear();
    }
    // Words are found by a gate that follows the noise, and have a timing of their own.
    if *is_cut || constraints.hop.is_some() || shape.families() != Families::WORDS {
        (windowing.timing, windowing.thresholds) = (Some(timing), thresholds);
    }
    Ok(Description::of_recordings(
        description.schema.classes,
        windowing,
    ))
}

/// Whether `data` is windows of so few recordings, and so easy in the features of `model`, that a network
/// would learn the recordings.
pub fn needs_blur(data: &Data, model: &Description) -> Result<bool> {
    let (Data::Recordings(set, _, true), Some(families)) = (data, model.rich_features()) else {
        return Ok(false);
    };
    let validation = Validation::new(set, true);
    Ok(validation.has_few_sources
        && validation.classes() > 1
        && model.units.len() <= 2 * MOST_INPUTS
        && validation.score(families)?.wrong <= FEW_WRONG)
}

/// Some features, and their score.
type Found = (WindowShape, Score);

#[derive(Clone, Copy)]
struct Choice<'a> {
    is_detector: bool,
    validation: &'a Validation<'a>,
    constraints: &'a Constraints,
    /// Whether any served board with this number type and these particles holds such windows.
    suits_board: &'a (dyn Fn(WindowShape) -> bool + Sync),
    cost: &'a (dyn Fn(WindowShape) -> Cost + Sync),
}

impl Choice<'_> {
    fn cost(&self, families: Families) -> Cost {
        (self.cost)(self.validation.shape(families))
    }

    fn inputs(&self, families: Families) -> usize {
        self.validation.shape(families).features()
    }

    fn is_allowed(&self, families: Families) -> bool {
        self.check(families).is_ok() && (self.suits_board)(self.validation.shape(families))
    }

    /// Refuses families that are over a budget.
    fn check(&self, families: Families) -> Result<()> {
        let (cost, asked) = (self.cost(families), self.constraints);
        let over = |parameter: Parameter, needed: usize, memory: &str| {
            let names = capacity::listed(families);
            Problem::new(format!(
                "the features {names} need {needed} bytes of {memory}"
            ))
            .give(parameter.is(needed))
            .give(Parameter::Number.is("i16"))
        };
        ensure!(
            asked.ram_bytes.is_none_or(|most| cost.ram_bytes <= most),
            over(Parameter::Ram, cost.ram_bytes, "RAM").advise("use fewer channels")
        );
        ensure!(
            asked
                .flash_bytes
                .is_none_or(|most| cost.flash_bytes <= most),
            over(Parameter::Flash, cost.flash_bytes, "flash")
                .advise_with("use fewer", Parameter::Particles)
        );
        Ok(())
    }

    fn best<N: Number>(&self) -> Result<(WindowShape, Option<Score>)> {
        let is_possible =
            |&family: &Family| self.validation.shape(family.into()).check::<N>().is_ok();
        let possible: Vec<Family> = Families::ALL.iter().filter(is_possible).collect();
        let broad = possible
            .iter()
            .copied()
            .filter(|&family| !NARROW.has(family));
        let Some(smallest) = broad
            .clone()
            .filter(|&family| self.is_allowed(family.into()))
            .min_by_key(|&family| self.inputs(family.into()))
        else {
            let size = |&family: &Family| match self.cost(family.into()) {
                cost if self.constraints.flash_bytes.is_some() => cost.flash_bytes,
                cost => cost.ram_bytes,
            };
            broad
                .min_by_key(size)
                .map_or(Ok(()), |family| self.check(family.into()))?;
            bail!(
                Problem::new(format!(
                    "the recordings have too many channels for {}",
                    N::KIND.name()
                ))
                .advise_with("leave some out with", Parameter::Ignore)
            );
        };
        let shape = |families: Families| self.validation.shape(families);
        // A fault may show in anything, so a detector gets a broad view.
        if self.is_detector || self.validation.classes() == 1 {
            let add = |own: Families, family: Family| {
                Some(own.with(family))
                    .filter(|&more| possible.contains(&family) && self.fits(more))
                    .unwrap_or(own)
            };
            let families = [
                Family::Statistics,
                Family::Bands,
                Family::Moments,
                Family::Pairs,
            ]
            .into_iter()
            .fold(Families::NONE, add);
            return Ok((
                shape(if families == Families::NONE {
                    smallest.into()
                } else {
                    families
                }),
                None,
            ));
        }
        if !self.fits(smallest.into()) {
            let usual =
                possible.contains(&Family::Statistics) && self.check(Families::STATISTICS).is_ok();
            return Ok((
                shape(if usual {
                    Families::STATISTICS
                } else {
                    smallest.into()
                }),
                None,
            ));
        }
        let mut safe = None;
        if self.validation.has_few_sources {
            let blind: Vec<Family> = possible
                .iter()
                .copied()
                .filter(|&family| !self.validation.sees_offsets(family))
                .collect();
            safe = self.search(&blind)?;
            if let Some((shape, score)) = safe.filter(|(_, score)| score.wrong <= FEW_WRONG) {
                return Ok((shape, Some(score)));
            }
        }
        let usual = self
            .fits(Families::STATISTICS)
            .then(|| self.found(Families::STATISTICS))
            .transpose()?;
        // Where no family shows anything to a linear rule, the network may still find it in the statistics.
        let is_telling = |found: &Found| found.1.error < 0.95 || usual.is_none();
        let best = match usual {
            Some((_, score)) if score.wrong == 0.0 && score.error <= EASY => usual,
            _ => self.search(&possible)?.filter(is_telling).or(usual),
        };
        let is_better = |words: &Found| best.is_none_or(|(_, best)| words.1.error <= best.error);
        let has_words = self.validation.has_words && self.fits(Families::WORDS);
        let words = has_words.then(|| self.found(Families::WORDS)).transpose()?;
        let best = words.filter(is_better).or(best);
        let best = safe
            .filter(|(_, safe)| best.is_none_or(|(_, best)| 2.0 * best.wrong > safe.wrong))
            .or(best);
        Ok(
            best.map_or((shape(smallest.into()), None), |(shape, score)| {
                (shape, Some(score))
            }),
        )
    }

    fn fits(&self, families: Families) -> bool {
        self.inputs(families) <= MOST_INPUTS && self.is_allowed(families)
    }

    fn found(&self, families: Families) -> Result<Found> {
        Ok((
            self.validation.shape(families),
            self.validation.score(families)?,
        ))
    }

    /// The best of a few greedy choices.
    fn search(&self, candidates: &[Family]) -> Result<Option<Found>> {
        let Some(mut best) = self.greedy(Families::NONE, candidates)? else {
            return Ok(None);
        };
        // A correlation's sign may turn with the side that a sensor is worn on. A linear rule then finds
        // nothing in it, but the network does.
        let mut start = Families::NONE;
        if best.1.wrong > FEW_WRONG && candidates.contains(&Family::Pairs) {
            start = Families::PAIRS;
            let paired = (!best.0.families().has(Family::Pairs))
                .then(|| self.greedy(start, candidates))
                .transpose()?;
            best = paired
                .flatten()
                .filter(|(_, own)| own.error <= PAIRS_ALLOWANCE * best.1.error)
                .unwrap_or(best);
        }
        if let Some(validation) = &self
            .validation
            .halved()
            .filter(|_| best.1.error > 4.0 * NEGLIGIBLE)
        {
            let finer = Choice {
                validation,
                ..*self
            }
            .greedy(start, candidates)?;
            // Frames of half a window are fewer than a spectrogram's stretches.
            let is_coarse = best.0.families().has(Family::Spectrogram);
            best = finer
                .filter(|(_, own)| is_coarse || own.error < best.1.error)
                .unwrap_or(best);
        }
        // Sound at a studio's rate has most of its bands above all that matters.
        if let Some(validation) = &self.validation.slowed() {
            let slower = Choice {
                validation,
                ..*self
            }
            .search(candidates)?;
            best = slower
                .filter(|(_, own)| own.error <= best.1.error)
                .unwrap_or(best);
        }
        Ok(Some(best))
    }

    /// Adds a broad family to `start`, and then whichever helps most, for as long as one is worth its cost.
    fn greedy(&self, start: Families, candidates: &[Family]) -> Result<Option<Found>> {
        let mut best: Option<Found> = None;
        loop {
            let own = best.map_or(start, |(shape, _)| shape.families());
            let is_open = |&family: &Family| {
                !own.has(family)
                    && (best.is_some() || !NARROW.has(family))
                    && self.fits(own.with(family))
            };
            let tried = candidates
                .par_iter()
                .copied()
                .filter(is_open)
                .map(|family| {
                    let (shape, score) = self.found(own.with(family))?;
                    let cycles =
                        (self.cost(shape.families()).cycles - self.cost(own).cycles) as f64;
                    let width = (self.inputs(family.into()) as f64 / FULL_WIDTH).min(1.0);
                    let share = WORTH_ADDING * (width + cycles / CYCLES_PER_SHARE);
                    Ok((
                        score.error + (share * score.error).max(width * NEGLIGIBLE),
                        (shape, score),
                    ))
                });
            let winner = tried
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .min_by(|a, b| a.0.total_cmp(&b.0));
            match winner.filter(|winner| best.is_none_or(|(_, best)| winner.0 < best.error)) {
                Some((_, found)) => best = Some(found),
                None => return Ok(best),
            }
        }
    }
}
