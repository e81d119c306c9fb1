//! Refusals, and the worst that can happen within the limits. Overflow checks are on in tests.

use mfld::{
    Error, MAX_READING, Neuron, Number, Quantity, Samples, Scaling, Settings, Shape, Trainer,
};

use crate::support::*;

#[test]
fn overflow_checks_are_on() {
    assert!(std::panic::catch_unwind(|| std::hint::black_box(i32::MAX) + 1).is_err());
}

#[test]
fn shapes_past_the_limits_are_refused() {
    let what = |shape: Shape| match shape.check::<i16>() {
        Err(Error::OutOfRange { what, .. }) => what,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        [0, 1025].map(|inputs| what(Shape::new(inputs, 1, 2))),
        [Quantity::Inputs; 2]
    );
    assert_eq!(
        [0, 16_385].map(|particles| what(Shape::new(1, particles, 2))),
        [Quantity::Particles; 2]
    );
    assert_eq!(
        [1, 257].map(|classes| what(Shape::new(1, 1, classes))),
        [Quantity::Classes; 2]
    );
    assert_eq!(
        [0, 257].map(|batch| what(Shape::new(1, 1, 2).with_batch(batch))),
        [Quantity::Batch; 2]
    );
    assert_eq!(
        Shape::new(1, 1, 3)
            .with_neuron(Neuron::Paper)
            .check::<f32>(),
        Err(Error::Unsupported)
    );
    assert_eq!(
        Shape::new(usize::MAX, usize::MAX, 2).arena_words::<f32>(),
        usize::MAX
    );

    let shape = Shape::new(3, 17, 3);
    let mut arena = vec![0; shape.arena_words::<f32>()];
    assert!(Trainer::<f32>::new(shape, Settings::for_rows(1), &mut arena[1..]).is_err());
    assert!(Trainer::<f32>::new(shape, Settings::for_rows(1), &mut arena).is_ok());
}

#[test]
fn unsound_settings_are_refused() {
    let fields: [fn(&mut Settings) -> &mut f32; 5] = [
        |s| &mut s.step_size,
        |s| &mut s.temperature,
        |s| &mut s.decay,
        |s| &mut s.scale,
        |s| &mut s.start_sd,
    ];
    for (field, value) in fields
        .into_iter()
        .flat_map(|field| [f32::NAN, f32::INFINITY, -1.0, 1e30].map(|value| (field, value)))
    {
        let mut settings = Settings::for_rows(100);
        *field(&mut settings) = value;
        assert!(
            matches!(settings.check::<f32>(), Err(Error::Setting(_))),
            "{settings:?}"
        );
    }
    let mut settings = Settings::paper(2.0);
    settings.decay = 2.0;
    assert_eq!(settings.check::<f32>(), Err(Error::Unstable));
    settings.decay = 1.999;
    assert_eq!(settings.check::<f32>(), Ok(()));
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut trainer = trainer::<f32>(Shape::new(1, 4, 2), Settings::for_rows(2).with_steps(1));
    let samples = |labels| Samples::new(&[0.0, 1.0], labels, 2 / labels.len()).unwrap();
    assert_eq!(
        trainer.step(&samples(&[0, 1])).unwrap_err(),
        Error::NoScaler
    );
    trainer.fit_scaler(&samples(&[0, 1])).unwrap();
    let before = bytes(&trainer);
    assert_eq!(trainer.step(&samples(&[0, 2])).unwrap_err(), Error::Label);
    assert_eq!(
        trainer
            .step(&Samples::new(&[], &[], 1).unwrap())
            .unwrap_err(),
        Error::NoSamples
    );
    assert!(matches!(
        trainer.step(&samples(&[0])),
        Err(Error::Mismatch {
            what: Quantity::Inputs,
            ..
        })
    ));
    assert_eq!(trainer.predict(&[f32::NAN]).unwrap_err(), Error::Reading);
    assert!(trainer.set_coordinate(0, 0, f32::INFINITY).is_err());
    assert!(
        trainer
            .rescale(|_, old| Scaling {
                gain: f32::NAN,
                ..old
            })
            .is_err()
    );
    assert!(bytes(&trainer) == before);
    trainer.step(&samples(&[0, 1])).unwrap();
    assert_eq!(
        trainer.step(&samples(&[0, 1])).unwrap_err(),
        Error::Finished
    );
}

/// Every input at its limit, every particle at one end, the largest settings, and a wrong label.
fn worst_case<N: Number>(shape: Shape, extreme: N, [weight, head]: [f32; 2], is_split: bool) {
    let mut settings = Settings::for_rows(1).with_steps(2);
    (
        settings.step_size,
        settings.scale,
        settings.temperature,
        settings.decay,
    ) = (256.0, N::MAX_SCALE, 1e4, 3.9e-7);
    let mut trainer = trainer::<N>(shape, settings);
    trainer.disable_scaler();
    for particle in 0..shape.particles {
        for index in 0..shape.coordinates() {
            let sign = if is_split && index > shape.inputs + 1 {
                -1.0
            } else {
                1.0
            };
            trainer
                .set_coordinate(
                    particle,
                    index,
                    if index <= shape.inputs {
                        weight
                    } else {
                        sign * head
                    },
                )
                .unwrap();
        }
    }
    let readings = vec![extreme; shape.inputs];
    finish(
        &mut trainer,
        &Samples::new(&readings, &[0], shape.inputs).unwrap(),
    );
    let total: f32 = (0..=255)
        .map(|class| trainer.predict(&readings).unwrap().probability(class))
        .take(shape.classes.min(2))
        .sum();
    assert!((0.0..=1.001).contains(&total));
    assert!(
        particles(&trainer)
            .concat()
            .iter()
            .all(|value| value.is_finite())
    );
}

#[test]
fn nothing_overflows_at_the_limits() {
    let shapes = [
        Shape::new(i16::MAX_INPUTS, 16, 2).with_batch(i16::MAX_BATCH),
        Shape::new(9, 16, 256).with_batch(i16::MAX_BATCH),
        Shape::new(9, 1, 3),
        Shape::new(1, i16::MAX_PARTICLES, 3),
        Shape::new(1, i16::MAX_PARTICLES, 2).with_neuron(Neuron::Paper),
    ];
    // Weights of zero leave tanh's slope at 1, which is the worst for the backward product.
    let particles = [
        [-16.0, -16.0],
        [16.0, -16.0],
        [16.0, 16.0],
        [0.0, -16.0],
        [0.0, 16.0],
        [16.0, 0.0],
    ];
    for (shape, particle) in shapes
        .into_iter()
        .flat_map(|shape| particles.map(|particle| (shape, particle)))
    {
        for (extreme, is_split) in [(i16::MIN, true), (i16::MAX, false)] {
            worst_case(shape, extreme, particle, is_split);
        }
        worst_case(shape, MAX_READING, particle.map(|value| value * 5e18), true);
    }
}

#[test]
fn integer_limits_that_could_overflow_together_are_refused() {
    let mut trainer = trainer::<i16>(Shape::new(100, 1, 2), Settings::for_rows(1));
    assert!(
        trainer
            .rescale(|_, old| Scaling { limit: 2.6, ..old })
            .is_err()
    );
    assert!(
        trainer
            .rescale(|_, old| Scaling { limit: 2.5, ..old })
            .is_ok()
    );
}
