//! Made-up gestures, in the form that an Arduino sketch prints, and vibrations, for the tutorials and the tests.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;
use std::fs;
use std::io;
use std::path::Path;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use waveadapter::{SampleFormat, WavSpec};

/// Rows in an example: a second of a common motion sensor.
pub const ROWS: usize = 119;
const HEADER: &str = "aX,aY,aZ,gX,gY,gZ";

/// A burst of sine waves, in g on three channels and in degrees a second on three more.
pub struct Gesture {
    pub name: &'static str,
    cycles: f64,
    amplitudes: [f64; 6],
}

pub const REST: Gesture = Gesture {
    name: "rest",
    cycles: 0.5,
    amplitudes: [0.02, 0.01, 0.02, 1.0, 2.0, 1.0],
};
pub const WAVE: Gesture = Gesture {
    name: "wave",
    cycles: 3.0,
    amplitudes: [0.3, 1.2, 0.2, 60.0, 40.0, 320.0],
};
pub const PUNCH: Gesture = Gesture {
    name: "punch",
    cycles: 1.0,
    amplitudes: [2.6, 0.5, 0.7, 150.0, 110.0, 70.0],
};
pub const CIRCLE: Gesture = Gesture {
    name: "circle",
    cycles: 2.0,
    amplitudes: [0.3, 1.0, 1.1, 90.0, 190.0, 170.0],
};
/// Nothing like the others, and left untaught.
pub const DROP: Gesture = Gesture {
    name: "drop",
    cycles: 11.0,
    amplitudes: [3.0, 3.0, 2.5, 700.0, 800.0, 600.0],
};

impl Gesture {
    /// A CSV file of `examples` performances, each followed by a blank line.
    pub fn recording(&self, examples: usize, seed: u64) -> String {
        let (mut jitter, mut text) = (jitter(seed ^ self.cycles.to_bits()), format!("{HEADER}\n"));
        for _ in 0..examples {
            let (cycles, delay) = (self.cycles * (1.0 + jitter(0.1)), jitter(0.4));
            let amplitudes = self
                .amplitudes
                .map(|amplitude| amplitude * (1.0 + jitter(0.25)));
            for row in 0..ROWS {
                let time = row as f64 / ROWS as f64;
                for (channel, amplitude) in amplitudes.iter().enumerate() {
                    let wave =
                        (PI * time).sin() * (TAU * cycles * time + delay + channel as f64).sin();
                    let gravity = if channel == 2 { 1.0 } else { 0.0 };
                    let value = gravity + amplitude * (wave + jitter(0.15));
                    _ = write!(text, "{value:.3}{}", if channel == 5 { '\n' } else { ',' });
                }
            }
            text.push('\n');
        }
        text
    }
}

/// Writes `gestures/`, `unseen/`, `circle.csv`, `drop.csv` and the streams into `folder`.
pub fn write_tutorial(folder: &Path) -> io::Result<()> {
    for (name, examples, seed) in [("gestures", 12, 1), ("unseen", 4, 2)] {
        fs::create_dir_all(folder.join(name))?;
        for gesture in [REST, WAVE, PUNCH] {
            let path = folder.join(name).join(gesture.name).with_extension("csv");
            fs::write(path, gesture.recording(examples, seed))?;
        }
    }
    fs::write(folder.join("circle.csv"), CIRCLE.recording(10, 3))?;
    fs::write(folder.join("drop.csv"), DROP.recording(2, 4))?;
    write_streams(folder)
}

/// Gestures with pauses before and after each, and perhaps a column of labels.
fn session(gestures: &[&Gesture], has_labels: bool, seed: u64) -> String {
    let (mut jitter, mut text) = (
        jitter(seed),
        format!("{HEADER}{}\n", if has_labels { ",label" } else { "" }),
    );
    let ending = |label: &str| {
        if has_labels {
            format!(",{label}\n")
        } else {
            "\n".to_owned()
        }
    };
    for (turn, gesture) in (0..).zip(gestures.iter().map(Some).chain([None])) {
        for _ in 0..(200.0 + jitter(80.0)) as usize {
            let cells = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0]
                .into_iter()
                .zip([0.004, 0.004, 0.004, 0.3, 0.3, 0.3]);
            let cells: Vec<String> = cells
                .map(|(level, noise)| format!("{:.3}", level + jitter(noise)))
                .collect();
            text += &(cells.join(",") + &ending("idle"));
        }
        if let Some(gesture) = gesture {
            let recording = gesture.recording(1, 100 * seed + turn);
            text.extend(
                recording
                    .lines()
                    .skip(1)
                    .take(ROWS)
                    .map(|row| row.to_owned() + &ending(gesture.name)),
            );
        }
    }
    text
}

/// Writes a motor's vibration at 8 kHz: this many seconds in each state in turn, of which 0 is off.
fn write_motor(path: &Path, states: &[(usize, f64)], seed: u64) -> waveadapter::Result<()> {
    const RATE: f64 = 8000.0;
    let (mut bytes, mut jitter) = (Vec::new(), jitter(seed));
    for &(state, seconds) in states {
        for time in (0..(seconds * RATE) as usize).map(|row| row as f64 / RATE) {
            let (tone, since_knock) =
                (|hertz: f64| (TAU * hertz * time).sin(), time % (1.0 / 87.0));
            let running = 2000.0 * tone(49.0) + 500.0 * tone(588.0) + jitter(900.0);
            let value = match state {
                0 => jitter(20.0),
                1 => running,
                2 => running + 1500.0 * (-900.0 * since_knock).exp() * tone(2700.0),
                _ => running + 600.0 * tone(1176.0),
            };
            bytes.extend((value as i16).to_le_bytes());
        }
    }
    let spec = WavSpec::new(1, RATE as usize, SampleFormat::I16);
    waveadapter::write_wav_file_raw(path, &bytes, spec)
}

fn write_streams(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join("takes"))?;
    for gesture in [&WAVE, &PUNCH] {
        fs::write(
            folder
                .join("takes")
                .join(gesture.name)
                .with_extension("csv"),
            session(&[gesture; 20], false, 5),
        )?;
    }
    fs::write(
        folder.join("session.csv"),
        session(&[&WAVE, &PUNCH, &PUNCH, &CIRCLE, &WAVE], false, 6),
    )?;
    fs::write(
        folder.join("labelled.csv"),
        session(&[&PUNCH, &WAVE].repeat(5), true, 7),
    )?;
    fs::write(folder.join("circles.csv"), session(&[&CIRCLE; 8], false, 8))?;

    fs::create_dir_all(folder.join("motor"))?;
    for (state, name) in (1..).zip(["healthy", "bearing", "gear"]) {
        write_motor(
            &folder.join("motor").join(name).with_extension("wav"),
            &[(state, 4.0)],
            state as u64,
        )
        .map_err(io::Error::other)?;
    }
    write_motor(
        &folder.join("shift.wav"),
        &[(0, 0.5), (1, 2.0), (2, 1.5), (0, 1.0), (3, 1.0)],
        9,
    )
    .map_err(io::Error::other)
}

/// Gives noise of up to any size.
fn jitter(seed: u64) -> impl FnMut(f64) -> f64 {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(seed);
    move |size| size * (f64::from(generator.next_u32()) / f64::from(1_u32 << 31) - 1.0)
}
