//! From the rows that a PC sends to an example, or to events.
//!
//! An example comes as a window of a sensor's rows, or as it is. It can be taught or answered once it is whole.

use crate::error::{Error, Quantity};
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::plan::Plan;
use crate::field::task::Task;
use crate::kernels::Number;
use crate::math::{carve, copy, first, first_mut, little_endian};
use crate::signal::{Event, Extractor, Listener};

/// A window or a stream of the learner's present shape. It lies in the learner's room, if there is any.
pub struct Intake<'a, N: Number> {
    state: State<N>,
    /// The last example, or a row on its way in. A window's features must outlast the loan of that room.
    example: &'a mut [N],
    /// For a learner without room.
    memory: &'a mut [u32],
    /// Whether a stream has had the examples' memory too.
    has_store: bool,
}

#[allow(clippy::large_enum_variant, reason = "there is no heap to box it in")]
enum State<N: Number> {
    Idle,
    /// With the rows that it still lacks.
    Window(Extractor<N>, u32),
    /// With the readings that it has.
    Example(usize),
    Stream(Listener<N>),
}

impl<'a, N: Number> Intake<'a, N> {
    #[inline(always)]
    pub fn new<T>(plan: &Plan<T>, mut memory: &'a mut [u32]) -> Self {
        Self {
            state: State::Idle,
            example: carve(&mut memory, plan.widest_row()),
            memory,
            has_store: false,
        }
    }

    pub const fn has_store(&self) -> bool {
        self.has_store
    }

    pub const fn stop(&mut self) {
        (self.state, self.has_store) = (State::Idle, false);
    }

    pub const fn stop_stream(&mut self) {
        if matches!(self.state, State::Stream(_)) {
            self.stop();
        }
    }

    #[inline(never)]
    pub fn start_window<T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
        rows: u32,
    ) -> Result<(), FieldError> {
        self.with_memory(learner, |state, memory, _, learner| {
            let shape = learner.window().ok_or(Error::Differs(Quantity::Window))?;
            let mut window = Extractor::new(shape, memory.len())?;
            window.restart(rows as usize)?;
            *state = State::Window(window, rows);
            Ok(())
        })
    }

    /// A refusal spoils the window.
    #[inline(never)]
    pub fn add_rows<T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
        mut bytes: &[u8],
    ) -> Result<(), FieldError> {
        let outcome = self.with_memory(learner, |state, memory, example, learner| {
            let State::Window(window, left) = &mut *state else {
                return Err(FieldError::OutOfTurn);
            };
            while !bytes.is_empty() {
                *left = left.checked_sub(1).ok_or(FieldError::OutOfTurn)?;
                if window.add(memory, &mut next_row(learner, &mut bytes, example)?)? {
                    copy(window.features(memory), example);
                }
            }
            if *left == 0 {
                *state = State::Example(learner.inputs());
            }
            Ok(())
        });
        outcome.inspect_err(|_| self.stop())
    }

    /// Takes an example's readings from this `input` on, which is 0 or the next. A refusal spoils it.
    pub fn add_readings(&mut self, input: usize, mut bytes: &[u8]) -> Result<(), FieldError> {
        let is_next = input == 0 || matches!(self.state, State::Example(len) if len == input);
        self.stop();
        let end = input.saturating_add(bytes.len().div_ceil(size_of::<N>()));
        let place = self.example.get_mut(input..end).filter(|_| is_next);
        fill(place.ok_or(FieldError::OutOfTurn)?, &mut bytes)?;
        self.state = State::Example(end);
        Ok(())
    }

    /// The example, which must be whole with this many `inputs`.
    pub fn example(&self, inputs: usize) -> Result<&[N], FieldError> {
        match self.state {
            State::Example(len) if len == inputs => Ok(first(self.example, inputs)),
            _ => Err(FieldError::OutOfTurn),
        }
    }

    /// Whether the learner's stream needs the examples' memory. One that would not fit even so is refused.
    pub fn needs_store<T: Task>(&self, learner: &Learner<'_, N, T>) -> Result<bool, FieldError> {
        let (plan, needed) = (
            learner.plan(),
            learner.stream().map_or(0, |shape| shape.words::<N>()),
        );
        let Some(room) = plan.room else {
            return Ok(false);
        };
        Quantity::ArenaWords.within(needed, 0, room.stream_words::<N>(plan.examples))?;
        Ok(needed > room.window_words::<N>(learner.inputs(), plan.examples))
    }

    #[inline(never)]
    pub fn start_stream<T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<(), FieldError> {
        self.has_store = self.needs_store(learner)?;
        if self.has_store {
            learner.common.store.vacate();
        }
        self.with_memory(learner, |state, memory, _, learner| {
            let shape = learner.stream().ok_or(Error::Differs(Quantity::Window))?;
            *state = State::Stream(Listener::new(&shape, memory)?);
            Ok(())
        })
    }

    /// Takes rows up to the end of an event, and gives their number.
    #[inline(never)]
    pub fn hear<T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
        mut bytes: &[u8],
    ) -> Result<(u32, Option<Event>), FieldError> {
        self.with_memory(learner, |state, memory, example, learner| {
            let State::Stream(stream) = state else {
                return Err(FieldError::OutOfTurn);
            };
            stream.compute_only(learner.families());
            let (mut rows, mut event) = (0, None);
            while !bytes.is_empty() && event.is_none() {
                let row = next_row(learner, &mut bytes, example)?;
                event = stream.push(memory, row, &mut |cut| learner.judge(cut))?;
                rows += 1;
            }
            Ok((rows, event))
        })
    }

    #[inline(never)]
    pub fn finish<T: Task>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
    ) -> Result<Option<Event>, FieldError> {
        self.with_memory(learner, |state, memory, _, learner| match state {
            State::Stream(stream) => Ok(stream.finish(memory, &mut |cut| learner.judge(cut))?),
            _ => Err(FieldError::OutOfTurn),
        })
    }

    /// Lends `work` the state, its memory, the example, and a learner that can answer but not be taught.
    #[inline(always)]
    fn with_memory<T: Task, R>(
        &mut self,
        learner: &mut Learner<'_, N, T>,
        work: impl FnOnce(&mut State<N>, &mut [u32], &mut [N], &mut Learner<'_, N, T>) -> R,
    ) -> R {
        let (lent, taken) = learner.common.store.lend();
        let memory = if learner.plan().room.is_some() {
            let all: &mut [u32] = bytemuck::try_cast_slice_mut(lent).unwrap_or_default();
            all.get_mut(if self.has_store { 0 } else { taken }..)
                .unwrap_or_default()
        } else {
            &mut *self.memory
        };
        let outcome = work(&mut self.state, memory, self.example, learner);
        learner.common.store.give_back(lent);
        outcome
    }
}

/// Takes a row of the learner's channels off the front of `bytes`.
fn next_row<'b, N: Number, T: Task>(
    learner: &Learner<'_, N, T>,
    bytes: &mut &[u8],
    buffer: &'b mut [N],
) -> Result<&'b [N], FieldError> {
    let channels = learner.window().map_or(0, |window| window.channels);
    let row = first_mut(buffer, channels);
    Quantity::Channels.equal(row.len(), channels)?;
    fill(row, bytes)?;
    Ok(row)
}

/// Takes `readings` off the front of `bytes`.
fn fill<N: Number>(readings: &mut [N], bytes: &mut &[u8]) -> Result<(), FieldError> {
    for reading in readings {
        for byte in bytemuck::bytes_of_mut(reading) {
            *byte = *bytes.split_off_first().ok_or(FieldError::OutOfTurn)?;
        }
        *reading = little_endian(*reading);
    }
    Ok(())
}
