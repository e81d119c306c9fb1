//! What a test needs to know of a task, so that each test is written once for all of them.

use mfld::Number;
use mfld::field::{Classes, Learner, Normal, Plan, Task, Values};

pub const NAMES: [&str; 4] = ["north", "east", "south", "west"];
const LEVELS: [[f32; 1]; 4] = [[10.0], [20.0], [30.0], [40.0]];

/// A task that can be given up to four lessons: classes, values, or states of normal running.
pub trait Subject: Task {
    /// The plan of this task that has the size of a classifier's `plan`.
    fn plan(plan: Plan) -> Plan<Self>;
    fn label(lesson: usize) -> Self::Label<'static>;
    /// That label as a PC sends it.
    fn label_bytes(lesson: usize) -> Vec<u8>;
    /// Whether the learner takes `row` for one of this lesson's.
    fn recalls<N: Number>(learner: &mut Learner<'_, N, Self>, row: &[N], lesson: usize) -> bool;
}

impl Subject for Classes {
    fn plan(plan: Plan) -> Plan {
        plan
    }

    fn label(lesson: usize) -> &'static str {
        NAMES[lesson]
    }

    fn label_bytes(lesson: usize) -> Vec<u8> {
        NAMES[lesson].into()
    }

    fn recalls<N: Number>(learner: &mut Learner<'_, N>, row: &[N], lesson: usize) -> bool {
        let class = learner.predict(row).unwrap().class();
        class.and_then(|class| learner.name(class)) == Some(NAMES[lesson])
    }
}

impl Subject for Values {
    fn plan(plan: Plan) -> Plan<Self> {
        plan.estimating(1)
    }

    fn label(lesson: usize) -> &'static [f32] {
        &LEVELS[lesson]
    }

    fn label_bytes(lesson: usize) -> Vec<u8> {
        LEVELS[lesson][0].to_le_bytes().into()
    }

    fn recalls<N: Number>(gauge: &mut Learner<'_, N, Self>, row: &[N], lesson: usize) -> bool {
        let estimates = gauge.estimate(row).unwrap();
        let error = estimates.get(0).unwrap().value - LEVELS[lesson][0];
        error.abs() < 3.0 && estimates.strangeness() <= 1.0
    }
}

impl Subject for Normal {
    fn plan(plan: Plan) -> Plan<Self> {
        plan.with_centers(4).detecting()
    }

    fn label(_: usize) {}

    fn label_bytes(_: usize) -> Vec<u8> {
        Vec::new()
    }

    fn recalls<N: Number>(detector: &mut Learner<'_, N, Self>, row: &[N], _: usize) -> bool {
        detector.predict(row).unwrap().class().is_some()
    }
}

/// Makes a test of each of these generic functions, for each task.
macro_rules! for_each_task {
    ($($test:ident),* $(,)?) => {
        crate::tasks::for_each_task!(classes: Classes: $($test)*);
        crate::tasks::for_each_task!(values: Values: $($test)*);
        crate::tasks::for_each_task!(normal: Normal: $($test)*);
    };
    ($module:ident: $task:ident: $($test:ident)*) => {
        mod $module {
            $(#[test]
            fn $test() {
                super::$test::<mfld::field::$task>();
            })*
        }
    };
}
pub(crate) use for_each_task;
