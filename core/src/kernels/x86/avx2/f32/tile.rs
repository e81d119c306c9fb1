//! The inner loop of the product: a few rows of sums that stay in registers.
//!
//! For each term it loads one row, and multiplies that by a factor for each row of sums. It prefetches
//! the next tile's factors meanwhile.

use core::arch::asm;
use core::arch::x86_64::{__m256, _mm256_setzero_ps};

use super::{load, store};
use crate::kernels::Row;
use crate::math::Matrix;

/// The most rows in a tile. Their sums take 12 of the 16 registers, the row that they are adding takes
/// two, and a factor takes one.
pub const BLOCK: usize = 6;

/// Walks down a matrix a few rows at a time. Steps are in bytes.
pub struct Tiles<'a> {
    entries: *const f32,
    row_step: usize,
    depth_step: usize,
    rows: &'a [Row<f32>],
    /// The next address to prefetch. It is only a hint, so it may leave the matrix.
    ahead: *const f32,
}

impl<'a> Tiles<'a> {
    #[inline(always)]
    pub fn new(matrix: &Matrix<'a, f32>, ahead: usize, rows: &'a [Row<f32>]) -> Self {
        let (row_stride, depth_stride) = matrix.strides();
        Self {
            entries: matrix.as_ptr(),
            row_step: row_stride.wrapping_mul(size_of::<f32>()),
            depth_step: depth_stride.wrapping_mul(size_of::<f32>()),
            rows: rows.get(..matrix.depth()).unwrap_or(rows),
            ahead: matrix.as_ptr().wrapping_add(ahead),
        }
    }

    /// `out[i]` = `finish`(`out[i]`, Σₖ `matrix[i][k]`·`rows[k]`), for the matrix's next `HEIGHT`
    /// rows, and moves `out` past them.
    ///
    /// The loop is assembly because the compiler's takes a third more instructions to address the
    /// rows, and then decoding them sets the pace.
    ///
    /// # Safety
    ///
    /// The matrix has `HEIGHT` rows left.
    #[inline]
    #[target_feature(enable = "avx2,fma")]
    pub unsafe fn finish_next<const HEIGHT: usize>(
        &mut self,
        out: &mut &mut [Row<f32>],
        finish: impl Fn(__m256, __m256) -> __m256,
    ) {
        const { assert!(HEIGHT <= BLOCK) };
        let below =
            |rows: usize| (self.entries).wrapping_byte_add(rows.wrapping_mul(self.row_step));
        let mut sums = [[_mm256_setzero_ps(); 2]; BLOCK];
        macro_rules! row {
            ($index:literal, $address:literal, $low:literal, $high:literal) => {
                concat!(
                    ".if {height} > ",
                    $index,
                    "\n",
                    "vbroadcastss ymm14, dword ptr ",
                    $address,
                    "\n",
                    "vfmadd231ps ",
                    $low,
                    ", ymm14, ymm12\n",
                    "vfmadd231ps ",
                    $high,
                    ", ymm14, ymm13\n",
                    ".endif"
                )
            };
        }
        if !self.rows.is_empty() {
            let rows = self.rows.as_ptr_range();
            // SAFETY: it reads each of `rows`, which are no more than the matrix is deep, and an
            // entry for each from the `HEIGHT` rows that the caller promised.
            unsafe {
                asm!(
                    ".p2align 5",
                    "2:",
                    "vmovups ymm12, [{row}]",
                    "vmovups ymm13, [{row} + 32]",
                    row!(0, "[{upper}]", "ymm0", "ymm1"),
                    row!(1, "[{upper} + {row_step}]", "ymm2", "ymm3"),
                    row!(2, "[{upper} + 2*{row_step}]", "ymm4", "ymm5"),
                    row!(3, "[{lower}]", "ymm6", "ymm7"),
                    row!(4, "[{lower} + {row_step}]", "ymm8", "ymm9"),
                    row!(5, "[{lower} + 2*{row_step}]", "ymm10", "ymm11"),
                    "prefetcht1 [{ahead}]",
                    "add {ahead}, 4*{height}",
                    "add {upper}, {depth_step}",
                    "add {lower}, {depth_step}",
                    "add {row}, 64",
                    "cmp {row}, {end}",
                    "jne 2b",
                    height = const HEIGHT,
                    row = inout(reg) rows.start => _,
                    end = in(reg) rows.end,
                    upper = inout(reg) below(0) => _,
                    lower = inout(reg) below(3) => _,
                    row_step = in(reg) self.row_step,
                    depth_step = in(reg) self.depth_step,
                    ahead = inout(reg) self.ahead,
                    inout("ymm0") sums[0][0], inout("ymm1") sums[0][1],
                    inout("ymm2") sums[1][0], inout("ymm3") sums[1][1],
                    inout("ymm4") sums[2][0], inout("ymm5") sums[2][1],
                    inout("ymm6") sums[3][0], inout("ymm7") sums[3][1],
                    inout("ymm8") sums[4][0], inout("ymm9") sums[4][1],
                    inout("ymm10") sums[5][0], inout("ymm11") sums[5][1],
                    out("ymm12") _, out("ymm13") _, out("ymm14") _,
                    options(nostack, readonly),
                );
            }
        }
        self.entries = below(HEIGHT);
        let Some(out) = out.split_off_mut(..HEIGHT) else {
            return;
        };
        for (out, [low, high]) in out.iter_mut().zip(sums) {
            let old = load(out);
            store(out, [finish(old[0], low), finish(old[1], high)]);
        }
    }
}
