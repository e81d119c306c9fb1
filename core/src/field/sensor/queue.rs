//! The events that wait for firmware to take them.

use crate::math::{carve, pieces_mut, words};
use crate::pipeline::Estimate;
use crate::signal::Event;

const LEN: usize = 8;

pub struct Queue<'a> {
    /// Each with whether it is over.
    events: [Option<(Event, bool)>; LEN],
    /// For each of those, a gauge's `outputs`.
    estimates: &'a mut [Estimate],
    outputs: usize,
    /// The oldest event's place, and the next one's.
    oldest: usize,
    next: usize,
    /// The events that newer ones have pushed out.
    pub lost: u32,
}

impl<'a> Queue<'a> {
    pub const fn words(outputs: usize) -> u64 {
        words::<Estimate>((LEN * outputs) as u64)
    }

    #[inline(always)]
    pub fn new(outputs: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            events: [None; LEN],
            estimates: carve(memory, LEN * outputs),
            outputs,
            oldest: 0,
            next: 0,
            lost: 0,
        }
    }

    /// Returns the place for its estimates.
    #[inline(never)]
    pub fn push(&mut self, event: Event, is_over: bool) -> &mut [Estimate] {
        let place = self.next % LEN;
        self.next = place + 1;
        if self.events[place].replace((event, is_over)).is_some() {
            (self.oldest, self.lost) = (self.next, self.lost.saturating_add(1));
        }
        pieces_mut(self.estimates, self.outputs)
            .nth(place)
            .unwrap_or_default()
    }

    pub fn pop(&mut self) -> Option<(Event, bool, &[Estimate])> {
        let place = self.oldest % LEN;
        let (event, is_over) = self.events[place].take()?;
        self.oldest = place + 1;
        Some((
            event,
            is_over,
            pieces_mut(self.estimates, self.outputs)
                .nth(place)
                .unwrap_or_default(),
        ))
    }
}
