//! The trainer's scaler and transform.

use super::Trainer;
use crate::real::Real;
use crate::scaler::{fit, standard_limit};
use crate::{Dataset, Error, Number, Quantity, Scaling};

impl<N: Number> Trainer<'_, N> {
    /// Standardises every column from `data`, and drops any transform. The particles stay.
    ///
    /// Glitched rows are kept out of the statistics, and heavy tails are bent in.
    pub fn fit_scaler(&mut self, data: &impl Dataset<N>) -> Result<(), Error> {
        self.check_columns(data)?;
        self.reset_scaler();
        (0..self.shape.inputs).try_for_each(|column| self.fit_column(data, column))
    }

    /// Standardises one column, keeping its emphasis: a bounded piece of
    /// [`fit_scaler`](Self::fit_scaler). The scaler counts as fitted once the last column is.
    pub fn fit_column(&mut self, data: &impl Dataset<N>, column: usize) -> Result<(), Error> {
        self.check_columns(data)?;
        Quantity::Inputs.within(column, 0, self.shape.inputs.saturating_sub(1))?;
        if let Some(slot) = self.regions.columns.get_mut(column) {
            *slot = N::column(&fit(data, column, Real::from_f32(N::scaling(slot).limit)));
        }
        self.has_scaler |= column + 1 == self.shape.inputs;
        Ok(())
    }

    /// Feeds readings to the network as they are, as the papers do.
    pub fn disable_scaler(&mut self) {
        let limit = N::widest_limit(self.shape.inputs);
        self.regions.columns.fill(N::column(&Scaling {
            center: 0.0,
            gain: 1.0,
            limit,
            knee: 0.0,
        }));
        self.has_scaler = true;
    }

    /// Each column's scaling.
    pub fn scalings(&self) -> impl ExactSizeIterator<Item = Scaling> + Clone {
        self.regions.columns.iter().map(N::scaling)
    }

    /// Replaces each column's scaling by what `change` makes of its index and its present one.
    /// `change` is called twice for each, since nothing is stored until all have passed.
    ///
    /// For `i16` the values are rounded, and the limits must sum to at most 254.
    pub fn rescale(&mut self, change: impl Fn(usize, Scaling) -> Scaling) -> Result<(), Error> {
        check_scalings::<N>(
            self.scalings()
                .enumerate()
                .map(|(index, old)| Ok(change(index, old))),
        )?;
        for (index, column) in self.regions.columns.iter_mut().enumerate() {
            *column = N::column(&change(index, N::scaling(column)));
        }
        self.has_scaler = true;
        Ok(())
    }

    /// The upper triangle, row by row, of the matrix that multiplies the scaled inputs. It is empty
    /// unless the shape has [`mixing`](crate::Shape::mixing).
    pub fn mixing(&self) -> &[N] {
        self.regions.mixing
    }

    /// Replaces the [`mixing`](Self::mixing) matrix. Its entries may be up to 1,000 in size.
    pub fn set_mixing(&mut self, triangle: &[N]) -> Result<(), Error> {
        Quantity::Transform.equal(triangle.len(), self.regions.mixing.len())?;
        if !triangle.iter().copied().all(is_mixing_entry) {
            return Err(Error::Setting(Quantity::Transform));
        }
        self.regions
            .mixing
            .iter_mut()
            .zip(triangle)
            .for_each(|(to, from)| *to = *from);
        Ok(())
    }

    /// Writes `readings` in standard deviations to `out`, whatever transform is in force.
    pub(crate) fn standardise(&mut self, readings: &[N], out: &mut [f32]) {
        let (columns, scaled) = (&*self.regions.columns, &mut *self.regions.inputs);
        self.backend.kernels().scale(columns, readings, scaled);
        for (out, (column, z)) in out.iter_mut().zip(columns.iter().zip(scaled)) {
            let limit = N::scaling(column).limit.max(f32::MIN_POSITIVE);
            *out = Scaling::CLIP * z.to_f32(N::FORMATS.input) / limit;
        }
    }

    /// Columns that give 0 at the standard limit, and a mixing matrix that changes nothing.
    pub(super) fn reset_scaler(&mut self) {
        let limit = standard_limit(self.shape.inputs).to_f32();
        self.regions.columns.fill(N::column(&Scaling {
            center: 0.0,
            gain: 0.0,
            limit,
            knee: 0.0,
        }));
        let mut matrix = &mut *self.regions.mixing;
        let mut width = self.shape.inputs;
        while let Some([diagonal, others @ ..]) = matrix.split_off_mut(..width) {
            *diagonal = N::ONE;
            others.fill(N::ZERO);
            width = others.len();
        }
    }

    pub(super) fn check_columns(&self, data: &impl Dataset<N>) -> Result<(), Error> {
        Quantity::Inputs.equal(data.inputs(), self.shape.inputs)?;
        if data.rows() == 0 {
            Err(Error::NoSamples)
        } else {
            Ok(())
        }
    }
}

pub(super) fn is_mixing_entry<N: Number>(entry: N) -> bool {
    entry.to_f32(N::FORMATS.unit).abs().to_bits() <= 1e3_f32.to_bits()
}

/// Checks each scaling, and then their limits together.
pub(super) fn check_scalings<N: Number>(
    scalings: impl Iterator<Item = Result<Scaling, Error>>,
) -> Result<(), Error> {
    let mut limits = Real::ZERO;
    for scaling in scalings {
        let scaling = scaling?;
        scaling.check()?;
        limits = limits + Real::from_f32(N::scaling(&N::column(&scaling)).limit);
    }
    if limits > Real::from_f32(N::MAX_LIMIT_SUM) {
        Err(Error::Setting(Quantity::Scaling))
    } else {
        Ok(())
    }
}
