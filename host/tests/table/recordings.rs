//! Folders of recordings, as sketches and serial monitors leave them.

use std::fs;

use host::dataset::{Labels, Recordings, Windowing, layouts};
use tempfile::TempDir;

use crate::*;

const HEADER: &str = "aX,aY\n";
const ROWS: usize = 12;

fn example(index: usize) -> Vec<f64> {
    (0..2 * ROWS)
        .map(|cell| ((cell * cell + 7 * index) % 23) as f64 / 4.0 - 2.0)
        .collect()
}

/// Five examples, each followed by `separator`.
fn examples(separator: &str) -> String {
    let rows = |index| {
        example(index)
            .chunks(2)
            .map(|row| format!("{},{}\n", row[0], row[1]))
            .collect::<String>()
    };
    (0..5).map(|index| rows(index) + separator).collect()
}

fn separated() -> String {
    format!("{HEADER}{}", examples("\n"))
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Reads `flex` beside a clean second class.
fn read(flex: &str, window: Option<usize>) -> Result<Recordings> {
    let folder = folder(&[
        ("punch.csv", &separated()),
        ("flex.csv", flex),
        (".flex.csv", "?"),
        ("README.txt", "?"),
    ]);
    layouts::read_training(
        folder.path(),
        &ReadOptions {
            window,
            ..options("")
        },
    )
}

#[track_caller]
fn assert_whole(flex: &str, window: Option<usize>) {
    let got = read(flex, window).unwrap_or_else(|error| panic!("{flex}{error}"));
    assert_eq!(
        got.examples,
        (0..10).map(|index| example(index % 5)).collect::<Vec<_>>(),
        "{flex}"
    );
    assert_eq!(got.labels, [0, 0, 0, 0, 0, 1, 1, 1, 1, 1]);
    assert_eq!(got.schema.classes, ["flex", "punch"]);
    assert_eq!(names(&got.schema), ["aX", "aY"]);
    assert_eq!(got.typical_rows(), ROWS);
}

#[test]
fn as_sketches_save_them() {
    let boot = format!("Sample rate = 119 Hz\n\n{HEADER}");
    let mut row = 0;
    let timed = separated()
        .lines()
        .map(|line| match line {
            "" => "\n".to_owned(),
            "aX,aY" => format!("millis,{line}\n"),
            _ => {
                row += 1;
                format!("{},{line}\n", row * 8)
            }
        })
        .collect();
    for flex in [
        separated(),
        separated().replace('\n', "\r\n"),
        separated().replace('\n', "\r\r\n"),
        separated().trim_end().to_owned(),
        separated().replace("\n\n", "\n,\n"),
        separated().replace(',', ";").replace('.', ","),
        separated()
            .lines()
            .map(|line| format!("10:15:30.250 -> {line}\n"))
            .collect(),
        examples("\n"),
        format!("{HEADER}{}", examples(&format!("\n{HEADER}"))),
        format!("{HEADER}{}", examples(HEADER)),
        format!("{boot}{}", examples(&format!("\n{boot}"))),
        format!("25\n{}", examples("\n")),
        timed,
    ] {
        assert_whole(&flex, None);
        assert_whole(&flex, Some(ROWS));
    }
}

#[test]
fn without_separators_the_window_must_be_given() {
    let unbroken = format!("{HEADER}{}", examples(""));
    for flex in [&unbroken, &unbroken.replace('\n', "\n\n")] {
        assert_refused(read(flex, None), &["flex.csv", "--window 12"]);
        assert_whole(flex, Some(ROWS));
    }
    assert_refused(read(&unbroken, Some(61)), &["60 rows", "--window"]);
    assert_refused(read(&unbroken, Some(0)), &["--window"]);
}

#[test]
fn examples_of_one_length_survive_a_stray_or_a_lost_blank_line() {
    assert_whole(&separated().replacen("\n\n", "\n", 1), None);
    assert_whole(&separated().replacen("\n0", "\n\n0", 1), None);
}

#[test]
fn a_cut_off_last_example_is_reported() {
    for window in [None, Some(ROWS)] {
        for last_line in ["", "0.", "0.5,", "0.5,-", "-"] {
            let flex = format!("{}1,2\n3,4\n{last_line}", separated());
            assert_whole(&flex, window);
            assert_noted(&read(&flex, window).unwrap().notes, "2 of 12 rows");
        }
    }
}

#[test]
fn examples_may_differ_in_length() {
    for lengths in [&[9, 14, 11, 17, 8][..], &[11, 17], &[5, 150, 22, 60]] {
        let blocks = lengths.iter().map(|&rows| "0.5,1\n".repeat(rows) + "\n");
        let set = read(&blocks.collect::<String>(), None).unwrap();
        let found = Vec::from_iter(set.examples.iter().map(|example| example.len() / 2));
        assert_eq!(found, [lengths, &[ROWS; 5]].concat());
    }
}

#[test]
fn faults_in_a_folder() {
    assert_refused(
        read(&separated().replace("aY", "gY"), None),
        &["lacks", "\"gY\""],
    );
    let train = |files| layouts::read_training(folder(files).path(), &options(""));
    assert_refused(train(&[]), &["no recordings"]);
}

#[test]
fn later_files_meet_the_model() {
    let schema = read(&separated(), None).unwrap().schema;
    let swapped = separated().replace("aX,aY", "AY,AX");
    let model = Windowing {
        rate: None,
        shape: mfld::field::WindowShape::new(2, ROWS),
        timing: None,
        thresholds: Vec::new(),
        is_cut: false,
        channels: schema.columns,
        units: vec![mfld::model::Unit::IDENTITY; 2],
    };
    let read =
        |path: &std::path::Path, labels| model.read(path, &options(""), &schema.classes, labels);
    let eval = |name| read(folder(&[(name, &swapped)]).path(), Labels::Known);
    let got = eval("Punch.csv").unwrap();
    assert_eq!(got.labels, [1; 5]);
    assert_eq!(got.examples[0][..2], [example(0)[1], example(0)[0]]);
    assert_refused(eval("wave.csv"), &["\"wave\"", "\"flex\""]);

    let predict = |text: &str| with_file(text, |path| read(path, Labels::Unread));
    let one = predict(separated().split("\n\n").next().unwrap()).unwrap();
    assert_eq!(one.examples, [example(0)]);
    let mut unmarked = predict(&examples("")).unwrap();
    assert_refused(
        host::dataset::following::cut_like(&mut unmarked, &model),
        &["--window 12"],
    );
}

#[test]
fn one_channel_with_decimal_commas_is_not_two_channels() {
    let text = format!("level\n{}", "1,5\n2,25\n\n".repeat(3));
    let folder = folder(&[("low.csv", &text), ("high.csv", &text)]);
    let read = |arguments| layouts::read_training(folder.path(), &options(arguments));
    assert_refused(read(""), &["line 1", "--delimiter"]);
    assert_eq!(read("--delimiter ;").unwrap().examples[0], [1.5, 2.25]);
}

#[test]
fn a_channel_that_one_class_lacks_is_refused() {
    let (one, two) = ("aX\n".to_owned() + &"1\n3\n\n".repeat(3), separated());
    for (flex, punch) in [(&one, &two), (&two, &one)] {
        let folder = folder(&[("flex.csv", flex), ("punch.csv", punch)]);
        let read = |arguments| layouts::read_training(folder.path(), &options(arguments));
        assert_refused(read(""), &["\"aY\""]);
        assert_refused(read("--ignore aZ"), &["\"aZ\""]);
        assert_eq!(names(&read("--ignore aY").unwrap().schema), ["aX"]);
    }
}

#[test]
fn a_decimal_comma_in_every_cell_is_not_the_delimiter() {
    let text = "0,511;-0,133;48,828\n0,493;0,092;-39,917\n\n".repeat(30);
    let folder = folder(&[("flex.csv", &text), ("punch.csv", &text.replace(';', "\t"))]);
    let got = layouts::read_training(folder.path(), &options("")).unwrap();
    assert_eq!(
        got.examples,
        vec![vec![0.511, -0.133, 48.828, 0.493, 0.092, -39.917]; 60]
    );
}

#[test]
fn a_file_named_on_macos_gives_the_same_class() {
    let folder = folder(&[("cafe\u{301}.csv", &separated()), ("tea.csv", &separated())]);
    let got = layouts::read_training(folder.path(), &options("")).unwrap();
    assert_eq!(got.schema.classes, ["café", "tea"]);
}
