//! Boards that serve a learner, taught by `mfld device` through QEMU's pseudo-terminal.

#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use end_to_end::{Run, board, code_blocks, firmware, mfld, text, workspace};
use firmware::launcher::serve::{Args, Firmware, Served};
use firmware::launcher::{Machine, Running};
use host::dataset::synthetic::write_tutorial;
use mfld::field::wire::{Frame, PIECE_BYTES, Request};
use tempfile::TempDir;

const BOARDS: [&str; 3] = ["microbit", "netduinoplus2", "virt"];

fn recordings() -> TempDir {
    let folder = TempDir::new().unwrap();
    write_tutorial(folder.path()).unwrap();
    folder
}

/// Few particles keep the emulated training short.
fn small(name: &str) -> Firmware {
    let (board, args) = (
        board(name),
        Args {
            particles: Some(16),
            ..Args::default()
        },
    );
    let build = if board.has_fpu() {
        Firmware::build::<f32>
    } else {
        Firmware::build::<i16>
    };
    build(board, &args).unwrap()
}

fn switch_on<'a>(firmware: &'a Firmware, flash: Option<&Path>) -> Served<'a> {
    firmware
        .serve(Machine::new(&firmware.image).unwrap(), flash)
        .unwrap()
}

fn device(served: &Served<'_>, folder: &TempDir, line: &str) -> Command {
    let mut command = mfld!();
    command
        .current_dir(folder)
        .args(["device", "--port", &served.port])
        .words(line);
    command
}

fn pulled(served: &Served<'_>, folder: &TempDir) -> Vec<u8> {
    // An unfinished model would not replace a finished one.
    _ = fs::remove_file(folder.path().join("pulled.mfld"));
    device(served, folder, "pull pulled.mfld").succeeds();
    fs::read(folder.path().join("pulled.mfld")).unwrap()
}

/// Noise, a frame without an end, and a push that stops in the middle of a frame.
fn abuse(model: &[u8]) -> Vec<u8> {
    let mut bytes: Vec<u8> = (0..600_u32)
        .map(|index| (index.wrapping_mul(0x9e37_79b9) >> 24) as u8)
        .collect();
    bytes.extend([7; 600]);
    let start = [
        Request::Hello,
        Request::Stage {
            len: model.len() as u32,
        },
    ];
    let pieces = model.chunks(PIECE_BYTES).take(5).map(Request::Push);
    for (id, request) in (1..).zip(start.into_iter().chain(pieces)) {
        let mut frame = Frame::new();
        frame.encode(id, &request).unwrap();
        bytes.extend(frame.bytes());
    }
    bytes.truncate(bytes.len() - 50);
    bytes
}

#[test]
fn a_served_gauge_is_calibrated_as_the_pc_does_it() {
    let folder = TempDir::new().unwrap();
    let rows = |name: &str, count: i32, offset: f64| {
        let row = |row: i32| {
            let (a, b) = (f64::from(row).sin(), f64::from(3 * row).cos());
            format!("{:.3},{a:.3},{b:.3}\n", 5.0 * a * b + offset)
        };
        let rows: String = (0..count).map(row).collect();
        fs::write(folder.path().join(name), "level,a,b\n".to_owned() + &rows).unwrap();
    };
    rows("factory.csv", 200, 0.0);
    rows("field.csv", 6, 2.0);
    let pc = |line: &str| text(&mfld!().current_dir(&folder).words(line).succeeds().stdout);
    for (seed, name) in ["m", "other"].iter().enumerate() {
        pc(&format!(
            "train factory.csv --label level --number i16 --particles 16 --steps 200 --seed {seed} --out {name}"
        ));
    }
    pc("teach m field.csv --out taught");
    let args = Args {
        gauge: Some(folder.path().join("m")),
        ..Args::default()
    };
    let firmware = Firmware::build::<i16>(board("microbit"), &args).unwrap();
    let served = switch_on(&firmware, None);
    let run = |line: &str| text(&device(&served, &folder, line).succeeds().stdout);
    let answers_as = |model: &str| {
        assert_eq!(
            run("predict field.csv --model m"),
            pc(&format!("predict {model} field.csv"))
        );
    };
    run("push m");
    answers_as("m");
    for (line, words) in [
        ("teach field.csv", "--model"),
        ("teach field.csv --model other", "another network"),
    ] {
        let refusal = text(&device(&served, &folder, line).output().unwrap().stderr);
        assert!(refusal.contains(words), "{refusal}");
    }
    run("teach field.csv --model m");
    answers_as("taught");
    assert!(run("info").contains("references  6 of 24"));
    run("pull pulled --model m");
    answers_as("pulled");
    run("reset");
    answers_as("m");
    run("undo");
    answers_as("taught");
    run("erase --yes");
    assert!(run("info").contains("references  0 of 24"));
}

#[test]
fn each_board_learns_and_shrugs_off_a_bad_line() {
    for name in BOARDS {
        let (folder, firmware) = (recordings(), small(name));
        let served = switch_on(&firmware, None);
        let run = |line: &str| text(&device(&served, &folder, line).succeeds().stdout);
        run("teach unseen");
        run("train");
        let answers = run("predict unseen/punch.csv");
        assert_eq!(answers.matches("\npunch,").count(), 4, "{name}: {answers}");
        let answers = run("predict drop.csv");
        assert_eq!(answers.matches("\n,").count(), 2, "{name}: {answers}");

        let model = pulled(&served, &folder);
        run("forget wave");
        assert!(pulled(&served, &folder) != model);
        run("undo");
        File::options()
            .write(true)
            .open(&served.port)
            .unwrap()
            .write_all(&abuse(&model))
            .unwrap();
        assert!(pulled(&served, &folder) == model, "{name}");
        run("erase --yes");
        run("push pulled.mfld");
        assert_eq!(run("predict drop.csv"), answers, "{name}");
    }
}

#[test]
fn a_board_with_the_flash_for_it_goes_back_to_its_factory_model() {
    for (name, number) in [("microbit", "i16"), ("virt", "f32")] {
        let (folder, firmware) = (recordings(), small(name));
        let served = switch_on(&firmware, None);
        let run = |line: &str| text(&device(&served, &folder, line).succeeds().stdout);
        assert!(
            device(&served, &folder, "reset")
                .refusal()
                .contains("has no factory model")
        );
        let train = format!(
            "train gestures --particles 16 --number {number} --steps 50 --out factory.mfld"
        );
        mfld!().current_dir(&folder).words(&train).succeeds();
        run("push factory.mfld");
        let answers = || run("predict unseen/wave.csv") + &run("predict circle.csv");
        let factory = answers();
        run("forget wave");
        run("teach circle.csv");
        let taught = pulled(&served, &folder);
        assert_ne!(answers(), factory, "{name}");
        // A learner's own model is no factory's.
        run("push pulled.mfld");
        run("reset");
        assert_eq!(answers(), factory, "{name}");
        run("undo");
        assert!(pulled(&served, &folder) == taught, "{name}");
        run("erase --yes");
        run("reset");
        assert_eq!(answers(), factory, "{name}");
    }
}

#[test]
fn a_board_whose_checkpoints_are_in_ram_is_not_said_to_have_saved() {
    let (folder, firmware) = (recordings(), small("netduinoplus2"));
    let served = switch_on(&firmware, None);
    device(&served, &folder, "teach circle.csv").succeeds();
    let said = text(&device(&served, &folder, "train").succeeds().stdout);
    assert!(said.contains("in RAM") && !said.contains("saved"), "{said}");
    assert!(
        device(&served, &folder, "reset")
            .refusal()
            .contains("no flash for a factory model")
    );
}

#[test]
fn the_pc_teaches_the_bytes_and_gives_the_answers_that_a_micro_bit_does() {
    let (folder, firmware) = (recordings(), small("microbit"));
    let served = switch_on(&firmware, None);
    let on_pc = |line: &str| text(&mfld!().current_dir(&folder).words(line).succeeds().stdout);
    let on_board = |line: &str| text(&device(&served, &folder, line).succeeds().stdout);
    on_pc("train gestures --particles 16 --number i16 --steps 500 --out factory.mfld");
    on_board("push factory.mfld");
    assert_eq!(
        on_board("predict circle.csv"),
        on_pc("predict factory.mfld circle.csv")
    );

    assert_eq!(
        on_board("predict unseen/punch.csv --events"),
        on_pc("predict factory.mfld unseen/punch.csv --events")
    );

    on_board("teach circle.csv");
    on_board("train");
    on_pc("teach factory.mfld circle.csv --out taught.mfld");
    assert!(pulled(&served, &folder) == fs::read(folder.path().join("taught.mfld")).unwrap());
    for file in ["circle.csv", "drop.csv", "unseen/punch.csv"] {
        assert_eq!(
            on_board(&format!("predict {file}")),
            on_pc(&format!("predict taught.mfld {file}"))
        );
    }
}

/// The first bytes of both of `virt`'s slots. One changes as a save begins, and again as it ends.
fn seals(flash: &Path) -> [[u8; 20]; 2] {
    let file = File::open(flash).unwrap();
    [0, 256 * 1024].map(|offset| {
        let mut seal = [0; 20];
        file.read_exact_at(&mut seal, offset).unwrap();
        seal
    })
}

#[test]
fn killing_qemu_twenty_times_in_training_ends_in_the_same_bytes() {
    let (folder, firmware) = (recordings(), small("virt"));
    let (unbroken, broken) = (
        folder.path().join("unbroken"),
        folder.path().join("bro,ken"),
    );
    let served = switch_on(&firmware, Some(&unbroken));
    device(&served, &folder, "teach unseen").succeeds();
    let taught = fs::read(&unbroken).unwrap();
    fs::write(&broken, &taught).unwrap();
    device(&served, &folder, "train").succeeds();
    let expected = pulled(&served, &folder);

    let (mut torn, mut kills, mut resumed) = (0, 0, 0);
    for life in 0.. {
        if kills == 20 {
            break;
        }
        let served = switch_on(&firmware, Some(&broken));
        // Fitting the scaler starts again in each life, so some lives are let past that.
        let every = if life % 6 == 2 { 30 } else { 2 };
        let mut last = seals(&broken);
        let mut train = device(&served, &folder, &format!("train --save-every {every}"));
        let mut train = Running(train.stderr(Stdio::null()).spawn().unwrap());
        for _ in 0..1 + life % 3 {
            while seals(&broken) == last && train.0.try_wait().unwrap().is_none() {
                sleep(Duration::from_millis(1));
            }
            last = seals(&broken);
        }
        sleep(Duration::from_millis(life % 7));
        if train.0.try_wait().unwrap().is_some() {
            // A run is too short for all the kills, so it is checked and begun again.
            assert!(pulled(&served, &folder) == expected);
            drop(served);
            fs::write(&broken, &taught).unwrap();
            resumed += 1;
            continue;
        }
        drop(served);
        kills += usize::from(!train.0.wait().unwrap().success());
        torn += usize::from(seals(&broken).iter().any(|seal| !seal.starts_with(b"MFCK")));
    }

    println!("{torn} of the kills fell within a save, and {resumed} runs ended between them");
    assert!(torn > 0);
    let served = switch_on(&firmware, Some(&broken));
    device(&served, &folder, "train").succeeds();
    assert!(pulled(&served, &folder) == expected);
}

#[test]
fn no_call_is_a_tenth_past_its_documented_ceiling() {
    let page = fs::read_to_string(workspace().join("docs/field.md")).unwrap();
    let (_, section) = page.split_once("## The cost of a call").unwrap();
    let figures = |row: &str| -> Vec<u64> {
        row.split('|')
            .filter_map(|cell| cell.trim().replace(',', "").parse().ok())
            .collect()
    };
    for name in BOARDS {
        let measured = text(&firmware!(name).words("serve --measure").succeeds().stdout);
        let documented = section
            .lines()
            .find(|line| line.starts_with(&format!("| {name} |")))
            .unwrap();
        assert_eq!(
            (figures(&measured).len(), figures(documented).len()),
            (9, 9)
        );
        let mut pairs = figures(&measured).into_iter().zip(figures(documented));
        assert!(
            pairs.all(|(now, then)| now <= then + then.div_ceil(10)),
            "docs/field.md says\n{documented}\nbut the board gives\n{measured}"
        );
    }
}

#[test]
fn what_cannot_be_served_is_named() {
    let folder = recordings();
    for (name, options, words) in [
        ("mps2-an386", "", "--board microbit"),
        ("microbit", "--flash flash.bin", "--board virt"),
        ("microbit", "--examples 100", "fewer --examples"),
        ("virt", "--channels 49", "from 1 to 48"),
        ("virt", "--flash drop.csv", "not a board's flash"),
    ] {
        let refusal = firmware!(name)
            .current_dir(&folder)
            .arg("serve")
            .words(options)
            .refusal();
        assert!(refusal.contains(words), "{refusal}");
    }
}

/// Runs every command of the tutorial. Its output must be as shown, where `…` ends a line early.
#[test]
fn the_tutorial_is_true() {
    assert_eq!(follow_tutorial("docs/tutorial.md"), 1);
}

#[test]
fn the_tutorial_of_a_blank_board_is_true() {
    assert_eq!(follow_tutorial("docs/tutorial-blank.md"), 1);
}

#[test]
fn the_tutorial_of_streams_is_true() {
    assert_eq!(follow_tutorial("docs/tutorial-streams.md"), 0);
}

/// Returns the number of boards that it started. With `MFLD_BLESS` set, it writes what is printed into the page.
fn follow_tutorial(page: &str) -> usize {
    const SHOWN_PORT: &str = "/dev/pts/5";
    let script = format!(
        "\n{}",
        code_blocks(&workspace().join(page), "console").concat()
    );
    let scratch = TempDir::new().unwrap();
    let (mut folder, mut port, mut boards) = (scratch.path().to_owned(), String::new(), Vec::new());
    let (old, mut new) = (
        fs::read_to_string(workspace().join(page)).unwrap(),
        String::new(),
    );
    let (mut rest, mut differences) = (&old[..], String::new());
    for step in script.split("\n$ ").skip(1) {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let mut printed = String::new();
        if let Some(name) = line.strip_prefix("cargo run -p benches --example field_gestures -- ") {
            write_tutorial(&folder.join(name)).unwrap();
        } else if let Some(name) = line.strip_prefix("cd ") {
            folder.push(name);
        } else if let Some(options) = line.strip_prefix("cargo run -p firmware -- ") {
            let mut board = Running(
                firmware!()
                    .words(options)
                    .stdout(Stdio::piped())
                    .spawn()
                    .unwrap(),
            );
            port = BufReader::new(board.0.stdout.as_mut().unwrap())
                .lines()
                .next()
                .unwrap()
                .unwrap();
            printed = SHOWN_PORT.to_owned();
            boards.push(board);
        } else {
            let words = line
                .strip_prefix("mfld ")
                .unwrap()
                .replace(SHOWN_PORT, &port);
            printed = text(&mfld!().current_dir(&folder).words(&words).succeeds().stdout);
        }
        let is_same = |(printed, shown): (&str, &str)| {
            shown
                .strip_suffix('…')
                .map_or(printed == shown, |start| printed.starts_with(start))
        };
        // A line that still agrees keeps its `…`.
        let mut shown = shown.lines();
        let lines = printed.lines().map(|new| match shown.next() {
            Some(old) if is_same((new, old)) => format!("{old}\n"),
            _ => format!("{new}\n"),
        });
        let (step, found) = (
            format!("$ {}\n", step.trim_end_matches('\n')),
            format!("$ {line}\n{}", String::from_iter(lines)),
        );
        let (before, after) = rest.split_once(&step).unwrap();
        (new, rest) = (new + before + &found, after);
        if found != step {
            differences += &found;
        }
    }
    if std::env::var_os("MFLD_BLESS").is_some() {
        fs::write(workspace().join(page), new + rest).unwrap();
    } else {
        assert!(
            differences.is_empty(),
            "these print otherwise:\n{differences}"
        );
    }
    boards.len()
}
