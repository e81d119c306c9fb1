//! A gauge's own sections of a file: its network, its line, its references and its place in the work.

use super::start::{NO_LINE_LOG2, RIDGES_LOG2};
use super::state::{Progress, Regressor, Values};
use super::work::BENDS_LOG2;
use crate::error::Quantity;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{copy, first, first_mut, pieces_mut};
use crate::model::{Header, Parser, Tag, Writer};
use crate::pipeline::{Band, Line, Output, SPAN_TERMS};

/// Format version 2 had stages up to this one, and gave no answers in the first two.
const LAST_STAGE: u32 = 4;

impl<N: Number> Regressor<'_, N> {
    pub(super) fn write(&self, common: &Common<'_, N, Values>, writer: &mut Writer<'_>) {
        let (store, outputs) = (&common.store, self.outputs());
        self.trainer.body.write(writer);
        writer.outputs(self.own.outputs);
        if self.trainer.has_scaler() {
            writer.line(self.own.line(store.inputs()));
        }
        writer.references(
            u32::from(self.work_left(common) > 0),
            if self.has_factory {
                self.factory.outputs
            } else {
                &[]
            },
            (first(self.values, store.labels().len() * outputs), outputs),
            (store.readings(), store.inputs()),
        );
        let (factory, heads, weights) = match self.has_factory {
            true => (self.factory.line(store.inputs()), &[][..], &[][..]),
            false if self.trainer.has_scaler() => (Line::NONE, &*self.heads, &*self.weights),
            false => return,
        };
        let progress = bytemuck::must_cast_slice(core::slice::from_ref(&self.progress));
        writer.solver(
            [progress, bytemuck::must_cast_slice(factory.bands)],
            [factory.terms, heads, weights],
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
        parser.equal(Quantity::Outputs, shape.classes, self.outputs());
        parser.require(shape.outputs() == shape.classes);
        self.trainer.body.check(parser, shape, shape.inputs);
        parser.check_stages::<N>();
        if parser.seek(Tag::LINE) {
            parser.check_line();
            parser.require(parser.remaining() == 0);
        }

        let mut room = [Output::PLAIN; Output::MAX];
        let outputs = first_mut(&mut room, self.outputs());
        parser.outputs(outputs);
        let Some((stage, has_factory)) = parser.references(outputs) else {
            return;
        };
        parser.require(stage == 0 || (stage <= LAST_STAGE && parser.remaining() > 0));
        parser.check_references::<N>(parser.most_examples(common.plan.examples));
        if parser.seek(Tag::SOLVER) {
            parser.skip(size_of::<Progress>());
            if has_factory {
                parser.check_line();
            }
            parser.check_floats(parser.remaining() / 4);
        }
    }

    pub(super) fn take_over(
        &mut self,
        common: &mut Common<'_, N, Values>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        let (inputs, outputs) = (header.shape.inputs, self.outputs());
        let len = Line::terms_len(inputs, outputs);
        self.trainer.take_over(parser, header);
        if !common.novelty.take_over(parser, self.trainer.body.work) {
            common.novelty.reset(inputs);
        }
        parser.outputs(self.own.outputs);
        if !parser.line(self.own.bands, first_mut(self.own.terms, len)) {
            self.own.bands.fill(Band::PLAIN);
            self.own.terms.fill(0.0);
            for (terms, scaling) in
                pieces_mut(self.own.terms, SPAN_TERMS + outputs).zip(self.trainer.scalings())
            {
                copy(&[scaling.center], terms);
            }
        }
        self.factory.copy_from(&self.own);
        let (stage, has_factory) =
            (parser.references(self.factory.outputs)).unwrap_or((0, self.trainer.has_scaler()));
        let each = 4 * outputs + inputs * size_of::<N>();
        let dropped = parser
            .remaining()
            .saturating_sub(each * common.plan.examples);
        parser.skip(dropped);
        for values in pieces_mut(self.values, outputs) {
            if parser.remaining() > 0 {
                parser.fill(values);
                common.store.push(0);
                parser.fill(common.store.newest());
            }
        }
        (self.has_factory, self.progress) = (has_factory, Progress::default());
        self.heads.fill(0.0);
        self.weights.fill(0.0);
        let rows = common.store.labels().len();
        if parser.seek(Tag::SOLVER) {
            self.take_over_solver(parser, len, rows as u32);
        } else if stage > 0 {
            self.trainer.body.has_scaler &= has_factory || stage > 2;
            self.begin(&common.store);
        }
        let has_network = header.shape.particles == common.plan.particles;
        self.trainer.body.has_scaler &= has_network;
        if rows > 0 && (!has_network || dropped > 0) {
            self.progress.surplus = 0;
            self.begin(&common.store);
        }
        (0..rows).for_each(|row| _ = self.guess(&common.store, row));
    }

    /// Its lines have `len` terms, and the store has this many `rows`.
    fn take_over_solver(&mut self, parser: &mut Parser<'_>, len: usize, rows: u32) {
        let progress = &mut self.progress;
        parser.fill::<u32>(bytemuck::must_cast_slice_mut(core::slice::from_mut(
            progress,
        )));
        for count in [
            &mut progress.rows,
            &mut progress.unseen,
            &mut progress.surplus,
        ] {
            *count = rows.min(*count);
        }
        progress.piece = progress.piece.min(if rows > 0 { 1 << 30 } else { 0 });
        progress.misses &= 0xff;
        progress.ridge_log2 = progress.ridge_log2.clamp(RIDGES_LOG2[0], NO_LINE_LOG2);
        progress.bend_log2 = progress.bend_log2.clamp(BENDS_LOG2[0], BENDS_LOG2[1]);
        if self.has_factory {
            parser.fill::<u32>(bytemuck::must_cast_slice_mut(self.factory.bands));
            parser.fill(first_mut(self.factory.terms, len));
        }
        // A store of another size has another block.
        for numbers in [&mut *self.heads, self.weights] {
            parser.fill(first_mut(numbers, parser.remaining() / 4));
        }
    }
}
