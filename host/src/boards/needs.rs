//! The RAM, flash and time that predicting, training and learning take on a chip.
//!
//! RAM is counted as the core lays it out, with the deepest stack that the boards have shown. Code is
//! that of the images in `firmware/proofs/footprint`. Cycles are estimates for a Cortex-M4F.

use mfld::field::{Plan, Task, WindowShape};
use mfld::model::Column;
use mfld::strip::LANES;
use mfld::{Number, Shape};
use serde::Serialize;

use crate::boards::costs::{Cost, Price};

// Each is for f32, and then for i16.
const PREDICTING_CODE: [usize; 2] = [4176, 2688];
const TRAINING_CODE: [usize; 2] = [21_368, 21_376];
const LEARNING_CODE: [usize; 2] = [52_448, 53_236];
const DETECTING_CODE: [usize; 2] = [27_356, 26_792];
const STACK_BYTES: [usize; 2] = [1536, 2048];
/// For each weight and sample of a uniform step, in tenths.
const STEP_CYCLES: [usize; 2] = [104, 66];
/// For each weight and stored example, from teaching a class until the learner rests.
const LESSON_CYCLES: [usize; 2] = [90, 78];
/// For each input of each centre, as a detector learns one row.
const DETECTING_CYCLES: usize = 40;

const PREDICTING_STACK_BYTES: usize = 512;
/// The values that own the memory: a learner, its checkpoints and its server.
const HANDLE_BYTES: usize = 1152;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Need {
    pub ram_bytes: u64,
    /// Code at `opt-level = "s"`, and the model or its checkpoints.
    pub flash_bytes: u64,
    /// For one answer, one sample of a step, or one lesson.
    pub cycles: u64,
}

/// A network, with the window that feeds it.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub shape: Shape,
    pub window: Option<WindowShape>,
    /// The centres that tell a strange row, of all classes together.
    pub centers: usize,
}

impl Subject {
    /// With the model in flash, as an export has it.
    pub fn to_predict<N: Number>(&self) -> Need {
        let Shape {
            inputs,
            particles,
            classes,
            ..
        } = self.shape;
        let cost = match self.window {
            Some(window) => Cost::of::<N>(window, particles, classes, self.centers),
            None => {
                let weights = self.weights() as usize;
                let data = (weights + self.centers * inputs) * size_of::<N>()
                    + inputs * (size_of::<Column<N>>() + 4);
                Cost {
                    ram_bytes: (2 * inputs + 1 + classes) * size_of::<N>(),
                    flash_bytes: PREDICTING_CODE[N::KIND as usize] + data,
                    cycles: crate::boards::costs::CYCLES_PER_WEIGHT.saturating_mul(weights),
                }
            }
        };
        Need {
            ram_bytes: cost.ram_bytes as u64 + PREDICTING_STACK_BYTES as u64,
            flash_bytes: cost.flash_bytes as u64,
            cycles: cost.cycles as u64,
        }
    }

    /// Without the rows that it trains on.
    pub fn to_train<N: Number>(&self) -> Need {
        let kind = N::KIND as usize;
        Need {
            ram_bytes: self.shape.arena_bytes::<N>() as u64 + STACK_BYTES[kind] as u64,
            flash_bytes: TRAINING_CODE[kind] as u64,
            cycles: self.weights() * STEP_CYCLES[kind] as u64 / 10,
        }
    }

    /// A learner that keeps this many `examples`, with its window and two checkpoints, if there can be one.
    pub fn to_learn<N: Number>(&self, examples: usize) -> Option<Need> {
        let (kind, shape) = (N::KIND as usize, self.shape);
        let plan = (self
            .window
            .map_or(Plan::for_rows(shape.inputs), Plan::for_windows))
        .with_particles(shape.particles)
        .with_classes(shape.max_classes.unwrap_or(0).max(shape.classes as u16))
        .with_batch(shape.batch)
        .with_examples(examples)
        .with_centers(if self.centers > shape.classes {
            self.centers
        } else {
            0
        });
        if shape.particles == 0 {
            let work = self.centers * shape.inputs * DETECTING_CYCLES;
            return self.of_plan::<N, _>(&plan.detecting(), DETECTING_CODE[kind], work as u64);
        }
        let cycles = self.weights() * examples as u64 * LESSON_CYCLES[kind] as u64;
        self.of_plan::<N, _>(&plan, LEARNING_CODE[kind], cycles)
    }

    fn of_plan<N: Number, T: Task>(
        &self,
        plan: &Plan<T>,
        code: usize,
        cycles: u64,
    ) -> Option<Need> {
        let kind = N::KIND as usize;
        plan.check::<N>().ok()?;
        let (window_words, window_code) = self.window.map_or((0, 0), |window| {
            let code = Price::all::<N>(window).map(|price| price.flash_bytes);
            (
                window.words::<N>(),
                code.sum::<usize>() - PREDICTING_CODE[kind],
            )
        });
        Some(Need {
            ram_bytes: 4 * (plan.words::<N>() as u64 + window_words as u64)
                + (HANDLE_BYTES + STACK_BYTES[kind]) as u64,
            flash_bytes: (code + window_code) as u64 + 2 * plan.model_bytes::<N>() as u64,
            cycles,
        })
    }

    fn weights(&self) -> u64 {
        self.shape.particles.next_multiple_of(LANES) as u64 * self.shape.coordinates() as u64
    }
}
