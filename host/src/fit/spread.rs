//! Rescales a column in which the usual scaler would merge classes that its readings tell apart.
//!
//! That happens where the clip cuts off several classes that lie far out, and where classes lie decades
//! apart, so that the spread of the highest leaves the lowest no room. Such a column gets the centre and
//! the bend that keep its two closest classes furthest apart.

use anyhow::Result;
use mfld::{Number, Scaling, Trainer};

use crate::dataset::Rows;

/// A class that reaches this share of the clip could be taken for one beyond it.
const NEAR_CLIP: f64 = 0.625;
/// Classes that are closer than this share of the clip are crowded, if a bend gives them `WORTH_BENDING`
/// times the room.
const CROWDED: f64 = 1.0 / 16.0;
const WORTH_BENDING: f64 = 3.0;
/// More rows of a class add little to its quartiles.
const MOST_ROWS: usize = 101;

/// A class's quartiles in one column, about that column's centre.
#[derive(Clone, Copy)]
struct Class {
    middle: f64,
    width: f64,
}

pub fn widen<N: Number>(trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<()> {
    let rows = &rows.some_of_each(trainer.shape().classes, MOST_ROWS);
    // A lone row may be a glitch.
    let classes: Vec<Vec<usize>> = (0..trainer.shape().classes)
        .map(|class| rows.of_class(class))
        .filter(|own| own.len() > 1)
        .collect();
    let widened = |(column, scaling): (usize, Scaling)| {
        let class = |own: &Vec<usize>| {
            let sorted = rows.sorted(own, column);
            let quartile = |part: usize| sorted[(part * (own.len() - 1) + 2) / 4];
            Class {
                middle: quartile(2) - f64::from(scaling.center),
                width: quartile(3) - quartile(1),
            }
        };
        apart(scaling, classes.iter().map(class).collect()).unwrap_or(scaling)
    };
    let scalings: Vec<Scaling> = trainer.scalings().enumerate().map(widened).collect();
    if trainer.scalings().ne(scalings.iter().copied()) {
        trainer.rescale(|column, _| scalings[column])?;
    }
    Ok(())
}

/// If `scaling` merges classes, the centre and bend that leave the most room between the closest two.
fn apart(scaling: Scaling, mut classes: Vec<Class>) -> Option<Scaling> {
    classes.sort_by(|a, b| a.middle.total_cmp(&b.middle));
    let distinct = classes
        .windows(2)
        .filter(|pair| pair[1].middle - pair[0].middle > pair[0].width + pair[1].width);
    let share =
        |offset: f64| bend(offset, scaling.knee.into()) * f64::from(scaling.gain / scaling.limit);
    let is_merged = |outer: Class, inner: Class, side: f64| {
        share(side * outer.middle) > 1.0 && share(side * inner.middle + inner.width) > NEAR_CLIP
    };
    let is_clipped = (distinct.clone())
        .any(|pair| is_merged(pair[1], pair[0], 1.0) || is_merged(pair[0], pair[1], -1.0));
    let gaps = distinct
        .clone()
        .map(|pair| share(pair[1].middle) - share(pair[0].middle));
    let closest = gaps.reduce(f64::min)?;
    if !is_clipped && closest >= CROWDED {
        return None;
    }
    let bulk = f64::from(scaling.limit / scaling.gain);
    let shares_bulk = classes
        .iter()
        .filter(|class| class.middle.abs() < bulk)
        .count()
        > 1;
    let reach = |(center, knee): (f64, f64)| {
        let reaches = classes
            .iter()
            .map(|class| (class.middle - center).abs() + 2.0 * class.width);
        bend(reaches.fold(0.0, f64::max), knee)
    };
    let room = |&(center, knee): &(f64, f64)| {
        let gap = |low: f64, high: f64| bend(high - center, knee) - bend(low - center, knee);
        let gaps = distinct
            .clone()
            .map(|pair| gap(pair[0].middle, pair[1].middle));
        // Classes that overlap in the bulk need its detail too.
        gaps.chain(shares_bulk.then(|| gap(-bulk / 2.0, bulk / 2.0)))
            .fold(f64::MAX, f64::min)
            / reach((center, knee))
    };
    let centers = distinct
        .clone()
        .map(|pair| boundary(pair[0], pair[1]))
        .chain([0.0]);
    let gaps = distinct.clone().map(|pair| pair[1].middle - pair[0].middle);
    let knees = ((gaps.fold(bulk, f64::min) / 8.0).log2() as i32..=reach((0.0, 0.0)).log2() as i32)
        .map(|octave| f64::from(octave).exp2())
        .chain([0.0]);
    let choices = centers.flat_map(|center| knees.clone().map(move |knee| (center, knee)));
    let best = choices.max_by(|a, b| room(a).total_cmp(&room(b)))?;
    (is_clipped || room(&best) > WORTH_BENDING * closest).then(|| Scaling {
        center: scaling.center + best.0 as f32,
        gain: scaling.limit / reach(best) as f32,
        knee: best.1 as f32,
        ..scaling
    })
}

/// The point between two classes that leaves the wider one more room.
fn boundary(low: Class, high: Class) -> f64 {
    let spare = (high.middle - low.middle) / 100.0;
    let share = (low.width + spare) / (low.width + high.width + 2.0 * spare);
    low.middle + share * (high.middle - low.middle)
}

/// The bend of a [`Scaling`].
fn bend(offset: f64, knee: f64) -> f64 {
    if knee == 0.0 {
        return offset;
    }
    let raised = 1.0 + offset.abs() / knee;
    let octaves = raised.log2().floor();
    (knee * (octaves + raised / octaves.exp2() - 1.0)).copysign(offset)
}
