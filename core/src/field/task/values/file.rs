//! A gauge's own sections of a file: its network, its outputs, its references and its place in the work.

use super::state::{Regressor, Stage, Values};
use crate::error::Quantity;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{copy, first, first_mut, pieces_mut};
use crate::model::{Header, Parser, Writer};
use crate::pipeline::Output;

/// In the order of their numbers in a file. One that counts starts again, and comes to the same.
const SAVED: [Stage; 5] = [
    Stage::Done,
    Stage::Scale(0),
    Stage::Trial,
    Stage::Guess(0),
    Stage::Train,
];

impl<N: Number> Regressor<'_, N> {
    pub(super) fn write(&self, common: &Common<'_, N, Values>, writer: &mut Writer<'_>) {
        let (store, outputs) = (&common.store, self.outputs.len());
        let stage = match self.stage {
            Stage::Done => 0,
            Stage::Scale(_) => 1,
            Stage::Trial => 2,
            Stage::Guess(_) => 3,
            Stage::Train => 4,
        };
        self.trainer.body.write(writer);
        writer.outputs(self.outputs);
        writer.references(
            stage,
            if self.has_factory { self.factory } else { &[] },
            (first(self.values, store.labels().len() * outputs), outputs),
            (store.readings(), store.inputs()),
        );
    }

    pub(super) fn check(
        &self,
        common: &Common<'_, N, Values>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        let shape = &header.shape;
        parser.agree(Quantity::Task, shape.regresses);
        parser.equal(Quantity::Outputs, shape.classes, self.outputs.len());
        parser.require(shape.outputs() == shape.classes);
        self.trainer.body.check(parser, shape, shape.inputs);
        parser.check_stages::<N>();

        let mut room = [Output::PLAIN; Output::MAX];
        let outputs = first_mut(&mut room, self.outputs.len());
        parser.outputs(outputs);
        if let Some((stage, has_factory)) = parser.references(outputs) {
            let has_work = parser.remaining() > 0;
            parser.require(match SAVED.get(stage as usize) {
                Some(Stage::Done) => true,
                Some(Stage::Guess(_)) => has_work,
                Some(_) => has_work && !has_factory,
                None => false,
            });
            parser.check_references::<N>(common.plan.examples);
        }
    }

    pub(super) fn take_over(
        &mut self,
        common: &mut Common<'_, N, Values>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        self.trainer.take_over(parser, header);
        if !common.novelty.take_over(parser, self.trainer.body.work) {
            common.novelty.reset(header.shape.inputs);
        }
        parser.outputs(self.outputs);
        copy(self.outputs, self.factory);
        let (stage, has_factory) =
            (parser.references(self.factory)).unwrap_or((0, self.trainer.has_scaler()));
        self.stage = SAVED.get(stage as usize).copied().unwrap_or(Stage::Done);
        self.has_factory = has_factory;
        for values in pieces_mut(self.values, self.outputs.len()) {
            if parser.remaining() > 0 {
                parser.fill(values);
                common.store.push(0);
                parser.fill(common.store.newest());
            }
        }
    }
}
