//! How much a signal moves, as a stream's gate measures it.

use std::ops::Range;

/// For each channel and each whole block of rows, the readings' mean distance from the mean of the block before.
/// The first block takes its own mean, since one noisy reading in its place would look like movement.
pub struct Activity(pub Vec<Vec<f64>>);

impl Activity {
    pub fn of(values: &[f64], channels: usize, block: usize) -> Self {
        let of_channel = |channel: usize| {
            let mut before = None;
            let of_block = |rows: &[f64]| {
                let own = rows[channel..].iter().step_by(channels);
                let mean = own.clone().sum::<f64>() / block as f64;
                let base = before.replace(mean).unwrap_or(mean);
                own.map(|value| (value - base).abs()).sum::<f64>() / block as f64
            };
            values
                .chunks_exact(channels * block)
                .map(of_block)
                .collect()
        };
        Self((0..channels).map(of_channel).collect())
    }

    pub fn blocks(&self) -> usize {
        self.0[0].len()
    }

    /// Whether each block moves: on every channel if `needs_all`, and otherwise on any.
    pub fn moving(&self, thresholds: &[f64], needs_all: bool) -> Vec<bool> {
        let moves = |block: usize| {
            let mut pairs = self.0.iter().map(|channel| channel[block]).zip(thresholds);
            match needs_all {
                true => pairs.all(|(own, &threshold)| own >= threshold),
                false => pairs.any(|(own, &threshold)| own > threshold),
            }
        };
        (0..self.blocks()).map(moves).collect()
    }
}

/// The runs of blocks that move, across pauses of under `hold` blocks.
pub fn bursts(moving: &[bool], hold: usize) -> Vec<Range<usize>> {
    let mut bursts: Vec<Range<usize>> = Vec::new();
    for block in (0..moving.len()).filter(|&block| moving[block]) {
        match bursts.last_mut() {
            Some(last) if block - last.end < hold => last.end = block + 1,
            _ => bursts.push(block..block + 1),
        }
    }
    bursts
}

/// The value that so large a `share` of them lie below, or 0 of none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    match values.len() {
        0 => 0.0,
        len => {
            *values
                .select_nth_unstable_by(
                    ((share * len as f64) as usize).min(len - 1),
                    f64::total_cmp,
                )
                .1
        }
    }
}

/// The same for counts.
pub fn rank(counts: impl IntoIterator<Item = usize>, share: f64) -> usize {
    quantile(counts.into_iter().map(|count| count as f64), share) as usize
}
