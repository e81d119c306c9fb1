//! Every back end conforms, is the one that runs, and keeps to its budget.

use std::collections::BTreeMap;
use std::process::Command;

use ::firmware::launcher::{Image, Machine, excesses, find_qemu};
use ::firmware::protocol::Conformed;
use end_to_end::{Run, board, firmware, text, workspace};
use host::boards;

#[test]
fn each_boards_own_back_ends_conform() {
    for board in boards::ALL {
        let stdout = text(&firmware!(board.name).arg("conformance").succeeds().stdout);
        let conforms = |backend: &str| stdout.contains(&format!("on {backend} conforms"));
        assert!(conforms(board.i16_backend), "{stdout}");
        assert_eq!(conforms(board.f32_backend), board.has_fpu(), "{stdout}");
    }
}

#[test]
fn the_kernels_of_a_build_for_size_conform() {
    firmware!("microbit")
        .env("CARGO_PROFILE_DEVICE_OPT_LEVEL", "s")
        .arg("conformance")
        .succeeds();
}

#[test]
fn the_vector_kernels_conform_at_other_vector_lengths() {
    for bits in [256, 1024] {
        let cpu = format!("-cpu rv32,v=true,vlen={bits},elen=32,vext_spec=v1.0");
        firmware!("virt-v")
            .args(["--qemu", &cpu, "conformance"])
            .succeeds();
    }
}

#[test]
fn a_core_without_vectors_is_not_given_the_vector_kernels() {
    for (number, fallback) in [("f32", "scalar"), ("i16", "rv32im")] {
        let output = firmware!("virt-v")
            .args(["--qemu", "-cpu rv32,v=false", "bench", "--json"])
            .args(["--number", number])
            .succeeds();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["backend"], fallback);
    }
}

#[test]
fn below_machine_mode_the_kernels_are_those_that_the_chip_has() {
    let image = Image::build(board("virt-v"), "unprivileged", &[]).unwrap();
    let run = |cpu: &[&str], mode: u8, reads_misa: bool| {
        let mut machine = Machine::new(&image)?;
        machine.qemu().args(cpu);
        machine.ask::<Conformed>(&(mode, reads_misa))
    };
    let (user, supervisor) = (0, 1);
    for mode in [user, supervisor] {
        for (cpu, expected) in [
            (&[][..], ["rvv", "rvv"]),
            (&["-cpu", "rv32,v=false"], ["scalar", "rv32im"]),
        ] {
            let ran = run(cpu, mode, false).unwrap();
            assert_eq!([ran.f32_backend.unwrap(), ran.i16_backend], expected);
        }
        let control = format!("{:#}", run(&[], mode, true).unwrap_err());
        assert!(control.contains("fault"), "{control}");
    }
}

#[test]
fn kernels_that_the_target_lacks_do_not_compile() {
    for (feature, target) in [
        ("armv7m", "thumbv6m-none-eabi"),
        ("helium", "thumbv7em-none-eabihf"),
        ("rv32f", "riscv32imac-unknown-none-elf"),
    ] {
        let output = (Command::new(env!("CARGO")).current_dir(workspace()))
            .words(&format!(
                "check --package mfld --profile device --features {feature} --target {target}"
            ))
            .output()
            .unwrap();
        assert!(!output.status.success());
        assert!(text(&output.stderr).contains(&format!("{feature} cannot run on {target}")));
    }
}

#[test]
fn every_figure_is_within_its_budget() {
    firmware!().arg("budgets").succeeds();
}

#[test]
fn a_figure_past_its_budget_or_without_one_is_reported() {
    let figures = |pairs: &[(&str, u64)]| -> BTreeMap<_, _> {
        pairs
            .iter()
            .map(|&(name, figure)| (name.to_owned(), figure))
            .collect()
    };
    assert_eq!(
        excesses(
            &figures(&[("at", 5), ("new", 1), ("past", 6)]),
            &figures(&[("at", 5), ("past", 5)])
        ),
        [
            "new is 1, and has no budget",
            "past is 6, past its budget of 5"
        ],
    );
}

/// Runs the core's own conformance tests under a user-mode emulator, demanding `backend`.
#[cfg(target_os = "linux")]
fn conform_under(emulator: &str, emulator_args: &[&str], cargo_args: &str, backend: &str) {
    let emulator = find_qemu(emulator).unwrap();
    let runner = serde_json::json!([&[emulator.to_str().unwrap()], emulator_args].concat());
    let output = (Command::new(env!("CARGO")).current_dir(workspace()))
        .words("test --package mfld --features conformance --test conformance")
        .words(cargo_args)
        .args(["--config", &format!("target.'cfg(unix)'.runner={runner}")])
        .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_LINKER", "rust-lld")
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .env("MFLD_BACKEND", backend)
        .succeeds();
    assert!(text(&output.stdout).contains("the_best_back_ends_conform ... ok"));
}

#[test]
#[cfg(target_os = "linux")]
fn neon_conforms_on_aarch64() {
    conform_under(
        "qemu-aarch64",
        &[],
        "--target aarch64-unknown-linux-musl",
        "neon",
    );
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[ignore = "builds the core and its tests again"]
fn an_x86_without_avx2_falls_back_to_scalar_code() {
    conform_under("qemu-x86_64", &["-cpu", "Nehalem"], "", "scalar");
}
