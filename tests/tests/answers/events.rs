//! The events that `mfld predict --events` finds, which every stream must find too.

use host::model::ModelFile;
use mfld::NumberKind;

use crate::cases::{Case, mfld};

/// Its first row, its last row and its class, and its probability.
pub type Event = ([u64; 3], f64);

pub fn predicted(name: &str, model: &ModelFile) -> Vec<Event> {
    let printed = mfld(&format!("predict {name}.mfld {name}.test.csv --events"));
    let event = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let class = model.classes().iter().position(|class| class == cells[2]);
        let [start, end] = [0, 1].map(|cell| cells[cell].parse().unwrap());
        (
            [
                start,
                end,
                class.unwrap_or(mfld::field::Event::ANOMALY.into()) as u64,
            ],
            cells[3].parse().unwrap(),
        )
    };
    printed.lines().skip(1).map(event).collect()
}

impl Case {
    /// Checks a driver's lines of `event START END CLASS PROBABILITY`, and gives its other lines.
    pub fn check_events<'a>(&self, printed: &'a str) -> impl Iterator<Item = &'a str> {
        let event = |line: &str| -> Event {
            let words: Vec<&str> = line.split(' ').collect();
            (
                [0, 1, 2].map(|word| words[word].parse().unwrap()),
                words[3].parse().unwrap(),
            )
        };
        let found: Vec<Event> = (printed
            .lines()
            .filter_map(|line| line.strip_prefix("event "))
            .map(event))
        .collect();
        let slack = if self.model.number == NumberKind::F32 {
            2e-5
        } else {
            0.0
        };
        let is_same = |(a, b): (&Event, &Event)| a.0 == b.0 && (a.1 - b.1).abs() <= 6e-7 + slack;
        assert!(
            found.len() == self.events.len() && found.iter().zip(&self.events).all(is_same),
            "{}: {found:?} is not {:?}",
            self.name,
            self.events
        );
        printed.lines().filter(|line| !line.starts_with("event "))
    }
}
