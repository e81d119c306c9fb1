//! Three sensors that start blank. Each runs twice on one flash: to be taught, and as after a reset.

#![no_std]
#![no_main]

mod motor;
mod scale;
mod signals;
mod wand;

use firmware::device::{self, Failure, entry};
use mfld::field::{Checkpoints, RamFlash};

const FLASH_BYTES: u32 = 32 * 1024;

#[entry]
fn main() -> ! {
    device::run(|mut ram| {
        let flash = ram.slice::<u8>(FLASH_BYTES as usize)?;
        for run in [motor::run, wand::run, scale::run] {
            flash.fill(0xff);
            for has_been_taught in [false, true] {
                let checkpoints = Checkpoints::new(RamFlash::new(flash), 0..FLASH_BYTES)?;
                if run(ram.lend(), checkpoints)? != has_been_taught {
                    return Err(Failure::Check);
                }
            }
        }
        Ok(())
    })
}
