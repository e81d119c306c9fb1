//! What each request does.
//!
//! A lesson, a push and the like are each one act, which is saved whole or not at all. So the board saves
//! before an act starts, and a new session takes back teaching that the last one left unsaved.

use embedded_storage::nor_flash::NorFlash;

use super::intake::Intake;
use super::line::Service;
use super::messages::{Flash, PIECE_BYTES, Reply, Request, Status, VERSION};
use crate::field::checkpoints::{Checkpoints, Slots};
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::task::Task;
use crate::kernels::Number;
use crate::math::{NumberKind, first};
use crate::pipeline::{Monitor, Output};

/// Everything that a request can touch.
pub struct Board<'a, 'm, N: Number, F, T: Task> {
    pub learner: &'a mut Learner<'m, N, T>,
    pub checkpoints: &'a mut Checkpoints<F>,
    intake: Intake<'a, N>,
    /// The memory of a monitor of drift, or none, and the learner's count of acts when it was last cleared.
    pub monitor: (&'a mut [u32], u32),
    /// Why the newest checkpoint could not be loaded.
    fault: Option<FieldError>,
    pub is_unsaved: bool,
    /// Whether the PC has taught something that it has not asked to be saved.
    is_half_taught: bool,
    /// Whether the last change came by a push in this session, as new units do before a lesson.
    is_just_pushed: bool,
}

impl<'a, 'm, N: Number, F: NorFlash, T: Task> Board<'a, 'm, N, F, T> {
    /// Loads the newest checkpoint.
    #[inline(always)]
    pub fn new(
        learner: &'a mut Learner<'m, N, T>,
        checkpoints: &'a mut Checkpoints<F>,
        intake: Intake<'a, N>,
    ) -> Self {
        Self {
            fault: checkpoints.load(learner).err(),
            is_unsaved: checkpoints.sequence().is_none(),
            learner,
            checkpoints,
            intake,
            monitor: (&mut [], 0),
            is_half_taught: false,
            is_just_pushed: false,
        }
    }

    /// Carries out a request that gets nothing back.
    fn change(&mut self, request: Request<'_>) -> Result<(), FieldError> {
        match request {
            Request::Window { rows } => self.intake.start_window(self.learner, rows)?,
            Request::Rows(bytes) => self.intake.add_rows(self.learner, bytes)?,
            Request::Listen => self.listen()?,
            Request::Example { input, readings } => {
                self.intake.add_readings(input as usize, readings)?;
            }
            Request::Teach { label } => self.teach(label)?,
            Request::Forget { name } => {
                self.save_before_act()?;
                self.learner.forget_as(name)?;
                (self.is_unsaved, self.is_just_pushed) = (true, false);
            }
            Request::Check => self.fault.map_or(Ok(()), Err)?,
            Request::Save => self.save()?,
            Request::Revert => {
                self.intake.stop();
                self.checkpoints.revert(self.learner)?;
                self.settle();
            }
            Request::Erase => {
                self.intake.stop();
                self.checkpoints.erase()?;
                self.learner.clear()?;
                self.settle();
            }
            Request::KeepAsFactory => self.checkpoints.keep_as_factory(self.learner)?,
            Request::Reset => {
                if !self.checkpoints.has_factory_model() {
                    return Err(FieldError::NoFactoryModel);
                }
                self.intake.stop();
                self.save_before_act()?;
                self.is_unsaved = true;
                self.checkpoints.reset(self.learner)?;
                self.settle();
            }
            Request::Stage { len } if len > self.checkpoints.capacity() => {
                return Err(FieldError::TooLarge);
            }
            Request::Stage { .. } => {
                self.save_before_act()?;
                self.checkpoints.begin()?;
            }
            Request::Push(bytes) => self.checkpoints.append(bytes)?,
            Request::Commit => {
                self.intake.stop();
                self.checkpoints.commit(self.learner)?;
                self.settle();
                self.is_just_pushed = true;
            }
            _ => return Err(FieldError::OutOfTurn),
        }
        Ok(())
    }

    #[inline(never)]
    fn teach(&mut self, label: &[u8]) -> Result<(), FieldError> {
        let (mut room, inputs) = ([0.0; Output::MAX], self.learner.inputs());
        let label = T::read_label(label, &mut room)?;
        self.intake.example(inputs)?;
        self.save_before_act()?;
        self.learner.teach_as(label, self.intake.example(inputs)?)?;
        self.intake.stop();
        if self.is_just_pushed {
            self.checkpoints.extend_act(self.learner.acts);
        }
        (self.is_unsaved, self.is_half_taught) = (true, true);
        Ok(())
    }

    fn greet(&mut self) -> Result<(), FieldError> {
        if self.is_half_taught {
            self.checkpoints.load(self.learner)?;
            self.settle();
        }
        self.intake.stop();
        self.is_just_pushed = false;
        Ok(())
    }

    fn status(&self) -> Status {
        let (plan, window) = (self.learner.plan(), self.learner.window());
        Status {
            task: T::KIND,
            is_integer: N::KIND == NumberKind::I16,
            inputs: self.learner.inputs() as u32,
            channels: window.map_or(0, |window| window.channels as u32),
            rows: window.map_or(0, |window| window.rows as u32),
            features: window.map_or(0, |window| window.code()),
            rate: self.learner.rate(),
            room: plan.room,
            particles: plan.particles as u32,
            classes: self.learner.classes() as u32,
            max_classes: plan.classes.into(),
            examples: self.learner.examples().labels().len() as u32,
            max_examples: plan.examples as u32,
            work_left: self.learner.work_left(),
            checkpoint: self.checkpoints.sequence(),
            is_unsaved: self.is_unsaved,
        }
    }

    /// The answer for the example. Only its first output counts towards drift.
    #[inline(never)]
    fn ask(&mut self, output: u8) -> Result<Reply<'static>, FieldError> {
        let example = self.intake.example(self.learner.inputs())?;
        let answer = match monitor(&mut self.monitor, self.learner).filter(|_| output == 0) {
            Some(mut monitor) => self.learner.watch(&mut monitor, example),
            None => self.learner.answer(example),
        }?;
        let (answer, estimate) = T::summary(&answer, output.into());
        Ok(Reply::Answer(answer, estimate))
    }

    /// Starts a stream. One that needs the examples' memory gets it, once a checkpoint holds them.
    #[inline(never)]
    fn listen(&mut self) -> Result<(), FieldError> {
        if self.intake.needs_store(self.learner)? {
            // Saving now would keep a lesson that may yet be broken off.
            if self.is_half_taught {
                return Err(FieldError::OutOfTurn);
            }
            self.save()?;
        }
        self.intake.start_stream(self.learner)
    }

    /// Loads the examples again, if a stream has had their memory.
    #[inline(never)]
    pub fn take_back_store(&mut self) {
        if self.intake.has_store() {
            self.intake.stop();
            self.fault = self.checkpoints.load(self.learner).err();
        }
    }

    fn save(&mut self) -> Result<(), FieldError> {
        if self.is_unsaved {
            self.checkpoints.save(self.learner)?;
        }
        self.settle();
        Ok(())
    }

    /// What an act or a broken session is taken back to must hold the firmware's own teaching.
    fn save_before_act(&mut self) -> Result<(), FieldError> {
        if self.is_unsaved && !self.is_half_taught {
            self.save()?;
        }
        Ok(())
    }

    /// Notes that the learner is what the flash says.
    fn settle(&mut self) {
        self.is_unsaved = self.checkpoints.sequence().is_none();
        (self.fault, self.is_half_taught, self.is_just_pushed) = (None, false, false);
    }
}

impl<N: Number, F: NorFlash, T: Task> Service for Board<'_, '_, N, F, T> {
    fn answer<'r>(
        &'r mut self,
        request: Request<'_>,
        scratch: &'r mut [u8; PIECE_BYTES],
    ) -> Result<Reply<'r>, FieldError> {
        if !matches!(request, Request::Hear(_) | Request::Finish) {
            self.take_back_store();
            self.intake.stop_stream();
        }
        let is_rescue = matches!(
            request,
            Request::Check | Request::Pull { .. } | Request::Revert | Request::Erase
        );
        let reply = match request {
            Request::Hello => self.greet().map(|()| Reply::Version(VERSION))?,
            Request::Status => Reply::Status(self.status()),
            _ if self.fault.is_some() && !is_rescue => return Err(FieldError::Unloaded),
            Request::Class { index } => {
                let class = self.learner.common.store.classes().get(usize::from(index));
                let class = class.ok_or(FieldError::UnknownClass)?;
                Reply::Class {
                    name: class.name(),
                    examples: class.examples,
                }
            }
            Request::Units { offset } => {
                let description = self.learner.common.frontend.description();
                piece(description.iter().copied(), offset, scratch)
            }
            Request::Listening { offset } => {
                let words = self.learner.common.frontend.listening().iter();
                piece(words.flat_map(|word| word.to_le_bytes()), offset, scratch)
            }
            Request::Drift { input } => {
                let monitor = monitor(&mut self.monitor, self.learner);
                let levels = monitor.iter().flat_map(Monitor::levels);
                let sixteenths = levels.map(|level| level.div_ceil(16).min(u8::MAX.into()) as u8);
                piece(sixteenths, input, scratch)
            }
            Request::Flash => Reply::Flash(Flash {
                is_ram: self.checkpoints.slots() == Slots::TwoInRam,
                has_factory_region: self.checkpoints.has_factory_region(),
                has_factory_model: self.checkpoints.has_factory_model(),
            }),
            Request::Pull { offset } => {
                let len = self.checkpoints.read(offset, scratch)?;
                Reply::Bytes(first(scratch, len))
            }
            Request::Answer { output } => self.ask(output)?,
            Request::Confusion => Reply::Confusion(self.learner.confusion()?),
            Request::Hear(bytes) => {
                let (rows, event) = self.intake.hear(self.learner, bytes)?;
                Reply::Heard { rows, event }
            }
            Request::Finish => Reply::Heard {
                rows: 0,
                event: self.intake.finish(self.learner)?,
            },
            _ => self.change(request).map(|()| Reply::Done)?,
        };
        Ok(reply)
    }

    fn work(&mut self) -> Result<u32, FieldError> {
        self.take_back_store();
        self.intake.stop_stream();
        if self.fault.is_some() {
            return Err(FieldError::Unloaded);
        }
        let had_work = self.learner.work_left() > 0;
        let left = self.learner.work()?;
        self.is_unsaved |= had_work;
        Ok(left)
    }
}

/// As many of `bytes` from `offset` on as `scratch` holds.
fn piece(bytes: impl Iterator<Item = u8>, offset: u32, scratch: &mut [u8]) -> Reply<'_> {
    let places = scratch.iter_mut().zip(bytes.skip(offset as usize));
    let len = places.map(|(to, from)| *to = from).count();
    Reply::Bytes(first(scratch, len))
}

/// The monitor, if it has the memory. What it saw before the learner last changed no longer counts.
fn monitor<'s, N: Number, T: Task>(
    (memory, acts): &'s mut (&mut [u32], u32),
    learner: &Learner<'_, N, T>,
) -> Option<Monitor<'s>> {
    let mut monitor = Monitor::resume(memory.get_mut(..Monitor::words(learner.inputs()))?);
    if core::mem::replace(acts, learner.acts) != learner.acts {
        monitor.clear();
    }
    Some(monitor)
}
