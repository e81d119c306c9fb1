//! Particles one number at a time, whatever their layout in memory.

use super::Trainer;
use crate::strip::LANES;
use crate::{Error, Number, Quantity};

impl<N: Number> Trainer<'_, N> {
    /// One number of a particle, whose coordinates are `[w.., b, head..]`.
    pub fn coordinate(&self, particle: usize, index: usize) -> Option<f32> {
        Some(self.cell(particle, index)?.to_f32(N::FORMATS.weight))
    }

    /// Sets one number of a particle. For `i16` it is rounded, and saturates at ±16.
    pub fn set_coordinate(
        &mut self,
        particle: usize,
        index: usize,
        value: f32,
    ) -> Result<(), Error> {
        let cell = self
            .cell_mut(particle, index)
            .filter(|_| is_coordinate(value));
        *cell.ok_or(Error::Setting(Quantity::Coordinate))? = N::from_f32(value, N::FORMATS.weight);
        Ok(())
    }

    pub(super) fn cell(&self, particle: usize, index: usize) -> Option<N> {
        Some(self.regions.rows.get(self.row_of(particle, index)?)?[particle % LANES])
    }

    pub(super) fn cell_mut(&mut self, particle: usize, index: usize) -> Option<&mut N> {
        let row = self.row_of(particle, index)?;
        Some(&mut self.regions.rows.get_mut(row)?[particle % LANES])
    }

    fn row_of(&self, particle: usize, index: usize) -> Option<usize> {
        let exists = particle < self.shape.particles && index < self.shape.coordinates();
        exists.then(|| particle / LANES * self.shape.rows_per_strip() + index)
    }
}

/// Whether `value` is finite, and so small that no sum of its products with inputs is not.
pub(super) fn is_coordinate(value: f32) -> bool {
    value.abs().to_bits() <= 1e20_f32.to_bits()
}
