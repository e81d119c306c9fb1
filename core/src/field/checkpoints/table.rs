//! Which two records count, and where the next one goes.
//!
//! The newest checkpoint and the one to go back to leave two gaps in the ring. A record goes where it keeps clear
//! of both, and leaves a gap for the record after it.

use core::ops::Range;

use super::seal::{SEAL_BYTES, Seal};
use crate::field::error::FieldError;
use crate::field::flash::{Geometry, Ring};
use crate::math::divide;

/// How many models a region is sized for, which decides what [`revert`](super::Checkpoints::revert) goes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slots {
    /// As [`Three`](Self::Three) wherever there is room, and otherwise as [`Two`](Self::Two).
    Many,
    /// The save before the last.
    Two,
    /// The state before the last act: teaching, forgetting or loading, with the training that follows it.
    Three,
    /// The same in two slots, for memory that a loss of power clears anyway.
    TwoInRam,
}

/// One of the two checkpoints that can be loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Newest,
    Previous,
}

/// A whole model in the ring.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub start: u32,
    pub seal: Seal,
}

#[derive(Debug)]
pub struct Table {
    pub ring: Ring,
    /// The longest model that it takes.
    pub capacity: u32,
    pub layout: Slots,
    /// The newest first.
    records: [Option<Record>; 2],
    /// If the newest checkpoint has been loaded or saved since the start, the learner's acts then.
    pub acts: Option<u32>,
}

impl Table {
    /// With no records. The region must be whole pages, on a flash of `flash_bytes`.
    #[inline(always)]
    pub fn new(
        region: &Range<u32>,
        layout: Slots,
        geometry: Geometry,
        flash_bytes: usize,
    ) -> Result<Self, FieldError> {
        let ring = Ring::new(region, geometry)
            .filter(|_| region.end as usize <= flash_bytes)
            .ok_or(FieldError::Region)?;
        let pages = divide(
            ring.len,
            geometry.page * if layout == Slots::Three { 3 } else { 2 },
        );
        let capacity @ 1.. =
            (pages * geometry.page).saturating_sub(ring.in_units(SEAL_BYTES as u32))
        else {
            return Err(FieldError::Region);
        };
        Ok(Self {
            ring,
            capacity,
            layout,
            records: [None; 2],
            acts: None,
        })
    }

    /// Where in a record the model starts: at the first whole write unit past the seal.
    pub const fn model_offset(&self) -> u32 {
        self.ring.in_units(SEAL_BYTES as u32)
    }

    /// Whether the model under a `seal` lies where it can be checked. One that does not was cut for another region
    /// or a larger plan, and counts as whole so that nothing overwrites it.
    pub const fn can_check(&self, seal: &Seal) -> bool {
        seal.is_own && seal.len <= self.capacity
    }

    /// Whether a record with this `seal` is later than the checkpoint of that `age`.
    #[inline(never)]
    pub fn is_later(&self, seal: &Seal, age: Age) -> bool {
        self.records[age as usize]
            .is_none_or(|own| seal.sequence.wrapping_sub(own.seal.sequence) as i32 > 0)
    }

    /// Notes a whole record that is later than the previous checkpoint.
    #[inline(never)]
    pub fn insert(&mut self, record: Record) {
        self.records[1] = match self.is_later(&record.seal, Age::Newest) {
            true => self.records[0].replace(record),
            false => Some(record),
        };
    }

    pub const fn clear(&mut self) {
        self.records = [None; 2];
    }

    /// The newest checkpoint's number, which counts from 1.
    pub fn sequence(&self) -> Option<u32> {
        self.records[0].map(|own| own.seal.sequence)
    }

    /// The seal of the next record, whose model has `len` bytes.
    pub fn next_seal(&self, len: u32) -> Seal {
        Seal {
            is_own: true,
            sequence: self.sequence().unwrap_or(0).wrapping_add(1),
            len,
        }
    }

    /// A checkpoint that can be loaded.
    pub const fn record(&self, age: Age) -> Result<Record, FieldError> {
        match self.records[age as usize] {
            None => Err(FieldError::NoCheckpoint),
            Some(own) if !own.seal.is_own => Err(FieldError::Region),
            Some(own) if own.seal.len > self.capacity => Err(FieldError::TooLarge),
            Some(own) => Ok(own),
        }
    }

    /// A region that is too small is found out on the first day, and not when the store has filled.
    pub const fn check_room(&self, model_bytes: usize) -> Result<(), FieldError> {
        match model_bytes <= self.capacity as usize {
            true => Ok(()),
            false => Err(FieldError::TooLarge),
        }
    }

    /// Refuses to write while the flash holds a checkpoint that the learner has not seen.
    pub fn check_loaded(&self) -> Result<(), FieldError> {
        match self.sequence().is_some() && self.acts.is_none() {
            true => Err(FieldError::Unloaded),
            false => Ok(()),
        }
    }

    /// Whether a learner with this count of `acts` has only trained since its last save. Its next one then
    /// replaces that, so that the checkpoint before still holds the state before the owner's last act.
    pub fn amends(&self, acts: u32) -> bool {
        self.acts == Some(acts) && self.sequence().is_some() && self.layout != Slots::Two
    }

    /// The bytes of whole pages that a model of `len` takes.
    #[inline(never)]
    fn extent(&self, len: u32) -> u32 {
        self.ring
            .in_pages(self.model_offset() + len.min(self.capacity))
    }

    /// Where the page after the newest record starts, which holds the oldest bytes.
    pub fn head(&self) -> u32 {
        self.records[0].map_or(0, |own| {
            self.ring.wrapped(own.start + self.extent(own.seal.len))
        })
    }

    /// Where a model of at most `len` bytes is to go. If there is no room beside the previous checkpoint, that is
    /// given up, and the new one no longer `amends` the newest.
    #[inline(never)]
    pub fn make_room(&mut self, len: u32, amends: &mut bool) -> u32 {
        let room = self.extent(if self.layout == Slots::Many {
            len
        } else {
            self.capacity
        });
        let [Some(mut first), Some(mut second)] = self.records else {
            return self.head();
        };
        for keeps_second in [*amends, !*amends] {
            let end = self.ring.wrapped(first.start + self.extent(first.seal.len));
            let gap = self.ring.wrapped(second.start + self.ring.len - end);
            if gap >= room {
                // In the middle of a gap, it could leave two that are each too small.
                let behind = self
                    .ring
                    .len
                    .saturating_sub(gap + self.extent(second.seal.len));
                let is_tight = keeps_second && gap < 2 * room && behind < room;
                return if is_tight {
                    self.ring.wrapped(second.start + self.ring.len - room)
                } else {
                    end
                };
            }
            (first, second) = (second, first);
        }
        (self.records[1], *amends) = (None, false);
        self.head()
    }

    /// Notes that a new record has been read back. If it `amends` the newest, gives the page to erase for that one.
    pub fn commit(&mut self, record: Record, amends: bool) -> Option<u32> {
        let newest = self.records[0].replace(record);
        if !amends {
            self.records[1] = newest;
        }
        newest.filter(|_| amends).map(|own| own.start)
    }

    /// Notes that the newest record's first page is being erased, and gives that.
    pub fn drop_newest(&mut self) -> Option<u32> {
        let [newest, previous] = self.records;
        self.records = [previous, None];
        newest.map(|own| own.start)
    }
}
