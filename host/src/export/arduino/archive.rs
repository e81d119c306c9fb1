//! The C library, built for the core of an Arduino board.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::error::{Parameter, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    /// The board's `build.mcu`, which names the folder where the IDE looks for the archive.
    pub mcu: &'static str,
    target: &'static str,
    features: &'static str,
    /// Naming the processor gives a target without `hf` its FPU.
    rustflags: &'static str,
}

const FPU: &str = "cortex-m-fpu,cortex-m-dsp";

const fn core(
    mcu: &'static str,
    target: &'static str,
    features: &'static str,
    rustflags: &'static str,
) -> Core {
    Core {
        mcu,
        target,
        features,
        rustflags,
    }
}

/// Each one's name, and the boards that have it.
#[rustfmt::skip]
pub const CORES: &[(&str, Core, &str)] = &[
    ("cortex-m0plus", core("cortex-m0plus", "thumbv6m-none-eabi", "armv6m", ""), "RP2040, SAMD21"),
    ("cortex-m3", core("cortex-m3", "thumbv7m-none-eabi", "armv7m", ""), "Due, STM32F1"),
    ("cortex-m4", core("cortex-m4", "thumbv7em-none-eabihf", FPU, ""), "With -mfloat-abi=hard: STM32F4 and L4"),
    ("cortex-m4-softfp", core("cortex-m4", "thumbv7em-none-eabi", FPU, "-Ctarget-cpu=cortex-m4"), "Nano 33 BLE"),
    ("cortex-m33-softfp", core("cortex-m33", "thumbv8m.main-none-eabi", FPU, "-Ctarget-cpu=cortex-m33"), "RP2350"),
    ("esp32c3", core("esp32c3", "riscv32imc-unknown-none-elf", "rv32im", ""), "ESP32-C3"),
];

pub struct Archive {
    pub core: Core,
    pub library: Vec<u8>,
    pub header: Vec<u8>,
}

impl Archive {
    /// Has Cargo build it in a checkout of mfld, which by default is the one that this program came from.
    pub fn build(core: Core, checkout: Option<&Path>) -> Result<Self> {
        let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let checkout = checkout.unwrap_or(&own);
        let header = fs::read(checkout.join("capi/include/mfld.h")).with_context(|| {
            Problem::new(format!(
                "{} holds no source of mfld's C library",
                checkout.display()
            ))
            .advise_with("give a checkout with", Parameter::Source)
        })?;
        let status = Command::new("cargo")
            .current_dir(checkout)
            .args([
                "build",
                "--package",
                "mfld-capi",
                "--profile",
                "device",
                "--target-dir",
                "target",
            ])
            .args(["--target", core.target, "-F", core.features])
            .env("CARGO_ENCODED_RUSTFLAGS", core.rustflags)
            .stdin(Stdio::null())
            .status()
            .context(
                "cannot run cargo, which builds the learner; install Rust from https://rustup.rs",
            )?;
        ensure!(
            status.success(),
            "the learner did not build; if its target is missing, run: rustup target add {}",
            core.target
        );
        let path = checkout.join(format!("target/{}/device/libmfld_capi.a", core.target));
        let library = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            core,
            library,
            header,
        })
    }
}
