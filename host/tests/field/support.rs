use host::dataset::synthetic::Gesture;
use mfld::Number;
use mfld::field::{FieldError, Learner, Plan, Task};
use mfld::model::Reader;
use proptest::test_runner::{Config, RngSeed};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::folder::Folder;
use crate::tasks::Subject;

pub const PLAN: Plan = Plan::for_rows(4)
    .with_particles(16)
    .with_classes(4)
    .with_examples(24)
    .with_steps(300);

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Memory that lasts as long as the test, and starts dirty.
pub fn memory(words: usize) -> &'static mut [u32] {
    vec![0xdead_beef; words].leak()
}

pub fn learner<N: Number>(plan: Plan) -> Learner<'static, N> {
    learner_of(plan)
}

pub fn learner_of<N: Number, T: Task>(plan: Plan<T>) -> Learner<'static, N, T> {
    Learner::new(plan, memory(plan.words::<N>())).unwrap()
}

/// Rows of four readings around a corner that `class` chooses.
pub fn blob<N: Number>(class: usize, count: usize, seed: u64) -> Vec<Vec<N>> {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(seed + 1000 * class as u64);
    let mut reading = |column: usize| {
        let level = if column == class { 1500 } else { 500 };
        N::from_f32((level + generator.next_u32() % 200) as f32, 0)
    };
    (0..count)
        .map(|_| (0..4).map(&mut reading).collect())
        .collect()
}

pub fn teach<N: Number, T: Subject>(learner: &mut Learner<'_, N, T>, lesson: usize, count: usize) {
    for row in blob(lesson, count, 1) {
        learner.teach_as(T::label(lesson), &row).unwrap();
    }
}

pub fn train<N: Number>(learner: &mut Learner<'_, N, impl Task>) {
    while learner.work().unwrap() > 0 {}
}

pub fn saved<N: Number>(learner: &Learner<'_, N, impl Task>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut sink = |piece: &[u8]| {
        bytes.extend_from_slice(piece);
        Ok(())
    };
    learner.save(&mut sink).unwrap();
    bytes
}

pub fn load<N: Number>(
    learner: &mut Learner<'_, N, impl Task>,
    mut bytes: &[u8],
) -> Result<(), FieldError> {
    learner.load(&mut Reader::open(&mut bytes)?)
}

pub fn crc(bytes: &[u8]) -> [u8; 4] {
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC)
        .checksum(bytes)
        .to_le_bytes()
}

impl Folder {
    /// Adds a folder with a recording of each gesture, as `edit` changes it.
    pub fn record(
        &self,
        name: &str,
        gestures: &[Gesture],
        count: usize,
        seed: u64,
        edit: impl Fn(String) -> String,
    ) {
        std::fs::create_dir_all(self.path(name)).unwrap();
        for gesture in gestures {
            self.write(
                &format!("{name}/{}.csv", gesture.name),
                edit(gesture.recording(count, seed)),
            );
        }
    }
}

/// The first cell of each row under the header.
pub fn labels(csv: &str) -> Vec<&str> {
    csv.lines()
        .skip(1)
        .map(|line| line.split(',').next().unwrap())
        .collect()
}
