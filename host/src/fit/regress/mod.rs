//! Trains a regressor: trials on held-out rows choose its style and set its intervals.

mod intervals;
mod network;
mod style;

use anyhow::{Context, Result, ensure};
use mfld::{Backend, Neuron, Number, NumberKind, Sampling, Settings, Shape};

use super::transform::Transform;
use super::{Basis, Batch, Effort, History, Pool, Recipe, Run, Split, features, limits};
use crate::dataset::{Data, Description, Valued};
use crate::evaluate::Errors;
use crate::model::ModelFile;
use crate::runtime::memory::Memory;
use style::{Grain, Style};

/// Fewer rows leave none to hold out.
const FEWEST_ROWS: usize = 5;
/// So many held-out rows choose a style, and so many set the intervals.
const ENOUGH_HELD: (usize, usize) = (400, 1000);
/// How many times as long `--effort high` trains.
const HIGH_EFFORT: u32 = 8;

pub struct Regression<'a, N: Number> {
    recipe: Recipe<'a>,
    description: Description,
    pub train: Valued<N>,
    pool: Pool<N>,
    test: Option<Valued<N>>,
}

/// What a regression gave.
pub struct Regressed {
    pub model: ModelFile,
    pub transform: Transform,
    pub history: History,
    /// Each output's, on the test rows or else on those that were held out in turn.
    pub errors: Vec<Errors>,
    /// What was held out of DATA for them, if anything was.
    pub held_out: Option<Basis>,
}

impl<'a, N: Number> Regression<'a, N> {
    /// Whatever is wrong with the data or the recipe is refused here.
    pub fn prepare(recipe: Recipe<'a>, data: &Data) -> Result<Self> {
        check(&recipe)?;
        let particles = recipe.particles.unwrap_or(Shape::DEFAULT_PARTICLES);
        let description =
            features::describe::<N>(data, &recipe.wishes, particles, 1, false)?.for_regressor();
        let train = Valued::of(data, &description)?;
        let rows = train.rows.count();
        ensure!(
            rows >= FEWEST_ROWS,
            "a regressor needs at least {FEWEST_ROWS} rows, and there are {rows}; add more"
        );
        let this = Self {
            test: recipe
                .test_path()
                .map(|path| Valued::read(&description, path, &recipe.reading))
                .transpose()?,
            pool: Pool::new(train.rows.clone(), data),
            recipe,
            description,
            train,
        };
        this.recipe
            .transform
            .map_or(Ok(()), |asked| asked.check(this.train.rows.inputs))?;
        Memory::check::<N>(&this.shape(rows))?;
        let settings = this.settings(rows, Style::USUAL);
        settings
            .check::<N>()
            .context("these settings cannot be used")?;
        ensure!(
            settings.smoothing == 0.0,
            "a regressor has no classes to smooth its labels over; leave out --smoothing"
        );
        Ok(this)
    }

    pub fn run(&self, local: &Run<'_, f32>) -> Result<Regressed> {
        let seed = self.settings(1, Style::USUAL).seed;
        let splits: Vec<Split> = self.pool.splits(seed).collect();
        ensure!(
            splits.len() > 1,
            "the rows are all alike, so none can be held out to set the intervals; add others"
        );
        let enough = |rows: usize, fewest: usize| {
            let held = |count: usize| {
                splits[..count]
                    .iter()
                    .map(|split| split.held.len())
                    .sum::<usize>()
            };
            // One group says little of the next.
            let is_enough = |&count: &usize| held(count) >= rows && !self.pool.is_narrow();
            (fewest..splits.len())
                .find(is_enough)
                .unwrap_or(splits.len())
        };
        let choosing = enough(ENOUGH_HELD.0, 1);
        let (style, mut folds) = self.choose(&splits[..choosing], local)?;
        let rest = &splits[choosing..enough(ENOUGH_HELD.1, 2).max(choosing)];
        folds.extend(self.trials(&[style], rest, &local.titled("calibrating"))?);

        let (mut model, history) = self.network(&self.train, style, &local.titled("training"))?;
        ensure!(model.is_finished(), "stopped; nothing was saved");
        let (mut held_errors, trained) = (Vec::new(), Errors::of_file(&model, &self.train)?);
        for (place, output) in model.outputs.iter_mut().enumerate() {
            let own: Vec<&Errors> = folds.iter().map(|fold| &fold[place]).collect();
            output.margin = intervals::margin_of_whole(&own, &trained[place]);
            held_errors.push(intervals::pooled(&own));
        }
        let (keep, nearest) = (self.recipe.keep, &self.train.rows.labels);
        let mut limits = limits::fit(
            &self.pool,
            1,
            nearest,
            keep.unwrap_or(limits::DEFAULT_KEEP),
            seed,
        );
        // A file has a centre for each output, as it has for each class.
        limits.reaches = limits.reaches.repeat(self.train.outputs);
        limits.centers = limits.centers.repeat(self.train.outputs);
        model.limits = Some(limits);
        Ok(Regressed {
            errors: match &self.test {
                Some(test) => Errors::of_file(&model, test)?,
                None => held_errors,
            },
            held_out: self.test.is_none().then(|| self.pool.basis.clone()),
            transform: if style.whitens {
                Transform::Whiten
            } else {
                Transform::None
            },
            model,
            history,
        })
    }

    /// The style that does best on `splits`, and its errors on each. One choice is made at a time.
    fn choose(&self, splits: &[Split], local: &Run<'_, f32>) -> Result<(Style, Vec<Vec<Errors>>)> {
        let may_whiten = self.recipe.transform != Some(Transform::None)
            && Transform::Whiten.check(self.train.rows.inputs).is_ok();
        let may_not = self.recipe.transform != Some(Transform::Whiten);
        let has_tail = network::has_heavy_tail(&self.train.rows.cast())?;
        let first = Style {
            whitens: may_whiten,
            ..Style::USUAL
        };
        let choices: [&dyn Fn(Style) -> Vec<Style>; 3] = [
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
                Vec::from_iter((may_whiten && may_not).then_some(Style {
                    whitens: false,
                    ..best
                }))
            },
        ];
        // Each output counts alike, whatever its unit and however well it can be told.
        let badness = |folds: &[Vec<Errors>]| -> f64 {
            let squares = |output: usize| -> f64 {
                let sizes = folds.iter().flat_map(|fold| fold[output].sizes());
                sizes.map(|size| size * size).sum()
            };
            (0..self.train.outputs).map(squares).map(libm::log).sum()
        };
        let run = local.titled("trying styles");
        let mut best = (first, self.trials(&[first], splits, &run)?);
        for choice in choices {
            let rivals = choice(best.0);
            let trials = self.trials(&rivals, splits, &run)?;
            for (style, folds) in rivals.into_iter().zip(trials.chunks(splits.len())) {
                if badness(folds) < badness(&best.1) {
                    best = (style, folds.to_vec());
                }
            }
        }
        Ok(best)
    }

    /// For each style and then each split, each output's errors on the held rows.
    fn trials(
        &self,
        styles: &[Style],
        splits: &[Split],
        local: &Run<'_, f32>,
    ) -> Result<Vec<Vec<Errors>>> {
        let jobs = styles
            .iter()
            .flat_map(|&style| splits.iter().map(move |split| (style, split)));
        local.each(jobs.collect(), |(style, split), run| {
            let (model, _) = self.network(&self.train.select(&split.kept), style, run)?;
            ensure!(model.is_finished(), "stopped; nothing was saved");
            Errors::of_file(&model, &self.train.select(&split.held))
        })
    }

    /// Floats that serve an `i16` model must give the same bytes everywhere too.
    pub fn backend(&self) -> Backend<f32> {
        if self.recipe.is_scalar || N::KIND == NumberKind::I16 {
            Backend::scalar()
        } else {
            Backend::best()
        }
    }

    fn shape(&self, rows: usize) -> Shape {
        let particles = self.recipe.particles.unwrap_or(Shape::DEFAULT_PARTICLES);
        let shape = Shape::regressor(self.train.rows.inputs, particles, self.train.outputs as u16);
        match self.recipe.batch {
            Some(Batch::Rows(batch)) => shape.with_batch(batch),
            Some(Batch::Full) => shape.with_batch(rows),
            None => shape,
        }
    }

    fn settings(&self, rows: usize, style: Style) -> Settings {
        let mut settings = style.applied_to(Settings::for_values(rows));
        if self.recipe.effort == Effort::High {
            settings.steps *= HIGH_EFFORT;
        }
        settings.full_batch = self.recipe.batch == Some(Batch::Full);
        (self.recipe.tune)(settings)
    }
}

/// Refuses what only a classifier has.
fn check(recipe: &Recipe<'_>) -> Result<()> {
    let is_known =
        |transform| [Transform::Auto, Transform::None, Transform::Whiten].contains(&transform);
    for (is_given, option) in [
        (!recipe.class_weights.is_empty(), "--class-weight"),
        (recipe.neuron == Some(Neuron::Paper), "--neuron paper"),
        (
            recipe.sampling == Some(Sampling::Residual),
            "--sampling residual",
        ),
        (!recipe.calibrates, "--no-calibration"),
        (!recipe.transform.is_none_or(is_known), "that --transform"),
    ] {
        ensure!(
            !is_given,
            "the labels are quantities, and {option} is for classes; leave it out, or give --task classify"
        );
    }
    Ok(())
}
