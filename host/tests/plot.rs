//! Charts as SVG text.

use host::plot::{self, Axes, Cell, Curve, HeatMap};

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

fn map(text: &str, cells: &[[f64; 3]], line: &[(f64, f64)]) -> anyhow::Result<String> {
    let cell = |&[x, y, value]: &[f64; 3]| Cell { x, y, value };
    plot::heat_map(&HeatMap {
        title: text.into(),
        x: text.into(),
        y: text.into(),
        value: text.into(),
        range: None,
        cells: cells.iter().map(cell).collect(),
        line: Some(Curve {
            name: text.into(),
            points: line.to_vec(),
        }),
    })
}

/// An attribute of each element that has the tag.
fn attributes<'a>(svg: &'a str, tag: &str, name: &str) -> Vec<&'a str> {
    let value = |line: &'a str| line.split_once(&format!(" {name}=\""))?.1.split('"').next();
    let elements = svg.lines().filter(|line| line.starts_with(tag));
    elements.filter_map(value).collect()
}

#[test]
fn a_heat_map_runs_from_dark_to_light_and_keeps_text_as_text() {
    let cells = [[0.0, 1.0, 7.0], [5.0, 1.0, 9.0], [6.0, 1.0, f64::NAN]];
    let svg = map("<script>&\u{1}", &cells, &[]).unwrap();
    assert_eq!(
        attributes(&svg, "<rect", "fill")[1..3],
        ["#440154", "#FDE725"]
    );
    assert_eq!(svg.matches("&lt;script&gt;&amp;").count(), 5);
    assert!(!svg.contains('\u{1}'));
    assert!(map("one", &cells[..1], &[]).is_ok() && map("none", &cells[2..], &[]).is_err());
}

#[test]
fn a_heat_maps_line_is_continued_or_cut_to_its_edges() {
    let cells = [[1.0, 1.0, 0.0], [100.0, 100.0, 1.0]];
    for line in [[(2.0, 2.0), (3.0, 3.0)], [(1e-9, 1e-9), (1e9, 1e9)]] {
        let svg = map("", &cells, &line).unwrap();
        let corners = attributes(&svg, "<polyline", "points")[0].trim();
        assert_eq!(corners, "84,412 680,72");
    }
}

#[test]
fn the_legend_takes_a_corner_that_the_points_leave_free() {
    let svg = chart("", false, &[(0.0, 1.0), (1.0, 1.0), (1.0, 0.0)]).unwrap();
    let last = |name| attributes(&svg, "<rect", name).last().unwrap().parse();
    assert!(last("x").is_ok_and(|x: i32| x < 200) && last("y").is_ok_and(|y| y > 300));
}
