//! What a board says of its features, and whether it takes others.

use anyhow::{Context, Result, bail, ensure};
use mfld::Number;
use mfld::field::wire::{Request, Status};
use mfld::field::{Listening, Timing, WindowShape};

use super::link::Link;
use crate::boards::capacity::{Capacity, listed};
use crate::error::{Parameter, Problem};

/// More than a board of the most channels sends.
const MAX_BYTES: usize = 1024;

pub struct Features {
    pub window: WindowShape,
    /// None if its firmware takes only its own features.
    capacity: Option<Capacity>,
    /// The words of its [`Listening`].
    listening: Vec<u32>,
}

impl Features {
    pub fn ask(link: &mut Link, status: &Status) -> Result<Self> {
        ensure!(
            status.channels > 0,
            "the board takes plain rows, and no recordings"
        );
        let bytes = link.fetch(MAX_BYTES, |offset| Request::Listening { offset })?;
        let listening = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let window = WindowShape::new(status.channels as usize, status.rows as usize);
        let Listening { timing, thresholds } = Listening::of(&listening);
        ensure!(
            timing.is_none_or(Timing::is_sound) && [0, window.channels].contains(&thresholds.len()),
            "the board's model has a malformed stream"
        );
        let capacity = |room| Capacity {
            centers: 0,
            room,
            classes: status.max_classes as usize,
            examples: status.max_examples as usize,
        };
        Ok(Self {
            window: window
                .with_code(status.features)
                .context("the board has features that this release does not know; update mfld")?,
            capacity: status.room.map(capacity),
            listening,
        })
    }

    pub fn listening(&self) -> Listening<'_> {
        Listening::of(&self.listening)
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
                Problem::new(
                    "its features are sized for other windows than the board's firmware has"
                )
                .advise_with("train it with", Parameter::Window.is(self.window.rows))
            ),
            None => bail!(
                Problem::new(format!(
                    "it has the features {names}, and the board's firmware takes only its own"
                ))
                .advise_with(
                    "train it with",
                    Parameter::Features.is(listed(self.window.families()))
                )
            ),
        }
        Ok(())
    }

    /// Refuses a stream that the board is known not to follow.
    pub fn check_stream<N: Number>(&self, timing: Timing) -> Result<()> {
        if let Some(capacity) = self.capacity
            && let Some(excess) = capacity.stream_excess::<N>(self.window, timing)
        {
            bail!(
                Problem::new(format!(
                    "a stream of windows of {} rows does not fit the board",
                    timing.longest
                ))
                .advise_with("train with a shorter", Parameter::Window)
                .advise_with(
                    "serve the board with",
                    Parameter::SignalBytes.is(excess.saturating_add(4 * capacity.room.words))
                )
            );
        }
        Ok(())
    }
}
