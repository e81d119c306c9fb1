//! `mfld parity`.

use serde_json::Value;

use crate::support::Folder;

const SMALL: &str = "parity --dim 16 --particles 32 --samples 64 --steps 50 --test-samples 200";

#[track_caller]
fn assert_near(report: &Value, key: &str, expected: f64, tolerance: f64) {
    let found = report[key].as_f64().unwrap();
    assert!(
        (found - expected).abs() <= tolerance * expected.abs(),
        "{key} is {found}, not {expected}"
    );
}

#[test]
fn the_defaults_are_the_papers() {
    let line = "parity --kappa 4 --samples 8 --test-samples 8 --steps 1";
    let report = Folder::new().json(line);
    let temperature = 0.1 * 16.0 / 300.0;
    for (key, expected) in [
        ("dim", 300.0),
        ("degree", 3.0),
        ("particles", 2000.0),
        ("scale", 15.0),
        ("step_size", 0.25),
        ("decay", 0.1),
        ("start_sd", 1.0),
        ("temperature", temperature),
        ("s_squared", 3.0 * 300.0 / 16.0),
        ("d_eff", 300.0 / 16.0),
        ("log_lsi_bound", f64::ln(0.1) - 60.0 / temperature),
    ] {
        assert_near(&report, key, expected, 1e-5);
    }
    assert!(report["neuron"] == "paper" && report["storage"] == "signs");
    assert!(report["batch"].is_null() && report["seconds_per_step"].as_f64() > Some(0.0));

    // One step leaves the particles standard normal.
    assert_near(&report, "support_share", 3.0 / 300.0, 0.1);
    let loss = report["train_log_loss"].as_f64().unwrap();
    let risk = loss + temperature * 0.1 * 302.0;
    assert_near(&report, "regularised_risk", risk, 0.005);
}

#[test]
fn with_one_row_the_loss_is_that_of_the_margin() {
    let report = Folder::new().json("parity --dim 8 --particles 16 --samples 1 --steps 9");
    let margin = report["margin"].as_f64().unwrap();
    assert_near(&report, "train_log_loss", (-margin).exp().ln_1p(), 1e-5);
    assert!(margin > 0.0 && report["test_margin"].as_f64() < Some(0.0));
}

#[test]
fn s_squared_follows_each_geometry() {
    let folder = Folder::new();
    let s_squared = |options: &str, expected| {
        let report = folder.json(&format!("parity --method ntk --samples 5 {options}"));
        assert_near(&report, "s_squared", expected, 1e-5);
    };
    s_squared("--dim 16 --spike 0.5 --spikes 2", 4.0 + 4.0 + 16.0);
    s_squared("--dim 16 --kappa 2 --rotate", 12.0);
    s_squared("--dim 3 --power-law 1 --support 3", 3.0 * 11.0 / 6.0);
    // The first sign is √2·(z₁ − 2·z₂). Without the transpose this would come to 2.
    for text in ["1,2\n0,1\n", "1.0e+00 2.0e+00\r\n0.0e+00 1.0e+00\r\n"] {
        folder.write("a.txt", text);
        s_squared("--dim 2 --degree 1 --matrix a.txt", 10.0);
    }
}

#[test]
fn the_bound_is_of_the_last_temperature_and_needs_noise() {
    let folder = Folder::new();
    let report = folder.json(&format!("{SMALL} --temperature 0.4 --anneal 3"));
    assert_near(&report, "log_lsi_bound", f64::ln(0.1) - 600.0, 1e-5);
    let quiet = folder.json(&format!("{SMALL} --no-noise"));
    let plain = folder.json(&format!("{SMALL} --temperature 0"));
    assert!(quiet["log_lsi_bound"].is_null() && plain["log_lsi_bound"].is_null());
    assert!(quiet["regularised_risk"].as_f64() > quiet["train_log_loss"].as_f64());
    assert_eq!(plain["regularised_risk"], plain["train_log_loss"]);
}

#[test]
fn both_storages_take_the_same_path() {
    let folder = Folder::new();
    let signs = folder.number(&format!("{SMALL} --kappa 3"), "test_log_loss");
    let dense = folder.json(&format!("{SMALL} --kappa 3 --storage dense"));
    assert_near(&dense, "test_log_loss", signs, 1e-3);
}

#[test]
fn the_csv_holds_the_rows_and_train_reads_it() {
    let folder = Folder::new();
    let problem = "parity --dim 4 --support 2,4 --kappa 3 --samples 80 --test-samples 50";
    folder.run(&format!("{problem} --csv a.csv --test-csv b.csv"));
    let text = String::from_utf8(folder.read("a.csv")).unwrap();
    assert_eq!(text.lines().next(), Some("z1,z2,z3,z4,label"));
    assert_eq!(text.lines().count(), 81);
    for line in text.lines().skip(1) {
        let row: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        assert_eq!((row[0].abs(), row[1] * row[3]), (0.5, 2.25 * row[4]));
    }
    let train = "train a.csv --test b.csv --steps 1000";
    assert_eq!(folder.number(train, "test_accuracy"), 1.0);
}

#[test]
fn what_cannot_be_run_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("flat", "1,2\n2,4\n");
    folder.write("wide", "1,2,3\n4,5,6\n");
    folder.write("gap", "1,2,3\n4,,6\n7,8,1\n");
    folder.write("huge", "1e6,0\n0,1e6\n");
    for (options, words) in [
        ("--dim 0", "--dim must be from 1"),
        ("--dim 2", "--degree is 3"),
        ("--samples 0", "1 or more"),
        ("--samples 99999999999", "at most"),
        ("--support 0,1", "from 1 to 300"),
        ("--support 2,2", "different"),
        ("--support 1,2 --degree 3", "--support lists 2"),
        ("--kappa -1", "--kappa must"),
        ("--kappa 1000", "diverge"),
        ("--spike 0.5 --spikes 4", "at most the degree"),
        ("--power-law NaN", "--power-law must"),
        ("--rotate --storage signs", "leave out --storage"),
        ("--rotate --dim 2000", "at most 1024"),
        ("--method ntk --samples 20000", "to 16384"),
        ("--particles 1000000 --samples 1000000", "of memory"),
        ("--dim 2 --degree 1 --matrix flat", "singular"),
        ("--matrix wide", "square"),
        ("--matrix gap", "row 2, column 2"),
        ("--matrix huge", "give --dim 2"),
        ("--dim 2 --degree 1 --matrix huge", "clip"),
        ("--csv a.csv", "leave out --steps"),
        (
            "--method ntk --no-noise",
            "leave out --steps and --no-noise",
        ),
        ("--method two-phase --decay 1", "leave out --decay"),
        ("--force", "leave out --force"),
    ] {
        folder.refuses(&format!("parity --steps 1 {options}"), words);
    }
    folder.refuses("parity --csv a.csv --test-csv a.csv", "another file");
    folder.refuses(
        "sweep --method ntk,polynomial --steps 1,2 -o a.csv",
        "leave out --steps",
    );
}
