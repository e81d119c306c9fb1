//! `mfld export --format arduino`.

use std::fs;
use std::process::Command;

use end_to_end::{Run, digits, mfld, text, workspace};
use firmware::launcher::find_qemu;
use host::dataset::synthetic::write_tutorial;
use tempfile::TempDir;

struct Sketchbook(TempDir);

impl Sketchbook {
    /// With `Gestures.mfld`, trained with these options.
    fn new(options: &str) -> Self {
        let this = Self(TempDir::new().unwrap());
        write_tutorial(this.0.path()).unwrap();
        this.mfld(&format!(
            "train gestures --particles 16 --steps 200 {options} --out Gestures.mfld"
        ))
        .succeeds();
        this
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).words(line);
        command
    }

    fn mfld(&self, line: &str) -> Command {
        let mut command = self.command(mfld!().get_program(), line);
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    fn export(&self, name: &str, options: &str) {
        self.mfld(&format!(
            "export {name}.mfld --format arduino --out libraries/{name} --rate 100 {options}"
        ))
        .succeeds();
    }

    /// Compiles a sketch of the gestures against `Arduino.h` here, to end after this many `lines`.
    fn compile(&self, compiler: &str, sketch: &str, lesson: &str, lines: usize) -> Command {
        let mut command = self.command(
            compiler,
            "-std=gnu++11 -Os -Wall -Wextra -Werror -Ilibraries/Gestures/src -o sketch",
        );
        command.args([format!("-DLESSON={lesson:?}"), format!("-DLINES={lines}")]);
        command
            .arg("-include")
            .arg(workspace().join("tests/tests/arduino/Arduino.h"));
        command.words(&format!(
            "-x c++ libraries/Gestures/examples/{sketch}/{sketch}.ino -x none"
        ));
        command
    }
}

#[test]
fn the_sketches_predict_and_capture_and_no_other_folder_is_overwritten() {
    let book = Sketchbook::new("--number i16 --features statistics");
    let unrated = book
        .mfld("export Gestures.mfld --format arduino --out libraries/Gestures")
        .refusal();
    assert!(unrated.contains("give --rate"), "{unrated}");
    book.export("Gestures", "");
    let sketch = book
        .0
        .path()
        .join("libraries/Gestures/examples/Capture/Capture.ino");
    let changed = fs::read_to_string(&sketch).unwrap() + "// Mine.\n";
    fs::write(&sketch, &changed).unwrap();
    book.export("Gestures", "");
    assert_eq!(fs::read_to_string(&sketch).unwrap(), changed);
    let run = |sketch: &str, lines| {
        book.compile("c++", sketch, "", lines).succeeds();
        text(&Command::new(book.0.path().join("sketch")).succeeds().stdout)
    };
    assert_eq!(run("Predict", 2), "none of these\n".repeat(2));
    let rows = run("Capture", 150);
    assert!(
        rows.lines().all(|line| line.split(',').count() == 6) && rows.contains("\n\""),
        "{rows}"
    );
    let manifest = fs::read(book.0.path().join("libraries/Gestures/library.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&manifest).unwrap()["name"],
        "gestures"
    );

    let refusal = book
        .mfld("export Gestures.mfld --format arduino --out gestures")
        .refusal();
    assert!(refusal.contains("not a library from mfld"), "{refusal}");

    let rows: String = (0..200)
        .map(|row| format!("{},{}\n", row * 7 % 200 * 5, row * 7 % 200 * 10))
        .collect();
    fs::write(book.0.path().join("double.csv"), format!("x,y\n{rows}")).unwrap();
    book.mfld("train double.csv --task regress --particles 16 --out Gestures.mfld")
        .succeeds();
    book.export("Gestures", "");
    let doubled: f64 = run("Predict", 1).trim().parse().unwrap();
    assert!((doubled - 1000.0).abs() < 100.0, "{doubled}");
}

#[test]
#[ignore = "needs Arduino's builder and avr-gcc"]
fn arduinos_builder_compiles_the_library_for_an_uno() {
    let book = Sketchbook::new("--number i16 --features statistics");
    book.mfld("train --number i16 --steps 50 --out Digits.mfld")
        .arg(digits("train"))
        .succeeds();
    for name in ["Digits", "Gestures"] {
        book.export(name, "");
        for sketch in ["Predict", "Capture"] {
            let build = TempDir::new().unwrap();
            let mut builder = book.command("arduino-builder", "-compile -fqbn arduino:avr:uno -hardware /usr/share/arduino/hardware -tools /usr/bin -libraries libraries");
            // Debian's core needs a constant that its compiler gives only to C.
            builder.args([
                "-prefs",
                "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",
            ]);
            builder
                .words("-hardware /usr/share/arduino-builder -build-path")
                .arg(build.path());
            let output = builder
                .arg(format!("libraries/{name}/examples/{sketch}/{sketch}.ino"))
                .succeeds();
            println!("{name}, {sketch}: {}", text(&output.stdout));
        }
    }
}

#[test]
#[ignore = "builds a sensor for two more targets"]
fn the_learning_sketch_learns_with_the_fpu_under_softfp() {
    let book = Sketchbook::new("--features statistics,bands");
    let board = workspace().join("capi/example/board");
    for (core, folder, fpu, machine, origins) in [
        (
            "cortex-m4",
            "cortex-m4/fpv4-sp-d16-softfp",
            "fpv4-sp-d16",
            "mps2-an386",
            None,
        ),
        (
            "cortex-m33",
            "cortex-m33",
            "fpv5-sp-d16",
            "mps2-an505",
            Some(["0x10000000", "0x38000000"]),
        ),
    ] {
        book.export("Gestures", &format!("--core {core}-softfp"));
        let mut script = fs::read_to_string(board.join("link.ld"))
            .unwrap()
            .replace("ram_bytes", "1M");
        if let Some([code, ram]) = origins {
            script = script
                .replace("ORIGIN = 0,", &format!("ORIGIN = {code},"))
                .replace("0x20000000", ram);
        }
        fs::write(book.0.path().join("link.ld"), script).unwrap();
        book.compile("arm-none-eabi-gcc", "Learn", "new\n~~.\n", 1)
            .words(&format!(
                "-Wno-error -mcpu={core} -mfpu={fpu} -mfloat-abi=softfp -fno-exceptions"
            ))
            .words(
                "-nostartfiles --specs=nano.specs --specs=rdimon.specs -Wl,--gc-sections -Tlink.ld",
            )
            .arg(board.join("startup.c"))
            .words(&format!("-Llibraries/Gestures/src/{folder} -lgestures"))
            .succeeds();
        let symbols = text(
            &book
                .command("arm-none-eabi-nm", "--demangle sketch")
                .succeeds()
                .stdout,
        );
        assert!(
            symbols.contains("kernels::cortex_m::fpu::") && !symbols.contains("__aeabi_fmul"),
            "{symbols}"
        );
        let mut qemu = book.command(
            find_qemu("qemu-system-arm").unwrap(),
            "-display none -monitor none -serial null -nic none -semihosting -kernel sketch -M",
        );
        assert_eq!(text(&qemu.arg(machine).succeeds().stdout), "learned\n");
    }
    // Without a core it is a library of the other kind, with nothing left of this one.
    book.export("Gestures", "");
    let left = [
        "src/cortex-m4",
        "src/cortex-m33",
        "src/gestures_sensor.h",
        "examples/Learn",
    ];
    assert!(
        left.iter()
            .all(|path| !book.0.path().join("libraries/Gestures").join(path).exists())
    );
}
