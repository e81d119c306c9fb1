//! Matrix products, with the sums in vector registers and the factors in the core's.
//!
//! ```text
//! for each band of rows of `out`, and each quarter of the lanes:
//!     sums = 0
//!     for k in 0..depth:
//!         sums[i] += factors[i][k] * rows[k][quarter]
//!     finish(sums, out)
//! ```
//!
//! One `ldm` fetches several factors, so a band's shape follows the way the matrix lies in memory.

use crate::kernels::Row;
use crate::kernels::cortex_m::finish::Finish;
use crate::math::Matrix;

/// The part of a product that is still to do. One `ldm` gives a band all of it.
#[repr(C)]
struct Product {
    /// r0 and r1: the depth, as groups of four terms and single ones.
    fours: usize,
    ones: usize,
    /// r2: below 1 to add, 1 for the slope and above to store, so that one comparison chooses.
    finish: u32,
    /// r3.
    rate: f32,
    /// r4: bytes from past the last of `rows` to the next quarter of the first.
    rewind: usize,
    /// r9.
    factors: *const f32,
    /// r10: bytes between factors, in whichever direction the band does not take as adjacent.
    stride: usize,
    /// r11.
    rows: *const Row<f32>,
    /// r12.
    out: *mut Row<f32>,
}

/// Runs one band of `$product`, which must have the band's rows left.
///
/// Each of the `$passes` keeps `$sum`s for `out` at each `$offset`, and is 16 bytes further along the
/// rows than the last. `four` adds four terms to them and `one` adds one. Those find the factors at
/// r9, their stride in r10 and the next of `rows` at r11, and may change r0 to r5, r8 and r9.
macro_rules! band {
    (
        $product:ident, passes: $passes:literal, sums: [$($sum:ident at $offset:literal),+],
        start: [$($start:expr),*], four: [$($four:expr),+], one: [$($one:expr),+] $(,)?
    ) => {
        helium_asm!(
            "ldm r0, {{r0-r4, r9-r12}}",
            concat!("add r5, r12, #16 * ", $passes),
            "push {{r0-r5, r9}}",
            "2:",
            $(concat!("vmov.i32 ", stringify!($sum), ", #0"),)+
            $($start,)*
            "wls lr, r0, 4f",
            "3:",
            $($four,)+
            "le lr, 3b",
            "4:",
            "ldr lr, [sp, #4]",
            "wls lr, lr, 6f",
            "5:",
            $($one,)+
            "le lr, 5b",
            "6:",
            "ldm sp, {{r0-r5, r9}}",
            "cmp r2, #1",
            "bhi 8f",
            "beq 7f",
            $(
                concat!("vldrw.u32 q7, [r12, #", $offset, "]"),
                concat!("vfma.f32 q7, ", stringify!($sum), ", r3"),
                concat!("vstrw.32 q7, [r12, #", $offset, "]"),
            )+
            "b 9f",
            "7:",
            $(
                concat!("vldrw.u32 q7, [r12, #", $offset, "]"),
                "vmul.f32 q7, q7, q7",
                concat!("vfms.f32 ", stringify!($sum, $sum), ", q7"),
            )+
            "8:",
            $(concat!("vstrw.32 ", stringify!($sum), ", [r12, #", $offset, "]"),)+
            "9:",
            "add r11, r4",
            "add r12, #16",
            "cmp r12, r5",
            "bne 2b",
            "add sp, #28",
            inout("r0") $product => _,
            out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _,
            out("r8") _, out("r9") _, out("r10") _, out("r11") _, out("r12") _,
            out("lr") _,
        )
    };
}

/// A band of a transposed matrix, where one `ldm` gives a term's factor for every row.
macro_rules! column_band {
    ($product:ident, $($sum:ident at $offset:literal by $factor:ident),+) => {
        band!(
            $product, passes: 4, sums: [$($sum at $offset),+], start: [],
            four: [".rept 4", column_band!(@term $($sum $factor)+), ".endr"],
            one: [column_band!(@term $($sum $factor)+)],
        )
    };
    (@term $($sum:ident $factor:ident)+) => {
        concat!(
            "ldm r9, {{", stringify!($($factor),+), "}}\n",
            "vldrw.u32 q7, [r11], #64\n",
            "add r9, r10\n",
            $("vfma.f32 ", stringify!($sum), ", q7, ", stringify!($factor), "\n",)+
        )
    };
}

/// Four terms of one row, whose factors are at `$at`, from the vectors q4 to q7.
macro_rules! four_terms {
    ($sum:ident, $at:ident) => {
        concat!(
            concat!("ldm ", stringify!($at), "!, {{r0-r3}}\n"),
            concat!("vfma.f32 ", stringify!($sum), ", q4, r0\n"),
            concat!("vfma.f32 ", stringify!($sum), ", q5, r1\n"),
            concat!("vfma.f32 ", stringify!($sum), ", q6, r2\n"),
            concat!("vfma.f32 ", stringify!($sum), ", q7, r3\n"),
        )
    };
}

/// Finishes `out[i]` with Σₖ `factors[i][k]`·`rows[k]`.
#[inline(never)]
pub fn multiply(
    factors: &Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: Finish,
) {
    let (finish, rate) = match finish {
        Finish::Add { rate } => (0, rate),
        Finish::Slope => (1, 0.0),
        Finish::Store => (2, 0.0),
    };
    let factors = factors.within(out.len(), rows.len());
    let (row_stride, depth_stride) = factors.strides();
    let mut product = Product {
        fours: factors.depth() / 4,
        ones: factors.depth() % 4,
        finish,
        rate,
        rewind: 16_usize.wrapping_sub(factors.depth() * size_of::<Row<f32>>()),
        factors: factors.as_ptr(),
        stride: row_stride * size_of::<f32>(),
        rows: rows.as_ptr(),
        out: out.as_mut_ptr(),
    };
    let mut left = factors.height();

    while depth_stride == 1 && left >= 4 {
        // SAFETY: four rows are left, and the factors in each are adjacent.
        unsafe { product.four_rows() };
        product.skip(4, row_stride);
        left -= 4;
    }
    product.stride = depth_stride * size_of::<f32>();
    while left > 0 {
        let height = match left {
            _ if row_stride != 1 => 1,
            ..3 => 1,
            3..=7 => left,
            // Two middling bands cost less than a full one and single rows.
            8 | 9 => 5,
            _ => 7,
        };
        // SAFETY: `height` rows are left, and if that is several, their factors are adjacent.
        unsafe { product.adjacent_rows(height) };
        product.skip(height, row_stride);
        left -= height;
    }
}

impl Product {
    #[inline(always)]
    fn skip(&mut self, rows: usize, row_stride: usize) {
        self.factors = self.factors.wrapping_add(rows * row_stride);
        self.out = self.out.wrapping_add(rows);
    }

    /// # Safety
    ///
    /// Four rows must be left, `stride` apart, with the factors of each adjacent.
    #[inline(always)]
    unsafe fn four_rows(&self) {
        // SAFETY: the band stays within those rows, and as many of `rows` as it has terms.
        unsafe {
            band!(
                self, passes: 4, sums: [q0 at 0, q1 at 64, q2 at 128, q3 at 192],
                start: ["add r4, r9, r10", "add r5, r4, r10", "add r8, r5, r10"],
                four: [
                    // Loads and arithmetic overlap where they take turns.
                    "ldm r9!, {{r0-r3}}",
                    "vldrw.u32 q4, [r11], #64; vfma.f32 q0, q4, r0",
                    "vldrw.u32 q5, [r11], #64; vfma.f32 q0, q5, r1",
                    "vldrw.u32 q6, [r11], #64; vfma.f32 q0, q6, r2",
                    "vldrw.u32 q7, [r11], #64; vfma.f32 q0, q7, r3",
                    four_terms!(q1, r4),
                    four_terms!(q2, r5),
                    four_terms!(q3, r8)
                ],
                one: [
                    "vldrw.u32 q4, [r11], #64",
                    "ldr r0, [r9], #4; vfma.f32 q0, q4, r0",
                    "ldr r1, [r4], #4; vfma.f32 q1, q4, r1",
                    "ldr r2, [r5], #4; vfma.f32 q2, q4, r2",
                    "ldr r3, [r8], #4; vfma.f32 q3, q4, r3"
                ],
            );
        }
    }

    /// # Safety
    ///
    /// `height` rows must be left, with their terms `stride` apart and each term's factors adjacent.
    /// It must be 1, or from 3 to 7.
    #[inline(always)]
    #[rustfmt::skip]
    unsafe fn adjacent_rows(&self, height: usize) {
        /// One term of a single row, whose four vectors are the sums.
        macro_rules! whole_term {
            () => {
                "ldr r0, [r9]; add r9, r10
                 vldrw.u32 q4, [r11], #16; vfma.f32 q0, q4, r0
                 vldrw.u32 q5, [r11], #16; vfma.f32 q1, q5, r0
                 vldrw.u32 q6, [r11], #16; vfma.f32 q2, q6, r0
                 vldrw.u32 q7, [r11], #16; vfma.f32 q3, q7, r0"
            };
        }
        /// A band of three rows, and any more that are given.
        macro_rules! three_and {
            ($($more:tt)*) => {
                column_band!(self, q0 at 0 by r0, q1 at 64 by r1, q2 at 128 by r2 $($more)*)
            };
        }
        // SAFETY: each band stays within `height` rows, and as many of `rows` as it has terms.
        unsafe {
            match height {
                7 => three_and!(, q3 at 192 by r3, q4 at 256 by r4, q5 at 320 by r5, q6 at 384 by r8),
                6 => three_and!(, q3 at 192 by r3, q4 at 256 by r4, q5 at 320 by r5),
                5 => three_and!(, q3 at 192 by r3, q4 at 256 by r4),
                4 => three_and!(, q3 at 192 by r3),
                3 => three_and!(),
                _ => band!(
                    self, passes: 1, sums: [q0 at 0, q1 at 16, q2 at 32, q3 at 48], start: [],
                    four: [".rept 4", whole_term!(), ".endr"],
                    one: [whole_term!()],
                ),
            }
        }
    }
}
