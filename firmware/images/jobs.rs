//! A detector of 16 inputs in `i16`, with a monitor of drift, and a classifier that is taught a factory
//! model's new class. The request says which of four calls to mark. The reply is what they found.

#![no_std]
#![no_main]

use firmware::device::emulated::files::{self, ModelFile};
use firmware::device::memory::Ram;
use firmware::device::{self, Failure, counted, entry};
use firmware::protocol::{JobsOutcome, START_MODEL};
use mfld::field::{Detector, DetectorPlan, Learner, Monitor, Plan};
use mfld::model::Reader;
use semihosting::fs::File;

const INPUTS: usize = 16;
const DETECTOR: DetectorPlan = Plan::for_rows(INPUTS).detecting();
const PLAN: Plan = Plan::for_rows(INPUTS)
    .with_particles(16)
    .with_classes(10)
    .with_centers(32);
const ROWS: u32 = 100;

#[entry]
fn main() -> ! {
    device::run(run)
}

fn run(mut ram: Ram<'_>) -> Result<(), Failure> {
    let marked: u8 = files::request()?;
    let memory = ram.slice(PLAN.words::<i16>().max(DETECTOR.words::<i16>()))?;
    let mut monitor = Monitor::new(INPUTS, ram.slice(Monitor::words(INPUTS))?)?;
    let call = |number: u8, call: &mut dyn FnMut() -> Result<(), Failure>| {
        if number == marked {
            counted(call)
        } else {
            call()
        }
    };
    let mut detector = Detector::<i16>::new(DETECTOR, memory)?;
    let mut teach = |mut rows: core::ops::Range<u32>| {
        rows.try_for_each(|index| Ok(detector.teach(&row(index, 0))?))
    };
    teach(0..4 * ROWS)?;
    call(0, &mut || teach(4 * ROWS..5 * ROWS))?;
    let (mut false_alarms, mut alarms) = (0, 0);
    call(1, &mut || {
        (5 * ROWS..6 * ROWS).try_for_each(|index| {
            false_alarms += u32::from(detector.predict(&row(index, 0))?.class().is_none());
            Ok(())
        })
    })?;
    call(2, &mut || {
        (0..ROWS).try_for_each(|index| {
            alarms += u32::from(
                detector
                    .watch(&mut monitor, &row(index, 60))?
                    .class()
                    .is_none(),
            );
            Ok(())
        })
    })?;

    let mut learner = Learner::<i16>::new(PLAN, memory)?;
    learner.load(&mut Reader::open(&mut ModelFile(File::open(START_MODEL)?))?)?;
    call(3, &mut || {
        (0..3).try_for_each(|index| learner.teach("new", &row(index, 100)).map(drop))?;
        while learner.work()? > 0 {}
        Ok(())
    })?;
    files::reply(&JobsOutcome {
        false_alarms,
        alarms,
        drifted_inputs: monitor.drifted().count(),
        taught_class: learner.predict(&row(3, 100))?.best,
        detector_bytes: 4 * DETECTOR.words::<i16>(),
        learner_bytes: 4 * PLAN.words::<i16>(),
    })
}

/// Noise around one of four states.
fn row(index: u32, offset: i16) -> [i16; INPUTS] {
    let mut noise = index.wrapping_mul(0x9e37_79b9);
    core::array::from_fn(|input| {
        noise = (noise ^ noise >> 15)
            .wrapping_mul(747_796_405)
            .wrapping_add(1);
        offset + (noise >> 28) as i16 + if input as u32 & 3 == index & 3 { 40 } else { 0 }
    })
}
