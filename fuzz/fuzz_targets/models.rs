//! Any bytes, and any edit of a sound model with its checksum put right, as a model of any task.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mfld::Number;
use mfld::field::Learner;
use mfld::model::Reader;
use mfld_fuzz::{Subject, Target, crc, saved};

fuzz_target!(|bytes: &[u8]| mfld_fuzz::run::<Models>(bytes));

struct Models;

impl Target for Models {
    fn check<N: Number, T: Subject>(input: &[u8]) {
        match input {
            [0, edits @ ..] => check::<N, T>(&edited(&sound_model::<N, T>(), edits)),
            model => check::<N, T>(model),
        }
    }
}

fn sound_model<N: Number, T: Subject>() -> Vec<u8> {
    let mut memory = vec![0; T::PLAN.words::<N>()];
    let mut learner = Learner::<N, T>::new(T::PLAN, &mut memory).unwrap();
    // A detector answers after 32 rows.
    for row in 0..33 {
        let readings = [N::from_f32((row % 2 * 40 + row % 7) as f32, 0); 13];
        learner.teach_as(T::LABELS[row % 2], &readings).unwrap();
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
fn check<N: Number, T: Subject>(mut model: &[u8]) {
    let Ok(mut reader) = Reader::open(&mut model) else {
        return;
    };
    let mut memory = vec![0; T::PLAN.words::<N>()];
    let mut learner = Learner::<N, T>::new(T::PLAN, &mut memory).unwrap();
    let before = saved(&learner);
    if learner.load(&mut reader).is_err() {
        return assert!(saved(&learner) == before);
    }
    let row = [N::from_f32(2.0, 0); 13];
    for _ in 0..2 {
        (0..17).for_each(|_| _ = learner.work());
        let answer = learner.answer(&row).map(|answer| T::summary(&answer, 0));
        if let Ok((answer, estimate)) = answer {
            assert!((0.0..=1.0).contains(&answer.probability) && answer.strangeness >= 0.0);
            assert!(learner.name(answer.best).is_some() || estimate.is_some());
        }
        let again = saved(&learner);
        learner
            .load(&mut Reader::open(&mut again.as_slice()).unwrap())
            .unwrap();
        _ = learner.teach_as(T::LABELS[2], &row);
    }
}
