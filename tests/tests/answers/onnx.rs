//! The ONNX export under ONNX Runtime. A table's answers are the command's, and a recording's features and
//! answers are within the tolerances that `docs/export.md` states.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use mfld::NumberKind;
use mfld::field::Measure;
use serde_json::{Value, json};

use crate::cases::{CASES, Case, folder};
use crate::noise::{self, Feature, Noise};
use crate::run;

/// The operators that a table's `f32` graph may use. onnx2c has each, in `src/graph.cc` of its commit ea045cc.
const ONNX2C: &str = "Abs Add Cast Clip Div Equal Floor Gather Identity Log MatMul Max Min Mul Pow \
    ReduceMax ReduceMin ReduceSum Sign Softmax Squeeze Sub Tanh Unsqueeze Where";

/// How far a window's probabilities may be from the command's, and its strangeness as a share.
pub const ANSWER_TOLERANCE: f64 = 0.02;

/// An interpreter with ONNX Runtime, which pip fetches on the first run.
pub static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    let python = home.join("bin/python");
    if !home.join("bin/pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(home));
    }
    let install = "-m pip install --quiet --no-compile -r tests/answers/requirements.txt";
    run(Command::new(&python).args(install.split(' ')));
    python
});

/// What `driver.py` prints for each case's graph and file of rows. The graphs get this `extension`.
fn onnxruntime(jobs: &[(&Case, PathBuf)], extension: &str, lengths: &[usize]) -> Vec<String> {
    let job =
        |(case, rows): &(&Case, PathBuf)| json!([case.export("onnx", extension), rows, lengths]);
    let list = Value::from_iter(jobs.iter().map(job)).to_string();
    let printed = run(Command::new(&*PYTHON).args(["tests/answers/driver.py", &list]));
    let each: Vec<_> = printed
        .split_terminator("end\n")
        .map(str::to_owned)
        .collect();
    assert!(!each.is_empty() && each.len() == jobs.len());
    each
}

fn check_answers<'a>(cases: impl Iterator<Item = &'a Case>) {
    let jobs: Vec<_> = cases.map(|case| (case, case.path("rows"))).collect();
    for ((case, _), printed) in jobs.iter().zip(onnxruntime(&jobs, "onnx", &[])) {
        let mut lines = printed.lines();
        case.check_names(&mut lines);
        if case.has_windows() {
            check_answers_to_windows(case, lines);
        } else {
            case.check_answers(lines);
        }
    }
}

/// For each window, whether some of its bands are only the core's rounding error: in stillness, in a few
/// counts of an `i16`, and in the tone between the ends of the range.
fn are_rounding(case: &Case) -> Vec<bool> {
    let text = fs::read_to_string(case.path("rows")).unwrap();
    let values = Vec::from_iter(
        text.split_whitespace()
            .map(|word| word.parse::<f64>().unwrap()),
    );
    let windowing = case.model.description.windowing.as_ref().unwrap();
    let (shape, count) = (windowing.shape, windowing.units[0].step());
    let least = if case.model.number == NumberKind::I16 {
        16.0 * count
    } else {
        0.0
    };
    let is_rounding = |window: &[f64]| {
        let first = window.iter().step_by(shape.channels).copied();
        let range = first.clone().fold(f64::MIN, f64::max) - first.fold(f64::MAX, f64::min);
        range <= least || range > 1e6
    };
    Vec::from_iter(
        values
            .chunks_exact(shape.rows * shape.channels)
            .map(is_rounding),
    )
}

fn check_answers_to_windows<'a>(case: &Case, lines: impl Iterator<Item = &'a str>) {
    let (name, lines) = (&case.name, lines.collect::<Vec<_>>());
    assert_eq!(lines.len(), case.expected.len(), "{name}");
    let error = |(line, expected): (&&str, &Vec<f64>)| {
        let found: Vec<f64> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        let (class, probabilities) = (found[0] as usize, &found[2..]);
        assert_eq!(probabilities.len(), expected.len() - 1, "{name}");
        assert!(
            probabilities
                .iter()
                .all(|&other| other <= probabilities[class]),
            "{name}: {line}"
        );
        assert!(found[1].is_finite(), "{name}: {line}");
        let strangeness = (found[1] - expected[0]).abs() / expected[0].max(1.0);
        let errors = probabilities
            .iter()
            .zip(&expected[1..])
            .map(|(a, b)| (a - b).abs());
        errors.fold(strangeness, f64::max)
    };
    let errors = lines
        .iter()
        .zip(&case.expected)
        .map(error)
        .zip(are_rounding(case));
    let errors =
        Vec::from_iter(errors.filter_map(|(error, is_exempt)| (!is_exempt).then_some(error)));
    let worst = errors.iter().copied().fold(0.0, f64::max);
    assert!(
        2 * errors.len() > lines.len() && worst <= ANSWER_TOLERANCE,
        "{name}: {errors:?}"
    );
    println!(
        "{name}: {} of {} windows within {worst:.1e}",
        errors.len(),
        lines.len()
    );
}

/// The table of tolerances in `docs/export.md`.
fn is_near(found: f32, feature: &Feature, number: NumberKind) -> bool {
    let count = f32::from(number == NumberKind::I16);
    let (expected, range) = (feature.value, feature.range);
    let (difference, allowed) = match feature.input.measure {
        Measure::Level | Measure::Spread => {
            (found - expected, 1e-5 * (range + expected.abs()) + count)
        }
        Measure::Octaves => {
            let [found, expected] = [found, expected].map(|log| (log / 256.0).exp2());
            (
                found - expected,
                0.01 * expected + 1e-4 * range + count / 4.0,
            )
        }
        // The core's sum of fourth powers overflows.
        _ if range > 1e8 && feature.input.to_string() == "log kurtosis" => {
            return found.is_finite();
        }
        // The core keeps 8 bits of each power, and then takes the noise off.
        _ if feature.input.to_string().starts_with("cosine") => (
            (found - expected) / 256.0,
            0.25 + 100.0 * count / range.max(1.0),
        ),
        Measure::Pure(Measure::OCTAVE_BITS) => (
            (found - expected) / 256.0,
            0.04 + 100.0 * count / range.max(1.0),
        ),
        Measure::Pure(bits) => (
            (found - expected) / (bits as f32).exp2(),
            0.002 + 0.018 * count,
        ),
    };
    difference.abs() <= allowed
}

#[test]
fn onnxruntime_predicts_as_the_command_does() {
    check_answers(CASES.iter());
}

#[test]
fn a_graph_is_near_the_cores_features_for_windows_of_any_length() {
    let each = |case| {
        let noise = Noise::new(case, "onnx.noise");
        ((case, noise.path.clone()), noise)
    };
    let (jobs, noises): (Vec<_>, Vec<_>) = noise::cases().map(each).unzip();
    let lengths: Vec<_> = noise::lengths().collect();
    let printed = onnxruntime(&jobs, "features.onnx", &lengths);
    for (((case, _), noise), printed) in jobs.iter().zip(noises).zip(printed) {
        noise.check_with(&printed, |found, feature| {
            is_near(found, feature, case.model.number)
        });
    }
}

/// The operators in these graphs that are not among onnx2c's.
pub fn operators_that_onnx2c_lacks(graphs: impl Iterator<Item = PathBuf>) -> Vec<String> {
    let script = "import onnx, sys
print(*{node.op_type for path in sys.argv[1:] for node in onnx.load(path).graph.node})";
    let printed = run(Command::new(&*PYTHON).args(["-c", script]).args(graphs));
    assert!(printed.contains("Identity"), "no graph was read");
    let lacks = |operator: &&str| !ONNX2C.split(' ').any(|known| known == *operator);
    printed
        .split_whitespace()
        .filter(lacks)
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_tables_float_graph_keeps_to_the_operators_of_onnx2c() {
    let tables = CASES
        .iter()
        .filter(|case| !case.has_windows() && case.model.number == NumberKind::F32);
    let graphs = tables.map(|case| case.export("onnx", "operators.onnx"));
    assert_eq!(operators_that_onnx2c_lacks(graphs), [""; 0]);
}

#[test]
fn nan_stands_for_the_mean_as_an_empty_cell_does() {
    let job = |case: &'static Case| {
        let columns = &case.model.description.schema.columns;
        let means: Vec<_> = columns
            .iter()
            .map(|column| column.mean.to_string())
            .collect();
        let rows = format!("{}\n{}\n", means.join(" "), "nan ".repeat(columns.len()));
        fs::write(case.path("gaps"), rows).unwrap();
        (case, case.path("gaps"))
    };
    let jobs: Vec<_> = CASES
        .iter()
        .filter(|case| case.name.starts_with("awkward"))
        .map(job)
        .collect();
    for ((case, _), printed) in jobs.iter().zip(onnxruntime(&jobs, "gaps.onnx", &[])) {
        let mut lines = printed.lines().rev();
        assert_eq!(lines.next(), lines.next(), "{}", case.name);
    }
}

#[test]
fn nan_in_a_window_stands_for_an_empty_cell() {
    let with_gaps = |case: &Case| {
        let name = format!("gaps_{}", case.name);
        let path = |extension: &str| folder().join(&name).with_extension(extension);
        let whole = fs::read_to_string(case.path("rows")).unwrap();
        let row = |(index, line): (usize, &str)| match index % 7 < 2 {
            true => format!("nan {}\n", line.split_once(' ').unwrap().1),
            false => format!("{line}\n"),
        };
        let rows: String = whole.lines().enumerate().map(row).collect();
        let cells = rows.replace("nan", "").replace(' ', ",");
        fs::write(path("test.csv"), format!("swing,faint\n{cells}")).unwrap();
        fs::write(path("rows"), rows).unwrap();
        fs::copy(case.path("mfld"), path("mfld")).unwrap();
        Case::open(&name)
    };
    let cases = CASES
        .iter()
        .filter(|case| case.name.starts_with("recordings"));
    check_answers(cases.map(with_gaps).collect::<Vec<_>>().iter());
}
