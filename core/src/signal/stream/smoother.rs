//! From the answers for a stretch's windows to events.
//!
//! An event's class is that with the most probability over all its windows. It is cut in two only
//! where another class has got ahead by the timing's patience, so a few wrong windows do no harm.

use core::ops::Add;

use bytemuck::{Pod, Zeroable};

use crate::math::{Long, MAX_RATIO, SoftFloat, Total};

/// A vote's bits after the point.
const BITS: i32 = 16;

/// What a classifier makes of a window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    /// The class, or `None` for "none of these".
    pub class: Option<u8>,
    /// The probability of that class.
    pub probability: f32,
    /// The window's [strangeness](crate::Answer::strangeness), or 0 if that is not known.
    pub strangeness: f32,
    /// If a detector found it to be an anomaly, the feature that lies farthest out.
    pub cause: Option<u16>,
}

impl Vote {
    /// For a window that was none of the classes, or was put to another use.
    pub const NONE: Self = Self {
        class: None,
        probability: 0.0,
        strangeness: 0.0,
        cause: None,
    };
}

/// A gesture, a time in one state, or a detector's alarm.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Event {
    /// Its first row, counted from 0 at the start of the stream.
    pub start: u64,
    /// Its last row.
    pub end: u64,
    /// Its class, or [`ANOMALY`](Self::ANOMALY).
    pub class: u8,
    /// The mean probability of that class. A window that was given another counts as 0.
    pub probability: f32,
    /// The mean strangeness of the windows that were given that class, where 1 is the limit.
    pub strangeness: f32,
    /// For an alarm, the feature that lay farthest out in its strangest window.
    /// [`WindowShape::inputs`](crate::field::WindowShape::inputs) gives that feature's channel and name.
    pub cause: Option<u16>,
}

impl Event {
    /// The class of an alarm.
    pub const ANOMALY: u8 = u8::MAX;
    /// Its name.
    pub const ANOMALY_NAME: &'static str = "anomaly";
}

/// The votes for one class: their probabilities, and their strangeness weighted by those.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    weight: Long,
    strangeness: Long,
}

impl Tally {
    fn of(probability: SoftFloat, strangeness: f32) -> Self {
        let fixed = |value: SoftFloat, most: i32| {
            Long(value.shifted(BITS).round().clamp(0, most << BITS).into())
        };
        Self {
            weight: fixed(probability, 1),
            strangeness: fixed(
                probability * SoftFloat::from_f32(strangeness),
                MAX_RATIO.into(),
            ),
        }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            weight: self.weight + other.weight,
            strangeness: self.strangeness + other.strangeness,
        }
    }
}

/// Classes are known here by their slots in the totals: 0 for none, and otherwise their index and 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Smoother {
    /// The present event as it would be if it ended now. It has no windows if there is none.
    start: u64,
    leader: u16,
    windows: u32,
    rival: Rival,
    /// The strangest of the anomalies that lead or that are taking over: the bits of its strangeness, and its cause.
    worst: Option<(u32, u16)>,
}

/// A class that may be taking over.
#[derive(Clone, Copy, Debug, Default)]
struct Rival {
    slot: u16,
    /// Its windows less the others', since the leader last had caught up. At 0 there is no rival.
    lead: u32,
    total: Tally,
    /// The row at which the leader began to lose, and its windows and total then.
    since: u64,
    windows: u32,
    leader_total: Tally,
}

impl Smoother {
    /// Counts the vote of a window that speaks for the rows from `row` on, in a stretch that began at `since`.
    pub fn vote(
        &mut self,
        totals: &mut [Tally],
        patience: u32,
        vote: Vote,
        since: u64,
        row: u64,
    ) -> Option<Event> {
        let (slot, weight) = match vote.class {
            Some(class) if usize::from(class) + 1 < totals.len() => (
                u16::from(class) + 1,
                Tally::of(SoftFloat::from_f32(vote.probability), vote.strangeness),
            ),
            _ => (0, Tally::of(SoftFloat::ONE.shifted(-1), vote.strangeness)),
        };
        if self.windows == 0 {
            totals.fill(Tally::default());
            *self = Self {
                start: since,
                leader: slot,
                ..Self::default()
            };
        }
        if self.leader != 0 && self.rival.lead == 0 {
            self.worst = None;
        }
        // Floats that are not negative are ordered like their bits.
        self.worst = self
            .worst
            .max(vote.cause.map(|cause| (vote.strangeness.to_bits(), cause)));
        let rival = &mut self.rival;
        if slot != self.leader && rival.lead == 0 {
            let leader_total = total(totals, self.leader);
            *rival = Rival {
                slot,
                since: row,
                windows: self.windows,
                leader_total,
                ..Rival::default()
            };
        } else if slot != self.leader && slot != rival.slot && rival.lead == 1 {
            (rival.slot, rival.lead, rival.total) = (slot, 0, Tally::default());
        }
        if slot == rival.slot && slot != self.leader {
            (rival.lead, rival.total) = (rival.lead.saturating_add(1), rival.total + weight);
        } else {
            rival.lead = rival.lead.saturating_sub(1);
        }
        set(totals, slot, total(totals, slot) + weight);
        self.windows = self.windows.saturating_add(1);

        let rival = *rival;
        if rival.lead >= patience && rival.windows >= patience && rival.since > self.start {
            let ended = Self {
                windows: rival.windows,
                ..*self
            }
            .event(rival.leader_total, rival.since);
            totals.fill(Tally::default());
            set(totals, rival.slot, rival.total);
            let windows = (self.windows - rival.windows).max(1);
            *self = Self {
                start: rival.since,
                leader: rival.slot,
                windows,
                rival: Rival::default(),
                worst: self.worst,
            };
            return ended;
        }
        if total(totals, slot).weight > total(totals, self.leader).weight {
            (self.leader, self.rival.lead) = (slot, 0);
        }
        None
    }

    /// The present event, if it ended before the row `end`.
    pub fn current(&self, totals: &[Tally], end: u64) -> Option<Event> {
        self.event(total(totals, self.leader), end)
    }

    pub const fn clear(&mut self) {
        self.windows = 0;
    }

    fn event(&self, total: Tally, end: u64) -> Option<Event> {
        let cause = self
            .worst
            .filter(|_| self.leader == 0)
            .map(|(_, cause)| cause);
        let class = self
            .leader
            .checked_sub(1)
            .map(|class| class as u8)
            .or(cause.map(|_| Event::ANOMALY));
        let (class, weight) = (
            class.filter(|_| self.windows > 0)?,
            total.weight.soft_float(),
        );
        // A vote for no class weighs a half.
        let whole = SoftFloat::new(self.windows.into(), BITS - i32::from(cause.is_some()));
        Some(Event {
            start: self.start,
            end: end.saturating_sub(1).max(self.start),
            class,
            probability: (weight / whole).to_f32(),
            strangeness: (total.strangeness.soft_float() / weight).to_f32(),
            cause,
        })
    }
}

fn total(totals: &[Tally], slot: u16) -> Tally {
    totals.get(usize::from(slot)).copied().unwrap_or_default()
}

fn set(totals: &mut [Tally], slot: u16, value: Tally) {
    totals
        .iter_mut()
        .skip(slot.into())
        .take(1)
        .for_each(|total| *total = value);
}
