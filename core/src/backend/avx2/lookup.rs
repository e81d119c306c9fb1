//! The product of signs by table lookup: one byte load and two load-and-adds for 80 terms.

use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use super::{Halves, load, store};
use crate::backend::Row;
use crate::signs::patterns::{GROUP, PADDING, PASS, PATTERNS, Patterns, Product, SHIFT};

/// One entry to a cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Entry(Halves);

type Table = [Entry; PATTERNS];

/// A pass's tables. The spare entry keeps even a byte that is no pattern inside them.
#[repr(C)]
struct Tables<const GROUPS: usize> {
    tables: [MaybeUninit<Table>; GROUPS],
    spare: Entry,
}

#[target_feature(enable = "avx2,fma")]
pub fn multiply(
    patterns: Patterns<'_>,
    product: Product<'_>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
) {
    for (first, groups, bytes) in patterns.passes() {
        match groups {
            PASS => pass::<PASS>(first, bytes, product, rows, out),
            PADDING => pass::<PADDING>(first, bytes, product, rows, out),
            _ => pass::<{ PASS - PADDING }>(first, bytes, product, rows, out),
        }
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,fma")]
fn pass<const GROUPS: usize>(
    first: usize,
    bytes: &[u8],
    product: Product<'_>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
) {
    // Clearing the tables first would cost as much as filling them.
    let mut tables = Tables {
        tables: [const { MaybeUninit::uninit() }; GROUPS],
        spare: Entry([_mm256_setzero_ps(); 2]),
    };
    for (group, table) in tables.tables.iter_mut().enumerate() {
        tabulate(table, product, rows, (first + group) * GROUP);
    }
    let base = (&raw const tables).cast::<u8>();
    let sum = |patterns: &[u8; GROUPS]| {
        // Two chains for each half keep the adders busy.
        let mut sums = [[_mm256_setzero_ps(); 2]; 2];
        // Loads are the bottleneck, so the patterns come four to a load.
        let words: &[[u8; 4]] = patterns.as_chunks().0;
        for group in 0..GROUPS {
            let pattern = (u32::from_le_bytes(words[group / 4]) >> (8 * (group % 4))) as u8;
            let offset =
                group * size_of::<Table>() + usize::from(pattern) * (size_of::<Entry>() >> SHIFT);
            // SAFETY: every table was filled above, and the offset is before the next table or the spare.
            let entry = unsafe { base.add(offset).cast::<Halves>().read_unaligned() };
            sums[group % 2] = if group < 2 {
                entry
            } else {
                add(sums[group % 2], entry)
            };
        }
        add(sums[0], sums[1])
    };
    let outputs = out.iter_mut().zip(bytes.as_chunks().0);
    match product {
        Product::Forward { start, .. } if first == 0 => {
            let start = load(start);
            outputs.for_each(|(row, patterns)| store(row, add(start, sum(patterns))));
        }
        Product::Forward { .. } => {
            outputs.for_each(|(row, patterns)| store(row, add(load(row), sum(patterns))))
        }
        Product::Backward { halves, .. } => {
            for ((row, patterns), &factor) in outputs.zip(halves) {
                let (factor, old, sum) = (_mm256_set1_ps(factor), load(row), sum(patterns));
                store(
                    row,
                    [
                        _mm256_fmadd_ps(factor, sum[0], old[0]),
                        _mm256_fmadd_ps(factor, sum[1], old[1]),
                    ],
                );
            }
        }
    }
}

/// Fills `table` with every signed sum of the five rows from `first` on: each is one of the four
/// sums of the first two, plus one of the eight of the other three.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn tabulate(table: &mut MaybeUninit<Table>, product: Product<'_>, rows: &[Row<f32>], first: usize) {
    let term = |bit: usize| {
        let [low, high] = rows.get(first + bit).map_or([_mm256_setzero_ps(); 2], load);
        let factor = _mm256_set1_ps(product.factor(first + bit));
        [_mm256_mul_ps(factor, low), _mm256_mul_ps(factor, high)]
    };
    let either = |sum: Halves, term: Halves| [subtract(sum, term), add(sum, term)];
    let both_signs = |term: Halves| [subtract([_mm256_setzero_ps(); 2], term), term];
    let (lowest, third, fourth) = (term(0), term(2), term(3));
    let [clear, set] = both_signs(term(1));
    let pairs = [either(clear, lowest), either(set, lowest)];

    let mut entry = table.as_mut_ptr().cast::<Entry>();
    for one in both_signs(term(4)) {
        for two in either(one, fourth) {
            for three in either(two, third) {
                for &pair in pairs.as_flattened() {
                    // SAFETY: these loops run 2·2·2·4 times, once for each entry of the table.
                    unsafe { entry.write(Entry(add(three, pair))) };
                    entry = entry.wrapping_add(1);
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn add(a: Halves, b: Halves) -> Halves {
    [_mm256_add_ps(a[0], b[0]), _mm256_add_ps(a[1], b[1])]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn subtract(a: Halves, b: Halves) -> Halves {
    [_mm256_sub_ps(a[0], b[0]), _mm256_sub_ps(a[1], b[1])]
}
