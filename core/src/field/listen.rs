//! A learner on a sensor's stream.
//!
//! The stream cuts windows out of the rows. Each window is taught, or answered, or is a vote for an event.

use super::error::FieldError;
use super::learner::Learner;
use super::task::{Task, TaskKind};
use crate::error::Error;
use crate::kernels::Number;
use crate::pipeline::relevance::DROPPED;
use crate::signal::{Cut, Event, Families, Listening, Stream, StreamShape, Vote, WindowShape};

impl<N: Number, T: Task> Learner<'_, N, T> {
    /// The shape of a stream for all the classes that it may learn, unless it takes plain rows. The
    /// timing is a loaded model's, or else the default for its windows.
    pub fn stream(&self) -> Option<StreamShape<'_>> {
        // Only a classifier has gestures to wait for.
        let has_states = self.units().is_cut() || T::KIND != TaskKind::Classes;
        let listening = Listening::of(self.common.frontend.listening());
        Some(listening.shape(self.window()?, has_states, self.plan().classes.into()))
    }

    /// Adds a row of readings to `stream`, and gives any event that has just ended. A gauge's or a
    /// detector's event is a stretch of input that is not strange to it. A detector also gives one
    /// for each alarm, which has a [`cause`](Event::cause).
    ///
    /// ```
    /// use mfld::Arena;
    /// use mfld::field::{Learner, Plan, Stream, StreamShape, Timing, WindowShape};
    ///
    /// const WINDOW: WindowShape = WindowShape::new(1, 64);
    /// const PLAN: Plan = Plan::for_windows(WINDOW).with_particles(16).with_classes(2);
    /// const STREAM: StreamShape = StreamShape::new(WINDOW, 2, Timing::gestures(64));
    /// let mut memory = Arena::<{ PLAN.words::<i16>() }>::new();
    /// let mut ring = Arena::<{ STREAM.words::<i16>() }>::new();
    /// let mut learner = Learner::<i16>::new(PLAN, &mut memory)?;
    /// let mut stream = Stream::new(STREAM, &mut ring)?;
    /// // Stillness, with a shake of this size in it.
    /// let shake = |size: i16| (0..300).map(move |row| [row % 2 * if row / 40 == 3 { size } else { 1 }]);
    ///
    /// for (name, size) in [("nudge", 300), ("knock", 3000)] {
    ///     for row in [-40, 0, 40].into_iter().flat_map(|wobble| shake(size + wobble)) {
    ///         learner.teach_from(&mut stream, name, &row)?;
    ///     }
    /// }
    /// assert_eq!(learner.examples().labels(), [0, 0, 0, 1, 1, 1]);
    /// while learner.work()? > 0 {}
    ///
    /// let mut classes = Vec::new();
    /// for row in shake(3010).chain(shake(290)) {
    ///     classes.extend(learner.listen(&mut stream, &row)?.map(|event| event.class));
    /// }
    /// assert_eq!(classes, [1, 0]);
    /// # Ok::<(), mfld::field::FieldError>(())
    /// ```
    pub fn listen(
        &mut self,
        stream: &mut Stream<'_, N>,
        readings: &[N],
    ) -> Result<Option<Event>, FieldError> {
        stream.compute_only(self.families());
        Ok(stream.push(readings, |cut| self.judge(cut))?)
    }

    /// The families of its window that its answers depend on. A blank classifier drops those that say nothing of
    /// its classes. [`listen`](Self::listen) [computes only](super::Window::compute_only) these.
    #[inline]
    pub fn families(&mut self) -> Families {
        self.families.unwrap_or_else(|| self.find_families())
    }

    #[inline(never)]
    fn find_families(&mut self) -> Families {
        let discounts = self.common.novelty.store.view().discounts;
        let (mut families, is_busy) = (Families::NONE, self.work_left() > 0);
        for (family, places) in self.window().iter().flat_map(WindowShape::parts) {
            if is_busy
                || discounts
                    .get(places)
                    .is_none_or(|own| own.iter().any(|&discount| discount != DROPPED))
            {
                families = families.with(family);
            }
        }
        *self.families.insert(families)
    }

    /// Adds a row of readings to `stream`. If that ends a window, teaches it with this `label`, such as a
    /// class's name, and gives the class's index. [`listen`](Self::listen) has an example.
    pub fn teach_from(
        &mut self,
        stream: &mut Stream<'_, N>,
        label: T::Label<'_>,
        readings: &[N],
    ) -> Result<Option<u8>, FieldError> {
        stream.compute_only(Families::ALL.and(Families::WORDS));
        with_window(stream, readings, |features| self.teach_as(label, features))
    }

    /// Adds a row of readings to `stream`. If that ends a window, gives the answer for it.
    pub fn answer_from(
        &mut self,
        stream: &mut Stream<'_, N>,
        readings: &[N],
    ) -> Result<Option<T::Answer<'_, N>>, FieldError> {
        stream.compute_only(self.families());
        with_window(stream, readings, move |features| {
            Self::answer(self, features)
        })
    }

    /// Its vote on a window that a stream has cut. While it has no answers, that is for no class.
    // Apart, so that a model and a window's features never share a small stack.
    #[inline(never)]
    pub fn judge(&mut self, cut: Cut<'_, N>) -> Result<Vote, Error> {
        match self.model_and_scratch(false) {
            Err(Error::Untrained | Error::Unfinished) => Ok(Vote::NONE),
            Err(error) => Err(error),
            Ok((ref mut model, scratch)) => {
                model.suit(&cut);
                let answer = T::answer(model, cut.features, scratch)?;
                Ok(model.vote(T::summary(&answer, 0).0, cut.features))
            }
        }
    }
}

/// Adds a row to `stream`, and hands the features of any window that it ends to `take`.
fn with_window<N: Number, R>(
    stream: &mut Stream<'_, N>,
    readings: &[N],
    take: impl FnOnce(&[N]) -> Result<R, FieldError>,
) -> Result<Option<R>, FieldError> {
    let (mut take, mut outcome) = (Some(take), None);
    stream.push(readings, |cut| {
        outcome = take.take().map(|take| take(cut.features));
        Ok(Vote::NONE)
    })?;
    outcome.transpose()
}
