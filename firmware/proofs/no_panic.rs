//! Links only if no call of the core's API can panic, whatever its arguments. It is never run.
//!
//! Every argument is opaque to the optimiser and every result is used, so no check can be dropped
//! because of a particular value. A new public function belongs here.

#![no_std]
#![no_main]
#![allow(unsafe_code)]

mod bare;

use core::hint::black_box;

use mfld::model::{Name, Reader, Section, Source, Tag, Writer};
use mfld::{
    Backend, Dataset, Error, Loss, Number, Prediction, SampleBuffer, Samples, Scaling, Settings,
    Shape, Trainer,
};

/// A value of which the optimiser knows only the type.
fn any<T>() -> T {
    // SAFETY: the image is only linked. This read never happens.
    unsafe { black_box(core::ptr::dangling::<T>()).read_volatile() }
}

/// Uses the result of each call.
macro_rules! prove {
    ($($call:expr;)*) => { $(_ = black_box($call);)* };
}

#[bare::entry]
fn main() -> ! {
    api::<f32>();
    api::<i16>();
    bare::halt()
}

fn api<N: Number>() {
    shapes_and_settings::<N>();
    samples::<N>();
    training::<N>();
    scaling::<N>();
    predicting::<N>();
    reading::<N>();
    writing::<N>();
}

fn shapes_and_settings<N: Number>() {
    let (shape, settings) = any::<(Shape, Settings)>();
    prove! {
        Shape::new(any(), any(), any()).with_batch(any()).with_neuron(any()).growing_to(any()).with_mixing();
        (shape.check::<N>(), shape.arena_bytes::<N>(), shape.outputs(), shape.coordinates());
        (Settings::for_rows(any()).with_seed(any()).with_steps(any()), Settings::paper(any()));
        (settings.check::<N>(), settings.temperature_at(any()));
        Backend::<N>::available().map(Backend::name).last();
    }
}

fn samples<N: Number>() {
    let (samples, buffer) = any::<(Samples<N>, &mut SampleBuffer<N, 3, 5>)>();
    prove! {
        Samples::<N>::new(any(), any(), any());
        (samples.row(any()), samples.labels(), samples.label(any()), samples.reading(any(), any()));
        buffer.push(any(), any());
        buffer.samples();
    }
    buffer.clear();
}

fn training<N: Number>() {
    let trainer = any::<&mut Trainer<N>>();
    trainer.scatter();
    prove! {
        Trainer::<N>::new(any(), any(), any());
        Trainer::<N>::with_backend(any(), any(), any(), any());
        trainer.step(any::<&Samples<N>>());
        trainer.restart(any());
        trainer.add_class();
        trainer.remove_class(any());
        trainer.coordinate(any(), any());
        trainer.set_coordinate(any(), any(), any());
        (trainer.steps_taken(), trainer.is_finished());
        (any::<Loss>().mean(), any::<Loss>().millinats());
    }
}

fn scaling<N: Number>() {
    let trainer = any::<&mut Trainer<N>>();
    trainer.disable_scaler();
    prove! {
        trainer.fit_scaler(any::<&Samples<N>>());
        trainer.fit_column(any::<&Samples<N>>(), any());
        trainer.scalings().map(black_box).last();
        trainer.rescale(|_, _| any());
        trainer.set_mixing(any());
        trainer.scale(any());
        (any::<Scaling>().amplified(any()), any::<Scaling>().emphasis(any()));
    }
}

fn predicting<N: Number>() {
    let (trainer, prediction) = any::<(&mut Trainer<N>, Prediction<N>)>();
    prove! {
        trainer.predict(any());
        trainer.predict_all(any::<&Samples<N>>(), |row, prediction| _ = black_box((row, prediction)));
        trainer.count_correct(any::<&Samples<N>>());
        (prediction.class(), prediction.probability(any()), prediction.probabilities());
    }
}

fn reading<N: Number>() {
    let (trainer, reader, section) = any::<(&mut Trainer<N>, &mut Reader, &mut Section)>();
    prove! {
        any::<&[u8]>().read_at(any(), any());
        Reader::open(any());
        reader.header();
        reader.section(any());
        reader.required(any(), any());
        reader.name(any(), any());
        trainer.check_model(reader);
        trainer.load(reader);
        (section.bytes(any()), section.u32(), section.number::<N>(), section.scaling(), section.name());
        section.stream(|bytes| {
            black_box(bytes);
            any::<Result<(), Error>>()
        });
    }
}

fn writing<N: Number>() {
    let (trainer, writer) = any::<(&Trainer<N>, &mut Writer)>();
    prove! {
        Writer::new::<N>(any());
        writer.section(any::<Tag>(), any());
        writer.bytes(any());
        writer.number(any::<N>());
        writer.names(any(), any::<&[Name]>());
        writer.copy(any(), any());
        any::<Writer>().finish();
        trainer.write(writer);
        trainer.save(any());
    }
}
