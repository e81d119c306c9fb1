//! `mfld teach`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mfld::Number;

use super::options::{self, Force, Reading};
use super::report::figure;
use super::spelling::CommandLine;
use super::terminal::{self, Terminal};
use crate::boards::Board;
use crate::dataset::Logs;
use crate::dataset::{Data, Labels, ReadOptions, Valued};
use crate::device::{self, Lesson, Sizing};
use crate::evaluate::{Errors, Evaluation};
use crate::model::ModelFile;
use crate::output::files::{self, Kind};
use crate::output::text::{counted, listed, printable};
use crate::plot::{self, Axes, Curve};

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// Where to save the taught model
    #[arg(long, short, value_name = "MODEL")]
    out: PathBuf,
    /// Learn as this board does by default [default: the first that serves such a model]
    #[arg(long, value_parser = options::board())]
    board: Option<&'static Board>,
    /// The learner's most classes
    #[arg(long, value_name = "K")]
    classes: Option<u16>,
    /// The most examples that it keeps
    #[arg(long, value_name = "E")]
    examples: Option<usize>,
    /// The examples in its steps
    #[arg(long, value_name = "B")]
    batch: Option<usize>,
    /// The most centres by which it tells strange input
    #[arg(long = "centres", alias = "centers", value_name = "M")]
    centers: Option<usize>,
    /// Make a detector forget the states that DATA does not show
    #[arg(long)]
    forget_old: bool,
    /// Measure each class's recall on these labelled examples, before and after
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// Draw those recalls
    #[arg(long, value_name = "FILE.svg", requires = "test")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    lesson: LessonArgs,
}

#[derive(clap::Args)]
pub struct LessonArgs {
    /// A recording, a folder of them or a labelled log; or, for a model of a table, a table
    pub data: PathBuf,
    /// The class of every example [default: a recording's name, or a table's labels]
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
    /// Cut the examples out of a stream, where the model's gate opens [default: only if nothing marks them]
    #[arg(long, conflicts_with = "window")]
    events: bool,
    #[command(flatten)]
    pub force: Force,
    #[command(flatten)]
    reading: Reading,
}

impl LessonArgs {
    pub fn options(&self) -> ReadOptions {
        let logs = if self.events {
            Logs::Only
        } else {
            Logs::IfUnmarked
        };
        ReadOptions {
            logs,
            ..self.reading.options()
        }
    }
}

pub fn run<N: Number>(args: &Args, model: ModelFile, line: &CommandLine) -> Result<()> {
    let LessonArgs {
        data, class, force, ..
    } = &args.lesson;
    force.check(&args.out, Kind::Model, [data.as_path()])?;
    if !model.is_detector() {
        line.refuse(["forget-old"], "only a detector has states to forget")?;
    }
    if model.is_regressor() {
        line.refuse(
            ["class", "events", "board", "classes", "batch", "centres"],
            "a regressor takes rows with their true values",
        )?;
        line.refuse(
            ["test", "plot"],
            "a regressor is tested and plotted with `mfld eval`",
        )?;
        return calibrate::<N>(
            model,
            (data, &args.lesson.options()),
            args.examples,
            &args.out,
        );
    }
    if model.description.windowing.is_none() {
        line.refuse(["events"], "the model takes a table, which has no events")?;
    }
    if class.is_some() && args.test.is_none() {
        line.refuse(["class-by"], "--class names the class of every example")?;
    }
    let lesson = Lesson::read(
        data,
        class.as_deref(),
        &args.lesson.options(),
        N::KIND,
        &model.description,
        None,
    )?;
    if !force.is_given {
        lesson.check_units(&model)?;
    }
    let sizing = Sizing {
        board: args.board,
        classes: args.classes,
        examples: args.examples,
        batch: args.batch,
        centers: args.centers,
    };
    let before = model.clone();
    let (mut model, plan) = device::teach::<N>(model, &lesson, &sizing, &Terminal::default())?;
    if let Some(novelty) = model.novelty.as_mut().filter(|_| args.forget_old) {
        novelty.edit::<N, _>(0, |store, _| store.forget_earlier_lessons());
    }
    let comparison = args
        .test
        .as_ref()
        .map(|test| compare::<N>(args, test, [&before, &model]))
        .transpose()?;
    model.save(&args.out)?;
    print_taught(&lesson)?;
    comparison
        .iter()
        .try_for_each(|text| terminal::print(text))?;
    let (kept, out) = (model.stored_examples(), args.out.display());
    terminal::print(&match plan {
        Some(plan) => format!(
            "trained on {kept} examples, in a learner with room for {} of {} classes and a batch of {}, and saved {out}",
            plan.examples, plan.classes, plan.batch
        ),
        None => format!("the detector has learned them, and is saved as {out}"),
    })
}

fn calibrate<N: Number>(
    model: ModelFile,
    (path, options): (&Path, &ReadOptions),
    most: Option<usize>,
    out: &Path,
) -> Result<()> {
    let data = Data::read_for_regressor(&model.description, path, options, true)?;
    let lesson = Valued::<N>::of(&data, &model.description)?;
    let before = Errors::of_file(&model, &lesson)?;
    let (model, kept) = device::calibrate(model, &lesson, most)?;
    let (after, saved) = (Errors::of_file(&model, &lesson)?, model.save(out)?);
    for (place, name) in model.classes().iter().enumerate() {
        terminal::print(&format!(
            "{}: the RMSE on these references was {} and is {}; the 90% interval is ±{}",
            printable(name),
            figure(before[place].rmse()),
            figure(after[place].rmse()),
            figure(model.outputs[place].margin.into())
        ))?;
    }
    terminal::print(&format!(
        "calibrated on {}, and saved {}",
        counted(kept, "reference"),
        saved.display()
    ))
}

/// Each class's recall by the two `models`, as text, and any plot of them.
fn compare<N: Number>(args: &Args, test: &Path, models: [&ModelFile; 2]) -> Result<String> {
    let classes = models[1].classes();
    let data = Data::read_like(
        &models[1].description,
        test,
        &args.lesson.reading.options(),
        Labels::Known,
    )?;
    let mut recalls = Vec::new();
    for model in models {
        let evaluation = Evaluation::of_file(model, &data.rows::<N>(&model.description)?)?;
        // A class that a model lacks is never found.
        let recall = |class: u8| match usize::from(class) < model.classes().len() {
            true => evaluation.recall(class.into()),
            false => data.labels().contains(&class).then_some(0.0),
        };
        recalls.push(
            (0..=u8::MAX)
                .take(classes.len())
                .map(recall)
                .collect::<Vec<_>>(),
        );
    }
    if let Some(path) = &args.plot {
        args.lesson.force.check(
            path,
            Kind::Plot,
            [args.model.as_path(), &args.out, &args.lesson.data, test],
        )?;
        let curve = |(name, recalls): (&str, &Vec<Option<f64>>)| Curve {
            name: name.into(),
            points: (1..)
                .zip(recalls)
                .filter_map(|(class, recall)| Some((f64::from(class), (*recall)?)))
                .collect(),
        };
        let axes = Axes {
            title: "Teaching".into(),
            x: format!("class: {}", listed(classes)),
            y: "recall".into(),
            log_x: false,
        };
        let curves: Vec<Curve> = ["before", "after"]
            .into_iter()
            .zip(&recalls)
            .map(curve)
            .collect();
        files::save(path, plot::curves(&axes, &curves)?.as_bytes())?;
    }
    let lines = classes
        .iter()
        .zip(recalls[0].iter().zip(&recalls[1]))
        .filter_map(|(class, (before, after))| {
            Some(format!(
                "{:6.1}% {:6.1}%  {}",
                100.0 * (*before)?,
                100.0 * (*after)?,
                printable(class)
            ))
        });
    Ok(std::iter::once(" before   after  recall of".to_owned())
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n"))
}

pub fn print_taught(lesson: &Lesson) -> Result<()> {
    for class in lesson.data.classes() {
        if let count @ 1.. = lesson.names().filter(|name| name == class).count() {
            terminal::print(&format!(
                "taught {} of {}",
                counted(count, "example"),
                printable(class)
            ))?;
        }
    }
    Ok(())
}
