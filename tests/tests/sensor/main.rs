//! `mfld export --format firmware`, and sensors on boards. With `--nocapture`, this prints their flash and stack.

#[path = "../../../firmware/examples/sensors/signals.rs"]
mod signals;

use std::fmt::Write;
use std::fs;
use std::process::Command;

use end_to_end::{Run, board, digits, mfld, text, workspace};
use firmware::launcher::{Image, Machine, find_qemu};
use host::dataset::synthetic::write_tutorial;
use host::export::firmware::STACK_BYTES;
use mfld::field::{Families, Plan, Sensor, SensorPlan, Task, WindowShape};
use signals::{Row, hum, shakes, weighing};
use tempfile::TempDir;

/// Its name for the export, for QEMU and for the compiler, and its RAM.
type Core = [&'static str; 4];
const M4: Core = [
    "cortex-m4",
    "mps2-an386",
    "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard",
    "1M",
];
const M0: Core = ["cortex-m0", "microbit", "-mcpu=cortex-m0", "16K"];
const WINDOW: WindowShape = WindowShape::new(3, 64).with_features(Families::GENERAL);
const PLAN: Plan = Plan::for_windows(WINDOW)
    .with_particles(32)
    .with_examples(48);

struct Project {
    folder: TempDir,
    name: &'static str,
    core: Core,
}

impl Project {
    fn new(name: &'static str, core: Core) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            name,
            core,
        }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).words(line);
        command
    }

    fn mfld(&self, line: &str) -> Command {
        let mut command = self.command(mfld!().get_program(), line);
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        // Cargo sets it for tests, and a user's shell does not.
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    fn export(&self, options: &str) -> Command {
        self.mfld(&format!(
            "export {options} --format firmware --core {} --out {}",
            self.core[0], self.name
        ))
    }

    /// Builds `program` from these `inputs`.
    fn link(&self, inputs: &str) -> String {
        let ([.., flags, ram], kit) = (self.core, workspace().join("capi/example/board"));
        let mut gcc = self.command(
            "arm-none-eabi-gcc",
            &format!(
                "{flags} -Os -Wall -Wextra -Werror -I. -I{0} -DNAMED(x)={0}_##x",
                self.name
            ),
        );
        gcc.words("-ffunction-sections -nostartfiles --specs=nano.specs --specs=rdimon.specs -Wl,--gc-sections,-z,noexecstack,-Map=map -o program");
        gcc.arg(format!("-Wl,--defsym=ram_bytes={ram}"))
            .arg("-T")
            .arg(kit.join("link.ld"))
            .arg(kit.join("startup.c"));
        gcc.arg("-I")
            .arg(workspace().join("tests/tests/sensor"))
            .words(inputs)
            .succeeds();
        fs::read_to_string(self.folder.path().join("map")).unwrap()
    }

    fn run(&self) -> String {
        let options =
            "-display none -monitor none -serial null -nic none -semihosting -kernel program -M";
        text(
            &self
                .command(find_qemu("qemu-system-arm").unwrap(), options)
                .arg(self.core[1])
                .succeeds()
                .stdout,
        )
    }

    /// Runs its program of at most 30 lines, and checks it against the PC. Gives the names or values of its events.
    fn check<T: Task>(
        &self,
        plan: SensorPlan<T>,
        lessons: &[(T::Label<'_>, Vec<Row>)],
        later: &[Row],
        most_flash: u64,
    ) -> Vec<String> {
        let (name, path) = (self.name, |file: &str| self.folder.path().join(file));
        let source =
            fs::read_to_string(workspace().join(format!("tests/tests/sensor/{name}.c"))).unwrap();
        assert!(source.lines().count() <= 30);
        fs::write(path("main.c"), source).unwrap();
        let array = |name: &str, rows: &[Row]| {
            format!("static const int16_t {name}[][3] = {rows:?};\n")
                .replace("= [", "= {")
                .replace("], [", "}, {")
                .replace("{[", "{{")
                .replace("]];", "}};")
        };
        let arrays = lessons
            .iter()
            .enumerate()
            .map(|(index, (_, rows))| array(&format!("lesson_{index}"), rows));
        fs::write(
            path("recordings.h"),
            arrays.chain([array("later", later)]).collect::<String>(),
        )
        .unwrap();

        let flash =
            flash_of_archive(&self.link(&format!("-DWITHOUT_STDIO main.c {name}/lib{name}.a")));
        self.link(&format!("main.c {name}/lib{name}.a"));
        let printed = self.run();
        let (stacks, lines): (Vec<&str>, Vec<&str>) =
            printed.lines().partition(|line| line.starts_with("stack"));
        let stack: usize = stacks
            .iter()
            .map(|line| line[6..].parse().unwrap())
            .max()
            .unwrap();
        println!(
            "{name} on {}: {flash} bytes of flash, {stack} of stack",
            self.core[0]
        );
        assert!(stacks.len() == 2 && stack <= STACK_BYTES, "{stacks:?}");
        assert!(flash <= most_flash, "{flash}");
        assert_eq!(lines, on_the_pc(plan, lessons, later));
        lines[..lines.len() - 1]
            .iter()
            .map(|line| line.split(' ').next().unwrap().to_owned())
            .collect()
    }
}

/// The bytes that a linker's `map` gives to the archive's code and constants.
fn flash_of_archive(map: &str) -> u64 {
    let placed = &map[map.find("\n.text").unwrap()..map.find("\n.bss").unwrap()];
    let sizes = placed
        .lines()
        .filter(|line| line.ends_with("(sensor.o)"))
        .map(|line| line.split_whitespace().rev().nth(1).unwrap());
    sizes
        .map(|size| u64::from_str_radix(&size[2..], 16).unwrap())
        .sum()
}

/// The lines that a program prints: its events, and its model.
fn on_the_pc<T: Task>(
    plan: SensorPlan<T>,
    lessons: &[(T::Label<'_>, Vec<Row>)],
    later: &[Row],
) -> Vec<String> {
    let mut memory = vec![0; plan.words::<i16>()];
    let mut sensor = Sensor::<i16, T>::new(plan, &mut memory, ()).unwrap();
    for (label, rows) in lessons {
        sensor.teach(Some(*label)).unwrap();
        sensor.feed(rows.as_flattened()).unwrap();
    }
    sensor.teach(None).unwrap();
    while sensor.work().unwrap() {}
    let mut model = Vec::new();
    sensor
        .learner()
        .save(&mut |bytes| {
            model.extend_from_slice(bytes);
            Ok(())
        })
        .unwrap();

    let mut sensor = Sensor::<i16, T>::new(
        plan.with_factory(model.clone().leak()),
        vec![0; plan.words::<i16>()].leak(),
        (),
    )
    .unwrap();
    sensor.begin().unwrap();
    sensor.feed(later.as_flattened()).unwrap();
    let line = |report: mfld::field::Report<'_>| match report.estimates {
        [own, ..] => format!("{} {}", (own.value + 0.5) as i32, report.event.start),
        [] => format!("{} {}", report.name, report.event.start),
    };
    let digits = model.iter().fold(String::new(), |mut all, byte| {
        write!(all, "{byte:02x}").unwrap();
        all
    });
    std::iter::from_fn(|| sensor.next_event().map(line))
        .chain([digits])
        .collect()
}

#[test]
fn a_blank_detector_keeps_its_lesson_and_leaves_the_c_library_its_own_names() {
    let project = Project::new("motor", M4);
    project
        .export("--task anomaly --channels 3 --rate 400 --window 64 --number i16")
        .succeeds();
    let (lessons, later) = (
        [((), hum(0..6000, 6000).collect())],
        Vec::from_iter(hum(6000..7000, 6500)),
    );
    assert_eq!(
        project.check(PLAN.detecting().sensing(), &lessons, &later, 49_000),
        ["normal", "normal", "anomaly"]
    );

    let globals = text(
        &project
            .command(
                "arm-none-eabi-nm",
                "--extern-only --just-symbols motor/libmotor.a",
            )
            .succeeds()
            .stdout,
    );
    assert!(
        globals.contains("motor_begin") && globals.lines().all(|name| name.starts_with("motor_")),
        "{globals}"
    );
    let program = "#include <math.h>\n#include <string.h>\n#include \"motor.h\"\nvolatile float x = 1;\nchar a[9], b[9];
        int main(void) { memcpy(a, b, x); return motor_begin(NULL) + (sinf(x) + powf(x, x) + sqrtf(x) > 3); }";
    fs::write(project.folder.path().join("own.c"), program).unwrap();
    for order in [
        "motor/libmotor.a -lm -lc_nano",
        "-lm -lc_nano motor/libmotor.a",
    ] {
        let map = project.link(&format!("-fno-builtin own.c {order}"));
        for member in ["-sf_sin.o", "-wf_pow.o", "-wf_sqrt.o", "-memcpy"] {
            assert!(
                map.contains(member) || map.contains(&member.replace("-wf", "-sf")),
                "{order}: {member}"
            );
        }
        project.run();
    }
}

#[test]
fn a_blank_classifier_keeps_its_gestures_on_a_cortex_m4_and_an_m0() {
    let small = Plan::for_windows(WindowShape::new(3, 64))
        .with_particles(16)
        .with_classes(6)
        .with_examples(24)
        .with_batch(8);
    for (core, plan) in [(M4, PLAN), (M0, small)] {
        let project = Project::new("wand", core);
        project
            .export("--channels 3 --window 64 --number i16")
            .succeeds();
        let lessons = [("slow", 24), ("quick", 6)]
            .map(|(name, period)| (name, shakes(0..4, period).collect()));
        let later = Vec::from_iter(shakes(4..5, 6).chain(shakes(5..6, 24)));
        assert_eq!(
            project.check(plan.sensing(), &lessons, &later, 79_000),
            ["quick", "slow"]
        );
    }
}

#[test]
fn a_blank_gauge_keeps_its_calibration_and_exporting_again_keeps_a_changed_example() {
    let (project, options) = (
        Project::new("scale", M4),
        "--task regress --channels 3 --number i16",
    );
    project.export(options).succeeds();
    let lessons = [
        (&[0.0][..], weighing(0..4, 0).collect()),
        (&[500.0], weighing(4..8, 500).collect()),
    ];
    let later = Vec::from_iter(weighing(8..9, 125).chain(weighing(9..10, 400)));
    let plan = Plan::for_rows(3)
        .with_particles(32)
        .with_examples(48)
        .estimating(1);
    assert_eq!(
        project.check(plan.sensing(), &lessons, &later, 70_000),
        ["125", "400"]
    );
    project.link("scale/example.c scale/libscale.a");
    assert_eq!(project.run(), "30\n50\nsuccess\n");

    let path = |file: &str| project.folder.path().join("scale").join(file);
    fs::write(path("example.c"), "mine").unwrap();
    project.export(options).succeeds();
    fs::write(path("scale.h"), "mine").unwrap();
    assert!(
        project
            .export(options)
            .refusal()
            .contains("scale.h has been changed")
    );
    assert_eq!(
        ["example.c", "scale.h"].map(|file| fs::read(path(file)).unwrap()),
        [b"mine"; 2]
    );
}

#[test]
fn a_model_of_the_commands_defaults_fits() {
    let project = Project::new("moves", M4);
    write_tutorial(project.folder.path()).unwrap();
    project.mfld("train gestures --out m.mfld").succeeds();
    project.export("m.mfld").succeeds();
    project.link("moves/example.c moves/libmoves.a");
    assert!(project.run().ends_with("success\n"));
}

#[test]
#[ignore = "builds for every core"]
fn every_core_gives_an_archive() {
    for (core, ..) in host::export::firmware::CORES {
        let project = Project::new("digits", [core, "", "", ""]);
        project
            .mfld("train --steps 50 --number i16 --out m.mfld")
            .arg(digits("train"))
            .succeeds();
        project.export("m.mfld").succeeds();
        let header = fs::read_to_string(project.folder.path().join("digits/digits.h")).unwrap();
        assert!(
            header.contains("DIGITS_COLUMNS 16") && !header.contains("DIGITS_FLASH_BYTES 0"),
            "{core}"
        );
    }
}

#[test]
fn the_rust_programs_are_as_short_and_keep_their_lessons() {
    for name in ["motor", "wand", "scale"] {
        let source =
            fs::read_to_string(workspace().join(format!("firmware/examples/sensors/{name}.rs")))
                .unwrap();
        assert!(source.lines().count() <= 30, "{name}");
    }
    let image = Image::build(board("mps2-an386"), "sensors", &[]).unwrap();
    Machine::new(&image).unwrap().run().unwrap();
}
