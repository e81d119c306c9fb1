//! Nothing but the i16 trainer, to measure its flash.

#![no_std]
#![no_main]

mod bare;
mod footprint;

#[bare::entry]
fn main() -> ! {
    _ = core::hint::black_box(footprint::train_and_predict::<i16>());
    bare::halt()
}
