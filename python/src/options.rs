//! An estimator's parameters as a recipe.

use std::num::NonZeroUsize;

use anyhow::{Result, bail, ensure};
use host::dataset::{Facts, ReadOptions, TaskKind};
use host::fit::transform::Transform;
use host::fit::{ClassWeight, Constraints, Effort, Recipe};
use host::output::text::{listed, quoted};
use mfld::NumberKind;
use mfld::field::Families;
use pyo3::prelude::*;

/// A dictionary. What it leaves out, or gives as `None`, is as `mfld train` has it by default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    pub threads: NonZeroUsize,
    seed: u64,
    number: String,
    names: Option<Vec<String>>,
    groups: Option<Vec<usize>>,
    features: Option<Vec<String>>,
    ram: Option<usize>,
    flash: Option<usize>,
    hop: Option<NonZeroUsize>,
    rate: Option<f32>,
    continuous: bool,
    #[pyo3(default)]
    pub particles: Option<usize>,
    #[pyo3(default)]
    effort: Option<String>,
    #[pyo3(default)]
    input_transform: Option<String>,
    #[pyo3(default)]
    n_steps: Option<u32>,
    #[pyo3(default)]
    step_size: Option<f32>,
    #[pyo3(default)]
    temperature: Option<f32>,
    #[pyo3(default)]
    decay: Option<f32>,
    #[pyo3(default)]
    keep: Option<f32>,
    #[pyo3(default)]
    false_alarms: Option<f32>,
    #[pyo3(default)]
    centers: Option<usize>,
    #[pyo3(default)]
    calibrate: Option<bool>,
    #[pyo3(default)]
    store_examples: Option<bool>,
    #[pyo3(default)]
    class_weight: Option<Weights>,
}

#[derive(FromPyObject)]
enum Weights {
    Rule(String),
    ByClass(Vec<(String, f32)>),
}

/// The one of `choices` that a parameter names.
pub fn choice<T: Clone>(parameter: &str, given: &str, choices: &[(&str, T)]) -> Result<T> {
    match choices.iter().find(|(name, _)| *name == given) {
        Some((_, value)) => Ok(value.clone()),
        None => {
            let names: Vec<String> = choices.iter().map(|(name, _)| quoted(name)).collect();
            bail!(
                "{parameter} must be one of {}, and is {}",
                names.join(", "),
                quoted(given)
            )
        }
    }
}

fn share(parameter: &str, given: Option<f32>) -> Result<Option<f32>> {
    ensure!(
        given.is_none_or(|share| (f32::MIN_POSITIVE..=1.0).contains(&share)),
        "{parameter} must be above 0 and at most 1"
    );
    Ok(given)
}

impl Options {
    pub fn number(&self) -> Result<NumberKind> {
        let kinds = [NumberKind::F32, NumberKind::I16].map(|kind| (kind.name(), kind));
        choice("number", &self.number, &kinds)
    }

    pub fn facts(&self) -> Facts {
        Facts {
            names: self.names.clone(),
            groups: self.groups.clone(),
            is_cut: self.continuous,
            rate: self.rate,
        }
    }

    pub fn class_weights(&self) -> Result<Vec<ClassWeight>> {
        let rules = [
            ("auto", ClassWeight::Auto),
            ("balanced", ClassWeight::Balanced),
            ("none", ClassWeight::None),
        ];
        match &self.class_weight {
            None => Ok(Vec::new()),
            Some(Weights::Rule(rule)) => Ok(vec![choice("class_weight", rule, &rules)?]),
            Some(Weights::ByClass(weights)) => {
                let range = ClassWeight::RANGE;
                let wrong = weights.iter().filter(|(_, own)| !range.contains(own));
                ensure!(
                    wrong.clone().next().is_none(),
                    "class_weight must be from {} to {}, and is not for {}",
                    range.start(),
                    range.end(),
                    listed(wrong.map(|(class, _)| class))
                );
                let each = weights.iter().cloned();
                let each = each.map(|(class, weight)| ClassWeight::Of(class, weight));
                Ok([ClassWeight::None].into_iter().chain(each).collect())
            }
        }
    }

    pub fn recipe<'a>(
        &'a self,
        task: TaskKind,
        class_weights: &'a [ClassWeight],
    ) -> Result<Recipe<'a>> {
        ensure!(
            self.centers <= Some(Recipe::MAX_CENTERS.into()),
            "centers must be at most {}",
            Recipe::MAX_CENTERS
        );
        let usual = Recipe::default();
        Ok(Recipe {
            reading: ReadOptions {
                task: Some(task),
                ..ReadOptions::default()
            },
            constraints: Constraints {
                families: self.features.as_deref().map(families).transpose()?,
                ram_bytes: self.ram,
                flash_bytes: self.flash,
                hop: self.hop.map(usize::from),
            },
            particles: self.particles,
            transform: self.input_transform.as_deref().map(transform).transpose()?,
            effort: self.effort.as_deref().map_or(Ok(usual.effort), effort)?,
            tune: Box::new(|settings| {
                let mut settings = self
                    .n_steps
                    .map_or(settings, |own| settings.with_steps(own));
                settings.step_size = self.step_size.unwrap_or(settings.step_size);
                settings.temperature = self.temperature.unwrap_or(settings.temperature);
                settings.decay = self.decay.unwrap_or(settings.decay);
                settings.with_seed(self.seed)
            }),
            keep: share("keep", self.keep)?
                .or(share("false_alarms", self.false_alarms)?.map(Recipe::keep_for)),
            centers: self.centers,
            class_weights,
            calibrates: self.calibrate.unwrap_or(usual.calibrates),
            keeps_examples: self.store_examples.unwrap_or(usual.keeps_examples),
            ..usual
        })
    }
}

fn families(names: &[String]) -> Result<Families> {
    ensure!(!names.is_empty(), "features must name at least one family");
    let each = mfld::field::Family::ALL
        .iter()
        .map(|&own| (own.name(), own.into()));
    let choices: Vec<(&str, Families)> = each.chain([("all", Families::ALL)]).collect();
    names.iter().try_fold(Families::NONE, |families, name| {
        Ok(families.and(choice("features", name.trim(), &choices)?))
    })
}

fn transform(name: &str) -> Result<Transform> {
    let choices = [
        ("auto", Transform::Auto),
        ("none", Transform::None),
        ("diagonal", Transform::Diagonal),
        ("full", Transform::Full),
        ("whiten", Transform::Whiten),
    ];
    choice("input_transform", name, &choices)
}

fn effort(name: &str) -> Result<Effort> {
    let choices = [("normal", Effort::Normal), ("high", Effort::High)];
    choice("effort", name, &choices)
}
