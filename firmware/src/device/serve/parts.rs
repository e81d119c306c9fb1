//! A learner, its checkpoints and its server, in the board's free RAM and its flash. They are made apart,
//! since starting a learner needs most of a small stack.

use embedded_storage::nor_flash::ReadNorFlash;
use mfld::Number;
use mfld::field::wire::Server;
use mfld::field::{Checkpoints, Learner, Monitor, Plan, Task};

use super::chips::{self, Flash};
use crate::device::{Failure, memory::Ram};

#[inline(never)]
pub(super) fn learner<N: Number, T: Task>(
    plan: &Plan<T>,
    ram: &mut Ram<'static>,
) -> Result<Learner<'static, N, T>, Failure> {
    Ok(Learner::new(*plan, ram.slice(plan.words::<N>())?)?)
}

#[inline(never)]
pub(super) fn checkpoints(
    model_bytes: usize,
    ram: &mut Ram<'static>,
) -> Result<Checkpoints<Flash>, Failure> {
    let flash = chips::flash(model_bytes, ram)?;
    let end = flash.capacity() as u32;
    let factory = end - chips::FACTORY_BYTES..end;
    let mut checkpoints = Checkpoints::with_slots(flash, 0..factory.start, chips::SLOTS)?;
    if !factory.is_empty() {
        checkpoints.set_factory_region(factory)?;
    }
    Ok(checkpoints)
}

#[inline(never)]
pub(super) fn server<'a, N: Number, T: Task>(
    learner: &'a mut Learner<'static, N, T>,
    checkpoints: &'a mut Checkpoints<Flash>,
    ram: &mut Ram<'static>,
) -> Result<Server<'a, 'static, N, Flash, T>, Failure> {
    let plan = learner.plan();
    let memory = ram.slice(plan.server_words::<N>())?;
    // A board with no RAM to spare goes without.
    let monitor = ram.slice(Monitor::words(plan.room.map_or(0, |room| room.inputs)));
    let mut server = Server::new(learner, checkpoints, memory)?;
    server.watch_drift(monitor.unwrap_or_default());
    Ok(server)
}
