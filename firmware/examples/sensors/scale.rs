//! A blank gauge is shown two weights, and after a reset weighs a third.

use firmware::device::Failure;
use firmware::device::memory::Ram;
use mfld::field::{Checkpoints, Plan, RamFlash, Sensor, SensorPlan, Values};

use crate::signals;

const PLAN: SensorPlan<Values> = Plan::for_rows(3).estimating(1).sensing();

pub fn run(mut ram: Ram<'_>, flash: Checkpoints<RamFlash<'_>>) -> Result<bool, Failure> {
    let mut sensor = Sensor::new(PLAN, ram.slice(PLAN.words::<i16>())?, flash)?;
    if !sensor.begin()? {
        for grams in [0_i16, 500] {
            sensor.teach(Some(&[grams.into()]))?;
            signals::weighing(0..4, grams.into()).try_for_each(|row| sensor.feed(&row))?;
        }
        sensor.teach(None)?;
        while sensor.work()? {}
        return Ok(false);
    }
    signals::weighing(4..5, 125).try_for_each(|row| sensor.feed(&row))?;
    let grams = sensor.next_event().map(|own| own.estimates[0].value);
    Ok(grams.is_some_and(|grams| (grams - 125.0).abs() < 1.0))
}
