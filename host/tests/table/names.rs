//! The class that a recording's path gives.

use crate::tree::{Tree, take};
use crate::*;

fn tree(stems: &str) -> Tree {
    let tree = Tree::new();
    for (index, stem) in stems.split(',').enumerate() {
        tree.write(&format!("{stem}.csv"), take(index, 20));
    }
    tree
}

fn classes(tree: &Tree, arguments: &str) -> Result<String> {
    Ok(tree.read("", arguments)?.schema.classes.join(","))
}

#[test]
fn the_structure_settles_it() {
    for (stems, expected) in [
        // A file that is no longer than a window cannot be a class.
        ("pour_01,pour_02,knock_01,knock_02", "knock,pour"),
        ("pour1,pour2,knock1,knock2", "knock,pour"),
        ("01-pour,02-pour,03-knock,04-knock", "knock,pour"),
        ("pour,pour (2),knock", "knock,pour"),
        (
            "pour take 1,pour take 2,knock take 1,knock take 2",
            "knock,pour",
        ),
        (
            "pour_2031-05-06_10-00-07,pour_2031-05-06_10-02-31,knock_2031-05-07_09-00-00,knock_2031-05-07_09-05-40",
            "knock,pour",
        ),
        (
            "pour.3kq9x2.up-7,pour.a81bb0.up-7,knock.9zz1k4.up-7",
            "knock,pour",
        ),
        ("pour_x7k2,pour_q9m4,knock_b3n8,knock_z1c6", "knock,pour"),
        ("hard_knock_1,hard_knock_2,pour_1,pour_2", "hard_knock,pour"),
        ("swipe_left,swipe_right,idle", "idle,swipe_left,swipe_right"),
        ("pour/1,pour/2,knock/1,knock/2", "knock,pour"),
        ("pour/monday/1,pour/friday/1,knock/a/1", "knock,pour"),
    ] {
        let found = classes(&tree(stems), "--window 20").map_err(|error| error.to_string());
        assert_eq!(found.as_deref(), Ok(expected), "{stems}");
    }
}

#[test]
fn other_names_are_a_question_that_offers_the_right_reading() {
    for (stems, expected) in [
        (
            "ring_7,ring_14,cage_7,cage_14",
            "cage_7,cage_14,ring_7,ring_14",
        ),
        ("ring_7,ring_14,cage_7,cage_14", "cage,ring"),
        ("D01,D02,D03,D04,D05,D06", "D01,D02,D03,D04,D05,D06"),
        ("1,2,3", "1,2,3"),
        ("idle,gear_1,gear_2", "gear_1,gear_2,idle"),
        ("gear_1_01,gear_1_02,gear_2_01,gear_2_02", "gear_1,gear_2"),
        (
            "Mia_rowing,Mia_sitting,Tom_rowing,Tom_sitting",
            "rowing,sitting",
        ),
        ("pour_p01,knock_p01,pour_p02,knock_p02", "knock,pour"),
        (
            "ring-light,ring-heavy,cage-light,cage-heavy",
            "cage-heavy,cage-light,ring-heavy,ring-light",
        ),
        (
            "pour_mia_1,knock_mia_1,pour_tom_1,knock_tom_1",
            "knock,pour",
        ),
        ("4_mia_1,4_mia_2,4_tom_1,5_mia_1,5_tom_1,5_tom_2", "4,5"),
        ("a_pour_x,a_knock_y,b_pour_y,b_knock_x", "knock,pour"),
        ("pour/mia,pour/tom,knock/mia,knock/tom", "knock,pour"),
        (
            "user1/pour_1,user1/knock_1,user2/pour_2,user2/knock_2",
            "knock,pour",
        ),
    ] {
        let tree = tree(stems);
        let question = classes(&tree, "--window 10").expect_err(stems);
        let mut found = Vec::new();
        for (arguments, outcome) in offers(&question) {
            let own = classes(&tree, &format!("--window 10 {arguments}")).unwrap();
            let count = format!("{} class", own.split(',').count());
            assert!(outcome.starts_with(&count), "{stems} {arguments}: {own}");
            found.push(own);
        }
        assert!(
            found.iter().any(|own| own == expected),
            "{stems}: {found:?}"
        );
    }
}

#[test]
fn names_that_the_part_for_testing_repeats_are_classes() {
    let tree = tree("train/4/mia_1,train/4/tom_1,train/5/mia_1,train/5/tom_1,test/4/mia_2");
    assert_refused(classes(&tree, ""), &["--class-by folder"]);
    tree.write("test/5/tom_2.csv", take(0, 20));
    assert_eq!(classes(&tree, "").unwrap(), "4,5");
}

#[test]
fn a_pattern_says_where_class_and_group_lie() {
    let tree = tree("mia/x_row_1,mia/x_sit_1,tom/x_row_2,tom/x_sit_2,tom/summary");
    let read = |pattern| tree.read("", &format!("--window 20 --pattern {pattern}"));
    for pattern in [
        "{group}/x_{class}_*.csv",
        "{group}/*_{class}_*",
        "**/X_{class}_{group}",
    ] {
        let set = read(pattern).unwrap();
        assert_eq!(set.schema.classes, ["row", "sit"]);
        assert_eq!(
            (set.labels, set.groups.ids),
            (vec![0, 1, 0, 1], vec![0, 0, 1, 1])
        );
        assert_noted(&set.notes, "tom/summary.csv");
    }
    assert_refused(read("{class}.wav"), &["fits no path"]);
    assert_refused(read("{label}/*"), &["{class}"]);
}

#[test]
fn the_words_beside_a_class_are_its_group() {
    let set = tree("Mia_rowing,Mia_sitting,Tom_rowing,Tom_sitting")
        .read("", "--window 20 --class-by last")
        .unwrap();
    assert_eq!(
        (set.labels, set.groups.ids),
        (vec![0, 1, 0, 1], vec![0, 0, 1, 1])
    );
}

#[test]
fn later_names_meet_the_models_classes() {
    use host::dataset::Labels::{Growing, Known};
    let model = tree("pour_1,pour_2,gear1_1,gear1_2").describe("", "--window 20");
    for (stems, labels, expected) in [
        ("pour_7", Known, "pour"),
        ("gear1_3,pour.k2x9", Known, "gear1,pour"),
        ("Ida_pour,Zoe_gear1", Known, "pour,gear1"),
        ("hard_pour", Known, ""),
        ("lift_01", Growing, "lift"),
        ("knock_01,knock_02,pour_9", Growing, "knock,knock,pour"),
        ("gear2,gear3", Growing, "gear2,gear3"),
    ] {
        let later = tree(stems).read_like(&model, "", "", labels);
        let named = |data: host::dataset::Data| {
            data.labels()
                .iter()
                .map(|&label| data.classes()[usize::from(label)].clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            later.map_or(String::new(), |data| named(data).join(",")),
            expected,
            "{stems}"
        );
    }
}
