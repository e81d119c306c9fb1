//! Checkpoints on a flash that must be awaited.

use core::future::poll_fn;
use core::hint::black_box;
use core::pin::pin;
use core::task::{Context, Poll, Waker};

use embedded_storage_async::nor_flash::{NorFlash, ReadNorFlash};
use mfld::Number;
use mfld::field::{AsyncCheckpoints, Learner};

use crate::any;
use crate::serving::Opaque;

pub fn api<N: Number>() {
    let (checkpoints, learner) = any::<(&mut AsyncCheckpoints<Opaque>, &mut Learner<N>)>();
    prove! {
        poll_once(checkpoints.load(learner));
        poll_once(checkpoints.save(learner));
        poll_once(checkpoints.revert(learner));
    }
}

pub fn without_a_learner() {
    prove! {
        AsyncCheckpoints::<Opaque>::words(any());
        AsyncCheckpoints::<Opaque>::with_slots(any(), any(), any(), any());
        poll_once(any::<&mut AsyncCheckpoints<Opaque>>().erase());
    }
}

/// Rust makes every `async fn` panic if it is polled after its end, so each runs here in one poll.
#[inline(always)]
fn poll_once<T>(future: impl Future<Output = T>) -> Poll<T> {
    pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}

fn done<T>() -> impl Future<Output = T> {
    poll_fn(|_| Poll::Ready(any()))
}

impl ReadNorFlash for Opaque {
    const READ_SIZE: usize = 3;

    fn read(
        &mut self,
        offset: u32,
        bytes: &mut [u8],
    ) -> impl Future<Output = Result<(), Self::Error>> {
        black_box((offset, bytes));
        done()
    }

    fn capacity(&self) -> usize {
        any()
    }
}

impl NorFlash for Opaque {
    const WRITE_SIZE: usize = 12;
    const ERASE_SIZE: usize = 96;

    fn erase(&mut self, from: u32, to: u32) -> impl Future<Output = Result<(), Self::Error>> {
        black_box((from, to));
        done()
    }

    fn write(
        &mut self,
        offset: u32,
        bytes: &[u8],
    ) -> impl Future<Output = Result<(), Self::Error>> {
        black_box((offset, bytes));
        done()
    }
}
