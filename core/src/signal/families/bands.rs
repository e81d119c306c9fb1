//! The family of log band energies, averaged over a window's frames.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{Total, carve, words};
use crate::signal::block::{Block, Size, TotalOf};
use crate::signal::frames::{self, Edges, Spectrum};
use crate::signal::input::octaves;
use crate::signal::{Input, Measure};

const FINE: usize = 24;
const COARSE: usize = 8;

const fn is_fine(size: Size) -> bool {
    size.channels <= 3
}

const fn bands(size: Size) -> usize {
    frames::bands(size, if is_fine(size) { FINE } else { COARSE })
}

pub const fn features(size: Size) -> usize {
    size.channels * bands(size)
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<TotalOf<N>>(features(size) as u64)
}

pub fn input(size: Size, index: usize) -> Input {
    let (channel, band) = place(index, bands(size));
    Input::new(channel, "band", Measure::Octaves).numbered(band + 1, 0)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: None, hear: Some(hear), finish: Some(finish) }
}

fn hear<N: Number>(spectrum: &Spectrum<'_, N>, mut state: &mut [u32]) {
    let size = spectrum.size;
    let edges = if is_fine(size) {
        Edges::<{ FINE + 1 }>::GEOMETRIC.of(size)
    } else {
        Edges::<{ COARSE + 1 }>::GEOMETRIC.of(size)
    };
    let sums: &mut [TotalOf<N>] = carve(&mut state, features(size));
    spectrum.add_powers(edges, sums.get_mut(spectrum.channel * bands(size)..).unwrap_or_default());
}

fn finish<N: Number>(block: &Block<'_, N>, mut state: &mut [u32], features: &mut [N]) {
    let sums: &[TotalOf<N>] = carve(&mut state, features.len());
    let share = frames::share::<N>(block.size, frames::count(block.size, block.rows));
    for (feature, sum) in features.iter_mut().zip(sums) {
        *feature = N::from_int(octaves::<N>(sum.soft_float() * share, 2));
    }
}
