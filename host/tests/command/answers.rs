//! With no options, a model's answers are right, and no surer than they should be.

use crate::made_up::Noise;
use crate::support::Folder;

const NUMBERS: [&str; 2] = ["f32", "i16"];

#[test]
fn rare_classes_that_lie_far_out_are_told_apart() {
    for levels in [
        [0.0, 15.0, 40.0],
        [0.0, -200.0, -500.0],
        [0.0, 300.0, 320.0],
    ] {
        let (folder, mut noise) = (Folder::new(), Noise::new(1));
        let class = |row: usize| [1, 2].get(row % 120).copied().unwrap_or(0);
        folder.table(
            "levels.csv",
            (0..3000).map(|row| {
                (
                    vec![levels[class(row)] + noise.next(), noise.next()],
                    class(row),
                )
            }),
        );
        folder.table(
            "ask.csv",
            [0.0, levels[1], levels[2], 3.0 * levels[2]].map(|level| (vec![level, 0.0], 0)),
        );
        for number in NUMBERS {
            folder.run(&format!(
                "train levels.csv --test levels.csv --number {number} --out m"
            ));
            assert_eq!(
                folder.predicted("m ask.csv", 0),
                ["k0", "k1", "k2", ""],
                "{levels:?} {number}"
            );
        }
    }
}

#[test]
fn about_the_share_that_was_asked_for_is_kept() {
    let folder = Folder::new();
    folder.table("rows.csv", Noise::new(1).clusters(&[0, 1, 2], 900));
    folder.table("unseen.csv", Noise::new(2).clusters(&[0, 1, 2], 3000));
    for (option, least, most) in [
        ("--seed 0", 0.002, 0.02),
        ("--keep 0.8", 0.15, 0.25),
        ("--keep 1", 0.0, 0.0),
    ] {
        for number in NUMBERS {
            let line = format!(
                "train rows.csv --test unseen.csv --steps 500 --transform none --number {number} {option}"
            );
            let refused = folder.number(&line, "test_refused");
            assert!((least..=most).contains(&refused), "{line}: {refused}");
        }
    }
}

#[test]
fn far_rows_are_none_of_these_even_after_a_glitch_or_with_identical_examples() {
    let folder = Folder::new();
    let with_supply = |(values, class): (Vec<f64>, usize)| ([values, vec![12.0]].concat(), class);
    let varied: Vec<_> = Noise::new(1)
        .clusters(&[0, 1], 120)
        .into_iter()
        .map(with_supply)
        .collect();
    let (mut glitched, identical) = (
        varied.clone(),
        (0..60).map(|row| varied[row % 2].clone()).collect(),
    );
    glitched[50].0[..3].fill(1e9);
    let changes: [fn(&mut [f64]); 4] = [
        |_| {},
        |row| row[..3].iter_mut().for_each(|value| *value *= 9.81),
        |row| row[1] = 255.0,
        |row| row[3] = 90.0,
    ];
    let asked = changes.map(|change| {
        let mut row = varied[0].clone();
        change(&mut row.0);
        row
    });
    folder.table("ask.csv", asked);
    for rows in [varied[..2].to_vec(), varied, glitched, identical] {
        folder.table("rows.csv", rows);
        for number in NUMBERS {
            folder.run(&format!(
                "train rows.csv --steps 500 --transform none --number {number} --out m"
            ));
            assert_eq!(
                folder.predicted("m ask.csv", 0),
                ["k0", "", "", ""],
                "{number}"
            );
        }
    }
}

#[test]
fn a_rare_class_is_found_and_weights_move_the_line() {
    let (folder, mut noise) = (Folder::new(), Noise::new(3));
    // The classes are 2.4 standard deviations apart, so the best mean recall is 88%.
    for name in ["rows.csv", "unseen.csv"] {
        let row = |class: usize| {
            (
                noise
                    .row(4)
                    .iter()
                    .map(|value| value + 1.2 * class as f64)
                    .collect(),
                class,
            )
        };
        folder.table(
            name,
            (0..9000).map(|row| usize::from(row % 75 == 0)).map(row),
        );
    }
    let recall = |options: &str| {
        folder.number(
            &format!("train rows.csv --test unseen.csv --transform none {options}"),
            "test_balanced_accuracy",
        )
    };
    assert!(
        recall("--number f32") > 0.83
            && recall("--number i16") > 0.83
            && recall("--class-weight balanced") > 0.83
    );
    let (plain, some) = (recall("--class-weight none"), recall("--class-weight K1=8"));
    assert!(plain < 0.7 && some > plain + 0.05, "{plain} {some}");
    folder.refuses("train rows.csv --class-weight k9=2", "none of the classes");
}

#[test]
fn a_model_of_noise_gives_the_classes_shares() {
    let (folder, mut noise) = (Folder::new(), Noise::new(4));
    // The best log losses are 0.693 and 0.562.
    for (period, most) in [(2, 0.72), (4, 0.59)] {
        for name in ["rows.csv", "unseen.csv"] {
            folder.table(
                name,
                (0..240).map(|row| (noise.row(70), usize::from(row % period == 0))),
            );
        }
        let loss = |options: &str| {
            folder.number(
                &format!(
                    "train rows.csv --test unseen.csv --steps 2000 --transform none {options}"
                ),
                "test_log_loss",
            )
        };
        let losses = ["--number f32", "--number i16", "--no-calibration"].map(loss);
        assert!(
            losses[0].max(losses[1]) < most && losses[2] > most + 0.2,
            "{losses:?}"
        );
    }
}

#[test]
fn a_signal_in_the_difference_of_two_sensors_is_found() {
    let (folder, mut noise) = (Folder::new(), Noise::new(5));
    for name in ["rows.csv", "unseen.csv"] {
        let row = |row: usize| {
            let common = 300.0 + 25.0 * noise.next();
            (
                vec![
                    noise.next(),
                    common,
                    noise.next(),
                    2.0 * common + 0.8 * (row % 2) as f64 + 0.1 * noise.next(),
                ],
                row % 2,
            )
        };
        folder.table(name, (0..1200).map(row));
    }
    let accuracy = |options: &str| {
        folder.number(
            &format!("train rows.csv --test unseen.csv {options}"),
            "test_accuracy",
        )
    };
    assert!(accuracy("--transform none") < 0.8, "the control");
    for options in [
        "--transform full",
        "--number i16 --out int",
        "--out m",
        "--resume m",
        "--resume int",
    ] {
        assert!(accuracy(options) > 0.98, "{options}");
    }
    folder.run("convert m rows.csv --out converted");
    assert!(folder.number("eval converted unseen.csv", "accuracy") > 0.98);
}

#[test]
fn calibration_does_not_unlearn_states_that_keep_recurring() {
    let (folder, mut noise) = (Folder::new(), Noise::new(6));
    let states: Vec<Vec<f64>> = (0..48).map(|_| noise.row(12)).collect();
    folder.table(
        "rows.csv",
        (0..960).map(|row| (states[row % 48].clone(), usize::from(row % 3 == 0))),
    );
    folder.run("train rows.csv --transform none --out m");
    assert_eq!(folder.number("eval m rows.csv", "accuracy"), 1.0);
}
