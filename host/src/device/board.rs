//! A session with a board, and all that it does whatever its task.

use anyhow::{Context, Result, bail, ensure};
use mfld::field::TaskKind;
use mfld::field::wire::{Flash, PIECE_BYTES, Reply, Request, Status, VERSION};
use mfld::{Answer, Estimate, NumberKind, Output, Shape};
use serde::Serialize;

use super::features::Features;
use super::link::{Link, MAX_MODEL_BYTES, Refusal};
use crate::dataset::class_position;
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::output::text::printable;
use crate::runtime::watch::Watcher;
use crate::with_number;

pub struct Board {
    pub(super) link: Link,
    /// As it was at the start of the session.
    pub status: Status,
    /// Why the board could not load its checkpoint.
    pub fault: Option<String>,
}

#[derive(Serialize)]
pub struct Class {
    pub name: String,
    pub examples: u32,
}

impl Board {
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let mut link = Link::open(port, baud)?;
        ensure!(
            link.ask(Request::Hello, |reply| Some(
                reply == Reply::Version(VERSION)
            ))?,
            "the board on {port} speaks another version of the protocol; `pull` its model with the mfld that matches its firmware, and then flash this release's"
        );
        let status = link.ask(Request::Status, |reply| match reply {
            Reply::Status(status) if is_possible(&status) => Some(status),
            _ => None,
        })?;
        let fault = match link.tell(Request::Check) {
            Ok(()) => None,
            Err(error) => Some(error.downcast::<Refusal>()?.0),
        };
        Ok(Self {
            link,
            status,
            fault,
        })
    }

    /// Refuses a board that could not load its checkpoint.
    pub fn sound(&self) -> Result<()> {
        if let Some(fault) = &self.fault {
            bail!(
                "the board cannot load its checkpoint: {fault}; `pull` saves a copy of it, and `erase` drops it"
            );
        }
        Ok(())
    }

    pub fn is_gauge(&self) -> bool {
        self.status.task == TaskKind::Values
    }

    pub fn number(&self) -> NumberKind {
        if self.status.is_integer {
            NumberKind::I16
        } else {
            NumberKind::F32
        }
    }

    pub fn classes(&mut self) -> Result<Vec<Class>> {
        let class = |index| {
            self.link
                .ask(Request::Class { index }, |reply| match reply {
                    Reply::Class { name, examples } => Some(Class {
                        name: name.to_owned(),
                        examples,
                    }),
                    _ => None,
                })
        };
        (0..=u8::MAX)
            .take(self.status.classes as usize)
            .map(class)
            .collect()
    }

    /// The inputs that have drifted in what it has lately answered, unless it has no monitor.
    pub fn drifted(&mut self) -> Result<Option<Vec<usize>>> {
        let levels = self
            .link
            .fetch(MAX_MODEL_BYTES, |input| Request::Drift { input })?;
        let drifted = (0..levels.len()).filter(|&input| levels[input] > 16);
        Ok((!levels.is_empty()).then(|| drifted.collect()))
    }

    pub fn flash(&mut self) -> Result<Flash> {
        self.link.ask(Request::Flash, |reply| match reply {
            Reply::Flash(flash) => Some(flash),
            _ => None,
        })
    }

    /// Has it do the work that is left, with a checkpoint after each `save_every` pieces.
    pub fn train(&mut self, save_every: u32, watcher: &dyn Watcher) -> Result<()> {
        ensure!(
            self.status.classes > 0 || self.is_gauge(),
            "the board has no examples; `teach` it first"
        );
        self.link.work(self.status.work_left, save_every, watcher)
    }

    /// Two classes that it cannot tell apart, once it has done its work.
    pub fn confusion(&mut self) -> Result<Option<[String; 2]>> {
        let classes = self.classes()?;
        let name = |class: u8| Some(classes.get(usize::from(class))?.name.clone());
        self.link.ask(Request::Confusion, |reply| match reply {
            Reply::Confusion(None) => Some(None),
            Reply::Confusion(Some([first, second])) => Some(Some([name(first)?, name(second)?])),
            _ => None,
        })
    }

    /// Its answer for the example that it was last shown, with a gauge's estimate of one `output`.
    pub(super) fn answer(&mut self, output: u8) -> Result<(Answer, Option<Estimate>)> {
        let classes = self.status.classes.max(1);
        self.link
            .ask(Request::Answer { output }, |reply| match reply {
                Reply::Answer(answer, estimate) if u32::from(answer.best) < classes => {
                    Some((answer, estimate))
                }
                _ => None,
            })
    }

    /// The board's model, which it first saves.
    pub fn pull(&mut self) -> Result<Vec<u8>> {
        self.link.pull(self.fault.is_none())
    }

    pub fn push(&mut self, model: &ModelFile, watcher: &dyn Watcher) -> Result<()> {
        match (model.is_regressor(), self.is_gauge()) {
            (true, false) => bail!("it is a regressor, and the board serves no gauge"),
            (false, true) => bail!("it is no regressor, and the board serves a gauge"),
            // The board names whatever else differs.
            _ if self.is_gauge() || self.status.channels == 0 => {}
            _ => self.check_fit(model)?,
        }
        self.link.push(&model.to_bytes()?, watcher)
    }

    /// Refuses a model of recordings that the board has no room for, and says how to make it fit.
    fn check_fit(&mut self, model: &ModelFile) -> Result<()> {
        let (status, number, particles) = (self.status, self.number(), model.shape().particles);
        let windowing = model.description.windowing.as_ref().context(
            "it was trained on a table, and the board takes recordings; train on a folder of them",
        )?;
        let channels = windowing.channels.len();
        ensure!(
            channels == status.channels as usize,
            "it has {channels} channels, and the board's firmware takes {}; train on recordings of those",
            status.channels
        );
        let takes_any_network = !model.has_network() || status.task == TaskKind::Normal;
        ensure!(
            model.number == number && (takes_any_network || particles == status.particles as usize),
            Problem::new(format!(
                "it has {particles} particles in {}, and does not fit the board",
                model.number.name()
            ))
            .advise_with(
                "train it with",
                Parameter::Particles.is(status.particles.max(1))
            )
            .and(Parameter::Number.is(number.name()))
        );
        let (classes, examples) = (model.classes().len(), model.stored_examples());
        ensure!(
            classes <= status.max_classes as usize,
            Problem::new(format!(
                "it has {classes} classes, and the board has room for {}",
                status.max_classes
            ))
            .advise_with("serve the board with", Parameter::Classes.is(classes))
        );
        // A factory's examples are thinned to fit, and a classifier's own are not.
        ensure!(
            model.progress.is_none()
                || status.task == TaskKind::Normal
                || examples <= status.max_examples as usize,
            Problem::new(format!(
                "it keeps {examples} examples, and the board has room for {}",
                status.max_examples
            ))
            .advise_with("serve the board with", Parameter::Examples.is(examples))
        );
        let features = Features::ask(&mut self.link, &status)?;
        with_number!(number, N => features.check::<N>(windowing.shape))
    }

    /// Makes its model the one that `reset` goes back to. Says whether it had the flash for that.
    pub fn keep_as_factory(&mut self) -> Result<bool> {
        if !self.flash()?.has_factory_region {
            return Ok(false);
        }
        self.link.tell(Request::KeepAsFactory).map(|()| true)
    }

    /// Goes back to the factory model. A gauge keeps that beside its references, which it just drops.
    pub fn reset(&mut self) -> Result<()> {
        if self.is_gauge() {
            return self.forget_as("");
        }
        let flash = self.flash()?;
        ensure!(
            flash.has_factory_region,
            "this board has no flash for a factory model; `push` the model again"
        );
        ensure!(
            flash.has_factory_model,
            "the board has no factory model; `push` one from `mfld train`"
        );
        self.link.tell(Request::Reset)
    }

    /// Returns the class's name as the board had it.
    pub fn forget(&mut self, class: &str) -> Result<String> {
        let mut names = Vec::from_iter(self.classes()?.into_iter().map(|class| class.name));
        let index = class_position(&names, class);
        let name = names.swap_remove(index.with_context(|| {
            format!(
                "the board has no class {}; `info` lists its classes",
                printable(class)
            )
        })?);
        self.forget_as(&name).map(|()| name)
    }

    fn forget_as(&mut self, name: &str) -> Result<()> {
        self.link.tell(Request::Forget { name })?;
        self.link.tell(Request::Save)
    }

    pub fn undo(&mut self) -> Result<()> {
        self.link.tell(Request::Revert)
    }

    pub fn erase(&mut self) -> Result<()> {
        self.link.tell(Request::Erase)
    }
}

fn is_possible(status: &Status) -> bool {
    let reading_bytes = if status.is_integer { 2 } else { 4 };
    match status.task {
        TaskKind::Values => status.max_classes as usize <= Output::MAX,
        TaskKind::Classes | TaskKind::Normal => {
            status.channels as usize <= PIECE_BYTES / reading_bytes
                && status.classes as usize <= Shape::MAX_CLASSES
        }
    }
}
