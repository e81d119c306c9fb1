//! Checkpoints and the wire.

use core::hint::black_box;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use mfld::Number;
use mfld::field::wire::{Decoder, Frame, Reply, Request, Server};
use mfld::field::{Checkpoints, Classes, Learner, Normal, Plan, RamFlash, Task, Values};

use crate::any;

pub fn api<N: Number>() {
    any_task::<N, Classes>();
    any_task::<N, Values>();
    any_task::<N, Normal>();
}

pub fn ram_flash() {
    let flash = any::<&mut RamFlash>();
    prove! {
        RamFlash::new(any());
        flash.read(any(), any());
        flash.write(any(), any());
        flash.erase(any(), any());
    }
}

fn any_task<N: Number, T: Task>() {
    let (checkpoints, learner) = any::<(&mut Checkpoints<Opaque>, &mut Learner<N, T>)>();
    prove! {
        Checkpoints::<Opaque>::new(any(), any());
        Checkpoints::<Opaque>::with_slots(any(), any(), any());
        checkpoints.load(learner);
        checkpoints.save(learner);
        checkpoints.revert(learner);
        checkpoints.erase();
        checkpoints.begin();
        checkpoints.append(any());
        checkpoints.commit(learner);
        checkpoints.read(any(), any());
        (checkpoints.slots(), checkpoints.set_factory_region(any()));
        (checkpoints.has_factory_region(), checkpoints.has_factory_model());
        checkpoints.keep_as_factory(learner);
        checkpoints.reset(learner);
        any::<&mut Frame>().encode::<Request>(any(), any());
        any::<&mut Decoder>().push::<Reply>(any());
        any::<Plan<T>>().server_words::<N>();
        Server::<N, Opaque, T>::new(any(), any(), any());
        any::<&mut Server<N, Opaque, T>>().parts();
        any::<&mut Server<N, Opaque, T>>().poll(&mut Opaque);
    }

    let sensor = any::<&mut mfld::field::Sensor<N, T, Option<Checkpoints<Opaque>>>>();
    prove! {
        mfld::field::Sensor::<N, T>::new(any(), any(), ());
        (sensor.begin(), sensor.teach(any()), sensor.feed(any()), sensor.work());
        (sensor.feed_values(any::<&[f64]>()), sensor.undo(), sensor.erase());
        sensor.next_event();
    }
}

/// A flash with awkward units, and a port, both of which may do anything.
pub struct Opaque;

impl ErrorType for Opaque {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Opaque {
    const READ_SIZE: usize = 3;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        black_box((offset, bytes));
        any()
    }

    fn capacity(&self) -> usize {
        any()
    }
}

impl NorFlash for Opaque {
    const WRITE_SIZE: usize = 12;
    const ERASE_SIZE: usize = 96;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        black_box((from, to));
        any()
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        black_box((offset, bytes));
        any()
    }
}

impl embedded_io::ErrorType for Opaque {
    type Error = embedded_io::ErrorKind;
}

impl embedded_io::ReadReady for Opaque {
    fn read_ready(&mut self) -> Result<bool, Self::Error> {
        any()
    }
}

impl embedded_io::Read for Opaque {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Self::Error> {
        black_box(bytes);
        any()
    }
}

impl embedded_io::Write for Opaque {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Self::Error> {
        black_box(bytes);
        any()
    }

    fn flush(&mut self) -> Result<(), Self::Error> {
        any()
    }
}
