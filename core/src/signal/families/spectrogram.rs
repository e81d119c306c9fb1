//! The family of log band energies in stretches of time, less their mean, so that loudness drops out.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{SoftFloat, Total, carve, divide, first, integer, pieces, pieces_mut, words};
use crate::signal::block::{Block, Size, TotalOf, part};
use crate::signal::frames::{self, Edges, Spectrum};
use crate::signal::input::octaves;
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

pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<TotalOf<N>>(features(size) as u64)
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
    let cells: &mut [TotalOf<N>] = carve(&mut state, features(size));
    // The stretches whose first frame it is, or else the one that it lies in.
    let stretch_of = |frame: usize| divide((frame * stretches + spectrum.frames - 1) as u32, spectrum.frames as u32) as usize;
    let end = stretch_of(spectrum.frame + 1);
    for stretch in stretch_of(spectrum.frame).min(end.wrapping_sub(1))..end {
        let own = cells.get_mut((spectrum.channel * stretches + stretch) * bands..);
        spectrum.add_powers(edges, own.unwrap_or_default());
    }
}

fn finish<N: Number>(block: &Block<'_, N>, mut state: &mut [u32], features: &mut [N]) {
    let (size, (bands, stretches)) = (block.size, grid(block.size));
    let (cells, count): (&[TotalOf<N>], _) = (carve(&mut state, features.len()), bands * stretches);
    let mut shares = [SoftFloat::ZERO; FINE.1];
    for (stretch, share) in (0..stretches).zip(&mut shares) {
        *share = frames::share::<N>(size, part(stretch, stretches, frames::count(size, block.rows)).len());
    }
    for (cells, features) in pieces(cells, count).zip(pieces_mut(features, count)) {
        let stretches = pieces(cells, bands).zip(first(&shares, stretches));
        let total = stretches.clone().fold(SoftFloat::ZERO, |total, (sums, &share)| {
            total + sums.iter().fold(TotalOf::<N>::default(), |sum, &own| sum + own).soft_float() * share
        });
        let (floor, mut logs) = (total.shifted(FLOOR_LOG2) / SoftFloat::from_count(count), 0);
        for ((sums, &share), features) in stretches.zip(pieces_mut(features, bands)) {
            for (sum, feature) in sums.iter().zip(features) {
                let log = octaves::<N>(sum.soft_float() * share + floor, 2);
                (*feature, logs) = (N::from_int(log), logs + log);
            }
        }
        let mean = N::from_int(integer::mean(logs.into(), count).into());
        features.iter_mut().for_each(|feature| *feature = feature.minus(mean));
    }
}
