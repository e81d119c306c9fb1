//! Lets a model go on with data whose classes differ from its own.

use std::path::Path;

use anyhow::{Result, ensure};
use mfld::{Neuron, Number};

use crate::dataset::{Data, Rows};
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::output::text::listed;

/// Gives `model` any classes that `data` adds.
pub fn add_classes(model: &mut ModelFile, data: &Data) -> Result<()> {
    if let added @ [_, ..] = &data.classes()[model.classes().len()..] {
        ensure!(
            model.shape().neuron == Neuron::Weighted,
            "the paper's neuron takes two classes, so the model cannot gain {}; train a new one",
            listed(added)
        );
        log::info!("the model gains {}", listed(added));
        model.grow_to(data.classes());
    }
    Ok(())
}

/// Adds the model's own examples of each class that `rows` lack, as often as a usual class has rows,
/// and any that a learner has yet to learn.
pub fn rehearse<N: Number>(model: &ModelFile, rows: &mut Rows<N>, data: &Path) -> Result<()> {
    let (classes, counts) = (model.classes(), rows.counts(model.classes().len()));
    let missing = (0..classes.len()).filter(|&class| counts[class] == 0);
    let stored = model
        .examples
        .as_ref()
        .map_or_else(|| rows.select(&[]), Rows::cast);
    let lost: Vec<&String> = missing
        .clone()
        .filter(|&class| stored.of_class(class).is_empty())
        .map(|class| &classes[class])
        .collect();
    ensure!(
        lost.is_empty(),
        Problem::new(format!(
            "{} has no rows of {}, and training on it would erase what the model knows of them",
            data.display(),
            listed(&lost)
        ))
        .advise("add some")
        .advise_with("train a new model without", Parameter::Resume)
    );
    let usual = rows.count() / (classes.len() - missing.clone().count());
    for class in missing.clone() {
        let own = stored.of_class(class);
        rows.append(stored.select(&own.repeat((usual / own.len()).max(1))));
    }
    if model.is_pending() {
        rows.append(stored);
    }
    if missing.clone().next().is_some() {
        log::info!(
            "{} lacks {}, so the model's stored examples stand in",
            data.display(),
            listed(missing.map(|class| &classes[class]))
        );
    }
    Ok(())
}
