//! The processors that firmware can be built for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    pub name: &'static str,
    /// Where Arduino's builder looks for an archive: the board's `build.mcu`, and then any FPU and convention.
    pub folder: &'static str,
    pub target: &'static str,
    /// The core's back ends.
    pub features: &'static str,
    /// Naming the processor gives a target without `hf` its FPU.
    pub processor: Option<&'static str>,
}

impl Core {
    pub fn has_fpu(&self) -> bool {
        self.target.ends_with("hf") || self.processor.is_some()
    }

    /// Whether its chips commonly have only 16 or 32 KB of RAM.
    pub fn is_small(&self) -> bool {
        self.features == "armv6m"
    }
}

const FPU: &str = "cortex-m-fpu,cortex-m-dsp";

macro_rules! cores {
    ($($name:literal $folder:literal $target:literal $features:expr, $processor:expr, $boards:literal;)*) => {
        /// Each one's name, and the boards that have it.
        pub const CORES: &[(&str, Core, &str)] = &[$((
            $name,
            Core { name: $name, folder: $folder, target: $target, features: $features, processor: $processor },
            $boards,
        )),*];
    };
}

cores! {
    "cortex-m0" "cortex-m0" "thumbv6m-none-eabi" "armv6m", None, "nRF51, STM32F0";
    "cortex-m0plus" "cortex-m0plus" "thumbv6m-none-eabi" "armv6m", None, "RP2040, SAMD21";
    "cortex-m3" "cortex-m3" "thumbv7m-none-eabi" "armv7m", None, "STM32F1";
    "cortex-m4" "cortex-m4/fpv4-sp-d16-hard" "thumbv7em-none-eabihf" FPU, None, "With -mfloat-abi=hard: Uno R4, STM32F4 and L4";
    "cortex-m4-softfp" "cortex-m4/fpv4-sp-d16-softfp" "thumbv7em-none-eabi" FPU, Some("cortex-m4"), "Nano 33 BLE";
    "cortex-m7" "cortex-m7" "thumbv7em-none-eabihf" "cortex-m7,cortex-m-dsp", None, "With -mfloat-abi=hard: STM32F7 and H7";
    "cortex-m33" "cortex-m33/fpv5-sp-d16-hard" "thumbv8m.main-none-eabihf" FPU, None, "With -mfloat-abi=hard: Portenta C33, nRF5340";
    "cortex-m33-softfp" "cortex-m33" "thumbv8m.main-none-eabi" FPU, Some("cortex-m33"), "RP2350";
    "esp32c3" "esp32c3" "riscv32imc-unknown-none-elf" "rv32im", None, "ESP32-C3";
}
