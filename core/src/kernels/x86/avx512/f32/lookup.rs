//! AVX-512's arithmetic for the product of signs by table lookup.
//!
//! A table's entry is a row, which is one vector. So one load and one add take five terms in sixteen lanes.

use core::arch::x86_64::*;

use crate::kernels::Row;
use crate::kernels::patterns::Word;
use crate::kernels::x86::avx512::Avx512;
use crate::kernels::x86::lookup::{Pass, Table, Unit, each_entry};

impl Unit for Avx512 {
    type Lanes = __m512;

    #[inline(always)]
    fn load(row: &Row<f32>) -> __m512 {
        super::load(row)
    }

    #[inline(always)]
    fn store(row: &mut Row<f32>, lanes: __m512) {
        super::store(row, lanes);
    }

    #[inline(always)]
    fn add(self, left: __m512, right: __m512) -> __m512 {
        // SAFETY: `self` proves the features.
        unsafe { _mm512_add_ps(left, right) }
    }

    #[inline(always)]
    fn subtract(self, left: __m512, right: __m512) -> __m512 {
        // SAFETY: as in `add`.
        unsafe { _mm512_sub_ps(left, right) }
    }

    #[inline(always)]
    fn scaled(self, factor: f32, lanes: __m512) -> __m512 {
        // SAFETY: as in `add`.
        unsafe { _mm512_mul_ps(_mm512_set1_ps(factor), lanes) }
    }

    #[inline(always)]
    fn add_scaled(self, sum: __m512, factor: f32, lanes: __m512) -> __m512 {
        // SAFETY: as in `add`.
        unsafe { _mm512_fmadd_ps(_mm512_set1_ps(factor), lanes, sum) }
    }

    #[inline(always)]
    fn add_entries<const FIRST: usize, const GROUPS: usize>(
        self,
        sum: __m512,
        tables: &[Table<__m512>; GROUPS],
        word: Word,
    ) -> __m512 {
        // SAFETY: as in `add`.
        unsafe { add_entries::<FIRST, GROUPS>(sum, tables, word) }
    }

    fn pass<const GROUPS: usize>(self, groups: &Pass<'_>, out: &mut [Row<f32>]) {
        // SAFETY: as in `add`.
        unsafe { pass::<GROUPS>(self, groups, out) }
    }
}

#[inline(never)]
#[target_feature(enable = "avx512f,bmi2")]
fn pass<const GROUPS: usize>(unit: Avx512, pass: &Pass<'_>, out: &mut [Row<f32>]) {
    pass.run::<_, GROUPS>(unit, out);
}

#[inline]
#[target_feature(enable = "avx512f,bmi2")]
fn add_entries<const FIRST: usize, const GROUPS: usize>(
    mut sum: __m512,
    tables: &[Table<__m512>; GROUPS],
    word: Word,
) -> __m512 {
    // SAFETY: it reads `GROUPS` tables at most, and the mask keeps each offset within its table.
    unsafe {
        each_entry!(
            GROUPS from FIRST, tables, word;
            zmm_reg: sum and other at 0
        );
    }
    sum
}
