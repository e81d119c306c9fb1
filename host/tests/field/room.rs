//! Learners and boards with room for other features than their own, and their streams.

use host::boards::capacity::Capacity;
use host::dataset::synthetic::{CIRCLE, Gesture, PUNCH, REST, WAVE};
use host::dataset::{Labels, ReadOptions};
use host::model::ModelFile;
use mfld::field::{Learner, Plan, Room};
use mfld::{Number, NumberKind};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::device::{PLAN, board, setting};
use crate::folder::Folder;
use crate::support::{learner, load, saved, train};

/// Too little for a stream of 78 inputs beside their examples.
const ROOM: Room = Room {
    inputs: 78,
    words: 256,
};

fn factory<N: Number>(folder: &Folder, features: &str, particles: usize) -> String {
    let (number, name) = (N::KIND.name(), format!("{features}.mfld"));
    folder.run(&format!("train taught --steps 300 --particles {particles} --number {number} --features {features} --out {name}"));
    name
}

fn is_as_if_planned_for_each_model<N: Number>() {
    let (folder, _) = setting();
    // Two strips, whose places move with the inputs.
    let own = PLAN.with_particles(20).with_steps(60);
    let mut roomy = learner::<N>(own.with_room(Room {
        inputs: 120,
        words: 1024,
    }));
    assert!(saved(&roomy) == saved(&learner::<N>(own)));
    for features in ["moments", "bands,shape", "ladder,pairs"] {
        let name = factory::<N>(&folder, features, 20);
        let (bytes, file) = (
            folder.read(&name),
            ModelFile::open(&folder.path(&name)).unwrap(),
        );
        let windowing = file.description.windowing.as_ref().unwrap();
        let mut plan: Plan = own;
        (plan.window, plan.inputs) = (Some(windowing.shape), windowing.shape.features());
        let path = folder.path("Circle.csv");
        let rows = file
            .description
            .read::<N>(&path, &ReadOptions::default(), Labels::Unread)
            .unwrap();
        let life = |learner: &mut Learner<'_, N>| {
            load(learner, &bytes).unwrap();
            assert_eq!(learner.stream().unwrap().timing, windowing.timing.unwrap());
            assert_eq!(
                learner.model().unwrap().listening.thresholds,
                windowing.threshold_readings()
            );
            let first = (learner.predict(rows.row(0)).unwrap(), saved(learner));
            for row in 0..2 * rows.count() {
                learner.teach("circle", rows.row(row / 2)).unwrap();
            }
            learner.forget("rest").unwrap();
            train(learner);
            (first, learner.predict(rows.row(0)).unwrap(), saved(learner))
        };
        let outcome = life(&mut roomy);
        assert!(outcome == life(&mut learner(plan)), "{features}");
        let kept = ModelFile::from_bytes(&outcome.2).unwrap();
        assert_eq!(kept.description.windowing.as_ref(), Some(windowing));
        assert!(load(&mut learner::<N>(own), &bytes).is_err());
    }

    let before = saved(&roomy);
    assert!(
        load(
            &mut roomy,
            &folder.read(&factory::<N>(&folder, "statistics,bands", 20))
        )
        .is_err()
    );
    assert!(saved(&roomy) == before);
    roomy.clear().unwrap();
    assert!(saved(&roomy) == saved(&learner::<N>(own)));
}

#[test]
fn a_learner_with_room_is_as_if_planned_for_each_model() {
    is_as_if_planned_for_each_model::<f32>();
    is_as_if_planned_for_each_model::<i16>();
}

/// Gestures between stretches of rest, with nothing to mark them.
fn write_stream(folder: &Folder, name: &str, gestures: &[&Gesture]) {
    let parts = gestures
        .iter()
        .flat_map(|gesture| [REST.recording(2, 5), gesture.recording(1, 6)]);
    let text: String = parts.chain([REST.recording(1, 7)]).collect();
    let header = text.lines().next().unwrap();
    let rows = text.lines().filter(|line| ![header, ""].contains(line));
    folder.write(
        name,
        [header]
            .into_iter()
            .chain(rows)
            .collect::<Vec<_>>()
            .join("\n"),
    );
}

#[test]
fn a_board_finds_the_events_of_the_pc_and_keeps_its_examples() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN.with_steps(0).with_room(ROOM), &flash, |reply| reply);
    write_stream(&folder, "stream.csv", &[&WAVE, &PUNCH, &WAVE]);
    write_stream(&folder, "circles.csv", &[&CIRCLE, &CIRCLE, &CIRCLE]);
    // The stream of the first takes the examples' memory, and that of the second lies beside them.
    for features in ["statistics", "pairs,moments"] {
        let name = factory::<i16>(&folder, features, 16);
        folder.run(&format!("{device} push {name}"));
        let events = folder.run(&format!("predict {name} stream.csv --events"));
        assert!(
            events.contains(",wave,") && events.contains(",punch,"),
            "{events}"
        );
        assert_eq!(
            folder.run(&format!("{device} predict stream.csv --events")),
            events
        );

        let taught = folder.run(&format!(
            "{device} teach circles.csv --events --class circle"
        ));
        assert!(taught.contains("examples of circle"), "{taught}");
        folder.run(&format!("{device} train"));
        folder.run(&format!("{device} pull pulled.mfld"));
        folder.run(&format!("teach {name} circles.csv --events --class circle --classes 4 --examples 32 --batch 16 --out pc.mfld"));
        assert!(
            folder.read("pulled.mfld") == folder.read("pc.mfld"),
            "{features}"
        );
    }
    folder.run(&format!("{device} predict stream.csv --events"));
    folder.run(&format!("{device} undo"));
    folder.run(&format!("{device} pull pulled.mfld"));
    assert!(folder.read("pulled.mfld") == folder.read("pairs,moments.mfld"));
}

#[test]
fn what_does_not_fit_a_board_names_the_options_that_make_it_fit() {
    let (folder, flash) = setting();
    let name = factory::<i16>(&folder, "statistics,bands", 16);
    let push = |room: Room| {
        format!(
            "{} push {name}",
            board::<i16>(PLAN.with_room(room), &flash, |reply| reply)
        )
    };
    folder.refuses(
        &push(ROOM),
        "--features statistics, or serve the board with --inputs 126 --signal-bytes 1528",
    );
    folder.refuses(
        &push(Room {
            inputs: 126,
            words: 381,
        }),
        "with --signal-bytes 1528",
    );
    folder.run(&push(Room {
        inputs: 126,
        words: 382,
    }));

    let (folder, flash) = setting();
    let device = board::<i16>(PLAN.with_examples(4).with_room(ROOM), &flash, |reply| reply);
    folder.run(&format!(
        "{device} push {}",
        factory::<i16>(&folder, "statistics", 16)
    ));
    folder.refuses(
        &format!("{device} predict Circle.csv --events"),
        "serve the board with --signal-bytes",
    );
}

#[test]
fn a_board_names_the_classes_and_the_examples_that_a_model_needs() {
    let (folder, flash) = setting();
    let name = factory::<i16>(&folder, "statistics", 16);
    folder.run(&format!("teach {name} Circle.csv --out taught.mfld"));
    for (plan, option) in [
        (PLAN.with_classes(3), "--classes 4"),
        (PLAN.with_examples(8), "--examples 24"),
    ] {
        let device = board::<i16>(plan, &flash, |reply| reply);
        folder.refuses(&format!("{device} push taught.mfld"), option);
    }
}

#[test]
fn training_for_the_micro_bit_chooses_features_that_it_holds() {
    let (folder, _) = setting();
    // The pitch of one channel tells the classes apart in twos, and the likeness of two others does the rest.
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(1);
    std::fs::create_dir_all(folder.path("hard")).unwrap();
    for class in 0..4 {
        let row = |row: u32| {
            let mut cells = [0; 6].map(|_| f64::from(generator.next_u32() % 1000));
            cells[0] += 200.0 * (f64::from(row) * [0.3, 0.6][class % 2]).sin();
            cells[2] = [cells[1], 999.0 - cells[1]][class / 2];
            let end = if row % 128 == 127 { "\n\n" } else { "\n" };
            cells.map(|cell| format!("{cell:.0}")).join(",") + end
        };
        folder.write(
            &format!("hard/c{class}.csv"),
            (0..20 * 128).map(row).collect::<String>(),
        );
    }
    let (_, microbit) = Capacity::of_served(NumberKind::I16, 16, 6, 4).unwrap();
    for (options, is_held) in [("", true), (" --ram 100000", false)] {
        folder.run(&format!(
            "train hard --steps 1 --particles 16 --number i16 --force --out m.mfld{options}"
        ));
        let windowing = ModelFile::open(&folder.path("m.mfld"))
            .unwrap()
            .description
            .windowing
            .unwrap();
        assert_eq!(
            microbit.holds::<i16>(windowing.shape),
            is_held,
            "{:?}",
            windowing.shape
        );
    }
}

#[test]
fn firmware_with_no_room_takes_only_its_own_features_and_follows_no_stream() {
    let (folder, flash) = setting();
    let device = board::<i16>(PLAN, &flash, |reply| reply);
    folder.run(&format!("{device} teach taught"));
    folder.run(&format!("{device} train"));
    assert!(
        folder
            .run(&format!("{device} predict new/wave.csv"))
            .contains("\nwave,")
    );
    folder.refuses(
        &format!("{device} predict Circle.csv --events"),
        "follows no stream",
    );
    let name = factory::<i16>(&folder, "bands", 16);
    folder.refuses(
        &format!("{device} push {name}"),
        "train it with --features statistics",
    );
}
