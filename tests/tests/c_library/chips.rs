//! The CMake package, with the flags that vendors' kits give their chips.

use std::fs;
use std::path::Path;
use std::process::Command;

use end_to_end::{Run, text, workspace};
use firmware::launcher::find_qemu;
use tempfile::TempDir;

const NANO_33_BLE: &str = "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=softfp";
const FPU: &str = "cortex-m-dsp,cortex-m-fpu";

/// C flags, and the Rust target and features that they call for.
#[rustfmt::skip]
const CHIPS: [(&str, &str, &str); 6] = [
    // nRF52840, and STM32F4 and L4.
    (NANO_33_BLE, "thumbv7em-none-eabi", FPU),
    ("-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard", "thumbv7em-none-eabihf", FPU),
    ("-mcpu=cortex-m4 -mfloat-abi=soft", "thumbv7em-none-eabi", "cortex-m-dsp"),
    // RP2040, RP2350 and STM32F1.
    ("-mcpu=cortex-m0plus", "thumbv6m-none-eabi", "armv6m"),
    ("-mcpu=cortex-m33 -march=armv8-m.main+fp+dsp -mfloat-abi=softfp", "thumbv8m.main-none-eabi", FPU),
    ("-mcpu=cortex-m3", "thumbv7m-none-eabi", "armv7m"),
];

fn configure(source: &str, build: &Path, flags: &str) -> Command {
    let (mut cmake, root) = (Command::new("cmake"), workspace());
    cmake.arg("-S").arg(root.join(source)).arg("-B").arg(build);
    cmake.arg(format!("-DCMAKE_C_FLAGS=-mthumb -Os {flags}"));
    cmake.arg(format!(
        "-DCMAKE_TOOLCHAIN_FILE={}/capi/example/board/toolchain.cmake",
        root.display()
    ));
    cmake.arg(format!(
        "-DMFLD_CARGO_DIR={}/..",
        env!("CARGO_TARGET_TMPDIR")
    ));
    cmake
}

/// Installs the package, and links `train` to it, in the folder that it returns.
fn link(flags: &str) -> TempDir {
    let (library, firmware) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let cmake = |verb: &str, folder: &TempDir| {
        Command::new("cmake")
            .arg(verb)
            .arg(folder.path())
            .succeeds()
    };
    let prefix = library.path().join("installed");
    configure("capi", library.path(), flags)
        .arg(format!("-DCMAKE_INSTALL_PREFIX={}", prefix.display()))
        .succeeds();
    cmake("--build", &library);
    cmake("--install", &library);
    configure("tests/tests/c_library/package", firmware.path(), flags)
        .arg(format!("-DCMAKE_PREFIX_PATH={}", prefix.display()))
        .succeeds();
    cmake("--build", &firmware);
    firmware
}

#[test]
fn the_c_flags_choose_the_target_and_the_kernels() {
    for (flags, target, features) in CHIPS {
        let said = text(
            &configure("capi", TempDir::new().unwrap().path(), flags)
                .succeeds()
                .stdout,
        );
        assert!(
            said.contains(&format!("mfld: {target} with {features}\n")),
            "{flags}: {said}"
        );
    }
    let refusal = configure("capi", TempDir::new().unwrap().path(), "-mcpu=cortex-a7").refusal();
    assert!(refusal.contains("name no chip"), "{refusal}");
}

#[test]
#[ignore = "builds the C library for another target"]
fn a_softfp_program_links_the_package_and_trains_on_the_fpu() {
    let firmware = link(NANO_33_BLE);
    let mut qemu = Command::new(find_qemu("qemu-system-arm").unwrap());
    qemu.words("-M mps2-an386 -display none -monitor none -serial null -nic none -semihosting -kernel train");
    let printed = text(&qemu.current_dir(&firmware).succeeds().stdout);
    assert!(printed.starts_with("backend: cortex-m-fpu\n"), "{printed}");
    let correct = printed
        .split_once("correct: ")
        .unwrap()
        .1
        .strip_suffix(" of 500\n");
    assert!(correct.unwrap().parse::<u32>().unwrap() >= 400, "{printed}");
}

#[test]
#[ignore = "builds the C library for every chip"]
fn the_library_builds_for_every_chip() {
    for (flags, ..) in CHIPS {
        assert!(fs::exists(link(flags).path().join("train")).unwrap());
    }
    let esp32_c3 = "build -p mfld-capi --profile device --target riscv32imc-unknown-none-elf --features rv32im";
    Command::new(env!("CARGO"))
        .words(esp32_c3)
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .succeeds();
}

#[test]
#[ignore = "downloads and builds embassy"]
fn the_embassy_example_builds_for_the_nrf52840() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(workspace().join("examples/embassy-nrf52840"))
        .env_remove("RUSTFLAGS");
    cargo
        .words("build --release --locked --target-dir")
        .arg(workspace().join("target/embassy"))
        .succeeds();
}

#[test]
#[ignore = "builds the whole library once more"]
fn a_build_for_size_learns_in_105_kilobytes() {
    let build = TempDir::new().unwrap();
    let run = |program: &Path, line: &str| {
        let mut command = Command::new(program);
        command.current_dir(&build).words(line);
        command
    };
    let cmake = Path::new("cmake");
    run(
        cmake,
        "-B . -DBOARD=mps2-an386 -DCMAKE_BUILD_TYPE=MinSizeRel -S",
    )
    .arg(workspace().join("capi/example"))
    .succeeds();
    run(cmake, "--build . --target learn").succeeds();
    let sizes = text(
        &run(Path::new("arm-none-eabi-size"), "learn")
            .succeeds()
            .stdout,
    );
    let flash = sizes
        .split_whitespace()
        .find_map(|word| word.parse::<u32>().ok());
    assert!(flash.is_some_and(|bytes| bytes < 105_000), "{sizes}");
    let options = "-M mps2-an386 -display none -monitor none -serial null -nic none -semihosting -kernel learn";
    let printed = run(&find_qemu("qemu-system-arm").unwrap(), options)
        .succeeds()
        .stdout;
    assert_eq!(
        text(&printed),
        "fan: fan\npump: pump\ndrill: none of these\n"
    );
}
