//! Our side of the comparison in `peers/`: full-batch steps with the paper's neuron.
//!
//! It reads a number of seconds from each line of standard input, takes steps for that long, and
//! answers with the time of each. So the peers can be timed in between, on a machine that drifts.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::Result;
use benches::{Problem, TEMPERATURE, paper_shape, trainer};
use clap::Parser;
use host::runtime::memory::Memory;
use host::runtime::threads::Threads;
use mfld::{Backend, Dataset, Settings, Shape, Trainer};
use serde_json::json;

#[derive(Parser)]
struct Args {
    inputs: usize,
    particles: usize,
    rows: usize,
    #[arg(long)]
    signs: bool,
    #[arg(long, default_value = "1")]
    threads: std::num::NonZeroUsize,
    /// Write the data, and the particles before and after one step, to this folder as raw f32
    #[arg(long)]
    record: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let problem = Problem::new(args.inputs, args.rows, (args.inputs as f32).sqrt().recip())?;
    if let Some(folder) = &args.record {
        fs::write(
            folder.join("inputs"),
            bytemuck::cast_slice(&problem.readings),
        )?;
        fs::write(folder.join("labels"), &problem.labels)?;
    }
    if args.signs {
        serve(&args, &problem.signs()?)
    } else {
        serve(&args, &problem.dense()?)
    }
}

fn serve(args: &Args, data: &impl Dataset<f32>) -> Result<()> {
    let shape = paper_shape(args.inputs, args.particles, args.rows);
    let mut memory = Memory::new::<f32>(&shape)?;
    if let Some(folder) = &args.record {
        record(folder, shape, data, &mut memory)?;
    }
    let settings = Settings::paper(TEMPERATURE);
    let mut trainer = trainer(shape, settings, Backend::best(), &mut memory)?;
    let mut threads = Threads::for_trainer(&trainer, Some(args.threads))?;
    let facts = json!({
        "backend": trainer.backend().name(),
        "arena_bytes": shape.arena_bytes::<f32>(),
        "eta": settings.step_size,
        "temperature": settings.temperature,
        "decay": settings.decay,
        "scale": settings.scale,
    });
    println!("{facts}");
    for line in io::stdin().lines() {
        let end = Instant::now() + Duration::try_from_secs_f64(line?.parse()?)?;
        let (mut times, mut start) = (Vec::new(), Instant::now());
        trainer.steps_on(data, &mut threads, |_| {
            times.push(start.elapsed().as_secs_f64());
            start = Instant::now();
            start < end
        })?;
        println!("{}", json!(times));
    }
    Ok(())
}

/// One step from the same start, with the noise and without.
fn record(
    folder: &Path,
    shape: Shape,
    data: &impl Dataset<f32>,
    memory: &mut Memory,
) -> Result<()> {
    let write = |name: &str, trainer: &Trainer<'_, f32>| {
        let width = shape.coordinates();
        let values: Vec<f32> = (0..shape.particles * width)
            .filter_map(|at| trainer.coordinate(at / width, at % width))
            .collect();
        fs::write(folder.join(name), bytemuck::cast_slice(&values))
    };
    for (name, noise) in [("after", true), ("after-without-noise", false)] {
        let mut settings = Settings::paper(TEMPERATURE);
        settings.noise = noise;
        let mut trainer = trainer(shape, settings, Backend::best(), memory)?;
        write("before", &trainer)?;
        trainer.step(data)?;
        write(name, &trainer)?;
    }
    Ok(())
}
