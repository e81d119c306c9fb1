//! The one table of boards. `mfld size`, `mfld teach`, the launcher and the firmware's `build.rs` read it.

const KIB: u32 = 1024;
const MIB: u32 = 1024 * KIB;

/// What it takes to build an image for a board and to emulate it.
#[derive(Debug)]
pub struct Board {
    /// The value of `--board`.
    pub name: &'static str,
    /// The processor, for people to read.
    pub core: &'static str,
    /// The Rust target.
    pub target: &'static str,
    /// The feature of the firmware that builds the board's images. Boards may share one.
    pub feature: &'static str,
    pub code: Region,
    /// The stack comes first, so that an overflow runs off the start and hits no data.
    pub ram: Region,
    pub stack_bytes: u32,
    /// The back end that must run for f32.
    pub f32_backend: &'static str,
    /// The back end that must run for i16.
    pub i16_backend: &'static str,
    /// The emulator, then the arguments that select the machine.
    pub qemu: &'static str,
    /// What it serves by default, if the firmware has drivers for it.
    pub learner: Option<Learner>,
}

/// The size of a served learner.
#[derive(Clone, Copy, Debug)]
pub struct Learner {
    pub particles: usize,
    pub classes: u16,
    pub examples: usize,
    pub batch: usize,
    /// The most centres by which it tells strange input, or 0 for one a class.
    pub centers: usize,
    /// The most inputs of a model.
    pub inputs: usize,
    /// The memory for a window or a stream, beside what the store can spare.
    pub signal_words: usize,
}

impl Learner {
    /// An accelerometer and a gyroscope.
    pub const CHANNELS: usize = 6;
}

/// A span of the address space: its origin, and its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Region(pub u32, pub u32);

impl Board {
    /// Looks a board up by its name.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|board| board.name == name)
    }

    /// The emulator's name.
    pub fn qemu_program(&self) -> &'static str {
        self.qemu
            .split_once(' ')
            .map_or(self.qemu, |(program, _)| program)
    }

    /// Whether f32 arithmetic runs in hardware.
    pub fn has_fpu(&self) -> bool {
        self.target.ends_with("eabihf") || self.target.starts_with("riscv32imafc")
    }
}

pub const ALL: &[Board] = &[
    // BBC micro:bit v1 (nRF51822). A v2 has another chip.
    Board {
        name: "microbit",
        core: "Cortex-M0",
        target: "thumbv6m-none-eabi",
        feature: "microbit",
        code: Region(0, 256 * KIB),
        ram: Region(0x2000_0000, 16 * KIB),
        stack_bytes: 3968,
        f32_backend: "scalar",
        i16_backend: "armv6m",
        qemu: "qemu-system-arm -M microbit",
        learner: Some(Learner {
            particles: 16,
            classes: 6,
            examples: 24,
            batch: 8,
            centers: 0,
            inputs: 78,
            signal_words: 132,
        }),
    },
    // Stellaris LM3S6965 evaluation board.
    Board {
        name: "lm3s6965evb",
        core: "Cortex-M3",
        target: "thumbv7m-none-eabi",
        feature: "lm3s6965evb",
        code: Region(0, 256 * KIB),
        ram: Region(0x2000_0000, 64 * KIB),
        stack_bytes: 12 * KIB,
        f32_backend: "scalar",
        i16_backend: "armv7m",
        qemu: "qemu-system-arm -M lm3s6965evb",
        learner: None,
    },
    // Netduino Plus 2 (STM32F405). Under QEMU, which cannot program its flash, checkpoints lie in RAM too.
    Board {
        name: "netduinoplus2",
        core: "Cortex-M4F",
        target: "thumbv7em-none-eabihf",
        feature: "netduinoplus2",
        code: Region(0x0800_0000, MIB),
        ram: Region(0x2000_0000, 128 * KIB),
        stack_bytes: 10 * KIB,
        f32_backend: "cortex-m-fpu",
        i16_backend: "cortex-m-dsp",
        qemu: "qemu-system-arm -M netduinoplus2",
        learner: Some(Learner {
            particles: 32,
            classes: 8,
            examples: 64,
            batch: 16,
            centers: 0,
            inputs: 78,
            signal_words: 256,
        }),
    },
    MPS2_AN386,
    // The same board with the AN500 FPGA image.
    Board {
        name: "mps2-an500",
        core: "Cortex-M7",
        feature: "mps2-an500",
        f32_backend: "cortex-m7",
        qemu: "qemu-system-arm -M mps2-an500",
        ..MPS2_AN386
    },
    // Arm MPS2+ with the AN505 FPGA image, in the secure state.
    Board {
        name: "mps2-an505",
        core: "Cortex-M33",
        target: "thumbv8m.main-none-eabihf",
        feature: "mps2-an505",
        code: Region(0x1000_0000, 4 * MIB),
        ram: Region(0x3800_0000, 2 * MIB),
        stack_bytes: 32 * KIB,
        f32_backend: "cortex-m-fpu",
        i16_backend: "cortex-m-dsp",
        qemu: "qemu-system-arm -M mps2-an505",
        learner: None,
    },
    // Arm MPS3 with the AN547 FPGA image, running from its tightly coupled memories.
    Board {
        name: "mps3-an547",
        core: "Cortex-M55",
        target: "thumbv8m.main-none-eabihf",
        feature: "mps3-an547",
        code: Region(0, 512 * KIB),
        ram: Region(0x2000_0000, 512 * KIB),
        stack_bytes: 32 * KIB,
        f32_backend: "helium",
        i16_backend: "helium",
        qemu: "qemu-system-arm -M mps3-an547",
        learner: None,
    },
    // SiFive HiFive1 Rev B (FE310-G002), past its boot loader. Rev A has no PMP for the stack guard.
    Board {
        name: "sifive-e",
        core: "RV32IMAC",
        target: "riscv32imac-unknown-none-elf",
        feature: "sifive-e",
        code: Region(0x2001_0000, 4 * MIB - 64 * KIB),
        ram: Region(0x8000_0000, 16 * KIB),
        stack_bytes: 4 * KIB,
        f32_backend: "scalar",
        i16_backend: "rv32im",
        qemu: "qemu-system-riscv32 -M sifive_e,revb=true",
        learner: None,
    },
    VIRT,
    Board {
        name: "virt-v",
        core: "RV32IMAFC + V",
        feature: "virt-v",
        f32_backend: "rvv",
        i16_backend: "rvv",
        // Filling agnostic elements with ones exposes code that counts on their being kept.
        qemu: "qemu-system-riscv32 -M virt -bios none \
               -cpu rv32,v=true,vlen=128,elen=32,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
        learner: None,
        ..VIRT
    },
];

/// Arm MPS2 with the AN386 FPGA image.
const MPS2_AN386: Board = Board {
    name: "mps2-an386",
    core: "Cortex-M4F",
    target: "thumbv7em-none-eabihf",
    feature: "mps2-an386",
    code: Region(0, 4 * MIB),
    ram: Region(0x2000_0000, 4 * MIB),
    stack_bytes: 32 * KIB,
    f32_backend: "cortex-m-fpu",
    i16_backend: "cortex-m-dsp",
    qemu: "qemu-system-arm -M mps2-an386",
    learner: None,
};

/// QEMU's generic RISC-V machine. It has only RAM: the stack guard lies between code and data.
const VIRT: Board = Board {
    name: "virt",
    core: "RV32IMAFC",
    target: "riscv32imafc-unknown-none-elf",
    feature: "virt",
    code: Region(0x8000_0000, 960 * KIB),
    ram: Region(0x8010_0000, MIB),
    stack_bytes: 32 * KIB,
    f32_backend: "rv32f",
    i16_backend: "rv32im",
    qemu: "qemu-system-riscv32 -M virt -bios none -cpu rv32,d=false",
    learner: Some(Learner {
        particles: 64,
        classes: 8,
        examples: 64,
        batch: 16,
        centers: 48,
        inputs: 256,
        signal_words: 64 * 1024,
    }),
};
