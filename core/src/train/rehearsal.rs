//! A learner's examples as a step draws them.
//!
//! A blank learner draws them as they are. One that began as a factory model has only a few of that
//! model's rows to stand for all the rest, and a few of its owner's. A row that the network already gets
//! right moves nothing. Examples of recordings are also varied:
//!
//! - Each is moved by part of the difference of two factory rows of one class, as another day might move it.
//!   Taught rows move farthest, since they come from one sitting.
//! - A factory row is also moved towards a taught row of its class, which joins the two.
//! - If its class is untaught, it is moved up to half way to a taught row of a known class.
//!   Otherwise all that is new about the owner would be learned as a mark of that class.
//!
//! A table's model has only its centres. They mark separate clusters, and what lies between may be another class.

use super::{Dataset, Gather, Samples};
use crate::kernels::{Kernels, Number};
use crate::math::{Draw, GOLDEN, Matrix, first};
use crate::pipeline::Scaler;

/// A draw is a random word, whose bits make its choices. One of the least is that row itself.
const DRAWS: usize = u32::MAX as usize;

/// How rows are drawn and varied while a factory model is fine-tuned.
#[derive(Clone, Copy)]
pub struct Augmentation {
    varies: bool,
    /// How many factory rows a taught row counts for.
    taught_weight: u8,
    /// The most that all taught rows count for, in multiples of all the factory's.
    most_taught: u8,
    /// A row is right once its class lacks under 2 to this power of the probability.
    right_log2: i8,
    /// The most that a lesson starts with.
    pub step_size: f32,
}

impl Augmentation {
    pub const CENTERS: Self = Self {
        varies: false,
        taught_weight: 2,
        most_taught: 1,
        right_log2: -3,
        step_size: 0.1,
    };
    pub const RECORDINGS: Self = Self {
        varies: true,
        taught_weight: 4,
        most_taught: 3,
        right_log2: -4,
        step_size: 0.2,
    };
}

#[derive(Clone, Copy)]
pub struct Rehearsal<'a, N> {
    pub samples: Samples<'a, N>,
    /// How many of the first rows are a factory's.
    pub factory: usize,
    pub augmentation: Augmentation,
}

impl<N: Number> Rehearsal<'_, N> {
    /// The stored row that a draw starts from.
    #[inline(never)]
    fn origin(&self, draw: usize) -> usize {
        let taught = self.samples.rows() - self.factory;
        let share = (usize::from(self.augmentation.taught_weight) * taught)
            .min(usize::from(self.augmentation.most_taught) * self.factory);
        match pick(draw >> 16, self.factory + share) < self.factory {
            _ if self.factory == 0 || draw < self.samples.rows() => draw,
            true => pick(draw, self.factory),
            false => self.factory + pick(draw, taught),
        }
    }

    /// Adds `sixteenths` of the way between two rows to the scaled inputs.
    #[inline(never)]
    fn shift(
        &self,
        [from, to]: [usize; 2],
        sixteenths: usize,
        scaler: &Scaler<'_, N>,
        out: &mut [N],
    ) {
        let share = (0..sixteenths).fold(N::ZERO, |sum, _| sum.plus(N::ONE.doubled(-4)));
        let Some((from, to)) = self.samples.row(from).zip(self.samples.row(to)) else {
            return;
        };
        for ((input, column), (&from, &to)) in
            out.iter_mut().zip(scaler.columns).zip(from.iter().zip(to))
        {
            let step = N::scale(column, to)
                .minus(N::scale(column, from))
                .times(share);
            // The kernels count on an input's limit.
            *input = N::bounded(column, input.plus(step));
        }
    }
}

/// One of `count`, by the low 16 of these `bits`.
const fn pick(bits: usize, count: usize) -> usize {
    ((bits & 0xffff) * count) >> 16
}

/// The first place of `label`, going round from `start`.
#[inline(never)]
fn find(labels: &[u8], label: u8, start: usize) -> Option<usize> {
    (start..labels.len())
        .chain(0..start)
        .find(|&place| labels.get(place) == Some(&label))
}

impl<N: Number> Dataset<N> for Rehearsal<'_, N> {
    fn rows(&self) -> usize {
        if self.factory == 0 {
            self.samples.rows()
        } else {
            DRAWS
        }
    }

    fn inputs(&self) -> usize {
        self.samples.inputs()
    }

    fn label(&self, draw: usize) -> u8 {
        self.samples.label(self.origin(draw))
    }

    fn reading(&self, draw: usize, column: usize) -> N {
        self.samples.reading(self.origin(draw), column)
    }
}

impl<N: Number> Gather<N> for Rehearsal<'_, N> {
    type Batch<'b> = Matrix<'b, N>;

    fn scale_row(
        &self,
        draw: usize,
        kernels: &dyn Kernels<N>,
        scaler: &Scaler<'_, N>,
        out: &mut [N],
    ) {
        let (row, labels) = (self.origin(draw), self.samples.labels());
        self.samples.scale_row(row, kernels, scaler, out);
        if !self.augmentation.varies {
            return;
        }
        let (factory, taught) = (
            first(labels, self.factory),
            labels.get(self.factory..).unwrap_or_default(),
        );
        let bits = (draw as u32).wrapping_mul(GOLDEN);
        let more = (bits ^ bits >> 15).wrapping_mul(GOLDEN) as usize;
        let is_known = |row: usize| find(factory, self.samples.label(row), 0).is_some();

        let from = pick(bits as usize >> 16, factory.len());
        let Some(&label) = factory.get(from) else {
            return;
        };
        let to = match find(factory, label, pick(bits as usize, factory.len())) {
            Some(other) if other != from => other,
            _ => find(factory, label, from + 1).unwrap_or(from),
        };
        let sixteenths = match row < self.factory {
            true => 8,
            false if is_known(row) => 16,
            // A new class takes its room from the old ones.
            false => 12,
        };
        self.shift([from, to], sixteenths, scaler, out);

        if row < self.factory {
            let any = pick(more >> 16, taught.len());
            let (owners, most) = match find(taught, self.samples.label(row), any) {
                Some(own) => (own, 15),
                None if is_known(self.factory + any) => (any, 7),
                None => return,
            };
            self.shift([row, self.factory + owners], more >> 8 & most, scaler, out);
        }
    }

    fn soften(&self, draw: usize, residuals: &mut [N]) {
        let lack = residuals
            .get(usize::from(self.label(draw)))
            .map(|&own| N::ZERO.minus(own));
        if self.factory > 0
            && lack.is_some_and(|lack| lack < N::ONE.doubled(self.augmentation.right_log2.into()))
        {
            residuals.fill(N::ZERO);
        }
    }

    fn gather<'b>(
        &self,
        draw: Draw,
        kernels: &dyn Kernels<N>,
        scaler: &Scaler<'_, N>,
        space: &'b mut [N],
        is_kept: bool,
    ) -> Matrix<'b, N> {
        self.expand(draw, kernels, scaler, space, is_kept)
    }
}
