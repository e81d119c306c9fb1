//! The files of format version 1, in `tests/data`.

use std::fs;
use std::path::Path;

use host::dataset::Labels;
use host::model::ModelFile;
use mfld::field::{Checkpoints, Plan, RamFlash, Room, WindowShape};

use crate::folder::Folder;
use crate::support::{learner, saved};

/// Each model, with its data.
const MODELS: [(&str, &str); 7] = [
    ("table-f32", "table"),
    ("table-i16", "table"),
    ("interrupted", "table"),
    ("recordings-f32", "recordings"),
    ("recordings-i16", "recordings"),
    ("pulled-f32", "recordings"),
    ("pulled-i16", "recordings"),
];

pub fn kept() -> Folder {
    let (folder, source) = (
        Folder::new(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/version-1"),
    );
    for part in ["", "recordings"] {
        fs::create_dir_all(folder.path(part)).unwrap();
        for path in fs::read_dir(source.join(part))
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path.is_file() {
                fs::copy(&path, folder.path(part).join(path.file_name().unwrap())).unwrap();
            }
        }
    }
    folder
}

/// The tags and contents of a file's sections, found without the core's reader.
fn sections(file: &[u8]) -> Vec<(String, &[u8])> {
    let (mut rest, mut sections) = (&file[8..], Vec::new());
    while rest.len() > 12 {
        let len = u32::from_le_bytes(rest[4..8].try_into().unwrap()) as usize;
        sections.push((
            String::from_utf8(rest[..4].into()).unwrap(),
            &rest[8..8 + len],
        ));
        rest = &rest[8 + len..];
    }
    sections
}

/// Whether a section is an old form of the novelty model, which is converted as it loads.
fn is_converted(tag: &str) -> bool {
    ["KNOW", "NEAR"].contains(&tag)
}

/// Reading an `old` file and writing it gives a file with the same sections, which then stays as it is.
#[track_caller]
pub fn assert_rewritten_whole(old: &[u8], name: &str) -> Vec<u8> {
    let new = ModelFile::from_bytes(old).unwrap().to_bytes().unwrap();
    for section in sections(old) {
        let is_kept = |own: &(String, _)| match is_converted(&section.0) {
            true => own.0 == "NOVL",
            false => *own == section,
        };
        assert!(sections(&new).iter().any(is_kept), "{name}: {}", section.0);
    }
    let again = ModelFile::from_bytes(&new).unwrap().to_bytes().unwrap();
    assert!(again == new, "{name}");
    new
}

/// The class, and then each probability. The PC printed six places, and the board three.
#[track_caller]
fn assert_recorded(folder: &Folder, answers: &str, name: &str, slack: f64) {
    let parse = |csv: &str| -> Vec<(String, Vec<f64>)> {
        let header: Vec<&str> = csv.lines().next().unwrap().split(',').collect();
        let class = header
            .iter()
            .position(|&name| name == "nearest")
            .unwrap_or(0);
        let row = |line: &str| {
            let cells = || line.split(',').zip(&header);
            let shares = cells()
                .filter(|(_, name)| name.starts_with('p'))
                .map(|(cell, _)| cell.parse().unwrap());
            (cells().nth(class).unwrap().0.to_owned(), shares.collect())
        };
        csv.lines().skip(1).map(row).collect()
    };
    let recorded = parse(&String::from_utf8(folder.read(&format!("{name}.answers.csv"))).unwrap());
    let (found, printed) = (
        parse(answers),
        if recorded[0].1.len() == 1 { 6e-4 } else { 2e-6 },
    );
    assert_eq!(found.len(), recorded.len());
    for (found, recorded) in found.iter().zip(&recorded) {
        let is_near = found
            .1
            .iter()
            .zip(&recorded.1)
            .all(|(a, b)| (a - b).abs() <= printed + slack);
        assert!(
            found.0 == recorded.0 && is_near,
            "{name}: {found:?} is not {recorded:?}"
        );
    }
}

#[test]
fn each_model_gives_its_recorded_probabilities() {
    let folder = kept();
    for (name, data) in MODELS {
        // Another processor's kernels round an f32 differently.
        let slack = if name.ends_with("f32") { 1e-5 } else { 0.0 };
        assert_recorded(
            &folder,
            &folder.run(&format!("predict {name}.mfld {data}.ask.csv --all")),
            name,
            slack,
        );
    }
    folder.run("train table.csv --resume interrupted.mfld --out finished");
    assert_recorded(
        &folder,
        &folder.run("predict finished table.ask.csv --all"),
        "interrupted.finished",
        0.0,
    );
}

#[test]
fn reading_and_writing_keeps_every_byte_of_every_section() {
    let folder = kept();
    for (name, _) in MODELS {
        assert_rewritten_whole(&folder.read(&format!("{name}.mfld")), name);
    }
}

#[test]
fn convert_and_resume_keep_every_section_and_the_stored_examples() {
    let folder = kept();
    for (name, data) in MODELS {
        // An unfinished model would not replace the last one's.
        ["converted", "back"]
            .iter()
            .for_each(|file| folder.write(file, ""));
        let mut model = ModelFile::from_bytes(&folder.read(&format!("{name}.mfld"))).unwrap();
        model
            .foreign
            .push((mfld::model::Tag(*b"MINE"), b"serial 7".into()));
        folder.write("old", model.to_bytes().unwrap());
        if name.starts_with("pulled") {
            fs::copy(
                folder.path("shake.csv"),
                folder.path("recordings/shake.csv"),
            )
            .unwrap();
        }
        let path = if data == "table" { "table.csv" } else { data };
        let (own, other) = if name.ends_with("f32") {
            ("f32", "i16")
        } else {
            ("i16", "f32")
        };
        folder.run(&format!(
            "convert old {path} --number {other} --out converted"
        ));
        folder.run(&format!(
            "convert converted {path} --number {own} --out back"
        ));
        folder.run(&format!("train {path} --resume old --out resumed"));
        assert_recorded(
            &folder,
            &folder.run(&format!("predict converted {data}.ask.csv --all")),
            name,
            0.03,
        );

        for out in ["converted", "back", "resumed"] {
            let (old, new) = (folder.read("old"), folder.read(out));
            let tags: Vec<String> = sections(&new).into_iter().map(|(tag, _)| tag).collect();
            // An f32 model needs no units here.
            let has = |(tag, _): &(String, _)| {
                tags.contains(tag) || (tag == "UNIT" && out == "converted")
            };
            assert!(sections(&old).iter().all(has), "{name}, {out}: {tags:?}");
            let new = ModelFile::from_bytes(&new).unwrap();
            assert_eq!(new.foreign, model.foreign);
            assert!(
                out == "resumed"
                    || (&new.progress, new.weights.header)
                        == (&model.progress, model.weights.header)
            );
            if let Some((old, new)) = model
                .examples
                .as_ref()
                .zip(new.examples)
                .filter(|_| out != "converted")
            {
                let step = if own == "f32" { 1e-3 } else { 1.0 };
                assert_eq!(old.labels, new.labels);
                assert!(
                    old.readings
                        .iter()
                        .zip(&new.readings)
                        .all(|(a, b)| (a - b).abs() <= step),
                    "{name}, {out}"
                );
            }
        }
    }
}

#[test]
fn a_flash_gives_both_its_checkpoints() {
    const PLAN: Plan = Plan::for_windows(WindowShape::new(2, 0)).with_particles(16);
    gives_both_checkpoints(PLAN);
    gives_both_checkpoints(PLAN.with_room(Room {
        inputs: 78,
        words: 128,
    }));
}

fn gives_both_checkpoints(plan: Plan) {
    let folder = kept();
    let mut flash = folder.read("flash.bin");
    flash.resize(512 * 1024, 0xff);
    let mut checkpoints = Checkpoints::new(RamFlash::new(&mut flash), 0..512 * 1024).unwrap();
    let mut learner = learner::<i16>(plan);
    assert_eq!(
        (checkpoints.load(&mut learner), checkpoints.sequence()),
        (Ok(true), Some(10))
    );

    let file = ModelFile::from_bytes(&saved(&learner)).unwrap();
    let rows = (file.description.read::<i16>(
        &folder.path("recordings.ask.csv"),
        &Default::default(),
        Labels::Unread,
    ))
    .unwrap();
    let mut csv = "nearest,probability\n".to_owned();
    for row in 0..rows.count() {
        let answer = learner.predict(rows.row(row)).unwrap();
        csv += &format!(
            "{},{}\n",
            learner.name(answer.best).unwrap(),
            answer.probability
        );
    }
    assert_recorded(&folder, &csv, "flash", 0.0);

    checkpoints.revert(&mut learner).unwrap();
    assert_eq!(
        (
            learner.classes(),
            learner.examples().labels().len(),
            checkpoints.sequence()
        ),
        (3, 17, Some(9))
    );
}
