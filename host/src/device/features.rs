//! What a board says of its features, and whether it takes others.

use anyhow::{Context, Result, bail, ensure};
use mfld::Number;
use mfld::field::wire::{FEATURES_OFFSET, Request, Status};
use mfld::field::{Listening, Room, Timing, WindowShape};

use super::link::Link;
use crate::boards::capacity::{Capacity, listed};
use crate::error::{Parameter, Problem};

/// More than a board of the most channels sends.
const MAX_BYTES: usize = 1024;

pub struct Features {
    pub window: WindowShape,
    /// None if its firmware takes only its own features.
    capacity: Option<Capacity>,
    /// The words of its [`Listening`]. None if its firmware knows no streams.
    listening: Option<Vec<u32>>,
}

impl Features {
    pub fn ask(link: &mut Link, status: &Status) -> Result<Self> {
        let bytes = link.fetch(MAX_BYTES, |offset| Request::Channels {
            offset: FEATURES_OFFSET + offset,
        })?;
        let words: Vec<u32> = bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect();
        let window = WindowShape::new(status.channels as usize, status.rows as usize);
        let Some((&[code, inputs, words], listening)) = words.split_first_chunk() else {
            return Ok(Self {
                window,
                capacity: None,
                listening: None,
            });
        };
        let Listening { timing, thresholds } = Listening::of(listening);
        ensure!(
            timing.is_none_or(Timing::is_sound) && [0, window.channels].contains(&thresholds.len()),
            "the board's model has a malformed stream"
        );
        let capacity = Capacity {
            centers: 0,
            room: Room {
                inputs: inputs as usize,
                words: words as usize,
            },
            classes: status.max_classes as usize,
            examples: status.max_examples as usize,
        };
        Ok(Self {
            window: window
                .with_code(code)
                .context("the board has features that this release does not know; update mfld")?,
            capacity: (inputs > 0).then_some(capacity),
            listening: Some(listening.to_vec()),
        })
    }

    pub fn listening(&self) -> Listening<'_> {
        Listening::of(self.listening.as_deref().unwrap_or_default())
    }

    /// Refuses a model with such windows, unless the board takes it.
    pub fn check<N: Number>(&self, window: WindowShape) -> Result<()> {
        let names = listed(window.families());
        match self.capacity {
            Some(capacity) => ensure!(
                capacity.holds::<N>(window),
                capacity.settings_for::<N>(window).into_iter().fold(
                    Problem::new(format!("its features, {names}, do not fit the board"))
                        .advise_with(
                            "train it with",
                            Parameter::Features.is(listed(capacity.families_within::<N>(window)))
                        )
                        .advise("serve the board with"),
                    Problem::and
                )
            ),
            None if window.families() == self.window.families() => ensure!(
                window.code() == self.window.code(),
                "its features are sized for other windows than the board's firmware has; train it with --window {}",
                self.window.rows
            ),
            None => bail!(
                "it has the features {names}, and the board's firmware takes only its own; train it with --features {}",
                listed(self.window.families())
            ),
        }
        Ok(())
    }

    /// Refuses a stream that the board is known not to follow.
    pub fn check_stream<N: Number>(&self, timing: Timing) -> Result<()> {
        ensure!(
            self.listening.is_some(),
            "the board's firmware follows no stream; update it, or leave out --events"
        );
        if let Some(capacity) = self.capacity
            && let Some(excess) = capacity.stream_excess::<N>(self.window, timing)
        {
            bail!(
                "a stream of windows of {} rows does not fit the board; train with a shorter --window, or serve the board with --signal-bytes {}",
                timing.longest,
                excess.saturating_add(4 * capacity.room.words)
            );
        }
        Ok(())
    }
}
