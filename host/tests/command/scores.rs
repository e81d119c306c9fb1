//! The hold-out does not flatter. In each table the label can be told only by a row's relatives.

use crate::made_up::Noise;
use crate::support::Folder;

/// 60 sources, each with a place and a label of its own, and 10 rows near that place.
fn sources() -> Vec<(Vec<f64>, usize)> {
    let mut noise = Noise::new(4);
    let source = |_| {
        let (place, label) = (noise.row(10), noise.coin());
        (0..10)
            .map(|_| {
                (
                    place
                        .iter()
                        .map(|value| value + 0.05 * noise.next())
                        .collect(),
                    label,
                )
            })
            .collect::<Vec<_>>()
    };
    (0..60).flat_map(source).collect()
}

fn shuffled<T: Clone>(rows: &[T]) -> Vec<T> {
    let mut noise = Noise::new(5);
    let mut keyed: Vec<(f64, &T)> = rows.iter().map(|row| (noise.next(), row)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, row)| row.clone()).collect()
}

#[track_caller]
fn assert_honest(folder: &Folder, arguments: &str, words: &str) {
    let report = folder.json(&format!("train {arguments} --steps 2000 --transform none"));
    assert!(report["test_accuracy"].as_f64().unwrap() < 0.8, "{report}");
    assert!(
        report["held_out_by"].as_str().unwrap().contains(words),
        "{report}"
    );
}

#[test]
fn repeats_and_stretches_stay_on_one_side() {
    let folder = Folder::new();
    folder.table("mixed.csv", shuffled(&sources()));
    assert!(
        folder.number(
            "train mixed.csv --steps 2000 --transform none",
            "test_accuracy"
        ) > 0.95,
        "the control"
    );
    folder.table("run.csv", sources());
    assert_honest(&folder, "run.csv", "stretch");
    let repeats: Vec<_> = sources()
        .chunks(10)
        .flat_map(|source| vec![source[0].clone(); 6])
        .collect();
    folder.table("repeats.csv", shuffled(&repeats));
    assert_honest(&folder, "repeats.csv", "repeats");
    let mut noise = Noise::new(9);
    let jitter = |(values, label): (Vec<f64>, usize)| {
        (
            values
                .iter()
                .map(|value| value + 0.003 * noise.next())
                .collect(),
            label,
        )
    };
    folder.table("copies.csv", shuffled(&repeats).into_iter().map(jitter));
    assert_honest(&folder, "copies.csv", "repeats");
}

#[test]
fn groups_stay_on_one_side_and_are_no_feature() {
    let folder = Folder::new();
    let numbered: Vec<_> = sources()
        .into_iter()
        .enumerate()
        .map(|(row, (values, label))| ([vec![(row / 10) as f64], values].concat(), label))
        .collect();
    folder.table("plain.csv", shuffled(&numbered));
    assert_honest(&folder, "plain.csv --group x0", "x0");
    for name in ["Subject", "user_id", "sessionNo", "run_id"] {
        folder.write(
            "named.csv",
            String::from_utf8(folder.read("plain.csv"))
                .unwrap()
                .replacen("x0", name, 1),
        );
        assert_honest(&folder, "named.csv --out m", name);
        assert_eq!(folder.json("inspect m")["inputs"], 10);
    }
    folder.refuses(
        "train plain.csv --label state --group state",
        "holds the labels",
    );
    folder.refuses("train plain.csv --group nobody", "nobody");
}

#[test]
fn a_window_is_not_tested_against_its_neighbours() {
    let (folder, mut noise) = (Folder::new(), Noise::new(6));
    std::fs::create_dir(folder.path("drift")).unwrap();
    for class in 0..4 {
        let mut text = "a,b,c,d\n".to_owned();
        for _ in 0..10 {
            let level = noise.row(4);
            for _ in 0..100 {
                text += &(level
                    .iter()
                    .map(|value| format!("{:.3}", value + 0.05 * noise.next()))
                    .collect::<Vec<_>>()
                    .join(",")
                    + "\n");
            }
        }
        folder.write(&format!("drift/k{class}.csv"), text);
    }
    assert_honest(
        &folder,
        "drift --window 10 --class-by name",
        "neighbouring windows",
    );
}

#[test]
fn coarse_readings_and_sorted_tables_still_score_well() {
    let (folder, mut noise) = (Folder::new(), Noise::new(7));
    folder.table(
        "xor.csv",
        (0..200)
            .map(|_| (noise.coin(), noise.coin()))
            .map(|(a, b)| (vec![a as f64, b as f64], a ^ b)),
    );
    let mut sorted: Vec<f64> = noise.row(300);
    sorted.sort_by(f64::total_cmp);
    folder.table(
        "sorted.csv",
        sorted
            .iter()
            .map(|&x| (vec![x, x + 0.3 * noise.next()], usize::from(x.abs() > 0.7))),
    );
    let states: Vec<Vec<f64>> = (0..7).map(|_| noise.row(6)).collect();
    folder.table(
        "states.csv",
        (0..140).map(|row| (states[row % 7].clone(), row % 7 % 3)),
    );
    // The rows nearest to a boundary of the sorted table are held out together.
    for (name, least) in [
        ("xor.csv", 0.94),
        ("sorted.csv --use x0", 0.75),
        ("states.csv", 0.94),
    ] {
        let accuracy = folder.number(&format!("train {name}"), "test_accuracy");
        assert!(accuracy > least, "{name}: {accuracy}");
    }
}

#[test]
fn the_report_names_the_label_the_baseline_and_a_class_that_is_never_found() {
    let (folder, mut noise) = (Folder::new(), Noise::new(8));
    folder.table(
        "rare.csv",
        (0..500).map(|row| (noise.row(3), usize::from(row % 50 == 7))),
    );
    let line = "train rare.csv --steps 1000 --out m";
    let text = folder.run(line);
    assert!(
        text.contains("the column \"state\"")
            && text.contains("always answering \"k0\" gives 97.85%"),
        "{text}"
    );
    assert_eq!(folder.number(line, "test_baseline_accuracy"), 91.0 / 93.0);
    for line in [line, "eval m rare.csv"] {
        assert!(folder.notes(line).contains("never finds \"k1\""), "{line}");
    }
}

#[test]
fn a_glitch_does_not_make_copies_of_the_other_rows() {
    let (folder, mut noise) = (Folder::new(), Noise::new(10));
    let mut rows: Vec<_> = (0..600).map(|row| (noise.row(4), row % 30)).collect();
    rows[77].0.fill(1e9);
    folder.table("rows.csv", rows);
    assert_eq!(
        folder.json("train rows.csv --steps 9 --transform none")["test_rows"],
        120
    );
}

/// Noise that changes slowly.
fn wander(noise: &mut Noise, rows: usize) -> Vec<f64> {
    let mut value = noise.next();
    let step = |_| {
        value = 0.99 * value + 0.14 * noise.next();
        value
    };
    (0..rows).map(step).collect()
}

#[test]
fn slow_noise_scores_nothing_beside_a_falling_battery_or_from_nodes_in_turn() {
    let (folder, mut noise) = (Folder::new(), Noise::new(11));
    let series: Vec<Vec<f64>> = (0..15).map(|_| wander(&mut noise, 600)).collect();
    let line = |node: usize, row: usize| {
        let cells = series[5 * node..][..5]
            .iter()
            .map(|own| format!("{:.4}", own[row]));
        Vec::from_iter(cells).join(",") + "\n"
    };
    let battery = (0..600).map(|row| format!("{},{}", 4200 - row / 4, line(0, row)));
    folder.write(
        "battery.csv",
        "mv,a,b,c,d,target\n".to_owned() + &String::from_iter(battery),
    );
    let nodes = (0..900).map(|row| line(row % 3, row / 3));
    folder.write(
        "nodes.csv",
        "a,b,c,d,target\n".to_owned() + &String::from_iter(nodes),
    );
    for name in ["battery.csv", "nodes.csv"] {
        let r2 = folder.number(&format!("train {name} --steps 500"), "test_r2");
        assert!(r2 < 0.4, "{name}: {r2}");
    }
}

#[test]
fn a_shuffled_log_is_held_out_by_its_clock() {
    let (folder, mut noise) = (Folder::new(), Noise::new(15));
    let rows = sources().into_iter().enumerate();
    let timed = rows.map(|(row, (values, label))| {
        (
            [vec![row as f64 + 0.1 * noise.next()], values].concat(),
            label,
        )
    });
    folder.table("log.csv", shuffled(&Vec::from_iter(timed)));
    folder.write(
        "log.csv",
        String::from_utf8(folder.read("log.csv"))
            .unwrap()
            .replacen("x0", "timestamp", 1),
    );
    assert_honest(&folder, "log.csv", "clock");
    assert_honest(&folder, "log.csv --ignore timestamp", "clock");
}

#[test]
fn a_channel_that_copies_the_label_is_a_question() {
    let (folder, mut noise) = (Folder::new(), Noise::new(16));
    let row = |row: usize| {
        (
            vec![noise.next(), noise.next(), (row / 100 % 3) as f64],
            row / 100 % 3,
        )
    };
    folder.table("log.csv", (0..3000).map(row));
    let line = "train log.csv --window 20 --features statistics";
    let output = folder.command(line).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success() && message.contains(&format!("  mfld {line} --ignore x2 ")),
        "{message}"
    );
    let accuracy =
        |answer: &str| folder.number(&format!("{line} --steps 300 {answer} x2"), "test_accuracy");
    assert!(accuracy("--ignore") < 0.6 && accuracy("--use") > 0.9);
}

#[test]
fn training_rows_are_left_out_of_the_test() {
    let (folder, mut noise) = (Folder::new(), Noise::new(12));
    let rows: Vec<_> = (0..150).map(|_| (noise.row(4), noise.coin())).collect();
    folder.table("rows.csv", rows[..100].to_vec());
    folder.table("mixed.csv", rows[70..].to_vec());
    for task in ["", " --task anomaly", " --label x3 --ignore state"] {
        let train =
            |test: &str| folder.json(&format!("train rows.csv --steps 20 --test {test}{task}"));
        assert_eq!(train("mixed.csv")["test_rows"], 50, "{task}");
        assert_eq!(train("rows.csv")["held_out"], true, "{task}");
    }
    let notes = folder.notes("train rows.csv --steps 20 --test mixed.csv");
    assert!(notes.contains("leaves out 30 examples"), "{notes}");
}

#[test]
fn a_fine_quantity_on_an_offset_is_scored_against_the_file() {
    let (folder, mut noise) = (Folder::new(), Noise::new(13));
    let rows: Vec<_> = (0..200)
        .map(|_| noise.next())
        .map(|heat| (heat, 1e7 + heat))
        .collect();
    let lines = rows
        .iter()
        .map(|(heat, hertz)| format!("{heat:.3},{hertz}\n"));
    folder.write(
        "clock.csv",
        "heat,hz\n".to_owned() + &String::from_iter(lines),
    );
    assert!(
        folder
            .notes("train clock.csv --steps 300 --out m")
            .contains("steps of 1;")
    );
    let values = folder.predicted("m clock.csv", 0).into_iter().zip(&rows);
    let squares = values.map(|(value, row)| (value.parse::<f64>().unwrap() - row.1).powi(2));
    let (rmse, report) = (
        (squares.sum::<f64>() / 200.0).sqrt(),
        folder.json("eval m clock.csv"),
    );
    assert!(
        rmse > 0.2 && (report["rmse"].as_f64().unwrap() - rmse).abs() < 1e-6,
        "{rmse}: {report}"
    );
    assert!(report["coverage"].as_f64().unwrap() > 0.85, "{report}");
}

#[test]
fn classes_that_lie_decades_apart_are_told_apart() {
    let (folder, mut noise) = (Folder::new(), Noise::new(14));
    for (classes, decades) in [(5, 1.5), (4, 1.0), (7, 1.0)] {
        let row = |row: usize| {
            let ohms = 10_f64.powf(decades * (row % classes) as f64 + 0.07 * noise.next());
            (vec![ohms, noise.next()], row % classes)
        };
        folder.table("gas.csv", (0..350).map(row));
        assert_eq!(
            folder.number("train gas.csv --no-calibration", "test_accuracy"),
            1.0,
            "{classes}"
        );
    }
}
