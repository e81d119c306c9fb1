//! The model file, and networks held as constants.

use core::hint::black_box;

use mfld::frozen::Frozen;
use mfld::model::{Name, Reader, Section, Source, Tag, Writer};
use mfld::{Error, Number, Trainer};

use crate::any;

pub fn api<N: Number>() {
    reading::<N>();
    writing::<N>();
    prove! {
        Frozen::<N>::new(any(), any());
        any::<&Frozen<N>>().scratch_len();
        any::<&Frozen<N>>().predict(any(), any());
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
