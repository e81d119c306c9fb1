//! The families of features, as bits.

use mfld::field::{Families, WindowShape};

use mfld::c::{Result, Status};

/// Level, spread and roughness. Families of features are joined with |, and 0 stands for this one.
pub const MFLD_STATISTICS: u32 = 1;
/// The loudness of each band of frequencies.
pub const MFLD_BANDS: u32 = 2;
/// Fewer bands, in stretches of time, with the loudness taken out.
pub const MFLD_SPECTROGRAM: u32 = 4;
/// The size and sign of slopes and bends, at lags that double.
pub const MFLD_LADDER: u32 = 8;
/// The window, resampled to a few points.
pub const MFLD_SHAPE: u32 = 16;
/// The correlation of each pair of channels, if there are 2 to 8.
pub const MFLD_PAIRS: u32 = 32;
/// Skew and kurtosis.
pub const MFLD_MOMENTS: u32 = 64;
/// A spoken word in the first channel, at 8 kHz. For a multiple of that rate, join MFLD_STRIDE() of it.
pub const MFLD_WORDS: u32 = 128;
/// Every family that suits any signal, for a learner that has no factory model to choose some.
pub const MFLD_ALL: u32 = 127;
/// A good set for one that has no room for those.
pub const MFLD_GENERAL: u32 = MFLD_STATISTICS | MFLD_BANDS | MFLD_PAIRS;

const _: () = {
    const fn is(bits: u32, families: Families) -> bool {
        bits == families.bits() as u32
    }
    assert!(is(MFLD_STATISTICS, Families::STATISTICS) && is(MFLD_BANDS, Families::BANDS));
    assert!(is(MFLD_SPECTROGRAM, Families::SPECTROGRAM) && is(MFLD_LADDER, Families::LADDER));
    assert!(is(MFLD_SHAPE, Families::SHAPE) && is(MFLD_PAIRS, Families::PAIRS));
    assert!(is(MFLD_MOMENTS, Families::MOMENTS) && is(MFLD_GENERAL, Families::GENERAL));
    assert!(is(MFLD_WORDS, Families::WORDS) && is(MFLD_ALL, Families::ALL));
    assert!(
        Families::from_bits(2 * MFLD_WORDS as u16).is_none(),
        "a new family needs a bit here, and its sizes in cbindgen.toml"
    );
};

/// The upper bytes of `families` are those of a [code](WindowShape::code). With no scale there, `rows` give it.
pub fn shape(families: u32, channels: usize, rows: usize) -> Result<WindowShape> {
    let (bare, [.., scale, skipped]) = (WindowShape::new(channels, rows), families.to_le_bytes());
    let shape = match scale {
        0 => Families::from_bits((families as u16).max(MFLD_STATISTICS as u16)).map(|families| {
            bare.with_features(families)
                .with_stride(usize::from(skipped) + 1)
        }),
        _ => bare.with_code(families),
    };
    shape.ok_or(Status::BadShape)
}

/// The inverse of [`shape`], with no more bits than it needs.
pub fn of(window: WindowShape) -> u32 {
    let bits = window.families().bits().into();
    match shape(bits, window.channels, window.rows) {
        Ok(plain) if plain == window => bits,
        _ => window.code(),
    }
}
