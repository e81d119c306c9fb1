//! The sections that only a detector has: its doubts, its links, and a fit that is still running.

use super::format::Tag;
use super::parser::Parser;
use super::writer::Writer;
use crate::kernels::Number;
use crate::math::cholesky::{MAX_ORDER, triangle};
use crate::math::{MAX_READING, first, first_mut};
use crate::pipeline::{Life, NoveltyStore, RunningFit};

/// The most that they add to a file, with their heads.
pub const fn detector_bytes<N>(inputs: usize, centers: usize, linked: usize) -> usize {
    4 * 8
        + running_fit_bytes(inputs)
        + 8 * centers
        + links_bytes::<N>(linked)
        + size_of::<Life>()
        + 4 * triangle(linked)
}

const fn running_fit_bytes(inputs: usize) -> usize {
    4 + 8 * inputs + 2 * RunningFit::BINS
}

const fn links_bytes<N>(linked: usize) -> usize {
    linked * size_of::<N>() + 4 * triangle(linked)
}

impl Writer<'_> {
    /// Writes what a detector's `store` has beside its centres, and its `fit` if that is running.
    pub fn detector<N: Number>(&mut self, store: &NoveltyStore<'_, N>, fit: &RunningFit<'_>) {
        if store.is_squared && store.len > 0 {
            self.open(Tag::DOUBTS, 8 * store.len);
            self.numbers(first(store.doubts, store.len));
            self.numbers(first(store.masses, store.len));
        }
        if store.link_count() > 0 {
            self.open(Tag::LINKS, links_bytes::<N>(store.means.len()));
            self.numbers(store.means);
            self.numbers(store.links);
        }
        if fit.seen > 0 {
            self.open(Tag::RUNNING_FIT, running_fit_bytes(store.inputs));
            self.numbers(&[fit.seen]);
            self.numbers(first(fit.moments, store.inputs).as_flattened());
            self.numbers(fit.histogram);
            self.open(Tag::LIFE, size_of::<Life>() + size_of_val(fit.covariances));
            self.numbers::<u32>(bytemuck::must_cast_slice(&[fit.life]));
            self.numbers(fit.covariances);
        }
    }
}

/// These follow [`header`](Parser::header).
impl Parser<'_> {
    /// Checks them, for a model of this many `centers`.
    pub(super) fn check_detector<N: Number>(&mut self, centers: usize) {
        if self.sized(Tag::DOUBTS, 8 * centers) {
            self.check_distances::<N>(centers);
        }
        let linked = self.inputs.min(MAX_ORDER);
        if self.sized(Tag::LINKS, links_bytes::<N>(linked)) {
            self.require(linked == self.inputs);
            self.check_numbers::<N>(linked, MAX_READING);
            self.check_numbers::<N::Sum>(
                triangle(linked) * usize::from(size_of::<N>() == 4),
                f32::MAX,
            );
        }
        if self.sized(Tag::RUNNING_FIT, running_fit_bytes(self.inputs)) {
            self.word();
            self.check_floats(2 * self.inputs);
        }
        if self.seek(Tag::LIFE) {
            self.skip(size_of::<Life>());
            self.check_floats(self.remaining() / 4);
        }
    }

    /// Loads those of them that answers need, and that `store` has room for. A file without doubts trusts every centre.
    pub fn doubts_and_links<N: Number>(&mut self, store: &mut NoveltyStore<'_, N>) {
        store.masses.fill(NoveltyStore::<N>::TRUSTED);
        if self.seek(Tag::DOUBTS) && self.remaining() == 8 * store.len {
            self.fill(first_mut(store.doubts, store.len));
            self.fill(first_mut(store.masses, store.len));
        }
        if self.seek(Tag::LINKS) && store.means.len() == self.inputs {
            self.fill(store.means);
            self.fill(store.links);
        }
    }

    pub fn running_fit(&mut self, fit: &mut RunningFit<'_>) {
        (fit.seen, fit.life) = (0, Life::default());
        fit.covariances.fill(0.0);
        if self.seek(Tag::RUNNING_FIT) {
            fit.seen = self.word();
            self.fill(first_mut(fit.moments, self.inputs).as_flattened_mut());
            self.fill(fit.histogram);
        }
        if self.seek(Tag::LIFE) {
            self.fill::<u32>(bytemuck::must_cast_slice_mut(core::slice::from_mut(
                &mut fit.life,
            )));
            self.fill(first_mut(fit.covariances, self.remaining() / 4));
        }
    }
}
