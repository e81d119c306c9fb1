//! Whole steps through the public API, on each back end.

use benches::{Problem, TEMPERATURE, paper_shape, trainer};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use host::runtime::memory::Memory;
use mfld::{Backend, Dataset, Number, Settings, Shape};

const ROWS: usize = 1000;

fn steps<N: Number>(
    criterion: &mut Criterion,
    name: &str,
    shape: Shape,
    settings: Settings,
    data: &impl Dataset<N>,
) {
    let mut group = criterion.benchmark_group(format!("step/{name}"));
    group
        .throughput(Throughput::Elements(shape.batch as u64))
        .sample_size(20);
    for backend in Backend::<N>::available() {
        let mut memory = Memory::new::<N>(&shape).unwrap();
        let mut trainer = trainer(shape, settings, backend, &mut memory).unwrap();
        group.bench_function(backend.name(), |bencher| {
            bencher.iter(|| trainer.step(data).unwrap())
        });
    }
}

/// The defaults for a table, in the boards' benchmark shape and in the pen digits'.
fn minibatch(criterion: &mut Criterion) {
    for (inputs, classes) in [(32, 2), (16, 10)] {
        let (shape, settings) = (
            Shape::new(inputs, Shape::DEFAULT_PARTICLES, classes),
            Settings::uniform(ROWS),
        );
        let name = |number: &str| format!("{number}/{inputs}-inputs-{classes}-classes");
        steps(
            criterion,
            &name("f32"),
            shape,
            settings,
            &Problem::new(inputs, ROWS, 0.25).unwrap().dense().unwrap(),
        );
        steps(
            criterion,
            &name("i16"),
            shape,
            settings,
            &Problem::new(inputs, ROWS, 1_i16).unwrap().dense().unwrap(),
        );
    }
}

fn full_batch(criterion: &mut Criterion) {
    for (inputs, particles, rows) in [(32, 64, 128), (64, 256, 512), (300, 2000, 1000)] {
        let (shape, settings) = (
            paper_shape(inputs, particles, rows),
            Settings::paper(TEMPERATURE),
        );
        let problem = Problem::new(inputs, rows, (inputs as f32).sqrt().recip()).unwrap();
        let name = |storage: &str| format!("{storage}/{inputs}x{particles}x{rows}");
        steps(
            criterion,
            &name("dense"),
            shape,
            settings,
            &problem.dense().unwrap(),
        );
        steps(
            criterion,
            &name("signs"),
            shape,
            settings,
            &problem.signs().unwrap(),
        );
    }
}

criterion_group!(groups, minibatch, full_batch);
criterion_main!(groups);
