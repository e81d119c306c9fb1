//! A model as a Rust module: a [`mfld::Model`] in a `static`, and the calls that run it.

use std::fmt::Debug;

use anyhow::Result;
use mfld::Number;
use mfld::field::Family;
use minijinja::context;

use super::subject::Subject;

pub fn source<N: Number>(subject: &Subject<'_, N>) -> Result<String> {
    let model = &subject.model;
    let (network, units) = (&model.network, subject.units().iter());
    let known = if subject.radii().is_empty() {
        mfld::model::NoveltyModel::NONE
    } else {
        model.known
    };
    // Plain ASCII, since the compiler refuses characters that change the direction of text.
    let quote = |text: &str| format!("\"{}\"", text.escape_default());
    let templates = [
        ("model", include_str!("model.rs.jinja")),
        ("regressor", include_str!("regressor.rs.jinja")),
    ];
    subject.render(&templates, quote, context! {
        units => units.map(|unit| format!("Unit::new({:?}, {:?})", unit.origin(), unit.step())).collect::<Vec<_>>(),
        window => model.window.map(|window| context! {
            code => format!("{:#x}", window.code()),
            families => window.families().iter().map(Family::name).collect::<Vec<_>>().join(", "),
        }),
        stream => subject.stream().map(|shape| context! {
            timing => format!("{:?}", shape.timing),
            thresholds => literals(shape.thresholds),
        }),
        scalings => literals(model.scaler.columns),
        mixing => literals(model.scaler.mixing),
        strips => network.strips,
        strip_rows => literals(network.strips().flat_map(|(weights, heads)| weights.iter().chain(heads))),
        head => format!("{:?}", network.head),
        offset => format!("{:?}", network.offset),
        gain => format!("{:?}", network.gain),
        regressor => model.outputs.iter().map(|output| format!("mfld::{output:?}")).collect::<Vec<_>>(),
        bands => model.line.bands.iter().map(|band| format!("mfld::model::{band:?}").replace("Domain", "mfld::model::Domain")).collect::<Vec<_>>(),
        terms => literals(model.line.terms),
        doubts => literals(subject.doubts()),
        links => literals(known.links),
        means => literals(known.means),
        priors => subject.priors(),
        discounts => if known.discounts.iter().any(|&discount| discount > 0) { known.discounts } else { &[] },
        gap_weights => literals(known.weights),
        radii => literals(known.radii),
        centers => literals(known.centers),
        event_sensitivity => known.event_sensitivity,
        owners => known.owners,
        is_squared => known.is_squared.to_string(),
    })
}

/// The derived `Debug` of plain data is Rust, with floats that read back exactly.
fn literals(values: impl IntoIterator<Item: Debug>) -> Vec<String> {
    values
        .into_iter()
        .map(|value| format!("{value:?}"))
        .collect()
}
