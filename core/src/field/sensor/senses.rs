//! From a sensor's rows to lessons or to events.
//!
//! A window, or with no stream a row, is taught while a lesson lasts, and is otherwise answered.

use super::mean::Mean;
use super::queue::Queue;
use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::task::{Task, TaskKind};
use crate::kernels::Number;
use crate::math::{check_readings, copy, first};
use crate::pipeline::Output;
use crate::signal::{Cut, Event, Families, Stream, Timing, Vote};

/// What is being taught.
pub struct Lesson {
    label: [u8; 4 * Output::MAX],
    len: usize,
    /// The first row that may be part of an example.
    since: u64,
}

impl Lesson {
    pub fn new(bytes: &[u8], since: u64) -> Self {
        let mut label = [0; _];
        copy(bytes, &mut label);
        Self {
            label,
            len: bytes.len(),
            since,
        }
    }

    fn teach<N: Number, T: Task>(
        &self,
        learner: &mut Learner<'_, N, T>,
        example: &[N],
    ) -> Result<(), FieldError> {
        let room = &mut [0.0; _];
        learner
            .teach_as(T::read_label(first(&self.label, self.len), room)?, example)
            .map(drop)
    }
}

pub struct Senses<'a, N: Number, T: Task> {
    pub learner: Learner<'a, N, T>,
    pub lesson: Option<Lesson>,
    pub mean: Mean<'a, N>,
    pub queue: Queue<'a>,
    /// The rows so far.
    pub rows: u64,
}

/// A stream, and what has been said of it.
pub struct Follower<'a, N: Number> {
    pub stream: Stream<'a, N>,
    pub timing: Timing,
    /// The class of the lasting state whose start has been reported.
    pub announced: Option<u8>,
}

/// Takes a row or, with none, ends whatever the stream has begun.
pub type Take<N, T> = for<'a> fn(
    &mut Senses<'a, N, T>,
    Option<&mut Follower<'a, N>>,
    Option<&[N]>,
) -> Result<(), FieldError>;

impl<'a, N: Number, T: Task> Senses<'a, N, T> {
    /// Gives a gauge the reference of the lesson that is ending.
    pub fn conclude(&mut self) -> Result<(), FieldError> {
        match self
            .lesson
            .as_ref()
            .filter(|_| T::KIND == TaskKind::Values)
            .zip(self.mean.take())
        {
            Some((lesson, mean)) => lesson.teach(&mut self.learner, mean),
            None => Ok(()),
        }
    }

    /// Drops the lesson that is going on, as far as it has not been taught.
    pub fn break_off(&mut self) {
        self.lesson = None;
        self.mean.take();
    }

    /// The [`Take`] of plain rows.
    pub fn take_row(
        &mut self,
        _: Option<&mut Follower<'a, N>>,
        row: Option<&[N]>,
    ) -> Result<(), FieldError> {
        let Some(features) = row else {
            return Ok(());
        };
        self.use_example(
            Cut {
                start: self.rows,
                rows: 1,
                features,
                is_one_of_many: false,
            },
            true,
        )
        .map(drop)
    }

    /// The [`Take`] of a stream.
    pub fn follow(
        &mut self,
        follower: Option<&mut Follower<'a, N>>,
        row: Option<&[N]>,
    ) -> Result<(), FieldError> {
        let Some(Follower {
            stream,
            timing,
            announced,
        }) = follower
        else {
            return Ok(());
        };
        stream.compute_only(match self.lesson {
            Some(_) => Families::ALL.and(Families::WORDS),
            None => self.learner.families(),
        });
        let (mut outcome, mut has_voted) = (Ok(()), false);
        loop {
            let judge = |cut: Cut<'_, N>| {
                // The end of a lesson cuts a lasting state's last window short.
                if cut.is_one_of_many && cut.rows < timing.shortest as usize {
                    return Ok(Vote::NONE);
                }
                let vote = self.use_example(cut, T::KIND == TaskKind::Values);
                (outcome, has_voted) = (outcome.and(vote.map(drop)), true);
                Ok(vote.unwrap_or(Vote::NONE))
            };
            let ended = match row {
                Some(row) => stream.push(row, judge),
                None => stream.finish(judge),
            }?;
            if let Some(event) = ended {
                *announced = None;
                self.queue.push(event, true);
            }
            if row.is_some() || ended.is_none() {
                break;
            }
        }
        // An alarm cannot wait for its end.
        if has_voted
            && timing.has_states()
            && let Some(event) = stream.current()
            && announced.replace(event.class) != Some(event.class)
        {
            self.queue.push(event, false);
        }
        outcome
    }

    /// Teaches or answers it. One that `stands_alone` is an event of its own, and has no vote.
    #[inline(never)]
    fn use_example(&mut self, cut: Cut<'_, N>, stands_alone: bool) -> Result<Vote, FieldError> {
        if let Some(lesson) = &self.lesson {
            match T::KIND {
                _ if cut.start < lesson.since => {}
                TaskKind::Values => {
                    check_readings(cut.features, self.learner.inputs())?;
                    self.mean.add(cut.features);
                }
                _ => lesson.teach(&mut self.learner, cut.features)?,
            }
            return Ok(Vote::NONE);
        }
        let mut found = self.learner.model_and_scratch(false);
        let (model, scratch) = match &mut found {
            Err(Error::Untrained | Error::Unfinished) => return Ok(Vote::NONE),
            found => found.as_mut().map_err(|error| *error)?,
        };
        model.suit(&cut);
        let answer = T::answer(model, cut.features, scratch)?;
        let summary = T::summary(&answer, 0).0;
        let vote = model.vote(summary, cut.features);
        if !stands_alone {
            return Ok(vote);
        }
        let class = vote.class.or((T::KIND == TaskKind::Values).then_some(0));
        if let Some(class) = class.or(vote.cause.map(|_| Event::ANOMALY)) {
            let (start, end) = (cut.start, cut.start + cut.rows as u64 - 1);
            let event = Event {
                start,
                end,
                class,
                probability: vote.probability,
                strangeness: vote.strangeness,
                cause: vote.cause,
            };
            for (output, place) in self.queue.push(event, true).iter_mut().enumerate() {
                *place = T::summary(&answer, output).1.unwrap_or_default();
            }
        }
        Ok(Vote::NONE)
    }
}
