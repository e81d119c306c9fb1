//! The bytes that `docs/field.md` specifies, and the decoders' behaviour on any others.

use host::dataset::Column;
use host::dataset::{Description, Rows, Windowing};
use host::model::{ModelFile, Novelty};
use mfld::field::wire::{Frame, Request};
use mfld::field::{Checkpoints, Plan, RamFlash, Timing, WindowShape};
use mfld::model::Unit;
use mfld::{Settings, Shape, Trainer};
use proptest::prelude::*;

use crate::support::{crc, learner, load, memory, saved, seeded, train};

const PLAN: Plan = Plan::for_windows(WindowShape::new(1, 0))
    .with_particles(1)
    .with_classes(3)
    .with_examples(4)
    .with_steps(3);

fn factory_model() -> Vec<u8> {
    let windowing = Windowing {
        rate: Some(119.0),
        shape: WindowShape::new(1, 119),
        timing: None,
        thresholds: Vec::new(),
        is_cut: true,
        channels: vec![Column {
            name: "aX".into(),
            mean: 0.5,
        }],
        units: vec![Unit::new(-2.0, 0.25)],
    };
    let shape = Shape::new(13, 1, 2);
    let mut trainer = Trainer::<i16>::new(
        shape,
        Settings::for_rows(2),
        memory(shape.arena_words::<i16>()),
    )
    .unwrap();
    trainer.disable_scaler();
    let mut model = ModelFile::new(
        &trainer,
        Description::of_recordings(vec!["up".into(), "down".into()], windowing),
    );
    model.examples = Some(Rows {
        readings: [[-2.0; 13], [-1.0; 13]].concat(),
        labels: vec![0, 1],
        inputs: 13,
    });
    model.novelty = Some(Novelty {
        weights: vec![0.5; 13],
        radii: vec![1.0, 2.0],
        centers: Rows {
            readings: [[3.0; 13], [4.0; 13]].concat(),
            labels: vec![0, 1],
            inputs: 13,
        },
        counts: vec![4, 5],
        discounts: vec![7; 13],
        ..Novelty::none(13, 2)
    });
    model.to_bytes().unwrap()
}

/// The factory model, as a learner saves it with a third class that it has yet to learn.
fn learner_model() -> Vec<u8> {
    let mut learner = learner::<i16>(PLAN);
    load(&mut learner, &factory_model()).unwrap();
    learner.teach("left", &[0x1234; 13]).unwrap();
    saved(&learner)
}

#[test]
fn the_sections_are_pinned() {
    let expected = [
        &b"EXAM\x51\0\0\0"[..],
        &[
            &[0][..],
            &b"\xfe\xff".repeat(13),
            &[1],
            &b"\xff\xff".repeat(13),
            &[2],
            &b"\x34\x12".repeat(13),
        ]
        .concat(),
        b"PROG\x10\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\0\0\0\0\0\0",
        b"FACT\x04\0\0\0\x02\0\0\0",
        b"CLAS\x0d\0\0\0\x02up\x04down\x04left",
        b"WIND\x08\0\0\0\x01\0\0\0\x77\0\0\0",
        b"CHAN\x1c\0\0\0\x01\x02aX",
        b"\0\0\0\0\0\0\xe0\x3f\0\0\0\0\0\0\0\xc0\0\0\0\0\0\0\xd0\x3f",
        b"RATE\x04\0\0\0\0\0\xee\x42",
        b"NOVL\xad\0\0\0\x03\0\0\0\0\0\0\x01\0\0\0\0",
        &b"\0\x80\0\0".repeat(13),
        b"\0\0\x01\0\0\0\x02\0\0\0\x02\0",
        &[
            b"\x03\0".repeat(13),
            b"\x04\0".repeat(13),
            b"\x34\x12".repeat(13),
        ]
        .concat(),
        b"\0\x01\x02\x04\x05\x01",
        &[7; 13],
        b"DONE\x04\0\0\0",
    ]
    .concat();
    let model = learner_model();
    assert_eq!(
        model[model.len() - 4 - expected.len()..model.len() - 4],
        expected
    );
    let model = ModelFile::from_bytes(&model).unwrap();
    let windowing = model.description.windowing.unwrap();
    assert_eq!(
        (
            windowing.shape.rows,
            windowing.is_cut,
            windowing.units[0].step(),
            model.examples.unwrap().count()
        ),
        (119, true, 0.25, 3)
    );
}

#[test]
fn the_plan_has_room_for_every_section_of_a_window() {
    let mut model = ModelFile::from_bytes(&factory_model()).unwrap();
    let windowing = model.description.windowing.as_mut().unwrap();
    windowing.channels[0].name = "x".repeat(46);
    (windowing.timing, windowing.thresholds) = (Some(Timing::gestures(119)), vec![1.0]);
    model.description.schema.classes = vec!["u".repeat(32), "d".repeat(32)];
    model.weights.answer_scale = 20.0;
    let mut learner = learner::<i16>(PLAN);
    load(&mut learner, &model.to_bytes().unwrap()).unwrap();
    (0..2).for_each(|_| _ = learner.teach(&"l".repeat(32), &[7; 13]).unwrap());
    learner.work().unwrap();
    // Only the rows' ease and the word of other families are missing.
    assert_eq!(
        saved(&learner).len() + (8 + 2) + 4,
        PLAN.model_bytes::<i16>()
    );
}

#[test]
fn a_record_is_pinned() {
    let (mut bytes, learner) = ([0; 4096], learner::<i16>(PLAN));
    Checkpoints::new(RamFlash::new(&mut bytes), 0..4096)
        .unwrap()
        .save(&learner)
        .unwrap();
    let seal = b"MFCR\0\x10\0\0\x01\0\0\0\xcc\0\0\0";
    assert!(
        bytes.starts_with(&[&seal[..], &crc(seal), &saved(&learner)].concat()),
        "{:x?}",
        &bytes[..20]
    );
}

#[test]
fn a_frame_is_pinned() {
    let mut frame = Frame::new();
    frame.encode(300, &Request::Teach { label: b"up" }).unwrap();
    let payload = b"?\xac\x02\x0b\x02up";
    assert_eq!(
        frame.bytes(),
        [&[0, 12], &payload[..], &crc(payload), &[0]].concat()
    );
}

/// Whatever the bytes are, nothing panics, a refusal changes nothing, and what loads can be used.
fn check_decoders(mut model: Vec<u8>) {
    let end = model.len() - 4;
    let checksum = crc(&model[..end]);
    model[end..].copy_from_slice(&checksum);

    let mut learner = learner::<i16>(PLAN);
    learner.teach("own", &[5; 13]).unwrap();
    train(&mut learner);
    let before = saved(&learner);
    if load(&mut learner, &model).is_ok() {
        let loaded = saved(&learner);
        assert_eq!(load(&mut learner, &loaded), Ok(()));
        (0..20).for_each(|_| _ = learner.work());
        if let Ok(answer) = learner.predict(&[1; 13]) {
            assert!(
                (0.0..=1.0).contains(&answer.probability) && learner.name(answer.best).is_some()
            );
        }
    } else {
        assert!(saved(&learner) == before);
    }
    _ = ModelFile::from_bytes(&model);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn models_with_a_right_checksum_and_wrong_contents_are_safe(
        is_factory: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..4_u8, Just(255), any::<u8>()]), 1..4),
    ) {
        let mut model = if is_factory { factory_model() } else { learner_model() };
        for (place, byte) in edits {
            *place.get_mut(&mut model) = byte;
        }
        check_decoders(model);
    }
}
