//! The product of signs by table lookup, in portable code. [`patterns`](crate::kernels::patterns) has the idea.
//!
//! It tabulates a few lanes of one group at a time, so that the table fits a microcontroller's stack.

use crate::kernels::Row;
use crate::kernels::patterns::{GROUP, PATTERNS, Patterns, Product, pattern};
use crate::math::LANES;

/// A table for this many lanes takes 512 bytes of stack.
const TABLE_LANES: usize = 4;

type Part = [f32; TABLE_LANES];

pub fn multiply(
    patterns: Patterns<'_>,
    product: Product<'_>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
) {
    if let Product::Forward { start, .. } = product {
        out.fill(*start);
    }
    for (first, groups, words) in patterns.passes() {
        for (group, part) in
            (0..groups).flat_map(|group| (0..LANES / TABLE_LANES).map(move |part| (group, part)))
        {
            let table = tabulate(product, rows, (first + group) * GROUP, part);
            for (index, (row, &word)) in out.iter_mut().zip(words).enumerate() {
                let sums = table[pattern(word, group)];
                let values = row.iter_mut().skip(part * TABLE_LANES).zip(sums);
                match product {
                    Product::Forward { .. } => values.for_each(|(value, sum)| *value += sum),
                    Product::Backward { halves, .. } => {
                        let factor = halves.get(index).copied().unwrap_or(0.0);
                        values.for_each(|(value, sum)| *value += factor * sum);
                    }
                }
            }
        }
    }
}

/// Every signed sum of the five rows from `first` on. Each row doubles the table.
fn tabulate(
    product: Product<'_>,
    rows: &[Row<f32>],
    first: usize,
    part: usize,
) -> [Part; PATTERNS] {
    let mut table = [[0.0; TABLE_LANES]; PATTERNS];
    for bit in 0..GROUP {
        let values = rows
            .get(first + bit)
            .and_then(|row| row.as_chunks().0.get(part));
        let term: Part = values.map_or([0.0; TABLE_LANES], |values: &Part| {
            values.map(|value| value * product.factor(first + bit))
        });
        let Some((clear, set)) = table.split_at_mut_checked(1 << bit) else {
            break;
        };
        for (clear, set) in clear.iter_mut().zip(set) {
            for lane in 0..TABLE_LANES {
                (clear[lane], set[lane]) = (clear[lane] - term[lane], clear[lane] + term[lane]);
            }
        }
    }
    table
}
