//! What a user may get wrong on a board, and with models of recordings.

use host::dataset::synthetic::{CIRCLE, PUNCH, REST, WAVE};
use mfld::Number;

use crate::device::{PLAN, board, setting};
use crate::folder::Folder;

/// The recording with every value multiplied.
fn times(factor: f64, recording: &str) -> String {
    let cell = |cell: &str| {
        cell.parse::<f64>()
            .map_or(cell.to_owned(), |value| (value * factor).to_string())
    };
    recording
        .lines()
        .map(|line| line.split(',').map(cell).collect::<Vec<_>>().join(",") + "\n")
        .collect()
}

/// The recording with a clock that ticks so much a row.
fn clocked(name: &str, tick: f64, recording: String) -> String {
    let line = |(row, line): (usize, &str)| match (row, line) {
        (0, _) => format!("{name},{line}\n"),
        (_, "") => "\n".to_owned(),
        _ => format!("{},{line}\n", row as f64 * tick),
    };
    recording.lines().enumerate().map(line).collect()
}

fn undo_restores<N: Number>() {
    let (folder, flash) = setting();
    let device = board::<N>(PLAN, &flash, |reply| reply);
    let run = |line: &str| folder.run(&format!("{device} {line}"));
    let state = || {
        run("pull state");
        (run("predict new/wave.csv"), folder.read("state"))
    };
    folder.write("huge.csv", times(1000.0, &WAVE.recording(4, 5)));
    folder.run(&format!(
        "train taught --steps 9 --particles 16 --number {} --out other",
        N::KIND.name()
    ));
    run("teach taught");
    run("train");
    let before = state();
    for act in [
        "teach new/drop.csv --class wave",
        "teach Circle.csv",
        "teach huge.csv --class wave --force",
        "forget punch",
        "push other",
    ] {
        for trains in [false, true] {
            run(act);
            if trains {
                run("train --save-every 100");
            }
            let changed = run("pull changed");
            assert!(
                folder.read(changed.trim().trim_start_matches("saved ")) != before.1,
                "{act}"
            );
            run("undo");
            assert!(state() == before, "{act}");
        }
    }
}

#[test]
fn undo_takes_back_any_act_with_its_training() {
    undo_restores::<f32>();
    undo_restores::<i16>();
}

#[test]
fn a_recording_in_the_wrong_unit_does_not_round_the_examples_away() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |reply| reply);
    folder.run(&format!("{device} teach taught"));
    folder.run(&format!("{device} train"));
    folder.run(&format!("{device} pull before"));
    folder.write("milli.csv", times(1000.0, &CIRCLE.recording(4, 5)));
    folder.refuses(&format!("{device} teach milli.csv"), "check its unit");
    folder.refuses("teach before milli.csv --out after", "check its unit");
    folder.run(&format!("{device} pull after"));
    assert!(folder.read("after") == folder.read("before"));
}

#[test]
fn pull_replaces_neither_a_recording_nor_a_finished_model_by_an_unfinished_one() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |reply| reply);
    folder.run(&format!("{device} teach taught"));
    folder.refuses(&format!("{device} pull Circle.csv"), "would be lost");
    folder.run("train taught --steps 20 --out m");
    let finished = folder.read("m");
    assert_eq!(
        folder.run(&format!("{device} pull m")),
        "saved m.unfinished\n"
    );
    assert!(folder.read("m") == finished);
    assert!(
        folder
            .notes("inspect m.unfinished")
            .contains("is unfinished")
    );
    folder.run("train taught --resume m.unfinished --steps 300 --out m");
    assert!(folder.read("m") != finished && folder.json("inspect m")["finished"] == true);
}

#[test]
fn another_sampling_rate_is_refused_on_the_pc_and_on_a_board() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |reply| reply);
    folder.record("fast", &[PUNCH, WAVE], 6, 1, |text| {
        clocked("millis", 8.0, text)
    });
    folder.record("same", &[PUNCH, WAVE], 2, 2, |text| {
        clocked("Time (s)", 0.0081, text)
    });
    folder.record("slow", &[PUNCH, WAVE], 2, 2, |text| {
        clocked("timestamp", 16.0, text)
    });
    folder.run("train fast --steps 100 --out m");
    folder.run(&format!("{device} teach fast"));
    folder.run(&format!("{device} train"));
    folder.run(&format!("{device} pull pulled"));
    for command in [
        "predict m",
        "predict pulled",
        &format!("{device} predict"),
        &format!("{device} teach"),
    ] {
        folder.refuses(
            &format!("{command} slow/wave.csv"),
            "62.5 Hz, and the model's recordings at 125 Hz",
        );
        folder.run(&format!("{command} same/wave.csv"));
    }
    folder.write(
        "fast/rest.csv",
        clocked("millis", 20.0, REST.recording(6, 1)),
    );
    folder.refuses("train fast", "50 Hz");
}

#[test]
fn a_model_says_that_it_carries_examples_and_ships_without_them() {
    let (folder, _) = setting();
    for line in ["train taught --steps 200 --out m", "inspect m"] {
        assert!(folder.notes(line).contains("24 examples"), "{line}");
    }
    folder.run("strip m --out stripped");
    folder.run("train taught --steps 200 --no-examples --out bare");
    assert!(
        folder.read("bare") == folder.read("stripped")
            && !folder.read("bare").windows(4).any(|tag| tag == b"EXAM")
    );
    assert_eq!(
        folder.run("predict bare new/drop.csv"),
        folder.run("predict m new/drop.csv")
    );
}

#[test]
fn resuming_on_one_new_class_rehearses_the_others() {
    let folder = Folder::new();
    folder.record("old", &[PUNCH, REST, WAVE], 8, 1, |text| text);
    folder.record("more", &[CIRCLE], 20, 1, |text| text);
    folder.record("all", &[CIRCLE, PUNCH, REST, WAVE], 5, 2, |text| text);
    folder.run("train old --steps 500 --out m");
    folder.run("train more --resume m --out m");
    assert_eq!(folder.number("eval m all", "accuracy"), 1.0);
    assert_eq!(folder.json("inspect m")["examples"], 3 * 8 + 16);
}

#[test]
fn a_railed_channel_is_none_of_these() {
    let (folder, _) = setting();
    let rail = |line: &str| {
        line.rsplit_once(',')
            .filter(|_| !line.starts_with('a'))
            .map_or(line.to_owned(), |(rest, _)| format!("{rest},2000"))
    };
    folder.write(
        "railed.csv",
        WAVE.recording(4, 3)
            .lines()
            .map(|line| rail(line) + "\n")
            .collect::<String>(),
    );
    for number in ["f32", "i16"] {
        folder.run(&format!(
            "train taught --steps 300 --number {number} --out m"
        ));
        assert_eq!(
            crate::support::labels(&folder.run("predict m railed.csv")),
            [""; 4]
        );
        folder.run(&format!(
            "train taught --steps 30 --number {number} --keep 1 --out m"
        ));
        assert!(!crate::support::labels(&folder.run("predict m railed.csv")).contains(&""));
    }
}
