//! For a real chip: checks its kernels, times a step in cycles, and logs by RTT.

#![no_std]
#![no_main]

use firmware::device::bench::{self, Readings};
use firmware::device::memory::Ram;
use firmware::device::{self, Failure, entry};
use firmware::protocol::Workload;
use mfld::{Backend, conformance};

#[entry]
fn main() -> ! {
    device::run(|mut ram| {
        if cfg!(fpu) {
            check_and_time::<f32>(ram.lend())?;
        }
        check_and_time::<i16>(ram.lend())?;
        defmt::info!("done");
        Ok(())
    })
}

#[inline(never)]
fn check_and_time<N: Readings>(mut ram: Ram<'_>) -> Result<(), Failure> {
    let (number, backend) = (N::KIND.name(), Backend::<N>::best());
    let scratch = ram.lend().slice(conformance::scratch_words::<N>())?;
    if let Err(failure) = conformance::check(backend, scratch) {
        defmt::error!("{=str} on {=str}: {}", number, backend.name(), failure);
        return Err(Failure::Check);
    }
    defmt::info!("{=str} on {=str} conforms", number, backend.name());

    let workload = Workload::STANDARD
        .shrunk_to::<N>(ram.free_bytes())
        .ok_or(Failure::OutOfMemory)?;
    let measured = bench::measure::<N>(&workload, ram)?;
    if measured.cycles == 0 {
        defmt::warn!("this chip has no cycle counter, so the step was not timed");
        return Ok(());
    }
    defmt::info!(
        "{=str}, {=usize} particles, batch {=usize}: {=u64} cycles a sample, {=usize} bytes of arena, {=usize} of stack",
        number,
        workload.particles,
        workload.batch,
        measured.cycles / workload.samples(),
        measured.arena_bytes,
        measured.stack_bytes,
    );
    Ok(())
}
