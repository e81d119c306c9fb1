//! The families of features. A new one is a file here, and a line at the end of the table.
//!
//! A family's file has `features`, `words_for` and `input`, which give its sizes and names, and `code`.
//! Its state is zeros at the start of a window.

use core::ops::BitOr;

use super::Input;
use super::block::{Block, Size};
use super::frames::Spectrum;
use crate::kernels::Number;
use crate::math::divide;

pub use statistics::Feature;
pub use words::EDGES as MEL_EDGES;

/// Takes some rows, or ends a window. It gets the family's state and its features.
pub type Step<N> = fn(&Block<'_, N>, &mut [u32], &mut [N]);

/// Takes a frame's spectrum into the family's state.
pub type Hear<N> = fn(&Spectrum<'_, N>, &mut [u32]);

/// A family's functions. Only a window that has the family mentions them, so no other image links them.
pub struct Code<N: Number> {
    pub add: Option<Step<N>>,
    pub hear: Option<Hear<N>>,
    pub finish: Option<Step<N>>,
}

macro_rules! families {
    ($($variant:ident $constant:ident $module:ident: $doc:literal)*) => {
        $(mod $module;)*

        /// A kind of feature. A window gives them in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Family {
            $(#[doc = $doc] $variant,)*
        }

        impl Families {
            $(#[doc = $doc] pub const $constant: Self = Self::NONE.with(Family::$variant);)*

            #[inline(always)]
            pub(super) const fn features(self, size: Size) -> u64 {
                0 $(+ if self.has(Family::$variant) { $module::features(size) as u64 } else { 0 })*
            }

            /// The words of their states.
            #[inline(always)]
            pub(super) const fn words<N: Number>(self, size: Size) -> u64 {
                0 $(+ if self.has(Family::$variant) { $module::words_for::<N>(size) } else { 0 })*
            }

            /// Whether any of them takes spectra.
            #[inline(always)]
            pub(super) const fn hears<N: Number>(self) -> bool {
                false $(|| (self.has(Family::$variant) && const { $module::code::<N>().hear.is_some() }))*
            }

            /// Hands each one's code, words and features to `each`.
            #[inline(always)]
            pub(super) fn parts<N: Number, T>(
                self,
                size: Size,
                each: fn(&'static Code<N>, u64, usize) -> T,
            ) -> [Option<T>; Family::ALL.len()] {
                [$(if self.has(Family::$variant) {
                    let code = &const { $module::code() };
                    Some(each(code, $module::words_for::<N>(size), $module::features(size)))
                } else {
                    None
                }),*]
            }
        }

        impl Family {
            /// Every family.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, as `mfld train --features` takes it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($module),)*
                }
            }

            pub(super) fn input(self, size: Size, index: usize) -> Input {
                match self {
                    $(Self::$variant => $module::input(size, index),)*
                }
            }
        }
    };
}

families! {
    Statistics STATISTICS statistics: "Level, spread and roughness, of the whole window and of each quarter."
    Bands BANDS bands: "The loudness of each band of frequencies."
    Spectrogram SPECTROGRAM spectrogram: "Fewer bands, in stretches of time, with the loudness taken out."
    Ladder LADDER ladder: "The size and sign of slopes and bends, at lags that double."
    Shape SHAPE shape: "The window, resampled to a few points."
    Pairs PAIRS pairs: "The correlation of each pair of channels, if there are 2 to 8."
    Moments MOMENTS moments: "Skew and kurtosis."
    Words WORDS words: "A spoken word in the first channel, whatever its pace, its volume and the noise."
}

/// A set of families.
///
/// ```
/// use mfld::field::{Families, Family};
///
/// const SOUND: Families = Families::BANDS.and(Families::SPECTROGRAM);
/// assert!(SOUND.iter().map(Family::name).eq(["bands", "spectrogram"]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Families(u16);

impl Families {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Every family that suits any signal, which is all but [`WORDS`](Self::WORDS).
    pub const ALL: Self = Self(((1 << Family::ALL.len()) - 1) & !Self::WORDS.0);
    /// A good set for a learner with no factory model, and no room for [`ALL`](Self::ALL).
    pub const GENERAL: Self = Self::STATISTICS.and(Self::BANDS).and(Self::PAIRS);

    /// The set with a bit for each family, from the lowest up, if this release knows them all.
    pub const fn from_bits(bits: u16) -> Option<Self> {
        if bits >> Family::ALL.len() == 0 {
            Some(Self(bits))
        } else {
            None
        }
    }

    /// The inverse of [`from_bits`](Self::from_bits).
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// These and one more.
    pub const fn with(self, family: Family) -> Self {
        Self(self.0 | 1 << family as u16)
    }

    /// These and the `others`.
    pub const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// Those that are among the `others` too.
    pub const fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    /// Whether they take the spectra of frames.
    pub const fn have_frames(self) -> bool {
        self.hears::<i16>()
    }

    /// Whether `family` is one of them.
    pub const fn has(self, family: Family) -> bool {
        self.0 >> family as u16 & 1 == 1
    }

    /// Each of them, in order.
    pub fn iter(self) -> impl Iterator<Item = Family> + Clone {
        let all = Family::ALL.iter().copied();
        all.filter(move |&family| self.has(family))
    }
}

impl BitOr for Families {
    type Output = Self;

    fn bitor(self, others: Self) -> Self {
        self.and(others)
    }
}

impl From<Family> for Families {
    fn from(family: Family) -> Self {
        Self::NONE.with(family)
    }
}

/// The channel of a feature, where each has this many, and its place among those.
fn place(index: usize, each: usize) -> (usize, usize) {
    let channel = divide(index as u32, each as u32) as usize;
    (channel, index - channel * each)
}
