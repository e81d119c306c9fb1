use std::fs;

use crate::support::Folder;

/// From −1 to 1, with nothing to do with the row before.
fn noise(row: u32, column: u32) -> f64 {
    (f64::from(row * 7 + column + 1).powi(2).sin() * 43_758.545).fract()
}

/// `sum` lies in the small difference of two columns, and `=wave` is curved.
fn with_sensors() -> Folder {
    let folder = Folder::new();
    let row = |row: u32| {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|column| noise(row, column));
        let (sum, wave) = (500.0 + 40.0 * b + d, (3.0 * c).sin() + 0.05 * e);
        format!("{a:.4},{:.4},{c:.4},{sum:.3},{wave:.4}\n", a + 0.1 * b)
    };
    for (name, rows) in [("known.csv", 0..300), ("new.csv", 300..700)] {
        folder.write(
            name,
            "a,b,c,sum,=wave\n".to_owned() + &rows.map(row).collect::<String>(),
        );
    }
    folder
}

#[test]
fn two_outputs_are_estimated_with_honest_intervals_in_either_type() {
    let folder = with_sensors();
    let facts =
        folder.json("train known.csv --label sum,=wave --test new.csv --steps 2000 --out f32.mfld");
    assert_eq!(facts["task"], "regress");
    folder.run("convert f32.mfld known.csv --out i16.mfld");
    let (exact, whole) = (
        folder.json("eval f32.mfld new.csv --plot fit.svg"),
        folder.json("eval i16.mfld new.csv"),
    );
    assert_eq!(exact["rmse"], facts["test_rmse"]);
    assert!(
        String::from_utf8(folder.read("fit.svg"))
            .unwrap()
            .contains("=wave")
    );
    for output in 0..2 {
        let score =
            |facts: &serde_json::Value, key: &str| facts["outputs"][output][key].as_f64().unwrap();
        assert!(score(&exact, "r2") > 0.98, "{exact}");
        assert!(
            (0.85..=0.96).contains(&score(&exact, "coverage")),
            "{exact}"
        );
        assert!(
            score(&whole, "rmse") < 1.05 * score(&exact, "rmse"),
            "{whole}"
        );
    }
    folder.write("ask.csv", "c,a,b\n0,0.5,0.55\n");
    folder.write("bare.csv", "0.5,0.55,0\n0.5,0.55,0\n");
    let printed = folder.run("predict f32.mfld ask.csv");
    let (titles, row) = printed.split_once('\n').unwrap();
    assert_eq!(
        titles,
        "value(sum),low(sum),high(sum),value(=wave),low(=wave),high(=wave)"
    );
    let cells: Vec<f64> = row
        .trim()
        .split(',')
        .map(|cell| cell.parse().unwrap())
        .collect();
    assert!(
        (cells[0] - 520.0).abs() < 3.0 && cells[1] < cells[0] && cells[0] < cells[2],
        "{row}"
    );
    assert!(folder.run("predict f32.mfld bare.csv").ends_with(row));
    assert_eq!(
        folder.json("inspect i16.mfld")["outputs"][1]["name"],
        "=wave"
    );

    folder.refuses("eval f32.mfld ask.csv", "no column \"sum\"");
    folder.refuses("predict f32.mfld ask.csv --events", "finds no events");
    folder.refuses(
        "train known.csv --class-weight none",
        "--class-weight is for classes",
    );
    folder.refuses(
        "train known.csv --label sum,c --task classify",
        "only a regressor",
    );
    folder.write("gap.csv", "x,y\n1,2\n2,two\n3,4\n");
    folder.refuses("train gap.csv --task regress", "line 3");
}

#[test]
fn references_calibrate_a_regressor_across_lessons() {
    let folder = with_sensors();
    folder.run(
        "train known.csv --label sum --ignore =wave --number i16 --steps 500 --out model.mfld",
    );
    let aged = |row: u32| {
        let [a, b, c] = [0, 1, 2].map(|column| noise(row, column));
        format!("{a:.4},{:.4},{c:.4},{:.3}\n", a + 0.1 * b, 480.0 + 50.0 * b)
    };
    for (name, rows) in [
        ("first.csv", 0..3),
        ("second.csv", 3..6),
        ("aged.csv", 6..99),
    ] {
        folder.write(
            name,
            "a,b,c,sum\n".to_owned() + &rows.map(aged).collect::<String>(),
        );
    }
    let before = folder.number("eval model.mfld aged.csv", "rmse");
    folder.refuses(
        "teach model.mfld first.csv --test aged.csv --out model.mfld",
        "with `mfld eval`",
    );
    folder.run("teach model.mfld first.csv --out model.mfld");
    assert!(
        folder
            .run("teach model.mfld second.csv --out model.mfld")
            .contains("on 6 references")
    );
    let after = folder.number("eval model.mfld aged.csv", "rmse");
    assert!(before > 15.0 && after < 3.0, "{before}, {after}");
    folder.run("strip model.mfld --out bare.mfld");
    assert!(folder.read("bare.mfld").len() < folder.read("model.mfld").len());
    assert_eq!(folder.number("eval bare.mfld aged.csv", "rmse"), after);
}

#[test]
fn whole_numbers_are_quantities_only_if_their_order_means_something() {
    let folder = Folder::new();
    let table = |name: fn(u32) -> u32| {
        let row = |row: u32| {
            let level = (15.0 + 15.0 * noise(row, 0)) as u32;
            format!(
                "{:.3},{:.3},{}\n",
                f64::from(level) + noise(row, 1),
                noise(row, 2),
                name(level)
            )
        };
        "x,y,target\n".to_owned() + &(0..300).map(row).collect::<String>()
    };
    folder.write("ages.csv", table(|level| level + 20));
    folder.write("codes.csv", table(|level| level * 12 % 31));
    for (line, task) in [
        ("ages.csv", "regress"),
        ("ages.csv --task classify", "classify"),
        ("codes.csv", "classify"),
        ("codes.csv --task regress", "regress"),
    ] {
        assert_eq!(
            folder.json(&format!("train {line} --steps 20"))["task"],
            task,
            "{line}"
        );
    }
    assert!(folder.notes("data codes.csv").contains("--task regress"));
}

#[test]
fn recordings_named_by_a_quantity_train_a_regressor() {
    let folder = Folder::new();
    for (part, levels) in [("known", [10, 20, 30, 40]), ("new", [15, 22, 28, 35])] {
        fs::create_dir(folder.path(part)).unwrap();
        for level in levels {
            let row = |row: u32| {
                format!(
                    "{:.3}\n",
                    f64::from(level) * (0.9 * f64::from(row)).sin() + noise(row, level)
                )
            };
            folder.write(
                &format!("{part}/{level}.csv"),
                "swing\n".to_owned() + &(0..600).map(row).collect::<String>(),
            );
        }
    }
    let line = "train known --task regress --window 30 --features statistics --test new --steps 1000 --out model.mfld";
    assert!(folder.number(line, "test_r2") > 0.9);
    assert_eq!(
        folder.run("predict model.mfld new/15.csv").lines().count(),
        21
    );
}
