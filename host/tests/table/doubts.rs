//! A doubtful column is judged by what it tells of the label, under a name that says nothing.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::*;

const CLASSES: [&str; 3] = ["rest", "stir", "tap"];

/// A number below `limit` that depends only on `key`.
fn draw(key: usize, limit: usize) -> usize {
    Xoshiro128PlusPlus::seed_from_u64(key as u64).next_u32() as usize % limit
}

/// 600 rows: a column `u` of noise, and the column `q` and the label that `row` gives.
fn table<Q: ToString, L: ToString>(row: impl Fn(usize) -> (Q, L)) -> String {
    let line = |index: usize| {
        let (own, label) = row(index);
        format!(
            "0.{},{},{}\n",
            draw(index + 9000, 1000),
            own.to_string(),
            label.to_string()
        )
    };
    "u,q,y\n".to_owned() + &String::from_iter((0..600).map(line))
}

/// It must be a question, and `--use` alone among its answers keeps `q`.
#[track_caller]
fn assert_asks(text: &str, answers: &[&str]) {
    let offered = offers(&train(text, "").unwrap_err());
    assert_eq!(
        Vec::from_iter(offered.iter().map(|offer| &offer.0)),
        answers
    );
    for answer in answers {
        assert_eq!(keeps(text, answer), *answer == "--use q", "{answer}");
    }
}

#[track_caller]
fn keeps(text: &str, arguments: &str) -> bool {
    let schema = train(text, arguments).unwrap().schema;
    assert_eq!(schema.label, "y");
    names(&schema).contains(&"q")
}

#[test]
fn a_copy_of_the_label_is_a_question() {
    let answers = ["--ignore q", "--use q"];
    assert_asks(
        &table(|row| (10 * draw(row, 3), CLASSES[draw(row, 3)])),
        &answers,
    );
    assert_asks(
        &table(|row| {
            (
                (draw(row, 2) + usize::from(row % 90 == 0)) % 2,
                draw(row, 2),
            )
        }),
        &answers,
    );
    assert_asks(
        &table(|row| (1.8 * draw(row, 900) as f64 + 32.0, draw(row, 900))),
        &answers,
    );
    let in_words = train(
        table(|row| (["low", "mid", "high"][draw(row, 3)], CLASSES[draw(row, 3)])),
        "",
    );
    assert_noted(&in_words.unwrap().notes, "alone gives the label away");
}

#[test]
fn a_trial_number_or_a_repeating_id_is_a_question() {
    let answers = ["--ignore q", "--group q", "--use q"];
    assert_asks(&table(|row| (row / 20, CLASSES[row / 200])), &answers);
    assert_asks(
        &table(|row| (draw(row, 30), CLASSES[draw(row, 30) / 10])),
        &answers,
    );
    assert_asks(
        &table(|row| (draw(row % 40, 100_000), CLASSES[draw(row % 40 + 77, 3)])),
        &answers,
    );
    assert_asks(
        &table(|row| (row * 7 % 40, draw(row % 40, 500) + draw(row, 9))),
        &answers,
    );
    let falls = table(|row| (4.2 - (row * row) as f64 * 1e-6, CLASSES[row / 200]));
    assert_asks(&falls, &["--ignore q", "--use q"]);
}

#[test]
fn a_good_sensor_is_no_question() {
    assert!(keeps(
        &table(|row| (300 * (row % 8) + draw(row, 3), row % 8)),
        ""
    ));
    assert!(keeps(
        &table(|row| (draw(row, 50), 3 * draw(row, 50) + draw(row + 1, 4))),
        ""
    ));
    assert!(keeps(
        &table(|row| (draw(row, 12), CLASSES[draw(row + 700, 3)])),
        ""
    ));
}

#[test]
fn a_column_that_counts_is_judged_by_what_it_tells() {
    let blunt = |wear: usize| (wear, ["sharp", "blunt"][usize::from(wear > 70)]);
    let uneven = |row: usize| {
        (row - row % 40..row)
            .map(|cut| 2 + draw(cut, 7) / 5)
            .sum::<usize>()
    };
    assert!(keeps(&table(|row| blunt(uneven(row))), ""));
    assert_asks(&table(|row| blunt(row % 100)), &["--use q", "--ignore q"]);
    assert!(!keeps(&table(|row| (row % 100, CLASSES[row / 200])), ""));
    assert!(!keeps(&table(|row| (row, CLASSES[row / 200])), ""));
    assert!(!keeps(&table(|row| (row, draw(row, 500))), ""));
}

#[test]
fn a_calibration_sweep_keeps_its_label_and_asks_about_its_input() {
    let sweep = table(|row| {
        (
            800 + 10 * row + draw(row, 4),
            0.5 * row as f64 + 0.001 * draw(row + 1, 20) as f64,
        )
    });
    assert_asks(&sweep, &["--use q", "--ignore q"]);
    assert_asks(&table(|row| (row, row * row)), &["--use q", "--ignore q"]);
    assert_refused(train(sweep, "--use nothing"), &["--use", "\"nothing\""]);
}

#[test]
fn a_clock_orders_the_rows_unless_it_starts_again_from_nothing() {
    let is_in_order = |start: usize| {
        let text = table(|row| (start + row % 200 * 20, CLASSES[draw(row, 3)]));
        train(text.replacen('q', "timestamp", 1), "")
            .unwrap()
            .order()
            .is_sorted()
    };
    assert!(is_in_order(0) && !is_in_order(1_700_000_000));
}
