//! Turns the chosen board's row of the table into a linker script and `cfg` flags.

use std::{env, fs, path::PathBuf};

#[expect(dead_code, reason = "the launcher reads the rest of the table")]
#[path = "../host/src/boards/table.rs"]
mod boards;

use boards::{Board, Learner};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=../host/src/boards/table.rs");
    println!("cargo::rustc-check-cfg=cfg(armv7m, armv8m, fpu, loop_cache, rvv)");
    if variable("CARGO_CFG_TARGET_OS") != "none" {
        return;
    }
    let board = chosen_board();
    let target = variable("TARGET");
    assert_eq!(target, board.target, "wrong --target for {}", board.name);

    let has_guard_region = target.starts_with("thumbv7") || target.starts_with("riscv");
    assert!(
        !has_guard_region || board.ram.0.is_multiple_of(64 * 1024),
        "the stack guard needs {}'s RAM to start on a 64 KiB boundary",
        board.name
    );

    let flags = [
        ("armv7m", target.starts_with("thumbv7")),
        ("armv8m", target.starts_with("thumbv8m.main")),
        ("fpu", board.has_fpu()),
        ("loop_cache", board.f32_backend == "helium"),
        ("rvv", board.f32_backend == "rvv"),
    ];
    for (flag, _) in flags.iter().filter(|(_, holds)| *holds) {
        println!("cargo::rustc-cfg={flag}");
    }
    println!("cargo::rustc-env=DEFMT_LOG=info");

    let out = PathBuf::from(variable("OUT_DIR"));
    let mut script = memory_map(board);
    if target.starts_with("riscv") {
        // cortex-m-rt includes memory.x itself; riscv-rt wants it named before its own script.
        script += RISCV_REGIONS;
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    fs::write(out.join("memory.x"), script).expect("OUT_DIR is writable");
    if let Some(Learner {
        particles,
        classes,
        examples,
        batch,
        centers,
        inputs,
        signal_words,
    }) = board.learner
    {
        let fields = format!(
            "Size {{ channels: {}, particles: {particles}, classes: {classes}, examples: {examples}, batch: {batch}, centers: {centers}, room: mfld::field::Room {{ inputs: {inputs}, words: {signal_words} }} }}",
            Learner::CHANNELS
        );
        fs::write(out.join("size.rs"), fields).expect("OUT_DIR is writable");
    }
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    fs::write(out.join("needs.x"), NEEDS).expect("OUT_DIR is writable");
    println!("cargo::rustc-link-arg=-Tneeds.x");
}

fn variable(name: &str) -> String {
    env::var(name).expect("Cargo sets it")
}

fn chosen_board() -> &'static Board {
    let features = variable("CARGO_CFG_FEATURE");
    let chosen: Vec<_> = features.split(',').filter_map(Board::named).collect();
    match chosen[..] {
        [board] => board,
        _ => panic!("choose exactly one board, as in --features mps2-an386"),
    }
}

/// The stack has a region of its own, so statics that would crowd it fail to link.
fn memory_map(
    Board {
        code,
        ram,
        stack_bytes,
        ..
    }: &Board,
) -> String {
    let is_link_only = env::var_os("CARGO_FEATURE_LINK_ONLY").is_some();
    let flash_bytes = code.1.max(if is_link_only { 1 << 20 } else { 0 });
    format!(
        "MEMORY {{
  FLASH : ORIGIN = {:#x}, LENGTH = {flash_bytes}
  STACK : ORIGIN = {:#x}, LENGTH = {stack_bytes}
  RAM : ORIGIN = {:#x}, LENGTH = {}
}}
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_free_ram_end = ORIGIN(RAM) + LENGTH(RAM);
_flash_start = ORIGIN(FLASH);
_flash_bytes = LENGTH(FLASH);
",
        code.0,
        ram.0,
        ram.0 + stack_bytes,
        ram.1 - stack_bytes,
    )
}

/// The other half of `needs_free_ram!`.
const NEEDS: &str = r#"
PROVIDE(_needed_ram_bytes = 0);
ASSERT(_free_ram_end - __sheap >= _needed_ram_bytes, "the learner does not fit the RAM; shrink it in host/src/boards/table.rs");
PROVIDE(_checkpoints_start = 0xffffffff);
ASSERT(__sidata + (__edata - __sdata) <= _checkpoints_start, "the code reaches into the checkpoints; build it with --config profile.device.opt-level='s'");
"#;

const RISCV_REGIONS: &str = r#"
REGION_ALIAS("REGION_TEXT", FLASH);
REGION_ALIAS("REGION_RODATA", FLASH);
REGION_ALIAS("REGION_DATA", RAM);
REGION_ALIAS("REGION_BSS", RAM);
REGION_ALIAS("REGION_HEAP", RAM);
REGION_ALIAS("REGION_STACK", STACK);
"#;
