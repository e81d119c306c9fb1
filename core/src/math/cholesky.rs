//! Cholesky's factor of a small symmetric matrix, in fixed point.
//!
//! It gives the same bits on every processor, and needs no FPU. The products are whole numbers, and only
//! the few divisions and the solves are in [`SoftFloat`].

use super::{SoftFloat, first_mut};

/// The bits after the point of a matrix's entries, which are under 1, and of its factor's.
pub const CELL_BITS: i32 = 30;
/// The most rows.
pub const MAX_ORDER: usize = 32;
/// Rounding could leave a pivot at 0 or less, so it counts as at least this many of the last place.
const LEAST_PIVOT: i64 = 16;

/// The entries of a lower triangle with this many rows.
pub const fn triangle(order: usize) -> usize {
    order * (order + 1) / 2
}

/// The rows of a lower triangle, each of which ends on the diagonal.
pub fn triangle_rows<T>(mut cells: &[T]) -> impl Iterator<Item = &[T]> + Clone {
    (1..usize::MAX).map_while(move |len| cells.split_off(..len))
}

/// The same, to change.
pub fn triangle_rows_mut<T>(mut cells: &mut [T]) -> impl Iterator<Item = &mut [T]> {
    (1..usize::MAX).map_while(move |len| cells.split_off_mut(..len))
}

/// The lower triangle L for which a matrix is L·Lᵀ.
pub struct Cholesky<'a> {
    pub cells: &'a mut [i32],
    /// One over each entry of its diagonal.
    inverses: [SoftFloat; MAX_ORDER],
}

impl<'a> Cholesky<'a> {
    /// Factors the lower triangle in `cells` in place, with a `ridge` added to its diagonal.
    #[inline(never)]
    pub fn new(cells: &'a mut [i32], ridge: i32) -> Self {
        let mut inverses = [SoftFloat::ZERO; MAX_ORDER];
        for index in 0..MAX_ORDER {
            let Some((done, rest)) = cells.split_at_mut_checked(triangle(index)) else {
                break;
            };
            let Some((diagonal, row)) = rest.get_mut(..=index).and_then(<[i32]>::split_last_mut)
            else {
                break;
            };
            for (column, (other, &inverse)) in triangle_rows(done).zip(&inverses).enumerate() {
                if let Some((cell, earlier)) = first_mut(row, column + 1).split_last_mut() {
                    let rest = SoftFloat::new(remainder(*cell, earlier, other), -CELL_BITS);
                    *cell = (rest * inverse).round();
                }
            }
            let pivot =
                remainder(diagonal.wrapping_add(ridge), row, row).max(LEAST_PIVOT << CELL_BITS);
            let root = SoftFloat::new(pivot, -2 * CELL_BITS).sqrt();
            (*diagonal, inverses[index]) = (root.shifted(CELL_BITS).round(), SoftFloat::ONE / root);
        }
        Self { cells, inverses }
    }

    /// log₂ of the matrix's determinant, in 256ths.
    pub fn octaves(&self) -> i32 {
        let rows = triangle_rows(self.cells).zip(&self.inverses);
        rows.fold(0, |sum, (_, inverse)| sum - 2 * inverse.octaves())
    }

    /// Multiplies `vector`, which is 0 before `start`, by L⁻¹. Returns the square of its new length.
    #[inline(never)]
    pub fn solve_lower(&self, vector: &mut [SoftFloat], start: usize) -> SoftFloat {
        let mut squares = SoftFloat::ZERO;
        for (row, &inverse) in triangle_rows(self.cells).zip(&self.inverses).skip(start) {
            if let Some((own, earlier)) = first_mut(vector, row.len()).split_last_mut() {
                let terms = row.iter().zip(&*earlier).skip(start);
                *own = terms.fold(*own, |sum, (&cell, &known)| sum - entry(cell) * known) * inverse;
                squares = squares + *own * *own;
            }
        }
        squares
    }

    /// Multiplies `vector` by L⁻ᵀ, taking only as many rows of L as it has entries.
    #[inline(never)]
    pub fn solve_upper(&self, mut vector: &mut [SoftFloat]) {
        while let Some((own, earlier)) = vector.split_last_mut() {
            *own = *own * self.inverses[earlier.len() % MAX_ORDER];
            let row = self
                .cells
                .get(triangle(earlier.len())..)
                .unwrap_or_default();
            for (other, &cell) in earlier.iter_mut().zip(row) {
                *other = *other - entry(cell) * *own;
            }
            vector = earlier;
        }
    }
}

fn entry(cell: i32) -> SoftFloat {
    SoftFloat::from_int(cell).shifted(-CELL_BITS)
}

/// `cell` less the product of two rows, with twice the bits after the point.
#[inline(never)]
fn remainder(cell: i32, left: &[i32], right: &[i32]) -> i64 {
    let products = left
        .iter()
        .zip(right)
        .map(|(&a, &b)| i64::from(a) * i64::from(b));
    (i64::from(cell) << CELL_BITS).wrapping_sub(products.fold(0, i64::wrapping_add))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_a_badly_conditioned_system() {
        // Half of Hilbert's matrix, whose condition is 15,000.
        let exact = |row: usize, column: usize| 0.5 / (row + column + 1) as f64;
        let mut cells = [0; triangle(4)];
        for (row, own) in triangle_rows_mut(&mut cells).enumerate() {
            for (column, cell) in own.iter_mut().enumerate() {
                *cell = (exact(row, column) * f64::from(1 << CELL_BITS)) as i32;
            }
        }
        let wanted = [1.0, -2.0, 3.0, 0.5];
        let mut vector: [SoftFloat; 4] = core::array::from_fn(|row| {
            SoftFloat::from_f32(
                (0..4)
                    .map(|column| exact(row, column) * wanted[column])
                    .sum::<f64>() as f32,
            )
        });
        let factor = Cholesky::new(&mut cells, 0);
        factor.solve_lower(&mut vector, 0);
        factor.solve_upper(&mut vector);
        for (found, wanted) in vector.iter().zip(wanted) {
            assert!(
                (f64::from(found.to_f32()) - wanted).abs() < 2e-3,
                "{found:?}"
            );
        }
        let determinant = 1.0 / (16.0 * 6_048_000.0);
        assert!((f64::from(factor.octaves()) / 256.0 - libm::log2(determinant)).abs() < 0.04);
    }
}
