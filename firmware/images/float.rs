//! Trains, benchmarks and profiles in f32.

#![no_std]
#![no_main]

use firmware::device::{self, emulated, entry};

#[entry]
fn main() -> ! {
    device::run(emulated::answer::<f32>)
}
