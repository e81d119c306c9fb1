//! A faulty table gets one sentence that says where, why and what to do.

use host::read::limits::{
    MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_FILE_BYTES, MAX_NAME_BYTES, MAX_ROWS,
};

use crate::*;

#[test]
fn text_in_a_number_column() {
    for cell in ["inf", "-inf", "abc", "#DIV/0!", "1.2.3", "12 g", "--1"] {
        for (old, line, column) in [
            ("1.5", 2, "width"),
            ("1200", 3, "mass"),
            ("0.75", 7, "width"),
        ] {
            let text = CLEAN.replace(old, cell);
            assert_refused(train(&text, ""), &[&format!("line {line}"), column, cell]);
            assert_refused(
                train(headless(&text), ""),
                &[&format!("line {}", line - 1), cell],
            );
            assert_refused(
                predict(&text, &clean().schema),
                &[&format!("line {line}"), column],
            );
        }
    }
}

#[test]
fn a_fault_in_the_only_number_of_a_row() {
    for cell in ["inf", "abc"] {
        assert_refused(
            train(format!("x,label\n{cell},a\n2,b\n5,a\n1,b\n"), ""),
            &["line 2", cell],
        );
        assert_refused(
            train(format!("x,y\n{cell},a\n2,b\n5,a\n1,b\n"), ""),
            &["line 2", cell],
        );
        assert_refused(
            train(format!("x,y,label\n{cell},3,a\n2,3,b\n5,1,a\n"), ""),
            &["line 2", cell],
        );
        assert_refused(
            train(format!("{cell},3,a\n2,3,b\n5,1,a\n"), ""),
            &["line 1", cell],
        );
        assert_refused(
            train(format!("x,label\n2,b\n5,a\n{cell},b\n"), ""),
            &["line 4", cell],
        );
    }
}

#[test]
fn lines_are_counted_as_an_editor_does() {
    let text = format!("Title\n\n{}", CLEAN.replace("\n2.5", "\n\n\nx"));
    for end in ["\n", "\r\n", "\r"] {
        assert_refused(train(text.replace('\n', end), ""), &["line 9,"]);
    }
}

#[test]
fn ragged_rows() {
    for line in 1..=6 {
        for row in ["1,2,walk", "1,2,3,4,walk", "1,2,3,walk,4", "1"] {
            let text = each_line(|index, clean| if index == line { row } else { clean }.to_owned());
            assert_refused(
                train(&text, ""),
                &[&format!("line {}:", line + 1), "4 columns"],
            );
            assert_refused(
                train(headless(&text), ""),
                &[&format!("line {line}:"), "4 columns"],
            );
        }
    }
    assert_refused(
        train(CLEAN.replace("height,", ""), ""),
        &["line 1", "3 names", "4 cells"],
    );
    assert_refused(
        train(CLEAN.replace("height,", "a,b,"), ""),
        &["line 2", "5 columns"],
    );
}

#[test]
fn an_unclosed_quote_does_not_swallow_rows() {
    assert_refused(
        train(CLEAN.replace("45,run", "45,\"run"), ""),
        &["line 5", "quote"],
    );
}

#[test]
fn nothing_to_learn_from() {
    for text in ["", "\n \n", "\u{feff}", ",,\n"] {
        assert_refused(train(text, ""), &["is empty"]);
    }
    assert_refused(train("x,y,label\n", ""), &["names but no rows"]);
    assert_refused(
        train(CLEAN.replace("45", "45\0"), ""),
        &["line 5", "zero byte"],
    );
    assert_refused(
        train("x,label\nred,a\nblue,b\n", ""),
        &["line 2", "\"red\""],
    );
    assert_refused(train("label\n1\n2\n", ""), &["no columns"]);
    assert_refused(train("x,y\n1,7\n2,7\n", ""), &["only one class"]);
    assert_refused(train(b"PK\x03\x04\x14\0\0\0\x08", ""), &["workbook"]);
    let read = |path: &str| table::read_training(Path::new(path), &options(""));
    assert_refused(read("absent.csv"), &["cannot read absent.csv"]);
}

#[test]
fn a_row_with_no_label_is_left_out() {
    for label in ["", "NaN"] {
        let table = train(CLEAN.replace("45,run", &format!("45,{label}")), "").unwrap();
        assert_eq!(table.labels, [0, 2, 0, 2, 1]);
        assert_noted(&table.notes, "1 row with no label, starting with line 5");
    }
}

#[test]
fn a_text_column_can_be_left_out() {
    let text =
        each_line(|index, line| format!("{},{line}", ["site", "north", "south"][index.min(2)]));
    assert_noted(&train(&text, "").unwrap().notes, "\"site\"");
    assert_eq!(train(&text, "--ignore site").unwrap(), clean());
}

#[test]
fn a_continuous_label_is_named() {
    for step in [0.37, 13.0] {
        let rows: String = (0..50)
            .map(|row| format!("{}.5,{}\n", row % 7, f64::from(row) * step))
            .collect();
        let table = train(format!("x,price\n{rows}"), "").unwrap();
        assert_eq!(table.targets[2], 2.0 * step);
        assert_noted(&table.notes, "\"price\"");
        assert_noted(&table.notes, "--task classify");
    }
}

#[test]
fn limits_hold_exactly() {
    let classes = |count| {
        "x,label\n".to_owned()
            + &(0..count)
                .map(|class| format!("0.5,c{class}\n"))
                .collect::<String>()
    };
    assert_eq!(
        train(classes(MAX_CLASSES), "").unwrap().labels.last(),
        Some(&255)
    );
    assert_refused(train(classes(MAX_CLASSES + 1), ""), &["limit of 256"]);

    let columns = |count| format!("{0}a\n{0}b\n", "7,".repeat(count));
    assert_eq!(
        train(columns(MAX_COLUMNS), "")
            .unwrap()
            .schema
            .columns
            .len(),
        MAX_COLUMNS
    );
    assert_refused(train(columns(MAX_COLUMNS + 1), ""), &["limit of 16384"]);
    assert_refused(train(columns(10 * MAX_COLUMNS), ""), &["limit of 16384"]);

    let longest = "é".repeat(MAX_NAME_BYTES / 2);
    for name in ["walk", "mass"] {
        assert!(train(CLEAN.replace(name, &longest), "").is_ok());
        assert_refused(
            train(CLEAN.replace(name, &format!("{longest}x")), ""),
            &["limit of 128"],
        );
    }

    assert_eq!(
        train(CLEAN.replace("1200", "-1e30"), "").unwrap().values[5],
        -1e30
    );
    for value in ["1.1e30", "1e999"] {
        assert_refused(
            train(CLEAN.replace("1200", value), ""),
            &["line 3", "limit of ±1e30"],
        );
    }

    assert_refused(
        train("1,a\n".repeat(MAX_ROWS + 2), ""),
        &["limit of 10000000 rows"],
    );
    let row = ",".repeat(999) + "\n";
    assert_refused(
        train(row.repeat(MAX_CELLS / 1000 + 1), "--delimiter ,"),
        &["limit of 100000000;"],
    );

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_refused(
        table::read_training(huge.path(), &options("")),
        &["limit of 1 GiB"],
    );
}
