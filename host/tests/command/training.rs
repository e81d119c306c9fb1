use mfld::Backend;
use serde_json::json;

use crate::made_up::Noise;
use crate::support::Folder;

#[test]
fn the_pen_digits_are_learned_and_eval_agrees() {
    let folder = Folder::new();
    for (number, backend) in [
        ("f32", Backend::<f32>::best().name()),
        ("i16", Backend::<i16>::best().name()),
    ] {
        let trained = folder.json(&format!(
            "train train.csv --test test.csv --out m --number {number}"
        ));
        assert!(
            trained["test_accuracy"].as_f64().unwrap() >= 0.98,
            "{trained}"
        );
        assert_eq!(trained["backend"], backend);
        let evaluated = folder.json("eval m test.csv");
        assert_eq!(
            (&evaluated["accuracy"], &evaluated["log_loss"]),
            (&trained["test_accuracy"], &trained["test_log_loss"])
        );
    }
}

#[test]
fn without_test_rows_a_fifth_of_each_class_is_held_out_and_the_model_sees_all() {
    let folder = Folder::with_pets();
    let report = folder.json("train pets.csv --steps 300 --out held");
    assert_eq!(
        report["confusion"],
        json!([[4, 0, 0], [0, 4, 0], [0, 0, 4]])
    );
    folder.run("train pets.csv --steps 300 --test pets.csv --out all");
    assert!(folder.read("held") == folder.read("all"));
}

#[test]
fn the_seed_alone_decides_the_model() {
    let folder = Folder::new();
    for (out, options) in [
        ("a", "--seed 1 --threads 1"),
        ("b", "--seed 1 --threads 2"),
        ("c", "--seed 2"),
    ] {
        folder.run(&format!(
            "train train.csv --test test.csv --steps 5 --batch full --out {out} {options}"
        ));
    }
    assert!(folder.read("a") == folder.read("b") && folder.read("a") != folder.read("c"));
}

#[test]
fn trials_give_the_same_model_on_any_number_of_threads() {
    let folder = Folder::new();
    folder.table("rows.csv", Noise::new(1).clusters(&[0, 1, 2], 90));
    folder.run("train rows.csv --threads 1 --out a");
    folder.run("train rows.csv --threads 3 --out b");
    assert!(folder.read("a") == folder.read("b"));
}

#[test]
fn the_papers_step_is_never_sampled_by_residual() {
    let folder = Folder::new();
    folder.table("rows.csv", Noise::new(1).clusters(&[0, 1], 20));
    let line = "train rows.csv --test rows.csv --no-calibration --particles 4";
    assert_eq!(folder.json(line)["sampling"], "residual");
    for options in ["--sampling uniform", "--neuron paper", "--batch full"] {
        let facts = folder.json(&format!("{line} {options}"));
        assert!(
            facts["sampling"] == "uniform" && facts["steps"] == 8000,
            "{facts}"
        );
    }
    folder.refuses(
        &format!("{line} --neuron paper --sampling residual"),
        "leave out --sampling",
    );
}

#[test]
fn high_effort_gives_a_better_model_of_the_same_size() {
    let (folder, mut noise) = (Folder::new(), Noise::new(3));
    let mut rings = |count| -> Vec<_> {
        let points = (0..count).map(|_| noise.row(2));
        points
            .map(|point| (point.clone(), (1.6 * point[0].hypot(point[1])) as usize % 3))
            .collect()
    };
    folder.table("rings.csv", rings(300));
    folder.table("new.csv", rings(1000));
    let line = "train rings.csv --test new.csv --particles 32 --number i16";
    let normal = folder.number(&format!("{line} --out normal"), "test_accuracy");
    let high = folder.number(&format!("{line} --effort high --out high"), "test_accuracy");
    assert!(high > normal + 0.02, "{high} against {normal}");
    assert_eq!(folder.number("eval high new.csv", "accuracy"), high);
    assert_eq!(folder.json("size high"), folder.json("size normal"));
    folder.refuses(
        &format!("{line} --effort high --resume normal"),
        "leave out --resume",
    );
}

#[test]
fn the_learning_curve_is_drawn_and_changes_nothing() {
    let folder = Folder::with_pets();
    folder.run("train pets.csv --test pets.csv --steps 300 --out plain");
    folder.run("train pets.csv --test pets.csv --steps 300 --out plotted --plot curve.svg");
    let svg = String::from_utf8(folder.read("curve.svg")).unwrap();
    assert!(svg.contains("training batches") && svg.contains("test rows"));
    assert!(folder.read("plain") == folder.read("plotted"));
}

#[test]
fn a_finished_model_starts_a_new_schedule_from_its_particles() {
    let folder = Folder::new();
    folder.run("train train.csv --test test.csv --steps 1500 --out m");
    let again = "train train.csv --test test.csv --steps 3 --step-size 0.01";
    assert!(folder.number(again, "test_accuracy") < 0.5);
    assert!(folder.number(&format!("{again} --resume m --out m"), "test_accuracy") > 0.95);
    assert_eq!(folder.json("inspect m")["steps_taken"], 3);
    assert!(folder.json("train train.csv --resume m")["test_accuracy"].is_null());
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_leaves_a_model_that_resumes_to_the_same_bytes() {
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    let line = "train train.csv --test test.csv --steps 60000 --transform none";
    let mut child = folder
        .command(&format!("{line} --out stopped"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let catches_sigint = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status
            .lines()
            .find_map(|line| line.strip_prefix("SigCgt:"))
            .unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 2 != 0
    };
    while !catches_sigint() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(folder.number("inspect stopped", "steps_taken") < 60000.0);

    folder.run("train train.csv --resume stopped --out resumed");
    folder.run(&format!("{line} --out unbroken"));
    assert!(folder.read("resumed") == folder.read("unbroken"));
}

#[test]
fn data_shows_how_a_log_is_understood() {
    let folder = Folder::new();
    let row = |row: u32| {
        format!(
            "{},{:.2},{}\n",
            row,
            f64::from(row).sin(),
            ["<calm>", "gust"][row as usize / 100 % 2]
        )
    };
    folder.write(
        "log.csv",
        "time_ms,wind,label\n".to_owned() + &(0..500).map(row).collect::<String>(),
    );
    let facts = folder.json("data log.csv --window 25 --plot log.svg");
    for (key, value) in [
        ("classes", json!(["<calm>", "gust"])),
        ("counts", json!([12, 8])),
        ("examples", json!(20)),
        ("channels", json!(["wind"])),
        ("rate", json!(1000.0)),
    ] {
        assert_eq!(facts[key], value);
    }
    assert_eq!(
        String::from_utf8(folder.read("log.svg"))
            .unwrap()
            .matches("&lt;calm&gt;")
            .count(),
        3
    );
    assert!(
        folder
            .run("data train.csv --plot log.svg")
            .contains("a table")
    );
}

#[test]
fn a_hold_out_of_whole_files_scores_every_class() {
    let (folder, mut noise) = (Folder::new(), Noise::new(4));
    std::fs::create_dir(folder.path("takes")).unwrap();
    for (name, size) in [
        ("low_1", 1.0),
        ("low_2", 1.0),
        ("high_1", 9.0),
        ("high_2", 9.0),
    ] {
        let rows = noise
            .row(100)
            .into_iter()
            .map(|value| format!("{:.2}\n", size * value));
        folder.write(&format!("takes/{name}.csv"), rows.collect::<String>());
    }
    let confusion = &folder.json("train takes --window 20 --class-by words")["confusion"];
    assert!(
        confusion[0][0].as_u64() >= Some(5) && confusion[1][1].as_u64() >= Some(5),
        "{confusion}"
    );
}
