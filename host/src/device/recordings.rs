//! What a board does with recordings: it is taught them, answers for them, and follows them as a stream.
//!
//! The PC sends the sensor's rows, and the board computes the features as it would from its own sensor.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mfld::Answer;
use mfld::field::wire::{PIECE_BYTES, Reply, Request};
use mfld::field::{Event, TaskKind};
use mfld::model::{Channels, Unit};

use super::board::Board;
use super::features::Features;
use super::frontend::Frontend;
use super::lesson::Lesson;
use super::link::MAX_MODEL_BYTES;
use crate::dataset::{self, Data, Description, Labels, ReadOptions, Windowing, units};
use crate::model::ModelFile;
use crate::runtime::watch::Watcher;
use crate::with_number;

/// A recording's name, and its events.
pub type Heard = (String, Vec<Event>);

impl Board {
    /// Its classes, and how it reads recordings.
    pub fn description(&mut self) -> Result<Description> {
        let bytes = self
            .link
            .fetch(MAX_MODEL_BYTES, |offset| Request::Units { offset })?;
        let features = Features::ask(&mut self.link, &self.status)?;
        let windowing = Windowing::new(features.window, Channels::new(&bytes), self.status.rate)
            .context("the board's model")?
            .listening(features.listening());
        let classes = self
            .classes()?
            .into_iter()
            .map(|class| class.name)
            .collect();
        Ok(Description::of_recordings(classes, windowing))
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
        // All that a detector is shown is of its one class.
        let normal = old.schema.classes.first().map_or("normal", String::as_str);
        let class = (self.status.task == TaskKind::Normal)
            .then_some(normal)
            .or(class);
        let frontend = self.status.room.map(|room| Frontend {
            task: match self.status.task {
                TaskKind::Normal => dataset::TaskKind::Anomaly,
                _ => dataset::TaskKind::Classify,
            },
            families: None,
            room: Some((room, self.status.max_examples as usize)),
        });
        let lesson = Lesson::read(path, class, options, self.number(), &old, frontend)?;
        lesson.check_room(self.status.max_classes as usize, |problem| {
            problem.advise("`forget` one first")
        })?;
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
            self.link.tell(Request::Teach {
                label: name.as_bytes(),
            })?;
            watcher.advance(done, None);
        }
        self.link.tell(Request::Save)?;
        Ok(lesson)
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
            answers.push(self.answer(0)?.0);
        }
        Ok((description.schema.classes, answers))
    }

    /// Its classes, and the events that it finds in each recording, by the recording's name.
    pub fn listen(
        &mut self,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<(Description, Vec<Heard>)> {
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
            (self.link.tell(Request::Listen)).context("the board follows no stream")?;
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
        Ok((description, found))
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
}
