//! A learner as a model file.
//!
//! The task writes its own sections, and the names, the front end and the novelty model follow. Loading
//! takes two passes, so that a refusal changes nothing: the first checks, and the second copies.

use super::error::FieldError;
use super::learner::Learner;
use super::store::{Class, Store};
use super::task::Task;
use crate::error::Error;
use crate::kernels::Number;
use crate::model::{Header, MAX_NAME_BYTES, Parser, Reader, Sink, Tag, Writer};

impl<N: Number, T: Task> Learner<'_, N, T> {
    /// Streams everything that it knows to `sink`, as a model that a PC can read too. It may be
    /// called at any time: a learner that loads it gives the same answers, and goes on to the same result.
    #[inline(never)]
    pub fn save(&self, sink: &mut Sink<'_>) -> Result<(), Error> {
        let mut sink = |bytes: &[u8]| sink(bytes);
        let (mut writer, common) = (Writer::start::<N>(&mut sink), &self.common);
        T::write(&self.state, common, &mut writer);
        if T::HAS_NAMES {
            writer.byte_names(Tag::CLASS_NAMES, common.store.classes(), |class| {
                class.name_bytes()
            });
        }
        common.frontend.write(&mut writer);
        common.novelty.write(&mut writer);
        writer.finish()
    }

    /// Takes over what a learner saved, or a factory model from `mfld train`.
    ///
    /// The model must have the plan's task, number type, inputs, window and particles, and its classes
    /// must fit. So must a learner's examples, while a factory's are thinned to fit. A plan with
    /// [`Room`](super::Room) takes other features too.
    ///
    /// Everything is checked before anything is stored, so only [`Error::Storage`], from a source
    /// that fails on being read again, can leave the learner half loaded.
    #[inline(never)]
    pub fn load(&mut self, reader: &mut Reader<'_>) -> Result<(), FieldError> {
        Ok(reader.parse(|parser| {
            let header = parser.header::<N>();
            self.check(parser, &header);
            if parser.is_sound() {
                self.take_over(parser, &header);
            }
        })?)
    }

    /// Gives the error that [`load`](Self::load) would give.
    pub fn check_model(&self, reader: &mut Reader<'_>) -> Result<(), FieldError> {
        Ok(reader.parse(|parser| {
            let header = parser.header::<N>();
            self.check(parser, &header);
        })?)
    }

    fn check(&self, parser: &mut Parser<'_>, header: &Header) {
        let common = &self.common;
        // First, since a change of channels also changes the inputs and is the better name for it.
        common.frontend.check(&common.plan, parser);
        T::check(&self.state, common, parser, header);
        if T::HAS_NAMES {
            read_classes::<N>(parser, header.shape.classes, None);
        }
        common.novelty.check(parser);
    }

    #[inline(never)]
    fn take_over(&mut self, parser: &mut Parser<'_>, header: &Header) {
        self.count_act();
        let common = &mut self.common;
        common.store.clear(header.shape.inputs);
        common.frontend.take_over(&common.plan, parser);
        if T::HAS_NAMES {
            read_classes(parser, header.shape.classes, Some(&mut common.store));
        }
        T::take_over(&mut self.state, common, parser, header);
    }
}

/// Checks that a model has `count` classes with names that fit, or none, and adds them to any `store`.
#[inline(never)]
fn read_classes<N: Number>(
    parser: &mut Parser<'_>,
    count: usize,
    mut store: Option<&mut Store<'_, N>>,
) {
    let (has_names, mut buffer) = (parser.seek(Tag::CLASS_NAMES), [0; MAX_NAME_BYTES]);
    for index in (0..=u8::MAX).take(count) {
        let digits = Class::digits(index);
        let name = if has_names {
            parser.name(&mut buffer)
        } else {
            &digits[usize::from(index < 100) + usize::from(index < 10)..]
        };
        parser.heed(&Class::check_name(name));
        if let Some(store) = store.as_deref_mut().filter(|_| parser.is_sound()) {
            parser.heed(&store.add_class(name));
        }
    }
    parser.require(parser.remaining() == 0);
}
