//! Where the contents of files have two readings, each one that is offered can be read.

use host::dataset::Data;

use crate::tree::Tree;
use crate::*;

fn scatter(row: usize) -> f64 {
    ((row * row * 31 + row * 577) % 1009) as f64 / 100.0
}

fn file(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(header.to_owned(), |text, index| text + &row(index) + "\n")
}

/// Reading `name` stops and offers just the `expected` arguments. Returns what each gives.
#[track_caller]
fn answers(tree: &Tree, name: &str, given: &str, expected: &[&str]) -> Vec<Data> {
    let offered = offers(&tree.data(name, given).unwrap_err());
    assert_eq!(Vec::from_iter(offered.iter().map(|own| &own.0)), expected);
    let read = |arguments| tree.data(name, &format!("{given} {arguments}")).unwrap();
    expected.iter().map(read).collect()
}

fn table(data: &Data) -> &Table {
    match data {
        Data::Table(table) => table,
        Data::Recordings(..) => panic!("recordings"),
    }
}

#[test]
fn codes_before_a_quantity_may_be_the_label() {
    let tree = Tree::new();
    tree.write(
        "a.txt",
        file("", 80, |row| {
            format!("{}\t{}\t{}", row % 4, scatter(row + 99), scatter(row))
        }),
    );
    let read = answers(&tree, "a.txt", "", &["--label 1", "--label 3"]);
    assert_eq!(read[0].classes(), ["0", "1", "2", "3"]);
    assert_eq!(table(&read[1]).targets.len(), 80);
}

#[test]
fn a_last_quantity_is_doubted_if_it_is_one_of_a_series_or_a_count_follows() {
    let tree = Tree::new();
    let row = |row| {
        format!(
            "{},{},{}",
            scatter(row),
            scatter(row + 40),
            scatter(row + 99)
        )
    };
    tree.write("axes.csv", file("ax,ay,az\n", 80, row));
    let read = answers(&tree, "axes.csv", "", &["--label az", "--task anomaly"]);
    assert_eq!(table(&read[0]).targets.len(), 80);
    assert_eq!(names(&table(&read[1]).schema), ["ax", "ay", "az"]);

    tree.write("fit.csv", file("x1,x2,y1\n", 80, row));
    assert_eq!(tree.data("fit.csv", "").unwrap().classes(), ["y1"]);

    let counted = |index| format!("{},{}", row(index), 500 - index);
    tree.write("life.csv", file("gas,heat,damp,time_left\n", 200, counted));
    let read = answers(
        &tree,
        "life.csv",
        "",
        &["--label time_left", "--label damp"],
    );
    assert_eq!(read[0].classes(), ["time_left"]);
}

#[test]
fn a_column_that_numbers_the_takes_is_no_channel_unasked() {
    let tree = Tree::new();
    for (class, name) in ["idle", "swipe"].into_iter().enumerate() {
        let row = |row| format!("{},{name},{}", scatter(row + class), row / 16 + row / 160);
        tree.write(&format!("{name}.csv"), file("", 320, row));
    }
    let read = answers(&tree, "", "", &["--group 3", "--ignore 3", "--use 3"]);
    assert_eq!(
        Vec::from_iter(read[0].examples().iter().map(Vec::len)),
        [16; 40]
    );
}

#[test]
fn a_class_whose_files_are_far_longer_than_the_others_is_offered_a_window() {
    let tree = Tree::new();
    for take in 0..5 {
        tree.write(
            &format!("tap/{take}.csv"),
            file("x\n", 8, |row| scatter(row + take).to_string()),
        );
    }
    tree.write(
        "hum/0.csv",
        file("x\n", 160, |row| scatter(row).to_string()),
    );
    assert_eq!(
        answers(&tree, "", "", &["--window 8"])[0].labels().len(),
        25
    );
}

#[test]
fn a_folder_around_the_data_settles_no_question() {
    let tree = Tree::new();
    for path in [
        "raw/gin.csv",
        "raw/cider.csv",
        "cut/gin/1.csv",
        "cut/gin/2.csv",
        "cut/cider/1.csv",
    ] {
        tree.write(
            &format!("data/{path}"),
            file("x\n", 200, |row| scatter(row).to_string()),
        );
    }
    assert!(offers(&tree.data("data", "").unwrap_err()).len() > 1);
    assert_refused(tree.data("", ""), &["more than one part may be the class"]);
}

#[test]
fn a_stray_cell_far_to_the_right_makes_no_line_a_signal() {
    let tree = Tree::new();
    for (class, name) in ["fall.csv", "walk.csv"].into_iter().enumerate() {
        let end = |row| ",".repeat(38) + if row == 9 { "w" } else { "" };
        let row = |row| format!("{},{}{}", scatter(row + class), scatter(row + 50), end(row));
        tree.write(name, file("", 320, row));
    }
    let Data::Recordings(set, ..) = tree.data("", "").unwrap() else {
        panic!("a table");
    };
    assert!(set.layout.ends_with("rows of readings"), "{}", set.layout);
    assert_eq!(set.schema.columns.len(), 2);
}

#[test]
fn a_column_that_lasts_in_numbered_logs_may_be_the_label() {
    let tree = Tree::new();
    for log in 0..3 {
        let row = |row| format!("{},{}", scatter(row + log), row / 60 % 2);
        tree.write(&format!("{log}.csv"), file("x,broken\n", 180, row));
    }
    let read = answers(
        &tree,
        "",
        "--window 20",
        &["--label broken", "--class-by name"],
    );
    assert_eq!((read[0].classes().len(), read[1].classes().len()), (2, 3));
}

#[test]
fn a_number_that_is_no_measurement_is_named() {
    let tree = Tree::new();
    let with = |code: &str, every: usize, row: usize| match row % every {
        7 => code.to_owned(),
        _ => scatter(row).to_string(),
    };
    let offered = ["--missing=-200", "--missing none"];

    tree.write(
        "input.csv",
        file("gas,label\n", 100, |row| {
            format!("{},k{}", with("-200", 10, row), row % 2)
        }),
    );
    let read = answers(&tree, "input.csv", "", &offered);
    let gas = |data| table(data).values[7];
    assert_eq!(
        (gas(&read[0]), gas(&read[1])),
        (table(&read[0]).schema.columns[0].mean, -200.0)
    );
    assert!(gas(&read[0]) > 0.0);

    // The end of a long tail, in a few repeated rows, is no code.
    tree.write(
        "tail.csv",
        file("gas,label\n", 600, |row| {
            format!("{},k{}", with("30", 200, row), row % 2)
        }),
    );
    tree.data("tail.csv", "").unwrap();

    // One wild label is enough to ruin a regressor.
    tree.write(
        "wild.csv",
        file("x,target\n", 100, |row| {
            format!("{},{}", scatter(row + 3), with("-200", 100, row))
        }),
    );
    let read = answers(&tree, "wild.csv", "", &offered);
    assert_eq!((table(&read[0]).rows(), table(&read[1]).rows()), (99, 100));

    for class in ["knock", "pour"] {
        tree.write(
            &format!("takes/{class}.csv"),
            file("x\n", 100, |row| with("-200", 10, row)),
        );
    }
    let read = answers(&tree, "takes", "--window 20", &offered);
    assert!(
        read[0]
            .examples()
            .iter()
            .flatten()
            .all(|&value| value >= 0.0)
    );

    tree.write(
        "word.csv",
        file("gas,label\n", 100, |row| {
            format!("{},k{}", with("ERR", 10, row), row % 2)
        }),
    );
    assert_refused(tree.data("word.csv", ""), &["--missing ERR"]);
    assert_noted(
        tree.data("word.csv", "--missing ERR").unwrap().notes(),
        "10 empty cells",
    );
}

#[test]
fn labels_in_a_file_of_their_own_are_refused() {
    let tree = Tree::new();
    tree.write(
        "X.txt",
        file("", 60, |row| {
            format!("{} {}", scatter(row), scatter(row + 99))
        }),
    );
    tree.write("y.txt", file("", 60, |row| (row / 20).to_string()));
    assert_refused(tree.data("", ""), &["\"y.txt\"", "join"]);
}
