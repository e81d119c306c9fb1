//! A blank detector learns a motor's hum, and after a reset gives an alarm at a fault.

use firmware::device::Failure;
use firmware::device::memory::Ram;
use mfld::field::{
    Checkpoints, Event, Families, Normal, Plan, RamFlash, Sensor, SensorPlan, WindowShape,
};

use crate::signals;

const WINDOW: WindowShape = WindowShape::new(3, 64).with_features(Families::GENERAL);
const PLAN: SensorPlan<Normal> = Plan::for_windows(WINDOW).detecting().sensing();

pub fn run(mut ram: Ram<'_>, flash: Checkpoints<RamFlash<'_>>) -> Result<bool, Failure> {
    let mut sensor = Sensor::new(PLAN, ram.slice(PLAN.words::<i16>())?, flash)?;
    if !sensor.begin()? {
        sensor.teach(Some(()))?;
        signals::hum(0..6000, 6000).try_for_each(|row| sensor.feed(&row))?;
        sensor.teach(None)?;
        while sensor.work()? {}
        return Ok(false);
    }
    signals::hum(6000..7000, 6500).try_for_each(|row| sensor.feed(&row))?;
    let events = core::iter::from_fn(|| Some(sensor.next_event()?.event.class));
    Ok(events.eq([0, 0, Event::ANOMALY]))
}
