//! AVX2's arithmetic for the product of signs by table lookup.
//!
//! A table's entry is a row, which is two vectors. So two loads and two adds take five terms in sixteen lanes.

use core::arch::x86_64::*;

use super::Halves;
use crate::kernels::Row;
use crate::kernels::patterns::Word;
use crate::kernels::x86::avx2::Avx2;
use crate::kernels::x86::lookup::{Pass, Table, Unit, each_entry};

impl Unit for Avx2 {
    type Lanes = Halves;

    #[inline(always)]
    fn load(row: &Row<f32>) -> Halves {
        super::load(row)
    }

    #[inline(always)]
    fn store(row: &mut Row<f32>, lanes: Halves) {
        super::store(row, lanes);
    }

    #[inline(always)]
    fn add(self, left: Halves, right: Halves) -> Halves {
        // SAFETY: `self` proves the features.
        unsafe {
            [
                _mm256_add_ps(left[0], right[0]),
                _mm256_add_ps(left[1], right[1]),
            ]
        }
    }

    #[inline(always)]
    fn subtract(self, left: Halves, right: Halves) -> Halves {
        // SAFETY: as in `add`.
        unsafe {
            [
                _mm256_sub_ps(left[0], right[0]),
                _mm256_sub_ps(left[1], right[1]),
            ]
        }
    }

    #[inline(always)]
    fn scaled(self, factor: f32, lanes: Halves) -> Halves {
        // SAFETY: as in `add`.
        unsafe {
            let factor = _mm256_set1_ps(factor);
            [
                _mm256_mul_ps(factor, lanes[0]),
                _mm256_mul_ps(factor, lanes[1]),
            ]
        }
    }

    #[inline(always)]
    fn add_scaled(self, sum: Halves, factor: f32, lanes: Halves) -> Halves {
        // SAFETY: as in `add`.
        unsafe {
            let factor = _mm256_set1_ps(factor);
            [
                _mm256_fmadd_ps(factor, lanes[0], sum[0]),
                _mm256_fmadd_ps(factor, lanes[1], sum[1]),
            ]
        }
    }

    #[inline(always)]
    fn add_entries<const FIRST: usize, const GROUPS: usize>(
        self,
        sum: Halves,
        tables: &[Table<Halves>; GROUPS],
        word: Word,
    ) -> Halves {
        // SAFETY: as in `add`.
        unsafe { add_entries::<FIRST, GROUPS>(sum, tables, word) }
    }

    fn pass<const GROUPS: usize>(self, groups: &Pass<'_>, out: &mut [Row<f32>]) {
        // SAFETY: as in `add`.
        unsafe { pass::<GROUPS>(self, groups, out) }
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,fma,bmi2")]
fn pass<const GROUPS: usize>(unit: Avx2, pass: &Pass<'_>, out: &mut [Row<f32>]) {
    pass.run::<_, GROUPS>(unit, out);
}

#[inline]
#[target_feature(enable = "avx2,fma,bmi2")]
fn add_entries<const FIRST: usize, const GROUPS: usize>(
    [mut low, mut high]: Halves,
    tables: &[Table<Halves>; GROUPS],
    word: Word,
) -> Halves {
    // SAFETY: it reads `GROUPS` tables at most, and the mask keeps each offset within its table.
    unsafe {
        each_entry!(
            GROUPS from FIRST, tables, word;
            ymm_reg: low and other_low at 0, high and other_high at 32
        );
    }
    [low, high]
}
