//! A learner of classes: an example comes with a class's name, and an answer is a class or "none of these".

use super::state::Classifier;
use crate::error::{Error, Quantity};
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::plan::{Classes, Plan};
use crate::field::store::Class;
use crate::field::task::contract::{Common, Extra, Task, TaskKind};
use crate::kernels::Number;
use crate::model::{Answer, Header, Model, Parser, Writer};
use crate::pipeline::{Estimate, Output};

impl<N: Number> Learner<'_, N> {
    /// Stores an example of the class with this name, which may be new, and returns its index.
    ///
    /// A full store drops the oldest example of its largest class.
    pub fn teach(&mut self, name: &str, example: &[N]) -> Result<u8, FieldError> {
        self.teach_as(name, example)
    }

    /// Drops a class and its examples. The indices of later classes move down by one.
    pub fn forget(&mut self, name: &str) -> Result<(), FieldError> {
        self.forget_as(name)
    }

    /// Classifies an example.
    pub fn predict(&mut self, example: &[N]) -> Result<Answer, FieldError> {
        self.answer(example)
    }
}

/// Each class's prior.
const PRIORS: Extra = Extra {
    per_class: size_of::<u32>(),
    ..Extra::NONE
};

impl Task for Classes {
    const KIND: TaskKind = TaskKind::Classes;
    const HAS_NAMES: bool = true;
    const MEMORY: Extra = PRIORS;
    const FILE: Extra = PRIORS;
    type Label<'l> = &'l str;
    type Answer<'s, N: Number> = Answer;
    type State<'a, N: Number> = Classifier<'a, N>;

    fn summary<N: Number>(answer: &Answer, _: usize) -> (Answer, Option<Estimate>) {
        (*answer, None)
    }

    #[inline(always)]
    fn state<'a, N: Number>(plan: &Plan, memory: &mut &'a mut [u32]) -> Classifier<'a, N> {
        Classifier::new(plan, memory)
    }

    fn clear<N: Number>(
        state: &mut Classifier<'_, N>,
        common: &mut Common<'_, N, Self>,
    ) -> Result<(), Error> {
        state.clear(&common.plan)
    }

    fn read_label<'l>(bytes: &'l [u8], _: &'l mut [f32; Output::MAX]) -> Result<&'l str, Error> {
        str::from_utf8(bytes).map_err(|_| Error::Setting(Quantity::NameBytes))
    }

    fn write_label<'l>(_: &Plan, name: Self::Label<'l>) -> Result<&'l [u8], Error> {
        Class::check_name(name.as_bytes()).map(|()| name.as_bytes())
    }

    fn teach<N: Number>(
        state: &mut Classifier<'_, N>,
        common: &mut Common<'_, N, Self>,
        name: &str,
        example: &[N],
    ) -> Result<u8, FieldError> {
        state.teach(common, name, example)
    }

    fn forget<N: Number>(
        state: &mut Classifier<'_, N>,
        common: &mut Common<'_, N, Self>,
        name: &str,
    ) -> Result<(), FieldError> {
        state.forget(common, name)
    }

    fn work_left<N: Number>(state: &Classifier<'_, N>, common: &Common<'_, N, Self>) -> u32 {
        state.work_left(common)
    }

    fn work<N: Number>(
        state: &mut Classifier<'_, N>,
        common: &mut Common<'_, N, Self>,
    ) -> Result<(), FieldError> {
        state.work(common)
    }

    #[inline(always)]
    fn model<'s, N: Number>(
        state: &'s mut Classifier<'_, N>,
        common: &Common<'_, N, Self>,
    ) -> Result<(Model<'s, N>, &'s mut [N]), Error> {
        state.model(common)
    }

    fn answer<'s, N: Number>(
        model: &Model<'s, N>,
        example: &[N],
        scratch: &'s mut [N],
    ) -> Result<Answer, Error> {
        Ok(model.classify(example, scratch)?.answer())
    }

    fn confusion<N: Number>(
        state: &mut Classifier<'_, N>,
        common: &Common<'_, N, Self>,
    ) -> Result<Option<[u8; 2]>, Error> {
        state.confusion(common)
    }

    fn write<N: Number>(
        state: &Classifier<'_, N>,
        common: &Common<'_, N, Self>,
        writer: &mut Writer<'_>,
    ) {
        state.write(common, writer);
    }

    fn check<N: Number>(
        state: &Classifier<'_, N>,
        common: &Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        state.check(common, parser, header);
    }

    fn take_over<N: Number>(
        state: &mut Classifier<'_, N>,
        common: &mut Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        state.take_over(common, parser, header);
    }
}
