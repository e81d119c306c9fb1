//! The pieces in which a gauge learns. Each leaves a whole model, so it answers between any two.
//!
//! The heads and the line are solved, and only the particles take steps. This is the two-timescale MFLD of
//! Takakura and Suzuki (ICML 2024), without its noise. A factory model keeps its network, and only its offset,
//! its gain and its line are solved.

use super::solver::BLOCK;
use super::state::{Regressor, Values};
use crate::error::Error;
use crate::field::plan::Plan;
use crate::field::task::contract::Common;
use crate::kernels::Number;

/// log₂ of the variances that are tried for the network: next to none, and far more than the line's.
pub const BENDS_LOG2: [i32; 2] = [-8, 4];
/// The steps of the particles on the first block, unless the plan names a number.
const MOVES: u32 = 7;

#[derive(Clone, Copy)]
enum Piece {
    /// Scales the inputs, solves a line, and scatters the particles by its slopes.
    Start,
    /// Tries each ridge, with the network's variance that has this index.
    Search(usize),
    /// Solves with the best, and sets the intervals by leaving each reference out.
    Adopt,
    /// Moves the particles, and solves again.
    Move(u32),
    /// With more references than a block: corrects by a random one. The first half of these leave some rows out.
    Refine(u32),
    /// Sets the intervals by those rows.
    Measure,
}

impl<N: Number> Regressor<'_, N> {
    /// The pieces of a job that come before its moves, the moves, and half of its refinements.
    fn lengths(&self, plan: &Plan<Values>) -> [u32; 3] {
        let rows = self.progress.rows;
        let half = if rows as usize > BLOCK { rows / 2 } else { 0 };
        match self.has_factory {
            true => [2, 0, half],
            false => [
                2 + BENDS_LOG2.len() as u32,
                plan.steps_or(MOVES).min(1 << 30),
                half,
            ],
        }
    }

    fn pieces(&self, plan: &Plan<Values>) -> u32 {
        let [first, moves, half] = self.lengths(plan);
        first + moves + 2 * half + half.min(1)
    }

    fn piece(&self, plan: &Plan<Values>, index: u32) -> Piece {
        let ([first, moves, half], start) = (self.lengths(plan), u32::from(!self.has_factory));
        match index {
            _ if index < start => Piece::Start,
            _ if index < first - 1 => Piece::Search((index - start) as usize),
            _ if index < first => Piece::Adopt,
            _ if index < first + moves => Piece::Move(index - first),
            _ if index == first + moves + half => Piece::Measure,
            _ => Piece::Refine(index - first - moves),
        }
    }

    pub(super) fn work(&mut self, common: &mut Common<'_, N, Values>) -> Result<(), Error> {
        let Some(index) = self.progress.piece.checked_sub(1) else {
            return self.follow_stream(common);
        };
        let [_, moves, half] = self.lengths(&common.plan);
        match self.piece(&common.plan, index) {
            Piece::Start => self.start(common)?,
            Piece::Search(bend) => self.search(common, bend),
            Piece::Adopt => self.adopt(common),
            Piece::Move(step) => self.take_move(common, step, moves),
            Piece::Refine(step) => self.refine(common, step, half)?,
            Piece::Measure => self.measure(common)?,
        }
        self.progress.piece += 1;
        if index + 1 >= self.pieces(&common.plan) {
            self.progress.piece = 0;
            match self.progress.unseen {
                0 => {}
                _ if self.is_on_stream(&common.plan) => self.progress.unseen = 1,
                _ => self.begin(&common.store),
            }
        }
        Ok(())
    }

    pub(super) fn work_left(&self, common: &Common<'_, N, Values>) -> u32 {
        let (pieces, progress) = (self.pieces(&common.plan), &self.progress);
        match (progress.piece, progress.unseen) {
            (0, unseen) => unseen,
            (piece, 0) => pieces.saturating_sub(piece) + 1,
            // The next job is longer by the references that came meanwhile, or by a block's if it is the first to refine.
            (piece, unseen) => (pieces.saturating_sub(piece) + 1)
                .saturating_add(pieces + unseen + BLOCK as u32 + 2),
        }
    }
}
