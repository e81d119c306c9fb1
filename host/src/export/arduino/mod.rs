//! A model as a library for the Arduino IDE and PlatformIO: its C export, and sketches that use it.

mod archive;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use archive::{Archive, CORES, Core};
use minijinja::{Environment, UndefinedBehavior, context};

use super::c::{prefix, string_literal};
use super::{Format, Target, export};
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::output::files::{self, Kind};
use crate::output::text::{csv_text, printable};

/// For a model that does not say.
const ROWS_A_SECOND: f32 = 100.0;
const WINDOW_ROWS: usize = 128;
/// What the learning sketch has room for, beside the model's own.
const MORE_CLASSES: usize = 2;
const EXAMPLES: usize = 48;

const PROPERTIES: &str = "library.properties";
const LEARN: &str = "examples/Learn/Learn.ino";
const TEMPLATES: [(&str, &str); 7] = [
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
    ("factory", include_str!("factory.h.jinja")),
    ("sensor", include_str!("sensor.ino.jinja")),
];

/// Refuses a folder that holds anything but such a library, unless `is_forced`.
pub fn check_folder(folder: &Path, is_forced: bool) -> Result<()> {
    let name = folder.display();
    if !folder.exists() {
        return Ok(());
    }
    let mut entries = fs::read_dir(folder).with_context(|| format!("{name} is not a folder"))?;
    let properties = folder.join(PROPERTIES);
    let is_own =
        properties.exists() && files::check_target(&properties, Kind::Export, false, []).is_ok();
    ensure!(
        is_own || is_forced || entries.next().is_none(),
        Problem::new(format!(
            "{name} is not a library from mfld, and its files could be lost"
        ))
        .advise("write to a new folder")
        .give(Parameter::Force)
    );
    Ok(())
}

/// Writes the library into `folder`, whose name starts every name in it. With an `archive` it learns too.
pub fn write<N: Target>(model: &ModelFile, folder: &Path, archive: Option<&Archive>) -> Result<()> {
    let name = prefix(&std::path::absolute(folder)?);
    ensure!(
        name != "mfld",
        "the name mfld is the C library's; give the folder another"
    );
    let header = export::<N>(model, Format::C, Path::new(&name))?;
    let (windowing, shape) = (model.description.windowing.as_ref(), model.shape());
    let columns = model.description.row().0.iter();
    let heading = columns.map(|column| {
        format!(
            "\"{}\"",
            csv_text(&printable(&column.name)).replace('"', "\"\"")
        )
    });
    let classes = (model.classes().len() + MORE_CLASSES).min(mfld::Shape::MAX_CLASSES);
    let factory = model.to_bytes()?;
    let values = context! {
        name, classes,
        NAME => name.to_uppercase(),
        release => env!("CARGO_PKG_VERSION"),
        kind => N::KIND.name(),
        known_classes => model.classes().len(),
        is_whole => N::KIND == mfld::NumberKind::I16 && !model.description.has_units(),
        regresses => model.is_regressor(),
        particles => shape.particles,
        examples => EXAMPLES.max(model.stored_examples()).max(classes),
        heading => string_literal(&heading.collect::<Vec<_>>().join(",")),
        period => (1e6 / windowing.map_or(2.0, |own| own.rate.unwrap_or(ROWS_A_SECOND))).round() as u32,
        rows => windowing.map(|own| if own.shape.rows > 0 { own.shape.rows } else { WINDOW_ROWS }),
        families => windowing.map(|own| own.shape.families().bits()),
        mcu => archive.map(|archive| archive.core.mcu),
        factory => factory.chunks(24).collect::<Vec<_>>(),
    };
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    let save = |path: &str, bytes: &[u8]| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .with_context(|| format!("cannot write {}", path.display()))?;
        files::save(&path, bytes)
    };
    let render = |template: &str, path: &str| {
        save(
            path,
            environment
                .get_template(template)?
                .render(&values)?
                .as_bytes(),
        )
    };
    for (path, _) in &TEMPLATES[..4] {
        render(path, path)?;
    }
    save(&format!("src/{name}_model.h"), &header)?;
    let factory_path = format!("src/{name}_factory.h");
    // One from an earlier export must not outlive its model, even where nothing now uses it.
    if archive.is_some() || folder.join(&factory_path).exists() {
        render("factory", &factory_path)?;
        render(LEARN, LEARN)?;
    }
    if let Some(archive) = archive {
        save("src/mfld.h", &archive.header)?;
        save(
            &format!("src/{}/libmfld_capi.a", archive.core.mcu),
            &archive.library,
        )?;
    }
    Ok(())
}
