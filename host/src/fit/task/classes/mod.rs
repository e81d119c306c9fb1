//! Learning classes. Trials choose a transform, a network is trained, and further trials calibrate it.

mod blur;
mod calibration;
mod distil;
mod finish;
mod growth;
mod network;
mod trial;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use mfld::{Number, Settings, Shape};

use super::contract::{Fit, Purpose, Task};
use crate::boards::capacity::Capacity;
use crate::dataset::{Data, Description, Labels, ReadOptions, TaskKind, Valued};
use crate::error::{Parameter, Problem};
use crate::evaluate::Evaluation;
use crate::fit::holdout::{Basis, Pool, Split};
use crate::fit::novelty::DEFAULT_CENTERS;
use crate::fit::recipe::{Effort, Recipe};
use crate::fit::run::{Engine, Run, Stage};
use crate::fit::setup::{STOPPED_EARLY, Setup};
use crate::fit::transform::Transform;
use crate::fit::{features, weighting};
use crate::model::ModelFile;
use network::Networks;
use trial::Trial;

/// The task of a classifier.
pub struct Classes {
    /// Each class's weight, or 0 for the default.
    weights: Vec<f32>,
    /// The most centres that its model gets.
    centers: usize,
    blurs: bool,
    imbalance: usize,
}

impl Task for Classes {
    const KIND: TaskKind = TaskKind::Classify;
    type Scores = Evaluation;

    fn read(
        model: &Description,
        path: &Path,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Data> {
        let labels = match purpose {
            Purpose::Training => Labels::Growing,
            Purpose::Testing => Labels::Known,
            Purpose::Answering => Labels::Unread,
        };
        Data::read_like(model, path, options, labels)
    }

    fn examples<N: Number>(data: &Data, model: &Description) -> Result<Valued<N>> {
        data.rows(model).map(Valued::from)
    }

    fn score<N: Number>(model: &ModelFile, examples: &Valued<N>) -> Result<Evaluation> {
        Evaluation::of_file(model, &examples.rows)
    }

    fn add_scores(scores: &mut Evaluation, other: Evaluation) {
        scores.add(&other);
    }

    fn describe<N: Number>(data: &Data, recipe: &Recipe<'_>) -> Result<Description> {
        features::describe::<N>(
            data,
            &recipe.constraints,
            recipe.particles.unwrap_or(Shape::DEFAULT_PARTICLES),
            recipe.centers.unwrap_or(DEFAULT_CENTERS),
            recipe.reading.task == Some(TaskKind::Anomaly),
        )
    }

    fn grow(model: &mut ModelFile, data: &Data) -> Result<()> {
        growth::add_classes(model, data)
    }

    fn training_examples<N: Number>(
        data: &Data,
        description: &Description,
        recipe: &Recipe<'_>,
        resumed: Option<&ModelFile>,
    ) -> Result<Valued<N>> {
        let mut rows = data.rows_as_met(description)?;
        if let Some(model) = resumed {
            growth::rehearse(model, &mut rows, recipe.data)?;
        }
        Ok(rows.into())
    }

    fn new<N: Number>(setup: &Setup<'_, N>, data: &Data) -> Result<Self> {
        let (recipe, description, resumed) =
            (&setup.recipe, &setup.description, setup.resumed.as_ref());
        ensure!(
            recipe.effort == Effort::Normal || !setup.is_always_uniform(),
            Problem::about(
                Parameter::Effort.is("high"),
                "trains weighted neurons in batches"
            )
            .leave_out(Parameter::Batch.is("full"))
            .and(Parameter::Neuron.is("paper"))
        );
        let classes = &description.schema.classes;
        let counts = setup.train.rows.counts(classes.len());
        let old = resumed.and_then(|model| model.task.clone());
        let mut weights = old.map_or(Vec::new(), |(_, weights)| weights);
        weights.resize(classes.len(), 0.0);
        for asked in recipe.class_weights {
            asked.apply(&mut weights, classes, &counts)?;
        }
        let particles = (resumed.map(|model| model.shape().particles)).or(recipe.particles);
        let served =
            (description.windowing.as_ref().zip(particles)).and_then(|(own, particles)| {
                Capacity::of_served(N::KIND, particles, own.shape.channels, classes.len())
            });
        let room = served.map_or(usize::MAX, |(_, board)| board.centers);
        Ok(Self {
            centers: (recipe.centers).unwrap_or(room.min(DEFAULT_CENTERS.max(2 * classes.len()))),
            blurs: features::needs_blur(data, description)?,
            imbalance: weighting::imbalance(&weights, &counts),
            weights,
        })
    }

    fn schedule<N: Number>(&self, setup: &Setup<'_, N>) -> (Shape, Settings) {
        let (networks, rows) = (self.networks(setup), setup.train.rows.count());
        (
            networks.shape(rows, setup.transform()),
            networks.settings(rows),
        )
    }

    fn holdouts<N: Number>(&self, setup: &Setup<'_, N>) -> Vec<Split> {
        let pool = &setup.train;
        let mut splits: Vec<Split> = pool.splits(setup.seed()).collect();
        // One person says little of the next, so each of a few takes a turn.
        if matches!(pool.basis, Basis::Groups(_)) && pool.is_narrow() {
            return splits;
        }
        // Other splits take turns until every class has had one.
        let classes = |splits: &[Split]| {
            let held = splits.iter().flat_map(|split| &split.held);
            let labels = held.map(|&row| pool.rows.labels[row]);
            labels.collect::<HashSet<_>>().len()
        };
        let turns = (1..splits.len()).find(|&turns| classes(&splits[..turns]) == classes(&splits));
        splits.truncate(turns.unwrap_or(usize::MAX));
        splits
    }

    fn fit<N: Number>(
        &self,
        setup: &Setup<'_, N>,
        pool: &Pool<N>,
        stage: &Stage<'_, N>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fit<Evaluation>> {
        let networks = self.networks(setup);
        let transform = choose_transform(&networks, pool, local)?;
        let (mut model, history, calibration) =
            if let Some(lesson) = distil::lesson(&networks, pool, transform, local)? {
                let (model, history) = distil::student(&networks, &lesson, stage, local)?;
                (model, history, Some(lesson.calibration))
            } else {
                let start = setup.resumed.as_ref();
                let (model, history) = networks.train(stage, transform, start, local, engine)?;
                let calibration = finish::calibration(&networks, &model, transform, pool, local)?;
                (model, history, calibration)
            };
        let record = setup.record(transform, calibration.is_some());
        model.task = Some((record, self.weights.clone()));
        finish::keep_examples(setup, &mut model, &pool.rows);
        let mut class_weights = Vec::new();
        if let Some(calibration) = calibration {
            if record.whitens {
                model.weights.fold();
            }
            class_weights = finish::calibrate(&mut model, &calibration, &self.weights, pool);
            finish::fit_novelty(setup, &mut model, self.centers, pool)?;
        }
        Ok(Fit {
            model,
            transform,
            class_weights,
            history,
            cross_validated: None,
        })
    }
}

impl Classes {
    fn networks<'a, N>(&self, setup: &'a Setup<'a, N>) -> Networks<'a, N> {
        Networks {
            setup,
            blurs: self.blurs,
            imbalance: self.imbalance,
        }
    }
}

fn choose_transform<N: Number>(
    networks: &Networks<'_, N>,
    pool: &Pool<N>,
    local: &Run<'_, N>,
) -> Result<Transform> {
    let (setup, description) = (networks.setup, &networks.setup.description);
    let has_windows = description.windowing.is_some() && setup.recipe.transform.is_none();
    let (usual, rivals): (_, &[_]) = match setup.transform() {
        kept if setup.resumed.is_some() => return Ok(kept),
        _ if description.schema.classes.len() == 1 => return Ok(Transform::None),
        // A family is chosen whole, so some of its features are always noise.
        Transform::Auto if description.rich_features().is_some() => {
            return Ok(Transform::Diagonal);
        }
        Transform::Auto if has_windows => (Transform::None, &[Transform::Whiten]),
        Transform::Auto => (Transform::None, &[Transform::Diagonal, Transform::Whiten]),
        Transform::Full => (Transform::Full, &[Transform::Whiten]),
        asked => return Ok(asked),
    };
    let trial = Trial {
        shape: networks.shape(pool.rows.count(), usual),
        seed: setup.seed(),
        backend: setup.backend(),
        float_backend: setup.backend(),
        run: local.titled("trying transforms"),
    };
    let best = trial.best(usual, rivals, pool)?;
    ensure!(!local.watcher.should_stop(), STOPPED_EARLY);
    Ok(best)
}
