//! What a job starts from, and which task that makes it.

use anyhow::{Result, ensure};

use super::recipe::Recipe;
use super::task::{Purpose, Task, with_task};
use super::windows;
use crate::dataset::{Data, TaskKind};
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;

pub struct Input<'a> {
    pub recipe: Recipe<'a>,
    pub data: Data,
    pub(super) resumed: Option<ModelFile>,
    task: TaskKind,
}

impl<'a> Input<'a> {
    /// Reads the recipe's data, as that of any `resumed` model was read.
    pub fn read(recipe: Recipe<'a>, resumed: Option<ModelFile>) -> Result<Self> {
        let (path, options) = (recipe.data, &recipe.reading);
        let data = match &resumed {
            None => {
                let data = windows::read(path, options)?;
                if let Data::Recordings(set, ..) = &data {
                    set.check_channels(&recipe.data_name(), options)?;
                }
                data
            }
            Some(model) => {
                let is_regressor = |asked| asked == TaskKind::Regress;
                ensure!(
                    (options.task.map(is_regressor)).is_none_or(|is| is == model.is_regressor()),
                    Problem::new("a resumed model keeps its task").leave_out(Parameter::Task)
                );
                with_task!(model.task_kind(), T => {
                    T::read(&model.description, path, options, Purpose::Training)?
                })
            }
        };
        Self::new(recipe, data, resumed)
    }

    /// For data that is in memory already.
    pub fn new(recipe: Recipe<'a>, data: Data, resumed: Option<ModelFile>) -> Result<Self> {
        let (asked, classes) = (recipe.reading.task, data.classes());
        let task = match &resumed {
            Some(model) if model.is_regressor() => TaskKind::Regress,
            Some(model) if model.is_detector() && model.classes() == classes => TaskKind::Anomaly,
            _ if data.has_quantities(&recipe.reading) => TaskKind::Regress,
            _ if asked == Some(TaskKind::Anomaly) || classes.len() == 1 => TaskKind::Anomaly,
            _ => TaskKind::Classify,
        };
        ensure!(
            classes.len() > 1 || asked != Some(TaskKind::Classify),
            Problem::new(format!("{} has only one class", recipe.data_name()))
                .advise("add a second")
                .give(Parameter::Task.is(TaskKind::Anomaly.name()))
        );
        Ok(Self {
            recipe,
            data,
            resumed,
            task,
        })
    }

    /// The task that [`with_task`] is to pick for its [`Job`](super::Job).
    pub fn task(&self) -> TaskKind {
        self.task
    }
}
