//! What a model of recordings costs on a Cortex-M4F, from each family's measured costs.

use mfld::field::{Family, WindowShape};
use mfld::model::Column;
use mfld::strip::LANES;
use mfld::{Number, NumberKind};
use serde::Serialize;

/// What one piece of code costs, as `cargo run -p firmware -- families` measures it.
#[derive(Clone, Copy, Debug)]
pub struct Price {
    /// At `opt-level = "s"`.
    pub flash_bytes: usize,
    /// Estimated, for each reading of a window of 6 channels and 128 rows. Longer windows cost less.
    pub cycles: usize,
}

impl Price {
    /// A window with no family, and the network's code.
    pub const fn base(number: NumberKind) -> Self {
        Self::by(number, [(8196, 3), (6420, 0)])
    }

    /// The frames and their transform, which the families that take spectra share.
    pub const fn spectra(number: NumberKind) -> Self {
        Self::by(number, [(3328, 80), (3132, 71)])
    }

    pub const fn of(family: Family, number: NumberKind) -> Self {
        Self::by(
            number,
            match family {
                Family::Statistics => [(1492, 30), (1228, 24)],
                Family::Bands => [(692, 20), (692, 24)],
                Family::Spectrogram => [(1264, 36), (1232, 41)],
                Family::Ladder => [(1976, 144), (2036, 178)],
                Family::Shape => [(692, 18), (672, 18)],
                Family::Pairs => [(1028, 63), (1040, 73)],
                Family::Words => [(2056, 47), (2084, 45)],
                _ => [(884, 28), (1060, 51)],
            },
        )
    }

    /// Every piece that a model of such windows links.
    pub fn all<N: Number>(window: WindowShape) -> impl Iterator<Item = Self> + Clone {
        let families = window.families();
        let hears = families.have_frames();
        let shared =
            std::iter::once(Self::base(N::KIND)).chain(hears.then(|| Self::spectra(N::KIND)));
        shared.chain(families.iter().map(|family| Self::of(family, N::KIND)))
    }

    const fn by(number: NumberKind, pairs: [(usize, usize); 2]) -> Self {
        let (flash_bytes, cycles) = pairs[number as usize];
        Self {
            flash_bytes,
            cycles,
        }
    }
}

/// What it takes to get from one window's readings to an answer, with the model in flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// The window's memory and the answer's scratch.
    pub ram_bytes: usize,
    /// An estimate: the model's data, and the code that it needs.
    pub flash_bytes: usize,
    /// An estimate.
    pub cycles: usize,
}

/// A multiply-add of the network's forward pass, with its share of the rest.
pub const CYCLES_PER_WEIGHT: usize = 4;

impl Cost {
    pub fn of<N: Number>(
        window: WindowShape,
        particles: usize,
        classes: usize,
        centers: usize,
    ) -> Self {
        let (prices, inputs, number) = (Price::all::<N>(window), window.features(), size_of::<N>());
        let weights = particles.next_multiple_of(LANES) * (inputs + 1 + classes);
        let data = (weights + centers * inputs) * number + inputs * (size_of::<Column<N>>() + 4);
        Self {
            ram_bytes: window
                .words::<N>()
                .saturating_mul(4)
                .saturating_add((2 * inputs + 1 + classes) * number),
            flash_bytes: data + prices.clone().map(|price| price.flash_bytes).sum::<usize>(),
            cycles: CYCLES_PER_WEIGHT * weights
                + window.channels * window.rows * prices.map(|price| price.cycles).sum::<usize>(),
        }
    }
}
