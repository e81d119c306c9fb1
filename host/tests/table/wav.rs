//! The same sound, in each of the ways that recorders and loggers write WAV.

use crate::tree::*;
use crate::*;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;
const WRONG_SIZE: &str = "wrong size";

/// How a file of two channels is written.
#[derive(Clone, Copy)]
struct Wav {
    code: u16,
    bits: u16,
    sample: fn(i16) -> Vec<u8>,
    hertz: u32,
    /// The size in the header, if that is not the sound's.
    stated: Option<u32>,
    /// Chunks before and after the sound, which the header counts, and then bytes that it does not.
    before: &'static [u8],
    after: &'static [u8],
    appended: &'static [u8],
}

const PLAIN: Wav = Wav {
    code: PCM,
    bits: 16,
    sample: |value| value.to_le_bytes().into(),
    hertz: 8000,
    stated: None,
    before: b"",
    after: b"",
    appended: b"",
};

impl Wav {
    fn of_depth(code: u16, bits: u16, sample: fn(i16) -> Vec<u8>) -> Self {
        Self {
            code,
            bits,
            sample,
            ..PLAIN
        }
    }

    fn bytes(self, index: usize) -> Vec<u8> {
        let readings = readings(index, ROWS).concat();
        let sound: Vec<u8> = readings.into_iter().flat_map(self.sample).collect();
        let block = (sound.len() / ROWS) as u16;
        let mut format = [self.code, 2].map(u16::to_le_bytes).concat();
        format.extend(
            [self.hertz, self.hertz * u32::from(block)]
                .map(u32::to_le_bytes)
                .concat(),
        );
        if self.code == EXTENSIBLE {
            format.extend(
                [block, 4 * block, 22, self.bits, 3, 0, PCM]
                    .map(u16::to_le_bytes)
                    .concat(),
            );
            format.extend(b"\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71");
        } else {
            format.extend([block, self.bits].map(u16::to_le_bytes).concat());
        }
        let size = self.stated.unwrap_or(sound.len() as u32);
        let format_size = (format.len() as u32).to_le_bytes();
        let head = [
            b"WAVEfmt ",
            &format_size[..],
            &format,
            self.before,
            b"data",
            &size.to_le_bytes(),
        ]
        .concat();
        let whole = size.saturating_add((head.len() + self.after.len()) as u32);
        [
            b"RIFF",
            &whole.to_le_bytes()[..],
            &head,
            &sound,
            self.after,
            self.appended,
        ]
        .concat()
    }

    fn tree(self) -> Tree {
        Tree::of_takes(|class, index| (format!("{class}/{index}.WAV"), self.bytes(index)))
    }

    /// Whether a note doubts the header's size. Every sample must be read either way.
    #[track_caller]
    fn is_doubted(self) -> bool {
        let set = self.tree().assert_whole("", "");
        assert_eq!(set.rate, Some(self.hertz as f32));
        (set.notes.iter()).any(|note| note.to_string().contains(WRONG_SIZE))
    }
}

fn shifted(value: i16, bits: u32) -> Vec<u8> {
    (i32::from(value) << bits).to_le_bytes().into()
}

#[test]
fn every_depth_gives_the_counts_of_16_bits() {
    for wav in [
        PLAIN,
        Wav::of_depth(PCM, 24, |value| shifted(value, 16)[1..].into()),
        Wav::of_depth(PCM, 32, |value| shifted(value, 16)),
        Wav::of_depth(EXTENSIBLE, 24, |value| shifted(value, 16)),
        Wav::of_depth(PCM, 24, |value| shifted(value, 16)),
        Wav::of_depth(FLOAT, 32, |value| {
            (f32::from(value) / 32768.0).to_le_bytes().into()
        }),
        Wav::of_depth(FLOAT, 64, |value| {
            (f64::from(value) / 32768.0).to_le_bytes().into()
        }),
    ] {
        assert!(!wav.is_doubted());
    }
}

#[test]
fn arecord_keeps_24_bits_at_the_bottom_of_32() {
    let read = |sample| {
        Wav::of_depth(PCM, 24, sample)
            .tree()
            .read("", "")
            .unwrap()
            .examples
    };
    assert_eq!(
        read(|value| shifted(value, 5)),
        read(|value| shifted(value, 5)[..3].into())
    );
}

#[test]
fn a_size_that_is_stale_or_a_placeholder_gives_way_to_the_file() {
    for stated in [0, 32, 1 << 31, u32::MAX].map(Some) {
        assert!(Wav { stated, ..PLAIN }.is_doubted());
        // The power failed in the middle of a row.
        assert!(
            Wav {
                stated,
                appended: b"\x01\x02\x03",
                ..PLAIN
            }
            .is_doubted()
        );
    }
}

#[test]
fn metadata_and_padding_are_no_sound() {
    let odd = b"LIST\x0f\0\0\0INFOICMT\x03\0\0\0ab\0\0";
    for wav in [
        Wav {
            before: odd,
            ..PLAIN
        },
        Wav {
            after: b"guan\x08\0\0\0GUANO|V:",
            ..PLAIN
        },
        Wav {
            appended: odd,
            ..PLAIN
        },
        Wav {
            appended: b"ID3\x04\0\0\0\0\0\0",
            ..PLAIN
        },
        Wav {
            appended: &[0; 400],
            ..PLAIN
        },
        Wav {
            appended: &[0xFF; 400],
            ..PLAIN
        },
    ] {
        assert!(!wav.is_doubted());
    }
}

#[test]
fn a_file_that_cannot_join_the_others_is_named() {
    let tree = PLAIN.tree();
    let adpcm = Wav {
        code: 2,
        bits: 4,
        ..PLAIN
    };
    let infinite = Wav::of_depth(FLOAT, 32, |_| f32::INFINITY.to_le_bytes().into());
    for (bytes, cause) in [
        (
            Wav {
                hertz: 44_100,
                ..PLAIN
            }
            .bytes(0),
            "44100 Hz",
        ),
        (PLAIN.bytes(0)[..30].into(), "cannot be read as WAV"),
        (adpcm.bytes(0), "cannot be read as WAV"),
        (infinite.bytes(0), "not finite"),
    ] {
        tree.write("pour/x.wav", bytes);
        assert_refused(tree.read("", ""), &["x.wav", cause]);
    }
}
