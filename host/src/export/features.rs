//! The sizes and tables of a window's features, for the formats that compute them without the core.

use std::f64::consts::TAU;
use std::ops::Range;

use mfld::field::{Family, MEL_EDGES, WindowShape};

/// A family's features among a window's.
pub struct Block {
    pub family: Family,
    pub first: usize,
    pub features: usize,
    /// Those of its bands, if it takes spectra.
    pub edges: Vec<u8>,
}

pub fn blocks(window: WindowShape) -> Vec<Block> {
    let bins = 1 << (frame_log2(window) - 1);
    // Pairs have no features, unless there are 2 to 8 channels.
    let parts = window.parts().filter(|(_, places)| !places.is_empty());
    let block = |(family, places): (Family, Range<usize>)| Block {
        family,
        first: places.start,
        features: places.len(),
        edges: match bands(family, window.channels) {
            Some(bands) => edges(bands, bins),
            None if family == Family::Words => MEL_EDGES.to_vec(),
            None => Vec::new(),
        },
    };
    parts.map(block).collect()
}

/// log₂ of the rows in a frame.
pub fn frame_log2(window: WindowShape) -> u32 {
    (window.code() >> 16 & 255).clamp(4, 9) - 1
}

/// In Q15, for an angle in 256ths of a turn.
pub fn sine(angle: usize) -> i32 {
    ((angle as f64 * TAU / 256.0).sin() * 32768.0).round() as i32
}

/// The most bands of a family that takes spectra.
fn bands(family: Family, channels: usize) -> Option<u8> {
    match family {
        Family::Bands => Some(if channels <= 3 { 24 } else { 8 }),
        Family::Spectrogram => Some(if channels <= 2 { 16 } else { 4 }),
        _ => None,
    }
}

/// The first bin of each band, and the end of the last. They are one bin wide until they can widen
/// geometrically.
fn edges(bands: u8, bins: u8) -> Vec<u8> {
    let mut edges = vec![1];
    for left in (1..=bands.min(bins)).rev() {
        let start = edges[edges.len() - 1];
        let reach = |end: &u8| {
            let ratio = (f64::from(*end) + 0.5) / f64::from(start);
            f64::from(start) * (0..left).fold(1.0, |power, _| ratio * power)
        };
        edges.extend((start + 1..).find(|end| reach(end) > f64::from(bins + 1)));
    }
    edges
}
