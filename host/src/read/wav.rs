//! WAV files, as recorders and loggers write them.
//!
//! The header comes before the sound, so a logger that loses power, or writes to a pipe, leaves a size
//! there that is stale, zero or a placeholder. The size is trusted only if the file agrees with it.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use waveadapter::{SampleFormat, WavError, WavParams, WavReader};

use super::heading::{Heading, positional_name};
use super::layout::NoNumbers;
use super::limits::{MAX_CELLS, MAX_MAGNITUDE};
use super::rate::Rate;
use super::recording::{Form, Recording};
use super::text;

/// Whatever a file's depth, its values are in the counts of a 16-bit one.
const FULL_SCALE: f64 = 32_768.0;
/// How tags begin that editors append without counting them in the header.
const TAGS: [&[u8]; 4] = [b"LIST", b"id3 ", b"ID3", b"TAG"];
/// The format code of plain PCM, whose header does not say where a sample's bits lie.
const PLAIN_PCM: u16 = 1;

pub fn read(path: &Path) -> Result<Recording> {
    let (file, mut bytes) = (text::name(path), text::bytes(path)?);
    let unreadable = |error: WavError| {
        anyhow!(
            "{file} cannot be read as WAV ({error}); save it again as PCM, as with `ffmpeg -i FILE take.wav`"
        )
    };
    let reader = WavReader::new(Cursor::new(&bytes)).map_err(unreadable)?;
    let (header, stated_rows) = (reader.params().clone(), reader.frames());
    let (start, channels) = (header.data_offset as usize, header.channels());
    let rows = match is_size_right(&header, &bytes[start..]) {
        true => stated_rows,
        false => (bytes.len() - start) / header.frame_bytes().max(1),
    };
    ensure!(
        rows > 0,
        NoNumbers(format!("{file} has no samples; record it again"))
    );
    ensure!(
        rows * channels <= MAX_CELLS,
        "{file} is over the limit of {MAX_CELLS} samples; use a part of it"
    );

    // The decoder believes the header, so that is put right first.
    let size = rows * header.frame_bytes();
    bytes[start - 4..start].copy_from_slice(&(size as u32).to_le_bytes());
    if header.fmt.format_code == PLAIN_PCM && header.sample_format() == Some(SampleFormat::I24_4) {
        raise_low_bits(bytes[start..start + size].as_chunks_mut().0);
    }
    let samples = WavReader::new(Cursor::new(&bytes))
        .and_then(|mut reader| reader.read_all_to_float::<f64>())
        .map_err(unreadable)?
        .take_data();
    ensure!(
        (samples.iter()).all(|sample| (sample * FULL_SCALE).abs() <= MAX_MAGNITUDE),
        "{file} has samples that are not finite; record it again"
    );

    let mut heading = Heading {
        file,
        names: (0..channels).map(positional_name).collect(),
        ..Heading::default()
    };
    if rows != stated_rows {
        heading.note(format!(
            "its header gives the wrong size, as when a recording is cut off; read the {rows} rows that the file holds"
        ));
    }
    let channel = |channel: usize| {
        let own = samples[channel..].iter().step_by(channels);
        own.map(|sample| sample * FULL_SCALE).collect()
    };
    let (series, rate) = ((0..channels).map(channel), header.sample_rate() as f64);
    Ok(Recording::plain(
        Form::Sound,
        heading,
        series.collect(),
        Rate::known(rate),
    ))
}

/// Whether the header's size lies within the `body` of the file, and what follows it is no more sound:
/// nothing, metadata, or the one byte that fills a file that was allocated in advance.
fn is_size_right(header: &WavParams, body: &[u8]) -> bool {
    let size = usize::try_from(header.data_length).unwrap_or(usize::MAX);
    let Some(rest) = body.get(size..) else {
        return false;
    };
    // A chunk of an odd size has a byte of padding.
    let rest = rest.get(size % 2..).unwrap_or_default();
    !header.chunks_after.is_empty()
        || TAGS.iter().any(|tag| rest.starts_with(tag))
        || rest.iter().all(|&byte| byte == rest[0])
}

/// 24 bits belong at the top of their 32, but `arecord -f S24_LE` puts them at the bottom. It shows in
/// the lowest byte, which is otherwise 0, and the highest, which then holds at most the sign.
fn raise_low_bits(samples: &mut [[u8; 4]]) {
    let is_top_unused = samples.iter().all(|sample| matches!(sample[3], 0 | 0xFF));
    if is_top_unused && samples.iter().any(|sample| sample[0] != 0) {
        for sample in samples {
            *sample = (u32::from_le_bytes(*sample) << 8).to_le_bytes();
        }
    }
}
