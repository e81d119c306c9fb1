//! The model, and its file.

use core::hint::black_box;

use mfld::model::{
    Channels, Name, NoveltyStore, Reader, Section, Source, Tag, Unit, Units, Writer,
};
use mfld::{Answer, Error, Model, Number, Prediction, Trainer};

use crate::any;

pub fn api<N: Number>() {
    answering::<N>();
    reading::<N>();
    writing::<N>();
}

pub fn checks() {
    prove! {
        (Model::<f32>::new(any()), Model::<i16>::new(any()));
    }
}

fn answering<N: Number>() {
    let (model, unit) = any::<(&Model<N>, &Unit)>();
    prove! {
        (Model::<N>::words(any()), Model::<N>::load(any(), any()));
        (model.classes(), model.scratch_len(), model.network.share());
        model.classify(any(), any());
        model.predict(any::<&[f64]>(), any());
        model.push(any(), any::<&[f32]>(), any());
        (model.detect(any()), model.stream(), model.judge(any(), any()));
        model.listen(any(), any::<&[f32]>(), any());
        (unit.reading::<N>(any::<i32>()), unit.reading::<N>(any::<i16>()));
        Units::of(any(), any()).apply::<N>(any::<&[f64]>(), any());
        Channels::new(any()).map(black_box).last();
        (any::<Prediction<N>>().answer(), any::<Answer>().class());
        any::<&NoveltyStore<N>>().view().strangeness(any(), any());
    }
    let novelty = any::<&mut NoveltyStore<N>>();
    novelty.fit(any());
    novelty.fit_discounts(any());
    novelty.shut_out_background();
    novelty.cluster(any(), any());
    novelty.merge_lighter_than(any());
}

fn reading<N: Number>() {
    let (trainer, reader, section) = any::<(&mut Trainer<N>, &mut Reader, &mut Section)>();
    prove! {
        any::<&[u8]>().read_at(any(), any());
        Reader::open(any());
        (reader.header(), reader.window(), reader.check_stages::<N>());
        reader.section(any());
        (reader.name(any(), any()), reader.names(any(), any()), reader.means(any()));
        (reader.description_len(), reader.copy_description(any()), reader.foreign(any()));
        (reader.examples::<N>(any()), reader.progress(any()), reader.factory());
        (reader.center_count::<N>(), reader.novelty::<N>(any(), any()));
        (reader.listening(any()), reader.rate());
        trainer.check_model(reader);
        trainer.load(reader);
        (section.bytes(any()), section.number::<N>(), section.fill::<N>(any()));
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
        (writer.whole::<u8>(any(), any()), writer.numbers::<N>(any()));
        (writer.means(any::<&[f64]>().iter().copied()), writer.units(any()));
        (writer.window(any()), writer.channels(any(), any()));
        (writer.examples::<N>(any(), any(), any()), writer.progress(any(), any()), writer.novelty::<N>(any()));
        (writer.detector::<N>(any(), any()), writer.listening(any()));
        writer.names(any(), any::<&[Name]>());
        writer.copy(any(), any());
        any::<Writer>().finish();
        trainer.write(writer);
        trainer.save(any());
    }
}
