//! A model as a library for the Arduino IDE and PlatformIO: its C export, any firmware export, and sketches.

use std::path::Path;

use anyhow::{Result, ensure};
use minijinja::context;

use super::c::{prefix, string_literal};
use super::firmware::{Core, Firmware};
use super::subject::environment;
use super::{Format, Target, export};
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::output::folder::Files;
use crate::output::text::{csv_text, printable};

/// For a model that does not say.
const WINDOW_ROWS: usize = 128;
/// A table's rows have no rate, so the sketches read one this often.
const TABLE_ROWS_A_SECOND: f32 = 2.0;

const PROPERTIES: &str = "library.properties";
const LEARN: &str = "examples/Learn/Learn.ino";
const TEMPLATES: [(&str, &str); 6] = [
    (PROPERTIES, include_str!("library.properties.jinja")),
    ("library.json", include_str!("library.json.jinja")),
    (
        "examples/Predict/Predict.ino",
        include_str!("predict.ino.jinja"),
    ),
    (
        "examples/Capture/Capture.ino",
        include_str!("capture.ino.jinja"),
    ),
    (LEARN, include_str!("learn.ino.jinja")),
    ("sensor", include_str!("sensor.ino.jinja")),
];

/// The rows in a second that the sketches read, which are those `given` or else the model's.
pub fn rate(model: &ModelFile, given: Option<f32>) -> Result<f32> {
    let own =
        (model.description.windowing.as_ref()).map_or(Some(TABLE_ROWS_A_SECOND), |own| own.rate);
    let problem = || {
        Problem::new(
            "the model does not say how many rows a second it was recorded at, and at another rate it would answer wrongly",
        )
    };
    given
        .or(own)
        .ok_or_else(|| problem().advise_with("give", Parameter::Rate).into())
}

/// The library for `folder`, whose name starts every name in it. With `firmware` it learns too.
pub fn files<N: Target>(
    model: &ModelFile,
    folder: &Path,
    rate: f32,
    firmware: Option<(Firmware, Core)>,
) -> Result<Files> {
    let name = prefix(&std::path::absolute(folder)?);
    ensure!(
        name != "mfld",
        "the name mfld is the C library's; give the folder another"
    );
    let header = export::<N>(model, Format::C, Path::new(&name))?;
    let windowing = model.description.windowing.as_ref();
    let columns = model.description.row().0.iter();
    let heading = columns.map(|column| {
        format!(
            "\"{}\"",
            csv_text(&printable(&column.name)).replace('"', "\"\"")
        )
    });
    let values = context! {
        name,
        NAME => name.to_uppercase(),
        release => env!("CARGO_PKG_VERSION"),
        kind => N::KIND.name(),
        known_classes => model.classes().len(),
        is_whole => N::KIND == mfld::NumberKind::I16 && !model.description.has_units(),
        regresses => model.is_regressor(),
        heading => string_literal(&heading.collect::<Vec<_>>().join(",")),
        period => (1e6 / rate).round() as u32,
        rows => windowing.map(|own| if own.shape.rows > 0 { own.shape.rows } else { WINDOW_ROWS }),
        folder => firmware.as_ref().map(|(_, core)| core.folder),
        sensor => firmware.as_ref().map(|(own, _)| &own.values),
    };
    let (environment, mut files) = (environment(&TEMPLATES)?, Files::default());
    for (path, _) in &TEMPLATES[..4 + usize::from(firmware.is_some())] {
        let text = environment.get_template(path)?.render(&values)?;
        match path.starts_with("examples") {
            true => files.add_example(*path, text),
            false => files.add(*path, text),
        }
    }
    files.add(format!("src/{name}_model.h"), header);
    if let Some((firmware, core)) = firmware {
        files.add(format!("src/{name}_sensor.h"), firmware.header);
        files.add(format!("src/{}/lib{name}.a", core.folder), firmware.archive);
    }
    Ok(files)
}
