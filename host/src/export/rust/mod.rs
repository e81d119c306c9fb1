//! A model as a Rust module: a [`mfld::frozen::Frozen`] in a `static`, and the calls that run it.

use std::fmt::Debug;

use mfld::Number;

use super::network::{Network, items};

/// How a number type is written in Rust.
pub trait Spelling: Number<Gain: Debug> {
    /// The body of a function from `reading`, an `f64`, to the nearest number.
    const NEAREST: &str;
}

impl Spelling for f32 {
    const NEAREST: &str = "reading.clamp(-1e30, 1e30) as f32";
}

impl Spelling for i16 {
    const NEAREST: &str = "let reading = f64::from(reading as f32);
    (reading + 0.5_f64.copysign(reading)) as i16";
}

pub fn source<N: Spelling>(network: &Network<'_, N>) -> String {
    let fill = |template: &str| {
        network
            .fill(template)
            .replace("$value", network.units().map_or(N::KIND.name(), |_| "f64"))
            .replace("$nearest", N::NEAREST)
    };
    let entry = fill(match network.window_rows() {
        None => include_str!("table.rs.in"),
        Some(_) => include_str!("window.rs.in"),
    });
    let readings = match network.units() {
        None => fill(include_str!("plain.rs.in")),
        Some(units) => {
            let units = debug_items(units.iter().map(|unit| (unit.origin, unit.step)));
            fill(include_str!("units.rs.in")).replace("$units", &units)
        }
    };
    let frozen = &network.frozen;
    format!(
        "{head}
{entry}
{readings}
/// Each class's name.
#[allow(dead_code)]
#[rustfmt::skip]
pub static CLASS_NAMES: [&str; CLASSES] = [{class_names}];

/// Each column's name, in the order of a row's values.
#[allow(dead_code)]
#[rustfmt::skip]
pub static COLUMN_NAMES: [&str; COLUMNS] = [{column_names}];

#[allow(clippy::approx_constant, clippy::excessive_precision, clippy::unreadable_literal)]
#[rustfmt::skip]
static NETWORK: Frozen<'static, Number> = Frozen {{
    outputs: {outputs}, has_one_score: {has_one_score}, share: {share:?}, offset: {offset:?}, gain: {gain:?},
    columns: &[{columns}    ],
    mixing: &[{mixing}    ],
    weights: &[{weights}    ],
    heads: &[{heads}    ],
}};
",
        head = fill(include_str!("head.rs.in")),
        class_names = items(network.class_names().map(string_literal)),
        column_names = items(network.column_names().map(string_literal)),
        outputs = frozen.outputs,
        has_one_score = frozen.has_one_score,
        share = frozen.share,
        offset = frozen.offset,
        gain = frozen.gain,
        columns = debug_items(frozen.columns),
        mixing = debug_items(frozen.mixing),
        weights = debug_items(frozen.weights),
        heads = debug_items(frozen.heads),
    )
}

/// The derived `Debug` of plain data is Rust, with floats that read back exactly.
fn debug_items(values: impl IntoIterator<Item: Debug>) -> String {
    items(values.into_iter().map(|value| format!("{value:?}")))
}

/// Plain ASCII, since the compiler refuses characters that change the direction of text.
fn string_literal(text: &str) -> String {
    format!("\"{}\"", text.escape_default())
}
