//! Models of recordings, which between them have every family of features and every kind of gate.

use std::f64::consts::PI;
use std::fs;

use host::model::ModelFile;
use mfld::field::{Families, Family, Gate, Timing};

use crate::cases::{Case, folder, mfld};

const CLASSES: [(&str, f64); 3] = [("slow", 0.3), ("fast", 0.9), ("buzz", 2.2)];

/// What a model is trained on, and how it is then made to listen.
struct Recipe {
    name: &'static str,
    channels: usize,
    rows: usize,
    /// `None` for all.
    families: Option<&'static str>,
    /// Whether each example is a file, of about `rows` rows.
    has_gestures: bool,
    /// Whether it learns the first class alone, as a detector.
    is_detector: bool,
    /// In place of the timing that training fits, so that every kind is tried.
    timing: Timing,
    threshold: Option<f64>,
}

const fn recipe(name: &'static str, channels: usize, rows: usize) -> Recipe {
    Recipe {
        name,
        channels,
        rows,
        families: None,
        has_gestures: false,
        is_detector: false,
        timing: Timing::states(rows),
        threshold: Some(40.0),
    }
}

const RECIPES: [Recipe; 7] = [
    recipe("sound", 1, 520),
    Recipe {
        families: Some("words"),
        timing: Timing::gestures(1100),
        ..recipe("words", 1, 1100)
    },
    // Shorter than a frame, and than a shape's points.
    Recipe {
        families: Some("bands,ladder,shape,pairs,moments,spectrogram"),
        ..recipe("short", 2, 5)
    },
    Recipe {
        has_gestures: true,
        timing: Timing {
            shortest: 3,
            longest: 60,
            hop: 60,
            tail: 2,
            least: 4,
            ..Timing::gestures(44)
        },
        ..recipe("gestures", 4, 44)
    },
    Recipe {
        families: Some("bands,pairs"),
        timing: Timing {
            gate: Gate::GESTURES_AND_REST,
            ..Timing::gestures(70).with_hop(9)
        },
        ..recipe("resting", 9, 70)
    },
    Recipe {
        families: Some("spectrogram"),
        timing: Timing::gestures(140),
        threshold: None,
        ..recipe("adaptive", 3, 140)
    },
    Recipe {
        families: Some("statistics,bands,moments,pairs"),
        is_detector: true,
        ..recipe("watching", 2, 32)
    },
];

pub fn cases(number: &str) -> Vec<Case> {
    RECIPES.iter().map(|recipe| recipe.train(number)).collect()
}

impl Recipe {
    /// Rows of whole numbers: a lopsided wave of some size and rate, on a level, with a little noise.
    fn wave(&self, rows: usize, size: f64, rate: f64) -> String {
        let row = |row: usize| {
            let reading = |channel: usize| {
                let angle = rate * row as f64 + channel as f64 * (1.0 + rate);
                let noise = 4.0 * ((row * row + 7 * channel + rows) as f64).sin();
                let mut wave = angle.sin() + 0.3 * (2.0 * angle + PI / 3.0).cos();
                // What is steady counts as noise beside a word.
                if self.families == Some("words") {
                    wave *= (row as f64 / 300.0).sin().powi(2);
                }
                let reading = 100.0 * channel as f64 + size * wave + noise;
                (reading as i16).to_string()
            };
            (0..self.channels)
                .map(reading)
                .collect::<Vec<_>>()
                .join(",")
                + "\n"
        };
        (0..rows).map(row).collect()
    }

    /// Bursts of many lengths and sizes between idle stretches, then states that change with no pause,
    /// stillness, the ends of the range, and a movement that the recording cuts short.
    fn stream(&self) -> String {
        let (rows, mut text) = (self.rows, String::new());
        for (turn, eighths) in [8, 6, 1, 10, 4, 19].into_iter().enumerate() {
            text += &self.wave(rows + 9 + turn, 0.0, 0.0);
            text += &self.wave(
                1 + rows * eighths / 8,
                800.0 + 70.0 * turn as f64,
                CLASSES[turn % 3].1,
            );
        }
        for (class, halves) in [(0, 7), (1, 1), (2, 2), (0, 3), (1, 7), (2, 6)] {
            text += &self.wave(rows * halves / 2, 900.0, CLASSES[class].1);
        }
        text += &self.wave(1, 0.0, 0.0).repeat(2 * rows);
        text += &self.wave(2 * rows, 1e7, PI);
        text += &self.wave(2 * rows, 0.0, 0.0);
        text + &self.wave(rows - rows / 8, 900.0, CLASSES[1].1)
    }

    fn train(&self, number: &str) -> Case {
        let name = format!("{}_{number}", self.name);
        let header: Vec<_> = (0..self.channels)
            .map(|channel| format!("axis{channel}"))
            .collect();
        let write = |file: String, rows: String| {
            let path = folder().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, header.join(",") + "\n" + &rows).unwrap();
        };
        for (class, rate) in &CLASSES[..if self.is_detector { 1 } else { CLASSES.len() }] {
            for take in 0..8 {
                let rows = if self.has_gestures {
                    self.rows - 12 + 3 * take
                } else {
                    2 * self.rows + take
                };
                let wave = self.wave(
                    rows,
                    500.0 + 120.0 * take as f64,
                    rate * (0.9 + 0.03 * take as f64),
                );
                write(format!("{name}/{class}/{take}.csv"), wave);
            }
        }
        let stream = self.stream();
        fs::write(
            folder().join(format!("{name}.rows")),
            stream.replace(',', " "),
        )
        .unwrap();
        write(format!("{name}.test.csv"), stream);

        let all: Vec<_> = Families::ALL.iter().map(Family::name).collect();
        let families = self.families.map_or(all.join(","), str::to_owned);
        let window = if self.has_gestures {
            String::new()
        } else {
            format!(" --window {}", self.rows)
        };
        let network = if self.is_detector {
            ""
        } else {
            " --particles 16 --steps 100"
        };
        mfld(&format!(
            "train {name} --test {name} --features {families}{network} --number {number} --out {name}.mfld{window}"
        ));
        let path = folder().join(format!("{name}.mfld"));
        let mut model = ModelFile::open(&path).unwrap();
        let windowing = model.description.windowing.as_mut().unwrap();
        windowing.timing = Some(self.timing);
        windowing.thresholds = self
            .threshold
            .map_or(Vec::new(), |threshold| vec![threshold; self.channels]);
        // Without "none of these", even an odd window's vote shows in an event.
        if self.families.is_none() {
            model.novelty = None;
        }
        fs::write(path, model.to_bytes().unwrap()).unwrap();
        let case = Case::open(&name);
        assert!(case.events.len() >= 3, "{name}: {:?}", case.events);
        if self.is_detector {
            case.checked_as_detector()
        } else {
            case
        }
    }
}
