//! Which slot holds which checkpoint, and so where the next one goes.
//!
//! The slots are kept in order of age, with the empty ones last. The last is the spare: the only one that is
//! ever written. A save makes it the newest, and dropping a checkpoint makes its slot the spare.

use core::ops::Range;

use super::seal::{SEAL_BYTES, Seal};
use crate::field::error::FieldError;
use crate::math::divide;

/// How a region is shared out, which decides what [`revert`](super::Checkpoints::revert) goes back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slots {
    /// The save before the last.
    Two,
    /// The state before the last act: teaching, forgetting or loading, with the training that follows it.
    Three,
    /// The same in two slots, for memory that a loss of power clears anyway.
    TwoInRam,
}

impl Slots {
    const fn count(self) -> usize {
        if matches!(self, Self::Three) { 3 } else { 2 }
    }
}

/// One of the two checkpoints that can be loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Age {
    Newest,
    Previous,
}

/// What the table must know of a flash.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub page: u32,
    /// Where in a slot the model starts: at the first whole write unit past the seal.
    pub model_offset: u32,
}

impl Geometry {
    pub const fn new(erase_size: usize, write_size: usize) -> Self {
        Self {
            page: erase_size as u32,
            model_offset: SEAL_BYTES.next_multiple_of(write_size) as u32,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub start: u32,
    /// None unless it is whole.
    pub seal: Option<Seal>,
}

/// The steps of a save. A learner that has only trained since its last save replaces that checkpoint, if the
/// layout allows, so that the one before still holds the state before the owner's last act.
pub struct Save {
    /// Drop the newest checkpoint before writing. That is safe only in RAM.
    pub drops_first: bool,
    /// Drop it once the new one is sealed.
    pub drops_after: bool,
    pub sequence: u32,
}

#[derive(Debug)]
pub struct Table {
    pub slot_bytes: u32,
    /// The longest model that a slot holds.
    pub capacity: u32,
    pub layout: Slots,
    /// The newest first. With two, the last is unused.
    slots: [Slot; 3],
    /// If the newest checkpoint has been loaded or saved since the start, the learner's acts then.
    pub acts: Option<u32>,
}

impl Table {
    /// Of empty slots, which must be equal and whole pages, on a flash of `flash_bytes`.
    #[inline(always)]
    pub fn new(
        region: &Range<u32>,
        layout: Slots,
        Geometry { page, model_offset }: Geometry,
        flash_bytes: usize,
    ) -> Result<Self, FieldError> {
        let (len, count) = (
            region.end.saturating_sub(region.start),
            layout.count() as u32,
        );
        let slot_bytes = divide(len, count);
        let is_whole = region.start.is_multiple_of(page)
            && slot_bytes.is_multiple_of(page)
            && slot_bytes * count == len;
        if !is_whole || slot_bytes <= model_offset || region.end as usize > flash_bytes {
            return Err(FieldError::Region);
        }
        let slot = |place: u32| Slot {
            start: region.start + place * slot_bytes,
            seal: None,
        };
        Ok(Self {
            slot_bytes,
            capacity: slot_bytes - model_offset,
            layout,
            slots: [slot(count - 1), slot(count - 2), slot(0)],
            acts: None,
        })
    }

    /// The slots, newest first. After a change to their seals they must be [sorted](Self::sort).
    pub fn slots(&mut self) -> &mut [Slot] {
        &mut self.slots[..self.layout.count()]
    }

    #[inline(never)]
    pub fn sort(&mut self) {
        let [first, second, third] = &mut self.slots;
        put_newer_first(first, second);
        put_newer_first(second, third);
        put_newer_first(first, second);
    }

    pub fn overlaps(&self, region: &Range<u32>) -> bool {
        (self.slots.iter())
            .any(|slot| slot.start < region.end && slot.start + self.slot_bytes > region.start)
    }

    /// The newest checkpoint's number, which counts from 1.
    pub fn sequence(&self) -> Option<u32> {
        self.slots[0].seal.map(|seal| seal.sequence)
    }

    pub fn next_sequence(&self) -> u32 {
        self.sequence().unwrap_or(0).wrapping_add(1)
    }

    /// Where a checkpoint's slot starts.
    pub const fn start(&self, age: Age) -> u32 {
        self.slots[age as usize].start
    }

    /// Its seal.
    pub const fn seal(&self, age: Age) -> Result<Seal, FieldError> {
        match self.slots[age as usize].seal {
            None => Err(FieldError::NoCheckpoint),
            Some(seal) if seal.slot_bytes != self.slot_bytes => Err(FieldError::Region),
            Some(seal) if seal.len > self.capacity => Err(FieldError::TooLarge),
            Some(seal) => Ok(seal),
        }
    }

    /// A slot that is too small is found out on the first day, and not when the store has filled.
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

    /// For a learner with this count of `acts`.
    pub fn plan_save(&self, acts: u32) -> Save {
        let amends = self.acts == Some(acts) && self.sequence().is_some();
        Save {
            drops_first: amends && self.layout == Slots::TwoInRam,
            drops_after: amends && self.layout == Slots::Three,
            sequence: self.next_sequence(),
        }
    }

    pub const fn spare(&mut self) -> &mut Slot {
        &mut self.slots[self.layout.count() - 1]
    }

    /// Notes that the spare slot has been read back with this `seal`.
    pub fn commit(&mut self, seal: Seal) {
        self.spare().seal = Some(seal);
        self.sort();
    }

    /// Notes that the first page of a checkpoint's slot has been erased.
    pub fn drop(&mut self, age: Age) {
        self.slots[age as usize].seal = None;
        self.sort();
    }
}

#[inline(never)]
fn put_newer_first(first: &mut Slot, second: &mut Slot) {
    let is_later = |second: Seal| {
        (first.seal).is_none_or(|first| second.sequence.wrapping_sub(first.sequence) as i32 > 0)
    };
    if second.seal.is_some_and(is_later) {
        core::mem::swap(first, second);
    }
}
