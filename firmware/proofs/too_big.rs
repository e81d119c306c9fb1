//! A static arena of 14 KB. With the stack it is past a 16 KB board's RAM, where it must fail to link.

#![no_std]
#![no_main]

mod bare;

use mfld::{Arena, Shape};

const SHAPE: Shape = Shape::new(28, 64, 2);
static mut ARENA: Arena<{ SHAPE.arena_words::<f32>() }> = Arena::new();

#[bare::entry]
fn main() -> ! {
    core::hint::black_box(&raw mut ARENA);
    bare::halt()
}
