//! The loops that touch each value once: the scaler and tanh.
//!
//! They are the portable code's formulas, a vector at a time.

use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{TANH_CLAMP, TANH_P, TANH_Q};
use crate::kernels::riscv::rvv::row_type;
use crate::math::LANES;
use crate::math::float::Column;

/// ```text
/// offset = reading − center
/// if knee ≠ 0: offset = ±(bits(|offset| + knee) − bits(knee))·knee/2²³
/// out = clamp(offset·gain, ±limit)
/// ```
#[inline]
pub fn scale(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    // SAFETY: each round takes at most what is left of the shortest slice, which may be nothing.
    unsafe {
        vector_asm!(
            "2:",
            "vsetvli {count}, {left}, e32, m2, ta, mu",
            "vlseg4e32.v v8, ({columns})", // v8 center, v10 gain, v12 limit, v14 knee
            "vle32.v v2, ({readings})",
            "vmsne.vi v0, v14, 0",
            "vfsub.vv v2, v2, v8",
            "vfirst.m {scratch}, v0",
            "bltz {scratch}, 3f",
            "vfabs.v v4, v2",
            "vfadd.vv v4, v4, v14",
            "vsub.vv v4, v4, v14",
            "vfcvt.f.x.v v4, v4",
            "vfmul.vf v14, v14, {per_octave}",
            "vfmul.vv v4, v4, v14",
            "vfsgnj.vv v2, v4, v2, v0.t",
            "3:",
            "vfmul.vv v2, v2, v10",
            "vfneg.v v4, v12",
            "vfmin.vv v2, v2, v12",
            "vfmax.vv v2, v2, v4",
            "vse32.v v2, ({out})",
            "sub {left}, {left}, {count}",
            "slli {scratch}, {count}, 2",
            "add {readings}, {readings}, {scratch}",
            "add {out}, {out}, {scratch}",
            "slli {scratch}, {count}, 4",
            "add {columns}, {columns}, {scratch}",
            "bnez {left}, 2b";
            left = inout(reg) columns.len().min(readings.len()).min(out.len()) => _,
            columns = inout(reg) columns.as_ptr() => _,
            readings = inout(reg) readings.as_ptr() => _,
            out = inout(reg) out.as_mut_ptr() => _,
            per_octave = in(freg) 1.0 / (1 << 23) as f32,
            count = out(reg) _,
            scratch = out(reg) _,
        );
    }
}

/// x·P(x²)/Q(x²) of the clamped value. It rounds where the scalar code does, and so gives its bits.
#[inline]
pub fn tanh(rows: &mut [Row<f32>]) {
    // SAFETY: each round takes at most what is left of `rows`, which may be nothing.
    unsafe {
        vector_asm!(
            "2:",
            "vsetvli {count}, {left}, e32, m8, ta, ma",
            "vle32.v v0, ({values})",
            "vfmin.vf v0, v0, {highest}",
            "vfmax.vf v0, v0, {lowest}",
            "vfmul.vv v8, v0, v0",
            polynomial!("v16", "v8", ["{p3}", "{p2}", "{p1}", "{p0}"]),
            polynomial!("v24", "v8", ["{q4}", "{q3}", "{q2}", "{q1}", "{q0}"]),
            "vfmul.vv v16, v16, v0",
            "vfdiv.vv v16, v16, v24",
            "vse32.v v16, ({values})",
            "sub {left}, {left}, {count}",
            "slli {count}, {count}, 2",
            "add {values}, {values}, {count}",
            "bnez {left}, 2b";
            left = inout(reg) rows.len() * LANES => _,
            values = inout(reg) rows.as_mut_ptr() => _,
            count = out(reg) _,
            highest = in(freg) TANH_CLAMP, lowest = in(freg) -TANH_CLAMP,
            p3 = in(freg) TANH_P[0], p2 = in(freg) TANH_P[1],
            p1 = in(freg) TANH_P[2], p0 = in(freg) TANH_P[3],
            q4 = in(freg) TANH_Q[0], q3 = in(freg) TANH_Q[1], q2 = in(freg) TANH_Q[2],
            q1 = in(freg) TANH_Q[3], q0 = in(freg) TANH_Q[4],
        );
    }
}

/// `out` += `rate`·`row`.
#[inline]
pub fn add_scaled(out: &mut Row<f32>, rate: f32, row: &Row<f32>) {
    // SAFETY: it reads both rows and writes `out`.
    unsafe {
        vector_asm!(
            "vsetvl zero, {lanes}, {row_type}",
            "vle32.v v0, ({out})",
            "vle32.v v4, ({row})",
            "vfmacc.vf v0, {rate}, v4",
            "vse32.v v0, ({out})";
            lanes = in(reg) LANES,
            row_type = in(reg) row_type(),
            out = in(reg) out,
            row = in(reg) row,
            rate = in(freg) rate,
        );
    }
}
