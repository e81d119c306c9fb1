//! Teaching a factory model must only help.

use crate::support::Folder;

/// The mean recall of some digits, or of all the others.
fn recall(folder: &Folder, model: &str, data: &str, digit: &str, is_own: bool) -> f64 {
    let facts = folder.json(&format!("eval {model} {data}"));
    let rows = facts["confusion"].as_array().unwrap().iter().enumerate();
    let recalls: Vec<f64> = (rows
        .filter(|(class, _)| (facts["classes"][class] == digit) == is_own))
    .map(|(class, row)| {
        row[class].as_f64().unwrap()
            / row
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|count| count.as_f64())
                .sum::<f64>()
    })
    .collect();
    recalls.iter().sum::<f64>() / recalls.len() as f64
}

/// Copies up to this many of the rows that are of a digit, or that are not.
fn copy(folder: &Folder, [from, to]: [&str; 2], digit: &str, is_own: bool, most: usize) {
    let text = String::from_utf8(folder.read(from)).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    let rows = rows
        .lines()
        .filter(|row| row.ends_with(&format!(",{digit}")) == is_own)
        .take(most);
    folder.write(
        to,
        rows.fold(header.to_owned(), |text, row| text + "\n" + row),
    );
}

#[test]
fn a_table_is_taught_a_known_class_or_a_new_one_and_keeps_the_others() {
    let folder = Folder::new();
    copy(&folder, ["train.csv", "nine.csv"], "4", false, usize::MAX);
    copy(&folder, ["test.csv", "others.csv"], "4", false, usize::MAX);
    copy(&folder, ["train.csv", "fours.csv"], "4", true, 5);
    copy(&folder, ["train.csv", "twos.csv"], "2", true, 3);
    for number in ["f32", "i16"] {
        folder.run(&format!(
            "train nine.csv --number {number} --no-calibration --transform none --out factory.mfld"
        ));
        let before = recall(&folder, "factory.mfld", "others.csv", "4", false);
        let shown = folder.run(
            "teach factory.mfld twos.csv --out known.mfld --test others.csv --plot taught.svg",
        );
        assert!(shown.contains("before   after"), "{shown}");
        assert!(recall(&folder, "known.mfld", "others.csv", "4", false) > before - 0.015);

        folder.run("teach known.mfld fours.csv --out new.mfld");
        let [new, old] =
            [true, false].map(|is_own| recall(&folder, "new.mfld", "test.csv", "4", is_own));
        assert!(
            new > 0.85 && old > before - 0.04,
            "{new}, and {old} after {before}"
        );
        let scaler = |model: &str| folder.json(&format!("inspect {model}"))["columns"].take();
        assert_eq!(scaler("new.mfld"), scaler("factory.mfld"));
    }
}
