//! The product, eight terms at a time: `vmlava` adds the dot product of two vectors to a core register.
//!
//! ```text
//! for each 16 terms:
//!     panel[lane][k] = rows[k][lane]
//!     for each two rows of factors, and each four lanes:
//!         sums[i][lane] += factors[i] · panel[lane]
//! ```
//!
//! The factors stay in vector registers, so each load from the panel serves both rows.

use core::mem::MaybeUninit;

use super::Scratch;
use super::Sums;
use crate::kernels::Row;
use crate::math::{LANES, Matrix};

/// The terms in a vector.
const VECTOR: usize = 8;
const PANEL_DEPTH: usize = 2 * VECTOR;

#[repr(C, align(4))]
struct Panel(MaybeUninit<[[i16; PANEL_DEPTH]; LANES]>);

/// The factors of the terms that are still to add, and where their sums are. Strides are in factors.
struct Product {
    factors: *const i16,
    height: usize,
    row_stride: usize,
    depth_stride: usize,
    sums: *mut Sums,
}

#[inline(never)]
pub unsafe fn sum(matrix: &Matrix<'_, i16>, mut rows: &[Row<i16>], scratch: &mut Scratch) {
    let (row_stride, depth_stride) = matrix.strides();
    let mut product = Product {
        factors: matrix.as_ptr(),
        height: matrix.height(),
        row_stride,
        depth_stride,
        sums: scratch.as_mut_ptr().cast(),
    };
    if product.height == 1 || product.height == 2 && rows.len() < VECTOR {
        // SAFETY: each row has a factor for each of `rows`.
        unsafe {
            product.single_row(0, rows);
            if product.height == 2 {
                product.single_row(1, rows);
            }
        }
        return;
    }
    // A gather's offsets have 16 bits.
    let most = if depth_stride <= usize::from(u16::MAX) / PANEL_DEPTH {
        PANEL_DEPTH
    } else {
        1
    };
    let mut panel = Panel(MaybeUninit::uninit());
    let mut is_first = true;
    // SAFETY: `product` keeps a column for each of `rows`, and the first pass writes every sum.
    unsafe {
        // A term that would have a vector to itself, as the bias often has, costs less on its own.
        if rows.len() % VECTOR == 1
            && let Some(row) = rows.split_off_first()
        {
            product.start_with(row);
            product.skip(1);
            is_first = false;
        }
        while let Some(terms @ [_, ..]) = rows.split_off(..rows.len().min(most)) {
            panel.fill(terms);
            match (depth_stride == 1, is_first) {
                (true, true) => product.add::<false, true>(&panel, terms.len()),
                (true, false) => product.add::<false, false>(&panel, terms.len()),
                (false, true) => product.add::<true, true>(&panel, terms.len()),
                (false, false) => product.add::<true, false>(&panel, terms.len()),
            }
            product.skip(terms.len());
            is_first = false;
        }
    }
}

impl Panel {
    /// # Safety
    ///
    /// There are from 1 to [`PANEL_DEPTH`] `rows`.
    #[inline(always)]
    unsafe fn fill(&mut self, rows: &[Row<i16>]) {
        // SAFETY: each row is scattered down a column of the panel.
        unsafe {
            helium_asm!(
                "movs r2, #0",
                "vidup.u16 q0, r2, #8",
                "vidup.u16 q1, r2, #8",
                "vshl.i16 q0, q0, #2",
                "vshl.i16 q1, q1, #2",
                "dls lr, lr",
                "2:",
                "vldrh.u16 q2, [{row}], #16",
                "vstrh.16 q2, [{column}, q0]",
                "vldrh.u16 q3, [{row}], #16",
                "vstrh.16 q3, [{column}, q1]",
                "adds {column}, #2",
                "le lr, 2b",
                row = inout(reg) rows.as_ptr() => _,
                column = inout(reg) self => _,
                inout("lr") rows.len() => _,
                out("r2") _,
            );
        }
    }
}

impl Product {
    #[inline(always)]
    fn skip(&mut self, terms: usize) {
        self.factors = self
            .factors
            .wrapping_add(terms.wrapping_mul(self.depth_stride));
    }

    /// Writes the sums of one of the first two rows, where they would not repay the filling of a panel.
    ///
    /// # Safety
    ///
    /// There is such a row. It has a term left for each of `rows`, which are not empty.
    #[inline(always)]
    unsafe fn single_row(&self, index: usize, rows: &[Row<i16>]) {
        // SAFETY: it reads each row and its factor.
        unsafe {
            helium_asm!(
                "vmov.i32 q0, #0; vmov.i32 q1, #0; vmov.i32 q2, #0; vmov.i32 q3, #0",
                "dls lr, lr",
                "2:",
                "ldrsh r0, [{factor}]",
                "add {factor}, {step}",
                ".irp sum, q0, q1, q2, q3",
                "vldrh.s32 q4, [r1], #8; vmla.s32 \\sum, q4, r0",
                ".endr",
                "le lr, 2b",
                "vstrw.32 q0, [{sums}]; vstrw.32 q1, [{sums}, #32]",
                "vstrw.32 q2, [{sums}, #64]; vstrw.32 q3, [{sums}, #96]",
                factor = inout(reg) self.factors.wrapping_add(index * self.row_stride) => _,
                step = in(reg) self.depth_stride.wrapping_mul(size_of::<i16>()),
                sums = in(reg) self.sums.cast::<[i32; 4]>().wrapping_add(index),
                inout("r1") rows.as_ptr() => _,
                inout("lr") rows.len() => _,
                out("r0") _,
            );
        }
    }

    /// Makes the sums those of the first term alone.
    ///
    /// # Safety
    ///
    /// A term is left.
    #[inline(always)]
    unsafe fn start_with(&self, row: &Row<i16>) {
        // SAFETY: it reads the row and one factor for each row of sums.
        unsafe {
            helium_asm!(
                "vldrh.s32 q4, [r0]; vldrh.s32 q5, [r0, #8]",
                "vldrh.s32 q6, [r0, #16]; vldrh.s32 q7, [r0, #24]",
                "2:",
                ".irp row, 0, 16",
                "ldrsh r0, [{factor}]",
                "add {factor}, {step}",
                "vmul.i32 q0, q4, r0; vstrw.32 q0, [{sums}, #\\row]",
                "vmul.i32 q1, q5, r0; vstrw.32 q1, [{sums}, #\\row + 32]",
                "vmul.i32 q2, q6, r0; vstrw.32 q2, [{sums}, #\\row + 64]",
                "vmul.i32 q3, q7, r0; vstrw.32 q3, [{sums}, #\\row + 96]",
                ".if \\row == 0",
                "subs {rows}, #2",
                "bmi 3f",
                ".endif",
                ".endr",
                "add.w {sums}, {sums}, #128",
                "bne 2b",
                "3:",
                inout("r0") row => _,
                factor = inout(reg) self.factors => _,
                step = in(reg) self.row_stride.wrapping_mul(size_of::<i16>()),
                sums = inout(reg) self.sums => _,
                rows = inout(reg) self.height => _,
            );
        }
    }

    /// Adds the `terms` in `panel` to the sums, or if `IS_FIRST` makes them the sums.
    ///
    /// # Safety
    ///
    /// As many terms are left. Their factors are adjacent, unless they are `GATHERED`.
    #[inline(always)]
    unsafe fn add<const GATHERED: bool, const IS_FIRST: bool>(&self, panel: &Panel, terms: usize) {
        // SAFETY: that many vectors hold the terms.
        unsafe {
            if terms > VECTOR {
                self.add_vectors::<2, GATHERED, IS_FIRST>(panel, terms - VECTOR);
            } else {
                self.add_vectors::<1, GATHERED, IS_FIRST>(panel, terms);
            }
        }
    }

    /// The last vector has only `last_terms`. Its other factors load as zeros, which hides what the
    /// panel holds for them.
    #[inline(always)]
    unsafe fn add_vectors<const VECTORS: usize, const GATHERED: bool, const IS_FIRST: bool>(
        &self,
        panel: &Panel,
        last_terms: usize,
    ) {
        // SAFETY: it reads those terms' factors, with an odd last row standing for its missing
        // partner too. It restores r6, r7 and the stack.
        unsafe {
            helium_asm!(
                ".macro factors load, to, row, vector",
                ".if {gathered} && \\vector",
                "\\load \\to, [\\row, q7, uxtw #1]",
                ".elseif {gathered}",
                "\\load \\to, [\\row, q6, uxtw #1]",
                ".else",
                "\\load \\to, [\\row, #16 * \\vector]",
                ".endif",
                ".endm",
                // Only the even registers can take a dot product.
                ".macro dots at, upper, lower",
                "vldrw.u32 q4, [r5, #\\at]",
                ".if {is_first}",
                "vmlav.s16 \\upper, q0, q4; vmlav.s16 \\lower, q1, q4",
                ".else",
                "vmlava.s16 \\upper, q0, q4; vmlava.s16 \\lower, q1, q4",
                ".endif",
                ".if {vectors} == 2",
                "vldrw.u32 q5, [r5, #\\at + 16]",
                "vmlava.s16 \\upper, q2, q5; vmlava.s16 \\lower, q3, q5",
                ".endif",
                ".endm",

                "push {{r6, r7}}",
                "mov r7, r4",
                "vctp.16 r0",
                ".if {gathered}",
                "movs r0, #0",
                "vidup.u16 q6, r0, #1; vmul.i16 q6, q6, r2",
                "vidup.u16 q7, r0, #1; vmul.i16 q7, q7, r2",
                ".endif",
                "2:",
                "subs r9, #2",
                "ite mi",
                "movmi r11, r1",
                "addpl r11, r1, r3",
                ".if {vectors} == 2",
                "factors vldrh.u16, q0, r1, 0; factors vldrh.u16, q1, r11, 0",
                "vpstt",
                "factors vldrht.u16, q2, r1, 1; factors vldrht.u16, q3, r11, 1",
                ".else",
                "vpstt",
                "factors vldrht.u16, q0, r1, 0; factors vldrht.u16, q1, r11, 0",
                ".endif",
                "add.w r1, r11, r3",
                ".irp quad, 0, 128, 256, 384",
                ".if !{is_first}",
                "ldm r7, {{r0, r2, r4, r6, r8, r10, r12, lr}}",
                ".endif",
                "dots \\quad, r0, r8",
                "dots \\quad+32, r2, r10",
                "dots \\quad+64, r4, r12",
                "dots \\quad+96, r6, lr",
                "stm r7!, {{r0, r2, r4, r6, r8, r10, r12, lr}}",
                ".endr",
                "bgt 2b",
                "pop {{r6, r7}}",
                ".purgem factors",
                ".purgem dots",
                vectors = const VECTORS,
                gathered = const GATHERED as u8,
                is_first = const IS_FIRST as u8,
                inout("r0") last_terms => _,
                inout("r1") self.factors => _,
                inout("r2") self.depth_stride => _,
                in("r3") self.row_stride.wrapping_mul(size_of::<i16>()),
                inout("r4") self.sums => _,
                in("r5") panel,
                inout("r9") self.height => _,
                out("r8") _, out("r10") _, out("r11") _, out("r12") _, out("lr") _,
            );
        }
    }
}
