//! The `f32` loops for the scalar FPU. Its 32 registers hold two rows, and one instruction loads many.

/// `asm!` that may change any floating-point register.
macro_rules! fpu_asm {
    ($($argument:tt)*) => {
        core::arch::asm!(
            $($argument)*
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            out("d8") _, out("d9") _, out("d10") _, out("d11") _,
            out("d12") _, out("d13") _, out("d14") _, out("d15") _,
            options(nostack),
        )
    };
}

/// One instruction on each of the eight lanes of half a row. An operand is a bank of registers
/// (`A` is s0 to s7, `B` is s8 to s15, and so on to `D`), or one register for every lane.
macro_rules! eight {
    ($operation:literal, $($operand:ident),+) => { eight!(@ $operation [$($operand)+]) };
    (@ $operation:literal [A $($rest:tt)*] $($done:tt)*) => {
        eight!(@ $operation [$($rest)*] $($done)* (s0 s1 s2 s3 s4 s5 s6 s7))
    };
    (@ $operation:literal [B $($rest:tt)*] $($done:tt)*) => {
        eight!(@ $operation [$($rest)*] $($done)* (s8 s9 s10 s11 s12 s13 s14 s15))
    };
    (@ $operation:literal [C $($rest:tt)*] $($done:tt)*) => {
        eight!(@ $operation [$($rest)*] $($done)* (s16 s17 s18 s19 s20 s21 s22 s23))
    };
    (@ $operation:literal [D $($rest:tt)*] $($done:tt)*) => {
        eight!(@ $operation [$($rest)*] $($done)* (s24 s25 s26 s27 s28 s29 s30 s31))
    };
    (@ $operation:literal [$one:ident $($rest:tt)*] $($done:tt)*) => {
        eight!(@ $operation [$($rest)*] $($done)* ($one $one $one $one $one $one $one $one))
    };
    (@ $operation:literal [] ($($to:ident)+) ($($left:ident)+) ($($right:ident)+)) => {
        concat!($($operation, " ", stringify!($to, $left, $right), "\n",)+)
    };
}

/// Multiply-adds that do not depend on each other. Apart, each product waits in the register after `via`.
#[cfg(not(feature = "cortex-m7"))]
macro_rules! multiply_add {
    ($($sum:ident += $left:ident * $right:ident via $spare:ident),+) => {
        concat!(
            $("vmul.f32 ", stringify!($spare, $left, $right), "\n",)+
            $("vadd.f32 ", stringify!($sum, $sum, $spare), "\n",)+
        )
    };
}

#[cfg(feature = "cortex-m7")]
macro_rules! multiply_add {
    ($($sum:ident += $left:ident * $right:ident via $spare:ident),+) => {
        concat!($("vfma.f32 ", stringify!($sum, $left, $right), "\n",)+)
    };
}

/// The same on the operands of [`eight`]. It may change the bank `$left`.
#[cfg(not(feature = "cortex-m7"))]
macro_rules! multiply_add_eight {
    ($sum:ident += $left:ident * $right:ident) => {
        concat!(
            eight!("vmul.f32", $left, $left, $right),
            eight!("vadd.f32", $sum, $sum, $left),
        )
    };
    ($sum:ident -= $left:ident * $right:ident) => {
        concat!(
            eight!("vmul.f32", $left, $left, $right),
            eight!("vsub.f32", $sum, $sum, $left),
        )
    };
}

#[cfg(feature = "cortex-m7")]
macro_rules! multiply_add_eight {
    ($sum:ident += $left:ident * $right:ident) => {
        eight!("vfma.f32", $sum, $left, $right)
    };
    ($sum:ident -= $left:ident * $right:ident) => {
        eight!("vfms.f32", $sum, $left, $right)
    };
}

mod elementwise;
mod product;
mod shallow;
mod signal;
mod update;

pub use signal::Fpu;

pub use elementwise::{add_scaled, scale, score, slope_of_one, tanh};
pub use product::multiply;
pub use update::diffuse;

pub const NAME: &str = if cfg!(feature = "cortex-m7") {
    "cortex-m7"
} else {
    "cortex-m-fpu"
};

/// `build.rs` has refused the targets that lack an FPU.
pub const fn is_present() -> bool {
    true
}
