//! WAV files.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use hound::{SampleFormat, WavReader};

use super::heading::{Heading, positional_name};
use super::layout::NoNumbers;
use super::limits::{MAX_CELLS, MAX_MAGNITUDE};
use super::rate::Rate;
use super::recording::{Form, Recording};
use super::text;

/// Whatever a file's depth, its values are in the counts of a 16-bit one.
const FULL_SCALE: f64 = 32_768.0;

pub fn read(path: &Path) -> Result<Recording> {
    let (file, bytes) = (text::name(path), text::bytes(path)?);
    let unreadable = |error| {
        anyhow!(
            "{file} cannot be read as WAV ({error}); save it again as PCM, as with `ffmpeg -i FILE take.wav`"
        )
    };
    let reader = WavReader::new(&bytes[..]).map_err(unreadable)?;
    let spec = reader.spec();
    ensure!(
        reader.len() as usize <= MAX_CELLS,
        "{file} is over the limit of {MAX_CELLS} samples; use a part of it"
    );
    let samples: Result<Vec<f64>, _> = match spec.sample_format {
        SampleFormat::Float => reader
            .into_samples()
            .map(|sample| sample.map(|value: f32| f64::from(value) * FULL_SCALE))
            .collect(),
        SampleFormat::Int => {
            let step = 2.0 * FULL_SCALE / f64::from(spec.bits_per_sample).exp2();
            reader
                .into_samples()
                .map(|sample| sample.map(|value: i32| f64::from(value) * step))
                .collect()
        }
    };
    let (samples, count) = (samples.map_err(unreadable)?, usize::from(spec.channels));
    ensure!(
        samples.len() >= count,
        NoNumbers(format!("{file} has no samples; record it again"))
    );
    ensure!(
        samples.iter().all(|value| value.abs() <= MAX_MAGNITUDE),
        "{file} has samples that are not finite; record it again"
    );
    let channels = (0..count).map(|channel| {
        samples
            .chunks_exact(count)
            .map(|row| row[channel])
            .collect()
    });
    let heading = Heading {
        file,
        names: (0..count).map(positional_name).collect(),
        ..Heading::default()
    };
    Ok(Recording::plain(
        Form::Sound,
        heading,
        channels.collect(),
        Rate::known(spec.sample_rate.into()),
    ))
}
