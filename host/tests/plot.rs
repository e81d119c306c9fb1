//! Charts as SVG text.

use host::plot::{self, Axes, Curve};

fn chart(text: &str, log_x: bool, points: &[(f64, f64)]) -> anyhow::Result<String> {
    let axes = Axes {
        title: text.into(),
        x: text.into(),
        y: text.into(),
        log_x,
    };
    plot::curves(
        &axes,
        &[Curve {
            name: text.into(),
            points: points.to_vec(),
        }],
    )
}

/// The horizontal position of each marked point.
fn marks(svg: &str) -> Vec<i32> {
    let marks = svg.split("<circle cx=\"").skip(1);
    marks
        .map(|rest| rest.split('"').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn users_text_stays_text() {
    let svg = chart("<script>&\u{1}", false, &[(0.0, 1.0), (1.0, 2.0)]).unwrap();
    assert_eq!(svg.matches("&lt;script&gt;&amp;").count(), 4);
    assert!(!svg.contains("<script") && !svg.contains('\u{1}'));
}

#[test]
fn a_logarithmic_axis_spaces_decades_evenly() {
    let points = [
        (0.0, 0.0),
        (1.0, 0.1),
        (10.0, 0.2),
        (100.0, 0.3),
        (5.0, f64::NAN),
    ];
    let [one, ten, hundred] = marks(&chart("loss", true, &points).unwrap())[..] else {
        panic!("three points can be shown");
    };
    assert!(ten - one > 100 && (ten - one).abs_diff(hundred - ten) <= 1);
}

#[test]
fn one_point_is_enough_and_none_is_an_error() {
    for log_x in [false, true] {
        assert_eq!(
            marks(&chart("loss", log_x, &[(3.0, 0.0)]).unwrap()).len(),
            1
        );
        assert!(chart("loss", log_x, &[(1.0, f64::INFINITY)]).is_err());
    }
}

#[test]
fn a_logarithmic_axis_within_one_decade_has_ticks() {
    let svg = chart("loss", true, &[(150.0, 0.1), (900.0, 0.2)]).unwrap();
    assert!(svg.lines().any(|line| line == "200"), "{svg}");
}
