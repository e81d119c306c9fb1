//! The C library, built by CMake: its examples and its refusals, under QEMU and on this computer.

mod chips;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use end_to_end::{Run, board, digits, mfld, text, workspace};
use firmware::launcher::find_qemu;
use host::dataset::synthetic::write_tutorial;
use mfld::{Arena, Samples, Settings, Shape, Trainer};
use tempfile::TempDir;

/// Each is built for both number types, and prints "passed".
const PROGRAMS: [&str; 5] = ["learner", "stream", "classes", "values", "normal"];

/// A CMake project that has been built.
struct Build {
    folder: PathBuf,
    board: Option<&'static str>,
}

impl Build {
    fn new(source: &str, board: Option<&'static str>) -> Self {
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let folder = scratch
            .join("cmake")
            .join(source)
            .join(board.unwrap_or("host"));
        let mut cmake = Command::new("cmake");
        cmake
            .arg("-S")
            .arg(workspace().join(source))
            .arg("-B")
            .arg(&folder);
        // Cargo has built most of the dependencies there already.
        cmake.arg(format!(
            "-DMFLD_CARGO_DIR={}",
            scratch.parent().unwrap().display()
        ));
        // On this computer, debug assertions check each use of a raw pointer.
        cmake.arg(board.map_or("-DMFLD_PROFILE=dev".to_owned(), |board| {
            format!("-DBOARD={board}")
        }));
        cmake.succeeds();
        // Cargo sets it for tests, and a user's shell does not.
        let mut build = Command::new("cmake");
        build
            .env_remove("LD_LIBRARY_PATH")
            .arg("--build")
            .arg(&folder)
            .succeeds();
        Self { folder, board }
    }

    fn run(&self, program: &str) -> String {
        let mut command = match self.board {
            None => Command::new(self.folder.join(program)),
            Some(name) => {
                let mut qemu = Command::new(find_qemu("qemu-system-arm").unwrap());
                qemu.words("-display none -monitor none -serial null -nic none -semihosting");
                qemu.args(["-M", name, "-kernel", program]);
                qemu
            }
        };
        text(&command.current_dir(&self.folder).succeeds().stdout)
    }

    fn symbols(&self, program: &str) -> String {
        let mut nm = Command::new("arm-none-eabi-nm");
        text(
            &nm.arg("--demangle")
                .arg(self.folder.join(program))
                .succeeds()
                .stdout,
        )
    }
}

fn check_examples(name: &'static str, backend: &str) -> Build {
    let build = Build::new("capi/example", Some(name));
    let model = build.folder.join("circle.mfld");
    _ = fs::remove_file(&model);
    let printed = build.run("train");
    let correct = printed
        .split_once("correct: ")
        .unwrap()
        .1
        .strip_suffix(" of 500\n");
    // Guessing gets 250.
    assert!(correct.unwrap().parse::<u32>().unwrap() >= 400, "{printed}");
    assert!(
        printed.starts_with(&format!("backend: {backend}\n")),
        "{printed}"
    );

    let points = build.folder.join("points.csv");
    fs::write(&points, "0,0\n-450,470\n100,-150\n").unwrap();
    let predicted = text(
        &mfld!()
            .arg("predict")
            .args([model, points])
            .succeeds()
            .stdout,
    );
    let labels: Vec<_> = predicted.lines().skip(1).map(|line| &line[..2]).collect();
    assert_eq!(labels, ["1,", "0,", "1,"]);

    assert_eq!(
        build.run("learn"),
        "fan: fan\npump: pump\ndrill: none of these\n"
    );
    assert_eq!(build.run("listen"), "wave for 52 rows\nshake for 48 rows\n");
    for (program, has_others) in [("learn", false), ("listen", true)] {
        let symbols = build.symbols(program);
        assert!(symbols.contains("families::statistics::"), "{program}");
        for part in [
            "bands",
            "spectrogram",
            "ladder",
            "shape",
            "pairs",
            "moments",
        ] {
            let is_linked = ["add", "hear"]
                .iter()
                .any(|call| symbols.contains(&format!("families::{part}::{call}")));
            assert_eq!(is_linked, has_others, "{program}: {part}");
        }
    }
    build
}

fn check_interface(board: Option<&'static str>) -> Build {
    let build = Build::new("tests/tests/c_library", board);
    assert_eq!(build.run("trainer_i16"), model_from_rust());
    assert!(build.run("trainer_f32").starts_with("4d464c44"));
    for program in PROGRAMS {
        for number in ["i16", "f32"] {
            assert_eq!(build.run(&format!("{program}_{number}")), "passed");
        }
    }
    build
}

/// The run in `trainer.c`, as hexadecimal bytes.
fn model_from_rust() -> String {
    const SHAPE: Shape = Shape::new(2, 20, 3).with_batch(5);
    let readings = [10, 500, 30, 520, 400, 20, 420, 0, 900, 910, 880, 930];
    let samples = Samples::<i16>::new(&readings, &[0, 0, 1, 1, 2, 2], 2).unwrap();
    let settings = Settings::for_rows(6)
        .with_steps(200)
        .with_seed(0x1_2345_6789);
    let mut arena = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
    let mut trainer = Trainer::new(SHAPE, settings, &mut arena).unwrap();
    trainer.fit_scaler(&samples).unwrap();
    while !trainer.is_finished() {
        trainer.step(&samples).unwrap();
    }
    let mut hex = String::new();
    let mut sink = |bytes: &[u8]| {
        hex.extend(bytes.iter().map(|byte| format!("{byte:02x}")));
        Ok(())
    };
    trainer.save(&mut sink).unwrap();
    hex
}

#[test]
fn a_cortex_m4f_trains_and_has_no_path_to_a_panic() {
    check_examples("mps2-an386", board("mps2-an386").f32_backend);
    let build = check_interface(Some("mps2-an386"));
    let typed = |name| ["f32", "i16"].map(|number| format!("{name}_{number}"));
    for program in &Vec::from_iter(PROGRAMS.into_iter().chain(["trainer"]).flat_map(typed)) {
        let symbols = build.symbols(program);
        assert!(symbols.contains(" mfld_status_text\n"));
        // The panic handler calls it, and nothing else in these programs does.
        assert!(!symbols.contains(" abort\n"), "{program}: {symbols}");
    }
    let mut nm = Command::new("arm-none-eabi-nm");
    nm.words("--extern-only --defined-only --just-symbols")
        .arg(build.folder.join("mfld/libmfld_capi.a"));
    let names = text(&nm.succeeds().stdout);
    assert!(
        names.contains("mfld_status_text") && names.lines().all(|name| name.starts_with("mfld_")),
        "{names}"
    );
}

#[test]
#[ignore = "builds the whole library once more"]
fn a_cortex_m0_trains_and_links_no_floating_point() {
    let examples = check_examples("microbit", board("microbit").i16_backend);
    let interface = check_interface(Some("microbit"));
    assert!(interface.symbols("trainer_f32").contains("__aeabi_f"));
    for program in ["train", "learn", "listen"] {
        let symbols = examples.symbols(program);
        assert!(!symbols.contains("__aeabi_f"), "{program}: {symbols}");
    }
}

#[test]
fn this_computer_runs_the_same_programs_and_loads_any_model() {
    let (build, folder) = (check_interface(None), TempDir::new().unwrap());
    write_tutorial(folder.path()).unwrap();
    for (data, options) in [
        (folder.path().join("gestures"), ""),
        (
            folder.path().join("gestures"),
            "--features spectrogram,ladder --window 40",
        ),
        (digits("train"), "--steps 50"),
    ] {
        let mut train = mfld!();
        train.arg("train").arg(data).words(options);
        train
            .arg("--out")
            .arg(build.folder.join("model.mfld"))
            .succeeds();
        assert_eq!(build.run("models"), "passed", "{options}");
    }
}
