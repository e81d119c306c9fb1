use host::research::reference::{Network, Neuron, Rates};
use mfld::field::{FieldError, Gauge, GaugePlan, Learner, Plan};
use mfld::model::Reader;
use mfld::{Backend, Error, Number, Output, Quantity, Settings, Shape, StepSchedule, ValueSamples};

use crate::support::*;

const ROWS: usize = 40;

/// The largest difference from the reference in any loss, coordinate or standardised estimate.
fn drift<N: Number>(backend: Backend<N>, count: usize, steps: u32, noise: bool) -> f64 {
    let (rows, mut next) = (clouds::<N>(ROWS, 5, 3), uniform(2));
    // Cubes have tails, whose errors are clipped.
    let values: Vec<f32> = (0..ROWS * count)
        .map(|_| (70.0 + 9.0 * next().powi(3)) as f32)
        .collect();
    let own = |output: usize| values[output..].iter().step_by(count).copied();
    let outputs: Vec<Output> = (0..count).map(own).map(Output::fit).collect();
    let samples = ValueSamples::new(&rows.readings, &values, 5, &outputs).unwrap();
    let shape = Shape::regressor(5, 21, count as u16).with_batch(7);
    let mut settings = Settings::for_values(ROWS).with_steps(steps);
    (settings.schedule, settings.step_size, settings.noise) = (StepSchedule::Constant, 0.02, noise);
    let mut trainer = trainer_on(backend, shape, settings);
    trainer.fit_scaler(&samples).unwrap();

    let inputs = scaled_inputs(&mut trainer, &rows);
    let standard =
        |value: f32, output: &Output| f64::from(value - output.center) / f64::from(output.spread);
    let targets = |row: &usize| {
        values[row * count..]
            .iter()
            .zip(&outputs)
            .map(|(&value, own)| standard(value, own))
            .collect()
    };
    let mut network = Network {
        neuron: Neuron::Weighted,
        classes: count,
        scale: settings.scale.into(),
        particles: particles(&trainer),
    };
    let rates = Rates {
        eta: settings.step_size.into(),
        lambda: settings.temperature.into(),
        lambda1: settings.decay.into(),
    };
    let mut differences = Vec::new();
    for step in 0..steps {
        let key = StepKey::new(settings.seed, step);
        let batch = key.batch(shape.batch, ROWS);
        let z: Vec<_> = batch.iter().map(|&row| inputs[row].clone()).collect();
        let y: Vec<Vec<f64>> = batch.iter().map(targets).collect();
        let draws = |particle| {
            let stream = &mut key.stream(particle);
            let head = normals(stream, count);
            let all = normals(stream, shape.inputs + 1).into_iter().chain(head);
            all.map(|normal| normal * f64::from(noise)).collect()
        };
        differences
            .push(f64::from(trainer.step(&samples).unwrap().mean()) - network.huber_loss(&z, &y));
        network.regress(
            &z,
            &y,
            rates,
            &(0..shape.particles).map(draws).collect::<Vec<_>>(),
        );
    }
    let ours = particles(&trainer).concat();
    differences.extend(
        ours.iter()
            .zip(network.particles.concat())
            .map(|(a, b)| a - b),
    );
    let (model, mut scratch) = (
        trainer.model().unwrap().with_outputs(&outputs).unwrap(),
        [N::ZERO; 16],
    );
    let estimates = model.estimate_readings(rows.row(0), &mut scratch).unwrap();
    for ((estimate, output), score) in estimates
        .iter()
        .zip(&outputs)
        .zip(network.scores(&inputs[0]))
    {
        differences.push(standard(estimate.value, output) - score);
    }
    differences.into_iter().map(f64::abs).fold(0.0, f64::max)
}

#[test]
fn steps_follow_the_reference() {
    for outputs in [1, 5] {
        for backend in Backend::<f32>::available() {
            let drift = drift(backend, outputs, 60, true);
            assert!(drift < 1e-3, "{backend:?}, {outputs}: {drift}");
        }
        let drift = drift::<i16>(Backend::best(), outputs, 10, false);
        assert!(drift < 0.02, "i16, {outputs}: {drift}");
    }
}

#[test]
fn classes_and_quantities_do_not_mix() {
    const OTHER: Error = Error::Differs(Quantity::Task);
    let rows = clouds::<f32>(4, 2, 2);
    let (classes, outputs) = (rows.samples().unwrap(), [Output::PLAIN; 2]);
    let values = ValueSamples::new(&rows.readings, &[0.0; 8], 2, &outputs).unwrap();
    let mut classifier = trainer::<f32>(Shape::new(2, 16, 2), Settings::for_rows(4));
    let mut regressor = trainer::<f32>(Shape::regressor(2, 16, 2), Settings::for_rows(4));
    classifier.fit_scaler(&classes).unwrap();
    regressor.fit_scaler(&values).unwrap();
    assert_eq!(classifier.step(&values).err(), Some(OTHER));
    assert_eq!(regressor.step(&classes).err(), Some(OTHER));
    assert_eq!(regressor.predict(&[0.0; 2]).err(), Some(OTHER));
    assert_eq!(regressor.count_correct(&classes).err(), Some(OTHER));
    let mut scratch = [0.0; 8];
    assert_eq!(
        classifier
            .model()
            .unwrap()
            .estimate_readings(&[0.0; 2], &mut scratch)
            .err(),
        Some(OTHER)
    );

    let file = bytes(&regressor);
    let plan = Plan::for_rows(2).with_particles(16);
    let mut memory = vec![0; plan.words::<f32>()];
    let loaded = Learner::<f32>::new(plan, &mut memory)
        .unwrap()
        .load(&mut Reader::open(&mut &file[..]).unwrap());
    assert_eq!(loaded, Err(OTHER.into()));
    assert_eq!(
        take_over(&mut gauge::<f32>(), &bytes(&classifier)),
        Err(OTHER.into())
    );
}

const PLAN: GaugePlan = Plan::for_rows(2)
    .with_particles(32)
    .with_examples(24)
    .estimating(1);

fn gauge<N: Number>() -> Gauge<'static, N> {
    Gauge::new(PLAN, vec![0; PLAN.words::<N>()].leak()).unwrap()
}

fn saved<N: Number>(gauge: &Gauge<'_, N>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut sink = |piece: &[u8]| {
        bytes.extend_from_slice(piece);
        Ok(())
    };
    gauge.save(&mut sink).unwrap();
    assert!(bytes.len() <= gauge.plan().model_bytes::<N>());
    bytes
}

fn take_over<N: Number>(gauge: &mut Gauge<'_, N>, mut bytes: &[u8]) -> Result<(), FieldError> {
    gauge.load(&mut Reader::open(&mut bytes)?)
}

/// A curved sensor that also feels the temperature, and its true value, whose deviation is about 30.
fn reference<N: Number>(next: &mut impl FnMut() -> f64) -> ([N; 2], f32) {
    let (level, warmth) = (next(), next());
    let counts = [
        2000.0 + 900.0 * level + 150.0 * level * level + 100.0 * warmth,
        500.0 * warmth,
    ];
    (
        counts.map(|count| N::from_f32(count as f32, 0)),
        (100.0 + 50.0 * level + next()) as f32,
    )
}

fn check_blank_gauge<N: Number>() {
    let (mut whole, mut broken, mut next) = (gauge::<N>(), gauge::<N>(), uniform(3));
    assert_eq!(
        whole.estimate(&[N::ZERO; 2]).err(),
        Some(FieldError::Untrained)
    );
    for place in 0..30 {
        let (readings, value) = reference::<N>(&mut next);
        // These fall out of the store.
        whole
            .teach(&readings, &[if place < 6 { -500.0 } else { value }])
            .unwrap();
    }
    take_over(&mut broken, &saved(&whole)).unwrap();
    let calls = whole.work_left();
    for left in (0..calls).rev() {
        assert_eq!(whole.work(), Ok(left));
    }
    for call in 1.. {
        if broken.work() == Ok(0) {
            break;
        }
        if [1, 3, calls / 2, calls - 1].contains(&call) {
            let bytes = saved(&broken);
            broken = gauge();
            take_over(&mut broken, &bytes).unwrap();
        }
    }
    for (readings, _) in (0..20).map(|_| reference::<N>(&mut next)) {
        let estimate = whole.estimate(&readings).unwrap().get(0);
        assert_eq!(broken.estimate(&readings).unwrap().get(0), estimate);
    }
    assert!(whole.outputs()[0].center > 80.0);
    assert!(
        whole
            .estimate(&[N::from_f32(-9000.0, 0); 2])
            .unwrap()
            .strangeness()
            > 1.0
    );
    whole.forget();
    assert_eq!(
        whole.estimate(&[N::ZERO; 2]).err(),
        Some(FieldError::Untrained)
    );
}

#[test]
fn a_blank_gauge_learns_from_its_references_through_any_restart() {
    check_blank_gauge::<f32>();
    check_blank_gauge::<i16>();
}

/// Over many gauges, since six held-out errors set each one's interval.
fn check_blank_accuracy<N: Number>() {
    let (mut squares, mut coverage, mut margin) = (0.0, 0.0, 0.0);
    for seed in 0..20 {
        let (mut gauge, mut next) = (gauge::<N>(), uniform(seed));
        for (readings, value) in (0..24).map(|_| reference::<N>(&mut next)) {
            gauge.teach(&readings, &[value]).unwrap();
        }
        while gauge.work().unwrap() > 0 {}
        margin += gauge.outputs()[0].margin / 20.0;
        for (readings, truth) in (0..100).map(|_| reference::<N>(&mut next)) {
            let estimate = gauge.estimate(&readings).unwrap().get(0).unwrap();
            squares += (estimate.value - truth).powi(2) / 2000.0;
            coverage += f32::from((estimate.low..=estimate.high).contains(&truth)) / 2000.0;
        }
    }
    let rmse = squares.sqrt();
    println!("RMSE {rmse}, coverage {coverage}, margin {margin}");
    assert!(rmse < 2.5 && margin < 5.0 && (0.85..0.95).contains(&coverage));
}

#[test]
fn a_blank_gauge_is_accurate_and_its_intervals_hold() {
    check_blank_accuracy::<f32>();
    check_blank_accuracy::<i16>();
}

fn check_few_references<N: Number>() {
    for count in 2..=6 {
        let plan = Plan::for_rows(1).with_particles(32).estimating(1);
        let mut memory = vec![0; plan.words::<N>()];
        let mut gauge = Gauge::<N>::new(plan, &mut memory).unwrap();
        let reading = |percent: f32| [N::from_f32(300.0 + 6.0 * percent, 0)];
        for percent in (0..count).map(|place| 100.0 * place as f32 / (count - 1) as f32) {
            gauge.teach(&reading(percent), &[percent]).unwrap();
        }
        while gauge.work().unwrap() > 0 {}
        for percent in (0..=20).map(|place| 5.0 * place as f32) {
            let estimate = gauge.estimate(&reading(percent)).unwrap().get(0).unwrap();
            let error = (estimate.value - percent).abs();
            assert!(error < 3.0, "{count} references: {error} at {percent}");
        }
    }
}

#[test]
fn a_few_references_on_a_line_give_that_line() {
    check_few_references::<f32>();
    check_few_references::<i16>();
}

#[test]
fn references_correct_a_factory_model_and_can_be_forgotten() {
    let (mut next, mut gauge) = (uniform(4), gauge::<f32>());
    let (readings, values): (Vec<_>, Vec<_>) =
        (0..100).map(|_| reference::<f32>(&mut next)).unzip();
    let mut outputs = [Output::fit(values.iter().copied())];
    outputs[0].margin = 1.5;
    let samples = ValueSamples::new(readings.as_flattened(), &values, 2, &outputs).unwrap();
    let mut factory = trainer(Shape::regressor(2, 32, 1), Settings::for_values(100));
    factory.fit_scaler(&samples).unwrap();
    finish(&mut factory, &samples);
    let mut file = Vec::new();
    let mut sink = |piece: &[u8]| {
        file.extend_from_slice(piece);
        Ok(())
    };
    let mut writer = mfld::model::Writer::new::<f32>(&mut sink).unwrap();
    factory.write(&mut writer).unwrap();
    writer.outputs(&outputs);
    writer.finish().unwrap();
    take_over(&mut gauge, &file).unwrap();

    let aged = |value: f32| 1.2 * value - 7.0;
    let worst = |gauge: &mut Gauge<'_, f32>| {
        while gauge.work().unwrap() > 0 {}
        let error = |(row, &value): (&[f32; 2], &f32)| {
            gauge.estimate(row).unwrap().get(0).unwrap().value - aged(value)
        };
        readings
            .iter()
            .zip(&values)
            .map(error)
            .map(f32::abs)
            .fold(0.0, f32::max)
    };
    let at_first = worst(&mut gauge);
    gauge.teach(&readings[0], &[aged(values[0])]).unwrap();
    assert!(worst(&mut gauge) < at_first && gauge.outputs()[0].spread == outputs[0].spread);
    (1..5).for_each(|row| gauge.teach(&readings[row], &[aged(values[row])]).unwrap());
    assert_eq!(
        gauge.teach(&readings[0], &[f32::NAN]),
        Err(Error::Reading.into())
    );

    let mut restarted = self::gauge();
    take_over(&mut restarted, &saved(&gauge)).unwrap();
    let at_last = worst(&mut restarted);
    assert!(at_first > 20.0 && at_last < 5.0, "{at_first}, {at_last}");
    restarted.forget();
    assert_eq!(restarted.outputs(), outputs);
}
