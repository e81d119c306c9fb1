//! Measures the learner, and prints the tables of `docs/field.md`.
//!
//! The argument is a folder with `tables/NAME.train.csv` and `tables/NAME.test.csv`, and with
//! `recordings/NAME/`, which may be split into `train/` and `test/`. A second argument gives the
//! rows of an example, for recordings that do not show where theirs start.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::dataset::{Data, Labels, ReadOptions, Recordings, Rows, layouts};
use host::fit::folds;
use mfld::field::{Learner, Plan};
use mfld::model::Reader;
use mfld::{Dataset, Number, Trainer};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

const SEEDS: u64 = 5;
/// The examples that a learner of a table keeps.
const TABLE_STORE: usize = 256;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("give the data folder")?);
    let recordings = entries(&folder.join("recordings"))?;
    println!(
        "| Recording | Learner | At once | Class by class | Known kept | Noise refused | Untaught refused |"
    );
    for path in &recordings {
        measure_recording::<f32>(path, "f32", Plan::for_rows, usize::MAX)?;
        measure_recording::<f32>(path, "f32, 3 examples a class", Plan::for_rows, 3)?;
        let small = |inputs| {
            Plan::for_rows(inputs)
                .with_particles(16)
                .with_examples(24)
                .with_batch(8)
        };
        measure_recording::<i16>(path, "i16, as on the micro:bit", small, usize::MAX)?;
    }
    println!("\n| Table | At once | Class by class | 95:5 uncorrected | 95:5 corrected |");
    for path in entries(&folder.join("tables"))? {
        if let Some(stem) = path.to_string_lossy().strip_suffix(".train.csv") {
            measure_table(&path, Path::new(&format!("{stem}.test.csv")))?;
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    entries.map(|entry| Ok(entry?.path())).collect()
}

/// How often something held.
#[derive(Clone, Copy, Default)]
struct Share(u32, u32);

impl Share {
    fn add(&mut self, held: bool) {
        *self = Self(self.0 + u32::from(held), self.1 + 1);
    }
}

fn print_row(title: &str, shares: &[Share]) {
    let cell = |&Share(held, all): &Share| match all {
        0 => " |".to_owned(),
        _ => format!(" {:.1}% |", 100.0 * f64::from(held) / f64::from(all)),
    };
    println!("| {title} |{}", shares.iter().map(cell).collect::<String>());
}

/// A learner that lasts as long as the program. It trains after each class, or only at the end.
fn taught<N: Number>(plan: Plan, rows: &Rows<N>, by_class: bool) -> Result<Learner<'static, N>> {
    let mut learner = Learner::new(plan, vec![0; plan.words::<N>()].leak())?;
    for &class in BTreeSet::from_iter(&rows.labels) {
        for row in rows_of(rows, class) {
            learner.teach(&class.to_string(), rows.row(row))?;
        }
        while by_class && learner.work()? > 0 {}
    }
    while learner.work()? > 0 {}
    Ok(learner)
}

fn rows_of<N: Number>(rows: &Rows<N>, class: u8) -> impl Iterator<Item = usize> {
    (0..rows.count()).filter(move |&row| rows.labels[row] == class)
}

/// Both ways of teaching end with the same store. Returns the learner that was taught class by class.
fn compare_orders<N: Number>(
    plan: Plan,
    train: &Rows<N>,
    test: &Rows<N>,
    shares: &mut [Share],
) -> Result<Learner<'static, N>> {
    let mut learners = [taught(plan, train, false)?, taught(plan, train, true)?];
    for (learner, share) in learners.iter_mut().zip(shares) {
        for row in 0..test.count() {
            let best = learner.predict(test.row(row))?.best;
            share.add(learner.name(best) == Some(&test.labels[row].to_string()));
        }
    }
    let [_, by_class] = learners;
    Ok(by_class)
}

fn measure_recording<N: Number>(
    path: &Path,
    title: &str,
    plan: fn(usize) -> Plan,
    most: usize,
) -> Result<()> {
    let window = std::env::args()
        .nth(2)
        .map(|rows| rows.parse())
        .transpose()?;
    let read_as = |path: &Path, window| {
        layouts::read_training(
            path,
            &ReadOptions {
                window,
                ..ReadOptions::default()
            },
        )
    };
    let read = |path: &Path| read_as(path, None).or_else(|_| read_as(path, window));
    let is_split = path.join("train").is_dir();
    let all = read(&if is_split {
        path.join("train")
    } else {
        path.to_owned()
    })?;
    let data = |recordings: Recordings| Data::Recordings(recordings, all.typical_rows(), false);
    let description = data(all.clone()).describe(N::KIND);
    let rows = data(all.clone()).rows::<N>(&description)?;
    let mut shares = [Share::default(); 5];
    for seed in 0..SEEDS {
        let splits: Vec<_> = if is_split {
            vec![(
                rows.clone(),
                data(read(&path.join("test"))?).rows(&description)?,
            )]
        } else {
            folds(&rows.labels, 5, seed)
                .map(|split| (rows.select(&split.kept), rows.select(&split.held)))
                .collect()
        };
        let noise = data(white_noise(&all, seed)).rows::<N>(&description)?;
        let (plan, classes) = (
            plan(rows.inputs).with_seed(seed),
            all.schema.classes.len() as u8,
        );
        for (train, test) in splits {
            let without = |left_out: Option<u8>| {
                let kept = (0..classes).filter(|&class| Some(class) != left_out);
                train.select(
                    &kept
                        .flat_map(|class| rows_of(&train, class).take(most))
                        .collect::<Vec<_>>(),
                )
            };
            let mut learner = compare_orders(plan, &without(None), &test, &mut shares)?;
            for row in 0..test.count() {
                shares[2].add(learner.predict(test.row(row))?.class().is_some());
            }
            for row in 0..noise.count() {
                shares[3].add(learner.predict(noise.row(row))?.class().is_none());
            }
            for untaught in 0..classes {
                let mut learner = taught(plan, &without(Some(untaught)), false)?;
                for row in rows_of(&test, untaught) {
                    shares[4].add(learner.predict(test.row(row))?.class().is_none());
                }
            }
        }
    }
    print_row(&format!("{} | {title}", name_of(path)), &shares);
    Ok(())
}

/// Windows of independent normal readings, with the mean and sd of each channel of `like`.
fn white_noise(like: &Recordings, seed: u64) -> Recordings {
    let (values, channels) = (like.examples.concat(), like.schema.columns.len());
    let moments = |channel: usize| {
        let mean = like.schema.columns[channel].mean;
        let squares = values
            .iter()
            .skip(channel)
            .step_by(channels)
            .map(|value| (value - mean).powi(2));
        (
            mean,
            (squares.sum::<f64>() * channels as f64 / values.len() as f64).sqrt(),
        )
    };
    let moments: Vec<(f64, f64)> = (0..channels).map(moments).collect();
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(seed);
    let mut uniform = || (f64::from(generator.next_u32()) + 0.5) / 2_f64.powi(32);
    let mut reading = |(mean, sd): (f64, f64)| {
        mean + sd * (-2.0 * uniform().ln()).sqrt() * (TAU * uniform()).cos()
    };
    let example = |_| {
        moments
            .repeat(like.typical_rows())
            .into_iter()
            .map(&mut reading)
            .collect()
    };
    Recordings {
        examples: (0..50).map(example).collect(),
        labels: vec![0; 50],
        ..like.clone()
    }
}

fn measure_table(train_path: &Path, test_path: &Path) -> Result<()> {
    let options = ReadOptions::default();
    let data = host::fit::windows::read(train_path, &options)?;
    let description = data.describe(f32::KIND);
    let (train, test) = (
        data.rows::<f32>(&description)?,
        description.read(test_path, &options, Labels::Known)?,
    );
    let classes = description.schema.classes.len();
    let mut shares = [Share::default(); 4];
    for seed in 0..SEEDS {
        let plan = Plan::for_rows(train.inputs)
            .with_classes(classes as u16)
            .with_seed(seed);
        compare_orders(plan.with_examples(TABLE_STORE), &train, &test, &mut shares)?;
        for rare in (0..2).filter(|_| classes == 2) {
            compare_corrections(plan, &train, &test, rare, &mut shares[2..])?;
        }
    }
    print_row(&name_of(train_path), &shares);
    Ok(())
}

/// Balanced accuracy after 19 examples of one class for each of the `rare` one, all of them kept.
fn compare_corrections(
    plan: Plan,
    train: &Rows<f32>,
    test: &Rows<f32>,
    rare: u8,
    shares: &mut [Share],
) -> Result<()> {
    let few = (rows_of(train, 1 - rare).count() / 19).min(20);
    let rare_rows = rows_of(train, rare)
        .skip(plan.seed as usize * few)
        .take(few);
    let chosen: Vec<usize> = rows_of(train, 1 - rare)
        .take(19 * few)
        .chain(rare_rows)
        .collect();
    let mut learner = taught(
        plan.with_examples(chosen.len()),
        &train.select(&chosen),
        false,
    )?;

    // The same network, as a plain trainer, knows nothing of the classes' counts.
    let mut bytes = Vec::new();
    learner.save(&mut |piece| {
        bytes.extend_from_slice(piece);
        Ok(())
    })?;
    let mut source = bytes.as_slice();
    let mut reader = Reader::open(&mut source)?;
    let header = reader.header()?;
    let mut arena = vec![0; header.shape.arena_words::<f32>()];
    let mut plain = Trainer::new(header.shape, header.settings, &mut arena)?;
    plain.load(&mut reader)?;

    // Each class counts for the same, however many test rows it has.
    const WEIGHT: f64 = 10_000.0;
    let samples = test.samples()?;
    for class in 0..2 {
        let mut recalls = [Share::default(); 2];
        for row in rows_of(test, class) {
            recalls[0].add(plain.predict(test.row(row))?.class() == samples.label(row));
            recalls[1].add(learner.predict(test.row(row))?.best == samples.label(row));
        }
        for (share, Share(held, all)) in shares.iter_mut().zip(recalls) {
            share.0 += (WEIGHT * f64::from(held) / f64::from(all)).round() as u32;
            share.1 += WEIGHT as u32;
        }
    }
    Ok(())
}

fn name_of(path: &Path) -> String {
    path.file_prefix()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
