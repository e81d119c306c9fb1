//! The family of log band energies, averaged over a window's frames.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{SoftFloat, carve, words};
use crate::signal::block::{Block, Size};
use crate::signal::frames::{self, Edges, Spectrum};
use crate::signal::input::{octaves, whole};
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

#[expect(clippy::extra_unused_type_parameters, reason = "every family has this signature")]
pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<SoftFloat>(features(size) as u64)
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
    let sums: &mut [SoftFloat] = carve(&mut state, features(size));
    let own = sums.iter_mut().skip(spectrum.channel * bands(size));
    for (power, sum) in spectrum.powers(edges).zip(own) {
        *sum = if spectrum.frame == 0 { power } else { *sum + power };
    }
}

fn finish<N: Number>(block: &Block<'_, N>, mut state: &mut [u32], features: &mut [N]) {
    let sums: &[SoftFloat] = carve(&mut state, features.len());
    let share = frames::mean_square(block.size, SoftFloat::ONE, frames::count(block.size, block.rows));
    for (feature, &sum) in features.iter_mut().zip(sums) {
        *feature = whole(octaves::<N>(sum * share, 2));
    }
}
