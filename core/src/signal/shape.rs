//! The size of a window, and so its features and its memory.

use core::ops::Range;

use super::block::Size;
use super::{Families, Family, Feature, Input, frames};
use crate::error::{Error, Quantity, heed};
use crate::kernels::Number;
use crate::math::{divide, saturated, words};

/// The most readings that [`Window::push`](super::Window::push) sets aside.
pub(super) const MAX_DEFERRED: usize = 64;

/// The size of a window, and the features that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct WindowShape {
    /// Readings in a row, such as 6 for an accelerometer and a gyroscope.
    pub channels: usize,
    /// Rows in a window, or 0 if that is not known yet.
    pub rows: usize,
    families: Families,
    /// It stays when `rows` changes, so that the features keep their number and their meaning.
    scale: u8,
    stride: u8,
}

impl WindowShape {
    /// The most rows in a window.
    pub const MAX_ROWS: usize = 1 << 20;
    /// No number type takes the features of more channels.
    const MAX_CHANNELS: usize = 1 << 14;
    const SCALES: (u8, u8) = (3, 9);
    /// That of 128 rows.
    const USUAL_SCALE: u8 = 7;

    /// Windows of `rows` rows, each of `channels` readings, that give [`Families::STATISTICS`].
    pub const fn new(channels: usize, rows: usize) -> Self {
        Self {
            channels,
            rows,
            families: Families::STATISTICS,
            scale: 0,
            stride: 1,
        }
    }

    /// Windows for spoken words, from a microphone that gives `rate` rows in a second.
    ///
    /// ```
    /// let shape = mfld::field::WindowShape::for_words(48_000);
    /// assert_eq!((shape.features(), shape.stride()), (96, 6));
    /// ```
    pub const fn for_words(rate: u32) -> Self {
        // The bands are laid out for 8 kHz. A rate between two multiples of it had better stay above.
        let stride = rate.saturating_add(2000) / 8000;
        let words = Self::new(1, rate as usize).with_features(Families::WORDS);
        words.with_stride(stride as usize)
    }

    /// The same windows with every family that fits, for a learner that has no factory model to choose some.
    /// It takes at most this many `inputs`, and a window of this many `words`, or else just the statistics.
    ///
    /// ```
    /// use mfld::field::{Families, WindowShape};
    ///
    /// const BARE: WindowShape = WindowShape::new(6, 119);
    /// assert_eq!(BARE.with_all_within::<i16>(400, 2000).families(), Families::ALL);
    /// assert_eq!(BARE.with_all_within::<i16>(150, 2000).families(), Families::GENERAL);
    /// ```
    pub const fn with_all_within<N: Number>(self, inputs: usize, words: usize) -> Self {
        // Those that say most for their size come first.
        let (mut shape, mut rest) = (
            self.with_features(Families::STATISTICS),
            [
                Family::Bands,
                Family::Pairs,
                Family::Moments,
                Family::Ladder,
                Family::Shape,
                Family::Spectrogram,
            ]
            .as_slice(),
        );
        while let [family, later @ ..] = rest {
            let more = shape.with_features(shape.families.with(*family));
            let is_wider = more.features() > shape.features();
            if is_wider && more.features() <= inputs && more.words::<N>() <= words {
                shape = more;
            }
            rest = later;
        }
        shape
    }

    /// The same windows with other features. Frames and lags are sized for its rows, or for 128 if
    /// those are not known.
    pub const fn with_features(self, families: Families) -> Self {
        let (least, most) = Self::SCALES;
        let scale = match self.rows.checked_ilog2() {
            _ if families.bits() == Families::STATISTICS.bits() => 0,
            _ if families.has(Family::Words) => most,
            None => Self::USUAL_SCALE,
            Some(log2) if log2 < least as u32 => least,
            Some(log2) if log2 > most as u32 => most,
            Some(log2) => log2 as u8,
        };
        Self {
            families,
            scale,
            ..self
        }
        .with_stride(self.stride as usize)
    }

    /// The same features, in which each sample of a frame is the mean of `stride` rows, from 1 to 255.
    /// Bands then tell lower pitches apart, for less work. It changes nothing if no family has frames.
    pub const fn with_stride(self, stride: usize) -> Self {
        let stride = match stride {
            _ if stride == 0 || !self.families.have_frames() => 1,
            256.. => u8::MAX,
            _ => stride as u8,
        };
        Self { stride, ..self }
    }

    /// See [`with_stride`](Self::with_stride).
    pub const fn stride(&self) -> usize {
        self.stride as usize
    }

    /// The families of its features.
    pub const fn families(&self) -> Families {
        self.families
    }

    /// Its families and their sizing in one word, as a model file has them. It is 1 for the statistics alone.
    pub const fn code(&self) -> u32 {
        self.families.bits() as u32 | (self.scale as u32) << 16 | (self.stride as u32 - 1) << 24
    }

    /// The same windows with the features of a [`code`](Self::code), if that is one.
    pub const fn with_code(self, code: u32) -> Option<Self> {
        let ([.., scale, skipped], (least, most)) = (code.to_le_bytes(), Self::SCALES);
        let Some(families) = Families::from_bits(code as u16) else {
            return None;
        };
        let least = if families.has(Family::Words) {
            most
        } else {
            least
        };
        let is_sized = code as u16 > 1 && scale >= least && scale <= most;
        let has_stride = skipped == 0 || (skipped < u8::MAX && families.have_frames());
        if code != 1 && !(is_sized && has_stride) {
            return None;
        }
        Some(Self {
            families,
            scale,
            stride: skipped + 1,
            ..self
        })
    }

    pub(super) const fn size(&self) -> Size {
        Size {
            channels: self.channels,
            scale: self.scale,
            stride: self.stride,
        }
    }

    /// The number of its features.
    // Inlined, so that a constant shape leaves no code.
    #[inline(always)]
    pub const fn features(&self) -> usize {
        if self.channels > Self::MAX_CHANNELS {
            return usize::MAX;
        }
        saturated(self.families.features(self.size()))
    }

    /// What each feature is: family after family, and within one, channel after channel.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let size = self.size();
        let families = self
            .families
            .iter()
            .filter(move |_| size.channels <= Self::MAX_CHANNELS);
        families.flat_map(move |family| {
            (0..Families::from(family).features(size) as usize)
                .map(move |index| family.input(size, index))
        })
    }

    /// Each family, and the places of its features.
    #[inline(never)]
    pub fn parts(&self) -> impl Iterator<Item = (Family, Range<usize>)> + Clone + use<> {
        let (size, mut end) = (self.size(), 0);
        self.families.iter().map(move |family| {
            let start = end;
            end += Families::from(family).features(size) as usize;
            (family, start..end)
        })
    }

    /// For a feature that is a reading, the one that says how far its channel swings, if there is one.
    pub(crate) fn swing_of(&self, input: usize) -> Option<usize> {
        let (family, places) = self.parts().find(|(_, places)| input < places.end)?;
        const LEVELS: u32 = {
            let (mut levels, mut index) = (0, 0);
            while index < Feature::ALL.len() {
                levels |= (Feature::ALL[index].is_level as u32) << index;
                index += 1;
            }
            levels
        };
        let (index, each) = (
            (input - places.start) as u32,
            divide(places.len() as u32, self.channels as u32),
        );
        let channel = divide(index, each);
        let is_level = match family {
            Family::Statistics => LEVELS.wrapping_shr(index - channel * each) & 1 == 1,
            family => family == Family::Shape,
        };
        // The statistics come first, and the second of each channel's is its deviation.
        (is_level && self.families.has(Family::Statistics))
            .then_some(channel as usize * Feature::ALL.len() + 1)
    }

    /// Checks the limits of the number type.
    #[inline(always)]
    pub const fn check<N: Number>(&self) -> Result<(), Error> {
        heed!(Quantity::Channels.within(self.channels, 1, N::MAX_INPUTS));
        heed!(Quantity::Inputs.within(self.features(), 1, N::MAX_INPUTS));
        Quantity::Window.within(self.rows, 0, Self::MAX_ROWS)
    }

    /// The memory that a [`Window`](super::Window) needs, however many rows it has. It is `usize::MAX`
    /// if the shape fails [`check`](Self::check).
    #[inline(always)]
    pub const fn words<N: Number>(&self) -> usize {
        // With frames, rows wait where those are transformed.
        let waiting = if self.families.hears::<N>() {
            0
        } else {
            words::<N>(MAX_DEFERRED as u64)
        };
        self.block_words::<N>().saturating_add(waiting as usize)
    }

    /// The part of that which a stream or a server needs, since those hand it rows in blocks.
    #[inline(always)]
    pub const fn block_words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        saturated(
            words::<N>(self.features() as u64)
                + words::<N>(self.channels as u64)
                + self.frame_words::<N>()
                + self.families.words::<N>(self.size()),
        )
    }

    #[inline(always)]
    pub(super) const fn frame_words<N: Number>(&self) -> u64 {
        if self.families.hears::<N>() {
            frames::words_for::<N>(self.size())
        } else {
            0
        }
    }
}
