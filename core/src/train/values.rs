//! Rows that are labelled by quantities, and the loss that a regressor descends on them.

use super::{Dataset, Gather};
use crate::error::{Error, Quantity};
use crate::kernels::{Kernels, Number};
use crate::math::{Draw, Matrix, SoftFloat, check_readings, pieces_mut};
use crate::network::Loss;
use crate::pipeline::{Output, Scaler};

/// Borrowed rows, each with the quantities that a [regressor](crate::Shape::regressor) is to give.
///
/// ```
/// use mfld::{Arena, Output, Settings, Shape, Trainer, ValueSamples};
///
/// // A thermistor's counts, and a reference thermometer's degrees.
/// let (counts, degrees) = ([310, 405, 512, 620, 715], [5.0, 15.0, 25.0, 35.0, 45.0]);
/// let outputs = [Output::fit(degrees.iter().copied())];
/// let samples = ValueSamples::<i16>::new(&counts, &degrees, 1, &outputs)?;
///
/// const SHAPE: Shape = Shape::regressor(1, 32, 1); // inputs, particles, outputs
/// let mut arena = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
/// let mut trainer = Trainer::new(SHAPE, Settings::for_values(5), &mut arena)?;
/// trainer.fit_scaler(&samples)?;
/// while !trainer.is_finished() {
///     trainer.step(&samples)?;
/// }
///
/// let (model, mut scratch) = (trainer.model()?.with_outputs(&outputs)?, [0; 4]);
/// let estimate = model.estimate_readings(&[566], &mut scratch)?.get(0);
/// assert!(estimate.is_some_and(|estimate| (estimate.value - 30.0).abs() < 1.0));
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ValueSamples<'a, N> {
    readings: &'a [N],
    values: &'a [f32],
    outputs: &'a [Output],
    inputs: usize,
    rows: usize,
}

impl<'a, N: Number> ValueSamples<'a, N> {
    /// Row by row, `readings` has `inputs` numbers and `values` one for each of `outputs`, which
    /// standardise them. All are checked here, once.
    pub fn new(
        readings: &'a [N],
        values: &'a [f32],
        inputs: usize,
        outputs: &'a [Output],
    ) -> Result<Self, Error> {
        Quantity::Inputs.within(inputs, 1, N::MAX_INPUTS)?;
        Quantity::Outputs.within(outputs.len(), 1, Output::MAX)?;
        Error::Setting(Quantity::Scale).unless(outputs.iter().all(Output::is_sound))?;
        let rows = values.len().checked_div(outputs.len()).unwrap_or(0);
        Quantity::Rows.within(rows, 0, u32::MAX as usize)?;
        Quantity::Outputs.equal(values.len(), rows * outputs.len())?;
        check_readings(values, values.len())?;
        check_readings(readings, rows.saturating_mul(inputs))?;
        Ok(Self {
            readings,
            values,
            outputs,
            inputs,
            rows,
        })
    }

    /// One row's readings and quantities.
    pub fn row(&self, row: usize) -> Option<(&'a [N], &'a [f32])> {
        (row < self.rows).then_some(())?;
        let outputs = self.outputs.len();
        Some((
            self.readings.get(row * self.inputs..)?.get(..self.inputs)?,
            self.values.get(row * outputs..)?.get(..outputs)?,
        ))
    }
}

impl<N: Number> Dataset<N> for ValueSamples<'_, N> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn inputs(&self) -> usize {
        self.inputs
    }

    fn label(&self, _row: usize) -> u8 {
        0
    }

    fn reading(&self, row: usize, column: usize) -> N {
        let cell = self.row(row).and_then(|(readings, _)| readings.get(column));
        cell.copied().unwrap_or(N::ZERO)
    }
}

impl<N: Number> Gather<N> for ValueSamples<'_, N> {
    type Batch<'b> = Matrix<'b, N>;
    const HAS_VALUES: bool = true;

    fn outputs(&self) -> &[Output] {
        self.outputs
    }

    fn values(&self, row: usize) -> &[f32] {
        self.row(row).map_or(&[], |(_, values)| values)
    }

    #[inline]
    fn scale_row(
        &self,
        row: usize,
        kernels: &dyn Kernels<N>,
        scaler: &Scaler<'_, N>,
        out: &mut [N],
    ) {
        if let Some((readings, _)) = self.row(row) {
            scaler.apply(kernels, readings, out);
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

/// Replaces each score by its error, clipped to ±1 and halved this many times: the slope of Huber's loss.
/// Returns that loss, and the clipped errors' mean size.
#[inline(never)]
pub(super) fn to_errors<N: Number>(
    scores: &mut [N],
    data: &impl Dataset<N>,
    draw: Draw,
    gain: N::Gain,
    halvings: i32,
) -> (Loss, SoftFloat) {
    let (factor, outputs) = (N::factor(gain), data.outputs());
    let (mut loss, mut sizes, count) = (
        SoftFloat::ZERO,
        SoftFloat::ZERO,
        SoftFloat::from_count(scores.len()),
    );
    for (row, scores) in draw.zip(pieces_mut(scores, outputs.len())) {
        for ((score, &value), output) in scores.iter_mut().zip(data.values(row)).zip(outputs) {
            let error = score.to_soft_float() * factor - output.standardise(value);
            let slope = match error.log2() {
                ..0 => error,
                _ if error < SoftFloat::ZERO => -SoftFloat::ONE,
                _ => SoftFloat::ONE,
            };
            loss = loss + slope * (error - slope.shifted(-1));
            sizes = sizes + slope.abs();
            *score = N::from_soft_float(slope.shifted(N::FORMATS.unit - halvings));
        }
    }
    (Loss::of(loss / count), sizes / count)
}
