//! A model as an ONNX graph, from a table's values to probabilities.

mod float;
mod graph;
mod integer;
mod proto;

use std::f64::consts::LOG2_E;

use anyhow::{Result, ensure};
use mfld::Number;
use prost::Message;

use super::network::Network;
use graph::{Graph, Operand, Value};
use proto::Kind;

/// Those of ONNX 1.8, so that old runtimes can read the file.
const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;

/// A number type's arithmetic, as nodes.
pub trait Arithmetic: Number + Into<f64> {
    /// Each class's probability, for rows of readings that have not been rounded to this type.
    fn probabilities<'g>(network: &Network<'_, Self>, readings: Value<'g>) -> Value<'g>;
}

pub fn model<N: Arithmetic>(network: &Network<'_, N>) -> Result<Vec<u8>> {
    ensure!(
        network.window_rows().is_none(),
        "the model was trained on recordings, whose window features ONNX export lacks; use --format c or rust"
    );
    let graph = Graph::default();
    // A column has a unit because a float would lose some of its values.
    let kind = network.units().map_or(Kind::Float, |_| Kind::Double);
    let values = graph.input("values", kind, network.inputs());
    let means = each(&network.description.schema.columns, |column| column.mean);
    let mut readings = values.replace(values.where_nan(), means);
    if let Some(units) = network.units() {
        readings = (readings - each(units, |unit| unit.origin)) / each(units, |unit| unit.step);
    }
    let probabilities = N::probabilities(network, readings).cast(Kind::Float);
    let classes = network.class_names().count();
    graph.output("probabilities", probabilities, Some(classes));
    graph.output("class", probabilities.row_argmax(), None);

    let entry = |key: &str, names: Vec<&str>| proto::Entry {
        key: key.to_owned(),
        value: serde_json::Value::from(names).to_string(),
    };
    let model = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "mfld".to_owned(),
        producer_version: env!("CARGO_PKG_VERSION").to_owned(),
        doc_string: network.title(),
        graph: graph.finish("mfld"),
        opset_import: proto::OperatorSet {
            domain: String::new(),
            version: OPSET,
        },
        metadata_props: vec![
            entry("classes", network.class_names().collect()),
            entry("columns", network.column_names().collect()),
        ],
    };
    ensure!(
        i32::try_from(model.encoded_len()).is_ok(),
        "an ONNX file holds at most 2 GiB; train with fewer particles"
    );
    Ok(model.encode_to_vec())
}

fn each<T>(items: &[T], number: impl Fn(&T) -> f64) -> Vec<f64> {
    items.iter().map(number).collect()
}

/// The bend of [`mfld::Scaling`], in the columns whose knee is not 0. `shorten` rounds as the
/// number type does.
///
/// The bend is continuous, so no harm is done where `Log` errs across a power of two.
fn bend<'g>(offsets: Value<'g>, knees: &[f64], shorten: fn(Value<'g>) -> Value<'g>) -> Value<'g> {
    if knees.iter().all(|&knee| knee == 0.0) {
        return offsets;
    }
    let knee = each(knees, |&knee| if knee == 0.0 { 1.0 } else { knee }).beside(offsets);
    let ratio = (offsets.apply("Abs") / knee + 1.0).with("Min", 1e37);
    let octaves = (ratio.apply("Log") * LOG2_E).floor();
    let bent = (octaves - 1.0) * knee + shorten(ratio / octaves.exp2() * knee);
    offsets.replace(offsets.columns_where(knees), bent * offsets.apply("Sign"))
}

/// w·z + `one`·b, for the first `particles` lanes.
fn first_layer<'g, N: Arithmetic>(
    network: &Network<'_, N>,
    inputs: Value<'g>,
    one: f64,
    particles: usize,
) -> Value<'g> {
    let width = network.inputs();
    let mut weights = vec![0.0; (width + 1) * particles];
    for particle in 0..particles {
        for (input, weight) in network.weights(particle).enumerate() {
            weights[input * particles + particle] = weight.into();
        }
    }
    let (weights, biases) = weights.split_at(width * particles);
    inputs.with("MatMul", inputs.constant(&[width, particles], weights))
        + each(biases, |bias| one * bias)
}

/// One number for each class. Where two classes share a score, the first one's is 0.
fn by_class<N: Arithmetic>(
    network: &Network<'_, N>,
    outputs: impl Iterator<Item = N>,
) -> impl Iterator<Item = f64> {
    let zero = network.frozen.has_one_score.then_some(0.0);
    zero.into_iter().chain(outputs.map(N::into))
}

fn heads<N: Arithmetic>(network: &Network<'_, N>, particles: usize) -> Vec<f64> {
    (0..particles)
        .flat_map(|particle| by_class(network, network.heads(particle)))
        .collect()
}

fn offsets<N: Arithmetic>(network: &Network<'_, N>) -> Vec<f64> {
    let frozen = &network.frozen;
    by_class(network, std::iter::repeat_n(frozen.offset, frozen.outputs)).collect()
}
