//! Which columns are features, and how a later file's columns meet a model's.

use crate::*;

/// A column's cell in each row.
type Cell<'a> = &'a dyn Fn(usize) -> String;

/// Uneven values from 0 to 1008.
fn scatter(row: usize) -> usize {
    (row * row * 31 + row * 577) % 1009
}

/// Trains on 200 rows with the given first column.
fn first_column_is_kept(name: Option<&str>, cell: Cell, arguments: &str) -> bool {
    let mut text = name.map_or(String::new(), |name| format!("{name},x,label\n"));
    text.extend((0..200).map(|row| {
        format!(
            "{},{},{}\n",
            cell(row),
            scatter(row),
            scatter(row + 7) / 16 % 2
        )
    }));
    let table = train(text, arguments).unwrap();
    assert_eq!(table.rows(), 200);
    let kept = table.schema.columns.len() == 2;
    if !kept {
        assert_noted(&table.notes, "left out");
    }
    kept
}

#[test]
fn counters_ids_and_timestamps_are_left_out() {
    let counter = |row: usize| row.to_string();
    let uneven = |row: usize| (0..row).map(|row| 1 + scatter(row) % 8).sum::<usize>();
    let millis = |row: usize| (5000 + row % 100 * 20 + row % 3).to_string();
    let cases: [(Option<&str>, Cell); 29] = [
        (Some("ID_number"), &|row| (uneven(row) + 70_000).to_string()),
        (Some("sample_id"), &|row| (10 * row).to_string()),
        (Some("key"), &|row| uneven(row * 77 % 200).to_string()),
        (Some("CaseNo"), &|row| uneven(row * 77 % 200).to_string()),
        (Some("q7"), &|row| uneven(row).to_string()),
        (Some("q7"), &|row| {
            (9000.0 - uneven(row) as f64 * 0.13).to_string()
        }),
        (Some("q7"), &|row| {
            (400 + row + 1000 * (row / 120)).to_string()
        }),
        (Some("seconds"), &|row| (row * row).to_string()),
        (Some("Subject"), &|row| format!("P{}", row % 7)),
        (Some("rtc"), &millis),
        (Some("host_time"), &|row| (row as f64 * 0.25).to_string()),
        (Some("sample"), &|row| (row * 77 % 200).to_string()),
        (None, &counter),
        (Some(""), &counter),
        (Some("#"), &counter),
        (Some("k"), &|row| (row + 5001).to_string()),
        (Some("Unnamed: 0"), &|row| (row * 77 % 200).to_string()),
        (Some(""), &|row| (row * 77 % 200).to_string()),
        (Some("Sample No"), &|row| (row % 100).to_string()),
        (Some("patientID"), &|row| (row * 7919 % 10007).to_string()),
        (Some("id"), &|row| format!("S-{row}")),
        (Some("session_id"), &|row| (row / 25).to_string()),
        (None, &millis),
        (Some("ms"), &millis),
        (Some("Time (s)"), &|row| (row as f64 * 0.01).to_string()),
        (Some("timestamp"), &|row| scatter(row).to_string()),
        (Some("logged"), &|row| {
            (1_700_000_000 + row * row).to_string()
        }),
        (Some("when"), &|row| {
            format!("2024-05-01T10:{:02}:{:02}Z", row / 60, row % 60)
        }),
        (None, &|row| format!("{:02}.05.2024", row % 28 + 1)),
    ];
    for (name, cell) in cases {
        assert!(
            !first_column_is_kept(name, cell, ""),
            "{name:?} {}",
            cell(1)
        );
    }
    assert!(first_column_is_kept(Some("id"), &counter, "--keep-ids"));
}

#[test]
fn measurements_are_kept_even_when_sorted() {
    let mut sorted: Vec<usize> = (0..200).map(scatter).collect();
    sorted.sort_unstable();
    for name in [
        None,
        Some("x0"),
        Some("T"),
        Some("count"),
        Some("rise_time"),
        Some("refractive index"),
        Some("humid"),
    ] {
        for scale in [1.0, 0.01] {
            let cell = |row: usize| (sorted[row] as f64 * scale).to_string();
            assert!(first_column_is_kept(name, &cell, ""), "{name:?}");
        }
    }
    // A swept setting, a measured duration, and a motor's d-axis current.
    assert!(first_column_is_kept(
        Some("frequency"),
        &|row| (row * 50).to_string(),
        ""
    ));
    assert!(first_column_is_kept(
        Some("time"),
        &|row| scatter(row).to_string(),
        ""
    ));
    assert!(first_column_is_kept(
        Some("Id"),
        &|row| format!("0.{}", scatter(row)),
        ""
    ));
}

#[test]
fn the_index_of_pandas_or_r() {
    let pandas = each_line(|index, line| {
        if index == 0 {
            format!(",{line}")
        } else {
            format!("{},{line}", index - 1)
        }
    });
    let r = each_line(|index, line| {
        if index == 0 {
            line.to_owned()
        } else {
            format!("\"{index}\",{line}")
        }
    });
    for text in [pandas, r] {
        assert_eq!(train(&text, "").unwrap().schema, clean().schema, "{text}");
        assert_eq!(eval(&text, &clean().schema).unwrap().values, clean().values);
    }
}

#[test]
fn the_label_is_given_or_named_or_last() {
    let text = |name: &str| format!("{name},x,y\n0,5,7\n1,3,8\n0,4,9\n");
    let label = |name: &str, arguments: &str| train(text(name), arguments).unwrap().schema.label;
    assert_eq!(label("Class", ""), "Class");
    assert_eq!(label("kind", ""), "y");
    assert_eq!(label("kind", "--label KIND"), "kind");
    assert_eq!(label("target", "--label 2"), "x");
    assert_refused(train(text("kind"), "--label z"), &["\"z\"", "\"kind\""]);
    assert_refused(
        train("class,x,target\n0,5,a\n1,3,b\n", ""),
        &["--label class", "--label target"],
    );
    assert_refused(train("kind,x,y\na,5,7\nb,3,8\n", ""), &["--label kind"]);
}

#[test]
fn columns_match_by_name_in_any_order_and_case() {
    let schema = clean().schema;
    let table = eval("LABEL,Mass,note,width,height\nWALK,3,ok,1,2\n", &schema).unwrap();
    assert_eq!((table.values, table.labels), (vec![1.0, 2.0, 3.0], vec![2]));
    assert_noted(&table.notes, "\"note\"");
    for text in [
        "mass,height,width\n3,2,1\n",
        "width,height,mass,label\n1,2,3,\n",
        "width,height,mass,label\n1,2,3,?\n",
        "1,2,3\n",
        "run,1,2,3\n",
    ] {
        let table = predict(text, &schema).unwrap();
        assert_eq!(
            (table.values, table.labels),
            (vec![1.0, 2.0, 3.0], vec![]),
            "{text}"
        );
    }
    let schema = train("t,T,label\n1,2,a\n4,3,b\n", "").unwrap().schema;
    assert_eq!(predict("T,t\n2,1\n", &schema).unwrap().values, [1.0, 2.0]);
}

#[test]
fn a_model_without_names_matches_by_position() {
    let schema = train("a,1,2\nb,5,4\n", "--label 1").unwrap().schema;
    assert_eq!(eval("b,7,8\n", &schema).unwrap().labels, [1]);
    for text in ["b,7,8\n", "7,8\n", "x,y\n7,8\n"] {
        assert_eq!(predict(text, &schema).unwrap().values, [7.0, 8.0], "{text}");
    }
    assert_refused(
        predict("b,7,8,9\n", &schema),
        &["3 feature columns", "has 2"],
    );
}

#[test]
fn columns_that_differ_from_the_models() {
    let schema = clean().schema;
    assert_refused(
        eval(&CLEAN.replace("mass", "weight"), &schema),
        &["lacks", "\"mass\"", "\"weight\""],
    );
    assert_refused(predict("1,2\n", &schema), &["2 feature columns", "has 3"]);
    assert_refused(predict("1,2,3,4\n", &schema), &["4 feature columns"]);
    assert_refused(
        predict("width,height,mass,mass\n1,2,3,4\n", &schema),
        &["\"mass\"", "--ignore 4"],
    );
    assert_refused(
        eval("width,height,mass\n1,2,3\n", &schema),
        &["no column \"label\""],
    );
    let stray = eval(&CLEAN.replace("45,run", "45,swim"), &schema).unwrap();
    assert_eq!(stray.labels, [0, 2, 0, 2, 1]);
    assert_noted(&stray.notes, "1 row of \"swim\"");
    assert_refused(
        eval("width,height,mass,label\n1,2,3,swim\n", &schema),
        &["\"swim\"", "\"walk\""],
    );
}

#[test]
fn a_timestamp_after_the_label_is_not_the_label() {
    let rows = |last: &str| -> String {
        (0..30)
            .map(|row| format!("{},{},{last}{row:02}\n", scatter(row), row % 2))
            .collect()
    };
    let table = train(format!("x,kind,at\n{}", rows("10:15:")), "").unwrap();
    assert_eq!(
        (table.schema.label.as_str(), names(&table.schema)),
        ("kind", vec!["x"])
    );
    assert_refused(
        train(format!("x,kind,take\n{}", rows("take")), ""),
        &["\"take\"", "--label"],
    );
}

#[test]
fn a_header_that_numbers_its_columns_still_names_them() {
    let schema = train("column 1,column 2,label\n1,2,a\n4,3,b\n", "")
        .unwrap()
        .schema;
    assert_eq!(
        predict("column 2,column 1\n2,1\n", &schema).unwrap().values,
        [1.0, 2.0]
    );
}

#[test]
fn another_column_does_not_stand_in_for_the_label() {
    let schema = train("x,label\n5,0\n3,1\n", "").unwrap().schema;
    assert_refused(
        eval("x,checked\n5,1\n3,1\n", &schema),
        &["no column \"label\"", "--label"],
    );
}

#[test]
fn a_class_named_like_a_total_keeps_its_row() {
    let schema = train("x,label\n5,average\n3,good\n", "").unwrap().schema;
    assert_eq!(
        eval("x,label\n3,good\n5,average\n", &schema)
            .unwrap()
            .labels,
        [1, 0]
    );
}

#[test]
fn a_column_of_remarks_is_left_out() {
    let text =
        each_line(|index, line| format!("{line},{}", ["Remarks", "checked", ""][index.min(2)]));
    for label in ["label", "kind"] {
        let table = train(text.replace("label", label), "").unwrap();
        assert_eq!(
            (table.values, table.labels),
            (clean().values, clean().labels)
        );
        assert_noted(&table.notes, "\"Remarks\"");
    }
    assert_refused(train(CLEAN.replace("label", "note"), ""), &["--label note"]);
}

#[test]
fn a_slip_in_a_label_is_merged_or_noted() {
    let with = |label: &str| {
        let rows = "0.5,idle\n2.5,C++\n1.5,C\n".repeat(12);
        train(format!("x,label\n{rows}0.25,{label}\n"), "").unwrap()
    };
    for spelling in ["idle.", "Idle. ", "ｉｄｌｅ"] {
        let table = with(spelling);
        assert_eq!(table.schema.classes, ["C", "C++", "idle"]);
        assert_eq!(table.labels.last(), Some(&2));
    }
    let table = with("idel");
    assert_eq!(table.schema.classes.len(), 4);
    assert_noted(&table.notes, "only one row for \"idel\"");
}
