//! The families that take the spectra of frames, which overlap by half.
//!
//! Taking out a frame's mean, its Hann window and its Fourier transform are all linear, so one matrix
//! does the three. A second sums the squares of that into bands.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::stretches::Stretches;
use super::window::{ROWS, Window};
use crate::export::onnx::graph::Value;
use crate::export::onnx::proto::Kind;

/// Each cell of a spectrogram gains this share of their mean power, so that silence and faint noise look alike.
const FLOOR: f64 = 1.0 / 8192.0;

#[derive(Clone, Copy)]
pub struct Spectra<'g> {
    window: Window<'g>,
    frames: Value<'g>,
    frame_rows: usize,
    /// Examples × channels × frames × the squares of the two parts of each bin, from bin 1.
    squares: Value<'g>,
}

impl<'g> Spectra<'g> {
    /// A window that is shorter than a frame is padded with its last row. A sample is the mean of `stride` rows.
    pub fn new(window: Window<'g>, frame_rows: usize, stride: usize) -> Self {
        let (mut rows, mut signal, hop) = (window.rows, window.normalized, (frame_rows / 2) as f64);
        if stride > 1 {
            let samples = (rows + (stride - 1) as f64) / stride as f64;
            let within: Vec<f64> = (0..stride).map(|row| row as f64).collect();
            let indices = (samples.range() * stride as f64).unsqueeze(1) + within;
            let is_inside = indices.less(rows).cast(Kind::Float);
            let sums =
                (signal.gather(ROWS, indices.with("Min", rows - 1.0)) * is_inside).sum(ROWS + 1);
            (rows, signal) = (samples, (sums / is_inside.sum(1)).squeeze(ROWS + 1));
        }
        let frames = (rows / hop - 1.0).at_least(1.0);
        let within: Vec<f64> = (0..frame_rows).map(|row| row as f64).collect();
        let indices = ((frames.range() * hop).unsqueeze(1) + within).with("Min", rows - 1.0);
        let samples = signal.gather(ROWS, indices);
        // So that a constant frame has no power at all.
        let samples = samples - samples.pick(ROWS + 1, [0]);
        let transform = samples.constant(&[frame_rows, frame_rows], &transform(frame_rows));
        let parts = samples.with("MatMul", transform);
        Self {
            window,
            frames,
            frame_rows,
            squares: parts * parts,
        }
    }

    /// The log size of each band, from its mean power.
    pub fn bands(self, edges: &[u8]) -> Value<'g> {
        self.log_size(self.powers(edges).mean(ROWS).squeeze(ROWS))
    }

    /// The log size of each band in each stretch of time, less their mean, so that loudness drops out.
    pub fn spectrogram(self, edges: &[u8], cells: usize) -> Value<'g> {
        let swapped = |powers: Value<'g>| powers.transpose(&[0, 1, 3, 2]);
        let stretches = Stretches::even((cells / (edges.len() - 1)) as u32, self.frames);
        let powers = swapped(stretches.means(swapped(self.powers(edges)))).reshape(&[0, 0, cells]);
        let logs = self.log_size(powers + powers.mean(ROWS) * FLOOR);
        logs - logs.mean(ROWS).round()
    }

    pub fn words(self, edges: &[u8]) -> Value<'g> {
        super::words::features(self.powers(edges), self.frames, edges.len() - 1)
    }

    /// Examples × channels × frames × bands.
    fn powers(self, edges: &[u8]) -> Value<'g> {
        let bins = (0..self.frame_rows).map(|part| (1 + part / 2) as u8);
        let members = bins.flat_map(|bin| {
            let bands = edges.windows(2);
            bands.map(move |band| f64::from((band[0]..band[1]).contains(&bin)))
        });
        let dims = [self.frame_rows, edges.len() - 1];
        let members = self.squares.constant(&dims, &members.collect::<Vec<_>>());
        self.squares.with("MatMul", members)
    }

    /// The core rounds the logarithm of a power, and then halves it downwards.
    fn log_size(self, powers: Value<'g>) -> Value<'g> {
        (self.window.log_size(powers.sqrt() * self.window.swing) + 0.25).floor()
    }
}

/// Rows × the two parts of each bin. A sine of size 1 gives its own bin that size.
fn transform(rows: usize) -> Vec<f64> {
    let angle = |turns: usize| TAU * turns as f64 / rows as f64;
    let tapered = |row: usize, part: usize| {
        let (bin, phase) = (1 + part / 2, (part % 2) as f64 * FRAC_PI_2);
        (1.0 - angle(row).cos()) * (angle(row * bin) + phase).cos() * 2.0 / rows as f64
    };
    let mean = |part| (0..rows).map(|row| tapered(row, part)).sum::<f64>() / rows as f64;
    let means: Vec<f64> = (0..rows).map(mean).collect();
    let entries = (0..rows).flat_map(|row| (0..rows).map(move |part| (row, part)));
    entries
        .map(|(row, part)| tapered(row, part) - means[part])
        .collect()
}
