//! Thumb-2: the Cortex-M3 and later. One source gives two back ends, `armv7m` and `cortex-m-dsp`.
//!
//! The DSP extension adds SMLAD, which multiplies two pairs of half words and adds both to a sum.

/// Tells the assembler which instructions it may use, since the target may not name them.
macro_rules! architecture {
    () => {
        cfg_select! {
            feature = "cortex-m-dsp" => { ".arch armv7e-m" }
            _ => { ".arch armv7-m" }
        }
    };
}

pub mod i16;
