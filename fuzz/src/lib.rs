//! What the targets share.

use mfld::Number;
use mfld::field::{Classes, Learner, Normal, Plan, Room, Task, Values, WindowShape};

const PLAN: Plan = Plan::for_windows(WindowShape::new(1, 0))
    // Little, so that a longer stream takes the examples' memory too.
    .with_room(Room {
        inputs: 20,
        words: 48,
    })
    .with_particles(1)
    .with_classes(3)
    .with_examples(4)
    .with_batch(2)
    .with_steps(3);

/// A task, with its plan and three labels.
pub trait Subject: Task {
    const PLAN: Plan<Self>;
    const LABELS: [Self::Label<'static>; 3];
}

impl Subject for Classes {
    const PLAN: Plan = PLAN;
    const LABELS: [&str; 3] = ["a", "b", "c"];
}

impl Subject for Values {
    const PLAN: Plan<Self> = PLAN.estimating(1);
    const LABELS: [&[f32]; 3] = [&[1.0], &[2.0], &[-7.0]];
}

impl Subject for Normal {
    const PLAN: Plan<Self> = PLAN.with_centers(3).detecting();
    const LABELS: [(); 3] = [(); 3];
}

/// What a target does with its input.
pub trait Target {
    fn check<N: Number, T: Subject>(input: &[u8]);
}

/// The first byte chooses the number type and the task.
pub fn run<F: Target>(bytes: &[u8]) {
    let checks = [
        F::check::<i16, Classes>,
        F::check::<f32, Classes>,
        F::check::<i16, Values>,
        F::check::<f32, Values>,
        F::check::<i16, Normal>,
        F::check::<f32, Normal>,
    ];
    if let Some((&choice, input)) = bytes.split_first() {
        checks[usize::from(choice) % checks.len()](input);
    }
}

pub fn crc(bytes: &[u8]) -> [u8; 4] {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(bytes).to_le_bytes()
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
