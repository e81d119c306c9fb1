//! The same readings, kept in each of the ways that people keep them.

use host::dataset::{Data, Labels};

use crate::tree::*;
use crate::*;

#[test]
fn a_file_for_each_example() {
    let names: [fn(&str, usize) -> String; 3] = [
        |class, index| format!("{class}/try {index}.csv"),
        |class, index| format!("{class}_{index:03}.csv"),
        |class, index| format!("{class}.t{index}q7.csv"),
    ];
    for name in names {
        let tree = Tree::of_takes(|class, index| (name(class, index), take(index, ROWS)));
        tree.write("requirements.txt", "scipy == 1.2\n");
        tree.write("plan.txt", "knock first\nthen pour\n");
        let set = tree.assert_whole("", "");
        assert_eq!((set.rate, set.groups.count()), (Some(50.0), 2 * TAKES));
        assert_noted(&set.notes, "\"plan.txt\", \"requirements.txt\"");
    }
}

#[test]
fn train_and_test_side_by_side() {
    let tree =
        Tree::of_takes(|class, index| (format!("training/{class}/{index}.csv"), take(index, ROWS)));
    tree.write("testing/pour/1.csv", take(1, ROWS));
    assert_eq!(tree.read("", "").unwrap().labels.len(), 2 * TAKES);
    assert_eq!(
        tree.read_like(&tree.describe("", ""), "", "", Labels::Known)
            .unwrap()
            .labels(),
        [1]
    );
}

#[test]
fn a_log_is_cut_within_each_run_of_a_label_and_a_wearer() {
    type Line = fn(usize, &str, usize, i16, i16) -> String;
    let forms: [(&str, Line); 3] = [
        ("user,ms,x,y,activity\n", |user, class, row, x, y| {
            format!("{user},{},{x},{y},{class}", 20 * row)
        }),
        ("class;wearer;x;y\n", |user, class, _, x, y| {
            format!("{class};w{user};{x};{y}")
        }),
        ("", |user, class, row, x, y| {
            format!(
                "{user},{class},{},{x},{y};",
                7_000_000_000 + 20_000_000 * row
            )
        }),
    ];
    for (header, line) in forms {
        // Each run has three rows too many.
        let run = |index: usize| {
            let rows = readings(index, ROWS + 3).into_iter().enumerate();
            rows.map(move |(row, [x, y])| {
                line(
                    3 + index % TAKES,
                    CLASSES[index / TAKES],
                    index * (ROWS + 3) + row,
                    x,
                    y,
                ) + "\n"
            })
        };
        let tree = Tree::new();
        tree.write(
            "log.csv",
            header.to_owned() + &(0..2 * TAKES).flat_map(run).collect::<String>(),
        );
        let set = tree.assert_whole("log.csv", "--window 24");
        assert_eq!(set.groups.ids, [0, 1, 2, 3, 4, 0, 1, 2, 3, 4], "{header}");
        assert_noted(&set.notes, "30 of 270 rows");
        assert_refused(tree.read("log.csv", "--window 60"), &["--window"]);
        let unlabelled = tree.read_like(
            &tree.describe("log.csv", "--window 24"),
            "log.csv",
            "",
            Labels::Unread,
        );
        assert_eq!(unlabelled.unwrap().examples().len(), 270 / 24);
    }
}

#[test]
fn a_folder_of_logs_and_a_log_that_is_taken_for_a_table() {
    let tree = Tree::new();
    for (name, takes) in [("monday", 0..7), ("tuesday", 7..10)] {
        let rows = takes.map(|index| {
            lines(index, |_, x, y| {
                format!("{x},{y},{}", CLASSES[index / TAKES])
            })
        });
        tree.write(
            &format!("{name}.csv"),
            "x,y,label\n".to_owned() + &rows.collect::<String>(),
        );
    }
    assert_eq!(tree.assert_whole("", "--window 24").groups.count(), 2);
    let slow =
        (0..200).map(|row| format!("{:.2},k{}\n", (f64::from(row) / 4.0).sin(), row / 50 % 2));
    let read = |path: &std::path::Path| host::fit::windows::read(path, &crate::options(""));
    assert_noted(
        crate::with_file(slow.collect::<String>(), read)
            .unwrap()
            .notes(),
        "--window",
    );
}

#[test]
fn a_lone_brief_label_and_an_empty_recording_are_left_out() {
    let tree = Tree::new();
    let run = |index: usize| {
        lines(index, |_, x, y| {
            format!("{x},{y},{}", CLASSES[index / TAKES])
        })
    };
    tree.write(
        "log.csv",
        format!(
            "x,y,label\n1,2,lift\n{}",
            (0..2 * TAKES).map(run).collect::<String>()
        ),
    );
    assert_noted(
        &tree.read("log.csv", "--window 24").unwrap().notes,
        "\"lift\"",
    );
    assert_eq!(
        tree.read("log.csv", "--window 24").unwrap().labels[TAKES],
        1
    );

    let tree = Tree::of_classes("txt", |index| {
        lines(index, |_, x, y| format!("{x},{y}")) + "\n"
    });
    tree.write("plan.txt", "knock first\nthen pour\n");
    tree.assert_whole("", "");
    tree.write("lift.txt", "x,y\n");
    assert_noted(&tree.assert_whole("", "").notes, "lift.txt");
}

#[test]
fn a_label_that_is_briefer_than_the_window_gives_the_window_around_it() {
    let row = |row: usize| {
        let is_fall = (50..54).contains(&(row % 100));
        let label = if is_fall { "fall" } else { "walk" };
        format!("{},{},{label}\n", row * row % 13, u8::from(is_fall))
    };
    let tree = Tree::new();
    tree.write(
        "log.csv",
        (0..400)
            .map(row)
            .fold("x,y,label\n".to_owned(), |text, row| text + &row),
    );
    let set = tree.read("log.csv", "--window 12").unwrap();
    assert_eq!(set.schema.classes, ["fall", "walk"]);
    let falls = set
        .examples
        .iter()
        .zip(&set.labels)
        .filter(|own| *own.1 == 0);
    let marks =
        falls.map(|(example, _)| Vec::from_iter(example.iter().skip(1).step_by(2).copied()));
    assert_eq!(
        Vec::from_iter(marks),
        [[0., 0., 0., 0., 1., 1., 1., 1., 0., 0., 0., 0.]; 4]
    );
}

#[test]
fn a_table_that_shares_no_column_with_the_takes_is_left_out() {
    let tree = Tree::of_takes(|class, index| (format!("{class}/{index}.csv"), take(index, ROWS)));
    tree.write("pour/cuts.csv", "take,ends\n5.csv,20\n6.csv,22\n");
    tree.write(
        "knock/Location.csv",
        "latitude,longitude\n48.1,11.5\n48.2,11.6\n",
    );
    assert_noted(
        &tree.assert_whole("", "").notes,
        "\"knock/Location.csv\", \"pour/cuts.csv\"",
    );
}

#[test]
fn a_given_rate_overrules_the_clock_and_is_refused_for_a_table() {
    let tree = Tree::of_takes(|class, index| (format!("{class}/{index}.csv"), take(index, ROWS)));
    assert_eq!(tree.read("", "--rate 12.5").unwrap().rate, Some(12.5));
    let model = tree.describe("", "--rate 12.5");
    let again = |arguments| tree.read_like(&model, "", arguments, Labels::Known);
    assert_refused(again(""), &["50 Hz", "--rate 12.5"]);
    again("--rate 12.5").unwrap();

    tree.write("table.csv", CLEAN);
    let model = tree
        .data("table.csv", "")
        .unwrap()
        .describe(mfld::NumberKind::F32);
    assert_refused(
        tree.read_like(&model, "table.csv", "--rate 10", Labels::Known),
        &["leave out --rate"],
    );
}

#[test]
fn a_folder_of_logs_of_a_quantity_is_a_table_with_a_group_for_each_file() {
    let tree = Tree::new();
    for cycle in 0..3 {
        let rows = (0..100).map(|row| format!("{}.5,{}.{cycle}\n", row * row % 17, row * 37 % 100));
        tree.write(
            &format!("cycle{cycle}.csv"),
            "volts,charge\n".to_owned() + &rows.collect::<String>(),
        );
    }
    let Data::Table(table) = tree.data("", "--label charge").unwrap() else {
        panic!("recordings");
    };
    assert_eq!((table.targets.len(), table.groups.count()), (300, 3));
    assert_refused(
        tree.data("", "--label charge --window 10"),
        &["leave out --window"],
    );
}

#[test]
fn files_whose_labels_do_not_last_are_one_table() {
    let tree = Tree::new();
    tree.write("january.csv", CLEAN);
    tree.write("february.csv", CLEAN);
    let data = tree.data("", "").unwrap();
    assert!(matches!(data, Data::Table(_)));
    assert_eq!(data.labels(), clean().labels.repeat(2));
}

#[test]
fn a_log_for_each_person_with_numbers_for_labels_needs_its_column_named_once() {
    let tree = Tree::new();
    for person in 0..2 {
        let rows =
            (0..8).map(|index| lines(index, |_, x, y| format!("{x}\t{y}\t{}", 1 + index / 4)));
        tree.write(&format!("subject{person}.log"), rows.collect::<String>());
    }
    assert_refused(tree.read("", "--window 24"), &["--label 3"]);
    let model = tree.describe("", "--window 24 --label 3");
    let later = tree
        .read_like(&model, "subject1.log", "", Labels::Growing)
        .unwrap();
    assert_eq!(later.labels(), [0, 0, 0, 0, 1, 1, 1, 1]);
}

#[test]
fn sensors_are_aligned_by_time() {
    let names: [fn(&str, &str) -> String; 2] = [
        |class, sensor| format!("{class}/{sensor}.csv"),
        |class, sensor| format!("{class}_{sensor}.csv"),
    ];
    for name in names {
        let tree = Tree::new();
        for class in CLASSES {
            // The gyroscope starts later and is slower. Both rise in steps, between the times of the other.
            let fast = (0..100).map(|row| format!("{},{}\n", 10 * row, row % 7));
            let slow = (0..60).map(|row| format!("{},{}\n", 35 + 20 * row, 40 * (row % 2)));
            tree.write(
                &name(class, "Accelerometer"),
                "millis,x\n".to_owned() + &fast.collect::<String>(),
            );
            tree.write(
                &name(class, "Gyroscope"),
                "millis,x\n".to_owned() + &slow.collect::<String>(),
            );
        }
        let set = tree.read("", "--window 4").unwrap();
        assert_eq!(
            crate::names(&set.schema),
            ["Accelerometer x", "Gyroscope x"]
        );
        assert_eq!(set.examples[0], [4., 10., 5., 30., 6., 30., 0., 10.]);
        assert_eq!((set.labels.len(), set.rate), (48, Some(100.0)));
    }
}

#[test]
fn a_signal_on_each_line() {
    let tree = Tree::of_classes("csv", |index| {
        readings(index, ROWS)
            .concat()
            .iter()
            .map(|value| format!("{value} "))
            .collect::<String>()
            + "\n"
    });
    assert_noted(&tree.assert_whole("", "").notes, "2 interleaved");
    assert_eq!(tree.read("", "--axes 4").unwrap().typical_rows(), 12);
    assert_refused(tree.read("", "--axes 5"), &["48 readings", "--axes"]);
}

#[test]
fn what_sketches_print() {
    let plain = |index| lines(index, |_, x, y| format!("{x},{y}"));
    for gap in ["\n", ""] {
        for message in ["Hold still...", "Stored 24 rows, 3 left", "-----"] {
            Tree::of_classes("txt", |index| format!("{}{message}\n{gap}", plain(index)))
                .assert_whole("", "");
        }
    }
    let plotted: [fn(usize, i16, i16) -> String; 3] = [
        |_, x, y| format!("Acc X:{x},Acc Y:{y}"),
        |_, x, y| format!("Acc X: {x}\tAcc Y: {y}"),
        |_, x, y| format!("Acc X={x} Acc Y={y} "),
    ];
    for line in plotted {
        let tree = Tree::of_classes("txt", |index| {
            format!("Take: next\n{}\n", lines(index, line))
        });
        assert_eq!(names(&tree.assert_whole("", "").schema), ["Acc X", "Acc Y"]);
    }
}

#[test]
fn a_few_broken_lines_cost_their_examples_and_many_are_an_error() {
    for broken in ["7", "1,2,3", "ovf,4", "nan,nan", "1.5-2,3", "\u{fffd}4,x"] {
        let with = |is_broken: fn(usize) -> bool| {
            Tree::of_classes("csv", |index| {
                lines(index, |row, x, y| {
                    if is_broken(row) {
                        broken.into()
                    } else {
                        format!("{x},{y}")
                    }
                }) + "\n"
            })
        };
        for arguments in ["", "--window 24"] {
            let set = with(|row| [ROWS, 3 * ROWS - 1, 6 * ROWS + 5].contains(&row))
                .read("", arguments)
                .unwrap();
            let firsts = [0, 3, 4, 5, 7, 8, 9].map(|index| f64::from(readings(index, 1)[0][0]));
            assert_eq!(
                set.examples
                    .iter()
                    .map(|example| example[0])
                    .collect::<Vec<_>>(),
                firsts,
                "{broken}"
            );
            assert_eq!(set.notes.len(), 1, "{:?}", set.notes);
            assert_noted(&set.notes, "knock.csv, line 26, 74, ");
        }
        assert_refused(
            with(|row| row % 12 == 5).read("", ""),
            &["knock.csv, line 6"],
        );
    }
}
