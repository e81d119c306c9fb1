//! `families`: the flash and the cycles of each family of features, from which `host::boards::costs` has its prices.

use std::fmt::Write;

use anyhow::{Context, Result};
use host::boards::Board;
use mfld::field::{Families, Family, WindowShape};
use mfld::{Number, NumberKind};

use super::image::Image;
use super::listen::{Subject, follow};
use super::machine::Machine;
use crate::protocol::Manner;

/// The windows that are measured.
const WINDOW: WindowShape = WindowShape::new(6, 128);

/// A cost of all families together, split into what goes when each part is left out.
pub struct Parts {
    pub base: u64,
    /// What the families that take spectra share.
    pub spectra: u64,
    /// In the order of [`Family::ALL`].
    pub families: Vec<u64>,
}

impl Parts {
    fn of(measure: impl Fn(Families) -> Result<u64>) -> Result<Self> {
        let all = measure(Families::ALL)?;
        let share = |left_out: Families| -> Result<u64> {
            let others = Families::ALL.iter().filter(|&family| !left_out.has(family));
            Ok(all.saturating_sub(measure(others.fold(Families::NONE, Families::with))?))
        };
        let mut families = Families::ALL
            .iter()
            .map(|family| share(family.into()))
            .collect::<Result<Vec<_>>>()?;
        let listeners = families[Family::Bands as usize] + families[Family::Spectrogram as usize];
        let spectra = share(Families::BANDS | Families::SPECTROGRAM)?.saturating_sub(listeners);
        let base = all.saturating_sub(spectra + families.iter().sum::<u64>());
        // Words have windows of their own.
        families.push(measure(Families::WORDS)?.saturating_sub(base + spectra));
        Ok(Self {
            base,
            spectra,
            families,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        [self.base, self.spectra]
            .into_iter()
            .chain(self.families.iter().copied())
    }
}

/// Noise, as large as a 12-bit sensor's.
pub fn noise<N: Number>(readings: usize) -> Vec<N> {
    let states = std::iter::successors(Some(1_u32), |state| {
        Some(state.wrapping_mul(747_796_405).wrapping_add(1))
    });
    states
        .take(readings)
        .map(|state| N::from_f32((state as i32 >> 20) as f32, 0))
        .collect()
}

/// For each reading through `push_rows` on the `signal` image: estimated cycles, or instructions on a
/// core with no timings.
pub fn cycles<N: Number>(image: &Image) -> Result<Parts> {
    let (count, manner) = (WINDOW.channels * WINDOW.rows, Manner::PushRows);
    let whole = Parts::of(|families| {
        let window = match families {
            Families::WORDS => WindowShape::for_words(8000),
            _ => WINDOW.with_features(families),
        };
        let (subject, readings) = (Subject::Window(window), window.channels * window.rows);
        let outcome = follow(
            Machine::new(image)?,
            subject,
            manner,
            &[noise::<N>(readings)],
        )?;
        let cost = outcome
            .tally
            .context("families needs QEMU's plugins")?
            .total();
        Ok(cost.cycles.unwrap_or(cost.instructions) * count as u64 / readings as u64)
    })?;
    let each = |total: u64| total.div_ceil(count as u64);
    Ok(Parts {
        base: each(whole.base),
        spectra: each(whole.spectra),
        families: whole.families.into_iter().map(each).collect(),
    })
}

/// The code that answers from a model in flash, at `opt-level = "s"`.
pub fn network_bytes(board: &'static Board, number: NumberKind) -> Result<u64> {
    let name = if number == NumberKind::F32 {
        "predict_float"
    } else {
        "predict_integer"
    };
    let image = Image::build_small(board, name)?;
    Ok(image.code_bytes()? - image.model_bytes()?)
}

fn flash(board: &'static Board, number: NumberKind) -> Result<Parts> {
    let parts = Parts::of(|families| Image::window(board, number, families)?.code_bytes())?;
    Ok(Parts {
        base: parts.base + network_bytes(board, number)?,
        ..parts
    })
}

pub(super) fn table(board: &'static Board) -> Result<String> {
    let image = Image::build(board, "signal", &[])?;
    let unit = if super::cost::has_timings(&image) {
        "Cycles"
    } else {
        "Instructions"
    };
    let columns = [
        cycles::<f32>(&image)?,
        cycles::<i16>(&image)?,
        flash(board, NumberKind::F32)?,
        flash(board, NumberKind::I16)?,
    ];
    let mut columns = columns.each_ref().map(Parts::iter);
    let mut table =
        format!("| Part | {unit} a reading, f32 | i16 | Flash, f32 | i16 |\n|---|--:|--:|--:|--:|");
    for name in ["any model", "frames and FFT"]
        .into_iter()
        .chain(Family::ALL.iter().map(|family| family.name()))
    {
        write!(table, "\n| {name} |")?;
        for figure in columns.iter_mut().filter_map(Iterator::next) {
            write!(table, " {figure} |")?;
        }
    }
    Ok(table)
}
