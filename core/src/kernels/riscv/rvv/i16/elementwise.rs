//! The loops that touch each value once: the scaler and tanh.
//!
//! They are the portable code's formulas, a vector at a time. tanh gathers its entries from the same table.

use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::math::LANES;
use crate::math::integer::{CENTER_BITS, Column};

#[inline(always)]
pub unsafe fn scale(columns: &[Column], readings: &[i16], out: &mut [i16]) {
    // SAFETY: each round takes at most what is left of the three slices.
    unsafe {
        vector_asm!(
            "csrwi vxrm, 0",
            "2:",
            "vsetvli {count}, {left}, e16, m2, ta, ma",
            "vlseg4e16.v v8, ({columns})", // center, limit, fraction and gain, shift and knee
            "vle16.v v2, ({readings})",
            "vwsub.vv v4, v2, v8",
            "vmsgtu.vx v0, v14, {byte}", // has a knee
            "vfirst.m {scratch}, v0",
            "vsetvli zero, zero, e32, m4, ta, mu",
            "vzext.vf2 v16, v12",
            "vzext.vf2 v20, v14",
            "vand.vx v24, v16, {byte}",
            "vsll.vi v4, v4, {center_bits}",
            "vsub.vv v4, v4, v24", // the offset
            "vsrl.vi v16, v16, 8", // the gain
            "bltz {scratch}, 3f",
            // The bend. A float holds `raised` exactly, and has its logarithm as the exponent.
            "vsrl.vi v20, v20, 8",
            "vrsub.vi v24, v4, 0",
            "vmax.vv v24, v24, v4",
            "vmv.v.i v28, 1",
            "vsll.vv v28, v28, v20",
            "vadd.vv v24, v24, v28", // raised
            "vfcvt.f.x.v v28, v24",
            "vsrl.vi v28, v28, 23",
            "vsub.vx v28, v28, {bias}",
            "vsub.vv v28, v28, v20", // octaves
            "vsrl.vv v24, v24, v28",
            "vadd.vi v28, v28, -1",
            "vsll.vv v28, v28, v20",
            "vadd.vv v24, v24, v28",
            "vsra.vi v28, v4, 31",
            "vxor.vv v24, v24, v28",
            "vsub.vv v4, v24, v28, v0.t",
            "3:",
            "vmul.vv v4, v4, v16",
            "vsetvli zero, zero, e16, m2, ta, ma",
            "vnclip.wv v2, v4, v14", // It reads only five bits of the shift.
            "vmin.vv v2, v2, v10",
            "vrsub.vi v10, v10, 0",
            "vmax.vv v2, v2, v10",
            "vse16.v v2, ({out})",
            "sub {left}, {left}, {count}",
            "slli {scratch}, {count}, 1",
            "add {readings}, {readings}, {scratch}",
            "add {out}, {out}, {scratch}",
            "slli {scratch}, {count}, 3",
            "add {columns}, {columns}, {scratch}",
            "bnez {left}, 2b";
            left = inout(reg) out.len() => _,
            columns = inout(reg) columns.as_ptr() => _,
            readings = inout(reg) readings.as_ptr() => _,
            out = inout(reg) out.as_mut_ptr() => _,
            byte = in(reg) 0xff,
            bias = in(reg) f32::MAX_EXP - 1,
            center_bits = const CENTER_BITS,
            count = out(reg) _,
            scratch = out(reg) _,
        );
    }
}

#[inline(always)]
pub unsafe fn tanh(rows: &mut [Row<i16>]) {
    // SAFETY: each round takes at most what is left of `rows`, and the table spans every `i16`.
    unsafe {
        vector_asm!(
            "csrwi vxrm, 0",
            "2:",
            "vsetvli {count}, {left}, e16, m8, ta, ma",
            "vle16.v v0, ({values})",
            "vsra.vi v8, v0, {step_bits}",
            "vadd.vx v8, v8, {middle}",
            "vsll.vi v8, v8, 1",
            "vluxei16.v v16, ({below}), v8",
            "vluxei16.v v24, ({above}), v8",
            "vsll.vi v0, v0, 16 - {step_bits}",
            "vsrl.vi v0, v0, 1", // the fraction, in Q15
            "vsub.vv v24, v24, v16",
            "vsmul.vv v24, v24, v0",
            "vadd.vv v16, v16, v24",
            "vse16.v v16, ({values})",
            "sub {left}, {left}, {count}",
            "slli {count}, {count}, 1",
            "add {values}, {values}, {count}",
            "bnez {left}, 2b";
            left = inout(reg) rows.len() * LANES => _,
            values = inout(reg) rows.as_mut_ptr() => _,
            count = out(reg) _,
            middle = in(reg) TANH.len() / 2,
            below = in(reg) TANH.as_ptr(),
            above = in(reg) TANH.as_ptr().wrapping_add(1),
            step_bits = const TANH_STEP_BITS,
        );
    }
}
