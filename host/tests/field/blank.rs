//! `mfld learn`, which is a blank device's learner on the PC.

use mfld::field::{Plan, Room};

use crate::device::{board, setting};
use crate::folder::Folder;
use crate::support::labels;

#[test]
fn it_gives_the_bytes_of_a_served_board() {
    let (folder, flash) = setting();
    let size = host::boards::Board::named("microbit")
        .unwrap()
        .learner
        .unwrap();
    let room = Room {
        inputs: size.inputs,
        words: size.signal_words,
    };
    let plan = Plan::for_windows(room.blank_window::<i16>(6, size.examples))
        .with_room(room)
        .with_particles(size.particles)
        .with_classes(size.classes)
        .with_examples(size.examples)
        .with_batch(size.batch);
    let device = board::<i16>(plan, &flash, |reply| reply);
    for line in ["teach taught", "train", "pull pulled"] {
        folder.run(&format!("{device} {line}"));
    }
    folder.run("learn taught --board microbit --out learned");
    assert!(folder.read("learned") == folder.read("pulled"));

    let facts = folder.json("learn taught --out roomy");
    assert!(
        facts["examples"] == 24 && facts["inputs"].as_u64() > Some(78),
        "{facts}"
    );
    assert_eq!(
        labels(&folder.run("predict roomy new/wave.csv")),
        ["wave"; 3]
    );
}

/// Rows of two columns, whose `level` is their sum, and whose `state` is the sign of the first.
fn write_table(folder: &Folder, name: &str, rows: std::ops::Range<i32>, offset: f64) {
    let row = |row: i32| {
        let (a, b) = (
            f64::from(row * row).sin(),
            f64::from(7 * row * row).cos() + offset,
        );
        let state = if a > 0.0 { "up" } else { "down" };
        format!("{a:.3},{b:.3},{:.3},{state}\n", a + b)
    };
    folder.write(
        name,
        "a,b,level,state\n".to_owned() + &String::from_iter(rows.map(row)),
    );
}

#[test]
fn it_learns_each_task_and_scores_it_as_eval_does() {
    let folder = Folder::new();
    write_table(&folder, "taught.csv", 1..61, 0.0);
    write_table(&folder, "test.csv", 100..200, 0.0);
    for number in ["f32", "i16"] {
        for (options, key) in [
            ("--ignore level", "accuracy"),
            ("--label level --ignore state", "r2"),
        ] {
            let facts = folder.json(&format!(
                "learn taught.csv --test test.csv --number {number} --particles 16 --out m {options}"
            ));
            let score = &facts[format!("test_{key}")];
            assert!(score.as_f64() > Some(0.9), "{facts}");
            assert_eq!(*score, folder.json("eval m test.csv")[key]);
        }
    }

    let normal = String::from_utf8(folder.read("test.csv"))
        .unwrap()
        .replace("down", "up");
    folder.write("normal.csv", normal);
    write_table(&folder, "far.csv", 1..4, 9.0);
    let facts = folder.json("learn normal.csv --ignore level --out m");
    assert!(
        facts["task"] == "anomaly" && facts["particles"] == 0,
        "{facts}"
    );
    assert_eq!(labels(&folder.run("predict m far.csv")), [""; 3]);
    assert_eq!(labels(&folder.run("predict m normal.csv"))[50], "up");
}

#[test]
fn what_a_blank_device_cannot_learn_is_refused() {
    let folder = Folder::new();
    write_table(&folder, "taught.csv", 1..21, 0.0);
    let few = String::from_utf8(folder.read("taught.csv"))
        .unwrap()
        .replace("down", "up");
    folder.write("few.csv", few);
    for (line, words) in [
        ("few.csv", "once it has seen 32 examples"),
        ("few.csv --particles 8", "leave out --particles"),
        ("taught.csv --task anomaly", "has one class"),
        ("taught.csv --examples 1", "--examples 2"),
        ("taught.csv --board mps2-an386", "serves no learner"),
    ] {
        folder.refuses(&format!("learn {line} --ignore level --out m"), words);
    }
}
