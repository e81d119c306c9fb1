//! What the commands say of a regressor: each output's errors, and how often its interval holds.

use anyhow::Result;
use mfld::Number;
use serde_json::{Value, json};

use super::presentation::Presentation;
use crate::command::report::{self, figure};
use crate::dataset::Rows;
use crate::evaluate::{self, Errors};
use crate::fit::Values;
use crate::model::ModelFile;
use crate::output::text::{counted, printable, quoted};
use crate::plot::{self, Scatter};

impl Presentation for Values {
    const STREAMS: bool = false;

    /// Each output has its own scores, and the object has their means.
    fn add_facts(facts: &mut Value, prefix: &str, model: &ModelFile, errors: Option<&Vec<Errors>>) {
        type Score = fn(&Errors) -> Option<f64>;
        let scores: [(&str, Score); 5] = [
            ("rmse", |own| Some(own.rmse())),
            ("mae", |own| Some(own.mae())),
            ("r2", Errors::r2),
            ("coverage", |own| Some(own.coverage())),
            ("baseline_rmse", |own| Some(own.baseline_rmse())),
        ];
        let outputs = model.outputs.len();
        facts["outputs"] = report::output_facts(model);
        facts[format!("{prefix}rows")] = json!(errors.map(|errors| errors[0].0.len()));
        for (name, score) in scores {
            let (key, mut total) = (format!("{prefix}{name}"), Some(0.0));
            for output in 0..outputs {
                let own = errors.and_then(|errors| score(&errors[output]));
                facts["outputs"][output][&key] = json!(own);
                total = total.zip(own).map(|(total, own)| total + own);
            }
            facts[key] = json!(total.map(|total| total / outputs as f64));
        }
    }

    fn describe_scores(part: &str, model: &ModelFile, errors: &Vec<Errors>) -> String {
        let each = model.classes().iter().zip(errors);
        let lines = each.map(|(name, own)| {
        format!(
            "{}: {part}RMSE {} over {}{}; always answering the mean gives {}\nthe 90% interval is ±{} on average, and holds {:.1}% of them",
            printable(name),
            figure(own.rmse()),
            counted(own.0.len(), "row"),
            own.r2().map_or(String::new(), |r2| format!(", R² {r2:.4}")),
            figure(own.baseline_rmse()),
            figure(own.margin()),
            100.0 * own.coverage()
        )
    });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn note_weakness(model: &ModelFile, errors: &Vec<Errors>) {
        for (name, own) in model.classes().iter().zip(errors) {
            if own.r2().is_some_and(|r2| r2 < 0.05) {
                log::info!(
                    "the model tells {} little better than its mean does, if at all",
                    quoted(name)
                );
            }
        }
    }

    fn plot(model: &ModelFile, errors: &Vec<Errors>) -> Option<Result<String>> {
        let each = model.classes().iter().zip(errors);
        let panels = each.map(|(name, own)| Scatter {
            name: name.clone(),
            points: (own.0.iter())
                .map(|&(truth, estimate)| (truth, estimate.value.into()))
                .collect(),
            margin: own.margin(),
        });
        Some(plot::scatter(&panels.collect::<Vec<_>>()))
    }

    fn print_answers<N: Number>(model: &ModelFile, rows: &Rows<N>, all: bool) -> Result<()> {
        report::print_estimates(model, evaluate::estimate(model, rows)?, all)
    }
}
