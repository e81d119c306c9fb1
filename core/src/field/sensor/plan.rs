//! All that fixes a sensor, as a constant.

use super::mean::Mean;
use super::queue::Queue;
use crate::field::plan::{Classes, Plan};
use crate::field::task::{Task, TaskKind};
use crate::kernels::Number;
use crate::math::{saturated, words};
use crate::signal::{StreamShape, Timing};

/// A learner's [`Plan`], how its stream is cut, and any factory model. [`Plan::sensing`] gives one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SensorPlan<T = Classes> {
    /// The learner's.
    pub plan: Plan<T>,
    /// If none, each row is an example.
    pub stream: Option<StreamShape<'static>>,
    /// The model file that it starts from while it has no checkpoint. If empty, it starts blank.
    pub factory: &'static [u8],
}

impl<T: Task> Plan<T> {
    /// The plan of a blank [`Sensor`](super::Sensor). With windows, a classifier waits for gestures or words, and
    /// the other tasks follow lasting states.
    pub const fn sensing(self) -> SensorPlan<T> {
        let stream = match self.window {
            Some(window) => {
                let timing = Timing::default_for(window, !matches!(T::KIND, TaskKind::Classes));
                Some(StreamShape::new(window, self.classes as usize, timing))
            }
            None => None,
        };
        SensorPlan {
            plan: self,
            stream,
            factory: &[],
        }
    }
}

impl<T: Task> SensorPlan<T> {
    /// With another timing, such as [`Timing::states`], and the gate's [thresholds](crate::field::Listening::thresholds) if any.
    pub const fn with_timing(mut self, timing: Timing, thresholds: &'static [f32]) -> Self {
        if let Some(stream) = &mut self.stream {
            (stream.timing, stream.thresholds) = (timing, thresholds);
        }
        self
    }

    /// Sets [`factory`](Self::factory).
    pub const fn with_factory(self, factory: &'static [u8]) -> Self {
        Self { factory, ..self }
    }

    /// All the memory that a sensor needs. It is `usize::MAX` if the plan is past a limit.
    pub const fn words<N: Number>(&self) -> usize {
        let own = words::<N>(self.plan.columns() as u64)
            + Queue::words(self.outputs())
            + Mean::<N>::words(self.averaged());
        saturated(
            own.saturating_add(self.plan.words::<N>() as u64)
                .saturating_add(self.stream_words::<N>() as u64),
        )
    }

    #[inline(always)]
    pub(super) const fn stream_words<N: Number>(&self) -> usize {
        match &self.stream {
            Some(stream) => stream.words::<N>(),
            None => 0,
        }
    }

    /// The inputs whose means a lesson keeps.
    pub(super) const fn averaged(&self) -> usize {
        matches!(T::KIND, TaskKind::Values) as usize * self.plan.inputs
    }

    /// The estimates in a report.
    pub(super) const fn outputs(&self) -> usize {
        matches!(T::KIND, TaskKind::Values) as usize * self.plan.classes as usize
    }
}
