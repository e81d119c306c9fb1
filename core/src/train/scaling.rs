//! The trainer's scaler and transform.

use super::Trainer;
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{Scaling, SoftFloat};
use crate::model::{are_sound, is_mixing_entry};
use crate::pipeline::fit_scaling;
use crate::train::Dataset;

impl<N: Number> Trainer<'_, N> {
    /// Standardises every column from `data`, and drops any transform. The particles stay.
    ///
    /// Glitched rows are kept out of the statistics, and heavy tails are bent in.
    pub fn fit_scaler(&mut self, data: &impl Dataset<N>) -> Result<(), Error> {
        self.check_columns(data)?;
        self.body.reset_scaler();
        (0..self.body.shape.inputs).try_for_each(|column| self.fit_column(data, column))
    }

    /// Standardises one column, keeping its emphasis: a bounded piece of
    /// [`fit_scaler`](Self::fit_scaler). The scaler counts as fitted once the last column is.
    pub fn fit_column(&mut self, data: &impl Dataset<N>, column: usize) -> Result<(), Error> {
        self.check_columns(data)?;
        Quantity::Inputs.within(column, 0, self.body.shape.inputs.saturating_sub(1))?;
        if let Some(slot) = self.body.columns.get_mut(column) {
            let limit = SoftFloat::from_f32(N::scaling(slot).limit);
            *slot = N::column(&fit_scaling(
                data.rows(),
                |row| data.reading(row, column),
                limit,
            ));
        }
        self.body.has_scaler |= column + 1 == self.body.shape.inputs;
        Ok(())
    }

    /// Gives an input another limit, and the gain that goes with it.
    pub(super) fn set_limit(&mut self, input: usize, limit: SoftFloat) {
        if let Some(column) = self.body.columns.get_mut(input) {
            let old = N::scaling(column);
            let gain = SoftFloat::from_f32(old.gain) * limit / SoftFloat::from_f32(old.limit);
            *column = N::column(&Scaling {
                gain: gain.to_f32(),
                limit: limit.to_f32(),
                ..old
            });
        }
    }

    /// Feeds readings to the network as they are, as the papers do.
    pub fn disable_scaler(&mut self) {
        let limit = N::widest_limit(self.body.shape.inputs);
        self.body.columns.fill(N::column(&Scaling {
            center: 0.0,
            gain: 1.0,
            limit,
            knee: 0.0,
        }));
        self.body.has_scaler = true;
    }

    /// Whether the scaler has been fitted, set or disabled.
    pub const fn has_scaler(&self) -> bool {
        self.body.has_scaler
    }

    /// Each column's scaling.
    pub fn scalings(&self) -> impl ExactSizeIterator<Item = Scaling> + Clone {
        self.body.columns.iter().map(N::scaling)
    }

    /// Replaces each column's scaling by what `change` makes of its index and its present one.
    /// `change` is called twice for each, since nothing is stored until all have passed.
    ///
    /// For `i16` the values are rounded, and the limits must sum to at most 254.
    pub fn rescale(&mut self, change: impl Fn(usize, Scaling) -> Scaling) -> Result<(), Error> {
        let changed = self
            .scalings()
            .enumerate()
            .map(|(index, old)| change(index, old));
        Error::Setting(Quantity::Scaling).unless(are_sound::<N>(changed))?;
        for (index, column) in self.body.columns.iter_mut().enumerate() {
            *column = N::column(&change(index, N::scaling(column)));
        }
        self.body.has_scaler = true;
        Ok(())
    }

    /// The upper triangle, row by row, of the matrix that multiplies the scaled inputs. It is empty
    /// unless the shape has [`mixing`](crate::Shape::mixing).
    pub fn mixing(&self) -> &[N] {
        self.body.mixing
    }

    /// Replaces the [`mixing`](Self::mixing) matrix. Its entries may be up to 1,000 in size.
    pub fn set_mixing(&mut self, triangle: &[N]) -> Result<(), Error> {
        Quantity::Transform.equal(triangle.len(), self.body.mixing.len())?;
        Error::Setting(Quantity::Transform)
            .unless(triangle.iter().copied().all(is_mixing_entry))?;
        self.body
            .mixing
            .iter_mut()
            .zip(triangle)
            .for_each(|(to, from)| *to = *from);
        Ok(())
    }

    /// Writes `readings` in standard deviations to `out`, whatever transform is in force.
    pub(crate) fn standardise(&mut self, readings: &[N], out: &mut [f32]) {
        let (columns, scaled) = (&*self.body.columns, &mut *self.body.work);
        self.body.backend.kernels().scale(columns, readings, scaled);
        for (out, (column, z)) in out.iter_mut().zip(columns.iter().zip(scaled)) {
            let limit = N::scaling(column).limit.max(f32::MIN_POSITIVE);
            *out = Scaling::CLIP * z.to_f32(N::FORMATS.input) / limit;
        }
    }

    pub(super) fn check_columns(&self, data: &impl Dataset<N>) -> Result<(), Error> {
        Quantity::Inputs.equal(data.inputs(), self.body.shape.inputs)?;
        Error::NoSamples.unless(data.rows() > 0)
    }
}
