//! The family of log band energies in stretches of time, less their mean, so that loudness drops out.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{SoftFloat, carve, pieces_mut, words};
use crate::signal::block::{Block, Size, part};
use crate::signal::frames::{self, Edges, Spectrum};
use crate::signal::input::{octaves, whole};
use crate::signal::{Input, Measure};

/// Bands and stretches.
const FINE: (usize, usize) = (16, 6);
const COARSE: (usize, usize) = (4, 3);
/// Each cell gains this share of the mean power, so that silence and faint noise look alike.
const FLOOR_LOG2: i32 = -13;

const fn is_fine(size: Size) -> bool {
    size.channels <= 2
}

const fn grid(size: Size) -> (usize, usize) {
    let (bands, stretches) = if is_fine(size) { FINE } else { COARSE };
    (frames::bands(size, bands), stretches)
}

pub const fn features(size: Size) -> usize {
    size.channels * grid(size).0 * grid(size).1
}

#[expect(clippy::extra_unused_type_parameters, reason = "every family has this signature")]
pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<SoftFloat>(features(size) as u64)
}

pub fn input(size: Size, index: usize) -> Input {
    let (bands, stretches) = grid(size);
    let (channel, cell) = place(index, bands * stretches);
    let (stretch, band) = place(cell, bands);
    Input::new(channel, "band", Measure::Pure(Measure::OCTAVE_BITS)).numbered(band + 1, stretch + 1)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: None, hear: Some(hear), finish: Some(finish) }
}

fn hear<N: Number>(spectrum: &Spectrum<'_, N>, mut state: &mut [u32]) {
    let (size, (bands, stretches)) = (spectrum.size, grid(spectrum.size));
    let edges = if is_fine(size) {
        Edges::<{ FINE.0 + 1 }>::GEOMETRIC.of(size)
    } else {
        Edges::<{ COARSE.0 + 1 }>::GEOMETRIC.of(size)
    };
    let cells: &mut [SoftFloat] = carve(&mut state, features(size));
    let own = cells.get_mut(spectrum.channel * bands * stretches..);
    for (stretch, sums) in (0..stretches).zip(pieces_mut(own.unwrap_or_default(), bands)) {
        let frames = part(stretch, stretches, spectrum.frames);
        if frames.contains(&spectrum.frame) {
            for (power, sum) in spectrum.powers(edges).zip(sums) {
                *sum = if spectrum.frame == frames.start { power } else { *sum + power };
            }
        }
    }
}

fn finish<N: Number>(block: &Block<'_, N>, mut state: &mut [u32], features: &mut [N]) {
    let (size, (bands, stretches)) = (block.size, grid(block.size));
    let (cells, count): (&mut [SoftFloat], _) = (carve(&mut state, features.len()), bands * stretches);
    for (cells, features) in pieces_mut(cells, count).zip(pieces_mut(features, count)) {
        let mut total = SoftFloat::ZERO;
        for (stretch, sums) in pieces_mut(cells, bands).enumerate() {
            let frames = part(stretch, stretches, frames::count(size, block.rows));
            let share = frames::mean_square(size, SoftFloat::ONE, frames.len());
            for sum in sums {
                *sum = *sum * share;
                total = total + *sum;
            }
        }
        let floor = total.shifted(FLOOR_LOG2) / SoftFloat::from_count(count);
        let log = |cell: &SoftFloat| octaves::<N>(*cell + floor, 2);
        let mean = SoftFloat::from_int(cells.iter().map(log).sum()) / SoftFloat::from_count(count);
        for (feature, cell) in features.iter_mut().zip(&*cells) {
            *feature = whole(log(cell) - mean.round());
        }
    }
}
