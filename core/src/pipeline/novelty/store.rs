//! A novelty model in memory that can change, and the edits that keep one centre a class.
//!
//! A centre is a running mean: it keeps a count of the rows that it stands for, and a new row moves it
//! by its share of that count.

use super::view::NoveltyModel;
use crate::kernels::Number;
use crate::math::cholesky::{MAX_ORDER, triangle};
use crate::math::{
    Accumulator, SoftFloat, TURN_BITS, Wide, carve, close_gap, copy, divide, first, first_mut,
    pieces_mut, words,
};

/// The memory of a [`NoveltyModel`], of which it uses the front of each slice.
#[derive(Debug)]
#[expect(missing_docs, reason = "the rest are the fields of `NoveltyModel`")]
pub struct NoveltyStore<'a, N: Number> {
    /// The inputs in use.
    pub inputs: usize,
    /// The classes in use.
    pub classes: usize,
    /// The centres in use.
    pub len: usize,
    /// The cost of the last merge that took a search. A new row that costs less to merge needs none.
    pub merge_cost: f32,
    /// The rows that each centre stands for. It saturates, so that an old centre can still move.
    pub counts: &'a mut [u8],
    pub weights: &'a mut [N::Sum],
    pub discounts: &'a mut [u8],
    pub radii: &'a mut [N::Sum],
    pub centers: &'a mut [N],
    pub owners: &'a mut [u8],
    /// These four are empty unless it has [room to detect](Self::make_room_to_detect).
    pub doubts: &'a mut [N::Sum],
    /// For each centre, the rows that it has taken in the present lesson, and [`TRUSTED`](Self::TRUSTED).
    pub masses: &'a mut [u32],
    pub links: &'a mut [N::Sum],
    pub means: &'a mut [N],
    pub is_squared: bool,
    pub sensitivity: u16,
    pub event_sensitivity: u16,
    /// The class that is always "none of these", if there is one.
    pub background: Option<u8>,
}

impl<'a, N: Number> NoveltyStore<'a, N> {
    /// The most centres.
    pub const MAX_CENTERS: usize = 1024;
    /// The count of a classifier's fitted centre. It is low, so that a few taught examples move it.
    pub const FITTED_COUNT: u8 = 4;
    /// That of a centre which follows a stream.
    const STREAM_COUNT: u8 = 15;

    /// The bit of a [mass](Self::masses) that marks a centre which an earlier lesson trusted.
    pub const TRUSTED: u32 = 1 << 31;

    /// The memory for at most these `inputs`, `classes` and `centers`.
    pub const fn words(inputs: usize, classes: usize, centers: usize) -> u64 {
        let (inputs, centers) = (inputs as u64, centers as u64);
        inputs
            + classes as u64
            + words::<N>(centers * inputs)
            + words::<u8>(inputs)
            + 2 * words::<u8>(centers)
    }

    /// With no classes, from the front of zeroed `memory` that has room for its [`words`](Self::words).
    #[inline(always)]
    pub fn new(inputs: usize, classes: usize, centers: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            inputs,
            classes: 0,
            len: 0,
            merge_cost: 0.0,
            counts: carve(memory, centers),
            weights: carve(memory, inputs),
            discounts: carve(memory, inputs),
            radii: carve(memory, classes),
            centers: carve(memory, centers * inputs),
            owners: carve(memory, centers),
            doubts: &mut [],
            masses: &mut [],
            links: &mut [],
            means: &mut [],
            is_squared: false,
            sensitivity: NoveltyModel::<N>::USUAL_SENSITIVITY,
            event_sensitivity: NoveltyModel::<N>::USUAL_SENSITIVITY,
            background: None,
        }
    }

    /// How many of a table's `inputs` a detector may link: all, or none if their square would take too much memory.
    pub const fn linked(inputs: usize) -> usize {
        if inputs <= MAX_ORDER { inputs } else { 0 }
    }

    /// The further memory of a detector with this many `centers`, and this many `linked` inputs.
    pub const fn detector_words(centers: usize, linked: usize) -> u64 {
        2 * centers as u64 + triangle(linked) as u64 + words::<N>(linked as u64)
    }

    /// Takes that from the front of zeroed `memory`.
    #[inline(always)]
    pub fn make_room_to_detect(&mut self, linked: usize, memory: &mut &'a mut [u32]) {
        (self.doubts, self.masses) = (
            carve(memory, self.owners.len()),
            carve(memory, self.owners.len()),
        );
        (self.links, self.means) = (carve(memory, triangle(linked)), carve(memory, linked));
    }

    /// The model as it stands.
    #[inline(never)]
    pub fn view(&self) -> NoveltyModel<'_, N> {
        NoveltyModel {
            weights: first(self.weights, self.inputs),
            discounts: first(self.discounts, self.inputs),
            radii: first(self.radii, self.classes),
            centers: first(self.centers, self.len * self.inputs),
            owners: first(self.owners, self.len),
            doubts: first(self.doubts, self.len),
            links: self.links,
            means: self.means,
            is_squared: self.is_squared,
            sensitivity: self.sensitivity,
            event_sensitivity: self.event_sensitivity,
        }
    }

    /// The same for a store that uses all its inputs and classes, for as long as its memory is lent.
    pub(crate) fn into_view(self) -> NoveltyModel<'a, N> {
        NoveltyModel {
            weights: self.weights,
            discounts: self.discounts,
            radii: self.radii,
            centers: first_mut(self.centers, self.len * self.inputs),
            owners: first_mut(self.owners, self.len),
            doubts: first_mut(self.doubts, self.len),
            links: self.links,
            means: self.means,
            is_squared: self.is_squared,
            sensitivity: self.sensitivity,
            event_sensitivity: self.event_sensitivity,
        }
    }

    /// Forgets every centre, weight and radius. It then refuses nothing.
    #[inline(never)]
    pub(crate) fn clear(&mut self) {
        (self.len, self.is_squared, self.merge_cost) = (0, false, 0.0);
        self.event_sensitivity = NoveltyModel::<N>::USUAL_SENSITIVITY;
        bytemuck::fill_zeroes(self.weights);
        bytemuck::fill_zeroes(self.discounts);
        bytemuck::fill_zeroes(self.radii);
        bytemuck::fill_zeroes(self.doubts);
        bytemuck::fill_zeroes(self.links);
        bytemuck::fill_zeroes(self.means);
    }

    /// Adds a class with no centre, which starts with the widest radius.
    pub(crate) fn add_class(&mut self) {
        let mut widest = N::Sum::default();
        for radius in first_mut(self.radii, self.classes + 1) {
            if *radius > widest {
                widest = *radius;
            }
        }
        if let Some(radius) = self.radii.get_mut(self.classes) {
            *radius = widest;
            self.classes += 1;
        }
    }

    /// Drops a class with its centres, and moves the later classes down by one.
    pub(crate) fn remove_class(&mut self, class: u8) {
        for index in (0..self.len).rev() {
            match self.owners.get_mut(index) {
                Some(owner) if *owner > class => *owner -= 1,
                Some(owner) if *owner == class => self.remove(index),
                _ => {}
            }
        }
        close_gap(self.radii, class.into(), 1);
        self.classes = self.classes.saturating_sub(1);
        bytemuck::fill_zeroes(self.radii.get_mut(self.classes..).unwrap_or_default());
    }

    /// Takes a row into its class's one centre, which it starts if there is none.
    #[inline(never)]
    pub(crate) fn add_to_mean(&mut self, class: u8, readings: &[N]) {
        let owners = first(self.owners, self.len);
        match owners.iter().position(|&owner| owner == class) {
            Some(index) => self.absorb(index, readings),
            None => self.push(class, readings),
        }
    }

    /// Takes in an example with the weights as they are. The radius stretches to hold it, but at most
    /// doubles for one example.
    pub(crate) fn adapt(&mut self, class: u8, readings: &[N]) {
        let distance = self.view().distance(class, readings).soft_float();
        self.add_to_mean(class, readings);
        if let Some(radius) = self.radii.get_mut(usize::from(class)) {
            let (old, wanted) = (radius.soft_float(), distance + distance.shifted(-2));
            *radius = N::Sum::nearest(wanted.min(old.shifted(1)).max(old));
        }
    }

    /// Takes in a row of a stream. The radius comes to hold about 98 such rows in 100.
    pub(crate) fn follow(&mut self, class: u8, readings: &[N]) {
        let distance = self.view().distance(class, readings);
        self.counts.fill(Self::STREAM_COUNT);
        self.add_to_mean(class, readings);
        if let Some(radius) = self.radii.get_mut(usize::from(class)) {
            let old = radius.soft_float();
            let change = if distance > *radius {
                old.shifted(-3)
            } else {
                -old.shifted(-9)
            };
            *radius = N::Sum::nearest(old + change);
        }
    }

    /// Gives any [`background`](Self::background) the least radius there is.
    pub fn shut_out_background(&mut self) {
        if let Some(radius) = self
            .background
            .and_then(|class| self.radii.get_mut(usize::from(class)))
        {
            *radius = N::Sum::nearest(SoftFloat::ONE.shifted(N::FORMATS.distance - 16));
        }
    }

    /// Widens a class's radius to hold the rows around a `center` that was merged away, which lay within
    /// `radius` of it. Such a row's two distances add as a triangle's sides do. At a right angle it
    /// would refuse more rows than the centres did, and in a straight line it would refuse nothing.
    pub(crate) fn widen(&mut self, class: u8, center: &[N], radius: N::Sum) {
        let (moved, old) = (
            self.view().distance(class, center).soft_float(),
            radius.soft_float(),
        );
        let wanted = N::Sum::nearest(match self.is_squared {
            true => old + moved,
            false => (old * (old + moved) + moved * moved).sqrt(),
        });
        if let Some(own) = self.radii.get_mut(usize::from(class))
            && old > SoftFloat::ZERO
            && wanted > *own
        {
            *own = wanted;
        }
    }

    /// Adds a centre of one row, if there is room.
    #[inline(never)]
    pub(super) fn push(&mut self, class: u8, readings: &[N]) {
        if let Some(center) = pieces_mut(self.centers, self.inputs).nth(self.len)
            && let Some(owner) = self.owners.get_mut(self.len)
            && let Some(count) = self.counts.get_mut(self.len)
        {
            bytemuck::fill_zeroes(center);
            copy(readings, center);
            (*owner, *count) = (class, 1);
            if let Some((doubt, mass)) = self
                .doubts
                .get_mut(self.len)
                .zip(self.masses.get_mut(self.len))
            {
                (*doubt, *mass) = (N::Sum::default(), 1);
            }
            self.len += 1;
        }
    }

    /// Takes one row into a centre.
    pub(super) fn absorb(&mut self, index: usize, readings: &[N]) {
        if let Some(center) = pieces_mut(self.centers, self.inputs).nth(index)
            && let Some(count) = self.counts.get_mut(index)
        {
            merge((center, count), (readings, 1));
        }
        if let Some(mass) = self.masses.get_mut(index) {
            *mass = Self::joint_mass(*mass, 1);
        }
    }

    pub(super) fn remove(&mut self, index: usize) {
        let centers = first_mut(self.centers, self.len * self.inputs);
        pieces_mut(centers, self.inputs)
            .skip(index)
            .reduce(|to, from| {
                copy(from, to);
                from
            });
        close_gap(self.owners, index, 1);
        close_gap(self.counts, index, 1);
        close_gap(self.doubts, index, 1);
        close_gap(self.masses, index, 1);
        self.len = self.len.saturating_sub(1);
    }
}

/// Makes a centre the mean of itself and another, by their counts.
#[inline(never)]
pub(super) fn merge<N: Number>((center, count): (&mut [N], &mut u8), (other, added): (&[N], u8)) {
    let share = divide(
        u32::from(added) << TURN_BITS,
        u32::from(*count) + u32::from(added),
    ) as i32;
    for (own, reading) in center.iter_mut().zip(other) {
        *own = own.moved(reading.offset(*own).turned(share));
    }
    *count = count.saturating_add(added);
}
