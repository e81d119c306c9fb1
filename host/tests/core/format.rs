use host::dataset::Description;
use host::dataset::{Column, Schema};
use host::model::ModelFile;
use mfld::model::Unit;
use mfld::{
    Backend, Error, Neuron, Number, NumberKind, Quantity, Scaling, Settings, Shape, Trainer,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

const SHAPE: Shape = Shape::new(3, 5, 3).with_batch(4);
const GOLDEN_F32: &[u8] = include_bytes!("../data/version-1-f32.mfld");
const GOLDEN_I16: &[u8] = include_bytes!("../data/version-1-i16.mfld");

fn settings() -> Settings {
    Settings::uniform(30).with_steps(200).with_seed(1 << 40 | 9)
}

fn description() -> Description {
    let columns = [("x", 0.5), ("température", -3.0), ("z", 1e9)].map(|(name, mean)| Column {
        name: name.into(),
        mean,
    });
    Description {
        windowing: None,
        schema: Schema {
            label: "state".into(),
            columns: columns.into(),
            classes: ["idle", "walk", "run"].map(String::from).into(),
        },
        units: vec![Unit::IDENTITY, Unit::new(0.0, 0.25), Unit::new(1e9, 1.0)],
    }
}

/// The run that the golden files hold, stopped part of the way.
fn stopped<N: Number>() -> Trainer<'static, N> {
    let rows = clouds::<N>(30, 3, 3);
    let samples = rows.samples().unwrap();
    let mut trainer = trainer_on(Backend::scalar(), SHAPE, settings());
    trainer.fit_scaler(&samples).unwrap();
    // The files' scaler was summed in another order, and the run would magnify its last bits.
    let golden = if N::KIND == NumberKind::F32 {
        GOLDEN_F32
    } else {
        GOLDEN_I16
    };
    let stored: [Scaling; 3] = bytemuck::pod_read_unaligned(&golden[92..140]);
    let take_over = |column: usize, fitted: Scaling| {
        let stored = stored[column];
        assert!((fitted.center - stored.center).abs() * stored.gain < 1e-6);
        assert!((fitted.gain / stored.gain - 1.0).abs() < 1e-6);
        assert_eq!((fitted.limit, fitted.knee), (stored.limit, stored.knee));
        stored
    };
    trainer.rescale(take_over).unwrap();
    (0..120).for_each(|_| _ = trainer.step(&samples).unwrap());
    trainer
}

fn matches_golden<N: Number>(golden: &[u8]) {
    // These sections have not changed since.
    let mut current = golden.to_vec();
    current[4] = 3;
    let current = with_checksum(current);
    assert!(
        ModelFile::new(&stopped::<N>(), description())
            .to_bytes()
            .unwrap()
            == current,
        "the format or the dynamics changed"
    );

    let model = ModelFile::from_bytes(golden).unwrap();
    let header = model.weights.header;
    assert_eq!(
        (header.shape, header.settings, header.step),
        (SHAPE, settings(), 120)
    );
    assert_eq!(
        (model.number, &model.description),
        (N::KIND, &description())
    );
    assert!(
        host::evaluate::Evaluation::of_file(&model, &clouds::<N>(30, 3, 3))
            .unwrap()
            .correct()
            >= 20
    );
    assert!(model.to_bytes().unwrap() == current);
}

#[test]
fn the_golden_files_are_written_and_read_byte_for_byte() {
    matches_golden::<f32>(GOLDEN_F32);
    matches_golden::<i16>(GOLDEN_I16);
}

#[test]
fn the_bytes_lie_where_the_specification_says() {
    let word = |at: usize| u32::from_le_bytes(GOLDEN_F32[at..at + 4].try_into().unwrap());
    assert_eq!(&GOLDEN_F32[..16], b"MFLD\x01\0\0\0HEAD\x44\0\0\0");
    assert_eq!(
        [0, 4, 8, 12, 16, 20, 24, 28, 52, 56].map(|at| word(16 + at)),
        [3, 5, 3, 0, 4, 9, 256, 200, 0, 120]
    );
    assert_eq!(&GOLDEN_F32[76..92], b"\0\0\x01\x01\0\x01\0\0SCAL\x30\0\0\0");
    assert_eq!(&GOLDEN_F32[140..148], b"PART\x8c\0\0\0");
    let stored: Vec<f64> = (0..35)
        .map(|index| f32::from_bits(word(148 + 4 * index)).into())
        .collect();
    assert_eq!(stored, particles(&stopped::<f32>()).concat());
    assert!(with_checksum(GOLDEN_F32.into()) == GOLDEN_F32);
}

fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    let end = file.len() - 4;
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&file[..end]);
    file.splice(end.., checksum.to_le_bytes());
    file
}

#[test]
fn every_truncation_and_flipped_bit_is_refused_and_changes_nothing() {
    let mut trainer = trainer::<f32>(SHAPE, settings());
    let before = bytes(&trainer);
    for len in 0..GOLDEN_F32.len() {
        assert_eq!(
            load(&mut trainer, &GOLDEN_F32[..len]),
            Err(Error::Truncated)
        );
    }
    for bit in 0..8 * GOLDEN_F32.len() {
        let mut damaged = GOLDEN_F32.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(load(&mut trainer, &damaged).is_err(), "bit {bit}");
    }
    assert!(bytes(&trainer) == before);
}

#[test]
fn another_shape_is_refused_by_name() {
    let refusal = |shape| {
        load(&mut trainer::<f32>(shape, settings()), GOLDEN_F32)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        refusal(Shape::new(4, 5, 3)),
        "the number of inputs is 3, but must be 4"
    );
    assert_eq!(
        refusal(Shape::new(3, 6, 3)),
        "the number of particles is 5, but must be 6"
    );
    assert_eq!(
        refusal(Shape::new(3, 5, 4)),
        "the number of classes is 3, but must be 4"
    );
    assert_eq!(
        refusal(Shape::new(3, 5, 2).with_neuron(Neuron::Paper)),
        "the model has another neuron"
    );
    assert_eq!(
        refusal(SHAPE.with_mixing()),
        "the model has another transform"
    );
    assert_eq!(
        load(&mut trainer::<i16>(SHAPE, settings()), GOLDEN_F32),
        Err(Error::Differs(Quantity::Number))
    );
}

#[test]
fn a_header_that_claims_a_huge_shape_is_refused_before_allocating() {
    for particles in [1_u32 << 20, u32::MAX] {
        let mut file = GOLDEN_F32.to_vec();
        file.splice(20..24, particles.to_le_bytes());
        let file = with_checksum(file);
        assert!(
            allocation_counter::measure(|| assert!(ModelFile::from_bytes(&file).is_err()))
                .bytes_total
                < 100_000
        );
    }
}

#[test]
fn unknown_sections_are_skipped_and_written_back() {
    let mut file = GOLDEN_I16.to_vec();
    file.splice(8..8, *b"XTRA\x03\0\0\0abc");
    let model = ModelFile::from_bytes(&with_checksum(file)).unwrap();
    assert_eq!(model.description, description());
    let again = model.to_bytes().unwrap();
    assert_eq!(
        &again[again.len() - 23..again.len() - 8],
        b"XTRA\x03\0\0\0abcDONE"
    );
}

/// A file whose checksum is right either loads and trains to finite numbers, or changes nothing.
fn survives<N: Number>(golden: &[u8], edits: &[(prop::sample::Index, u8)]) {
    let mut file = golden.to_vec();
    edits
        .iter()
        .for_each(|(at, byte)| *at.get_mut(&mut file) = *byte);
    let file = with_checksum(file);
    _ = ModelFile::from_bytes(&file);

    let mut arena = vec![0; SHAPE.arena_words::<N>()];
    let mut trainer = Trainer::<N>::new(SHAPE, settings(), &mut arena).unwrap();
    let before = bytes(&trainer);
    if load(&mut trainer, &file).is_err() {
        return assert!(bytes(&trainer) == before);
    }
    _ = trainer.step(&clouds(4, 3, 3).samples().unwrap());
    assert!(
        particles(&trainer)
            .concat()
            .iter()
            .all(|value| value.is_finite())
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn forged_models_do_no_harm(edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![Just(0), Just(0x7f), Just(0xff), any::<u8>()]), 1..5)) {
        survives::<f32>(GOLDEN_F32, &edits);
        survives::<i16>(GOLDEN_I16, &edits);
    }
}
