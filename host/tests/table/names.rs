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

fn classes(stems: &str, arguments: &str) -> Result<String> {
    Ok(tree(stems)
        .read("", &format!("--window 10 {arguments}"))?
        .schema
        .classes
        .join(","))
}

#[test]
fn takes_are_merged_and_classes_are_not() {
    for (stems, expected) in [
        ("pour_01,pour_02,knock_01,knock_02", "knock,pour"),
        ("pour1,pour2,knock1,knock2", "knock,pour"),
        ("01-pour,02-pour,03-knock,04-knock", "knock,pour"),
        ("pour,pour (2),knock", "knock,pour"),
        (
            "pour take 1,pour take 2,knock_trial1,knock_trial2",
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
        ("fan1_01,fan1_02,fan2_01,fan2_02", "fan1,fan2"),
        ("gear_1_01,gear_1_02,gear_2_01,gear_2_02", "gear_1,gear_2"),
        (
            "Mia_rowing,Mia_sitting,Tom_rowing,Tom_sitting",
            "rowing,sitting",
        ),
        (
            "rowing_mia_1,rowing_mia_2,sitting_mia_1,rowing_tom_1,sitting_tom_1,sitting_tom_2",
            "rowing,sitting",
        ),
        (
            "subject1_pour,subject1_knock,subject2_pour,subject2_knock",
            "knock,pour",
        ),
        ("pour_p01,knock_p01,pour_p02,knock_p02", "knock,pour"),
        ("gear_1,gear_2,gear_3", "gear_1,gear_2,gear_3"),
        ("idle,gear_1,gear_2", "gear_1,gear_2,idle"),
        ("gap_0.5,gap_1.5,gap_2.5", "gap_0.5,gap_1.5,gap_2.5"),
        ("1,2,3", "1,2,3"),
        (
            "Swipe_left,Swipe_right,Tilt_left,Tilt_right",
            "Swipe_left,Swipe_right,Tilt_left,Tilt_right",
        ),
        (
            "ring-light,ring-heavy,cage-light,cage-heavy",
            "cage-heavy,cage-light,ring-heavy,ring-light",
        ),
        ("pour/1,pour/2,knock/1,knock/2", "knock,pour"),
        ("4/mia_1,4/tom_1,5/mia_1,5/tom_1", "4,5"),
        ("pour/monday/1,pour/friday/1,knock/a/1", "knock,pour"),
        (
            "mia/rowing,mia/sitting,tom/rowing,tom/sitting",
            "rowing,sitting",
        ),
        (
            "user1/pour_1,user1/knock_1,user2/pour_2,user2/knock_2",
            "knock,pour",
        ),
    ] {
        assert_eq!(
            classes(stems, "")
                .map_err(|error| error.to_string())
                .as_deref(),
            Ok(expected),
            "{stems}"
        );
    }
}

#[test]
fn two_readings_are_settled_by_an_option() {
    for (stems, option, expected) in [
        (
            "ring_7,ring_14,cage_7,cage_14",
            "name",
            "cage_7,cage_14,ring_7,ring_14",
        ),
        ("ring_7,ring_14,cage_7,cage_14", "words", "cage,ring"),
        (
            "mia_pour,mia_knock,tom_pour,tom_knock",
            "last",
            "knock,pour",
        ),
        (
            "pour_mia_1,knock_mia_1,pour_tom_1,knock_tom_1",
            "first",
            "knock,pour",
        ),
        (
            "4_mia_1,4_mia_2,4_tom_1,5_mia_1,5_tom_1,5_tom_2",
            "first",
            "4,5",
        ),
        (
            "pour/mia,pour/tom,knock/mia,knock/tom",
            "folder",
            "knock,pour",
        ),
        (
            "mia/pour,tom/pour,mia/knock,tom/knock",
            "name",
            "knock,pour",
        ),
    ] {
        let refusal = classes(stems, "").expect_err(stems).to_string();
        assert!(
            refusal.contains("--class-by") && refusal.contains(option),
            "{refusal}"
        );
        assert_eq!(
            classes(stems, &format!("--class-by {option}")).unwrap(),
            expected
        );
    }
}

#[test]
fn people_in_names_are_groups() {
    let set = tree("Mia_rowing,Mia_sitting,Tom_rowing,Tom_sitting")
        .read("", "--window 20")
        .unwrap();
    assert_eq!(
        (set.labels, set.groups.ids),
        (vec![0, 1, 0, 1], vec![0, 0, 1, 1])
    );
    assert!(set.groups.column.is_some());
}

#[test]
fn later_names_meet_the_models_classes() {
    use host::dataset::Labels::{Growing, Known};
    let model = tree("pour_1,pour_2,gear1_1,gear1_2").describe("", "--window 20");
    for (stems, labels, expected) in [
        ("pour_7", Known, "pour"),
        ("gear1_3,pour.k2x9", Known, "gear1,pour"),
        ("Ida_pour,Zoe_pour", Known, "pour,pour"),
        ("hard_pour", Known, ""),
        ("lift_01", Growing, "lift"),
        ("Ida_lift,Ida_pour", Growing, "lift,pour"),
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
