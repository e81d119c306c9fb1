//! The code that a detector of 16 inputs and its checkpoints take.

use core::hint::black_box;

use mfld::Number;
use mfld::field::{Checkpoints, Detector, DetectorPlan, FieldError, Plan, RamFlash};

const PLAN: DetectorPlan = Plan::for_rows(16).detecting();

pub fn detect<N: Number>() -> Result<Option<u8>, FieldError> {
    let mut detector = Detector::<N>::new(PLAN, black_box(&mut []))?;
    let mut checkpoints = Checkpoints::new(RamFlash::new(black_box(&mut [])), 0..128 * 1024)?;
    checkpoints.load(&mut detector)?;
    detector.teach(black_box(&[]))?;
    while detector.work()? > 0 {}
    checkpoints.save(&detector)?;
    Ok(detector.predict(black_box(&[]))?.class())
}
