//! `train`, `eval`, `predict` and `convert` on recordings.

use host::dataset::synthetic::{CIRCLE, Gesture, PUNCH, REST, WAVE};

use crate::folder::Folder;
use crate::support::labels;

const GESTURES: &[Gesture] = &[CIRCLE, PUNCH, REST, WAVE];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.record("set/train", GESTURES, 8, 1, |text| text);
    folder.record("set/test", GESTURES, 5, 2, |text| text);
    folder
}

#[test]
fn a_folder_trains_a_model_that_reads_recordings_in_both_number_types() {
    let folder = folder();
    for number in ["f32", "i16"] {
        let train = format!(
            "train set/train --test set/test --steps 500 --number {number} --out {number}.mfld"
        );
        assert_eq!(folder.number(&train, "test_accuracy"), 1.0);
        assert_eq!(
            labels(&folder.run(&format!("predict {number}.mfld set/test/wave.csv"))),
            ["wave"; 5]
        );
    }
    folder.run("convert f32.mfld set/train --out converted.mfld");
    folder.run("train set/train --resume converted.mfld --steps 50 --out resumed.mfld");
    for model in ["converted", "resumed"] {
        assert_eq!(
            folder.number(&format!("eval {model}.mfld set/test"), "accuracy"),
            1.0
        );
    }
}

#[test]
fn files_as_a_serial_monitor_saves_them_give_the_same_model() {
    let folder = folder();
    let restarted = |text: String| {
        text.replacen("\n\n", "\n\naX,aY,aZ,gX,gY,gZ\n", 1)
            .replace('\n', "\r\n")
    };
    folder.record("saved", GESTURES, 8, 1, restarted);
    folder.run("train set/train --steps 20 --out clean.mfld");
    folder.run("train saved --steps 20 --out saved.mfld");
    assert!(folder.read("clean.mfld") == folder.read("saved.mfld"));
}

#[test]
fn the_model_remembers_how_its_recordings_were_cut() {
    let folder = Folder::new();
    folder.record("unbroken", GESTURES, 6, 1, |text| {
        text.replace("\n\n", "\n") + "1,1,1,1,1,1\n"
    });
    let chosen = folder.command("train unbroken --steps 1").output().unwrap();
    assert!(
        String::from_utf8(chosen.stderr)
            .unwrap()
            .contains("chose a window")
    );
    let output = folder
        .command("train unbroken --window 119 --steps 300 --out m.mfld")
        .output()
        .unwrap();
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("cut off after 1 of 119 rows")
    );
    assert_eq!(
        labels(&folder.run("predict m.mfld unbroken/punch.csv")),
        ["punch"; 6]
    );
}

#[test]
fn a_channel_of_a_few_counts_is_not_rounded_away_in_i16() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("adc")).unwrap();
    for (name, period) in [("rare", 17), ("often", 11)] {
        let row = |row: usize| format!("{}\n", 512 + usize::from(row.is_multiple_of(period)));
        folder.write(
            &format!("adc/{name}.csv"),
            "adc\n".to_owned() + &(0..4000).map(row).collect::<String>(),
        );
    }
    assert_eq!(
        folder.number(
            "train adc --window 200 --number i16 --steps 300",
            "test_accuracy"
        ),
        1.0
    );
}

#[test]
fn the_wrong_kind_of_data_is_named() {
    let folder = folder();
    folder.run("train set/train --steps 1 --out gestures.mfld");
    folder.run("train test.csv --steps 1 --out digits.mfld");
    assert_eq!(folder.json("train set --steps 1")["held_out"], false);
    folder.refuses("train test.csv --window 10", "--window");
    folder.refuses("eval digits.mfld set/test", "trained on a table");
    folder.refuses("eval gestures.mfld test.csv", "test.csv");
    folder.refuses("predict gestures.mfld set/test", "give one recording");
}
