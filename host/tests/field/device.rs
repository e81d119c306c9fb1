//! `mfld device`, over a pseudo-terminal to a server in this process.

use std::io::{Read, Write};
use std::thread;

use host::dataset::synthetic::{CIRCLE, DROP, PUNCH, REST, WAVE};
use mfld::Number;
use mfld::field::wire::{Decoder, Frame, Reply};
use mfld::field::{Plan, Task, WindowShape};
use serde_json::json;
use serialport::{SerialPort, TTYPort};

use crate::folder::Folder;
use crate::support::labels;
use crate::wire::{Chip, exchange, server};

pub const PLAN: Plan = Plan::for_windows(WindowShape::new(6, 0))
    .with_particles(16)
    .with_classes(4)
    .with_examples(32)
    .with_steps(400);

/// Starts a board, and gives the start of a command for it. `line` may spoil each reply.
pub fn board<N: Number>(
    plan: Plan<impl Task + Send>,
    flash: &Chip,
    mut line: impl FnMut(Vec<u8>) -> Vec<u8> + Send + 'static,
) -> String {
    let (mut master, slave) = TTYPort::pair().unwrap();
    let (name, flash) = (slave.name().unwrap(), flash.clone());
    thread::spawn(move || {
        let (_held_open, mut server, mut bytes) = (slave, server::<N, _>(plan, &flash), [0; 512]);
        loop {
            let len = master.read(&mut bytes).unwrap_or(0);
            if let reply @ [_, ..] = &exchange(&mut server, &bytes[..len])[..] {
                master.write_all(&line(reply.to_vec())).unwrap();
            }
        }
    });
    format!("device --port {name}")
}

pub fn setting() -> (Folder, Chip) {
    let folder = Folder::new();
    folder.record("taught", &[PUNCH, REST, WAVE], 8, 1, |text| text);
    folder.record("new", &[CIRCLE, DROP, PUNCH, REST, WAVE], 3, 2, |text| text);
    folder.write("Circle.csv", CIRCLE.recording(8, 1));
    (folder, Chip::new(96 * 1024))
}

#[track_caller]
fn assert_answers(folder: &Folder, device: &str, answers: &[(&str, &str)]) {
    for (file, label) in answers {
        let csv = folder.run(&format!("{device} predict new/{file}.csv"));
        let rows = csv.lines().skip(1);
        let nearest: Vec<&str> = rows.map(|row| row.split(',').nth(2).unwrap()).collect();
        let answered = labels(&csv)
            .into_iter()
            .filter(|found| found == label)
            .count();
        // The limit turns a few known examples away, but none may go to another class.
        match *label {
            "" => assert_eq!(answered, 3, "{csv}"),
            _ => assert!(answered >= 2 && nearest == [*label; 3], "{csv}"),
        }
    }
}

/// The quiet class comes first, so an `i16` board's units must give way to the later ones.
fn is_taught_class_by_class<N: Number>() {
    let (folder, flash) = setting();
    let device = board::<N>(PLAN, &flash, |reply| reply);
    for class in ["rest", "wave", "punch"] {
        folder.run(&format!("{device} teach taught/{class}.csv"));
        folder.run(&format!("{device} train"));
    }
    let restarted = board::<N>(PLAN, &flash, |reply| reply);
    assert_answers(
        &folder,
        &restarted,
        &[
            ("rest", "rest"),
            ("wave", "wave"),
            ("punch", "punch"),
            ("drop", ""),
        ],
    );
    folder.run(&format!("{restarted} pull pulled.mfld"));
    assert_eq!(folder.number("eval pulled.mfld taught", "accuracy"), 1.0);
}

#[test]
fn a_board_is_taught_class_by_class_and_a_pc_can_use_its_model() {
    is_taught_class_by_class::<f32>();
    is_taught_class_by_class::<i16>();
}

#[test]
fn a_factory_model_gains_a_class_and_keeps_its_own() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |reply| reply);
    folder.run("train taught --steps 1 --out wide.mfld");
    folder.refuses(
        &format!("{device} push wide.mfld"),
        "--particles 16 --number i16",
    );
    folder.run("train taught --steps 400 --particles 16 --number i16 --out factory.mfld");
    folder.run(&format!("{device} push factory.mfld"));
    folder.run(&format!("{device} pull same.mfld"));
    assert!(folder.read("same.mfld") == folder.read("factory.mfld"));
    assert_answers(&folder, &device, &[("wave", "wave"), ("drop", "")]);

    folder.run(&format!("{device} teach Circle.csv"));
    folder.refuses(&format!("{device} teach new/drop.csv"), "room for 4");
    folder.run(&format!("{device} train"));
    assert_answers(
        &folder,
        &device,
        &[("circle", "Circle"), ("wave", "wave"), ("punch", "punch")],
    );

    let classes = || {
        folder.json(&format!("{device} info"))["classes"]
            .as_array()
            .unwrap()
            .len()
    };
    folder.run(&format!("{device} forget circle"));
    assert_eq!(classes(), 3);
    folder.run(&format!("{device} undo"));
    assert_eq!(classes(), 4);
    folder.run(&format!("{device} erase --yes"));
    assert_eq!(classes(), 0);
}

#[test]
fn info_shows_drift_until_the_next_lesson() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |reply| reply);
    let drifted = || folder.json(&format!("{device} info"))["drifted"].take();
    folder.run(&format!("{device} teach taught"));
    folder.run(&format!("{device} train"));
    folder.write("usual.csv", WAVE.recording(60, 3));
    folder.write("odd.csv", DROP.recording(60, 3));
    folder.run(&format!("{device} predict usual.csv"));
    assert_eq!(drifted(), json!([]));
    folder.run(&format!("{device} predict odd.csv"));
    assert!(
        drifted().as_array().unwrap().contains(&json!("aZ")),
        "{}",
        drifted()
    );
    folder.run(&format!("{device} teach new/wave.csv"));
    assert_eq!(drifted(), json!([]));
}

fn the_pc_teaches_and_answers_as_the_board<N: Number>() {
    let (folder, flash) = (setting().0, Chip::new(192 * 1024));
    let device = board::<N>(PLAN.with_steps(0).with_centers(40), &flash, |reply| reply);
    std::fs::remove_file(folder.path("taught/punch.csv")).unwrap();
    folder.run(&format!(
        "train taught --steps 200 --particles 16 --number {} --out pc",
        N::KIND.name()
    ));
    folder.run(&format!("{device} push pc"));
    for lesson in ["Circle.csv --class round", "new/punch.csv"] {
        for file in ["new/wave.csv", "new/drop.csv"] {
            assert_eq!(
                folder.run(&format!("{device} predict {file}")),
                folder.run(&format!("predict pc {file}"))
            );
        }
        folder.run(&format!("{device} teach {lesson}"));
        folder.run(&format!("{device} train"));
        folder.run(&format!("{device} pull pulled"));
        folder.run(&format!(
            "teach pc {lesson} --classes 4 --examples 32 --batch 16 --centers 40 --out pc"
        ));
        assert!(folder.read("pc") == folder.read("pulled"), "{lesson}");
    }
}

#[test]
fn the_pc_teaches_and_answers_as_a_board_does() {
    the_pc_teaches_and_answers_as_the_board::<f32>();
    the_pc_teaches_and_answers_as_the_board::<i16>();
}

#[test]
fn lost_and_noisy_replies_teach_nothing_twice() {
    let (folder, flash) = setting();
    let mut replies = 0;
    let device = board::<i16>(PLAN, &flash, move |reply| {
        replies += 1;
        if replies % 50 == 1 {
            reply[..4].to_vec()
        } else {
            [b"boot log\r\n", &reply[..]].concat()
        }
    });
    folder.run(&format!("{device} teach Circle.csv --class round"));
    assert_eq!(
        folder.json(&format!("{device} info"))["classes"],
        json!([{ "name": "round", "examples": 8 }])
    );
}

#[test]
fn new_firmware_of_another_shape_keeps_the_old_model_until_it_is_erased() {
    let (folder, flash) = setting();
    folder.run(&format!(
        "{} teach taught",
        board::<i16>(PLAN, &flash, |reply| reply)
    ));
    let device = board::<f32>(PLAN, &flash, |reply| reply);
    folder.refuses(&format!("{device} teach Circle.csv"), "another number type");
    folder.run(&format!("{device} pull rescued.mfld"));
    assert_eq!(
        folder.json("inspect rescued.mfld")["classes"],
        json!(["punch", "rest", "wave"])
    );
    folder.run(&format!("{device} erase --yes"));
    folder.run(&format!("{device} teach Circle.csv"));
}

#[test]
fn mistakes_are_named() {
    let (folder, flash) = setting();
    let device = board::<f32>(PLAN, &flash, |reply| reply);
    folder.refuses("device info", "--port");
    folder.refuses("device --port missing info", "cannot open missing");
    folder.refuses(&format!("{device} train"), "`teach` it first");
    folder.refuses(&format!("{device} undo"), "no such checkpoint");
    folder.refuses(
        &format!("{device} teach taught --ignore gZ"),
        "has 5 channels",
    );
    folder.refuses(
        &format!("{device} teach Circle.csv --class {}", "x".repeat(33)),
        "32 bytes",
    );
    folder.run(&format!("{device} teach Circle.csv"));
    folder.refuses(
        &format!("{device} predict Circle.csv"),
        "nothing has been learned",
    );
}

#[test]
fn a_detector_is_taught_pulled_and_taught_on_by_the_pc() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN.detecting(), &flash, |reply| reply);
    folder.write("wave.csv", WAVE.recording(60, 1));
    folder.run(&format!("{device} teach wave.csv"));
    let answers = [("wave", "normal"), ("punch", ""), ("drop", "")];
    assert_answers(&folder, &device, &answers);

    folder.run(&format!("{device} pull pulled"));
    let facts = folder.json("inspect pulled");
    assert!(
        facts["task"] == "anomaly" && facts["particles"] == 0,
        "{facts}"
    );
    let on_board = folder.run(&format!("{device} predict new/punch.csv"));
    assert_eq!(
        labels(&folder.run("predict pulled new/punch.csv")),
        labels(&on_board)
    );
    folder.run("teach pulled new/wave.csv --class normal --out more");
    folder.run(&format!("{device} push more"));
    assert_answers(&folder, &device, &answers);
}

#[test]
fn a_board_of_another_protocol_is_left_alone() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |bytes| {
        let (mut decoder, mut frame) = (Decoder::new(), Frame::new());
        let id = bytes
            .iter()
            .find_map(|&byte| Some(decoder.push::<Reply>(byte)?.0));
        // The first protocol's status starts with the same bytes.
        frame.encode(id.unwrap(), &Reply::Version(1)).unwrap();
        frame.bytes().to_vec()
    });
    folder.refuses(
        &format!("{device} teach taught"),
        "another version of the protocol",
    );
    assert_eq!(server::<i16, _>(PLAN, &flash).learner().classes(), 0);
}
