//! Edge Impulse's exports, in each form of sample and of index.

use serde_json::{Value, json};

use crate::tree::*;
use crate::*;

fn sample(rows: Vec<[i16; 2]>) -> Value {
    let rows: Vec<_> = rows.iter().map(|row| row.map(f64::from)).collect();
    let sensors = json!([{ "name": "x" }, { "name": "y" }]);
    json!({ "payload": { "interval_ms": 16, "sensors": sensors, "values": rows } })
}

fn one_take(index: usize) -> String {
    sample(readings(index, ROWS)).to_string()
}

fn listed(path: String, label: Value) -> Value {
    json!({ "path": path, "category": "training", "label": label })
}

/// Samples whose names say nothing, and their entries in an index.
fn renamed() -> (Tree, Vec<Value>) {
    let name = |index| format!("sample.a{index}b.json");
    let entry = |index| {
        listed(
            name(index),
            json!({ "type": "label", "label": CLASSES[index / TAKES] }),
        )
    };
    let tree = Tree::of_takes(|_, index| (name(index), one_take(index)));
    (tree, (0..2 * TAKES).map(entry).collect())
}

fn index(files: &[Value]) -> String {
    json!({ "version": 1, "files": files }).to_string()
}

#[test]
fn samples_are_json_or_cbor() {
    let json = Tree::of_takes(|class, index| (format!("{class}.a{index}b.json"), one_take(index)));
    json.write("package.json", "{}");
    let cbor = Tree::of_takes(|class, index| {
        let mut bytes = Vec::new();
        ciborium::into_writer(&sample(readings(index, ROWS)), &mut bytes).unwrap();
        (format!("{class}.a{index}b.cbor"), bytes)
    });
    for tree in [&json, &cbor] {
        let set = tree.assert_whole("", "");
        assert_eq!((names(&set.schema), set.rate), (vec!["x", "y"], Some(62.5)));
    }
    json.write("pour.a9b.json", one_take(0).replace("[[", "[[1,"));
    assert_refused(json.read("", ""), &["pour.a9b.json", "row 1"]);
    cbor.write("pour.a9b.cbor", b"\xa1\x67payload\xa1");
    assert_refused(cbor.read("", ""), &["pour.a9b.cbor", "not as Edge Impulse"]);
}

#[test]
fn the_index_gives_the_classes_whole_or_a_line_a_file() {
    let (tree, files) = renamed();
    let lines = files
        .iter()
        .map(|file| format!("{}\n", json!({ "__key": "files", "__item": file })));
    for text in [
        index(&files),
        "{\"__ndjson\":true,\"version\":1}\n".to_owned() + &lines.collect::<String>(),
    ] {
        tree.write("info.labels", text);
        tree.assert_whole("", "");
    }
    let keyed = json!({ "type": "keyvalue-labels", "labels": { "load": "high" } });
    tree.write(
        "info.labels",
        index(&[listed("sample.a0b.json".into(), keyed)]),
    );
    assert_refused(tree.read("", ""), &["info.labels", "keys with values"]);
}

#[test]
fn an_export_may_have_no_part_for_testing() {
    let tree =
        Tree::of_takes(|_, index| (format!("training/sample.a{index}b.json"), one_take(index)));
    tree.write("training/info.labels", index(&renamed().1));
    tree.assert_whole("", "");
    assert_refused(tree.read("", "--delimiter ;"), &["leave out --delimiter"]);
}

#[test]
fn a_clock_among_the_sensors_is_no_channel() {
    let tree = Tree::of_takes(|class, index| {
        let rows = readings(index, ROWS).into_iter().zip(0..);
        let rows = Vec::from_iter(rows.map(|([x, y], row)| [20 * row, x, y]));
        let sensors = ["millis", "x", "y"].map(|name| json!({ "name": name }));
        let sample = json!({ "payload": { "sensors": sensors, "values": rows } });
        (
            format!("{class}.{}x7.json", index % TAKES),
            sample.to_string(),
        )
    });
    assert_eq!(tree.assert_whole("", "").rate, Some(50.0));
}

#[test]
fn a_clock_is_left_out_even_of_a_sample_too_short_to_show_it() {
    let tree = Tree::new();
    for (name, rows) in [
        ("pour.a1b", 2),
        ("pour.a2b", 1),
        ("knock.a3b", 2),
        ("knock.a4b", 2),
    ] {
        let rows = (0..rows)
            .map(|row| [730 + 10 * row, 5 - row * row])
            .collect();
        let text = sample(rows).to_string().replace("\"x\"", "\"timestamp\"");
        tree.write(&format!("{name}.json"), text);
    }
    assert_eq!(names(&tree.read("", "").unwrap().schema), ["y"]);
}

#[test]
fn a_file_that_the_index_missed_takes_the_class_in_its_path() {
    let (tree, files) = renamed();
    tree.write("info.labels", index(&files));
    tree.write("extra/pour.json", one_take(99));
    tree.write("more/knock/1.json", one_take(98));
    let set = tree.read("", "--pattern **/*.json").unwrap();
    assert_eq!(set.schema.classes, CLASSES);
    assert_eq!(set.examples.len(), 2 * TAKES + 2);
}

#[test]
fn an_unlabelled_sample_is_left_out() {
    let (tree, mut files) = renamed();
    tree.write("pour.a99b.json", one_take(99));
    files.push(listed(
        "pour.a99b.json".into(),
        json!({ "type": "unlabeled" }),
    ));
    tree.write("info.labels", index(&files));
    assert_noted(&tree.assert_whole("", "").notes, "no label");
}

#[test]
fn spans_give_each_row_its_class() {
    let span = |class: usize, rows: std::ops::Range<usize>| json!({ "label": CLASSES[class], "startIndex": rows.start, "endIndex": rows.end - 1 });
    let (half, all) = (TAKES * ROWS, 2 * TAKES * ROWS);
    let in_order = [span(0, 0..half), span(1, half..all)];
    let backwards = [span(1, half..all), span(0, 0..half)];
    let overlapping = [span(0, 0..all), span(1, half..all)];
    for spans in [in_order, backwards, overlapping] {
        let label = json!({ "type": "multi-label", "labels": spans });
        let beside =
            json!({ "type": "structured-labels", "structuredLabels": { "log.1.json": spans } });
        for (name, text) in [
            ("info.labels", index(&[listed("log.1.json".into(), label)])),
            ("structured_labels.labels", beside.to_string()),
        ] {
            let (tree, rows) = (
                Tree::new(),
                (0..2 * TAKES).flat_map(|take| readings(take, ROWS)),
            );
            tree.write("training/log.1.json", sample(rows.collect()).to_string());
            tree.write(&format!("training/{name}"), text);
            tree.assert_whole("", "--window 24");
        }
    }
}
