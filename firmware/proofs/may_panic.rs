//! The control for `no_panic`: one unchecked index, which must fail to link.

#![no_std]
#![no_main]

mod bare;

use core::hint::black_box;

#[bare::entry]
fn main() -> ! {
    let labels: &[u8] = black_box(&[0]);
    black_box(labels[black_box(0)]);
    bare::halt()
}
