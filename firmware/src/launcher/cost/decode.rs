//! Sorts Thumb instructions by what their timing depends on.

use std::collections::HashMap;

use anyhow::{Context, Result};
use capstone::arch::arm::{ArchExtraMode, ArchMode, ArmOperandType};
use capstone::prelude::*;
use object::{Object, ObjectSection};

use crate::launcher::image::Image;

/// A bit for each of r0 to r15, and from bit 32 for each of s0 to s31.
pub type Registers = u64;

pub const PC: Registers = 1 << 15;
const SP: Registers = 1 << 13;
const FLOATS: Registers = !0 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Arithmetic, logic, moves, MUL and the DSP extension.
    Simple,
    MultiplyAdd,
    LongMultiply,
    LongMultiplyAdd,
    Divide,
    Load,
    Store {
        is_indexed: bool,
    },
    /// A load or a store of several words, or of any for the FPU.
    Transfer {
        words: u32,
    },
    Branch,
    Call,
    TableBranch,
    IfThen,
    /// Barriers and special registers.
    System,
    /// Moves, signs and comparisons. A move of two core registers takes two turns.
    FloatMove {
        turns: u32,
    },
    /// Addition, multiplication and conversion.
    FloatArithmetic,
    FloatMultiplyAdd,
    /// Or a square root.
    FloatDivide,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub address: u64,
    pub bytes: u64,
    pub kind: Kind,
    pub uses_fpu: bool,
    /// Without a base register that moves on.
    pub results: Registers,
    pub sources: Registers,
    /// Those that form the address of a load or a store.
    pub pointers: Registers,
    /// A base register that moves on, if any.
    pub advanced: Registers,
}

pub struct Decoder<'a> {
    capstone: Capstone,
    sections: Vec<(u64, &'a [u8])>,
    known: HashMap<u64, Instruction>,
}

impl<'a> Decoder<'a> {
    pub fn new(image: &'a Image) -> Result<Self> {
        let capstone = (Capstone::new().arm().mode(ArchMode::Thumb))
            .extra_mode([ArchExtraMode::MClass].into_iter())
            .detail(true)
            .build()?;
        let elf = image.parsed()?;
        let sections = (elf.sections())
            .filter(|section| section.kind() == object::SectionKind::Text)
            .map(|section| Ok((section.address(), section.data()?)));
        Ok(Self {
            capstone,
            sections: sections.collect::<Result<_>>()?,
            known: HashMap::new(),
        })
    }

    pub fn at(&mut self, address: u64) -> Result<Instruction> {
        if let Some(&known) = self.known.get(&address) {
            return Ok(known);
        }
        let instruction = (self.decode(address))
            .with_context(|| format!("the image has no known instruction at {address:#x}"))?;
        self.known.insert(address, instruction);
        Ok(instruction)
    }

    fn decode(&self, address: u64) -> Option<Instruction> {
        let code = self.sections.iter().find_map(|&(start, bytes)| {
            let code = bytes.get(address.checked_sub(start)? as usize..)?;
            (!code.is_empty()).then_some(code)
        })?;
        let decoded = self.capstone.disasm_count(code, address, 1).ok()?;
        let decoded = decoded.first()?;
        let detail = self.capstone.insn_detail(decoded).ok()?;
        let bits = |register| (self.capstone.reg_name(register)).map_or(0, |name| bits_of(&name));

        let mut operands = Operands {
            writes_back: detail.arch_detail().arm()?.writeback(),
            ..Operands::default()
        };
        for operand in detail.arch_detail().arm()?.operands() {
            match operand.op_type {
                ArmOperandType::Reg(register) => operands.registers.push(bits(register)),
                ArmOperandType::Mem(place) => {
                    (operands.base, operands.index) = (bits(place.base()), bits(place.index()));
                }
                _ => {}
            }
        }
        // Without a width or a type. Decoded alone, only a branch has a condition.
        let name = decoded.mnemonic()?.split('.').next()?;
        Some(operands.of(name, address, decoded.len() as u64))
    }
}

#[derive(Default)]
struct Operands {
    registers: Vec<Registers>,
    base: Registers,
    index: Registers,
    writes_back: bool,
}

impl Operands {
    fn of(&self, name: &str, address: u64, bytes: u64) -> Instruction {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let all = self.registers.iter().fold(0, |all, bits| all | bits);
        let first = self.registers.first().copied().unwrap_or(0);
        let rest = self
            .registers
            .iter()
            .skip(1)
            .fold(0, |all, bits| all | bits);

        let (moved, pointers) = match name {
            "push" | "pop" | "vpush" | "vpop" => (all, SP),
            _ if starts(&["ldm", "stm", "vldm", "vstm"]) => (rest, first),
            _ => (all, self.base | self.index),
        };
        let kind = self.kind(name, moved);
        let (results, sources) = match kind {
            _ if starts(&["ld", "vld", "pop", "vpop"]) => (moved, 0),
            _ if pointers != 0 => (0, moved),
            _ if starts(&["cmp", "cmn", "tst", "teq", "vcmp"]) => (0, all),
            Kind::Branch | Kind::Call => (0, all),
            Kind::FloatMultiplyAdd => (first, all),
            Kind::FloatMove { turns: 2 } if first & FLOATS == 0 => (all & !FLOATS, all & FLOATS),
            Kind::FloatMove { turns: 2 } => (all & FLOATS, all & !FLOATS),
            Kind::LongMultiply | Kind::LongMultiplyAdd => {
                (first | self.registers.get(1).unwrap_or(&0), rest)
            }
            _ => (first, rest),
        };
        Instruction {
            address,
            bytes,
            kind,
            uses_fpu: name.starts_with('v'),
            results,
            sources,
            pointers,
            advanced: if self.writes_back { self.base } else { 0 },
        }
    }

    fn kind(&self, name: &str, moved: Registers) -> Kind {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let words = moved.count_ones();
        match name {
            "push" | "pop" | "vpush" | "vpop" | "ldrd" | "strd" => Kind::Transfer { words },
            _ if starts(&["ldm", "stm", "vld", "vst"]) => Kind::Transfer { words },
            _ if starts(&["ldr"]) => Kind::Load,
            _ if starts(&["str"]) => Kind::Store {
                is_indexed: self.index != 0,
            },
            "mla" | "mls" => Kind::MultiplyAdd,
            "smull" | "umull" => Kind::LongMultiply,
            "smlal" | "umlal" | "umaal" => Kind::LongMultiplyAdd,
            "sdiv" | "udiv" => Kind::Divide,
            "bl" => Kind::Call,
            "tbb" | "tbh" => Kind::TableBranch,
            "mrs" | "msr" | "isb" | "dsb" | "dmb" => Kind::System,
            _ if starts(&["bic", "bf", "bkpt"]) => Kind::Simple,
            _ if starts(&["b", "cb"]) => Kind::Branch,
            _ if starts(&["it"]) => Kind::IfThen,
            "vdiv" | "vsqrt" => Kind::FloatDivide,
            _ if starts(&["vml", "vnml", "vfm", "vfnm"]) => Kind::FloatMultiplyAdd,
            _ if starts(&["vadd", "vsub", "vmul", "vnmul", "vcvt"]) => Kind::FloatArithmetic,
            _ if starts(&["v"]) => Kind::FloatMove {
                turns: (moved & !FLOATS).count_ones().max(1),
            },
            _ => Kind::Simple,
        }
    }
}

fn bits_of(register: &str) -> Registers {
    const FROM_R9: [&str; 7] = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"];
    if let Some(place) = FROM_R9.iter().position(|&name| name == register) {
        return 1 << (9 + place);
    }
    let (bank, number) = register.split_at(1);
    match (bank, number.parse::<u32>()) {
        ("r", Ok(number @ ..16)) => 1 << number,
        ("s", Ok(number @ ..32)) => 1 << (32 + number),
        ("d", Ok(number @ ..16)) => 0b11 << (32 + 2 * number),
        _ => 0,
    }
}
