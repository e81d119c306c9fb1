//! The trainer, with the samples that it learns from.

use core::any::Any;
use core::ffi::{c_char, c_void};

use mfld::model::{Reader, Sink};
use mfld::{Loss, Number, Samples};

use crate::handle::{self, Handle};
use crate::model::{self, Write};
use crate::pointer;
use crate::settings::{Settings, Shape};
use mfld::c::{Result, Status};

/// A network, its scaler and its place in a schedule.
#[repr(C)]
pub struct Trainer {
    alignment: u64,
    opaque: [usize; 52],
}

/// Where a trainer stands.
#[repr(C)]
pub struct TrainerInfo {
    pub steps_taken: u32,
    /// The steps in its schedule.
    pub steps: u32,
    /// The kernels in use, such as "scalar" or "cortex-m-fpu".
    pub backend: [c_char; 16],
}

impl Handle for Trainer {
    type Object = dyn AnyTrainer;
    const MARK: u32 = u32::from_le_bytes(*b"Trn1");
}

/// Starts a network of random particles. `memory` needs MFLD_TRAINER_BYTES() and may hold anything.
/// The trainer keeps it, but not `shape` or `settings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_init_f32(
    trainer: *mut Trainer,
    shape: *const Shape,
    settings: *const Settings,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `shape` and `settings`; *loans* for `memory`.
    unsafe { init::<f32>(trainer, shape, settings, memory, bytes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_init_i16(
    trainer: *mut Trainer,
    shape: *const Shape,
    settings: *const Settings,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `shape` and `settings`; *loans* for `memory`.
    unsafe { init::<i16>(trainer, shape, settings, memory, bytes) }
}

unsafe fn init<N: Number>(
    trainer: *mut Trainer,
    shape: *const Shape,
    settings: *const Settings,
    memory: *mut c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `shape` and `settings`; *loans* for `memory`.
    unsafe {
        handle::fill(
            trainer,
            |session| session,
            || {
                let shape = mfld::Shape::from(pointer::value(shape)?);
                let settings = mfld::Settings::from(pointer::value(settings)?);
                shape.check::<N>()?;
                settings.check::<N>()?;
                let arena = pointer::memory(memory, bytes, shape.arena_words::<N>())?;
                Ok(Session {
                    trainer: mfld::Trainer::<N>::new(shape, settings, arena)?,
                    samples: None,
                })
            },
        )
    }
}

/// Lends the trainer `rows` rows of raw readings, one after another, and a class for each. `count`
/// is rows x inputs. They may lie in flash. After changing them, call this again before the next step.
/// Even a call that is refused ends the loan before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_set_samples_f32(
    trainer: *mut Trainer,
    readings: *const f32,
    count: usize,
    labels: *const u8,
    rows: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `readings` and `labels`; *loans* for `readings` and `labels`.
    unsafe { set_samples::<f32>(trainer, readings, count, labels, rows) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_set_samples_i16(
    trainer: *mut Trainer,
    readings: *const i16,
    count: usize,
    labels: *const u8,
    rows: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `readings` and `labels`; *loans* for `readings` and `labels`.
    unsafe { set_samples::<i16>(trainer, readings, count, labels, rows) }
}

unsafe fn set_samples<N: Number>(
    trainer: *mut Trainer,
    readings: *const N,
    count: usize,
    labels: *const u8,
    rows: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `readings` and `labels`; *loans* for `readings` and `labels`.
    unsafe {
        handle::with(trainer, |any| {
            any.drop_samples();
            let session: &mut Session<N> = handle::typed(any)?;
            session.set_samples(
                pointer::values(readings, count)?,
                pointer::values(labels, rows)?,
            )
        })
    }
}

/// Standardises each column from the samples. Call it once, before the first step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_fit_scaler(trainer: *mut Trainer) -> Status {
    // SAFETY: *handles* for `trainer`.
    unsafe { handle::with(trainer, |trainer| trainer.fit_scaler()) }
}

/// Takes one step, which is bounded work, or returns MFLD_STATUS_FINISHED. Unless it is NULL, `loss` gets
/// the mean log loss of the step's batch, in nats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_step(trainer: *mut Trainer, loss: *mut f32) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `loss`; *overlap*.
    unsafe {
        handle::with(trainer, |trainer| {
            let wanted = pointer::optional(loss)?;
            let loss = trainer.step()?;
            if let Some(wanted) = wanted {
                wanted.write(loss.mean());
            }
            Ok(())
        })
    }
}

/// Starts a new schedule from the particles as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_restart(
    trainer: *mut Trainer,
    settings: *const Settings,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `settings`.
    unsafe {
        handle::with(trainer, |trainer| {
            trainer.restart(pointer::value(settings)?)
        })
    }
}

/// Classifies a row of `inputs` raw readings, at any time between steps. `best` gets the most
/// probable class. `probabilities` gets one for each of the `classes`, or is NULL with `classes` 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_predict_f32(
    trainer: *mut Trainer,
    readings: *const f32,
    inputs: usize,
    best: *mut u8,
    probabilities: *mut f32,
    classes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `readings`, `best` and `probabilities`; *overlap*.
    unsafe { predict::<f32>(trainer, readings, inputs, best, probabilities, classes) }
}

/// The same for i16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_predict_i16(
    trainer: *mut Trainer,
    readings: *const i16,
    inputs: usize,
    best: *mut u8,
    probabilities: *mut f32,
    classes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `readings`, `best` and `probabilities`; *overlap*.
    unsafe { predict::<i16>(trainer, readings, inputs, best, probabilities, classes) }
}

unsafe fn predict<N: Number>(
    trainer: *mut Trainer,
    readings: *const N,
    inputs: usize,
    best: *mut u8,
    probabilities: *mut f32,
    classes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `readings`, `best` and `probabilities`; *overlap*.
    unsafe {
        handle::with(trainer, |any| {
            let Session::<N> { trainer, .. } = handle::typed(any)?;
            let best = pointer::output(best)?;
            let probabilities = match classes {
                0 if probabilities.is_null() => &mut [],
                _ if classes == trainer.shape().classes => {
                    pointer::outputs(probabilities, classes)?
                }
                _ => return Err(Status::WrongLength),
            };
            let prediction = trainer.predict(pointer::values(readings, inputs)?)?;
            best.write(prediction.class());
            for (class, probability) in (0..=u8::MAX).zip(probabilities) {
                probability.write(prediction.probability(class));
            }
            Ok(())
        })
    }
}

/// Streams a model file to `write`, with no copy in RAM. The mfld command reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_save(
    trainer: *mut Trainer,
    write: Write,
    context: *mut c_void,
) -> Status {
    // SAFETY: *handles* for `trainer`; *callbacks* for `write`.
    unsafe {
        handle::with(trainer, |trainer| {
            model::save(write, context, |sink| trainer.save(sink))
        })
    }
}

/// Takes over a model's particles, scaler, settings and place in its schedule. It must have this
/// trainer's number type and shape, but for the batch. Bytes after its end are ignored. For the
/// whole answer of a file, with its units and "none of these", load it into a learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_load(
    trainer: *mut Trainer,
    model: *const c_void,
    bytes: usize,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `model`.
    unsafe {
        handle::with(trainer, |trainer| {
            model::load(model, bytes, |reader| trainer.load(reader))
        })
    }
}

/// Says where the trainer stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_get_info(
    trainer: *mut Trainer,
    info: *mut TrainerInfo,
) -> Status {
    // SAFETY: *handles* for `trainer`; *counts* for `info`; *overlap*.
    unsafe {
        handle::with(trainer, |trainer| {
            pointer::output(info)?.write(trainer.info());
            Ok(())
        })
    }
}

/// Zeroes the handle, and gives back its memory and its samples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_trainer_release(trainer: *mut Trainer) -> Status {
    // SAFETY: *handles* for `trainer`.
    unsafe { handle::release(trainer) }
}

struct Session<N: Number> {
    trainer: mfld::Trainer<'static, N>,
    samples: Option<Samples<'static, N>>,
}

impl<N: Number> Session<N> {
    fn set_samples(&mut self, readings: &'static [N], labels: &'static [u8]) -> Result {
        let shape = self.trainer.shape();
        let samples = Samples::new(readings, labels, shape.inputs)?;
        // The core would refuse only the step that draws such a row.
        if labels
            .iter()
            .any(|&label| usize::from(label) >= shape.classes)
        {
            return Err(Status::BadLabel);
        }
        self.samples = Some(samples);
        Ok(())
    }

    fn samples(&self) -> Result<Samples<'static, N>> {
        self.samples.ok_or(Status::NoSamples)
    }
}

pub trait AnyTrainer: Any {
    fn drop_samples(&mut self);
    fn fit_scaler(&mut self) -> Result;
    fn step(&mut self) -> Result<Loss>;
    fn restart(&mut self, settings: Settings) -> Result;
    fn save(&self, sink: &mut Sink<'_>) -> Result;
    fn load(&mut self, reader: &mut Reader<'_>) -> Result;
    fn info(&self) -> TrainerInfo;
}

impl<N: Number> AnyTrainer for Session<N> {
    fn drop_samples(&mut self) {
        self.samples = None;
    }

    fn fit_scaler(&mut self) -> Result {
        Ok(self.trainer.fit_scaler(&self.samples()?)?)
    }

    fn step(&mut self) -> Result<Loss> {
        Ok(self.trainer.step(&self.samples()?)?)
    }

    fn restart(&mut self, settings: Settings) -> Result {
        Ok(self.trainer.restart(settings.into())?)
    }

    fn save(&self, sink: &mut Sink<'_>) -> Result {
        Ok(self.trainer.save(sink)?)
    }

    fn load(&mut self, reader: &mut Reader<'_>) -> Result {
        Ok(self.trainer.load(reader)?)
    }

    fn info(&self) -> TrainerInfo {
        TrainerInfo {
            steps_taken: self.trainer.steps_taken(),
            steps: self.trainer.settings().steps,
            backend: pointer::c_string(self.trainer.backend().name()),
        }
    }
}
