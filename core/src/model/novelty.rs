//! The novelty model's section of a file.
//!
//! Format versions 1 and 2 stored the model in two other sections, which are converted here as they
//! load. `KNOW` had one centre a class, and is the middle of today's section. `NEAR` had several, and
//! took the place of `KNOW` wherever there was room for it.

use super::format::Tag;
use super::parser::Parser;
use super::reader::Reader;
use super::writer::Writer;
use crate::error::Error;
use crate::kernels::Number;
use crate::math::{MAX_READING, SoftFloat, Wide, first, first_mut};
use crate::pipeline::relevance::DROPPED;
use crate::pipeline::{NoveltyModel, NoveltyStore, RunningFit};

/// The number of centres, the flag of squares with the sensitivity for events, and the last merge's cost.
const HEAD_BYTES: usize = 12;

/// The length of the model's section.
pub const fn novelty_bytes<N>(inputs: usize, classes: usize, centers: usize) -> usize {
    HEAD_BYTES + 5 * inputs + 4 * classes + centers * (2 + inputs * size_of::<N>())
}

impl Writer<'_> {
    /// Writes the novelty model, if it has a class.
    pub fn novelty<N: Number>(&mut self, store: &NoveltyStore<'_, N>) {
        if store.classes == 0 {
            return;
        }
        let (model, len) = (store.view(), store.len);
        self.open(
            Tag::NOVELTY,
            novelty_bytes::<N>(store.inputs, store.classes, len),
        );
        let form = u32::from(store.is_squared) | u32::from(store.event_sensitivity) << 16;
        self.numbers(&[len as u32, form, store.merge_cost.to_bits()]);
        self.numbers(model.weights);
        self.numbers(model.radii);
        self.numbers(model.centers);
        self.numbers(model.owners);
        self.numbers(first(store.counts, len));
        self.numbers(model.discounts);
    }
}

impl Reader<'_> {
    /// The centres of the model's novelty model, if it has one. It checks them.
    pub fn center_count<N: Number>(&mut self) -> Result<Option<usize>, Error> {
        self.after_header(|parser| parser.center_count::<N>())
    }

    /// Fills a new `store` that has room for those, and `fit`.
    pub fn novelty<N: Number>(
        &mut self,
        store: &mut NoveltyStore<'_, N>,
        fit: &mut RunningFit<'_>,
    ) -> Result<(), Error> {
        self.after_header(|parser| {
            parser.novelty(store, &mut []);
            parser.convert_near(store);
            parser.doubts_and_links(store);
            parser.running_fit(fit);
        })
    }
}

/// These follow [`header`](Parser::header).
impl Parser<'_> {
    /// Goes to the weights. Gives the section's first words, and whether it has today's form.
    #[inline(never)]
    fn seek_novelty(&mut self) -> Option<([u32; 4], bool)> {
        let usual = u32::from(NoveltyModel::<f32>::USUAL_SENSITIVITY) << 16;
        let mut head = [self.classes as u32, usual, 0];
        let is_current = self.seek(Tag::NOVELTY);
        if is_current {
            self.fill(&mut head);
        }
        let [len, form, cost] = head;
        (is_current || self.seek(Tag::CLASS_MEANS))
            .then_some(([len, form & 0xffff, cost, form >> 16], is_current))
    }

    /// Checks what [`novelty`](Self::novelty) loads, and gives the number of centres.
    pub fn check_novelty<N: Number>(&mut self) -> Option<usize> {
        let ([len, is_squared, cost, sensitivity], is_current) = self.seek_novelty()?;
        let (len, most) = (len as usize, NoveltyStore::<N>::MAX_CENTERS);
        self.require(len <= most && is_squared <= 1 && cost <= f32::MAX.to_bits());
        self.require(sensitivity > 0);
        let len = len.min(most);
        self.check_distances::<N>(self.inputs + self.classes);
        self.check_numbers::<N>(len * self.inputs, MAX_READING);
        if is_current {
            (0..len).for_each(|_| _ = self.label());
            self.skip(len + self.inputs);
        }
        self.require(self.remaining() == 0);
        Some(len)
    }

    /// The same for all that any reader loads.
    pub fn center_count<N: Number>(&mut self) -> Option<usize> {
        let count = self.check_novelty::<N>();
        self.check_detector::<N>(count.unwrap_or(0));
        count.max(self.check_near::<N>())
    }

    pub(super) fn check_distances<N: Number>(&mut self, count: usize) {
        self.check_words(count, u32::MAX, bytemuck::must_cast(N::Sum::FARTHEST));
    }

    /// Replaces what `store` holds, and says whether the file has a novelty model. If the centres do not
    /// fit, each class's become one, by way of `row`.
    pub fn novelty<N: Number>(&mut self, store: &mut NoveltyStore<'_, N>, row: &mut [N]) -> bool {
        let (inputs, classes) = (self.inputs, self.classes);
        (store.inputs, store.classes) = (inputs, classes);
        store.clear();
        let Some(([len, is_squared, cost, sensitivity], is_current)) = self.seek_novelty() else {
            return false;
        };
        let len = len as usize;
        (store.is_squared, store.merge_cost) = (is_squared == 1, f32::from_bits(cost));
        store.event_sensitivity = sensitivity as u16;
        self.fill(first_mut(store.weights, inputs));
        let radii_at = self.place();
        self.fill(first_mut(store.radii, classes));
        if len > store.owners.len() {
            self.merge_centers(store, first_mut(row, inputs), len, radii_at);
        } else {
            store.len = len;
            self.fill(first_mut(store.centers, len * inputs));
            if !is_current {
                (store.owners.iter_mut().zip(0..=u8::MAX)).for_each(|(to, class)| *to = class);
                store.counts.fill(NoveltyStore::<N>::FITTED_COUNT);
                return true;
            }
            self.fill(first_mut(store.owners, len));
            self.fill(first_mut(store.counts, len));
        }
        self.fill(first_mut(store.discounts, inputs));
        true
    }

    /// Makes each class's centres one, and then widens its radius for each of them. It goes from the
    /// first centre to the discounts.
    fn merge_centers<N: Number>(
        &mut self,
        store: &mut NoveltyStore<'_, N>,
        row: &mut [N],
        len: usize,
        radii_at: usize,
    ) {
        let (centers_at, row_bytes) = (self.place(), size_of_val(row));
        for is_placed in [false, true] {
            for index in 0..len {
                self.go_to(centers_at + index * row_bytes);
                self.fill(row);
                self.go_to(centers_at + len * row_bytes + index);
                let class = self.byte();
                self.go_to(radii_at + 4 * usize::from(class));
                match is_placed {
                    false => store.add_to_mean(class, row),
                    true => store.widen(class, row, bytemuck::must_cast(self.word())),
                }
            }
        }
        self.go_to(centers_at + len * (row_bytes + 2));
    }

    /// Checks what [`convert_near`](Self::convert_near) loads, and gives the number of centres.
    pub fn check_near<N: Number>(&mut self) -> Option<usize> {
        let len = self.seek(Tag::NEAR).then(|| self.word() as usize)?;
        let most = NoveltyStore::<N>::MAX_CENTERS;
        self.require((1..=most).contains(&len));
        let len = len.min(most);
        self.check_words(1, u32::MAX, 1);
        self.check_distances::<N>(1);
        self.check_words(1, u32::MAX, f32::MAX.to_bits());
        self.check_distances::<N>(self.inputs);
        (0..len).for_each(|_| _ = self.label());
        self.skip(len);
        self.check_numbers::<N>(len * self.inputs, MAX_READING);
        self.require(self.remaining() == 0);
        Some(len)
    }

    /// Puts a version 2 file's several centres in the place of what [`novelty`](Self::novelty) loaded, if
    /// they fit.
    pub fn convert_near<N: Number>(&mut self, store: &mut NoveltyStore<'_, N>) {
        let len = self.seek(Tag::NEAR).then(|| self.word() as usize);
        let Some(len) = len.filter(|&len| len <= store.owners.len()) else {
            return;
        };
        (store.len, store.is_squared) = (len, self.word() == 1);
        first_mut(store.radii, self.classes).fill(bytemuck::must_cast(self.word()));
        store.merge_cost = f32::from_bits(self.word());
        let weights = first_mut(store.weights, self.inputs);
        for (weight, discount) in weights.iter_mut().zip(&mut *store.discounts) {
            // `KNOW` had one over each spread, by which a classifier measured drift.
            let plain = weight.soft_float();
            *weight = bytemuck::must_cast(self.word());
            let excess = plain / weight.soft_float() - SoftFloat::ONE;
            let excess = excess.shifted(NoveltyModel::<N>::DISCOUNT_BITS as i32);
            if !store.is_squared {
                *discount = excess.round().clamp(0, i32::from(DROPPED) - 1) as u8;
            }
        }
        self.fill(first_mut(store.owners, len));
        self.fill(first_mut(store.counts, len));
        self.fill(first_mut(store.centers, len * self.inputs));
    }
}
