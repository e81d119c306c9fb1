//! The jobs that need the launcher, and so semihosting.

pub mod files;
mod train;

use super::bench::{self, Readings};
use super::{Failure, memory::Ram};
use crate::protocol::Request;

/// Does what the launcher asks, in the number type `N`.
pub fn answer<N: Readings>(ram: Ram<'_>) -> Result<(), Failure> {
    match files::request()? {
        Request::Train(job) => files::reply(&train::run::<N>(&job, ram)?),
        Request::Bench(workload) => files::reply(&bench::measure::<N>(&workload, ram)?),
        Request::Profile(workload) => files::reply(&bench::trace::<N>(&workload, ram)?),
    }
}
