//! A sensor that learns, as a header and an archive for C firmware. Its plan is a constant in the archive.

mod archive;
mod cores;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use archive::Archive;
pub use cores::{CORES, Core};
use mfld::field::{Learner, Plan, SensorPlan, Task, TaskKind, Timing};
use mfld::model::Reader;
use mfld::{Number, NumberKind};
use minijinja::{Value, context};

use super::c::{prefix, string_literal};
use super::subject::environment;
use crate::model::ModelFile;
use crate::output::folder::Files;

/// The deepest call of any task, with room to spare. A test measures it.
pub const STACK_BYTES: usize = 4096;
/// The pages of the example's flash.
const PAGE_BYTES: usize = 1024;

const TEMPLATES: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("Cargo.toml.jinja")),
    ("src/lib.rs", include_str!("lib.rs.jinja")),
    ("header", include_str!("header.h.jinja")),
    ("CMakeLists.txt", include_str!("CMakeLists.txt.jinja")),
    ("example.c", include_str!("example.c.jinja")),
];

/// All that is fixed in an archive.
pub struct Design<'a> {
    pub core: Core,
    pub task: TaskKind,
    /// As a classifier's, whatever the task.
    pub plan: Plan,
    /// For a blank device with windows, if not the default.
    pub timing: Option<Timing>,
    /// The rows in a second, if that is known.
    pub rate: Option<f32>,
    pub factory: Option<&'a ModelFile>,
}

pub struct Firmware {
    /// It starts every name.
    pub name: String,
    pub header: String,
    pub archive: Vec<u8>,
    /// What the templates know.
    pub(super) values: Value,
}

impl Firmware {
    /// For the `folder` that names it.
    pub fn build<N: Number>(design: &Design<'_>, folder: &Path) -> Result<Self> {
        let name = prefix(&std::path::absolute(folder)?);
        ensure!(
            name != "mfld",
            "the name mfld is the C library's; give the folder another"
        );
        let (plan, factory) = (
            design.plan,
            design
                .factory
                .map(ModelFile::to_bytes)
                .transpose()?
                .unwrap_or_default(),
        );
        let sized = match design.task {
            TaskKind::Classes => sized::<N, _>(design, plan.sensing(), &factory),
            TaskKind::Values => {
                sized::<N, _>(design, plan.estimating(plan.classes).sensing(), &factory)
            }
            TaskKind::Normal => sized::<N, _>(design, plan.detecting().sensing(), &factory),
        }?;
        let has_units = design
            .factory
            .is_some_and(|model| model.description.has_units());
        let values = context! {
            name,
            NAME => name.to_uppercase(),
            release => env!("CARGO_PKG_VERSION"),
            rust => env!("CARGO_PKG_RUST_VERSION"),
            core => design.core.name,
            features => design.core.features.split(',').collect::<Vec<_>>(),
            task => format!("{:?}", design.task),
            kind => N::KIND.name(),
            has_units,
            value => if has_units { "double" } else if N::KIND == NumberKind::I16 { "int16_t" } else { "float" },
            columns => plan.columns(),
            column_names => design.factory.map(|model| Vec::from_iter(model.description.row().0.iter().map(|own| string_literal(&own.name)))),
            causes => causes(design),
            rate => design.rate,
            has_factory => design.factory.is_some(),
            stack => STACK_BYTES,
            page => PAGE_BYTES,
            ..sized
        };
        let mut files = vec![("factory.mfld", factory)];
        for (path, _) in &TEMPLATES[..2] {
            files.push((path, render(path, &values)?.into_bytes()));
        }
        let calls = regex::Regex::new(r#"extern "C" fn (\w+)"#)?;
        let source = render("src/lib.rs", &values)?;
        let calls: Vec<String> = calls
            .captures_iter(&source)
            .map(|found| found[1].to_owned())
            .collect();
        let archive = Archive::build(design.core, &files, &calls)?;
        let values = context! { ram => archive.ram_bytes, flash => archive.flash_bytes, ..values };
        Ok(Self {
            name,
            header: render("header", &values)?,
            archive: archive.bytes,
            values,
        })
    }

    /// What `--format firmware` writes.
    pub fn files(self) -> Result<Files> {
        let (mut files, name) = (Files::default(), &self.name);
        files.add("CMakeLists.txt", render("CMakeLists.txt", &self.values)?);
        files.add_example("example.c", render("example.c", &self.values)?);
        files.add(format!("{name}.h"), self.header);
        files.add(format!("lib{name}.a"), self.archive);
        Ok(files)
    }
}

fn render(template: &str, values: &Value) -> Result<String> {
    Ok(environment(&TEMPLATES)?
        .get_template(template)?
        .render(values)?)
}

/// What the templates know of a plan, once a learner of it has taken the `factory` model.
fn sized<N: Number, T: Task>(
    design: &Design<'_>,
    sensing: SensorPlan<T>,
    mut factory: &[u8],
) -> Result<Value> {
    let plan = sensing.plan;
    plan.check::<N>().context("no sensor has this size")?;
    let mut memory = crate::runtime::memory::Memory::of_words(plan.words::<N>())?;
    let mut learner = Learner::<N, T>::new(plan, memory.arena())?;
    let mut stream = sensing.stream;
    if let Some((stream, timing)) = stream.as_mut().zip(design.timing) {
        stream.timing = timing;
    }
    if !factory.is_empty() {
        learner
            .load(&mut Reader::open(&mut factory)?)
            .context("a learner cannot take this model")?;
        stream = learner.stream();
    }
    stream
        .iter()
        .try_for_each(|own| own.check::<N>())
        .context("no stream has these windows")?;
    let stream = stream.map(|own| {
        context! {
            channels => own.window.channels,
            rows => own.window.rows,
            code => own.window.code(),
            families => Vec::from_iter(own.window.families().iter().map(|family| family.name())),
            has_states => own.timing.has_states(),
            timing => bytemuck::must_cast_slice::<_, u32>(&[own.timing]),
            thresholds => Vec::from_iter(own.thresholds.iter().map(|threshold| format!("{threshold:?}"))),
        }
    });
    let Plan {
        inputs,
        particles,
        classes,
        examples,
        batch,
        centers,
        ..
    } = plan;
    // With its seal, whatever the flash's block.
    let checkpoint = plan.model_bytes::<N>() + mfld::field::Geometry::MAX_UNIT as usize;
    Ok(context! { stream, inputs, particles, classes, examples, batch, centers, checkpoint })
}

/// What a detector calls each input, as C's strings.
fn causes(design: &Design<'_>) -> Vec<String> {
    let name = |column: usize| match design
        .factory
        .and_then(|model| model.description.row().0.get(column))
    {
        Some(own) => own.name.clone(),
        None => format!("channel {}", column + 1),
    };
    let all: Vec<String> = match design.plan.window {
        _ if design.task != TaskKind::Normal => Vec::new(),
        Some(window) => window
            .inputs()
            .map(|input| format!("{} {input}", name(input.channel)))
            .collect(),
        None => (0..design.plan.inputs).map(name).collect(),
    };
    all.iter().map(|own| string_literal(own)).collect()
}
