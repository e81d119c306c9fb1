//! The tasks. A new one is a type here that implements [`Task`], and an arm of [`with_task`].

mod classes;
mod contract;
mod normal;
mod values;

pub use classes::Classes;
pub use contract::{Purpose, Task};
pub use normal::Normal;
pub use values::Values;

/// Evaluates `$body` with `$task` standing for the type that `$kind` names.
#[macro_export]
macro_rules! with_task {
    ($kind:expr, $task:ident => $body:expr) => {
        match $kind {
            $crate::dataset::TaskKind::Classify => {
                type $task = $crate::fit::Classes;
                $body
            }
            $crate::dataset::TaskKind::Regress => {
                type $task = $crate::fit::Values;
                $body
            }
            $crate::dataset::TaskKind::Anomaly => {
                type $task = $crate::fit::Normal;
                $body
            }
        }
    };
}
pub use with_task;
