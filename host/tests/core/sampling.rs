use host::dataset::Rows;
use host::research::reference::{Network, Neuron, Rates};
use mfld::{Error, Number, NumberKind, Samples, Settings, Shape, StepSchedule, Trainer};

use crate::support::*;

const ROWS: usize = 60;
const SMOOTHING: f64 = 0.1;

/// Clouds in which every seventh label is wrong, so that rows of every ease occur.
fn table<N: Number>(classes: usize) -> Rows<N> {
    let mut rows = clouds::<N>(ROWS, 3, classes);
    for label in rows.labels.iter_mut().step_by(7) {
        *label = (*label + 1) % classes as u8;
    }
    rows
}

/// The move of a full batch in f64, and its loss. The gradient is linear in the targets, so that of a
/// smoothed label is a mixture of those of plain ones.
fn exact_step<N: Number>(
    trainer: &mut Trainer<'_, N>,
    rows: &Rows<N>,
    eta: f64,
) -> (Vec<f64>, f64) {
    let inputs = scaled_inputs(trainer, rows);
    let classes = trainer.shape().classes;
    let start = Network {
        neuron: Neuron::Weighted,
        classes,
        scale: trainer.settings().scale.into(),
        particles: particles(trainer),
    };
    let labels: Vec<usize> = rows.labels.iter().map(|&label| label.into()).collect();
    let parts = (0..classes).map(|class| (vec![class; ROWS], SMOOTHING / classes as f64));
    let mut total = vec![0.0; start.particles.concat().len()];
    for (labels, share) in parts.chain([(labels.clone(), 1.0 - SMOOTHING)]) {
        let mut moved = start.clone();
        moved.step(
            &inputs,
            &labels,
            Rates {
                eta,
                lambda: 0.0,
                lambda1: 0.0,
            },
            &start.particles,
        );
        for (sum, (after, before)) in total.iter_mut().zip(
            moved
                .particles
                .concat()
                .iter()
                .zip(start.particles.concat()),
        ) {
            *sum += share * (after - before);
        }
    }
    // A trainer counts no probability as less than 2⁻²⁴.
    let losses = inputs
        .iter()
        .zip(labels)
        .map(|(z, label)| -start.probabilities(z)[label].max(0.5_f64.powi(24)).ln());
    (total, losses.sum::<f64>() / ROWS as f64)
}

/// The distance of the mean move from the exact one, as a share of that.
fn bias<N: Number>(classes: usize, eta: f32) -> f64 {
    const TRIES: u32 = 6000;
    let (rows, clean) = (table::<N>(classes), clouds::<N>(ROWS, 3, classes));
    let shape = Shape::new(3, 20, classes).with_rows(ROWS - 10);
    let mut trainer = trainer::<N>(shape, Settings::for_rows(ROWS).with_steps(30));
    trainer.fit_scaler(&clean.samples().unwrap()).unwrap();
    finish(&mut trainer, &clean.samples().unwrap());
    let (saved, start) = (bytes(&trainer), particles(&trainer).concat());
    let (exact, exact_loss) = exact_step(&mut trainer, &rows, eta.into());

    let mut settings = Settings::for_rows(ROWS).with_steps(1);
    (settings.step_size, settings.temperature) = (eta, 0.0);
    (settings.smoothing, settings.schedule) = (SMOOTHING as f32, StepSchedule::Constant);
    let (mut errors, mut loss) = (exact.clone(), 0.0);
    for seed in 0..TRIES {
        load(&mut trainer, &saved).unwrap();
        trainer.restart(settings.with_seed(seed.into())).unwrap();
        // Levels that have nothing to do with the rows cost variance, and must cost nothing else.
        for (place, pair) in trainer.ease_mut().iter_mut().enumerate() {
            *pair = [0x01, 0x23, 0x40, 0xf2][place % 4];
        }
        loss +=
            f64::from(trainer.step(&rows.samples().unwrap()).unwrap().mean()) / f64::from(TRIES);
        for (error, (after, before)) in errors
            .iter_mut()
            .zip(particles(&trainer).concat().iter().zip(&start))
        {
            *error -= (after - before) / f64::from(TRIES);
        }
    }
    // An `i16` has no room for the tiny probabilities of the wrong labels.
    assert!(
        N::KIND == NumberKind::I16 || (loss / exact_loss - 1.0).abs() < 0.05,
        "{loss} is not {exact_loss}"
    );
    let norm = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
    norm(&errors) / norm(&exact)
}

#[test]
fn the_mean_of_a_residual_step_is_the_reference_step_on_all_rows() {
    for classes in [2, 4] {
        let (float, integer) = (bias::<f32>(classes, 1e-3), bias::<i16>(classes, 0.01));
        assert!(
            float < 0.04 && integer < 0.06,
            "{float} and {integer} with {classes} classes"
        );
    }
}

fn steps_on(rows: &Rows<f32>, classes: usize, settings: Settings) -> u32 {
    let mut trainer = trainer::<f32>(
        Shape::new(rows.inputs, 64, classes).with_rows(rows.count()),
        settings,
    );
    trainer.fit_scaler(&rows.samples().unwrap()).unwrap();
    finish(&mut trainer, &rows.samples().unwrap());
    trainer.steps_taken()
}

#[test]
fn a_run_lasts_for_as_long_as_it_improves() {
    let (easy, settings) = (clouds::<f32>(600, 8, 3), Settings::for_rows(600));
    assert_eq!(steps_on(&easy, 3, settings), 2 * settings.patience);
    assert_eq!(steps_on(&easy, 3, settings.with_steps(1500)), 1500);

    let mut next = uniform(2);
    let readings: Vec<f32> = (0..600 * 8).map(|_| next() as f32).collect();
    let parities = readings
        .chunks(8)
        .map(|row| u8::from(row[0] * row[1] * row[2] > 0.0));
    let hard = Rows {
        labels: parities.collect(),
        readings,
        inputs: 8,
    };
    assert!(steps_on(&hard, 2, settings) >= 4 * settings.patience);
}

#[test]
fn a_bad_label_in_any_piece_leaves_the_particles_alone() {
    let (readings, mut labels) = ([1.0; 40], [0; 40]);
    labels[17] = 2;
    let samples = Samples::new(&readings, &labels, 1).unwrap();
    let refusals = (0..20).filter(|&seed| {
        let mut trainer =
            trainer::<f32>(Shape::new(1, 4, 2), Settings::for_rows(40).with_seed(seed));
        trainer.disable_scaler();
        let before = bytes(&trainer);
        let is_refused = trainer.step(&samples).err() == Some(Error::Label);
        assert_eq!(bytes(&trainer) == before, is_refused);
        is_refused
    });
    assert!(refusals.count() > 10);
}

#[test]
fn the_defaults_are_sound_for_any_number_of_rows() {
    for rows in (0..usize::BITS - 1)
        .map(|power| 1 << power)
        .chain([0, 81_000])
    {
        assert_eq!(
            Settings::for_rows(rows).check::<i16>(),
            Ok(()),
            "{rows} rows"
        );
    }
}
