//! A trained network as constant data, which predicts straight from flash.
//!
//! `mfld export --format rust` writes a [`Frozen`] as a `static`. Its rows are laid out as the
//! kernels read them, so it runs on the chip's back end with no copy in RAM.

use crate::arena::take;
use crate::matrix::Matrix;
use crate::number::Arithmetic;
use crate::real::Real;
use crate::samples::check_readings;
use crate::scaler::Scaler;
use crate::strip::LANES;
use crate::{Backend, Error, Neuron, Number, Prediction, Quantity, Shape, Trainer};

pub use crate::backend::Row;
pub use crate::backend::scalar::tables::TANH;

/// A column's [`Scaling`](crate::Scaling), ready to apply.
pub type Column<N> = <N as Arithmetic>::Column;

/// What prediction needs of a [`Trainer`], with all that does not depend on the row worked out.
///
/// The fields are public so that generated code can spell them out. An `i16` network gives the
/// bits that its trainer gives, and an `f32` one differs only as two back ends may.
///
/// ```
/// use mfld::frozen::Frozen;
/// use mfld::{Arena, Samples, Settings, Shape, Trainer};
///
/// const SHAPE: Shape = Shape::new(1, 20, 2);
/// let samples = Samples::<i16>::new(&[510, 498, 890, 902], &[0, 0, 1, 1], 1)?;
/// let mut arena = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
/// let mut trainer = Trainer::new(SHAPE, Settings::for_rows(4).with_steps(50), &mut arena)?;
/// trainer.fit_scaler(&samples)?;
/// while !trainer.is_finished() {
///     trainer.step(&samples)?;
/// }
///
/// let mut store = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
/// let frozen = Frozen::new(&mut trainer, &mut store)?;
/// let mut scratch = [0; SHAPE.coordinates()];
/// assert_eq!(
///     frozen.predict(&[700], &mut scratch)?.probabilities(),
///     trainer.predict(&[700])?.probabilities()
/// );
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Frozen<'a, N: Number> {
    /// One for each input.
    pub columns: &'a [Column<N>],
    /// The upper triangle of the mixing matrix, row by row, or nothing.
    pub mixing: &'a [N],
    /// For each strip of 16 particles, a row for each input and then one for the bias.
    pub weights: &'a [Row<N>],
    /// For each strip, a row for each output: what it weighs each particle's activation by.
    pub heads: &'a [Row<N>],
    /// The number of scores.
    pub outputs: usize,
    /// Whether two classes share a single score.
    pub has_one_score: bool,
    /// The power of two by which a strip's part of a score is multiplied.
    pub share: N,
    /// The part of each score that is the same for every row: the paper's 2·tanh(c)/3.
    pub offset: N,
    /// The factor from a score to a logit.
    pub gain: N::Gain,
}

impl<'a, N: Number> Frozen<'a, N> {
    /// Copies `trainer`'s network into `store`, which must be as long as the trainer's arena.
    pub fn new(trainer: &mut Trainer<'_, N>, mut store: &'a mut [u32]) -> Result<Self, Error> {
        let shape = *trainer.shape();
        Quantity::ArenaWords.within(store.len(), shape.arena_words::<N>(), usize::MAX)?;
        // A trainer that cannot predict yet says why.
        trainer.predict(take(&mut store, shape.inputs as u64))?;

        let columns: &mut [Column<N>] = take(&mut store, shape.inputs as u64);
        for (column, scaling) in columns.iter_mut().zip(trainer.scalings()) {
            *column = N::column(&scaling);
        }
        let mixing: &mut [N] = take(&mut store, trainer.mixing().len() as u64);
        for (to, from) in mixing.iter_mut().zip(trainer.mixing()) {
            *to = *from;
        }
        let weights = copy_rows(trainer, 0, shape.inputs + 1, &mut store);
        let heads = copy_rows(trainer, shape.inputs + 1, shape.outputs(), &mut store);
        N::SCALAR.tanh(heads);

        let halvings = shape.strips().next_power_of_two().trailing_zeros() as i32;
        let share = N::from_real(Real::ONE.shifted(N::FORMATS.unit - halvings));
        let offset = match shape.neuron {
            Neuron::Weighted => N::ZERO,
            Neuron::Paper => split_paper_heads(&shape, heads, share),
        };
        Ok(Self {
            columns,
            mixing,
            weights,
            heads,
            outputs: shape.outputs(),
            has_one_score: shape.has_one_score(),
            share,
            offset,
            gain: trainer.gain(),
        })
    }

    /// The numbers of working memory that [`predict`](Self::predict) needs.
    pub const fn scratch_len(&self) -> usize {
        self.outputs.saturating_add(self.columns.len() + 1)
    }

    /// Classifies one row of raw readings, on the fastest back end that this processor runs.
    pub fn predict<'s>(
        &self,
        readings: &[N],
        mut scratch: &'s mut [N],
    ) -> Result<Prediction<'s, N>, Error> {
        check_readings(readings, self.columns.len())?;
        let width = self.columns.len() + 1;
        let inputs = scratch.split_off_mut(..width).ok_or(Error::Full)?;
        let scores = scratch.split_off_mut(..self.outputs).ok_or(Error::Full)?;
        let kernels = Backend::<N>::best().kernels();
        let scaler = Scaler {
            kernels,
            columns: self.columns,
            mixing: self.mixing,
        };
        scaler.apply(readings, inputs);

        scores.fill(N::ZERO);
        let (mut weights, mut heads) = (self.weights, self.heads);
        let mut activations = [Row::splat(N::ZERO)];
        while let Some(weights) = weights.split_off(..width)
            && let Some(heads) = heads.split_off(..self.outputs)
        {
            kernels.product(&Matrix::new(inputs, 1, width), weights, &mut activations);
            kernels.tanh(&mut activations);
            kernels.score(heads, &activations, self.share, scores);
        }
        for score in scores.iter_mut() {
            *score = score.plus(self.offset);
        }
        Ok(Prediction::from_scores(
            scores,
            self.has_one_score,
            self.gain,
        ))
    }
}

/// `count` coordinates of every particle from `first` on, with zeros in the lanes past the last.
fn copy_rows<'a, N: Number>(
    trainer: &Trainer<'_, N>,
    first: usize,
    count: usize,
    store: &mut &'a mut [u32],
) -> &'a mut [Row<N>] {
    let strips = trainer.shape().strips();
    let rows: &mut [Row<N>] = take(store, strips as u64 * count as u64);
    let places = (0..strips).flat_map(|strip| (0..count).map(move |index| (strip, first + index)));
    for (row, (strip, index)) in rows.iter_mut().zip(places) {
        for (lane, cell) in row.iter_mut().enumerate() {
            let value = trainer.coordinate(strip * LANES + lane, index);
            *cell = N::from_f32(value.unwrap_or(0.0), N::FORMATS.weight);
        }
    }
    rows
}

/// The paper's neuron is a weighted one whose every head is ⅓, plus a constant. Replaces each
/// tanh(c) in `heads` by that ⅓, and returns the constant.
fn split_paper_heads<N: Number>(shape: &Shape, heads: &mut [Row<N>], share: N) -> N {
    let two_thirds = [Row::splat(N::THIRD.plus(N::THIRD))];
    let mut offset = [N::ZERO];
    for head in heads.iter() {
        N::SCALAR.score(&two_thirds, &[*head], share, &mut offset);
    }
    let cells = heads.iter_mut().flat_map(|row| row.iter_mut());
    cells
        .take(shape.particles)
        .for_each(|cell| *cell = N::THIRD);
    offset[0]
}
