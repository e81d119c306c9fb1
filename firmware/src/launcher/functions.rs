//! Splits a cost by function, inlined ones included.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian};
use anyhow::Result;
use host::command::terminal;
use object::{Object, ObjectSection};

use super::cost::{Cost, Tally};
use super::image::Image;

/// Smaller shares are left out of the table.
const LEAST_SHARE_SHOWN: f64 = 0.002;

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub cost: Cost,
    /// The core's functions that were inlined into this one. Their costs are part of its own.
    pub inlined: Vec<Function>,
}

/// The costliest comes first.
pub fn by_function(image: &Image, tally: &Tally) -> Result<Vec<Function>> {
    let elf = image.parsed()?;
    let dwarf = Dwarf::load(|id| {
        let data = elf
            .section_by_name(id.name())
            .and_then(|section| section.data().ok());
        // DWARF takes a section that is absent as an empty one.
        Ok::<_, gimli::Error>(EndianSlice::new(data.unwrap_or(&[]), LittleEndian))
    })?;
    let debug_info = addr2line::Context::from_dwarf(dwarf)?;
    let mut symbols = image.symbols()?;
    symbols.retain(|symbol| symbol.is_function);

    let mut tree = BTreeMap::<&str, BTreeMap<Cow<str>, Vec<Cost>>>::new();
    for (&address, &cost) in &tally.0 {
        let before = &symbols[..symbols.partition_point(|symbol| symbol.address <= address)];
        let outer = before.last().map_or("?", |symbol| &symbol.name);
        // The innermost frame that is the core's own: iterator adapters would say nothing.
        let mut frames = debug_info.find_frames(address).skip_all_loads()?;
        let mut inner = Cow::Borrowed(outer);
        while let Some(frame) = frames.next()? {
            let Some(function) = frame.function else {
                continue;
            };
            let name = function.demangle()?;
            if name.contains("mfld::") {
                inner = name.into_owned().into();
                break;
            }
        }
        let parts = tree.entry(outer).or_default();
        parts.entry(inner).or_default().push(cost);
    }

    let functions = tree.iter().map(|(&outer, parts)| {
        let inlined = parts.iter().filter(|(name, _)| *name != outer);
        Function {
            name: outer.to_owned(),
            cost: parts.values().flatten().copied().sum(),
            inlined: costliest_first(inlined.map(|(name, costs)| Function {
                name: name.to_string(),
                cost: costs.iter().copied().sum(),
                inlined: Vec::new(),
            })),
        }
    });
    Ok(costliest_first(functions))
}

fn costliest_first(functions: impl Iterator<Item = Function>) -> Vec<Function> {
    let mut functions: Vec<_> = functions.collect();
    functions.sort_by_key(|function| std::cmp::Reverse(weight(function.cost)));
    functions
}

/// What order and shares go by.
fn weight(cost: Cost) -> u64 {
    cost.cycles.unwrap_or(cost.instructions)
}

/// Functions as text, with their costs counted in `unit`s.
pub struct Table<'a> {
    pub functions: &'a [Function],
    pub unit: f64,
}

impl Table<'_> {
    fn line(&self, f: &mut fmt::Formatter<'_>, cost: Cost, share: f64, name: &str) -> fmt::Result {
        write!(f, "\n{:>12.1}", cost.instructions as f64 / self.unit)?;
        if let Some(cycles) = cost.cycles {
            write!(f, "{:>18.1}", cycles as f64 / self.unit)?;
        }
        write!(f, " {:>6.1}%  {name}", share * 100.0)
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Cost = self.functions.iter().map(|function| function.cost).sum();
        write!(f, "instructions")?;
        if total.cycles.is_some() {
            write!(f, "  estimated cycles")?;
        }
        for outer in self.functions {
            let inlined = outer.inlined.iter().map(|inner| (inner, "    inlined: "));
            for (Function { name, cost, .. }, indent) in [(outer, "")].into_iter().chain(inlined) {
                let share = weight(*cost) as f64 / weight(total) as f64;
                if share >= LEAST_SHARE_SHOWN {
                    self.line(f, *cost, share, &format!("{indent}{name}"))?;
                }
            }
        }
        self.line(f, total, 1.0, "in all")
    }
}

/// Shows on stderr where a whole run went.
pub fn show(image: &Image, tally: &Tally) -> Result<()> {
    let functions = &by_function(image, tally)?;
    let unit = 1e3;
    terminal::progress(format_args!("in thousands:\n{}", Table { functions, unit }));
    Ok(())
}
