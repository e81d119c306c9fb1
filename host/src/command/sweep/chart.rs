//! `mfld sweep plot`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::boundary::{self, Level};
use crate::command::options::Force;
use crate::output::files;
use crate::output::text::printable;
use crate::plot::{self, Axes, Cell, Curve, HeatMap};
use crate::research::sweep::results::{Cells, Results, Row, cells};

#[derive(clap::Args)]
pub struct Args {
    /// A sweep's results
    #[arg(value_name = "FILE.csv")]
    results: PathBuf,
    /// Where to write the picture
    #[arg(long, short, value_name = "FILE.svg")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
    /// The column that runs across
    #[arg(long, value_name = "COLUMN", default_value = "samples")]
    x: String,
    /// Draw a heat map, with this column running up
    #[arg(long, value_name = "COLUMN")]
    y: Option<String>,
    /// Draw a curve for each value of these columns
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',')]
    #[arg(conflicts_with = "y")]
    by: Vec<String>,
    /// The column to show, as its mean over the seeds
    #[arg(long, value_name = "COLUMN", default_value = "test_accuracy")]
    value: String,
    /// Take only these runs
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = condition)]
    only: Vec<(String, String)>,
    /// On a heat map over samples, draw the line n = c·d_eff, with c fitted to 75% test accuracy
    #[arg(long, requires = "y")]
    boundary: bool,
    /// The heading
    #[arg(long, default_value = "", hide_default_value = true)]
    title: String,
}

fn condition(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) = text.split_once('=').ok_or("give COLUMN=VALUE")?;
    Ok((column.into(), value.into()))
}

struct Run {
    settings: Cells,
    all: Cells,
}

impl Run {
    fn new(row: &Row) -> Result<Self> {
        Ok(Self {
            settings: cells(&row.setup)?,
            all: cells(&row.fields())?,
        })
    }

    /// A column may be spelt like its option.
    fn text(&self, column: &str) -> Result<&str> {
        let cell = self.all.get(&column.replace('-', "_")).with_context(|| {
            let names: Vec<&str> = self.all.keys().map(String::as_str).collect();
            let (column, names) = (printable(column), names.join(", "));
            format!("there is no column \"{column}\"; give one of {names}")
        })?;
        Ok(cell)
    }

    /// `None` where the column does not apply to the run.
    fn number(&self, column: &str) -> Result<Option<f64>> {
        let text = self.text(column)?;
        let number = (!text.is_empty()).then(|| text.parse()).transpose().ok();
        number
            .with_context(|| format!("the column {column} holds words; give it to --by or --only"))
    }

    fn meets(&self, (column, wanted): &(String, String)) -> Result<bool> {
        let text = self.text(column)?;
        let is_same_number = |number: f32| wanted.parse() == Ok(number);
        Ok(text == wanted || (text.contains('.') && text.parse().is_ok_and(is_same_number)))
    }
}

/// The runs of one point or cell, which differ in their seed alone.
struct Group<'a> {
    /// The values of `--by`.
    name: String,
    x: f64,
    y: f64,
    runs: Vec<&'a Run>,
}

impl Group<'_> {
    fn mean(&self, column: &str) -> Result<f64> {
        let mut sum = 0.0;
        for run in &self.runs {
            sum += run.number(column)?.unwrap_or(f64::NAN);
        }
        Ok(sum / self.runs.len() as f64)
    }
}

pub fn run(args: &Args) -> Result<()> {
    args.force
        .check(&args.out, files::Kind::Plot, [args.results.as_path()])?;
    let mut runs = Vec::new();
    for row in Results::read(&args.results)?.rows {
        let run = Run::new(&row)?;
        let met: Result<Vec<bool>> = args.only.iter().map(|only| run.meets(only)).collect();
        if !met?.contains(&false) {
            runs.push(run);
        }
    }
    let groups = group(args, &runs)?;
    ensure!(
        !groups.is_empty(),
        "{} has no such runs to draw; check --only, --x, --y and --value",
        args.results.display()
    );
    let svg = match &args.y {
        Some(y) => heat_map(args, y, &groups)?,
        None => curves(args, &groups)?,
    };
    files::save(&args.out, svg.as_bytes())
}

/// In order of curve as the file has them, then of y, then of x.
fn group<'a>(args: &Args, runs: &'a [Run]) -> Result<Vec<Group<'a>>> {
    let (mut names, mut placed) = (Vec::new(), Vec::new());
    for run in runs {
        let y = args.y.as_ref().map_or(Ok(Some(0.0)), |y| run.number(y))?;
        let (Some(x), Some(y), Some(_)) = (run.number(&args.x)?, y, run.number(&args.value)?)
        else {
            continue;
        };
        let name = curve_name(args, run)?;
        let curve = names.iter().position(|known| *known == name);
        placed.push(((curve.unwrap_or(names.len()), y, x), run));
        names.extend(curve.is_none().then_some(name));
    }
    placed.sort_by(|(a, _), (b, _)| {
        (a.0.cmp(&b.0)).then(a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2)))
    });

    let group = |members: &[((usize, f64, f64), &'a Run)]| {
        let ((curve, y, x), first) = members[0];
        let differs = |(column, value): &(&String, &String)| {
            *column != "seed" && members.iter().any(|m| m.1.settings[*column] != **value)
        };
        let mixed: Vec<&str> = (first.settings.iter().filter(differs))
            .map(|(column, _)| column.as_str())
            .collect();
        if !mixed.is_empty() {
            bail!(
                "runs that differ in {} would be averaged; separate them with --by, --y or --only",
                mixed.join(", ")
            );
        }
        Ok(Group {
            name: names[curve].clone(),
            x,
            y,
            runs: members.iter().map(|member| member.1).collect(),
        })
    };
    placed.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}

fn curve_name(args: &Args, run: &Run) -> Result<String> {
    let part = |column: &String| {
        let text = run.text(column)?;
        Ok(match column.as_str() {
            "method" => text.to_owned(),
            _ => format!("{column} = {}", plain(text)),
        })
    };
    let parts: Vec<String> = args.by.iter().map(part).collect::<Result<_>>()?;
    Ok(parts.join(", "))
}

fn plain(cell: &str) -> &str {
    match cell {
        "" => "none",
        _ => cell.strip_suffix(".0").unwrap_or(cell),
    }
}

/// A column's name, with the symbol that the papers use for it.
fn caption(column: &str) -> String {
    let column = column.replace('-', "_");
    let caption = match column.as_str() {
        "samples" => "samples n",
        "dim" => "dimension d",
        "degree" => "degree k",
        "kappa" => "anisotropy κ",
        "particles" => "particles N",
        "temperature" => "temperature λ",
        "d_eff" => return column,
        other => other,
    };
    caption.replace('_', " ")
}

fn curves(args: &Args, groups: &[Group]) -> Result<String> {
    let curve = |groups: &[Group]| {
        let point = |group: &Group| Ok((group.x, group.mean(&args.value)?));
        Ok(Curve {
            name: match groups[0].name.as_str() {
                "" => caption(&args.value),
                name => name.to_owned(),
            },
            points: groups.iter().map(point).collect::<Result<_>>()?,
        })
    };
    let curves = groups.chunk_by(|a, b| a.name == b.name).map(curve);
    let across = || groups.iter().map(|group| group.x);
    let least = across().fold(f64::INFINITY, f64::min);
    let axes = Axes {
        title: args.title.clone(),
        x: caption(&args.x),
        y: caption(&args.value),
        log_x: least > 0.0 && across().any(|x| x >= 8.0 * least),
    };
    plot::curves(&axes, &curves.collect::<Result<Vec<_>>>()?)
}

fn heat_map(args: &Args, y: &str, groups: &[Group]) -> Result<String> {
    let cell = |group: &Group| {
        Ok(Cell {
            x: group.x,
            y: group.y,
            value: group.mean(&args.value)?,
        })
    };
    let line = args.boundary.then(|| boundary_line(args, y, groups));
    plot::heat_map(&HeatMap {
        title: args.title.clone(),
        x: caption(&args.x),
        y: caption(y),
        value: caption(&args.value),
        range: args.value.ends_with("accuracy").then_some(0.5..1.0),
        cells: groups.iter().map(cell).collect::<Result<_>>()?,
        line: line.transpose()?,
    })
}

fn boundary_line(args: &Args, y: &str, groups: &[Group]) -> Result<Curve> {
    ensure!(args.x == "samples", "--boundary needs --x samples");
    let level = |row: &[Group]| {
        let accuracy = |group: &Group| Ok((group.x, group.mean("test_accuracy")?));
        Ok(Level {
            y: row[0].y,
            d_eff: row[0].mean("d_eff")?,
            accuracies: row.iter().map(accuracy).collect::<Result<_>>()?,
        })
    };
    let levels = groups.chunk_by(|a, b| a.y == b.y).map(level);
    let levels = levels.collect::<Result<Vec<_>>>()?;
    let factor = boundary::fit(&levels)?;
    let points: Vec<_> = (levels.iter().map(|level| (factor * level.d_eff, level.y))).collect();
    let mut name = format!("n = {}·d_eff", two_digits(factor));
    if let ("kappa", [(n, kappa), ..]) = (y, points.as_slice()) {
        name += &format!(", which is n·κ² = {}", two_digits(n * kappa * kappa));
    }
    Ok(Curve { name, points })
}

fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
