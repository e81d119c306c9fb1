//! Serves an i16 gauge over the UART.

#![no_std]
#![no_main]

use firmware::device::{self, entry};

#[entry]
fn main() -> ! {
    device::run(device::serve::run_gauge::<i16>)
}
