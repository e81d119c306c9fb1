//! The serving image.

use embedded_storage::nor_flash::ReadNorFlash;
use mfld::Number;
use mfld::field::wire::Server;
use mfld::field::{Checkpoints, FieldError, Learner};

use super::chips::{self, Flash, Uart};
use super::{Job, Size, ceilings};
use crate::device::emulated::files;
use crate::device::{Failure, memory::Ram};

impl From<FieldError> for Failure {
    fn from(error: FieldError) -> Self {
        defmt::error!("{}", error);
        Self::Check
    }
}

/// Does what the launcher asks. A real board has no launcher, and serves its default size.
pub fn run<N: Number>(ram: Ram<'static>) -> Result<(), Failure> {
    let job = if cfg!(feature = "hardware") {
        Job::Serve(chips::SIZE)
    } else {
        files::request()?
    };
    match job {
        Job::Serve(size) => serve::<N>(&size, ram),
        Job::Measure(size) => files::reply(&ceilings::measure::<N>(&size, ram)?),
    }
}

/// A move would copy the learner, so it is borrowed where it lands, which spares a small stack.
#[inline(never)]
fn serve<N: Number>(size: &Size, mut ram: Ram<'static>) -> Result<(), Failure> {
    let mut parts = parts::<N>(size, &mut ram);
    let (learner, checkpoints) = parts.as_mut().map_err(|failure| *failure)?;
    let memory = ram.slice(size.plan().server_words::<N>())?;
    let mut server = Server::new(learner, checkpoints, memory)?;
    let mut uart = Uart::start();
    defmt::info!("serving {=usize} classes", server.learner().classes());
    loop {
        let Ok(was_busy) = server.poll(&mut uart);
        if !was_busy {
            uart.sleep();
        }
    }
}

#[inline(never)]
pub(super) fn parts<N: Number>(
    size: &Size,
    ram: &mut Ram<'static>,
) -> Result<(Learner<'static, N>, Checkpoints<Flash>), Failure> {
    let plan = size.plan();
    let flash = chips::flash(plan.model_bytes::<N>(), ram)?;
    let region = 0..flash.capacity() as u32;
    Ok((
        Learner::new(plan, ram.slice(plan.words::<N>())?)?,
        Checkpoints::new(flash, region)?,
    ))
}
