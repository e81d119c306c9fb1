use crate::support::Folder;

#[test]
fn predict_prints_text_labels_and_needs_no_label_column() {
    let folder = Folder::with_pets();
    folder.write("new.csv", "AGE,Weight\n1,29\n2,0.1\n3,4.1\n");
    for number in ["f32", "i16"] {
        folder.run(&format!(
            "train pets.csv --steps 500 --out m --number {number}"
        ));
        let text = folder.run("predict m new.csv");
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        assert_eq!(
            reader.headers().unwrap(),
            vec!["label", "probability", "nearest", "strangeness"]
        );
        let rows: Vec<(String, f64, String, f64)> =
            reader.deserialize().map(Result::unwrap).collect();
        assert_eq!(
            rows.iter().map(|row| &row.0).collect::<Vec<_>>(),
            ["dog, large", "'=mouse", "cat"]
        );
        assert!(
            rows.iter()
                .all(|row| (0.5..=1.0).contains(&row.1) && row.0 == row.2),
            "{text}"
        );
    }
}

#[test]
fn inspect_and_size_describe_the_model() {
    let folder = Folder::with_pets();
    folder.run("train pets.csv --steps 10 --particles 20 --out m");
    let facts = folder.json("inspect m");
    assert_eq!(
        (&facts["particles"], &facts["columns"][1]["name"]),
        (&20.into(), &"age".into())
    );
    assert!((facts["columns"][0]["center"].as_f64().unwrap() - 11.4).abs() < 0.1);
    assert_eq!(folder.json("size m")["arena_bytes"], facts["arena_bytes"]);
    assert!(folder.run("inspect m").contains("dog, large"));
}

#[test]
fn size_says_which_boards_fit() {
    let folder = Folder::new();
    let fits = |options: &str| {
        folder.json(&format!("size --inputs 16 --classes 10 {options}"))["boards"][0]["fits"]
            == true
    };
    assert!(fits("--particles 32 --number i16 --rows 200"));
    assert!(!fits("--particles 32 --rows 200") && !fits("--particles 64"));
}

#[test]
fn a_float_model_converts_to_integers_and_trains_on() {
    let folder = Folder::with_pets();
    for (train, test) in [("train.csv", "test.csv"), ("pets.csv", "pets.csv")] {
        folder.run(&format!(
            "train {train} --test {test} --steps 2000 --out f32"
        ));
        folder.run(&format!("convert f32 {train} --out i16"));
        assert_eq!(folder.json("inspect i16")["number"], "i16");
        let [floats, integers] =
            ["f32", "i16"].map(|model| folder.predicted(&format!("{model} {test}"), 1));
        // A label with a comma shifts the columns.
        let number = |cell: &String| cell.parse::<f64>().ok();
        let gaps: Vec<f64> = floats
            .iter()
            .zip(&integers)
            .filter_map(|(a, b)| Some((number(a)? - number(b)?).abs()))
            .collect();
        assert!(gaps.len() >= 40 && gaps.iter().all(|&gap| gap < 0.05));
        assert!(gaps.iter().sum::<f64>() < 0.002 * gaps.len() as f64);
        for start in ["i16", "f32 --number i16"] {
            folder.run(&format!(
                "train {train} --steps 20 --step-size 0.01 --resume {start} --out more"
            ));
            assert!(folder.number(&format!("eval more {test}"), "accuracy") > 0.97);
        }
    }
}

#[test]
fn a_model_that_a_device_saved_without_names_takes_columns_by_place() {
    let folder = Folder::new();
    folder
        .run("train train.csv --test test.csv --steps 1000 --transform none --keep 1 --out named");
    let model = host::model::ModelFile::from_bytes(&folder.read("named")).unwrap();
    let (mut memory, mut nameless) = (vec![0; model.shape().arena_words::<f32>()], Vec::new());
    let mut trainer =
        mfld::Trainer::<f32>::new(*model.shape(), model.weights.header.settings, &mut memory)
            .unwrap();
    model.weights.load_into(&mut trainer).unwrap();
    let mut sink = |bytes: &[u8]| {
        nameless.extend_from_slice(bytes);
        Ok(())
    };
    trainer.save(&mut sink).unwrap();
    folder.write("nameless", nameless);
    for command in ["eval", "predict"] {
        assert_eq!(
            folder.run(&format!("{command} nameless test.csv")),
            folder.run(&format!("{command} named test.csv"))
        );
    }
}
