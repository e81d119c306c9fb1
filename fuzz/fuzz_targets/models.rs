//! Any bytes, and any edit of a sound model with its checksum put right, as a model.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use mfld::Number;
use mfld::field::Learner;
use mfld::model::Reader;
use mfld_fuzz::{PLAN, crc, saved};

static FLOAT: LazyLock<Vec<u8>> = LazyLock::new(sound_model::<f32>);
static INTEGER: LazyLock<Vec<u8>> = LazyLock::new(sound_model::<i16>);

fuzz_target!(|bytes: &[u8]| match bytes {
    [0, edits @ ..] => check::<f32>(&edited(&FLOAT, edits)),
    [1, edits @ ..] => check::<i16>(&edited(&INTEGER, edits)),
    _ => check::<i16>(bytes),
});

fn sound_model<N: Number>() -> Vec<u8> {
    let mut memory = vec![0; PLAN.words::<N>()];
    let mut learner = Learner::<N>::new(PLAN, &mut memory).unwrap();
    for (name, level) in [("a", 1.0), ("a", 3.0), ("b", 40.0), ("b", 50.0)] {
        learner.teach(name, &[N::from_f32(level, 0); 13]).unwrap();
    }
    while learner.work().unwrap() > 2 {}
    saved(&learner)
}

/// Each edit is two bytes of place and one of value.
fn edited(model: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut body = model[..model.len() - 4].to_vec();
    for &[low, high, value] in edits.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([low, high])) % body.len();
        body[place] = value;
    }
    [&body[..], &crc(&body)].concat()
}

/// A refusal changes nothing, and what loads can be used, taught, saved and loaded again.
fn check<N: Number>(mut model: &[u8]) {
    let Ok(mut reader) = Reader::open(&mut model) else {
        return;
    };
    let mut memory = vec![0; PLAN.words::<N>()];
    let mut learner = Learner::<N>::new(PLAN, &mut memory).unwrap();
    let before = saved(&learner);
    if learner.load(&mut reader).is_err() {
        return assert!(saved(&learner) == before);
    }
    let row = [N::from_f32(2.0, 0); 13];
    for _ in 0..2 {
        (0..17).for_each(|_| _ = learner.work());
        if let Ok(answer) = learner.predict(&row) {
            assert!((0.0..=1.0).contains(&answer.probability) && answer.strangeness >= 0.0);
            assert!(learner.name(answer.best).is_some());
        }
        let again = saved(&learner);
        learner
            .load(&mut Reader::open(&mut again.as_slice()).unwrap())
            .unwrap();
        _ = learner.teach("c", &row);
    }
}
