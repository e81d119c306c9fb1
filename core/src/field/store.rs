//! The examples that a learner keeps: raw rows, oldest first, shared evenly among the classes.

use super::classes::Class;
use super::{Plan, close_gap};
use crate::arena::{first_mut, take};
use crate::{Error, Number, Samples};

pub(super) struct Store<'a, N> {
    readings: &'a mut [N],
    labels: &'a mut [u8],
    classes: &'a mut [Class],
    inputs: usize,
    rows: usize,
    class_count: usize,
}

impl<'a, N: Number> Store<'a, N> {
    pub fn new(plan: &Plan, memory: &mut &'a mut [u32]) -> Self {
        Self {
            readings: take(memory, plan.examples as u64 * plan.inputs as u64),
            labels: take(memory, plan.examples as u64),
            classes: take(memory, plan.classes.into()),
            inputs: plan.inputs,
            rows: 0,
            class_count: 0,
        }
    }

    pub fn samples(&self) -> Samples<'_, N> {
        let readings = self.readings.get(..self.rows * self.inputs);
        let labels = self.labels.get(..self.rows);
        Samples::trusted(
            readings.unwrap_or_default(),
            labels.unwrap_or_default(),
            self.inputs,
        )
    }

    pub fn classes(&self) -> &[Class] {
        self.classes.get(..self.class_count).unwrap_or_default()
    }

    pub fn classes_mut(&mut self) -> &mut [Class] {
        first_mut(self.classes, self.class_count)
    }

    pub fn find(&self, name: &str) -> Option<u8> {
        let index = self
            .classes()
            .iter()
            .position(|class| class.name() == name)?;
        Some(index as u8)
    }

    pub fn clear(&mut self) {
        (self.rows, self.class_count) = (0, 0);
    }

    pub fn add_class(&mut self, class: Class) -> Result<(), Error> {
        *self.classes.get_mut(self.class_count).ok_or(Error::Full)? = class;
        self.class_count += 1;
        Ok(())
    }

    /// Removes a class with its rows, and moves the later classes down by one.
    pub fn remove_class(&mut self, class: u8) {
        let cells = core::cell::Cell::from_mut(&mut *self.readings).as_slice_of_cells();
        let row_at = |row: usize| {
            let rest = cells.get(row * self.inputs..).unwrap_or_default();
            rest.iter().take(self.inputs)
        };
        let mut kept = 0;
        for row in 0..self.rows {
            let label = self.labels.get(row).copied().unwrap_or(class);
            if label != class
                && let Some(slot) = self.labels.get_mut(kept)
            {
                *slot = label - u8::from(label > class);
                row_at(kept)
                    .zip(row_at(row))
                    .for_each(|(to, from)| to.set(from.get()));
                kept += 1;
            }
        }
        self.rows = kept;
        close_gap(self.classes, class.into(), 1);
        self.class_count = self.class_count.saturating_sub(1);
    }

    /// Adds a row of `class`, for the caller to fill with sound readings.
    pub fn push(&mut self, class: u8) -> &mut [N] {
        if self.rows == self.labels.len() {
            self.evict_for(class);
        }
        let row = self.rows;
        let slots = self
            .labels
            .get_mut(row)
            .zip(self.classes.get_mut(usize::from(class)));
        let Some((label, owner)) = slots else {
            return &mut [];
        };
        *label = class;
        owner.examples += 1;
        self.rows += 1;
        first_mut(
            self.readings
                .get_mut(row * self.inputs..)
                .unwrap_or_default(),
            self.inputs,
        )
    }

    /// Drops the oldest row of the largest class. In a tie, the newcomer's own class pays.
    fn evict_for(&mut self, newcomer: u8) {
        let largest = (0..=u8::MAX)
            .zip(self.classes_mut())
            .max_by_key(|(index, class)| (class.examples, *index == newcomer));
        let Some((label, class)) = largest else {
            return;
        };
        class.examples = class.examples.saturating_sub(1);
        if let Some(row) = self.labels.iter().position(|&found| found == label) {
            close_gap(self.labels, row, 1);
            close_gap(self.readings, row * self.inputs, self.inputs);
            self.rows -= 1;
        }
    }
}
