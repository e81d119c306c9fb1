//! Detectors and the drift monitor.

use mfld::field::{Detector, Plan};
use mfld::model::Reader;
use serde_json::json;

use crate::made_up::Noise;
use crate::support::Folder;

/// Three operating states of class 0. Class 1 lies between them, where one centre would call it normal.
fn machine(noise: &mut Noise, rows: usize, faults: usize) -> Vec<(Vec<f64>, usize)> {
    let mut all: Vec<_> = noise
        .clusters(&[0, 1, 2], rows)
        .into_iter()
        .map(|(row, _)| (row, 0))
        .collect();
    all.extend((0..faults).map(|_| {
        (
            noise
                .row(3)
                .iter()
                .map(|value| 23.0 + 0.3 * value)
                .collect(),
            1,
        )
    }));
    all
}

#[test]
fn one_class_trains_a_detector_whose_alarms_are_as_asked() {
    let (folder, mut noise) = (Folder::new(), Noise::new(1));
    folder.table("normal.csv", machine(&mut noise, 1500, 0));
    folder.table("mixed.csv", machine(&mut noise, 3000, 100));
    for (options, asked) in [
        ("--plot alarms.svg", 0.01),
        ("--number i16 --false-alarms 0.05", 0.05),
    ] {
        let facts = folder.json(&format!(
            "train normal.csv --test mixed.csv --out m.mfld {options}"
        ));
        let share = |key: &str| facts[key].as_f64().unwrap();
        assert!(
            facts["task"] == "anomaly" && share("centres") <= 32.0,
            "{facts}"
        );
        assert!(
            share("test_auc") > 0.99 && share("test_detected") > 0.95,
            "{facts}"
        );
        assert!(
            (asked / 2.0..2.0 * asked).contains(&share("test_false_alarms")),
            "{facts}"
        );
        assert_eq!(
            folder.json("eval m.mfld mixed.csv")["auc"],
            facts["test_auc"]
        );
    }
    assert_eq!(folder.json("inspect m.mfld")["task"], "anomaly");
    assert!(folder.number("train normal.csv --test mixed.csv --centres 1", "test_auc") < 0.5);

    folder.write("ask.csv", "x0,x1,x2\n29,20,20\n29,20,-5\n");
    assert_eq!(folder.predicted("m.mfld ask.csv", 0), ["k0", ""]);
    assert_eq!(folder.predicted("m.mfld ask.csv", 4), ["", "x2"]);
    folder.run("convert m.mfld normal.csv --number f32 --out f.mfld");
    assert_eq!(folder.predicted("f.mfld ask.csv", 4), ["", "x2"]);
}

#[test]
fn a_detector_has_no_network_until_it_is_given_a_second_class() {
    let (folder, mut noise) = (Folder::new(), Noise::new(1));
    folder.table("normal.csv", machine(&mut noise, 300, 0));
    folder.table("faults.csv", machine(&mut noise, 0, 8));
    folder.table("mixed.csv", machine(&mut noise, 300, 100));
    folder.write("ask.csv", "x0,x1,x2\n29,20,20\n23,23,23\n");
    assert_eq!(
        folder.number("train normal.csv --out m.mfld", "particles"),
        0.0
    );
    let flash = |line: &str| folder.json(line)["learn"]["flash_bytes"].as_u64().unwrap();
    assert!(flash("size m.mfld") + 15_000 < flash("size --inputs 3 --particles 1"));

    let plan = Plan::for_rows(3).detecting();
    let mut memory = vec![0; plan.words::<f32>()];
    let mut detector = Detector::<f32>::new(plan, &mut memory).unwrap();
    let file = folder.read("m.mfld");
    detector
        .load(&mut Reader::open(&mut &file[..]).unwrap())
        .unwrap();
    let mut class = |row| detector.predict(row).unwrap().class();
    assert_eq!(
        (class(&[29.0, 20.0, 20.0]), class(&[23.0; 3])),
        (Some(0), None)
    );

    for line in ["teach m.mfld faults.csv", "train mixed.csv --resume m.mfld"] {
        folder.run(&format!("{line} --out more.mfld"));
        assert_eq!(
            folder.predicted("more.mfld ask.csv", 0),
            ["k0", "k1"],
            "{line}"
        );
    }
}

#[test]
fn a_detector_needs_no_labels_and_holds_none_of_its_rows() {
    let (folder, mut noise) = (Folder::new(), Noise::new(2));
    let mut rows: Vec<Vec<f64>> = machine(&mut noise, 60, 0)
        .into_iter()
        .map(|row| row.0)
        .collect();
    rows[7][1] = 55.0;
    let lines = rows
        .iter()
        .map(|row| format!("{:.3},{:.3},{:.3}\n", row[0], row[1], row[2]));
    folder.write(
        "plain.csv",
        "a,b,c\n".to_owned() + &lines.collect::<String>(),
    );
    assert_eq!(
        folder.number("train plain.csv --task anomaly --out m.mfld", "inputs"),
        3.0
    );
    // A row that was a centre would be at no distance from it.
    let strangeness = folder.predicted("m.mfld plain.csv", 3);
    assert!(
        strangeness.iter().all(|cell| cell != "0.0000"),
        "{strangeness:?}"
    );
}

#[test]
fn several_centres_refuse_what_lies_between_a_classs_clusters() {
    let (folder, mut noise) = (Folder::new(), Noise::new(3));
    let rows = noise
        .clusters(&[0, 1, 2, 3], 800)
        .into_iter()
        .map(|(row, class)| (row, class / 3));
    folder.table("two.csv", rows);
    folder.write("ask.csv", "x0,x1,x2\n29,20,20\n23,23,23\n");
    for (options, between) in [("--centres 32", ""), ("--centres 0", "k0")] {
        folder.run(&format!("train two.csv --out m.mfld {options}"));
        assert_eq!(folder.predicted("m.mfld ask.csv", 0), ["k0", between]);
    }
}

#[test]
fn the_monitor_speaks_before_drift_costs_five_points_and_not_without_it() {
    let (folder, mut noise) = (Folder::new(), Noise::new(4));
    let digits = String::from_utf8(folder.read("test.csv")).unwrap();
    let (header, digits) = digits.split_once('\n').unwrap();
    let digits: Vec<Vec<f64>> = digits
        .lines()
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect();
    // The second shrinks every column alike.
    let kinds = [
        (noise.row(16), noise.row(16)),
        (vec![-1.5; 16], vec![0.0; 16]),
    ];
    let write = |name: &str, rows: usize, kind: usize, drift: &dyn Fn(usize) -> f64| {
        let (gains, offsets) = &kinds[kind];
        let line = |row: usize| {
            let (digit, drift) = (&digits[row * 389 % digits.len()], drift(row));
            let cell = |column: usize| {
                format!(
                    "{:.1},",
                    digit[column] * (1.0 + 0.3 * drift * gains[column])
                        + 30.0 * drift * offsets[column]
                )
            };
            (0..16).map(cell).collect::<String>() + &format!("{}\n", digit[16])
        };
        folder.write(
            name,
            format!("{header}\n{}", (0..rows).map(line).collect::<String>()),
        );
    };
    write("calm.csv", 20_000, 0, &|_| 0.0);
    for number in ["f32", "i16"] {
        folder.run(&format!(
            "train train.csv --number {number} --no-calibration --transform none --out m.mfld"
        ));
        let calm = folder.json("eval m.mfld calm.csv");
        assert_eq!(
            (&calm["drift_row"], &calm["drifted"]),
            (&json!(null), &json!([]))
        );
        for kind in 0..kinds.len() {
            write("drifting.csv", 4000, kind, &|row| row as f64 / 4000.0);
            let spoke = folder.number("eval m.mfld drifting.csv --plot drift.svg", "drift_row");
            let lost = [spoke / 4000.0, 1.0].map(|drift| {
                write("then.csv", 1000, kind, &|_| drift);
                calm["accuracy"].as_f64().unwrap()
                    - folder.number("eval m.mfld then.csv", "accuracy")
            });
            assert!(lost[0] < 0.05 && lost[1] > 0.05, "{lost:?}");
        }
    }
}

#[test]
fn the_monitor_names_the_input_and_minds_no_change_in_the_classes_shares() {
    let (folder, mut noise) = (Folder::new(), Noise::new(5));
    folder.table("all.csv", noise.clusters(&[0, 1, 2], 600));
    folder.run("train all.csv --out m.mfld");
    let mut rows = noise.clusters(&[1], 2000);
    folder.table("one.csv", rows.clone());
    assert_eq!(folder.json("eval m.mfld one.csv")["drifted"], json!([]));
    rows[1000..].iter_mut().for_each(|(row, _)| row[2] += 4.0);
    folder.table("shifted.csv", rows);
    let facts = folder.json("eval m.mfld shifted.csv");
    assert!(
        facts["drifted"] == json!(["x2"])
            && (1000..1300).contains(&facts["drift_row"].as_u64().unwrap()),
        "{facts}"
    );
}
