//! What `mfld train`, `eval`, `predict` and `convert` do and print for a regressor.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use mfld::{Estimate, Number};
use serde_json::{Value, json};

use super::report::{figure, short};
use super::terminal::{self, Terminal};
use super::{report, train};
use crate::dataset::{Data, ReadOptions, TaskKind, Valued};
use crate::evaluate::{self, Errors};
use crate::fit::{Basis, Recipe, Regression};
use crate::model::ModelFile;
use crate::output::files;
use crate::output::text::{counted, csv_text, printable, quoted};
use crate::plot::{self, Scatter};

pub fn train<N: Number>(args: &train::Args, recipe: Recipe<'_>, data: &Data) -> Result<()> {
    let job = Regression::<N>::prepare(recipe, data)?;
    let (started, watcher) = (Instant::now(), Terminal::catching_ctrl_c()?);
    let fitted = job.run(&args.compute.schedule(&watcher, ""));
    drop(watcher);
    let (fitted, seconds) = (fitted?, started.elapsed().as_secs_f64());
    let (model, errors) = (&fitted.model, &fitted.errors);
    match &args.out {
        Some(path) => _ = model.save(path)?,
        None => log::info!("the model was not saved; --out saves it"),
    }
    if let Some(path) = &args.plot {
        save_plot(path, model, errors)?;
    }
    note_futile(model, errors);

    let (header, label) = (model.weights.header, &model.description.schema.label);
    let (rows, particles) = (job.train.rows.count(), header.shape.particles);
    let (number, backend) = (N::KIND.name(), job.backend().name());
    let held_out = fitted.held_out.as_ref().map(|basis| match basis {
        Basis::Stretches(_) => "stretches, since neighbouring rows are alike".to_owned(),
        _ => basis.describe(),
    });
    if args.json {
        let mut facts = json!({
            "held_out": held_out.is_some(),
            "held_out_by": held_out,
            "label": (!label.is_empty()).then_some(label),
            "rows": rows,
            "inputs": header.shape.inputs,
            "particles": particles,
            "steps": header.settings.steps,
            "seed": header.settings.seed,
            "number": number,
            "transform": fitted.transform.name(),
            "backend": backend,
            "seconds": seconds,
        });
        add_scores(&mut facts, "test_", model, errors);
        report::add_features::<N>(&mut facts, model);
        return terminal::print_json(&facts);
    }
    let title = if held_out.is_some() {
        "hold-out "
    } else {
        "test "
    };
    let mut lines = vec![scores(title, model, errors)];
    lines.extend(held_out.map(|basis| format!("held out {basis}")));
    lines.extend(report::features::<N>(model));
    let saved = args
        .out
        .iter()
        .map(|path| format!(", and saved {}", path.display()));
    lines.push(format!(
        "trained {particles} particles on {rows} rows in {seconds:.2} s ({number}, {backend}){}",
        saved.collect::<String>()
    ));
    terminal::print(&lines.join("\n"))
}

pub fn eval<N: Number>(
    model: &ModelFile,
    (path, options): (&Path, &ReadOptions),
    plot: Option<&Path>,
    is_json: bool,
) -> Result<()> {
    let errors = Errors::of_file(
        model,
        &Valued::<N>::read(&model.description, path, options)?,
    )?;
    if let Some(path) = plot {
        save_plot(path, model, &errors)?;
    }
    note_futile(model, &errors);
    if is_json {
        let mut facts = json!({});
        add_scores(&mut facts, "", model, &errors);
        return terminal::print_json(&facts);
    }
    terminal::print(&scores("", model, &errors))
}

/// Prints a row of CSV for each row of the data. With `all`, each has its strangeness too.
pub fn predict<N: Number>(
    model: &ModelFile,
    path: &Path,
    options: &ReadOptions,
    all: bool,
) -> Result<()> {
    let data = Data::read_for_regressor(&model.description, path, options, false)?;
    let answers = evaluate::estimate(model, &data.rows::<N>(&model.description)?)?;
    print_estimates(model, answers, all)
}

pub fn print_estimates(
    model: &ModelFile,
    answers: Vec<(Vec<Estimate>, f32)>,
    all: bool,
) -> Result<()> {
    let strange = answers
        .iter()
        .filter(|(_, strangeness)| *strangeness > 1.0)
        .count();
    if strange > 0 {
        log::info!(
            "the intervals promise nothing for {} unlike those that the model learned from; --all shows each row's strangeness",
            counted(strange, "row")
        );
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    let titles = model.classes().iter().flat_map(|name| {
        ["value", "low", "high"].map(|part| match model.classes() {
            [_] => part.to_owned(),
            _ => csv_text(&format!("{part}({name})")).into_owned(),
        })
    });
    writer.write_record(titles.chain(all.then(|| "strangeness".to_owned())))?;
    for (estimates, strangeness) in answers {
        let numbers = estimates
            .iter()
            .flat_map(|own| [own.value, own.low, own.high]);
        let cells = numbers.map(|number| number.to_string());
        writer.write_record(cells.chain(all.then(|| format!("{strangeness:.4}"))))?;
    }
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}

pub fn convert<N: Number>(
    model: ModelFile,
    path: &Path,
    options: &ReadOptions,
    out: &Path,
) -> Result<()> {
    let data = Data::read_for_regressor(&model.description, path, options, true)?;
    let description = data.redescribe(&model.description, N::KIND).for_regressor();
    let model = model.converted(N::KIND, description)?;
    let errors = Errors::of_file(&model, &Valued::<N>::of(&data, &model.description)?)?;
    let saved = model.save(out)?;
    terminal::print(&format!(
        "{}\nsaved {} in {}",
        scores("", &model, &errors),
        saved.display(),
        N::KIND.name()
    ))
}

/// Each output's name and meaning.
pub fn output_facts(model: &ModelFile) -> Value {
    let each = model.classes().iter().zip(&model.outputs).map(|(name, output)| {
        json!({ "name": name, "center": short(output.center), "spread": short(output.spread), "margin": short(output.margin) })
    });
    each.collect()
}

/// Adds each output's scores, and their means over the outputs.
fn add_scores(facts: &mut Value, prefix: &str, model: &ModelFile, errors: &[Errors]) {
    type Score = fn(&Errors) -> Option<f64>;
    let scores: [(&str, Score); 5] = [
        ("rmse", |own| Some(own.rmse())),
        ("mae", |own| Some(own.mae())),
        ("r2", Errors::r2),
        ("coverage", |own| Some(own.coverage())),
        ("baseline_rmse", |own| Some(own.baseline_rmse())),
    ];
    facts["task"] = json!(TaskKind::Regress.name());
    facts["outputs"] = output_facts(model);
    facts[format!("{prefix}rows")] = json!(errors[0].0.len());
    for (name, score) in scores {
        let (key, total) = (
            format!("{prefix}{name}"),
            errors.iter().map(score).sum::<Option<f64>>(),
        );
        for (output, own) in errors.iter().enumerate() {
            facts["outputs"][output][&key] = json!(score(own));
        }
        facts[key] = json!(total.map(|total| total / errors.len() as f64));
    }
}

/// Two lines for each output.
fn scores(title: &str, model: &ModelFile, errors: &[Errors]) -> String {
    let each = model.classes().iter().zip(&model.outputs).zip(errors);
    let lines = each.map(|((name, output), own)| {
        format!(
            "{}: {title}RMSE {} over {}{}; always answering the mean gives {}\nthe 90% interval is ±{}, and holds {:.1}% of them",
            printable(name),
            figure(own.rmse()),
            counted(own.0.len(), "row"),
            own.r2().map_or(String::new(), |r2| format!(", R² {r2:.4}")),
            figure(own.baseline_rmse()),
            figure(output.margin.into()),
            100.0 * own.coverage()
        )
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn note_futile(model: &ModelFile, errors: &[Errors]) {
    for (name, own) in model.classes().iter().zip(errors) {
        if own.r2().is_some_and(|r2| r2 < 0.05) {
            log::info!(
                "the model tells {} little better than its mean does, if at all",
                quoted(name)
            );
        }
    }
}

fn save_plot(path: &Path, model: &ModelFile, errors: &[Errors]) -> Result<()> {
    let each = model.classes().iter().zip(&model.outputs).zip(errors);
    let panels = each.map(|((name, output), own)| Scatter {
        name: name.clone(),
        points: (own.0.iter())
            .map(|&(truth, estimate)| (truth.into(), estimate.value.into()))
            .collect(),
        margin: output.margin.into(),
    });
    files::save(path, plot::scatter(&panels.collect::<Vec<_>>())?.as_bytes())
}
