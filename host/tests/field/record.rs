//! `mfld record`, from a pseudo-terminal that prints rows as a board does.

use std::io::Write;
use std::thread;
use std::time::Duration;

use serialport::{SerialPort, TTYPort};

use crate::folder::Folder;

/// Prints rows that count up, with `heading` before every tenth, and damages every fiftieth.
fn board(heading: &'static str) -> String {
    board_of(heading, ["", ","])
}

/// The same with this text before each of the two cells.
fn board_of(heading: &'static str, [first, second]: [&'static str; 2]) -> String {
    let (mut master, slave) = TTYPort::pair().unwrap();
    let name = slave.name().unwrap();
    thread::spawn(move || {
        let _held_open = slave;
        for row in 0.. {
            let heading = if row % 10 == 0 { heading } else { "" };
            let rest = if row % 50 == 49 {
                String::new()
            } else {
                format!("{second}-{}.5", row % 7)
            };
            // A line that is full has no reader yet.
            while master
                .write_all(format!("{heading}{first}{row}{rest}\r\n").as_bytes())
                .is_err()
            {}
            thread::sleep(Duration::from_millis(2));
        }
    });
    format!("record --port {name} --rows 30 --pause 0.02 --out takes")
}

#[test]
fn examples_are_whole_and_add_up_to_a_folder_that_trains() {
    let (folder, record) = (Folder::new(), board("\"x\",\"tilt, deg\"\r\n"));
    for (class, count) in [("wave", 2), ("wave", 1), ("rest", 3)] {
        folder.run(&format!("{record} --class {class} --count {count}"));
    }
    let text = String::from_utf8(folder.read("takes/wave.csv")).unwrap();
    for example in text
        .strip_prefix("x,\"tilt, deg\",time (s)\n")
        .unwrap()
        .split_terminator("\n\n")
    {
        let counts: Vec<u32> = example
            .lines()
            .map(|row| row.split_once(',').unwrap().0.parse().unwrap())
            .collect();
        assert_eq!(counts, (counts[0]..counts[0] + 30).collect::<Vec<_>>());
    }
    let found = folder.json("data takes");
    assert!(found["examples"] == 6 && found["rows"] == 30, "{found}");

    let unnamed = board("");
    folder.refuses(&format!("{unnamed} --class wave"), "has other channels");
    assert!(folder.read("takes/wave.csv") == text.as_bytes());
    folder.run(&format!("{unnamed} --class other --count 1"));
    assert!(
        folder
            .read("takes/other.csv")
            .starts_with(b"channel 1,channel 2,time (s)\n")
    );
    folder.refuses(&format!("{record} --class ../wave"), "cannot name a file");
}

#[test]
fn the_rate_is_kept_whatever_form_the_lines_have() {
    for cells in [["x:", " y:"], ["", ";"], ["", "\t"]] {
        let (folder, record) = (Folder::new(), board_of("", cells));
        for class in ["wave", "rest"] {
            folder.run(&format!("{record} --class {class} --count 3 --rate 400"));
        }
        folder.run("learn takes --out m.mfld");
        let model = host::model::ModelFile::from_bytes(&folder.read("m.mfld")).unwrap();
        let windowing = model.description.windowing.unwrap();
        assert_eq!(windowing.rate.map(f32::round), Some(400.0));
        let text = String::from_utf8(folder.read("takes/wave.csv")).unwrap();
        assert!(
            text.lines()
                .take(31)
                .all(|line| line.split(',').count() == 3),
            "{text}"
        );
    }
}

#[test]
fn a_silent_port_is_reported() {
    let (_master, slave) = TTYPort::pair().unwrap();
    let line = format!(
        "record --port {} --class a --out takes",
        slave.name().unwrap()
    );
    Folder::new().refuses(&line, "nothing comes from");
}
