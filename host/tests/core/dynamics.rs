use host::research::reference::{self, Network, Rates};
use host::runtime::threads::Threads;
use mfld::{Backend, Neuron, Number, Samples, Sampling, Settings, Shape, StepSchedule};

use crate::support::*;

const ROWS: usize = 70;

fn cases() -> Vec<(Shape, Settings)> {
    let mut minibatch = Settings::uniform(ROWS).with_steps(120).with_seed(5);
    // The default step is at the edge of stability, where any two roundings soon part ways.
    minibatch.step_size = 0.08;
    let mut annealed = Settings::paper(0.02).with_steps(60);
    (annealed.rounds, annealed.step_size) = (3, 0.1);
    let mut full = minibatch;
    (full.full_batch, full.scale) = (true, 8.0);
    vec![
        (
            Shape::new(5, 9, 2)
                .with_neuron(Neuron::Paper)
                .with_batch(ROWS),
            annealed,
        ),
        (Shape::new(12, 40, 2).with_neuron(Neuron::Paper), minibatch),
        (Shape::new(1, 1, 2).with_batch(ROWS + 3), full),
        (Shape::new(17, 33, 2).with_batch(7), minibatch),
        (Shape::new(8, 21, 5).with_batch(ROWS), full),
        (Shape::new(3, 48, 32), minibatch),
    ]
}

/// Those, and some with residual sampling, of which one stops early.
fn all_cases() -> Vec<(Shape, Settings)> {
    let (shape, settings) = (Shape::new(6, 40, 3), Settings::for_rows(ROWS));
    let mut all = cases();
    all.push((shape.with_rows(ROWS), settings));
    all.push((shape.with_rows(9).with_batch(21), settings.with_steps(75)));
    all
}

/// The largest difference in any coordinate, loss or probability over a whole schedule.
fn drift<N: Number>(backend: Backend<N>, shape: Shape, settings: Settings) -> f64 {
    let rows = clouds::<N>(ROWS, shape.inputs, shape.classes);
    let samples = rows.samples().unwrap();
    let mut trainer = trainer_on(backend, shape, settings);
    trainer.fit_scaler(&samples).unwrap();
    let inputs = scaled_inputs(&mut trainer, &rows);
    let neuron = if shape.neuron == Neuron::Paper {
        reference::Neuron::Paper
    } else {
        reference::Neuron::Weighted
    };
    let mut network = Network {
        neuron,
        classes: shape.classes,
        scale: settings.scale.into(),
        particles: particles(&trainer),
    };

    let mut differences = Vec::new();
    for step in 0..settings.steps {
        let key = StepKey::new(settings.seed, step);
        let batch = if settings.full_batch {
            (0..ROWS).collect()
        } else {
            key.batch(shape.batch, ROWS)
        };
        let z: Vec<_> = batch.iter().map(|&row| inputs[row].clone()).collect();
        let labels: Vec<_> = batch
            .iter()
            .map(|&row| usize::from(rows.labels[row]))
            .collect();
        let noise = |particle| {
            let stream = &mut key.stream(particle);
            let head = normals(stream, shape.outputs());
            let all = normals(stream, shape.inputs + 1).into_iter().chain(head);
            all.map(|normal| if settings.noise { normal } else { 0.0 })
                .collect()
        };
        let progress = f64::from(step) / f64::from(settings.steps);
        let rates = Rates {
            eta: f64::from(settings.step_size)
                * if settings.schedule == StepSchedule::Linear {
                    1.0 - progress
                } else {
                    1.0
                },
            lambda: f64::from(settings.temperature)
                / (progress * f64::from(settings.rounds)).floor().exp2(),
            lambda1: settings.decay.into(),
        };
        differences
            .push(f64::from(trainer.step(&samples).unwrap().mean()) - network.loss(&z, &labels));
        network.step(
            &z,
            &labels,
            rates,
            &(0..shape.particles).map(noise).collect::<Vec<_>>(),
        );
    }
    differences.extend(
        particles(&trainer)
            .concat()
            .iter()
            .zip(network.particles.concat())
            .map(|(a, b)| a - b),
    );
    for (row, z) in inputs.iter().enumerate() {
        let prediction = trainer.predict(rows.row(row)).unwrap();
        differences.extend(
            network
                .probabilities(z)
                .iter()
                .zip(0..)
                .map(|(p, class)| f64::from(prediction.probability(class)) - p),
        );
    }
    differences
        .into_iter()
        .map(f64::abs)
        .max_by(f64::total_cmp)
        .unwrap()
}

#[test]
fn each_back_end_follows_the_reference_with_the_same_noise() {
    for backend in Backend::<f32>::available() {
        for (shape, settings) in cases() {
            let drift = drift(backend, shape, settings);
            assert!(drift < 2e-4, "{backend:?} drifts by {drift} on {shape:?}");
        }
    }
}

#[test]
fn integers_follow_the_reference_without_noise() {
    for (shape, mut settings) in cases() {
        (settings.noise, settings.steps) = (false, 6);
        let drift = drift(Backend::<i16>::best(), shape, settings);
        assert!(drift < 0.03, "drifts by {drift} on {shape:?}");
    }
}

/// Constant columns scale to zero, so their weights feel only decay, noise and rounding.
fn stationary_variance<N: Number>(
    backend: Backend<N>,
    sampling: Sampling,
    temperature: f32,
    decay: f32,
) -> f64 {
    let mut settings = Settings::uniform(1);
    settings.sampling = sampling;
    (settings.temperature, settings.decay, settings.schedule) =
        (temperature, decay, StepSchedule::Constant);
    let relaxation = (1.0 / (settings.step_size * temperature * decay)).ceil() as u32;
    settings.steps = 8 * relaxation;
    let readings = [N::default(); 64];
    let samples = Samples::new(&readings, &[0], 64).unwrap();
    let mut trainer = trainer_on(backend, Shape::new(64, 256, 2).with_batch(1), settings);
    trainer.fit_scaler(&samples).unwrap();
    let mut squares = Vec::new();
    while !trainer.is_finished() {
        trainer.step(&samples).unwrap();
        if trainer.steps_taken() >= 3 * relaxation
            && trainer.steps_taken().is_multiple_of(relaxation)
        {
            squares.extend(
                particles(&trainer)
                    .iter()
                    .flat_map(|particle| &particle[..64])
                    .map(|w| w * w),
            );
        }
    }
    squares.iter().sum::<f64>() / squares.len() as f64
}

#[test]
fn with_no_data_the_variance_settles_where_the_theory_says() {
    // In the first case the discretisation adds a third. The second is near the defaults.
    // Residual sampling saves up the noise of 1, 4 and 8 steps, which must change nothing.
    let cases = [
        (Sampling::Uniform, 0.5, 2.0),
        (Sampling::Uniform, 1e-3, 20.0),
        (Sampling::Residual, 0.5, 2.0),
        (Sampling::Residual, 0.03, 2.0),
        (Sampling::Residual, 1e-3, 20.0),
    ];
    for (sampling, temperature, decay) in cases {
        let expected =
            1.0 / (2.0 * f64::from(decay) * (1.0 - 0.25 * f64::from(temperature * decay)));
        let floats = Backend::<f32>::available()
            .map(|backend| stationary_variance(backend, sampling, temperature, decay));
        for found in floats.chain([stationary_variance(
            Backend::<i16>::best(),
            sampling,
            temperature,
            decay,
        )]) {
            assert!(
                (found / expected - 1.0).abs() < 0.02,
                "{found} is not {expected}"
            );
        }
    }
}

fn resuming_is_exact<N: Number>(backend: Backend<N>) {
    for (shape, settings) in all_cases() {
        let rows = clouds::<N>(ROWS, shape.inputs, shape.classes);
        let samples = rows.samples().unwrap();
        let mut unbroken = trainer_on(backend, shape, settings);
        unbroken.fit_scaler(&samples).unwrap();
        let mut saved = bytes(&unbroken);
        unbroken
            .steps_on(&samples, &mut mfld::strip::Serial, |_| true)
            .unwrap();

        for steps in [1, 30, 29, unbroken.steps_taken() - 60] {
            let mut resumed = trainer_on(backend, shape, Settings::for_rows(3).with_seed(99));
            load(&mut resumed, &saved).unwrap();
            for _ in 0..steps {
                resumed.step(&samples).unwrap();
                resumed.predict(rows.row(0)).unwrap();
            }
            saved = bytes(&resumed);
        }
        assert!(saved == bytes(&unbroken), "{backend:?} on {shape:?}");
    }
}

#[test]
fn stopping_saving_and_resuming_equals_an_unbroken_run() {
    Backend::<f32>::available().for_each(resuming_is_exact);
    resuming_is_exact(Backend::<i16>::best());
}

fn threads_change_nothing<N: Number>() {
    for (shape, settings) in all_cases() {
        let rows = clouds::<N>(ROWS, shape.inputs, shape.classes);
        let samples = rows.samples().unwrap();
        let [one, others @ ..] = [1, 2, 3].map(|count| {
            let (mut trainer, mut threads) =
                (trainer(shape, settings), Threads::exactly(count).unwrap());
            assert_eq!(threads.count(), count);
            trainer.fit_scaler(&samples).unwrap();
            for _ in 0..10 {
                trainer.step_on(&samples, &mut threads).unwrap();
            }
            bytes(&trainer)
        });
        assert!(others.iter().all(|other| *other == one), "{shape:?}");
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    threads_change_nothing::<f32>();
    threads_change_nothing::<i16>();
}

#[test]
fn a_new_schedule_keeps_the_particles_and_draws_other_noise() {
    let (shape, settings) = cases()[3];
    let rows = clouds::<f32>(ROWS, shape.inputs, 2);
    let samples = rows.samples().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| trainer(shape, settings));
    second.restart(settings).unwrap();
    assert_eq!(particles(&first), particles(&second));
    for trainer in [&mut first, &mut second] {
        trainer.fit_scaler(&samples).unwrap();
        trainer.step(&samples).unwrap();
    }
    assert_ne!(particles(&first), particles(&second));
}

fn allocations<N: Number>() -> u64 {
    let shape = Shape::new(6, 20, 3);
    let (rows, mut arena) = (clouds::<N>(ROWS, 6, 3), vec![0; shape.arena_words::<N>()]);
    let mut file = Vec::with_capacity(4096);
    let counts = allocation_counter::measure(|| {
        let samples = rows.samples().unwrap();
        let mut trainer =
            mfld::Trainer::new(shape, Settings::for_rows(ROWS).with_steps(50), &mut arena).unwrap();
        trainer.fit_scaler(&samples).unwrap();
        finish(&mut trainer, &samples);
        let mut sink = |piece: &[u8]| {
            file.extend_from_slice(piece);
            Ok(())
        };
        trainer.save(&mut sink).unwrap();
        load(&mut trainer, &file).unwrap();
        assert!(trainer.count_correct(&samples).unwrap() > ROWS / 2);
    });
    counts.count_total
}

#[test]
fn training_allocates_nothing() {
    assert_eq!(
        allocation_counter::measure(|| drop(std::hint::black_box(vec![1]))).count_total,
        1
    );
    assert_eq!((allocations::<f32>(), allocations::<i16>()), (0, 0));
}
