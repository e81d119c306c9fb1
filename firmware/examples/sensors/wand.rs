//! A blank classifier learns two gestures from a stream, and after a reset finds one in another.

use firmware::device::Failure;
use firmware::device::memory::Ram;
use mfld::field::{Checkpoints, Plan, RamFlash, Sensor, SensorPlan, WindowShape};

use crate::signals;

const WINDOW: WindowShape = WindowShape::new(3, 64);
const PLAN: SensorPlan = Plan::for_windows(WINDOW).with_particles(16).sensing();

pub fn run(mut ram: Ram<'_>, flash: Checkpoints<RamFlash<'_>>) -> Result<bool, Failure> {
    let mut sensor = Sensor::new(PLAN, ram.slice(PLAN.words::<i16>())?, flash)?;
    if !sensor.begin()? {
        for (name, period) in [("slow", 24), ("quick", 6)] {
            sensor.teach(Some(name))?;
            signals::shakes(0..4, period).try_for_each(|row| sensor.feed(&row))?;
        }
        sensor.teach(None)?;
        while sensor.work()? {}
        return Ok(false);
    }
    signals::shakes(4..5, 6).try_for_each(|row| sensor.feed(&row))?;
    Ok(sensor.next_event().is_some_and(|own| own.name == "quick"))
}
