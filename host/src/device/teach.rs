//! `mfld device teach`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mfld::field::wire::Request;
use mfld::field::{Feature, MAX_CLASS_NAME_BYTES, tag};
use mfld::model::Reader;
use mfld::{Number, NumberKind, Trainer};

use super::board::Board;
use crate::convert::convert;
use crate::input::InputOptions;
use crate::memory::Memory;
use crate::model::{Description, Model};
use crate::output::{self, note, printable, progress};
use crate::recordings::{self, Windowing};
use crate::table::class_key;
use crate::table::recording::{self, Recordings};
use crate::units::Unit;

#[derive(clap::Args)]
pub struct Args {
    /// A recording of one class, or a folder with one for each class
    data: PathBuf,
    /// The class of a recording [default: the file's name]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(mut board: Board, args: &Args) -> Result<()> {
    let files = class_files(args)?;
    let old = board.windowing()?;
    let (lessons, new) = if board.status.classes == 0 {
        read_first(&board, args, &files)?
    } else {
        read_later(&board, args, &files, &old)?
    };
    let names = names_on(&mut board, &lessons.schema.classes)?;
    if new != old {
        describe_anew(&mut board, &new)?;
    }

    let bar = progress("teaching", lessons.examples.len() as u64);
    for (example, &label) in bar.wrap_iter(lessons.examples.iter().zip(&lessons.labels)) {
        board.show(example, &new.units)?;
        board.link.tell(Request::Teach {
            name: &names[usize::from(label)],
        })?;
    }
    board.link.tell(Request::Save)?;
    drop(bar);
    for (label, name) in (0..=u8::MAX).zip(&names) {
        let count = lessons
            .labels
            .iter()
            .filter(|&&found| found == label)
            .count();
        let noun = if count == 1 { "example" } else { "examples" };
        output::print(&format!("taught {count} {noun} of {}", printable(name)))?;
    }
    Ok(())
}

fn class_files(args: &Args) -> Result<Vec<(String, PathBuf)>> {
    let path = &args.data;
    if path.is_dir() {
        ensure!(
            args.class.is_none(),
            "{} is a folder, whose files name their classes; leave out --class",
            path.display()
        );
        let mut notes = Vec::new();
        let files = recording::class_files(path, &mut notes)?;
        notes.iter().for_each(|text| note(text));
        return Ok(files);
    }
    let stem = path.file_stem().filter(|_| path != Path::new("-"));
    let class = args
        .class
        .clone()
        .or(stem.map(|stem| stem.to_string_lossy().into_owned()));
    let class = class.filter(|class| !class.trim().is_empty());
    Ok(vec![(
        class.context("the recording's class has no name; give --class NAME")?,
        path.clone(),
    )])
}

/// The first recordings that a board meets give it its channels' names and units, and its window.
fn read_first(
    board: &Board,
    args: &Args,
    files: &[(String, PathBuf)],
) -> Result<(Recordings, Windowing)> {
    let InputOptions { text, window } = &args.input;
    let lessons = recordings::noted(recording::read_files(&args.data, files, text, *window)?);
    let (found, channels) = (lessons.schema.columns.len(), board.status.channels as usize);
    ensure!(
        found == channels,
        "{} has {found} channels, and the board's firmware takes {channels}; leave some out with --ignore, or serve it with --channels {found}",
        args.data.display()
    );
    let windowing = Windowing::new(
        board.number(),
        &lessons,
        lessons.typical_rows(),
        window.is_some(),
    );
    Ok((lessons, windowing))
}

fn read_later(
    board: &Board,
    args: &Args,
    files: &[(String, PathBuf)],
    old: &Windowing,
) -> Result<(Recordings, Windowing)> {
    let mut lessons = Recordings::default();
    lessons.schema.columns = old.channels.clone();
    for (class, path) in files {
        let classes = &mut lessons.schema.classes;
        let label = position(classes, class).unwrap_or_else(|| {
            classes.push(class.trim().to_owned());
            classes.len() - 1
        });
        lessons
            .examples
            .extend(old.read_file(path, &args.input)?.examples);
        lessons.labels.resize(
            lessons.examples.len(),
            label.try_into().context("there are too many classes")?,
        );
    }
    let mut new = old.clone();
    if board.number() == NumberKind::I16 {
        new.units = recordings::coarsened(&old.units, &lessons);
    }
    Ok((lessons, new))
}

/// What the board calls each class, having checked that it has room for the new ones.
fn names_on(board: &mut Board, classes: &[String]) -> Result<Vec<String>> {
    let known: Vec<String> = board
        .classes()?
        .into_iter()
        .map(|class| class.name)
        .collect();
    let new = classes
        .iter()
        .filter(|class| position(&known, class).is_none());
    for class in new.clone() {
        ensure!(
            class.len() <= MAX_CLASS_NAME_BYTES,
            "the class {} is over a board's limit of {MAX_CLASS_NAME_BYTES} bytes; give a shorter name with --class",
            printable(class)
        );
    }
    let (total, most) = (known.len() + new.count(), board.status.max_classes as usize);
    ensure!(
        total <= most,
        "this would make {total} classes, and the board has room for {most}; `forget` one first"
    );
    let name = |class: &String| {
        position(&known, class)
            .map_or(class, |index| &known[index])
            .clone()
    };
    Ok(classes.iter().map(name).collect())
}

pub fn position(names: &[String], class: &str) -> Option<usize> {
    names
        .iter()
        .position(|name| class_key(name) == class_key(class))
}

/// Gives the board's model another description. It goes back by a push, so it changes all at once.
fn describe_anew(board: &mut Board, new: &Windowing) -> Result<()> {
    let model = Model::from_bytes(board.pull()?).context("the board's model")?;
    let bytes = match model.number {
        NumberKind::F32 => rewrite::<f32>(&model, new.clone()),
        NumberKind::I16 => rewrite::<i16>(&model, new.clone()),
    }?;
    board.push(&bytes)?;
    if new.units.iter().any(|unit| *unit != Unit::IDENTITY) {
        note(
            "the recordings were rescaled to fit the board's numbers; `info` shows what its own sensor must give",
        );
    }
    Ok(())
}

/// `model` in the units of `new`, which differ from its own only in their steps if it has examples.
fn rewrite<N: Number>(model: &Model, mut new: Windowing) -> Result<Vec<u8>> {
    let old = model
        .description
        .windowing
        .as_ref()
        .context("the board's model has no window")?;
    new.kept = old.kept.clone();
    for example in &mut new.kept {
        let channels = example.features.chunks_mut(Feature::ALL.len());
        for (features, (old, new)) in channels.zip(old.units.iter().zip(&new.units)) {
            features
                .iter_mut()
                .for_each(|value| *value *= (old.step / new.step) as f32);
        }
    }
    let description = Description::of_recordings(model.description.schema.classes.clone(), new);

    let mut memory = Memory::new::<N>(&model.header.shape)?;
    let mut trainer = Trainer::<N>::new(model.header.shape, model.header.settings, memory.arena())?;
    model.load_into(&mut trainer)?;
    if !description.schema.classes.is_empty() {
        convert(model, &description.units, &mut trainer)?;
    }
    let mut source = model.bytes.as_slice();
    let mut reader = Reader::open(&mut source)?;
    description.encode_with(&trainer, |writer| writer.copy(tag::PROGRESS, &mut reader))
}
