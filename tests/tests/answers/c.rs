use std::fs;
use std::process::Command;

use host::with_number;
use mfld::field::{Family, Monitor};
use mfld::{Number, NumberKind};

use crate::cases::{CASES, Case};
use crate::noise::{self, Noise};
use crate::run;
use crate::support::Folder;

/// `-std=c99` also turns trigraphs on.
pub const STRICT: &str =
    "-std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Werror";

/// Builds `tests/answers/{program}.c` on the case's header.
fn build(case: &Case, program: &str) -> Command {
    let header = case.export("c", &format!("{program}.h"));
    assert!(fs::read(&header).unwrap().is_ascii());
    let prefix = format!("{}_{program}", case.name);
    run(Command::new("cc")
        .args(STRICT.split(' '))
        .args(["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"])
        .arg(format!("-Dname(rest)={prefix}_##rest"))
        .arg(format!("-DNAME(rest)={}_##rest", prefix.to_uppercase()))
        .args(case.has_windows().then_some("-DHAS_WINDOWS"))
        .arg("-include")
        .arg(header)
        .arg(format!("tests/answers/{program}.c"))
        .args(["-lm", "-o"])
        .arg(case.path(program)));
    Command::new(case.path(program))
}

#[test]
fn a_header_predicts_as_the_command_does() {
    for case in CASES.iter() {
        case.check(&run(build(case, "driver").stdin(case.rows())));
    }
}

/// Returns the number of rows at which some input had drifted.
fn check_watching<N: Number>(case: &Case) -> usize {
    let mut memory = Vec::new();
    let known = case.model.model::<N>(&mut memory).unwrap().known;
    let mut averages = vec![0; Monitor::words(known.weights.len())];
    let mut monitor = Monitor::resume(&mut averages);
    let has_drift = |line: &&str| {
        let cells: Vec<f32> = line.split(' ').map(|cell| cell.parse().unwrap()).collect();
        let class = cells[0] as u8;
        let readings: Vec<N> = cells[3..]
            .iter()
            .map(|&cell| N::from_f32(cell, 0))
            .collect();
        (0..32).for_each(|_| monitor.observe(&known, class, &readings).unwrap());
        let expected = [
            known.strangest(class, &readings).unwrap(),
            monitor.drifted().count(),
        ];
        assert_eq!(
            cells[1..3],
            expected.map(|count| count as f32),
            "{}: {line}",
            case.name
        );
        expected[1] > 0
    };
    run(build(case, "watch").stdin(case.rows()))
        .lines()
        .filter(has_drift)
        .count()
}

#[test]
fn a_header_finds_the_cores_strangest_input_and_drift() {
    let watched = |case: &&Case| {
        ["detector", "recordings"]
            .iter()
            .any(|kind| case.name.starts_with(kind))
    };
    let drifts = |case: &Case| with_number!(case.model.number, N => check_watching::<N>(case));
    let drifts: Vec<usize> = CASES.iter().filter(watched).map(drifts).collect();
    assert!(
        drifts.len() >= 4 && drifts.iter().filter(|&&rows| rows > 0).count() >= 2,
        "{drifts:?}"
    );
}

#[test]
fn a_header_has_the_cores_features_and_no_other_family() {
    for case in noise::cases() {
        let noise = Noise::new(case, "c.noise");
        let printed = run(build(case, "features")
            .args(noise::lengths().map(|rows| rows.to_string()))
            .stdin(fs::File::open(&noise.path).unwrap()));
        noise.check(&printed);
        let shape = case.model.description.windowing.as_ref().unwrap().shape;
        let header = fs::read_to_string(case.path("features.h")).unwrap();
        for &family in Family::ALL {
            let is_used =
                shape.with_features(family.into()).features() > 0 && shape.families().has(family);
            assert_eq!(
                header.contains(&format!("_{}", family.name())),
                is_used,
                "{}: {family:?}",
                case.name
            );
        }
    }
}

#[test]
fn a_source_file_takes_no_static_ram_on_a_cortex_m0() {
    for case in CASES.iter() {
        let object = case.path("o");
        run(Command::new("arm-none-eabi-gcc")
            .args(STRICT.split(' '))
            .args(["-mcpu=cortex-m0", "-Os", "-c", "-o"])
            .args([&object, &case.export("c", "c")]));
        let sizes = run(Command::new("arm-none-eabi-size").arg(&object));
        let sizes: Vec<&str> = sizes.lines().nth(1).unwrap().split_whitespace().collect();
        assert_eq!(sizes[1..3], ["0", "0"], "{}: .data and .bss", case.name);

        let symbols = run(Command::new("arm-none-eabi-nm").arg(&object));
        assert!(symbols.contains(&format!(" T {}_predict_readings\n", case.name)));
        let has_floats = symbols.contains("__aeabi_f") || symbols.contains("__aeabi_d");
        let needs_floats = case.model.number == NumberKind::F32 || case.has_units();
        assert_eq!(has_floats, needs_floats, "{}: {symbols}", case.name);
    }
}

#[test]
fn models_with_any_file_names_share_one_cpp_file() {
    let folder = Folder::with_pets();
    let mut program = String::new();
    for (file, prefix, number) in [
        ("My-Pets.v2.h", "my_pets_v2", "f32"),
        ("3é.h", "model_3", "i16"),
    ] {
        folder.run(&format!(
            "train pets.csv --steps 10 --number {number} --out pets.mfld"
        ));
        folder.run(&format!("export pets.mfld --format c --out {file}"));
        program += &String::from_utf8(folder.read(file)).unwrap().repeat(2);
        program += &format!("const char *first_{prefix} = {prefix}_class_name(0);\n");
    }
    for case in CASES.iter().filter(|case| case.has_windows()) {
        program += &fs::read_to_string(case.export("c", "hpp")).unwrap();
    }
    let source = crate::cases::folder().join("together.cpp");
    fs::write(&source, program).unwrap();
    run(Command::new("arm-none-eabi-gcc")
        .args([
            "-Wall",
            "-Wextra",
            "-Werror",
            "-ffreestanding",
            "-fsyntax-only",
        ])
        .arg(source));
}
