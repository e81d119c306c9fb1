//! The report of a training job, for any task: the files that it writes, its notes and its result.

use std::time::Instant;

use anyhow::{Result, bail};
use mfld::Number;
use serde_json::{Value, json};

use super::args::Args;
use crate::command::task::Presentation;
use crate::command::{report, terminal};
use crate::fit::transform::Transform;
use crate::fit::{Basis, Engine, Fitted, Job, Setup};
use crate::output::files;
use crate::output::text::{listed, quoted};
use crate::runtime::watch::Watcher;

/// What a whole job gave.
pub struct Report<'a, N: Number, T: Presentation> {
    args: &'a Args,
    setup: &'a Setup<'a, N>,
    pub fitted: Fitted<T::Scores>,
    pub(super) seconds: f64,
}

impl<'a, N: Number, T: Presentation> Report<'a, N, T> {
    /// Runs `job` on `engine`, and writes its files. The model is saved even if its training was stopped.
    pub fn of(
        args: &'a Args,
        job: &'a Job<'a, N, T>,
        watcher: &dyn Watcher,
        engine: Engine<'_, N>,
    ) -> Result<Self> {
        let started = Instant::now();
        let fitted = job.run(
            args.out.is_some(),
            &args.compute.schedule(watcher, ""),
            engine,
        )?;
        let (seconds, model) = (started.elapsed().as_secs_f64(), &fitted.model);
        let out = args.out.as_ref().filter(|_| fitted.is_whole);
        let saved = out.map(|path| model.save(path)).transpose()?;
        match (model.unfinished_on(), model.weights.header.step, saved) {
            (Some(_), step, None) => bail!("stopped at step {step}; nothing was saved"),
            (Some(_), step, Some(path)) => bail!(
                "stopped at step {step}; the model is saved, and --resume {} continues it",
                path.display()
            ),
            (None, ..) => {}
        }
        if let Some(path) = &args.plot {
            let own = (fitted.scores.as_ref()).and_then(|scores| T::plot(model, scores));
            files::save(
                path,
                own.unwrap_or_else(|| fitted.history.plot())?.as_bytes(),
            )?;
        }
        Ok(Self {
            args,
            setup: &job.setup,
            fitted,
            seconds,
        })
    }

    /// Prints the notes and the result. `place` says in words where it ran, and the object `facts`
    /// says so in JSON.
    pub fn print(&self, place: &str, backend: &str, mut facts: Value) -> Result<()> {
        let Fitted {
            model,
            scores,
            held_out,
            transform,
            class_weights,
            ..
        } = &self.fitted;
        let (header, label) = (model.weights.header, &model.description.schema.label);
        let (rows, number, particles) = (
            self.setup.train.rows.count(),
            N::KIND.name(),
            header.shape.particles,
        );
        self.print_notes();
        if self.args.json {
            T::add_facts(&mut facts, "test_", model, scores.as_ref());
            for (key, value) in [
                ("task", json!(T::KIND.name())),
                ("centres", json!(model.centers())),
                ("held_out", json!(held_out.is_some())),
                ("held_out_by", json!(held_out.as_ref().map(Basis::describe))),
                ("label", json!((!label.is_empty()).then_some(label))),
                ("class_weights", json!(class_weights)),
                ("examples", json!(model.stored_examples())),
                ("rows", json!(rows)),
                ("inputs", json!(header.shape.inputs)),
                ("particles", json!(particles)),
                ("steps", json!(header.settings.steps)),
                (
                    "sampling",
                    json!(format!("{:?}", header.settings.sampling).to_lowercase()),
                ),
                ("seed", json!(header.settings.seed)),
                ("number", json!(number)),
                ("transform", json!(transform.name())),
                ("backend", json!(backend)),
                ("seconds", json!(self.seconds)),
            ] {
                facts[key] = value;
            }
            report::add_features::<N>(&mut facts, model);
            return terminal::print_json(&facts);
        }
        if let Some(scores) = scores {
            let part = held_out.as_ref().map_or("test ", |_| "hold-out ");
            terminal::print(&T::describe_scores(part, model, scores))?;
        }
        if let Some(basis) = held_out {
            terminal::print(&format!("held out {}", basis.describe()))?;
        }
        // Several outputs are named beside their scores.
        if !label.is_empty() && model.outputs.len() <= 1 {
            terminal::print(&format!("the label is the column {}", quoted(label)))?;
        }
        if let Some(lines) = report::features::<N>(model) {
            terminal::print(&lines)?;
        }
        let saved = self.args.out.as_ref().map_or(String::new(), |path| {
            format!(", and saved {}", path.display())
        });
        let made = T::size(model);
        terminal::print(&format!(
            "trained {made} on {rows} rows {place} ({number}, {backend}){saved}"
        ))
    }

    fn print_notes(&self) {
        let Fitted {
            model,
            scores,
            class_weights,
            ..
        } = &self.fitted;
        match self.fitted.transform {
            chosen
                if chosen == self.setup.transform()
                    || model.description.rich_features().is_some() => {}
            Transform::Diagonal => log::info!(
                "some columns matter far more than others, so they were amplified; `mfld inspect` shows which"
            ),
            // Whitening is usual for a regressor.
            Transform::Whiten if !model.is_regressor() => log::info!(
                "some columns move together, and their differences matter, so the inputs were whitened"
            ),
            _ => {}
        }
        let lifted: Vec<&String> = model
            .classes()
            .iter()
            .zip(class_weights)
            .filter(|(_, weight)| **weight > 1.0)
            .map(|(class, _)| class)
            .collect();
        if self.args.class_weight.is_empty() && !lifted.is_empty() {
            log::info!(
                "rows of {} count for more, so that they are found; --class-weight none counts all alike",
                listed(lifted)
            );
        }
        match scores {
            Some(scores) => T::note_weakness(model, scores),
            None => log::info!(
                "the model has seen every row, so accuracy was not measured; --test gives others"
            ),
        }
        if self.args.out.is_some() {
            report::note_examples(model);
        }
        match &self.args.out {
            None => log::info!("the model was not saved; --out saves it"),
            Some(path) if self.setup.description.has_units() => log::info!(
                "some columns did not fit {}, so the model rescales them; `mfld inspect {}` shows their units",
                N::KIND.name(),
                path.display()
            ),
            Some(_) => {}
        }
    }
}
