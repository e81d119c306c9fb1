//! Quantities from a few references, from many, and from a stream.

use mfld::field::{Gauge, Plan};
use mfld::{Estimate, Number};

use crate::few::Noise;
use crate::folder::Folder;
use crate::support::{learner_of, load, saved, train};

fn gauge<N: Number>(inputs: usize, references: usize) -> Gauge<'static, N> {
    learner_of(
        Plan::for_rows(inputs)
            .with_examples(references)
            .estimating(1),
    )
}

fn readings<N: Number>(counts: &[f32]) -> Vec<N> {
    counts
        .iter()
        .map(|&count| N::from_f32(count.round(), 0))
        .collect()
}

fn estimate<N: Number>(gauge: &mut Gauge<'_, N>, counts: &[f32]) -> Estimate {
    gauge.estimate(&readings(counts)).unwrap().get(0).unwrap()
}

/// Three inputs, and a curved function of the first two.
fn curved(noise: &mut Noise) -> ([f32; 3], f32) {
    let counts = [0; 3].map(|_| (500.0 * noise.next()).round());
    (
        counts,
        (counts[0] / 500.0).tanh() * 8.0 + counts[1] / 250.0 + 0.2 * noise.next(),
    )
}

/// The RMSE on new rows of a `truth`, and the share of them that lie in their intervals.
fn judged<N: Number>(
    gauge: &mut Gauge<'_, N>,
    truth: impl Fn(&mut Noise) -> ([f32; 3], f32),
) -> (f32, f32) {
    let (mut noise, mut squares, mut held) = (Noise::new(50), 0.0, 0.0);
    for (counts, value) in (0..500).map(|_| truth(&mut noise)) {
        let found = estimate(gauge, &counts);
        squares += (found.value - value).powi(2) / 500.0;
        held += f32::from((found.low..=found.high).contains(&value)) / 500.0;
    }
    (squares.sqrt(), held)
}

fn two_references<N: Number>() {
    let mut gauge = gauge::<N>(1, 8);
    for count in [0.0, 100.0] {
        gauge
            .teach(&readings(&[count]), &[2.0 * count + 1.0])
            .unwrap();
        train(&mut gauge);
        let own = estimate(&mut gauge, &[count]);
        assert!(
            own.low < own.high && (own.value - 2.0 * count - 1.0).abs() < 0.1,
            "{own:?}"
        );
    }
    let [near, far] = [25.0, 130.0].map(|count| estimate(&mut gauge, &[count]));
    assert!(
        (near.value - 51.0).abs() < 0.1 && (far.value - 261.0).abs() < 0.3,
        "{near:?} {far:?}"
    );
    assert!(far.high - far.value > near.high - near.value);
}

#[test]
fn two_references_give_the_line_through_them() {
    two_references::<f32>();
    two_references::<i16>();
}

#[test]
fn two_weights_that_are_measured_often_give_a_line() {
    let (mut gauge, mut noise) = (gauge::<i16>(1, 32), Noise::new(3));
    for grams in [0.0, 500.0].repeat(6) {
        gauge
            .teach(&readings(&[20.0 * grams + 5.0 * noise.next()]), &[grams])
            .unwrap();
    }
    train(&mut gauge);
    let found = estimate(&mut gauge, &[2500.0]).value;
    assert!((found - 125.0).abs() < 1.0, "{found}");
}

fn answers_throughout<N: Number>(references: usize, most_error: f32) {
    let (mut gauge, mut noise) = (gauge::<N>(3, references), Noise::new(1));
    for (counts, value) in (0..references).map(|_| curved(&mut noise)) {
        gauge.teach(&readings(&counts), &[value]).unwrap();
    }
    while gauge.work().unwrap() > 0 {
        assert!((estimate(&mut gauge, &[250.0, 0.0, 0.0]).value - 3.7).abs() < 2.0);
    }
    let (error, held) = judged(&mut gauge, curved);
    assert!(error < most_error && held > 0.8, "{error}, {held}");
}

#[test]
fn a_gauge_answers_between_any_two_pieces_and_learns_a_curve() {
    // The best line is off by 1.3.
    for (references, most_error) in [(32, 0.6), (200, 0.3)] {
        answers_throughout::<f32>(references, most_error);
        answers_throughout::<i16>(references, most_error);
    }
}

#[test]
fn a_stream_that_needs_large_heads_stays_learned() {
    let truth = |noise: &mut Noise| {
        let (level, small) = (4000.0 * noise.next(), 200.0 * noise.next());
        (
            [level, 8000.0 * (level / 8000.0).tanh() + small, level / 2.0].map(f32::round),
            small,
        )
    };
    let (mut gauge, mut noise) = (gauge::<f32>(3, 64), Noise::new(4));
    for (counts, value) in (0..2000).map(|_| truth(&mut noise)) {
        gauge.teach(&counts, &[value]).unwrap();
        (0..4).for_each(|_| _ = gauge.work().unwrap());
    }
    // The values vary by 200.
    let (error, _) = judged(&mut gauge, truth);
    assert!(error < 50.0, "{error}");
}

fn follows_a_stream<N: Number>(rows: usize) {
    let (mut gauge, mut noise) = (gauge::<N>(3, 32), Noise::new(2));
    let flipped = |noise: &mut Noise| {
        let (counts, value) = curved(noise);
        (counts, 20.0 - value)
    };
    for truth in [curved, flipped] {
        for (counts, value) in (0..rows).map(|_| truth(&mut noise)) {
            gauge.teach(&readings(&counts), &[value]).unwrap();
            gauge.work().unwrap();
        }
        let (error, held) = judged(&mut gauge, truth);
        // The best line is off by 1.3. Each row moves the model, so both figures wander.
        assert!(
            error < 0.6 && (0.75..0.98).contains(&held),
            "{error}, {held}"
        );
    }
    let mut restarted = self::gauge::<N>(3, 32);
    load(&mut restarted, &saved(&gauge)).unwrap();
    let (counts, value) = flipped(&mut noise);
    for own in [&mut gauge, &mut restarted] {
        own.teach(&readings(&counts), &[value]).unwrap();
        train(own);
    }
    assert!(saved(&restarted) == saved(&gauge));
}

#[test]
fn one_call_of_work_a_row_follows_a_stream_through_a_change() {
    follows_a_stream::<f32>(1500);
    follows_a_stream::<i16>(1500);
}

#[test]
#[ignore = "takes a million rows"]
fn a_million_rows_lose_nothing() {
    follows_a_stream::<i16>(500_000);
}

fn write(folder: &Folder, name: &str, count: usize, mut row: impl FnMut() -> [f32; 3]) {
    let rows = (0..count).map(|_| row().map(|cell| cell.to_string()).join(",") + "\n");
    folder.write(
        name,
        format!("volts,heat,value\n{}", String::from_iter(rows)),
    );
}

/// Each row's value, and the ends of its interval.
fn predicted(folder: &Folder, volts: &[f32]) -> Vec<Vec<f32>> {
    let rows = volts.iter().map(|own| format!("{own},0\n"));
    folder.write(
        "ask.csv",
        format!("volts,heat\n{}", String::from_iter(rows)),
    );
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    folder
        .run("predict m ask.csv")
        .lines()
        .skip(1)
        .map(cells)
        .collect()
}

#[test]
fn estimates_go_on_past_the_rows_and_keep_to_the_quantitys_nature() {
    let (folder, mut noise) = (Folder::new(), Noise::new(3));
    for command in ["train --steps 1500", "learn", "learn --number i16"] {
        let mut learn = |truth: fn(f32, f32) -> f32| {
            write(&folder, "rows.csv", 400, || {
                let volts = noise.next().tanh();
                [volts, noise.next(), truth(volts, noise.next())]
            });
            folder.run(&format!("{command} rows.csv --out m"));
        };
        learn(|volts, error| 50.0 + 40.0 * volts + 0.2 * error);
        let found = predicted(&folder, &[0.0, 2.0, -2.0]);
        for (own, truth) in found.iter().zip([50.0, 130.0, -30.0]) {
            assert!(
                (own[1]..own[2]).contains(&truth) && own[2] - own[1] < 6.0,
                "{command}: {own:?}"
            );
        }
        assert!(found[1][2] - found[1][1] > 1.5 * (found[0][2] - found[0][1]));

        learn(|volts, error| (4.0 * volts + 0.05 * error).exp());
        for (own, truth) in predicted(&folder, &[-0.9, 0.9])
            .iter()
            .zip([-3.6_f32, 3.6].map(f32::exp))
        {
            assert!(
                (own[1]..own[2]).contains(&truth) && own[2] < 1.4 * own[1],
                "{command}: {own:?}"
            );
        }

        learn(|volts, error| (50.0 + 80.0 * volts + 2.0 * error).clamp(0.0, 100.0));
        for own in predicted(&folder, &[-3.0, -0.9, 0.9, 3.0]) {
            assert!(
                0.0 <= own[1] && own[1] < own[2] && own[2] <= 100.0,
                "{command}: {own:?}"
            );
        }

        learn(|volts, error| 100.0 * volts * (1.0 + 0.1 * error));
        let found = predicted(&folder, &[0.05, -0.9]);
        assert!(
            found[1][2] - found[1][1] > 3.0 * (found[0][2] - found[0][1]),
            "{command}: {found:?}"
        );
    }
}

#[test]
fn enough_references_correct_a_factory_models_slope() {
    let (folder, mut noise) = (Folder::new(), Noise::new(4));
    for (name, count, drift) in [
        ("factory.csv", 300, 0.0),
        ("references.csv", 16, 1.5),
        ("later.csv", 200, 1.5),
    ] {
        write(&folder, name, count, || {
            let [volts, heat, error] = [0; 3].map(|_| noise.next());
            [volts, heat, 5.0 * volts.tanh() + drift * heat + 0.1 * error]
        });
    }
    for number in ["f32", "i16"] {
        folder.run(&format!(
            "train factory.csv --steps 1500 --number {number} --out m"
        ));
        folder.run("teach m references.csv --out taught");
        assert!(folder.number("eval m later.csv", "rmse") > 1.2);
        assert!(folder.number("eval taught later.csv", "rmse") < 0.3);
    }
}
