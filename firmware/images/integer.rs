//! Trains, benchmarks and profiles in i16. It links no floating-point routine.

#![no_std]
#![no_main]

use firmware::device::{self, emulated, entry};

#[entry]
fn main() -> ! {
    device::run(emulated::answer::<i16>)
}
