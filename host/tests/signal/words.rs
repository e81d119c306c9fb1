//! The family for words, on glides of pitch that stand for them.

use std::f64::consts::TAU;

use mfld::field::{Stream, StreamShape, Timing, Vote, Window, WindowShape};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

#[derive(Clone, Copy)]
struct Take {
    /// The pitch at its start and at its end.
    hertz: [f64; 2],
    seconds: f64,
    size: f64,
    noise: f64,
    rate: u32,
}

const RISING: Take = Take {
    hertz: [400.0, 1600.0],
    seconds: 0.4,
    size: 8000.0,
    noise: 100.0,
    rate: 8000,
};

impl Take {
    /// With this many seconds of `quiet` on each side.
    fn samples(self, quiet: f64) -> Vec<i16> {
        let (rate, mut angle) = (f64::from(self.rate), 0.0);
        let mut generator = Xoshiro128PlusPlus::seed_from_u64(1);
        let sample = |row: u32| {
            let share = (f64::from(row) / rate - quiet) / self.seconds;
            angle += TAU * (self.hertz[0] + share * (self.hertz[1] - self.hertz[0])) / rate;
            let voice = self.size * f64::from((0.0..1.0).contains(&share));
            let noise = f64::from(generator.next_u32() as i32) / f64::from(i32::MAX);
            (voice * (angle.sin() + 0.5 * (2.0 * angle).sin()) + self.noise * noise) as i16
        };
        (0..((self.seconds + 2.0 * quiet) * rate) as u32)
            .map(sample)
            .collect()
    }

    fn features(self) -> Vec<i16> {
        features(self.rate, &self.samples(0.1))
    }
}

fn features(rate: u32, mut samples: &[i16]) -> Vec<i16> {
    let shape = WindowShape::for_words(rate);
    let mut memory = vec![u32::MAX; shape.words::<i16>()];
    let mut window = Window::new(shape, &mut memory).unwrap();
    window.restart(samples.len()).unwrap();
    window.push_rows(&mut samples).unwrap().unwrap().to_vec()
}

#[test]
fn a_word_stays_itself_at_another_volume_pace_rate_and_noise() {
    let usual = RISING.features();
    let distance = |take: Take| -> u32 {
        let pairs = take.features().into_iter().zip(&usual);
        pairs
            .map(|(own, usual)| u32::from(own.abs_diff(*usual)))
            .sum()
    };
    let other = distance(Take {
        hertz: [1600.0, 400.0],
        ..RISING
    });
    for (name, take) in [
        (
            "soft",
            Take {
                size: 800.0,
                noise: 10.0,
                ..RISING
            },
        ),
        (
            "slow",
            Take {
                seconds: 2.5,
                ..RISING
            },
        ),
        (
            "noisy",
            Take {
                noise: 3000.0,
                ..RISING
            },
        ),
        (
            "studio",
            Take {
                rate: 48_000,
                ..RISING
            },
        ),
    ] {
        assert!(
            2 * distance(take) < other,
            "{name}: {} against {other}",
            distance(take)
        );
    }
}

#[test]
fn a_stream_keeps_few_samples_and_gives_the_features_of_the_whole_word() {
    let window = WindowShape::for_words(8000);
    let shape = StreamShape::new(window, 1, Timing::words(window));
    assert!(4 * shape.words::<i16>() < 9 * 1024);
    for noise in [100.0, 3000.0] {
        let samples = Take { noise, ..RISING }.samples(1.0);
        let mut memory = vec![u32::MAX; shape.words::<i16>()];
        let (mut stream, mut cuts) = (Stream::new(shape, &mut memory).unwrap(), Vec::new());
        for &sample in &samples {
            let heard = stream.push(&[sample], |cut| {
                cuts.push((cut.start as usize, cut.rows, cut.features.to_vec()));
                Ok(Vote::NONE)
            });
            assert_eq!(heard, Ok(None));
        }
        let [(start, rows, found)] = &cuts[..] else {
            panic!("{} windows in noise of {noise}", cuts.len());
        };
        assert!(*start < 8000 && (11_200..13_000).contains(&(start + rows)));
        assert_eq!(*found, features(8000, &samples[*start..][..*rows]));
    }
}
