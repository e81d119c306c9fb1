//! The dynamics of one strip of particles, and how strips are scheduled.
//!
//! Particles are stored in strips of 16, with a row for each coordinate, so one vector lane is one
//! particle. Within a step they meet only through the batch's residuals. Each strip can therefore
//! be run forward, and later updated, on its own: that is what a [`Scheduler`] may spread over
//! threads.

use crate::arena::first_mut;
use crate::backend::{Kernels, Row};
use crate::matrix::Matrix;
use crate::random::{Key, Streams};
use crate::samples::Batch;
use crate::{Neuron, Number, Shape};

/// The particles in a strip.
pub const LANES: usize = 16;

/// Rows of the head's gradient that are held on the stack at once, which is at its deepest there.
/// It is even, so noise pairs are not split.
const HEAD_TILE: usize = 2;

/// Runs the work of each phase of a step on every strip.
pub trait Scheduler<N: Number> {
    /// Calls `work` once for each strip, which adds that strip's part to the scores it is given.
    ///
    /// To get the bytes that [`Serial`] gets, give each strip zeroed scores of its own, and add
    /// those to `scores` in the order of the strips.
    fn forward(
        &mut self,
        strips: Strips<'_, N>,
        scores: &mut [N],
        work: impl Fn(Strip<'_, N>, &mut [N]) + Sync,
    );

    /// Calls `work` once for each strip, in any order.
    fn update(&mut self, strips: Strips<'_, N>, work: impl Fn(Strip<'_, N>) + Sync);
}

/// Runs one strip after another.
#[derive(Clone, Copy, Debug)]
pub struct Serial;

impl<N: Number> Scheduler<N> for Serial {
    #[inline]
    fn forward(
        &mut self,
        strips: Strips<'_, N>,
        scores: &mut [N],
        work: impl Fn(Strip<'_, N>, &mut [N]) + Sync,
    ) {
        strips.for_each(|strip| work(strip, scores));
    }

    #[inline]
    fn update(&mut self, strips: Strips<'_, N>, work: impl Fn(Strip<'_, N>) + Sync) {
        strips.for_each(work);
    }
}

/// The strips of a network, in order.
#[derive(Debug)]
pub struct Strips<'a, N> {
    rest: &'a mut [Row<N>],
    shape: &'a Shape,
    batch: usize,
    first: usize,
}

impl<'a, N> Strips<'a, N> {
    /// The strips in `rows`, set up for a batch of `batch` rows.
    pub(crate) fn new(rows: &'a mut [Row<N>], shape: &'a Shape, batch: usize) -> Self {
        Self {
            rest: rows,
            shape,
            batch,
            first: 0,
        }
    }
}

impl<'a, N> Iterator for Strips<'a, N> {
    type Item = Strip<'a, N>;

    #[inline]
    fn next(&mut self) -> Option<Strip<'a, N>> {
        let shape = self.shape;
        let mut rows = self.rest.split_off_mut(..shape.rows_per_strip())?;
        let first = self.first;
        self.first += LANES;
        Some(Strip {
            weights: rows.split_off_mut(..shape.inputs + 1)?,
            head: first_mut(rows.split_off_mut(..shape.max_outputs())?, shape.outputs()),
            head_tanh: first_mut(rows.split_off_mut(..shape.max_outputs())?, shape.outputs()),
            activations: first_mut(rows, self.batch),
            first,
            live: shape.particles.saturating_sub(first),
        })
    }
}

/// Sixteen particles and their working memory.
#[derive(Debug)]
pub struct Strip<'a, N> {
    /// w, and then b.
    pub(crate) weights: &'a mut [Row<N>],
    /// aₖ for the weighted neuron, and c for the paper's.
    pub(crate) head: &'a mut [Row<N>],
    pub(crate) head_tanh: &'a mut [Row<N>],
    /// tanh(w·z + b) for each row of the batch, until the update puts the deltas there.
    activations: &'a mut [Row<N>],
    /// The index of the first particle.
    first: usize,
    /// Lanes from this one on only pad the last strip. Their heads are masked, so they move with
    /// the noise but affect nothing.
    live: usize,
}

/// What every strip's update shares.
pub(crate) struct Descent<'a, N: Number> {
    /// For each row and output, the probability minus the truth.
    pub residuals: Matrix<'a, N>,
    /// The sum of all residuals, which is what moves the paper's c.
    pub residual_sum: N,
    pub rates: N::Rates,
    pub key: Key,
}

impl<N: Number> Strip<'_, N> {
    /// Draws the particles from a normal distribution: an update of zeros, with noise alone.
    pub(crate) fn scatter(self, kernels: &dyn Kernels<N>, key: &Key, rates: &N::Rates) {
        let mut noise = Streams::UNSEEDED;
        key.seed(&mut noise, self.first);
        let no_gradient = Matrix::new(&[], usize::MAX, 0);
        for rows in [self.head, self.weights] {
            rows.fill(Row::splat(N::ZERO));
            kernels.descend(&no_gradient, &[], rows, &mut noise, rates);
        }
    }

    /// Computes the activations, and adds `share` of this strip's part to `scores`.
    #[inline]
    pub(crate) fn forward(
        self,
        kernels: &dyn Kernels<N>,
        neuron: Neuron,
        batch: &impl Batch<N>,
        share: N,
        scores: &mut [N],
    ) {
        batch.forward(kernels, self.weights, self.activations);
        kernels.tanh(self.activations);
        copy_rows(self.head, self.head_tanh);
        kernels.tanh(self.head_tanh);
        mask(self.head_tanh, self.live);
        match neuron {
            Neuron::Weighted => kernels.score(self.head_tanh, self.activations, share, scores),
            Neuron::Paper => {
                let mut thirds = [Row::splat(N::THIRD)];
                mask(&mut thirds, self.live);
                kernels.score(&thirds, self.activations, share, scores);
            }
        }
    }

    /// Adds `share` of the paper's 2·tanh(c)/3, which is the same for every row, to `offset`.
    pub(crate) fn add_offset(self, kernels: &dyn Kernels<N>, share: N, offset: &mut N) {
        let two_thirds = [Row::splat(N::THIRD.plus(N::THIRD))];
        kernels.score(
            &two_thirds,
            self.head_tanh,
            share,
            core::slice::from_mut(offset),
        );
    }

    /// Moves the particles, straight in place. The head goes first, because its gradient needs the
    /// activations that the deltas then overwrite.
    #[inline]
    pub(crate) fn update(
        mut self,
        kernels: &dyn Kernels<N>,
        neuron: Neuron,
        batch: &impl Batch<N>,
        descent: &Descent<'_, N>,
    ) {
        let mut noise = Streams::UNSEEDED;
        descent.key.seed(&mut noise, self.first);
        let mut tile = [Row::splat(N::ZERO); HEAD_TILE];
        match neuron {
            Neuron::Weighted => self.backward_weighted(kernels, descent, &mut noise, &mut tile),
            Neuron::Paper => self.backward_paper(kernels, descent, &mut noise, &mut tile[0]),
        }
        batch.descend(
            kernels,
            self.activations,
            self.weights,
            &mut noise,
            &descent.rates,
        );
    }

    #[inline(always)]
    fn backward_weighted(
        &mut self,
        kernels: &dyn Kernels<N>,
        descent: &Descent<'_, N>,
        noise: &mut Streams,
        tile: &mut [Row<N>; HEAD_TILE],
    ) {
        let mut by_output = descent.residuals.transposed();
        let heads = self.head.chunks_mut(HEAD_TILE);
        for (head, head_tanh) in heads.zip(self.head_tanh.chunks(HEAD_TILE)) {
            let gradient = first_mut(tile, head.len());
            copy_rows(head_tanh, gradient);
            kernels.slope(&by_output, self.activations, gradient);
            kernels.update(gradient, head, noise, &descent.rates);
            by_output = by_output.skip(HEAD_TILE);
        }
        kernels.slope(&descent.residuals, self.head_tanh, self.activations);
    }

    #[inline(always)]
    fn backward_paper(
        &mut self,
        kernels: &dyn Kernels<N>,
        descent: &Descent<'_, N>,
        noise: &mut Streams,
        constant: &mut Row<N>,
    ) {
        let constant = core::slice::from_mut(constant);
        let residual_sum = Matrix::new(core::slice::from_ref(&descent.residual_sum), 1, 1);
        fill_live(constant, N::THIRD.plus(N::THIRD), self.live);
        kernels.slope(&residual_sum, constant, self.head_tanh);
        kernels.update(self.head_tanh, self.head, noise, &descent.rates);
        fill_live(constant, N::THIRD, self.live);
        kernels.slope(&descent.residuals, constant, self.activations);
    }
}

/// `value` in the first `live` lanes, and zero in the rest.
#[inline(never)]
fn fill_live<N: Number>(rows: &mut [Row<N>], value: N, live: usize) {
    rows.iter_mut().for_each(|row| row.fill(value));
    mask(rows, live);
}

/// Zeroes the lanes from `live` on.
#[inline(never)]
fn mask<N: Number>(rows: &mut [Row<N>], live: usize) {
    for row in rows {
        row.get_mut(live..).unwrap_or_default().fill(N::ZERO);
    }
}

#[inline(never)]
fn copy_rows<N: Copy>(from: &[Row<N>], to: &mut [Row<N>]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
