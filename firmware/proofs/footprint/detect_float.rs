//! Nothing but the f32 detector and its checkpoints, to measure its flash.

#![no_std]
#![no_main]

#[path = "../bare.rs"]
mod bare;
mod detect;

#[bare::entry]
fn main() -> ! {
    _ = core::hint::black_box(detect::detect::<f32>());
    bare::halt()
}
