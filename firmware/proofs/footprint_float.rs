//! Nothing but the f32 trainer, to measure its flash.

#![no_std]
#![no_main]

mod bare;
mod footprint;

#[bare::entry]
fn main() -> ! {
    _ = core::hint::black_box(footprint::train_and_predict::<f32>());
    bare::halt()
}
