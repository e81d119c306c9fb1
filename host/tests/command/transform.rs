use crate::support::Folder;

/// Writes a parity problem as `p.csv` and `q.csv`, and returns the command that trains on it.
fn parity(folder: &Folder, options: &str) -> &'static str {
    folder.run(&format!(
        "parity {options} --test-samples 500 --csv p.csv --test-csv q.csv"
    ));
    "train p.csv --test q.csv --keep-ids --out m"
}

#[test]
fn the_diagonal_form_finds_an_isotropic_parity_s_support() {
    let folder = Folder::new();
    let train = parity(&folder, "--dim 50 --support 4,17,33 --samples 2000");
    let accuracy = |options: &str| {
        folder.number(
            &format!("{train} --particles 8 --steps 2000 {options}"),
            "test_accuracy",
        )
    };
    assert!(accuracy("--transform none") < 0.9);
    for number in ["f32", "i16"] {
        assert!(accuracy(&format!("--transform diagonal --number {number}")) >= 0.99);
        assert!(folder.number("eval m q.csv", "accuracy") >= 0.99);
        let facts = folder.json("inspect m");
        let columns = facts["columns"].as_array().unwrap().iter();
        let strong: Vec<_> = columns
            .filter(|column| column["emphasis"].as_f64().unwrap() > 1.5)
            .collect();
        assert_eq!(
            (strong.len(), &facts["transform"]),
            (3, &"diagonal".into()),
            "{strong:?}"
        );
    }
}

#[test]
fn the_full_form_finds_a_rotated_parity_where_the_printed_one_does_not() {
    let folder = Folder::new();
    let train = parity(&folder, "--dim 30 --degree 4 --samples 4000 --rotate");
    let accuracy = |form: &str| {
        folder.number(
            &format!("{train} --steps 4000 --transform {form}"),
            "test_accuracy",
        )
    };
    let (printed, full) = (accuracy("paper"), accuracy("full"));
    assert!(
        full >= 0.85 && full > printed + 0.2,
        "{full} against {printed}"
    );
    assert_eq!(folder.number("eval m q.csv", "accuracy"), full);
    folder.refuses(&format!("{train} --transform full --number i16"), "f32");
    folder.refuses(
        &format!("{train} --transform none --resume m"),
        "keeps its transform",
    );
}

#[test]
fn auto_takes_the_transform_only_when_held_out_rows_show_a_gain() {
    let folder = Folder::new();
    let choice = |line: &str| folder.json(line)["transform"].clone();
    assert_eq!(
        choice(parity(&folder, "--dim 50 --degree 3 --samples 2000")),
        "diagonal"
    );
    assert_eq!(
        choice(parity(&folder, "--dim 12 --degree 1 --samples 40")),
        "none"
    );
    assert_eq!(choice("train train.csv --test test.csv"), "none");
}
