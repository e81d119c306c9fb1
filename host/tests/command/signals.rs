//! The choice of features and windows, and events, on made-up signals whose right answers are known.

use std::fs;

use serde_json::{Value, json};

use crate::made_up::Noise;
use crate::support::Folder;

/// Two tones that differ only in the pitch of a faint third, on an `offset`.
fn hum(noise: &mut Noise, class: usize, rows: usize, offset: f64) -> Vec<f64> {
    let pitch = [0.4, 0.55, 0.75][class];
    (0..rows)
        .map(|row| {
            offset
                + (2.1 * row as f64).sin()
                + 0.3 * (pitch * row as f64).sin()
                + 0.3 * noise.next()
        })
        .collect()
}

/// A swing of this many half cycles, between still ends.
fn gesture(noise: &mut Noise, class: usize) -> Vec<f64> {
    let size = 1.0 + 0.1 * noise.next();
    let swing = |row: usize| {
        ((row.saturating_sub(8).min(48) * (2 + 2 * class)) as f64 * std::f64::consts::PI / 48.0)
            .sin()
    };
    (0..80)
        .map(|row| size * swing(row) + 0.01 * noise.next())
        .collect()
}

fn idle(noise: &mut Noise, rows: usize) -> Vec<f64> {
    (0..rows).map(|_| 0.01 * noise.next()).collect()
}

impl Folder {
    /// Writes a file for each of three classes. Its pieces have a blank line after each.
    fn recordings(&self, name: &str, mut pieces: impl FnMut(usize) -> Vec<Vec<f64>>) {
        fs::create_dir(self.path(name)).unwrap();
        for (class, label) in ["a", "b", "c"].into_iter().enumerate() {
            let lines = |piece: &Vec<f64>| {
                piece
                    .iter()
                    .map(|value| format!("{value:.4}\n"))
                    .collect::<String>()
                    + "\n"
            };
            self.write(
                &format!("{name}/{label}.csv"),
                "x\n".to_owned() + &pieces(class).iter().map(lines).collect::<String>(),
            );
        }
    }

    fn log(&self, name: &str, stretches: &[(Vec<f64>, &str)]) {
        let lines = stretches.iter().flat_map(|(values, label)| {
            values
                .iter()
                .map(move |value| format!("{value:.4},{label}\n"))
        });
        self.write(name, "x,label\n".to_owned() + &lines.collect::<String>());
    }

    fn events(&self, line: &str) -> Value {
        let facts = self.json(&format!("eval {line}"));
        json!([
            facts["events_found"],
            facts["events_missed"],
            facts["events_false"]
        ])
    }
}

/// Each class's one recording has an offset of its own, and the test's are another way round.
fn hums() -> Folder {
    let (folder, mut noise) = (Folder::new(), Noise::new(1));
    folder.recordings("hums", |class| {
        vec![hum(&mut noise, class, 6000, class as f64)]
    });
    folder.recordings("later", |class| {
        vec![hum(&mut noise, class, 3000, 2.0 - class as f64)]
    });
    folder
}

#[test]
fn the_window_and_features_hear_pitch_and_not_a_recordings_offset() {
    let folder = hums();
    for number in ["f32", "i16"] {
        let facts = folder.json(&format!("train hums --test later --number {number}"));
        assert!(facts["test_accuracy"].as_f64().unwrap() > 0.95, "{facts}");
        assert!(
            facts["features"]
                .as_array()
                .unwrap()
                .contains(&json!("bands")),
            "{facts}"
        );
    }
    assert!(
        folder.number(
            "train hums --test later --window 256 --features statistics",
            "test_accuracy"
        ) < 0.5
    );
}

#[test]
fn offsets_that_groups_show_to_be_chance_are_left_and_levels_that_are_classes_are_not() {
    let (folder, mut noise) = (Folder::new(), Noise::new(2));
    let mut text = "user,x,label\n".to_owned();
    for (user, class) in (0..6).flat_map(|user| (0..3).map(move |class| (user, class))) {
        let offset = 3.0 * noise.next();
        text.extend(
            hum(&mut noise, class, 1024, offset)
                .iter()
                .map(|value| format!("{user},{value:.3},k{class}\n")),
        );
    }
    folder.write("users.csv", text);
    let facts = folder.json("train users.csv --window 128");
    assert!(
        facts["test_accuracy"].as_f64().unwrap() > 0.9 && facts["features"][0] == "bands",
        "{facts}"
    );

    folder.recordings("postures", |class| {
        vec![hum(&mut noise, 0, 2000, class as f64)]
    });
    assert_eq!(
        folder.number("train postures --window 64", "test_accuracy"),
        1.0
    );
}

#[test]
fn budgets_and_lists_of_features_are_kept_or_refused() {
    let folder = hums();
    let free = folder.json("train hums --window 256 --features all --steps 50");
    assert_eq!(
        free["features"].as_array().unwrap().len(),
        6,
        "one channel has no pairs"
    );
    for (option, key, budget) in [
        ("--ram", "ram_bytes", 700.0),
        ("--flash", "flash_bytes", 17_000.0),
    ] {
        assert!(folder.number("train hums --window 256 --steps 50", key) > budget);
        assert!(
            folder.number(
                &format!("train hums --window 256 --steps 50 {option} {budget}"),
                key
            ) <= budget
        );
        folder.refuses(&format!("train hums --window 256 {option} 100"), option);
    }
    folder.refuses(
        "train hums --window 256 --features bands --ram 1K",
        "bytes of RAM; give --ram",
    );
    folder.refuses(
        "train hums --window 256 --features pairs",
        "2 to 8 channels",
    );
    folder.refuses("train train.csv --features bands", "this is a table");
    folder.run("train hums --window 256 --features bands --steps 50 --out m.mfld");
    folder.refuses(
        "train hums --resume m.mfld --features ladder",
        "keeps its features",
    );
}

#[test]
fn converting_and_resuming_keep_the_features_and_the_stream() {
    let folder = hums();
    folder.run("train hums --window 256 --features bands,ladder,spectrogram,moments --out f.mfld");
    folder.run("convert f.mfld hums --out i.mfld");
    folder.run("train hums --resume i.mfld --steps 20 --out r.mfld");
    let window = |model: &str| folder.json(&format!("inspect {model}"))["window"].take();
    for model in ["i.mfld", "r.mfld"] {
        for key in ["features", "stream"] {
            assert_eq!(window(model)[key], window("f.mfld")[key]);
        }
    }
    let [float, integer] =
        ["f.mfld", "i.mfld"].map(|model| folder.predicted(&format!("{model} later/b.csv"), 3));
    for (float, integer) in float.iter().zip(integer) {
        assert!(
            (float.parse::<f64>().unwrap() - integer.parse::<f64>().unwrap()).abs() < 0.03,
            "{float}, {integer}"
        );
    }
}

#[test]
fn lasting_states_are_found_with_no_idle_class() {
    let (folder, mut noise) = (hums(), Noise::new(3));
    folder.run("train hums --window 256 --keep 1 --out m.mfld");
    let mut stretches = Vec::new();
    for (class, label, pause) in [(0, "a", 700), (2, "c", 0), (1, "b", 900), (1, "b", 300)] {
        stretches.extend([
            (hum(&mut noise, class, 2000, 0.0), label),
            (idle(&mut noise, pause), "idle"),
        ]);
    }
    folder.log("day.csv", &stretches);
    assert_eq!(
        folder.events("m.mfld day.csv --plot day.svg"),
        json!([4, 0, 0])
    );
    assert_eq!(folder.events("m.mfld day.csv --hop 32"), json!([4, 0, 0]));
    assert!(
        String::from_utf8(folder.read("day.svg"))
            .unwrap()
            .contains("<rect")
    );
    let csv = folder.run("predict m.mfld day.csv --events");
    assert!(
        csv.starts_with("start,end,label,probability,strangeness\n0,"),
        "{csv}"
    );
    for (found, start) in folder
        .predicted("m.mfld day.csv --events", 0)
        .iter()
        .zip([0, 2700, 4700, 7600])
    {
        assert!(found.parse::<u32>().unwrap().abs_diff(start) < 128, "{csv}");
    }

    // A stretch under another label is missed, and its event is false.
    stretches[0].1 = "c";
    folder.log("wrong.csv", &stretches);
    assert_eq!(folder.events("m.mfld wrong.csv"), json!([3, 1, 1]));
    folder.run("train train.csv --steps 5 --out table.mfld");
    folder.refuses("predict table.mfld test.csv --events", "trained on a table");
    folder.refuses("eval m.mfld later --hop 9", "labelled log");
}

#[test]
fn gestures_are_found_however_their_examples_were_recorded() {
    let (folder, mut noise) = (Folder::new(), Noise::new(4));
    let mut session = |count: usize, class: &dyn Fn(usize) -> usize| {
        let mut stretches = vec![(idle(&mut noise, 150), "")];
        for index in 0..count {
            let class = class(index);
            stretches.extend([
                (gesture(&mut noise, class), ["a", "b", "c", "d"][class]),
                (idle(&mut noise, 120 + 17 * (index % 7)), ""),
            ]);
        }
        stretches
    };
    folder.log("test.csv", &session(12, &|index| index % 3));
    folder.log("log.csv", &session(60, &|index| index % 3));
    folder.log("more.csv", &session(12, &|index| index % 4));
    folder.log(
        "new.csv",
        &session(12, &|_| 3)
            .into_iter()
            .map(|(values, _)| (values, ""))
            .collect::<Vec<_>>(),
    );
    folder.recordings("marked", |class| {
        session(20, &|_| class)
            .into_iter()
            .skip(1)
            .step_by(2)
            .map(|piece| piece.0)
            .collect()
    });
    folder.recordings("streams", |class| {
        vec![
            session(20, &|_| class)
                .into_iter()
                .flat_map(|piece| piece.0)
                .collect(),
        ]
    });
    for data in ["log.csv", "streams", "marked --number i16"] {
        assert_eq!(
            folder.number(&format!("train {data} --keep 1 --out m.mfld"), "rows"),
            60.0,
            "{data}"
        );
        assert_eq!(
            folder.events("m.mfld test.csv"),
            json!([12, 0, 0]),
            "{data}"
        );
    }
    let taught = folder.run("teach m.mfld new.csv --ignore label --class d --out t.mfld");
    assert!(taught.starts_with("taught 12 examples of d"), "{taught}");
    assert!(folder.events("t.mfld more.csv")[0].as_u64().unwrap() >= 11);
}

#[test]
fn slack_around_the_examples_does_not_join_gestures_that_follow_closely() {
    let (folder, mut noise) = (Folder::new(), Noise::new(11));
    folder.recordings("slack", |class| {
        let take = |take: usize| {
            let [lead, tail] = [7, 11].map(|step| idle(&mut noise, 10 + take * step % 20 * 12));
            [lead, gesture(&mut noise, class), tail].concat()
        };
        (0..20).map(take).collect()
    });
    let mut stretches = vec![(idle(&mut noise, 200), "idle")];
    for turn in 0..12 {
        stretches.push((gesture(&mut noise, turn % 3), ["a", "b", "c"][turn % 3]));
        stretches.push((idle(&mut noise, 80), "idle"));
    }
    folder.log("log.csv", &stretches);
    folder.run("train slack --out m.mfld");
    assert_eq!(folder.events("m.mfld log.csv"), json!([12, 0, 0]));
}

#[test]
fn a_log_is_cut_into_windows_only_if_its_rows_say_little() {
    let (folder, mut noise) = (Folder::new(), Noise::new(5));
    let mut log = |name: &str, pitches: [f64; 2], gap: f64| {
        let stretch = |turn: usize| {
            let row = |row: usize| {
                gap * (turn % 2) as f64
                    + (pitches[turn % 2] * row as f64).sin()
                    + 0.1 * noise.next()
            };
            ((0..800).map(row).collect(), ["a", "b"][turn % 2])
        };
        folder.log(name, &(0..8).map(stretch).collect::<Vec<_>>());
    };
    log("pitch.csv", [0.2, 0.5], 0.0);
    log("level.csv", [0.2, 0.5], 5.0);
    assert_eq!(folder.number("train pitch.csv", "test_accuracy"), 1.0);
    for table in ["pitch.csv --table", "level.csv"] {
        assert_eq!(folder.json(&format!("data {table}"))["layout"], "a table");
    }
}
