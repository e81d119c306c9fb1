//! Anomalies, drift and teaching on a board. With `--nocapture`, this prints the costs in their pages.

use std::fs;

use end_to_end::{Run, board, mfld, workspace};
use firmware::launcher::{Image, Machine};
use firmware::protocol::{JobsOutcome, START_MODEL};
use tempfile::TempDir;

#[test]
fn a_board_detects_watches_and_is_taught() {
    let folder = TempDir::new().unwrap();
    let digits = fs::read_to_string(workspace().join("data/penbased.train.csv")).unwrap();
    let nine: Vec<&str> = digits.lines().filter(|row| !row.ends_with(",9")).collect();
    fs::write(folder.path().join("nine.csv"), nine.join("\n")).unwrap();
    let train =
        "train nine.csv --number i16 --particles 16 --transform none --no-calibration --out m.mfld";
    mfld!().current_dir(&folder).words(train).succeeds();
    let mut outcomes = Vec::new();
    for name in ["microbit", "mps2-an386"] {
        let image = Image::build(board(name), "jobs", &[]).unwrap();
        for (marked, job) in (0_u8..).zip([
            "100 normal rows learned",
            "100 answers",
            "100 answers, watched",
            "a lesson",
        ]) {
            let mut machine = Machine::new(&image).unwrap();
            machine
                .write(
                    START_MODEL,
                    &fs::read(folder.path().join("m.mfld")).unwrap(),
                )
                .unwrap();
            let (outcome, tally) = machine
                .counting(|machine| machine.ask::<JobsOutcome>(&marked))
                .unwrap();
            let instructions = tally.map(|tally| tally.total());
            println!("{name}, {job}: {instructions:?}, {outcome:?}");
            assert!(outcome.false_alarms < 5, "{outcome:?}");
            assert_eq!(
                (outcome.alarms, outcome.drifted_inputs, outcome.taught_class),
                (100, 16, 9)
            );
            outcomes.push(outcome);
        }
    }
    // An i16 learner gives the same answers on every chip.
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}
