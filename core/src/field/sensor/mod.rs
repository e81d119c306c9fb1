//! A sensor that learns: rows in, events out.
//!
//! It owns a stream, a learner and its checkpoints, and knows when each has something to do. A lesson is saved
//! when it ends, then learned, and then saved again.

mod keeper;
mod mean;
mod plan;
mod queue;
mod senses;

use core::fmt;

pub use keeper::Keeper;
use mean::Mean;
pub use plan::SensorPlan;
use queue::Queue;
use senses::{Follower, Lesson, Senses, Take};

use super::error::FieldError;
use super::learner::Learner;
use super::plan::Classes;
use super::task::{Task, TaskKind};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{carve, divide, pieces};
use crate::model::Reader;
use crate::pipeline::{Estimate, Value};
use crate::signal::{Event, Stream};

/// A learner on a sensor's rows, which keeps its lessons through a reset.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Checkpoints, Plan, RamFlash, Sensor, SensorPlan, WindowShape};
///
/// const PLAN: SensorPlan = Plan::for_windows(WindowShape::new(1, 64)).with_particles(16).sensing();
/// let mut memory = Arena::<{ PLAN.words::<i16>() }>::new(); // In firmware, a zeroed static.
/// let mut flash = [0; 16_384]; // And the chip's own flash.
/// let mut sensor = Sensor::<i16, _, _>::new(PLAN, &mut memory, Checkpoints::new(RamFlash::new(&mut flash), 0..16_384)?)?;
/// sensor.begin()?;
/// // Stillness, with a shake of this size in it.
/// let shake = |size: i16| -> [i16; 300] { core::array::from_fn(|row| row as i16 % 2 * if row / 40 == 3 { size } else { 1 }) };
///
/// for (name, size) in [("nudge", 300), ("knock", 3000)] {
///     sensor.teach(Some(name))?;
///     for wobble in [-40, 0, 40] {
///         sensor.feed(&shake(size + wobble))?;
///     }
///     sensor.teach(None)?;
///     while sensor.work()? {} // Feed the watchdog here.
/// }
/// sensor.feed(&shake(3010))?;
/// assert_eq!(sensor.next_event().map(|report| report.name), Some("knock"));
/// # Ok::<(), mfld::field::FieldError>(())
/// ```
pub struct Sensor<'a, N: Number, T: Task = Classes, K = ()> {
    senses: Senses<'a, N, T>,
    follower: Option<Follower<'a, N>>,
    /// As a pointer, it spares the firmware of plain rows the code of a stream.
    take: Take<N, T>,
    keeper: K,
    factory: &'static [u8],
    /// A row of values, as readings.
    row: &'a mut [N],
    /// The learner's acts at the last checkpoint, and whether it has learned since.
    saved_acts: u32,
    has_learned: bool,
    /// Whether a lesson has ended since it last had nothing to do.
    is_due: bool,
}

/// An event, with what a [`Sensor`] knows of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Report<'s> {
    /// A gesture, a time in one state or an alarm. For a gauge or plain rows, it is one window or one row.
    pub event: Event,
    /// A lasting state or an alarm is reported twice: as it starts, and when it is over.
    pub is_over: bool,
    /// That of its class. A gauge's is empty.
    pub name: &'s str,
    /// A gauge's, for each output.
    pub estimates: &'s [Estimate],
}

impl<'a, N: Number, T: Task, K: Keeper> Sensor<'a, N, T, K> {
    /// A sensor that knows nothing until it [begins](Self::begin). `memory` needs [`SensorPlan::words`] words, and may hold anything.
    // Inlined, so that a constant plan mentions only its own code.
    #[inline(always)]
    pub fn new(
        plan: SensorPlan<T>,
        mut memory: &'a mut [u32],
        keeper: K,
    ) -> Result<Self, FieldError> {
        plan.plan.check_inline::<N>()?;
        Quantity::ArenaWords.within(memory.len(), plan.words::<N>(), usize::MAX)?;
        let (row, queue) = (
            carve(&mut memory, plan.plan.columns()),
            Queue::new(plan.outputs(), &mut memory),
        );
        let mean = Mean::new(plan.averaged(), &mut memory);
        let own = memory
            .split_off_mut(..plan.stream_words::<N>())
            .unwrap_or_default();
        let (follower, take): (_, Take<N, T>) = match plan.stream {
            Some(shape) => (
                Some(Follower {
                    stream: Stream::new(shape, own)?,
                    timing: shape.timing,
                    announced: None,
                }),
                |senses, follower, row| senses.follow(follower, row),
            ),
            None => (None, |senses, follower, row| senses.take_row(follower, row)),
        };
        Ok(Self {
            senses: Senses {
                learner: Learner::new(plan.plan, memory)?,
                lesson: None,
                mean,
                queue,
                rows: 0,
            },
            follower,
            take,
            keeper,
            factory: plan.factory,
            row,
            saved_acts: 0,
            has_learned: false,
            is_due: false,
        })
    }

    /// Loads the last checkpoint and says whether there was one, or else loads any factory model. After a refusal
    /// it answers as the factory made it, and saves nothing until [`erase`](Self::erase).
    #[inline(never)]
    pub fn begin(&mut self) -> Result<bool, FieldError> {
        let found = self.keeper.load(&mut self.senses.learner);
        if found != Ok(true) && !self.factory.is_empty() {
            self.senses
                .learner
                .load(&mut Reader::open(&mut { self.factory })?)?;
        }
        self.note_loaded();
        found
    }

    fn note_loaded(&mut self) {
        (self.saved_acts, self.has_learned, self.is_due) = (self.senses.learner.acts, false, true);
    }

    /// Makes the rows that follow examples of `label`: a class's name, a gauge's true values, or `()` for what is
    /// normal. `None` ends the lesson. A gauge takes the lesson's mean as one reference. A detector that has [learned enough](super::Detector::has_learned_enough)
    /// takes each later lesson as a new state.
    #[inline(never)]
    pub fn teach(&mut self, label: Option<T::Label<'_>>) -> Result<(), FieldError> {
        let bytes = label
            .map(|label| T::write_label(self.senses.learner.plan(), label))
            .transpose()?;
        if bytes.is_none() && self.senses.lesson.is_none() {
            return Ok(());
        }
        let outcome =
            (self.take)(&mut self.senses, self.follower.as_mut(), None).and(self.senses.conclude());
        let Senses {
            learner,
            lesson,
            rows,
            ..
        } = &mut self.senses;
        let common = &mut learner.common;
        if T::KIND == TaskKind::Normal
            && lesson.is_none()
            && common.novelty.has_learned_enough(common.plan.false_alarms)
        {
            common.novelty.end_lesson();
        }
        // A gesture's window starts a little before the movement does.
        let lead = self
            .follower
            .as_ref()
            .map_or(0, |own| own.timing.lead + own.timing.block);
        self.is_due = lesson.is_some();
        *lesson = bytes.map(|bytes| Lesson::new(bytes, rows.saturating_sub(lead.into())));
        outcome
    }

    /// Takes any number of whole rows of readings. If some are refused, the rest still count.
    #[inline(never)]
    pub fn feed(&mut self, readings: &[N]) -> Result<(), FieldError> {
        let mut outcome = Ok(());
        for row in whole_rows(readings, self.row.len())? {
            let taken = (self.take)(&mut self.senses, self.follower.as_mut(), Some(row));
            self.senses.rows += u64::from(taken != Err(Error::Reading.into()));
            outcome = outcome.and(taken);
        }
        outcome
    }

    /// The same for values in the units of a factory model's training files.
    pub fn feed_values(&mut self, values: &[impl Value]) -> Result<(), FieldError> {
        let mut outcome = Ok(());
        for values in whole_rows(values, self.row.len())? {
            let taken = self
                .senses
                .learner
                .units()
                .apply(values, self.row)
                .map_err(FieldError::from)
                .and_then(|()| {
                    let taken =
                        (self.take)(&mut self.senses, self.follower.as_mut(), Some(self.row));
                    self.senses.rows += 1;
                    taken
                });
            outcome = outcome.and(taken);
        }
        outcome
    }

    /// Does one bounded piece of learning, or one save, and says whether more is left. A lesson is learned once it
    /// has ended, and saved once no other goes on.
    #[inline(never)]
    pub fn work(&mut self) -> Result<bool, FieldError> {
        // After an error it rests until the next lesson, and so wears no flash that fails.
        if !core::mem::take(&mut self.is_due) {
            return Ok(false);
        }
        let (learner, may_save) = (&mut self.senses.learner, self.senses.lesson.is_none());
        let is_learning = learner.work_left() > 0;
        if may_save && (learner.acts != self.saved_acts || (self.has_learned && !is_learning)) {
            (self.saved_acts, self.has_learned, self.is_due) = (learner.acts, false, is_learning);
            self.keeper.save(learner)?;
        } else if is_learning {
            learner.work()?;
            (self.has_learned, self.is_due) = (true, true);
        }
        Ok(self.is_due)
    }

    /// The oldest event that has not been taken. Eight may wait, and then each pushes the oldest out.
    pub fn next_event(&mut self) -> Option<Report<'_>> {
        let (event, is_over, estimates) = self.senses.queue.pop()?;
        let name = self.senses.learner.name(event.class).unwrap_or_default();
        Some(Report {
            event,
            is_over,
            name,
            estimates,
        })
    }

    /// How many events have been pushed out.
    pub const fn lost_events(&self) -> u32 {
        self.senses.queue.lost
    }

    /// Takes back the last lesson, with all its learning. Only [`erase`](Self::erase) takes back the first one, once that has been saved.
    pub fn undo(&mut self) -> Result<(), FieldError> {
        self.senses.break_off();
        let learner = &mut self.senses.learner;
        // What has not been saved yet is the last lesson.
        if learner.acts != self.saved_acts {
            learner.clear()?;
            return self.begin().map(drop);
        }
        self.keeper.revert(learner)?;
        self.note_loaded();
        Ok(())
    }

    /// Erases every checkpoint, and goes back to the factory model or to nothing.
    pub fn erase(&mut self) -> Result<(), FieldError> {
        self.keeper.erase()?;
        self.senses.break_off();
        self.senses.learner.clear()?;
        self.begin().map(drop)
    }

    /// Its learner, for all other calls. [`work`](Self::work) then learns and saves whatever they changed.
    pub const fn learner(&mut self) -> &mut Learner<'a, N, T> {
        self.is_due |= self.senses.lesson.is_none();
        &mut self.senses.learner
    }
}

/// The rows in `cells`, unless the last is cut short.
#[inline(always)]
fn whole_rows<C>(cells: &[C], columns: usize) -> Result<impl Iterator<Item = &[C]>, Error> {
    let rows = divide(cells.len() as u32, columns as u32) as usize;
    Quantity::Inputs.equal(cells.len(), rows * columns)?;
    Ok(pieces(cells, columns))
}

impl<N: Number, T: Task, K> fmt::Debug for Sensor<'_, N, T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sensor")
            .field("learner", &self.senses.learner)
            .field("rows", &self.senses.rows)
            .finish_non_exhaustive()
    }
}
