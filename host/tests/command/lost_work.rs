//! No command loses a user's file, or what a model knows.

use std::fs;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clap::{Args as _, FromArgMatches};
use host::command::train::{Args, Report};
use host::fit::{Job, with_task};
use host::model::ModelFile;
use host::runtime::watch::Watcher;

use crate::made_up::Noise;
use crate::support::Folder;

/// Ctrl-C, after training has asked this many times.
struct StopAfter(AtomicUsize);

impl Watcher for StopAfter {
    fn should_stop(&self) -> bool {
        self.0
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
            .is_err()
    }
}

/// Runs `train` with files of `folder`, which are marked by `@`. Gives its error, if it has one.
fn stopped(folder: &Folder, line: &str, after: usize) -> Option<String> {
    let words = line.split(' ').map(|word| {
        word.strip_prefix('@')
            .map_or(word.into(), |name| folder.path(name))
    });
    let args = Args::from_arg_matches(
        &Args::augment_args(clap::Command::new("train")).get_matches_from(words),
    )
    .unwrap();
    let resumed = args
        .resume
        .as_ref()
        .map(|path| ModelFile::open(path).unwrap());
    let (input, watcher) = (args.input(resumed).unwrap(), StopAfter(after.into()));
    let local = args.compute.schedule(&watcher, "");
    let error = with_task!(input.task(), T => {
        let job = Job::<f32, T>::prepare(input).unwrap();
        Report::of(&args, &job, &watcher, &mut local.engine()).err()
    });
    error.map(|error| error.to_string())
}

#[test]
fn a_retrain_that_is_stopped_at_any_moment_leaves_the_old_model_and_can_be_finished() {
    let folder = Folder::new();
    folder.table("rows.csv", Noise::new(1).clusters(&[0, 1, 2], 45));
    folder.run("train rows.csv --steps 300 --out m");
    let (old, mut resumable) = (folder.read("m"), 0);
    for options in [
        "--steps 4 --keep 0.9 --class-weight k1=3",
        "--steps 4 --transform whiten",
        "--steps 4 --resume @m",
    ] {
        folder.write("m", &old);
        folder.run(&format!(
            "train rows.csv {} --out unbroken",
            options.replace('@', "")
        ));
        for moment in 0.. {
            let Some(error) = stopped(
                &folder,
                &format!("train @rows.csv {options} --out @m"),
                moment,
            ) else {
                assert!(moment >= 4 && folder.read("m") == folder.read("unbroken"));
                break;
            };
            assert!(folder.read("m") == old, "{options} at {moment}");
            if error.contains("m.unfinished continues it") {
                folder.run("train rows.csv --resume m.unfinished --out resumed");
                assert!(
                    folder.read("resumed") == folder.read("unbroken"),
                    "{options} at {moment}"
                );
                resumable += 1;
            }
        }
    }
    assert!(resumable > 40, "{resumable}");
}

#[test]
fn whatever_takes_an_unfinished_model_says_so_and_other_data_starts_anew() {
    let folder = Folder::new();
    folder.table("rows.csv", Noise::new(1).clusters(&[0, 1], 40));
    folder.table("other.csv", Noise::new(2).clusters(&[0, 1], 40));
    stopped(
        &folder,
        "train @rows.csv --test @other.csv --steps 300 --out @half",
        150,
    )
    .unwrap();
    for line in [
        "predict half rows.csv",
        "eval half rows.csv",
        "inspect half",
        "size half",
        "export half --format c --out half.h",
        "convert half rows.csv --out int",
    ] {
        assert!(folder.notes(line).contains("is unfinished"), "{line}");
    }
    assert!(
        folder
            .notes("train other.csv --resume half --steps 70 --out anew")
            .contains("other data")
    );
    assert_eq!(folder.json("inspect anew")["steps_taken"], 70);
    assert!(!folder.notes("eval anew rows.csv").contains("unfinished"));
    assert!(
        folder
            .run("convert half rows.csv --out anew")
            .contains("anew.unfinished")
    );
}

#[test]
fn resuming_adds_new_classes_and_erases_none() {
    let folder = Folder::new();
    folder.table("two.csv", Noise::new(1).clusters(&[1, 2], 80));
    folder.table("four.csv", Noise::new(2).clusters(&[0, 1, 2, 3], 160));
    folder.table("unseen.csv", Noise::new(3).clusters(&[0, 1, 2, 3], 160));
    for number in ["f32", "i16"] {
        folder.run(&format!("train two.csv --number {number} --out m"));
        let is_k2 = |line| {
            folder
                .predicted(line, 2)
                .iter()
                .map(|class| class == "k2")
                .collect::<Vec<_>>()
        };
        let old = is_k2("m two.csv");
        folder.run("train four.csv --resume m --steps 1 --step-size 1e-6 --out grown");
        assert_eq!(
            folder.json("inspect grown")["classes"],
            serde_json::json!(["k1", "k2", "k0", "k3"])
        );
        assert_eq!(is_k2("grown two.csv"), old);
        folder.run("train four.csv --resume m --out m");
        folder.refuses(
            "train two.csv --resume m --out m",
            "no rows of \"k0\", \"k3\"",
        );
        let report = folder.json("eval m unseen.csv");
        assert!(report["accuracy"].as_f64().unwrap() > 0.98, "{report}");
    }
}

#[test]
fn only_a_file_of_the_kind_being_written_is_replaced() {
    let folder = Folder::with_pets();
    folder.run("train pets.csv --steps 9 --out m");
    let writers = [
        ("model", "train pets.csv --steps 9 --out"),
        ("model", "convert m pets.csv --out"),
        ("model", "teach m pets.csv --out"),
        ("model", "strip m --out"),
        ("plot", "train pets.csv --steps 9 --plot"),
        ("export", "export m --format c --out"),
        ("export", "export m --format rust --out"),
        ("export", "export m --format onnx --out"),
        ("parity", "parity --dim 90 --samples 9 --csv"),
    ];
    folder.write("notes", "z1,z2\nMFLD is what we train with\n");
    for (kind, line) in writers {
        folder.run(&format!("{line} {kind}"));
        folder.run(&format!("{line} {kind}"));
    }
    for (kind, line) in writers {
        for other in ["notes", "test.csv", "model", "plot", "export", "parity"]
            .into_iter()
            .filter(|&other| other != kind)
        {
            folder.refuses(&format!("{line} {other}"), "would be lost");
        }
        folder.write("spare", "junk");
        folder.run(&format!("{line} spare --force"));
    }
}

#[cfg(unix)]
#[test]
fn an_input_is_never_an_output_under_any_name() {
    let folder = Folder::with_pets();
    fs::create_dir(folder.path("moves")).unwrap();
    folder.write(
        "moves/rest.csv",
        host::dataset::synthetic::REST.recording(5, 1),
    );
    folder.write("wave.csv", host::dataset::synthetic::WAVE.recording(5, 1));
    for (target, link) in [
        ("pets.csv", "soft"),
        ("wave.csv", "moves/wave.csv"),
        ("moves", "alias"),
    ] {
        std::os::unix::fs::symlink(folder.path(target), folder.path(link)).unwrap();
    }
    let inputs = || ["pets.csv", "moves/rest.csv", "wave.csv"].map(|name| folder.read(name));
    let before = inputs();
    for option in ["--out", "--plot"] {
        for (data, name) in [
            ("pets.csv", "soft"),
            ("soft", "moves/../pets.csv"),
            ("moves", "alias/rest.csv"),
            ("alias", "wave.csv"),
            ("test.csv --test pets.csv", "soft"),
        ] {
            folder.refuses(
                &format!("train {data} --force {option} {name}"),
                "also used",
            );
        }
        _ = fs::remove_file(folder.path("hard"));
        fs::hard_link(folder.path("pets.csv"), folder.path("hard")).unwrap();
        folder.run(&format!("train pets.csv --steps 9 --force {option} hard"));
    }
    assert!(inputs() == before);
}

#[test]
fn high_effort_that_is_stopped_saves_nothing() {
    let folder = Folder::new();
    folder.table("rows.csv", Noise::new(1).clusters(&[0, 1], 40));
    folder.table("other.csv", Noise::new(2).clusters(&[0, 1], 40));
    let line = "train @rows.csv --test @other.csv --effort high --out @m";
    assert!(
        stopped(&folder, line, 100)
            .unwrap()
            .contains("nothing was saved")
    );
    assert!(!folder.path("m").exists());
}

/// Writes `name`, in which y is a curve of two columns that move together.
fn curve(folder: &Folder, name: &str, seed: u64) {
    let mut noise = Noise::new(seed);
    let row = |_| {
        let (a, b) = (noise.next(), noise.next());
        format!("{a},{},{}\n", a + 0.3 * b, 10.0 * a.sin() + 5.0 * b)
    };
    folder.write(
        name,
        "a,b,y\n".to_owned() + &(0..100).map(row).collect::<String>(),
    );
}

#[test]
fn a_regressor_that_is_stopped_at_any_moment_can_be_finished() {
    let folder = Folder::new();
    curve(&folder, "rows.csv", 1);
    for options in [
        "--steps 3 --keep 0.9",
        "--steps 3 --transform none --seed 5",
    ] {
        folder.run(&format!("train rows.csv {options} --out unbroken"));
        let (line, mut resumable) = (format!("train @rows.csv {options} --out @m"), 0);
        for moment in 0.. {
            _ = fs::remove_file(folder.path("m"));
            let Some(error) = stopped(&folder, &line, moment) else {
                break;
            };
            if error.contains("continues it") {
                assert!(folder.notes("eval m rows.csv").contains("is unfinished"));
                folder.run("train rows.csv --resume m --out m");
                assert!(folder.read("m") == folder.read("unbroken"), "{moment}");
                resumable += 1;
            } else {
                assert!(error.contains("nothing was saved") && !folder.path("m").exists());
            }
        }
        assert!(resumable >= 3, "{options}: {resumable}");
    }
}

#[test]
fn a_resumed_regressor_starts_from_what_it_knew() {
    let folder = Folder::new();
    curve(&folder, "rows.csv", 1);
    curve(&folder, "more.csv", 2);
    curve(&folder, "unseen.csv", 3);
    let r2 = |model: &str| folder.number(&format!("eval {model} unseen.csv"), "r2");
    for options in [
        "--number f32",
        "--number i16",
        "--number i16 --transform none",
    ] {
        folder.run(&format!("train rows.csv {options} --steps 1500 --out m"));
        folder.run("train rows.csv --resume m --steps 1 --step-size 1e-6 --out same");
        assert!((r2("same") - r2("m")).abs() < 0.002, "{options}");
        let report = folder.json("train more.csv --resume m --out better");
        assert!(
            report["test_rmse"].is_null() && r2("better") > 0.9,
            "{report}"
        );
    }
    folder.refuses(
        "train more.csv --resume m --task classify",
        "keeps its task",
    );
}

#[test]
fn exporting_again_keeps_a_file_that_has_been_changed() {
    let folder = Folder::with_pets();
    folder.run("train pets.csv --steps 9 --out m.mfld");
    for (format, file) in [("c", "pets.h"), ("rust", "pets.rs")] {
        let line = format!("export m.mfld --format {format} --out {file}");
        folder.run(&line);
        folder.run(&line);
        let changed = [&folder.read(file)[..], b"// Mine.\n"].concat();
        folder.write(file, &changed);
        folder.refuses(&line, "--force");
        assert!(folder.read(file) == changed);
        folder.run(&format!("{line} --force"));
        assert!(folder.read(file) != changed);
    }
}
