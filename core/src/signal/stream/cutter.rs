//! From the gate's verdicts to the rows of windows. Rows count from the start of the stream.

use super::{Gate, Timing};

/// What is to be done next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Classify this many rows from `start`. They are part of a stretch that began at `since`.
    Window { start: u64, rows: u32, since: u64 },
    /// The stretch has ended before this row.
    End(u64),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cutter {
    /// The rows so far.
    pub now: u64,
    is_open: bool,
    has_window: bool,
    /// Where the present stretch, of movement or of rest, began.
    since: u64,
    /// The end of the last block that moved.
    moved_until: u64,
    /// The start of the next window. It is never more than the longest window before `now`.
    next: u64,
}

impl Cutter {
    /// Counts a row, which may have ended a block that `moved`.
    #[inline(always)]
    pub fn advance(&mut self, timing: &Timing, moved: bool) -> Option<Step> {
        self.now += 1;
        if moved {
            self.moved_until = self.now;
            if !self.is_open {
                self.since = self.now.saturating_sub(timing.block.into());
                self.next = self.since.saturating_sub(timing.lead.into());
                (self.is_open, self.has_window) = (true, false);
                return Some(Step::End(self.since));
            }
        }
        let is_full = self.now >= self.next + u64::from(timing.longest);
        if self.is_open {
            let is_quiet = self.now >= self.moved_until + u64::from(timing.hold);
            (is_full || is_quiet).then(|| self.step(timing, is_quiet, false))?
        } else {
            (is_full && timing.gate == Gate::GESTURES_AND_REST)
                .then(|| self.window(timing, timing.longest))
        }
    }

    /// What is left to do at the end of the stream. The last step is an end, with the gate closed.
    pub fn finish(&mut self, timing: &Timing) -> Step {
        let step = self.is_open.then(|| self.step(timing, true, true));
        step.flatten().unwrap_or(Step::End(self.now))
    }

    /// The start of the next window, and the end of the rows so far that it is sure to have, if it is cut.
    pub fn upcoming(&self, timing: &Timing) -> (u64, u64) {
        let rows = match self.is_open {
            true => self.wanted(timing),
            false if timing.gate == Gate::GESTURES_AND_REST => timing.longest,
            false => 0,
        };
        (self.next, self.now.min(self.next + u64::from(rows)))
    }

    fn after_next(&self, row: u64) -> u32 {
        row.saturating_sub(self.next).min(u32::MAX.into()) as u32
    }

    /// The rows of the next window, if the movement has ended.
    fn wanted(&self, timing: &Timing) -> u32 {
        let rows = self
            .after_next(self.moved_until)
            .saturating_add(timing.tail);
        rows.min(timing.longest).max(timing.shortest)
    }

    fn step(&mut self, timing: &Timing, is_quiet: bool, is_last: bool) -> Option<Step> {
        let (moved, at_hand) = (self.after_next(self.moved_until), self.after_next(self.now));
        let wanted = self.wanted(timing);
        // A later window must be mostly movement, and a last one mostly there.
        let mostly = |rows: u32| rows - rows / 4;
        let is_worth_it = if self.has_window {
            moved >= mostly(timing.longest)
        } else {
            self.moved_until >= self.since + u64::from(timing.least)
        } && (!is_last || at_hand >= mostly(timing.shortest));
        if !is_worth_it {
            if is_quiet {
                (self.is_open, self.since, self.next) = (false, self.moved_until, self.now);
                return Some(Step::End(self.moved_until));
            }
            self.next += u64::from(timing.hop);
            return None;
        }
        (is_last || at_hand >= wanted).then(|| self.window(timing, wanted.min(at_hand)))
    }

    fn window(&mut self, timing: &Timing, rows: u32) -> Step {
        let start = self.next;
        (self.next, self.has_window) = (start + u64::from(timing.hop), true);
        Step::Window {
            start,
            rows,
            since: self.since,
        }
    }
}
