//! A board that serves a learner to `mfld device` over its UART, with the drivers in `chips`.

mod ceilings;
mod chips;
mod parts;

use mfld::Number;
use mfld::field::{Plan, Task};

use super::emulated::files;
use super::{Failure, memory::Ram};
use crate::protocol::{GaugeSize, Job, Size};
use chips::Uart;

/// The board's row of the table, as `build.rs` wrote it.
const SIZE: Size = include!(concat!(env!("OUT_DIR"), "/size.rs"));

/// The free RAM that an image for a real board must have. The launcher checks any other's.
pub const fn needed_ram_bytes<N: Number>() -> usize {
    let plan = SIZE.plan::<N>();
    if cfg!(feature = "hardware") {
        4 * (plan.words::<N>() + plan.server_words::<N>())
    } else {
        0
    }
}

/// Does what the launcher asks. A real board has no launcher, and serves its default size.
pub fn run<N: Number>(ram: Ram<'static>) -> Result<(), Failure> {
    let job = if cfg!(feature = "hardware") {
        Job::Serve(SIZE)
    } else {
        files::request()?
    };
    match job {
        Job::Serve(size) => serve::<N, _>(&size.plan::<N>(), ram),
        Job::Measure(size) => measure::<N>(&size, ram),
    }
}

/// Apart, so that its reply does not lie under a server on a small stack.
#[inline(never)]
fn measure<N: Number>(size: &Size, ram: Ram<'static>) -> Result<(), Failure> {
    files::reply(&ceilings::measure::<N>(size, ram)?)
}

/// Serves a gauge, of the size that the launcher gives.
pub fn run_gauge<N: Number>(ram: Ram<'static>) -> Result<(), Failure> {
    let size: GaugeSize = files::request()?;
    serve::<N, _>(&size.plan(), ram)
}

/// A move would copy the learner, so it is borrowed where it lands, which spares a small stack.
#[inline(never)]
fn serve<N: Number, T: Task>(plan: &Plan<T>, mut ram: Ram<'static>) -> Result<(), Failure> {
    let mut learner = parts::learner::<N, T>(plan, &mut ram);
    let learner = learner.as_mut().map_err(|failure| *failure)?;
    let mut checkpoints = parts::checkpoints(learner.plan().model_bytes::<N>(), &mut ram);
    let checkpoints = checkpoints.as_mut().map_err(|failure| *failure)?;
    let mut server = parts::server(learner, checkpoints, &mut ram);
    let server = server.as_mut().map_err(|failure| *failure)?;
    let mut uart = Uart::start();
    defmt::info!("serving {=usize} classes", server.learner().classes());
    loop {
        let Ok(was_busy) = server.poll(&mut uart);
        if !was_busy {
            uart.sleep();
        }
    }
}
