//! Each kernel, with each of its buffers in turn at the very edge of memory that may be read.

use bytemuck::Pod;

use super::arguments::{MAX_LEN, MAX_OTHER, column, rates, streams};
use crate::kernels::{Kernels, Number, Row};
use crate::math::{Matrix, Scaling, SoftFloat, first_mut};

/// The least length of each area that [`touch_edges`] takes.
pub const fn area_words<N: Number>() -> usize {
    MAX_LEN * size_of::<Row<N>>() / 4
}

/// Runs every kernel at every length, with each buffer at the start and at the end of `fenced`. If the
/// memory around `fenced` traps, it returns only if no kernel reaches past a buffer. The lengths give the
/// buffers every alignment.
pub fn touch_edges<N: Number>(
    kernels: &dyn Kernels<N>,
    fenced: &mut [u32],
    spare: [&mut [u32]; 2],
) {
    let [second, third] = spare;
    let mut areas = [fenced, second, third];
    for _ in 0..areas.len() {
        for is_at_end in [true, false] {
            for len in 0..=MAX_LEN {
                let mut edges = Edges {
                    areas: &mut areas,
                    is_at_end,
                };
                edges.elementwise(kernels, len);
                for other in [1, 2, 3 + len % (MAX_OTHER - 2)] {
                    edges.products(kernels, len, other);
                    edges.products(kernels, other, len);
                }
            }
        }
        areas.rotate_left(1);
    }
}

struct Edges<'a, 'm> {
    areas: &'a mut [&'m mut [u32]; 3],
    is_at_end: bool,
}

impl Edges<'_, '_> {
    /// Three buffers of zeros with these lengths, one in each area.
    fn place<A: Pod, B: Pod, C: Pod>(
        &mut self,
        lens: [usize; 3],
    ) -> (&mut [A], &mut [B], &mut [C]) {
        fn at_edge<T: Pod>(area: &mut [u32], len: usize, is_at_end: bool) -> &mut [T] {
            let (bytes, wanted) = (
                bytemuck::must_cast_slice_mut::<_, u8>(area),
                len * size_of::<T>(),
            );
            let start = if is_at_end { bytes.len() - wanted } else { 0 };
            let bytes = first_mut(&mut bytes[start..], wanted);
            bytes.fill(0);
            bytemuck::cast_slice_mut(bytes)
        }
        let [first, second, third] = self.areas;
        (
            at_edge(first, lens[0], self.is_at_end),
            at_edge(second, lens[1], self.is_at_end),
            at_edge(third, lens[2], self.is_at_end),
        )
    }

    fn elementwise<N: Number>(&mut self, kernels: &dyn Kernels<N>, len: usize) {
        let (columns, readings, out) = self.place::<N::Column, N, N>([len; 3]);
        columns.fill(column::<N>(&Scaling {
            center: 0.0,
            gain: 0.5,
            limit: 1.0,
            knee: 0.0,
        }));
        kernels.scale(columns, readings, out);

        let (gradient, weights, tanhs) = self.place::<Row<N>, Row<N>, Row<N>>([len; 3]);
        kernels.tanh(tanhs);
        for mut noise in [None, Some(streams(0, 0, 0))] {
            kernels.update(
                gradient,
                weights,
                noise.as_mut(),
                &rates::<N>(0.5, 3e-4, 0.004),
            );
        }
    }

    fn products<N: Number>(&mut self, kernels: &dyn Kernels<N>, height: usize, depth: usize) {
        let (heads, activations, scores) = self.place([depth, height, height * depth]);
        kernels.score(
            heads,
            activations,
            N::from_soft_float(SoftFloat::ONE.shifted(N::FORMATS.unit)),
            scores,
        );

        let (entries, rows, out) = self.place::<N, Row<N>, Row<N>>([height * depth, depth, height]);
        for matrix in [
            Matrix::new(entries, height, depth),
            Matrix::new(entries, depth, height).transposed(),
        ] {
            kernels.product(&matrix, rows, out);
            kernels.slope(&matrix, rows, out);
            for mut noise in [None, Some(streams(0, 0, 0))] {
                kernels.descend(
                    &matrix,
                    rows,
                    out,
                    noise.as_mut(),
                    &rates::<N>(0.5, 3e-4, 0.004),
                );
            }
        }
    }
}
