//! A model as an ONNX graph, from rows or windows of values to probabilities or quantities.
//!
//! The graph has the model's stages in order: readings, a window's features, the scaler and network of
//! its number type, and the answer. Its weights are constants, and it has no loop or branch.

mod arithmetic;
mod float;
mod graph;
mod integer;
mod line;
mod novelty;
mod proto;
mod signal;

use anyhow::{Result, ensure};
use mfld::model::Unit;
use prost::Message;

use super::subject::Subject;
pub use arithmetic::Arithmetic;
use arithmetic::{divisor, each, ratio};
use graph::{Graph, Size, Value};
use proto::Kind;

/// Those of ONNX 1.8, so that old runtimes can read the file.
const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;

pub fn model<N: Arithmetic>(subject: &Subject<'_, N>) -> Result<Vec<u8>> {
    let (graph, window) = (Graph::default(), subject.model.window);
    let batch = Size::Any(if window.is_some() { "examples" } else { "rows" });
    let table = |columns: usize| [batch, Size::Fixed(columns)];
    let ((readings, are_given), one) = (
        inputs(subject, &graph, batch)?,
        f64::from(N::FORMATS.unit).exp2(),
    );
    let scores = match subject.particles {
        // With no network there is one class, whose score is 0 for each example.
        0 => readings.abs().sum(1).at_most(0.0),
        _ => N::scores(subject, readings),
    };
    let (best, answers) = if subject.model.is_regressor() {
        for (name, value) in ["value", "low", "high"]
            .into_iter()
            .zip(line::estimates(subject, readings, scores))
        {
            graph.output(
                name,
                value.cast(Kind::Float),
                &table(subject.model.outputs.len()),
            );
        }
        // Strangeness is measured as for class 0.
        (scores.indices([0]), "outputs")
    } else {
        let probabilities = balance::<N>(subject.priors(), N::probabilities(subject, scores));
        let best = probabilities.argmax(subject.model.classes());
        graph.output(
            "probabilities",
            (probabilities / one).cast(Kind::Float),
            &table(subject.model.classes()),
        );
        graph.output("class", best, &[batch]);
        (best, "classes")
    };
    if let Some(strangeness) = novelty::strangeness(subject, readings, are_given, best) {
        let strangeness = (strangeness / one).cast(Kind::Float);
        graph.output("strangeness", strangeness, &[batch]);
    }
    if window.is_some() {
        graph.output(
            "features",
            readings.cast(Kind::Float),
            &table(subject.model.network.inputs),
        );
    }

    let entry = |key: &str, names: Vec<&str>| proto::Entry {
        key: key.to_owned(),
        value: serde_json::Value::from(names).to_string(),
    };
    let mut metadata_props = vec![
        entry(answers, subject.class_names().collect()),
        entry("columns", subject.column_names().collect()),
    ];
    metadata_props.extend(window.map(|window| proto::Entry {
        key: "rows".to_owned(),
        value: window.rows.to_string(),
    }));
    let model = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "mfld".to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        doc_string: subject.title(),
        graph: graph.finish("mfld"),
        opset_import: proto::OperatorSet {
            domain: String::new(),
            version: OPSET,
        },
        metadata_props,
    };
    ensure!(
        i32::try_from(model.encoded_len()).is_ok(),
        "an ONNX file holds at most 2 GiB; train with fewer particles"
    );
    Ok(model.encode_to_vec())
}

/// Declares the graph's input, and makes of it what the network takes. A table also has the mask of its values that
/// are not NaN.
fn inputs<'g, N: Arithmetic>(
    subject: &Subject<'_, N>,
    graph: &'g Graph,
    batch: Size,
) -> Result<(Value<'g>, Option<Value<'g>>)> {
    // A column has a unit because a float would lose some of its values.
    let (columns, units) = (subject.description.row().0, subject.units());
    let kind = if units.is_empty() {
        Kind::Float
    } else {
        Kind::Double
    };
    let (width, window) = (Size::Fixed(columns.len()), subject.model.window);
    let (values, dims) = match window {
        None => (
            graph.input("values", kind, &[batch, width]),
            vec![columns.len()],
        ),
        Some(_) => {
            let shape = [batch, width, Size::Any("rows")];
            (graph.input("values", kind, &shape), vec![columns.len(), 1])
        }
    };
    let by_column = |numbers: Vec<f64>| values.constant(&dims, &numbers);
    let means = by_column(each(columns, |column| column.mean));
    let are_given = values.equals(values);
    let mut values = values.where_else(are_given, means);
    if !units.is_empty() {
        values =
            (values - by_column(each(units, Unit::origin))) / by_column(each(units, Unit::step));
    }
    let readings = N::readings(values);
    let Some(window) = window else {
        return Ok((readings, Some(are_given)));
    };
    let least_size = N::LEAST_SIZE_LOG2.exp2();
    let features = signal::features(window, readings.cast(Kind::Float), least_size)?;
    Ok((N::readings(features), None))
}

fn balance<'g, N: Arithmetic>(priors: &[u32], probabilities: Value<'g>) -> Value<'g> {
    if priors.is_empty() {
        return probabilities;
    }
    let counts = each(priors, |&prior| divisor(prior.into()));
    let shares = N::nearest(probabilities * f64::from(N::FORMATS.distance).exp2() / counts);
    ratio::<N>(shares, shares.sum(1).at_least(1e-37))
}
