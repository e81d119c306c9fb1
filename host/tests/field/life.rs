//! A detector through its life: faults among its normal rows, new states, and alarms in a stream.

use mfld::Number;
use mfld::field::{Detector, Event, Families, Plan, Stream, WindowShape};

use crate::few::Noise;
use crate::folder::Folder;
use crate::support::{labels, learner_of};

fn detector<N: Number>() -> Detector<'static, N> {
    learner_of(Plan::for_rows(6).detecting())
}

/// A row of the state with this `level` in its first two inputs.
fn row<N: Number>(noise: &mut Noise, level: f32) -> Vec<N> {
    noise.around([level, level, 0.0, 0.0, 0.0, 0.0])
}

/// Of 1,000 rows.
fn alarms<N: Number>(detector: &mut Detector<'_, N>, row: impl Fn(&mut Noise) -> Vec<N>) -> usize {
    let mut noise = Noise::new(77);
    (0..1000)
        .filter(|_| {
            detector
                .predict(&row(&mut noise))
                .unwrap()
                .class()
                .is_none()
        })
        .count()
}

fn is_not_blinded<N: Number>(rows: usize, is_fault: fn(usize) -> bool) {
    let (mut detector, mut noise) = (detector::<N>(), Noise::new(1));
    for index in 0..rows {
        detector
            .teach(&row(&mut noise, if is_fault(index) { 1000.0 } else { 0.0 }))
            .unwrap();
    }
    let false_alarms = alarms(&mut detector, |noise| row(noise, 0.0));
    assert!(false_alarms <= 20, "{false_alarms}");
    assert_eq!(alarms(&mut detector, |noise| row(noise, 1000.0)), 1000);
}

#[test]
fn faults_among_the_normal_rows_stay_faults() {
    let patterns: [fn(usize) -> bool; 4] = [
        |row| row % 400 == 7,
        |row| row % 50 == 9,
        |row| (900..930).contains(&row),
        |row| row < 20,
    ];
    for is_fault in patterns {
        is_not_blinded::<f32>(2000, is_fault);
        is_not_blinded::<i16>(2000, is_fault);
    }
}

#[test]
#[ignore = "takes a million rows"]
fn a_million_rows_lose_nothing() {
    is_not_blinded::<i16>(1_000_000, |row| row % 50 == 9);
}

/// Six inputs that follow two causes closely, but for this `shift` of the fourth.
fn linked<N: Number>(noise: &mut Noise, shift: f32) -> Vec<N> {
    let (one, other) = (noise.next(), noise.next());
    let level = |input: usize| 3000.0 * (one * (input as f32).cos() + other * (input as f32).sin());
    noise.around((0..6).map(|input| level(input) + if input == 3 { shift } else { 0.0 }))
}

fn sees_inputs_part<N: Number>() {
    let (mut detector, mut noise) = (detector::<N>(), Noise::new(2));
    (0..1500).for_each(|_| detector.teach(&linked(&mut noise, 0.0)).unwrap());
    assert!(alarms(&mut detector, |noise| linked(noise, 0.0)) <= 20);
    assert!(alarms(&mut detector, |noise| linked(noise, 1500.0)) >= 990);
    let cause = detector
        .model()
        .unwrap()
        .known
        .strangest(0, &linked(&mut noise, 1500.0));
    assert_eq!(cause, Some(3));
}

#[test]
fn a_broken_correlation_is_an_anomaly_with_a_cause() {
    sees_inputs_part::<f32>();
    sees_inputs_part::<i16>();
}

fn lives<N: Number>() {
    let (mut detector, mut noise) = (detector::<N>(), Noise::new(3));
    let mut teach = |detector: &mut Detector<'_, N>, count: usize, level: f32| {
        (0..count).for_each(|_| detector.teach(&row(&mut noise, level)).unwrap());
        detector.has_learned_enough()
    };
    assert!(!teach(&mut detector, 100, 0.0) && teach(&mut detector, 400, 0.0));
    assert!(!teach(&mut detector, 300, 2000.0) && teach(&mut detector, 4000, 2000.0));

    detector.begin_state();
    teach(&mut detector, 60, -2000.0);
    let strange = |detector: &mut Detector<'_, N>| {
        [0.0, 2000.0, -2000.0, 9000.0]
            .map(|level| alarms(detector, |noise| row(noise, level)) / 100)
    };
    assert_eq!(strange(&mut detector), [0, 0, 0, 10]);
    detector.forget_old_states();
    assert_eq!(strange(&mut detector)[1..], [10, 0, 10]);
}

#[test]
fn it_says_when_it_has_learned_and_takes_new_states_and_forgets_old_ones() {
    lives::<f32>();
    lives::<i16>();
}

#[test]
fn an_alarm_is_one_event_with_a_cause_and_a_moved_zero_is_none() {
    let window = WindowShape::new(2, 64).with_features(Families::GENERAL);
    let mut detector: Detector<i16> = learner_of(Plan::for_windows(window).detecting());
    let shape = detector.stream().unwrap();
    let mut memory = vec![0; shape.words::<i16>()];
    let (mut stream, mut noise) = (Stream::new(shape, &mut memory).unwrap(), Noise::new(4));
    let mut hum =
        |row: usize, zero: f32| {
            noise.around::<i16>([0.0, 1.0].map(|phase| {
                zero + 4000.0 * (std::f32::consts::FRAC_PI_4 * row as f32 + phase).sin()
            }))
        };
    for row in 0..12_000 {
        // The machine stops for a moment.
        let readings = if (5000..5100).contains(&row) {
            vec![0; 2]
        } else {
            hum(row, 0.0)
        };
        detector.teach_from(&mut stream, (), &readings).unwrap();
    }
    let mut events = Vec::new();
    for row in 12_000..15_000 {
        let mut readings = hum(row, 80.0);
        if (13_000..14_000).contains(&row) {
            readings[1] = 0;
        }
        events.extend(
            detector
                .listen(&mut stream, &readings)
                .unwrap()
                .filter(|event| event.cause.is_some()),
        );
    }
    let [alarm] = events[..] else {
        panic!("{events:?}")
    };
    assert!(
        alarm.start.abs_diff(13_000) < 64
            && alarm.end.abs_diff(14_000) < 64
            && alarm.strangeness > 3.0,
        "{alarm:?}"
    );
    assert_eq!(
        (alarm.class, detector.name(alarm.class)),
        (Event::ANOMALY, Some("anomaly"))
    );
    assert_eq!(
        window
            .inputs()
            .nth(alarm.cause.unwrap().into())
            .unwrap()
            .channel,
        1
    );
}

#[test]
fn the_command_names_the_rows_that_it_distrusts_and_fills_gaps_by_the_state() {
    let (folder, mut noise) = (Folder::new(), Noise::new(5));
    let mut write = |name: &str, count: usize, cells: &dyn Fn(usize, [f32; 3]) -> String| {
        let rows = (0..count).map(|row| {
            cells(
                row,
                [10.0, 20.0, 5.0].map(|level| (row % 2) as f32 * level + 0.3 * noise.next()),
            ) + "\n"
        });
        folder.write(name, format!("a,b,c\n{}", String::from_iter(rows)));
    };
    write("normal.csv", 600, &|row, [a, b, c]| {
        format!("{a},{b},{}", c + if row % 250 == 40 { 9.0 } else { 0.0 })
    });
    write("gaps.csv", 100, &|_, [_, b, c]| format!(",{b},{c}"));
    write("new.csv", 40, &|_, [a, b, c]| {
        format!("{},{b},{c}", a + 50.0)
    });
    for command in ["train", "learn"] {
        let notes = folder.notes(&format!("{command} normal.csv --task anomaly --out m"));
        assert!(notes.contains("anomalies: 41, 291, 541\n"), "{notes}");
        let alarms = |model: &str, file: &str| {
            labels(&folder.run(&format!("predict {model} {file}")))
                .iter()
                .filter(|label| label.is_empty())
                .count()
        };
        folder.run("teach m new.csv --class normal --out both");
        folder.run("teach m new.csv --class normal --forget-old --out new");
        assert!(alarms("m", "gaps.csv") <= 3 && alarms("both", "gaps.csv") <= 3);
        assert_eq!(
            (alarms("m", "new.csv"), alarms("new", "normal.csv")),
            (40, 600)
        );
        assert!(alarms("both", "new.csv") + alarms("new", "new.csv") <= 4);
    }
}
