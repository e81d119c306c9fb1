//! The files and flash images of format version 2, in `tests/data`, whose README says how each was made.

use std::fs;
use std::path::{Path, PathBuf};

use host::model::ModelFile;
use mfld::Number;
use mfld::field::{Checkpoints, Learner, Plan, RamFlash, Slots, Task};

use crate::flash::Flash;
use crate::ring::survives_cuts;
use crate::support::{labels, learner_of, load, saved, train};
use crate::version_1::{assert_rewritten_whole, kept};

const PLAN: Plan = Plan::for_rows(3)
    .with_particles(16)
    .with_classes(4)
    .with_examples(32)
    .with_steps(200);
const SLOT: u32 = 2048;

fn path(name: &str) -> PathBuf {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/version-2");
    data.join(name)
}

/// Every cell of the answers is as recorded. Another processor's kernels round an `f32` differently, and a
/// spectrum's last bits are not kept between releases.
#[track_caller]
fn assert_recorded(found: &str, name: &str) {
    let recorded = fs::read_to_string(path(&format!("{name}.answers.csv"))).unwrap();
    let slack = match name {
        "families" | "taught" | "detector" => 2e-3,
        _ if name.ends_with("f32") => 2e-4,
        _ => 0.0,
    };
    assert_eq!(found.lines().count(), recorded.lines().count(), "{name}");
    for (found, recorded) in found.lines().zip(recorded.lines()) {
        let is_near = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
            (Ok(a), Ok(b)) => (a - b).abs() <= slack * b.abs().max(1.0),
            _ => a == b,
        };
        let (own, others) = (found.split(','), recorded.split(','));
        assert!(
            own.clone().count() == others.clone().count() && own.zip(others).all(is_near),
            "{name}: {found} is not {recorded}"
        );
    }
}

#[test]
fn each_model_of_the_command_gives_its_recorded_answers_before_and_after_it_is_rewritten() {
    let folder = kept();
    let mut models = Vec::from(
        [
            ("families", "recordings"),
            ("taught", "recordings"),
            ("detector", "recordings"),
            ("gauge", "table"),
            ("mixed-f32", "table"),
        ]
        .map(|(name, data)| (name.to_owned(), data)),
    );
    for task in ["classes", "values", "normal"] {
        for (state, number) in [
            ("", "f32"),
            ("", "i16"),
            ("taught-", "f32"),
            ("taught-", "i16"),
        ] {
            models.push((format!("{state}{task}-{number}"), "table"));
        }
    }
    for (name, data) in models {
        let old = fs::read(path(&format!("{name}.mfld"))).unwrap();
        assert!(old[4] <= 2, "{name}");
        for model in [assert_rewritten_whole(&old, &name), old] {
            folder.write("model", model);
            assert_recorded(
                &folder.run(&format!("predict model {data}.ask.csv --all")),
                &name,
            );
        }
    }
}

#[test]
fn a_model_with_a_full_transform_can_be_taught() {
    let folder = kept();
    folder.write("mixed", fs::read(path("mixed-f32.mfld")).unwrap());
    let rows = (0..4).map(|row| format!("-9.{row},400,210,leak\n"));
    folder.write(
        "leak.csv",
        String::from("flow,spikes,supply,state\n") + &String::from_iter(rows),
    );
    folder.run("teach mixed leak.csv --out taught");
    assert_eq!(labels(&folder.run("predict taught leak.csv")), ["leak"; 4]);

    // A learner has no matrix, and folds it into the particles.
    let (file, mut memory) = (ModelFile::open(&folder.path("mixed")).unwrap(), Vec::new());
    let (model, mut scratch) = (file.model::<f32>(&mut memory).unwrap(), [0.0; 16]);
    let mut learner = learner_of::<f32, _>(PLAN.with_centers(32));
    load(&mut learner, &folder.read("mixed")).unwrap();
    assert!(file.shape().mixing);
    for row in [[0.1, 2.0, 230.0], [1.2, 5.0, 229.8], [3.5, 0.5, 230.4]] {
        let own = learner.predict(&row).unwrap();
        let mixed = model.predict(&row, &mut scratch).unwrap().answer();
        assert!(own.best == mixed.best && (own.probability - mixed.probability).abs() < 1e-4);
    }
}

/// A learner's answers to `table.ask.csv` in hundredths, as they were recorded.
fn answers<N: Number, T: Task>(learner: &mut Learner<'_, N, T>) -> String {
    let rows = fs::read_to_string(path("../version-1/table.ask.csv")).unwrap();
    let mut csv = String::new();
    for line in rows.lines().skip(1) {
        let cells = line
            .split(',')
            .take(3)
            .map(|cell| cell.parse::<f32>().unwrap());
        let row = Vec::from_iter(cells.map(|cell| N::from_f32((cell * 100.0).round(), 0)));
        let (answer, estimate) = T::summary(&learner.answer(&row).unwrap(), 0);
        let name = |class| learner.name(class).unwrap();
        let (header, cells) = match estimate {
            Some(own) => (
                "value,low,high",
                format!("{},{},{}", own.value, own.low, own.high),
            ),
            None => (
                "label,probability,nearest",
                format!(
                    "{},{},{}",
                    answer.class().map_or("", name),
                    answer.probability,
                    name(answer.best)
                ),
            ),
        };
        if csv.is_empty() {
            csv = format!("{header},strangeness\n");
        }
        csv += &format!("{cells},{}\n", answer.strangeness);
    }
    csv
}

#[test]
fn each_model_of_a_blank_learner_loads_and_gives_its_recorded_answers() {
    fn check<N: Number, T: Task>(plan: Plan<T>, task: &str) {
        let name = format!("blank-{task}-{}", N::KIND.name());
        let old = fs::read(path(&format!("{name}.mfld"))).unwrap();
        let mut learner = learner_of::<N, T>(plan);
        load(&mut learner, &old).unwrap();
        for model in [saved(&learner), assert_rewritten_whole(&old, &name), old] {
            load(&mut learner, &model).unwrap();
            train(&mut learner);
            assert_recorded(&answers(&mut learner), &name);
        }
    }
    fn check_tasks<N: Number>() {
        let of_one_class = PLAN.with_particles(1).with_centers(8);
        check::<N, _>(PLAN, "classes");
        check::<N, _>(PLAN.estimating(1), "values");
        check::<N, _>(of_one_class, "normal");
        check::<N, _>(of_one_class.detecting(), "normal");
    }
    check_tasks::<f32>();
    check_tasks::<i16>();
}

#[test]
fn each_flash_gives_its_newest_checkpoint_the_one_before_and_its_factory_model() {
    fn check<T: Task>(plan: Plan<T>, name: &str, slots: Slots, count: u32) {
        let mut bytes = fs::read(path(&format!("{name}.bin"))).unwrap();
        let (end, mut learner) = (bytes.len() as u32, learner_of::<i16, T>(plan));
        let flash = RamFlash::new(&mut bytes);
        let mut checkpoints = Checkpoints::with_slots(flash, 0..count * SLOT, slots).unwrap();
        assert_eq!(checkpoints.load(&mut learner), Ok(true));
        assert_recorded(&answers(&mut learner), name);
        checkpoints.revert(&mut learner).unwrap();
        assert_recorded(&answers(&mut learner), &format!("{name}.reverted"));
        if name == "factory-region" {
            checkpoints.set_factory_region(count * SLOT..end).unwrap();
            checkpoints.reset(&mut learner).unwrap();
            assert_recorded(&answers(&mut learner), &format!("{name}.reset"));
        }
        checkpoints.save(&learner).unwrap();
    }
    check(PLAN, "two-slots", Slots::Two, 2);
    check(PLAN, "three-slots", Slots::Three, 3);
    check(PLAN, "factory-region", Slots::Three, 3);
    check(PLAN.estimating(1), "gauge-slots", Slots::Two, 2);
}

#[test]
fn power_cuts_on_each_flash_leave_its_model_or_the_new() {
    for (name, slots) in [
        ("two-slots", Slots::Two),
        ("two-slots", Slots::Many),
        ("three-slots", Slots::Three),
    ] {
        let bytes = fs::read(path(&format!("{name}.bin"))).unwrap();
        let flash = Flash::<4, 256>::new(bytes.len());
        flash.chip().bytes.copy_from_slice(&bytes);
        survives_cuts(flash, (PLAN, slots), 4, 5);
    }
}
