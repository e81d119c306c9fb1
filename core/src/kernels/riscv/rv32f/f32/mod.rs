//! The `f32` loops for the F extension.
//!
//! All but the product are Rust. Stable `core` has no fused multiply-add or square root, so those
//! instructions are wrapped here.

mod elementwise;
mod product;
mod update;

use core::arch::asm;

pub use elementwise::{add_scaled, scale, score, tanh};
pub use product::multiply;
pub use update::diffuse;

pub const NAME: &str = "rv32f";

/// `build.rs` has refused the targets that lack the F extension.
pub const fn is_present() -> bool {
    true
}

/// a·b + c, rounded once.
#[inline(always)]
fn mul_add(a: f32, b: f32, c: f32) -> f32 {
    let result;
    // SAFETY: it touches only its operands, and those compile only for a target with F.
    unsafe {
        asm!(
            "fmadd.s {}, {}, {}, {}",
            lateout(freg) result, in(freg) a, in(freg) b, in(freg) c,
            options(pure, nomem, nostack),
        );
    }
    result
}

#[inline(always)]
fn sqrt(x: f32) -> f32 {
    let root;
    // SAFETY: as in `mul_add`.
    unsafe {
        asm!("fsqrt.s {}, {}", lateout(freg) root, in(freg) x, options(pure, nomem, nostack));
    }
    root
}

/// One polynomial at several points. Their steps alternate, so that an in-order core need not wait
/// for each result.
#[inline(always)]
fn polynomial<const TERMS: usize, const POINTS: usize>(
    coefficients: [f32; TERMS],
    points: [f32; POINTS],
) -> [f32; POINTS] {
    let mut sums = [coefficients[0]; POINTS];
    for &coefficient in &coefficients[1..] {
        for (sum, x) in sums.iter_mut().zip(points) {
            *sum = mul_add(*sum, x, coefficient);
        }
    }
    sums
}
