//! Lets a model go on with data whose classes differ from its own.

use std::path::Path;

use anyhow::{Result, ensure};
use mfld::{Neuron, Number};

use super::Wishes;
use crate::dataset::{Data, Description, Rows};
use crate::model::ModelFile;
use crate::output::text::listed;

/// `model` in `N`, with any classes that `data` adds.
pub fn adapted<N: Number>(mut model: ModelFile, data: &Data) -> Result<ModelFile> {
    if let added @ [_, ..] = &data.classes()[model.classes().len()..] {
        ensure!(
            model.shape().neuron == Neuron::Weighted,
            "the paper's neuron takes two classes, so the model cannot gain {}; train a new one",
            listed(added)
        );
        log::info!("the model gains {}", listed(added));
        model.grow_to(data.classes());
    }
    if model.number == N::KIND {
        Ok(model)
    } else {
        let description = data.redescribe(&model.description, N::KIND);
        model.converted(N::KIND, description)
    }
}

/// What `model` says of its data, which the user may repeat but not change.
pub fn description(model: &ModelFile, wishes: &Wishes) -> Result<Description> {
    let windowing = model.description.windowing.as_ref();
    let is_same = windowing.map_or(*wishes == Wishes::default(), |own| {
        wishes
            .families
            .is_none_or(|families| families == own.shape.families())
            && wishes
                .hop
                .is_none_or(|hop| hop == own.timing().hop as usize)
    });
    ensure!(
        is_same,
        "a resumed model keeps its features and its hop; leave out --features and --hop"
    );
    Ok(model.description.clone())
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
        "{} has no rows of {}, and training on it would erase what the model knows of them; add some, or train a new model without --resume",
        data.display(),
        listed(&lost)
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
