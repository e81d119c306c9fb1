//! Links only if no call of the core's API can panic, whatever its arguments. It is never run.
//!
//! Every argument is opaque to the optimiser and every result is used, so no check can be dropped
//! because of a particular value. Each new public function gets a line in one of the modules.

#![no_std]
#![no_main]
#![allow(unsafe_code)]

/// Uses the result of each call.
macro_rules! prove {
    ($($call:expr;)*) => { $(_ = core::hint::black_box($call);)* };
}

mod awaiting;
#[path = "../bare.rs"]
mod bare;
mod field;
mod model;
mod regression;
mod serving;
mod signal;
mod signs;
mod trainer;
mod transform;

use core::hint::black_box;

/// A value of which the optimiser knows only the type.
fn any<T>() -> T {
    // SAFETY: the image is only linked. This read never happens.
    unsafe { black_box(core::ptr::dangling::<T>()).read_volatile() }
}

#[bare::entry]
fn main() -> ! {
    // SAFETY: the image is only linked. Without this, the optimiser could drop the `rvv` kernels.
    unsafe { mfld::assume_riscv_vectors() };
    api::<f32>();
    api::<i16>();
    model::checks();
    signal::shapes();
    signs::api();
    serving::ram_flash();
    awaiting::without_a_learner();
    bare::halt()
}

fn api<N: mfld::Number>() {
    trainer::api::<N>();
    transform::api::<N>();
    model::api::<N>();
    signal::api::<N>();
    field::api::<N>();
    regression::api::<N>();
    serving::api::<N>();
    awaiting::api::<N>();
}
