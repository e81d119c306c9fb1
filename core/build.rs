//! Refuses kernels that the target cannot run. Stable Rust shows few extensions to `cfg`, but the
//! target's name tells most of them.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-check-cfg=cfg(armv6m, armv8m, for_size)");
    println!("cargo::rustc-check-cfg=cfg(tuned_f32, tuned_i16, vector_i16)");
    let has = |variable: &str, name: &str| {
        env::var(variable).is_ok_and(|list| list.split(',').any(|item| item == name))
    };
    let is_neon =
        has("CARGO_CFG_TARGET_ARCH", "aarch64") && has("CARGO_CFG_TARGET_FEATURE", "neon");
    if is_neon || has("CARGO_CFG_TARGET_ARCH", "x86_64") {
        println!("cargo::rustc-cfg=vector_i16");
    }
    // A PC ignores the features, so that a firmware's own tests can run there.
    let target = env::var("TARGET").expect("Cargo names the target");
    if !target.contains("-none-") && !target.starts_with("riscv32") {
        return;
    }
    let is_one_of = |names: &[&str]| names.iter().any(|name| target.starts_with(name));
    let (armv8m, hard_float) = (is_one_of(&["thumbv8m.main"]), target.ends_with("eabihf"));
    let (dsp, float) = (
        armv8m || is_one_of(&["thumbv7em"]),
        is_one_of(&["riscv32imaf", "riscv32imf", "riscv32g"]),
    );
    let features = [
        (
            "armv6m",
            "i16",
            is_one_of(&["thumbv6m", "thumbv7m", "thumbv7em", "thumbv8m"]),
            "thumbv6m-none-eabi",
        ),
        (
            "armv7m",
            "i16",
            dsp || is_one_of(&["thumbv7m"]),
            "thumbv7m-none-eabi",
        ),
        ("cortex-m-dsp", "i16", dsp, "thumbv7em-none-eabi"),
        (
            "cortex-m-fpu",
            "f32",
            dsp && (hard_float || names_a_core_with_an_fpu()),
            "thumbv7em-none-eabihf, or for -mfloat-abi=softfp give RUSTFLAGS=-Ctarget-cpu=cortex-m4 (or cortex-m33)",
        ),
        (
            "helium",
            "f32",
            armv8m && hard_float,
            "thumbv8m.main-none-eabihf",
        ),
        (
            "rv32im",
            "i16",
            is_one_of(&["riscv32im", "riscv32g"]),
            "riscv32imac-unknown-none-elf",
        ),
        ("rv32f", "f32", float, "riscv32imafc-unknown-none-elf"),
        (
            "rvv",
            "f32",
            float && target.contains("-none-"),
            "riscv32imafc-unknown-none-elf",
        ),
    ];
    for (feature, number, suits, example) in features {
        match (has("CARGO_CFG_FEATURE", feature), suits) {
            (false, _) => {}
            (true, true) => println!("cargo::rustc-cfg=tuned_{number}"),
            (true, false) => println!(
                "cargo::error=the feature {feature} cannot run on {target}; leave it out, or build for a target such as {example}"
            ),
        }
    }
    if has("CARGO_CFG_FEATURE", "helium") || has("CARGO_CFG_FEATURE", "rvv") {
        println!("cargo::rustc-cfg=vector_i16");
    }
    if is_one_of(&["thumbv6m"]) {
        println!("cargo::rustc-cfg=armv6m");
    }
    if has("OPT_LEVEL", "s") || has("OPT_LEVEL", "z") {
        println!("cargo::rustc-cfg=for_size");
    }
    if armv8m {
        println!("cargo::rustc-cfg=armv8m");
    }
}

/// Naming such a core gives a target that ends in `eabi` the FPU, while floats still pass in integer
/// registers. C calls that softfp.
fn names_a_core_with_an_fpu() -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut cores = flags
        .split('\x1f')
        .filter_map(|flag| Some(flag.split_once("target-cpu=cortex-")?.1));
    let has_fpu = |core| ["m4", "m7", "m33", "m35p", "m55", "m85"].contains(&core);
    cores.next_back().is_some_and(has_fpu)
        && !flags.contains("-fpregs")
        && !flags.contains("+soft-float")
}
