//! Parts two classes that a factory model's scaler would make the same.
//!
//! The scaler clips at four of the factory's deviations, so classes that are taught far beyond those merge.
//! Their inputs get room past the clip, behind a bend that leaves all within it as it was. Out there nearly every
//! particle is saturated and could not learn, so the weakest few are moved to the border of the two.

use super::Trainer;
use crate::kernels::Number;
use crate::math::{LANES, Scaling, SoftFloat};
use crate::network::Strips;

/// An input gets at most 2² times its room.
const WIDENING_LOG2: i32 = 2;
/// Classes are merged if the clip leaves under 2⁻¹ of their squared distance.
const MERGED_LOG2: i32 = -1;
/// A quarter of the largest bias that such a particle gets, which `i16` can hold.
const MOST_BIAS_QUARTER: SoftFloat = SoftFloat::from_int(3);
/// One particle in this many is moved.
const RECRUIT_ONE_IN: usize = 16;

impl<N: Number> Trainer<'_, N> {
    /// Does so for two classes with these `means`, if they need it.
    #[inline(never)]
    pub(crate) fn separate(&mut self, classes: [u8; 2], means: [&[N]; 2]) {
        let inputs = means[0].iter().zip(means[1]).map(|(&a, &b)| [a, b]);
        let (mut narrow, mut wide) = (SoftFloat::ZERO, SoftFloat::ZERO);
        for (column, pair) in self.body.columns.iter().zip(inputs.clone()) {
            let square = |column: &N::Column| {
                let [a, b] = scaled(column, pair);
                (a - b) * (a - b)
            };
            narrow = narrow + square(column);
            wide = wide + square(&widened(column, pair).unwrap_or(*column));
        }
        if narrow >= wide.shifted(MERGED_LOG2) {
            return;
        }
        let (mut gap, mut middle) = (SoftFloat::ZERO, SoftFloat::ZERO);
        for (input, pair) in inputs.clone().enumerate() {
            self.widen(input, pair);
            if let Some([a, b]) = self
                .body
                .columns
                .get(input)
                .map(|column| scaled(column, pair))
            {
                (gap, middle) = (
                    gap + (a - b) * (a - b),
                    middle + (a * a - b * b).shifted(-1),
                );
            }
        }
        // A particle is +2 at the first mean and −2 at the second, unless its bias would be too large.
        let slope = SoftFloat::from_int(4) / gap.max(middle.abs() / MOST_BIAS_QUARTER);
        for _ in 0..self.body.shape.particles.div_ceil(RECRUIT_ONE_IN) {
            let (particle, body) = (self.weakest_particle(), &mut self.body);
            let Some(strip) = Strips::new(body.rows, &body.shape, 0).nth(particle / LANES) else {
                return;
            };
            let lane = particle % LANES;
            let stored = |value: SoftFloat| N::from_soft_float(value.shifted(N::FORMATS.weight));
            for ((column, pair), row) in body
                .columns
                .iter()
                .zip(inputs.clone())
                .zip(&mut *strip.weights)
            {
                let [a, b] = scaled(column, pair);
                row[lane] = stored(slope * (a - b));
            }
            strip
                .weights
                .last_mut()
                .into_iter()
                .for_each(|row| row[lane] = stored(-slope * middle));
            for (class, row) in (0..=u8::MAX).zip(strip.head) {
                let side = i32::from(class == classes[0]) - i32::from(class == classes[1]);
                row[lane] = stored(SoftFloat::from_int(side));
            }
        }
        self.body.bound_heads();
    }

    /// Makes room within an input's limit for a `pair` of readings. Its weights make up for its lower gain.
    fn widen(&mut self, input: usize, pair: [N; 2]) {
        let body = &mut self.body;
        let Some(column) = body.columns.get_mut(input) else {
            return;
        };
        let (limit, Some(wider)) = (
            SoftFloat::from_f32(N::scaling(column).limit),
            widened(column, pair),
        ) else {
            return;
        };
        *column = wider;
        let factor = SoftFloat::from_f32(N::scaling(column).limit) / limit;
        for strip in Strips::new(body.rows, &body.shape, 0) {
            for weight in strip
                .weights
                .iter_mut()
                .skip(input)
                .take(1)
                .flat_map(|row| row.iter_mut())
            {
                *weight = N::from_soft_float(weight.to_soft_float() * factor);
            }
        }
        self.set_limit(input, limit);
    }

    /// The one whose heads are least.
    fn weakest_particle(&mut self) -> usize {
        let (body, mut weakest) = (&mut self.body, (0, None));
        for strip in Strips::new(body.rows, &body.shape, 0) {
            for lane in 0..strip.live.min(LANES) {
                let sizes = strip.head.iter().map(|row| row[lane].to_soft_float().abs());
                let size = crate::pipeline::mean(sizes);
                if weakest.1.is_none_or(|least| size < least) {
                    weakest = (strip.first + lane, Some(size));
                }
            }
        }
        weakest.0
    }
}

#[inline(never)]
fn scaled<N: Number>(column: &N::Column, pair: [N; 2]) -> [SoftFloat; 2] {
    pair.map(|mean| {
        N::scale(column, mean)
            .to_soft_float()
            .shifted(-N::FORMATS.input)
    })
}

/// The column with room for both of a `pair` of readings, if it clips either.
#[inline(never)]
fn widened<N: Number>(column: &N::Column, pair: [N; 2]) -> Option<N::Column> {
    let old = N::scaling(column);
    let limit = SoftFloat::from_f32(old.limit);
    let knee = match old.knee.to_bits() {
        0 => SoftFloat::ONE
            .shifted((limit / SoftFloat::from_f32(old.gain)).log2() + 1)
            .to_f32(),
        _ => old.knee,
    };
    let with_limit = |limit: SoftFloat| Scaling {
        knee,
        limit: limit.to_f32(),
        ..old
    };
    let widest = Some(with_limit(limit.shifted(WIDENING_LOG2))).filter(Scaling::is_sound)?;
    let [a, b] = scaled(&N::column(&widest), pair);
    let farthest = a.abs().max(b.abs());
    (farthest > limit).then(|| N::column(&with_limit(farthest + limit.shifted(-2))))
}
