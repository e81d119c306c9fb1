//! The same for regressors, whose every driver prints what `mfld predict --all` does.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::c::STRICT;
use crate::cases::{folder, mfld};
use crate::onnx::{ANSWER_TOLERANCE, PYTHON, operators_that_onnx2c_lacks};
use crate::{cargo, run, target};

const DRIVERS: &str = "tests/answers/regressors";

struct Case {
    name: &'static str,
    expected: Vec<f64>,
}

/// Two tables of two outputs, with a heavy tail and a faint signal on a huge offset, and then recordings.
static CASES: LazyLock<[Case; 4]> = LazyLock::new(|| {
    let write = |file: &str, text: String| {
        let path = folder().join("regressors").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let row = |row: u32| {
        let size = if row < 200 {
            1.0
        } else {
            f64::from(row - 199) / 9.0
        };
        let [a, b, c] = [1.1, 2.3, 0.7].map(|rate| size * (f64::from(row * row) * rate).sin());
        (
            format!("{a:.4},{:.3},{:.3}", 40.0 * b.powi(9), 1e9 + c),
            20.0 + a * c,
            b - 3.0 * a,
        )
    };
    let labelled = (0..200)
        .map(row)
        .map(|(cells, p, q)| format!("{cells},{p:.4},{q:.4}\n"));
    write(
        "table.csv",
        "a,b,c,p,*/\"q\n".to_owned() + &labelled.collect::<String>(),
    );
    let swing =
        |level: u32, row: u32| format!("{:.3}\n", f64::from(level) * (0.9 * f64::from(row)).sin());
    for level in [10, 20, 30] {
        write(
            &format!("windows/{level}.csv"),
            (0..300).map(|row| swing(level, row)).collect(),
        );
    }
    let table: String = (200..260).map(|index| row(index).0 + "\n").collect();
    let sweep: String = (0..400).map(|row| swing(row / 10, row)).collect();
    [
        ("table_f32", &table, "table.csv --label 4,5"),
        ("table_i16", &table, "table.csv --label 4,5 --number i16"),
        (
            "windows_i16",
            &sweep,
            "windows --task regress --window 20 --features statistics --number i16",
        ),
        (
            "windows_f32",
            &sweep,
            "windows --task regress --window 20 --features statistics,bands",
        ),
    ]
    .map(|(name, rows, options)| {
        write(&format!("{name}/ask.csv"), rows.clone());
        write(&format!("{name}/rows"), rows.replace(',', " "));
        let model = format!("regressors/{name}/model.mfld");
        mfld(&format!(
            "train regressors/{options} --particles 40 --steps 300 --out {model}"
        ));
        let printed = mfld(&format!("predict {model} regressors/{name}/ask.csv --all"));
        let cells = printed.lines().skip(1).flat_map(|line| line.split(','));
        Case {
            name,
            expected: cells.map(|cell| cell.parse().unwrap()).collect(),
        }
    })
});

impl Case {
    fn path(&self, file: &str) -> PathBuf {
        folder().join("regressors").join(self.name).join(file)
    }

    fn export(&self, format: &str, file: &str) -> PathBuf {
        let own = format!("regressors/{}", self.name);
        mfld(&format!(
            "export {own}/model.mfld --format {format} --out {own}/{file}"
        ));
        self.path(file)
    }

    /// An `i16` score that was off by one count would be past this tolerance.
    fn check(&self, driver: &mut Command) {
        self.check_within(driver, |expected| 6e-5 + 2e-6 * expected.abs());
    }

    fn check_within(&self, driver: &mut Command, tolerance: impl Fn(f64) -> f64) {
        let printed = run(driver.stdin(File::open(self.path("rows")).unwrap()));
        let found: Vec<f64> = printed
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        assert_eq!(found.len(), self.expected.len(), "{}", self.name);
        for (found, expected) in found.iter().zip(&self.expected) {
            assert!(
                (found - expected).abs() < tolerance(*expected),
                "{}: {found} is not {expected}",
                self.name
            );
        }
    }
}

#[test]
fn a_header_estimates_as_the_command_does() {
    for case in CASES.iter() {
        case.export("c", "model.h");
        run(Command::new("cc")
            .args(STRICT.split(' '))
            .args([&format!("{DRIVERS}/driver.c"), "-lm", "-I"])
            .arg(case.path(""))
            .arg("-o")
            .arg(case.path("driver")));
        case.check(&mut Command::new(case.path("driver")));
    }
}

#[test]
fn onnxruntime_estimates_as_the_command_does() {
    for case in CASES.iter() {
        let graph = case.export("onnx", "model.onnx");
        let mut driver = Command::new(&*PYTHON);
        driver.arg(format!("{DRIVERS}/driver.py")).arg(graph);
        if case.name.starts_with("windows") {
            case.check_within(&mut driver, |expected| {
                ANSWER_TOLERANCE * expected.abs().max(1.0)
            });
        } else {
            case.check(&mut driver);
        }
    }
}

#[test]
fn a_tables_float_graph_keeps_to_the_operators_of_onnx2c() {
    let graph = CASES[0].export("onnx", "operators.onnx");
    assert_eq!(operators_that_onnx2c_lacks([graph].into_iter()), [""; 0]);
}

#[test]
fn a_module_estimates_as_the_command_does() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for case in CASES.iter() {
        case.export("rust", "mod.rs");
    }
    let home = folder().join("regressors");
    let manifest = format!(
        "package = {{ name = 'regressors', edition = '2024' }}
        workspace = {{}}
        bin = [{{ name = 'regressors', path = 'main.rs' }}]
        dependencies.mfld.path = {:?}",
        workspace.join("core")
    );
    fs::write(home.join("Cargo.toml"), manifest).unwrap();
    fs::write(home.join("main.rs"), include_str!("driver.rs.in")).unwrap();
    fs::copy(workspace.join("Cargo.lock"), home.join("Cargo.lock")).unwrap();
    run(cargo("build").current_dir(home));
    for case in CASES.iter() {
        case.check(Command::new(target().join("debug/regressors")).arg(case.name));
    }
}

#[test]
fn the_c_library_estimates_as_the_command_does() {
    run(&mut cargo("build --package mfld-capi"));
    for (case, (number, kind)) in CASES.iter().zip([("f32", "float"), ("i16", "int16_t")]) {
        run(Command::new("cc")
            .args(["-I../capi/include", &format!("{DRIVERS}/library.c")])
            .args([
                format!("-Dnumber={kind}"),
                format!("-DTYPED(call)=call##_{number}"),
            ])
            .arg(target().join("debug/libmfld_capi.a"))
            .args(["-Wl,--gc-sections", "-lm", "-lpthread", "-ldl", "-o"])
            .arg(case.path("library")));
        case.check(Command::new(case.path("library")).arg(case.path("model.mfld")));
    }
}
