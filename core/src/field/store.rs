//! The examples that a learner keeps: raw rows, oldest first, and the names of their classes.
//!
//! A full store drops the oldest row of its largest class, so the classes come to share it evenly and none
//! is forgotten. A gauge's rows are all of class 0, which has no name.

use core::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::plan::Plan;
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{carve, close_gap, divide, first, first_mut, pieces, words};
use crate::model::text;
use crate::pipeline::Examples;
use crate::signal::WindowShape;
use crate::train::Samples;

/// The longest name of a taught class, in bytes of UTF-8.
pub const MAX_CLASS_NAME_BYTES: usize = 32;
/// The name of a class that is always answered with "none of these", and so gives no events. Teach it what
/// the device should ignore.
pub const BACKGROUND: &str = "_background";

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Class {
    name: [u8; MAX_CLASS_NAME_BYTES],
    name_len: u32,
    /// Its examples in the store.
    pub examples: u32,
}

impl Class {
    pub const fn check_name(name: &[u8]) -> Result<(), Error> {
        Quantity::NameBytes.within(name.len(), 1, MAX_CLASS_NAME_BYTES)
    }

    /// For a model without names, whose classes are known by their numbers.
    pub fn digits(index: u8) -> [u8; 3] {
        let [hundreds, tens] = [100, 10].map(|place| divide(index.into(), place) as u8);
        [hundreds, tens - 10 * hundreds, index - 10 * tens].map(|digit| b'0' + digit)
    }

    pub fn name(&self) -> &str {
        text(self.name_bytes())
    }

    pub fn name_bytes(&self) -> &[u8] {
        first(&self.name, self.name_len as usize)
    }
}

pub struct Store<'a, N> {
    /// Past those of a full store, it has any [`Room`](super::Room) for a window.
    readings: &'a mut [N],
    labels: &'a mut [u8],
    classes: &'a mut [Class],
    inputs: usize,
    rows: usize,
    class_count: usize,
    /// How many of the first rows are a factory model's.
    pub factory: usize,
}

impl<'a, N: Number> Store<'a, N> {
    #[inline(always)]
    pub fn new<T>(plan: &Plan<T>, names: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            readings: carve(
                memory,
                plan.store_words::<N>() as usize * (4 / size_of::<N>()),
            ),
            labels: carve(memory, plan.examples),
            classes: carve(memory, names),
            inputs: plan.inputs,
            rows: 0,
            class_count: 0,
            factory: 0,
        }
    }

    pub const fn inputs(&self) -> usize {
        self.inputs
    }

    pub const fn is_full(&self) -> bool {
        self.rows == self.labels.len()
    }

    /// The readings of the last `rows`, or none if it has fewer.
    pub fn latest(&self, rows: usize) -> &[N] {
        let start = self.rows.checked_sub(rows).map(|row| row * self.inputs);
        start
            .and_then(|start| self.readings().get(start..))
            .unwrap_or_default()
    }

    pub fn readings(&self) -> &[N] {
        first(self.readings, self.rows * self.inputs)
    }

    /// The readings of one row, or none.
    pub fn row(&self, row: usize) -> &[N] {
        first(
            self.readings().get(row * self.inputs..).unwrap_or_default(),
            self.inputs,
        )
    }

    pub fn labels(&self) -> &[u8] {
        first(self.labels, self.rows)
    }

    pub fn samples(&self) -> Samples<'_, N> {
        Samples::trusted(self.readings(), self.labels(), self.inputs)
    }

    /// Its rows, as features of any `window`. A gauge's are all of one class.
    pub fn examples(&self, window: Option<WindowShape>) -> Examples<'_, N> {
        Examples {
            readings: self.readings(),
            labels: self.labels(),
            inputs: self.inputs,
            classes: self.class_count.max(1),
            window,
        }
    }

    pub fn classes(&self) -> &[Class] {
        first(self.classes, self.class_count)
    }

    pub fn find(&self, name: &str) -> Option<u8> {
        let is_it = |class: &Class| class.name_bytes().iter().eq(name.as_bytes());
        Some(self.classes().iter().position(is_it)? as u8)
    }

    pub fn clear(&mut self, inputs: usize) {
        (self.inputs, self.rows, self.class_count, self.factory) = (inputs, 0, 0, 0);
    }

    /// The memory of the readings, until it is [given back](Self::give_back), and the words at its
    /// front that a full store takes.
    pub fn lend(&mut self) -> (&'a mut [N], usize) {
        let full = words::<N>((self.labels.len() * self.inputs) as u64);
        (core::mem::take(&mut self.readings), full as usize)
    }

    pub fn give_back(&mut self, readings: &'a mut [N]) {
        self.readings = readings;
    }

    /// Drops the rows, and leaves the classes' counts to the next load.
    pub fn vacate(&mut self) {
        (self.rows, self.factory) = (0, 0);
    }

    /// The name has been [checked](Class::check_name).
    #[inline(never)]
    pub fn add_class(&mut self, name: &[u8]) -> Result<(), Error> {
        let class = self.classes.get_mut(self.class_count).ok_or(Error::Full)?;
        class
            .name
            .iter_mut()
            .zip(name)
            .for_each(|(to, from)| *to = *from);
        (class.name_len, class.examples) = (name.len() as u32, 0);
        self.class_count += 1;
        Ok(())
    }

    /// Removes a class with its rows, and moves the later classes down by one.
    pub fn remove_class(&mut self, class: u8) {
        self.factory = first(self.labels, self.factory)
            .iter()
            .filter(|&&label| label != class)
            .count();
        let readings = pieces(
            Cell::from_mut(&mut *self.readings).as_slice_of_cells(),
            self.inputs,
        );
        let rows = Cell::from_mut(first_mut(self.labels, self.rows))
            .as_slice_of_cells()
            .iter()
            .zip(readings);
        let kept = rows.clone().filter(|(label, _)| label.get() != class);
        self.rows = 0;
        for ((label, from), (place, to)) in kept.zip(rows) {
            place.set(label.get() - u8::from(label.get() > class));
            to.iter()
                .zip(from)
                .for_each(|(to, from)| to.set(from.get()));
            self.rows += 1;
        }
        close_gap(self.classes, class.into(), 1);
        self.class_count = self.class_count.saturating_sub(1);
    }

    /// Adds a row of `class`, for the caller to fill through [`newest`](Self::newest).
    pub fn push(&mut self, class: u8) {
        if self.is_full() {
            self.evict_for(class);
        }
        if let Some(label) = self.labels.get_mut(self.rows) {
            *label = class;
            self.rows += 1;
        }
        if let Some(owner) = self.classes.get_mut(usize::from(class)) {
            owner.examples += 1;
        }
    }

    pub fn newest(&mut self) -> &mut [N] {
        let kept = first_mut(self.readings, self.rows * self.inputs);
        let start = kept.len().saturating_sub(self.inputs);
        &mut kept[start..]
    }

    /// Drops the oldest row of the largest class. In a tie, the newcomer's own class pays.
    fn evict_for(&mut self, newcomer: u8) {
        let (mut label, mut most) = (newcomer, 0);
        for (index, class) in self.classes().iter().enumerate() {
            let claim = 2 * class.examples + u32::from(index as u8 == newcomer);
            if claim >= most {
                (label, most) = (index as u8, claim);
            }
        }
        if let Some(class) = self.classes.get_mut(usize::from(label)) {
            class.examples = class.examples.saturating_sub(1);
        }
        if let Some(row) = self.labels.iter().position(|&found| found == label) {
            close_gap(self.labels, row, 1);
            close_gap(
                first_mut(self.readings, self.rows * self.inputs),
                row * self.inputs,
                self.inputs,
            );
            self.rows -= 1;
            self.factory -= usize::from(row < self.factory);
        }
    }
}
