//! A session with a board.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mfld::field::Event;
use mfld::field::wire::{DRIFT_OFFSET, PIECE_BYTES, Reply, Request, Status};
use mfld::model::{Channels, Unit};
use mfld::{Answer, NumberKind};
use serde::Serialize;

use super::Lesson;
use super::features::Features;
use super::link::{Link, MAX_MODEL_BYTES};
use super::session::refuse_fault;
use crate::dataset::class_position;
use crate::dataset::{Data, Description, Labels, ReadOptions, Windowing, units};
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

/// A recording's name, and its events.
pub type Heard = (String, Vec<Event>);

#[derive(Serialize)]
pub struct Class {
    pub name: String,
    pub examples: u32,
}

impl Board {
    /// Refuses a board that could not load its checkpoint.
    pub fn sound(self) -> Result<Self> {
        refuse_fault(self.fault.as_deref()).map(|()| self)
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

    /// Its classes, and how it reads recordings.
    pub fn description(&mut self) -> Result<Description> {
        let bytes = self
            .link
            .fetch(MAX_MODEL_BYTES, |offset| Request::Channels { offset })?;
        let features = Features::ask(&mut self.link, &self.status)?;
        let channels = Channels::new(&bytes);
        let rate = channels.trailer().try_into().ok().map(f32::from_le_bytes);
        let windowing = Windowing::new(features.window, channels, rate)
            .context("the board's model")?
            .listening(features.listening());
        let classes = self
            .classes()?
            .into_iter()
            .map(|class| class.name)
            .collect();
        Ok(Description::of_recordings(classes, windowing))
    }

    /// The inputs that have drifted in what it has lately classified, unless it has no monitor.
    pub fn drifted(&mut self) -> Result<Option<Vec<usize>>> {
        let levels = self
            .link
            .fetch(MAX_MODEL_BYTES, |offset| Request::Channels {
                offset: DRIFT_OFFSET + offset,
            })?;
        Ok((!levels.is_empty()).then(|| {
            (0..levels.len())
                .filter(|&input| levels[input] > 16)
                .collect()
        }))
    }

    /// Teaches all of `path`, or none if it is broken off.
    pub fn teach(
        &mut self,
        path: &Path,
        class: Option<&str>,
        options: &ReadOptions,
        is_forced: bool,
        watcher: &dyn Watcher,
    ) -> Result<Lesson> {
        let old = self.description()?;
        let lesson = Lesson::read(path, class, options, self.number(), &old)?;
        lesson.check_room(self.status.max_classes as usize, "`forget` one first")?;
        if lesson.description != old {
            // It goes back by a push, so it changes all at once.
            let model = ModelFile::from_bytes(&self.pull()?).context("the board's model")?;
            if !is_forced {
                lesson.check_units(&model)?;
            }
            self.push(
                &model.converted(self.number(), lesson.description.clone())?,
                watcher,
            )?;
            if lesson.description.has_units() {
                log::info!(
                    "the recordings were rescaled to fit the board's numbers; `info` shows the units"
                );
            }
        }
        watcher.start("teaching", lesson.names().count() as u64);
        for (done, (example, name)) in (1..).zip(lesson.data.examples().iter().zip(lesson.names()))
        {
            self.show(example, lesson.description.row().1)?;
            self.link.tell(Request::Teach { name })?;
            watcher.advance(done, None);
        }
        self.link.tell(Request::Save)?;
        Ok(lesson)
    }

    /// Has it do the work that is left, with a checkpoint every so many pieces.
    pub fn train(&mut self, save_every: u32, watcher: &dyn Watcher) -> Result<()> {
        ensure!(
            self.status.classes > 0,
            "the board has no examples; `teach` it first"
        );
        self.link.work(self.status.work_left, save_every, watcher)
    }

    /// Its classes, and its answer to each example of a recording.
    pub fn predict(
        &mut self,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<(Vec<String>, Vec<Answer>)> {
        self.check_taught()?;
        let (description, mut answers) = (self.description()?, Vec::new());
        for example in Data::read_like(&description, path, options, Labels::Unread)?.examples() {
            self.show(example, description.row().1)?;
            answers.push(self.link.ask(Request::Predict, |reply| match reply {
                Reply::Answer(answer) if u32::from(answer.best) < self.status.classes => {
                    Some(answer)
                }
                _ => None,
            })?);
        }
        Ok((description.schema.classes, answers))
    }

    /// Its classes, and the events that it finds in each recording, by the recording's name.
    pub fn listen(
        &mut self,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<(Vec<String>, Vec<Heard>)> {
        self.check_taught()?;
        let (description, mut found) = (self.description()?, Vec::new());
        let features = Features::ask(&mut self.link, &self.status)?;
        let timing = description
            .windowing
            .as_ref()
            .context("the board's model")?
            .timing();
        with_number!(self.number(), N => features.check_stream::<N>(timing))?;
        for log in description.logs(path, options)? {
            let (bytes, row_bytes) = self.readings(&log.values, description.row().1);
            let (mut rest, mut events) = (&bytes[..], Vec::new());
            self.link.tell(Request::Listen)?;
            while !rest.is_empty() {
                let sent = rest.len().min(PIECE_BYTES) / row_bytes;
                let (rows, event) =
                    self.hear(Request::Hear(&rest[..sent * row_bytes]), 1..=sent)?;
                rest = &rest[rows * row_bytes..];
                events.extend(event);
            }
            while let (_, Some(event)) = self.hear(Request::Finish, 0..=0)? {
                ensure!(events.len() <= log.rows(), "the board's events never end");
                events.push(event);
            }
            found.push((log.name, events));
        }
        Ok((description.schema.classes, found))
    }

    fn hear(
        &mut self,
        request: Request<'_>,
        taken: RangeInclusive<usize>,
    ) -> Result<(usize, Option<Event>)> {
        let is_known = |event: Event| u32::from(event.class) < self.status.classes;
        self.link.ask(request, |reply| match reply {
            Reply::Heard { rows, event }
                if taken.contains(&(rows as usize)) && event.is_none_or(is_known) =>
            {
                Some((rows as usize, event))
            }
            _ => None,
        })
    }

    fn check_taught(&self) -> Result<()> {
        ensure!(
            self.status.classes > 0,
            "the board knows no classes; `teach` and `train` it first"
        );
        Ok(())
    }

    /// The bytes of the readings for some rows of values, and how many of them make a row.
    fn readings(&self, values: &[f64], units: &[Unit]) -> (Vec<u8>, usize) {
        const {
            assert!(
                cfg!(target_endian = "little"),
                "readings are sent as they lie in memory"
            )
        };
        with_number!(self.number(), N => (bytemuck::cast_slice(&units::readings::<N>(units, values)).to_vec(), units.len() * size_of::<N>()))
    }

    /// Streams an example's rows through the board's window.
    fn show(&mut self, example: &[f64], units: &[Unit]) -> Result<()> {
        let (bytes, row_bytes) = self.readings(example, units);
        self.link.tell(Request::Window {
            rows: (bytes.len() / row_bytes) as u32,
        })?;
        let mut pieces = bytes.chunks(PIECE_BYTES / row_bytes * row_bytes);
        pieces.try_for_each(|piece| self.link.tell(Request::Rows(piece)))
    }

    /// The board's model, which it first saves.
    pub fn pull(&mut self) -> Result<Vec<u8>> {
        self.link.pull(self.fault.is_none())
    }

    pub fn push(&mut self, model: &ModelFile, watcher: &dyn Watcher) -> Result<()> {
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
        ensure!(
            (model.number, particles) == (number, status.particles as usize),
            "it has {particles} particles in {}, and does not fit the board; train it with --particles {} --number {}",
            model.number.name(),
            status.particles,
            number.name()
        );
        let (classes, examples) = (model.classes().len(), model.stored_examples());
        ensure!(
            classes <= status.max_classes as usize,
            "it has {classes} classes, and the board has room for {}; serve the board with --classes {classes}",
            status.max_classes
        );
        // A factory's examples are thinned to fit, and a learner's are not.
        ensure!(
            model.progress.is_none() || examples <= status.max_examples as usize,
            "it keeps {examples} examples, and the board has room for {}; serve the board with --examples {examples}",
            status.max_examples
        );
        let features = Features::ask(&mut self.link, &status)?;
        with_number!(number, N => features.check::<N>(windowing.shape))?;
        self.link.push(&model.to_bytes()?, watcher)
    }

    /// Returns the class's name as the board had it.
    pub fn forget(&mut self, class: &str) -> Result<String> {
        let mut names = self.description()?.schema.classes;
        let index = class_position(&names, class);
        let name = names.swap_remove(index.with_context(|| {
            format!(
                "the board has no class {}; `info` lists its classes",
                printable(class)
            )
        })?);
        self.link.tell(Request::Forget { name: &name })?;
        self.link.tell(Request::Save).map(|()| name)
    }

    pub fn undo(&mut self) -> Result<()> {
        self.link.tell(Request::Revert)
    }

    pub fn erase(&mut self) -> Result<()> {
        self.link.tell(Request::Erase)
    }
}
