//! Each family beside the statistics, in `f64` and from its definition, with the whole window at hand.
//! A function takes one channel, and gives its features in their own units.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

fn part(index: usize, parts: usize, len: usize) -> Range<usize> {
    let start = index * len / parts;
    start..((index + 1) * len / parts).max(start + 1)
}

/// For each frame of `len` rows, the squared size of the sine in each of up to this many `bands`.
fn frames(values: &[f64], len: usize, bands: usize) -> Vec<Vec<f64>> {
    let mut values = values.to_vec();
    values.resize(values.len().max(len), values[values.len() - 1]);
    let (bands, mut edges) = (bands.min(len / 2), vec![1]);
    for band in 0..bands {
        let ratio = ((len / 2 + 1) as f64 / edges[band] as f64).powf(1.0 / (bands - band) as f64);
        edges.push(((edges[band] as f64 * ratio).round() as usize).max(edges[band] + 1));
    }
    let of_frame = |frame: &[f64]| {
        let level = mean(frame.iter().copied());
        let power = |bin: usize| {
            let term = |turn: fn(f64) -> f64| {
                let terms = frame.iter().enumerate().map(|(row, value)| {
                    let phase = row as f64 / len as f64;
                    (value - level) * (PI * phase).sin().powi(2) * turn(TAU * phase * bin as f64)
                });
                (4.0 * mean(terms)).powi(2)
            };
            term(f64::cos) + term(f64::sin)
        };
        edges
            .windows(2)
            .map(|edge| (edge[0]..edge[1]).map(power).sum())
            .collect()
    };
    values.windows(len).step_by(len / 2).map(of_frame).collect()
}

pub fn bands(values: &[f64], len: usize, bands: usize) -> Vec<f64> {
    let frames = frames(values, len, bands);
    (0..frames[0].len())
        .map(|band| mean(frames.iter().map(|frame| frame[band])).sqrt().log2())
        .collect()
}

pub fn spectrogram(values: &[f64], len: usize, bands: usize, stretches: usize) -> Vec<f64> {
    let (frames, mut cells) = (frames(values, len, bands), Vec::new());
    for stretch in 0..stretches {
        let own = &frames[part(stretch, stretches, frames.len())];
        cells.extend((0..own[0].len()).map(|band| mean(own.iter().map(|frame| frame[band]))));
    }
    let floor = mean(cells.iter().copied()) / 8192.0;
    let logs = cells.iter().map(|cell| (cell + floor).sqrt().log2());
    logs.clone().map(|log| log - mean(logs.clone())).collect()
}

pub fn ladder(values: &[f64], rungs: usize) -> Vec<f64> {
    let (mut signal, mut features) = (values.to_vec(), Vec::new());
    for rung in 0..rungs {
        let lag = if rung == 0 { 1 } else { 2 };
        let combined = |signal: &[f64], how: fn(f64, f64) -> f64| -> Vec<f64> {
            signal
                .windows(lag + 1)
                .map(|run| how(run[lag], run[0]))
                .collect()
        };
        let slopes = combined(&signal, |new, old| new - old);
        for differences in [&slopes, &combined(&slopes, |new, old| new - old)] {
            features.push(mean(differences.iter().map(|value| value.abs())).log2());
            features.push(mean(
                differences
                    .iter()
                    .map(|&value| f64::from(value > 0.0) - f64::from(value < 0.0)),
            ));
        }
        signal = combined(&signal, f64::midpoint)
            .into_iter()
            .step_by(lag)
            .collect();
    }
    features
}

pub fn shape(values: &[f64], points: usize) -> Vec<f64> {
    (0..points)
        .map(|point| mean(values[part(point, points, values.len())].iter().copied()))
        .collect()
}

fn standardised(values: &[f64]) -> Vec<f64> {
    let level = mean(values.iter().copied());
    let sd = mean(values.iter().map(|value| (value - level).powi(2))).sqrt();
    values.iter().map(|value| (value - level) / sd).collect()
}

pub fn correlation(one: &[f64], other: &[f64]) -> f64 {
    mean(
        standardised(one)
            .iter()
            .zip(standardised(other))
            .map(|(a, b)| a * b),
    )
}

pub fn moments(values: &[f64]) -> Vec<f64> {
    let moment = |power: i32| mean(standardised(values).iter().map(|value| value.powi(power)));
    vec![moment(3), moment(4).log2()]
}
