use mfld::Number;
use mfld::field::{Cut, Gate, Stream, StreamShape, Timing, Vote, Window, WindowShape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WINDOW: WindowShape = WindowShape::new(1, 64);

/// Stretches of this many rows that swing by so much.
fn rows(stretches: &[(usize, i16)]) -> Vec<i16> {
    let sizes = stretches.iter().flat_map(|&(rows, size)| vec![size; rows]);
    sizes
        .enumerate()
        .map(|(row, size)| 500 + size * [1, -1][row % 2] + [0, 1, -1][row % 3])
        .collect()
}

/// Each event's start, end and class, and each window's start and rows. A window's class is the thousands
/// in its largest reading, and none from 9 on.
fn follow<N: Number>(shape: StreamShape, readings: &[i16]) -> (Vec<[u64; 3]>, Vec<[u64; 2]>) {
    let readings: Vec<N> = readings
        .iter()
        .map(|&reading| N::from_f32(reading.into(), 0))
        .collect();
    let (mut memory, mut spare) = (
        vec![u32::MAX; shape.words::<N>()],
        vec![0; WINDOW.words::<N>()],
    );
    let (mut stream, mut events, mut windows) = (
        Stream::<N>::new(shape, &mut memory).unwrap(),
        Vec::new(),
        Vec::new(),
    );
    let mut judge = |cut: Cut<'_, N>| {
        let mut window = Window::<N>::new(WINDOW, &mut spare)?;
        window.restart(cut.rows)?;
        assert_eq!(
            window.push_rows(&mut &readings[cut.start as usize..])?,
            Some(cut.features)
        );
        windows.push([cut.start, cut.rows as u64]);
        let class = (cut.features[3].to_f32(0) / 1000.0) as u8;
        Ok(Vote {
            cause: None,
            strangeness: 0.5,
            class: (class < 9).then_some(class),
            probability: 0.75,
        })
    };
    for reading in &readings {
        events.extend(stream.push(&[*reading], &mut judge).unwrap());
    }
    events.extend(std::iter::from_fn(|| stream.finish(&mut judge).unwrap()));
    assert!(
        events
            .iter()
            .all(|event| event.probability > 0.0 && event.probability <= 0.75)
    );
    (
        events
            .iter()
            .map(|event| [event.start, event.end, event.class.into()])
            .collect(),
        windows,
    )
}

fn shape(timing: Timing) -> StreamShape<'static> {
    StreamShape::new(WINDOW, 9, timing).with_thresholds(&[20.0])
}

#[test]
fn each_gesture_gets_one_window_and_idle_time_none() {
    let readings = rows(&[
        (200, 0),
        (40, 1000),
        (160, 0),
        (4, 3000),
        (196, 0),
        (48, 2000),
        (152, 0),
        (40, 9000),
        (99, 0),
    ]);
    let expected = (
        vec![[200, 239, 1], [600, 647, 2]],
        vec![[196, 64], [596, 64], [796, 64]],
    );
    let timing = Timing::gestures(64);
    for shape in [shape(timing), StreamShape::new(WINDOW, 9, timing)] {
        assert_eq!(follow::<i16>(shape, &readings), expected);
        assert_eq!(follow::<f32>(shape, &readings), expected);
    }
}

#[test]
fn a_window_follows_its_gesture_where_lengths_vary() {
    let timing = Timing {
        shortest: 24,
        tail: 2,
        ..Timing::gestures(64)
    };
    let readings = rows(&[
        (100, 0),
        (12, 1000),
        (88, 0),
        (40, 1000),
        (60, 0),
        (72, 1000),
        (60, 0),
    ]);
    assert_eq!(
        follow::<i16>(shape(timing), &readings).1,
        [[96, 24], [196, 46], [296, 64]]
    );
}

#[test]
fn rest_is_an_event_where_it_is_a_class() {
    let timing = Timing {
        gate: Gate::GESTURES_AND_REST,
        ..Timing::gestures(64)
    };
    let events = follow::<i16>(shape(timing), &rows(&[(200, 0), (40, 1000), (200, 0)])).0;
    assert_eq!(events, [[0, 199, 0], [200, 239, 1], [240, 439, 0]]);
}

#[test]
fn a_state_is_one_event_through_a_pause_and_a_few_wrong_windows() {
    let timing = Timing {
        patience: 8,
        ..Timing::states(64)
    };
    let readings = rows(&[
        (100, 0),
        (400, 1000),
        (8, 5000),
        (300, 1000),
        (20, 0),
        (300, 1000),
        (600, 2000),
        (200, 0),
        (400, 2000),
    ]);
    let (events, windows) = follow::<i16>(shape(timing), &readings);
    // A window takes the class of its largest reading, so the change is seen up to half of one early.
    assert_eq!(events, [[100, 1099, 1], [1100, 1727, 2], [1928, 2327, 2]]);
    assert!(
        windows
            .iter()
            .all(|&[start, _]| start >= 100 && !(1728..1928).contains(&start))
    );
}

#[test]
fn an_event_shows_while_it_goes_on() {
    let shape = shape(Timing::states(64));
    let mut memory = vec![0; shape.words::<i16>()];
    let mut stream = Stream::<i16>::new(shape, &mut memory).unwrap();
    for (row, reading) in (0..).zip(rows(&[(200, 1000)])) {
        let ended = stream.push(&[reading], |_| {
            Ok(Vote {
                cause: None,
                strangeness: 0.5,
                class: Some(3),
                probability: 0.5,
            })
        });
        assert_eq!(ended, Ok(None));
        let current = stream
            .current()
            .map(|event| (event.start, event.end, event.class, event.probability));
        assert_eq!(current, (row >= 63).then_some((0, row, 3, 0.5)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    /// `follow` also holds each window to the rows that it claims.
    #[test]
    fn events_are_in_order_under_any_timing(
        stretches in prop::collection::vec((1..120_usize, prop::sample::select(&[0_i16, 0, 1000, 2000, 9000])), 1..14),
        (gate, log2, hold, least, lead, tail) in (0..3_u32, 0..4_u32, 0..60_u32, 0..60_u32, 0..20_u32, 0..20_u32),
        (shortest, longest, hop, patience) in (1..40_u32, 40..70_u32, 1..90_u32, 1..5_u32),
    ) {
        let timing = Timing { gate: Gate(gate), block: 1 << log2, hold: hold + (1 << log2), least, lead, tail, shortest, longest, hop, patience };
        let readings = rows(&stretches);
        let events = follow::<i16>(shape(timing), &readings).0;
        prop_assert!(events.iter().all(|&[start, end, _]| start <= end && end < readings.len() as u64), "{events:?}");
        prop_assert!(events.windows(2).all(|pair| pair[0][1] < pair[1][0]), "{events:?}");
    }
}
