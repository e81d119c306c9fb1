//! Cycles at zero wait states, from the technical reference manuals of the Cortex-M0, M3 and M4.
//!
//! Where a manual gives a range that depends on data or alignment, this takes its middle.

use host::boards::Board;

use super::decode::{Instruction, Kind, PC};

/// The cycles that a jump loses: 2 on the M0, and 1 to 3 on the others.
const REFILL: u32 = 2;
const FLOAT_DIVIDE: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    /// With the single-cycle multiplier.
    M0,
    M3,
    M4,
}

impl Core {
    pub fn of(board: &Board) -> Option<Self> {
        match board.core {
            "Cortex-M0" => Some(Self::M0),
            "Cortex-M3" => Some(Self::M3),
            "Cortex-M4F" => Some(Self::M4),
            _ => None,
        }
    }
}

/// What a core remembers from one instruction to the next.
pub struct Pipeline {
    core: Core,
    previous: Option<Instruction>,
    /// The cycles left of a divide or a square root, during which only integer instructions run.
    fpu_busy: u32,
}

impl Pipeline {
    pub const fn new(core: Core) -> Self {
        Self {
            core,
            previous: None,
            fpu_busy: 0,
        }
    }

    /// The cycles that `next` takes, with any wait for it to be fetched or for its operands.
    pub fn issue(&mut self, next: Instruction) -> u32 {
        let previous = self.previous.replace(next);
        let neighbour = previous.filter(|last| last.address + last.bytes == next.address);
        let refill = REFILL * u32::from(previous.is_some() && neighbour.is_none());
        if self.core == Core::M0 {
            return refill + on_m0(&next);
        }
        let wait = refill.max(if next.uses_fpu { self.fpu_busy } else { 0 });
        let alone = self.alone(&next);
        let cycles = wait + neighbour.map_or(alone, |last| after(self.core, &last, &next, alone));
        self.fpu_busy = match next.kind {
            Kind::FloatDivide => FLOAT_DIVIDE - alone,
            _ => self.fpu_busy.saturating_sub(cycles),
        };
        cycles
    }

    fn alone(&self, instruction: &Instruction) -> u32 {
        match (instruction.kind, self.core) {
            (Kind::MultiplyAdd, Core::M3) => 2,
            (Kind::LongMultiply, Core::M3) => 4,
            (Kind::LongMultiplyAdd, Core::M3) => 6,
            (Kind::Divide, _) => 7,
            (Kind::Load | Kind::Store { is_indexed: true }, _) => 2,
            (Kind::System, _) => 2,
            (Kind::TableBranch, _) => 4,
            (Kind::Transfer { words }, _) => 1 + words,
            (Kind::FloatMove { turns }, _) => turns,
            (Kind::FloatMultiplyAdd, _) => 3,
            _ => 1,
        }
    }
}

fn on_m0(instruction: &Instruction) -> u32 {
    match instruction.kind {
        Kind::Load | Kind::Store { .. } | Kind::Call => 2,
        Kind::Transfer { words } => 1 + words + u32::from(instruction.results & PC != 0),
        Kind::System => 4,
        _ => 1,
    }
}

/// On an M3 or M4, what `next` takes straight after `last`, if it takes `alone` by itself.
fn after(core: Core, last: &Instruction, next: &Instruction, alone: u32) -> u32 {
    let feeds_address = last.results & next.pointers != 0;
    let feeds_operand = last.results & next.sources != 0;
    // As jnk0le measured on an STM32F103 and an STM32F407.
    let must_wait = match core {
        Core::M3 => next.advanced != 0,
        _ => last.advanced & next.advanced != 0,
    };
    match (last.kind, next.kind) {
        (Kind::Load, Kind::Load) if must_wait => alone,
        (_, Kind::IfThen) if last.bytes == 2 => 0,
        (Kind::Load, Kind::Load | Kind::Store { .. }) if !feeds_address && next.results != PC => 1,
        (Kind::Load | Kind::Transfer { .. }, _) => alone,
        (Kind::FloatArithmetic | Kind::FloatMultiplyAdd | Kind::FloatDivide, _) => {
            alone + u32::from(feeds_operand)
        }
        _ => alone + u32::from(feeds_address),
    }
}
