//! Marks one of a learner's calls, on noisy rows from a few states.

#![no_std]
#![no_main]

use core::hint::black_box;

use firmware::device::emulated::files;
use firmware::device::memory::Ram;
use firmware::device::{self, Failure, counted, entry};
use firmware::protocol::{Calling, LearnerCall as Call};
use mfld::Number;
use mfld::field::{Detector, Gauge, Learner, Monitor, Plan};

const REPEATS: u32 = 256;
const KEPT: u32 = Calling::KEPT as u32;
const NAMES: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// Takes a row and its index.
type EachRow<'a, N> = dyn FnMut(&[N], u32) -> Result<(), Failure> + 'a;

#[entry]
fn main() -> ! {
    device::run(|ram| {
        let job: Calling = files::request()?;
        files::reply(&if job.is_float {
            run::<f32>(&job, ram)
        } else {
            run::<i16>(&job, ram)
        }?)
    })
}

/// Makes rows in turn, each from the next of some states.
struct Source<'a, N> {
    row: &'a mut [N],
    states: u32,
    made: u32,
}

impl<N: Number> Source<'_, N> {
    /// A row, and its state.
    #[inline(never)]
    fn next(&mut self) -> (&[N], u32) {
        self.made += 1;
        let (state, mut noise) = (self.made % self.states, self.made.wrapping_mul(0x9e37_79b9));
        for (input, reading) in (1..).zip(&mut *self.row) {
            noise = (noise ^ noise >> 15)
                .wrapping_mul(747_796_405)
                .wrapping_add(1);
            let level = (state + 1).wrapping_mul(input).wrapping_mul(0x9e37_79b9) >> 23;
            *reading = N::from_int((level + (noise >> 24)) as i32);
        }
        (self.row, state)
    }

    /// Hands `count` rows to `call`, which is marked if it `is_marked`.
    #[inline(never)]
    fn feed(
        &mut self,
        count: u32,
        is_marked: bool,
        call: &mut EachRow<'_, N>,
    ) -> Result<u32, Failure> {
        for _ in 0..count {
            let (row, state) = self.next();
            if is_marked {
                counted(|| call(row, state))
            } else {
                call(row, state)
            }?;
        }
        Ok(count)
    }
}

fn run<N: Number>(job: &Calling, mut ram: Ram<'_>) -> Result<u32, Failure> {
    let source = &mut Source {
        row: ram.slice::<N>(job.inputs)?,
        states: job.classes.into(),
        made: 0,
    };
    let plan = Plan::for_rows(job.inputs)
        .with_particles(job.particles)
        .with_examples(Calling::KEPT);
    match job.call {
        Call::Classify | Call::Predict | Call::Teach | Call::Learn => {
            classify(job.call, plan.with_classes(job.classes), source, ram)
        }
        Call::Calibrate | Call::Estimate => estimate(job.call, plan, source, ram),
        Call::Observe | Call::Detect | Call::Watch => detect(job.call, plan, source, ram),
    }
}

#[inline(never)]
fn classify<N: Number>(
    call: Call,
    plan: Plan,
    source: &mut Source<'_, N>,
    mut ram: Ram<'_>,
) -> Result<u32, Failure> {
    let mut learner = Learner::<N>::new(plan, ram.slice(plan.words::<N>())?)?;
    source.feed(KEPT, call == Call::Teach, &mut |row, state| {
        learner.teach(NAMES[state as usize % NAMES.len()], row)?;
        Ok(())
    })?;
    source.feed(1, call == Call::Learn, &mut |_, _| {
        while learner.work()? > 0 {}
        Ok(())
    })?;
    match call {
        Call::Teach => Ok(KEPT),
        Call::Learn => Ok(1),
        Call::Predict => source.feed(REPEATS, true, &mut |row, _| {
            Ok(_ = black_box(learner.predict(row)?))
        }),
        _ => {
            let model = learner.model()?;
            let scratch = ram.slice(model.scratch_len())?;
            source.feed(REPEATS, true, &mut |row, _| {
                Ok(_ = black_box(model.classify(row, scratch)?.answer()))
            })
        }
    }
}

#[inline(never)]
fn estimate<N: Number>(
    call: Call,
    plan: Plan,
    source: &mut Source<'_, N>,
    mut ram: Ram<'_>,
) -> Result<u32, Failure> {
    let plan = plan.estimating(1);
    let mut gauge = Gauge::<N>::new(plan, ram.slice(plan.words::<N>())?)?;
    source.feed(KEPT, false, &mut |row, state| {
        Ok(gauge.teach(row, &[(state * state) as f32])?)
    })?;
    let jobs = source.feed(1, call == Call::Calibrate, &mut |_, _| {
        while gauge.work()? > 0 {}
        Ok(())
    });
    match call {
        Call::Calibrate => jobs,
        _ => source.feed(REPEATS, true, &mut |row, _| {
            Ok(_ = black_box(gauge.estimate(row)?.get(0)))
        }),
    }
}

#[inline(never)]
fn detect<N: Number>(
    call: Call,
    plan: Plan,
    source: &mut Source<'_, N>,
    mut ram: Ram<'_>,
) -> Result<u32, Failure> {
    let plan = plan.with_centers(Calling::KEPT).detecting();
    let mut monitor = Monitor::new(plan.inputs, ram.slice(Monitor::words(plan.inputs))?)?;
    let mut detector = Detector::<N>::new(plan, ram.slice(plan.words::<N>())?)?;
    source.feed(1000, false, &mut |row, _| Ok(detector.teach(row)?))?;
    source.feed(REPEATS, true, &mut |row, _| {
        match call {
            Call::Observe => detector.teach(row)?,
            Call::Detect => _ = black_box(detector.predict(row)?),
            _ => _ = black_box(detector.watch(&mut monitor, row)?),
        }
        Ok(())
    })
}
