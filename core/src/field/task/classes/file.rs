//! A classifier's own sections of a file: its network, its examples and its place in the work.
//!
//! A learner's file has a section on its progress. One without it is a factory model, which is fine-tuned
//! from then on.

use super::state::{Classifier, Stage, rows_to_start_one_pass};
use crate::error::Quantity;
use crate::field::plan::Classes;
use crate::field::store::BACKGROUND;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{copy, first, pieces};
use crate::model::{Backlog, Header, Parser, Tag, Writer};

impl<N: Number> Classifier<'_, N> {
    pub(super) fn write(&self, common: &Common<'_, N, Classes>, writer: &mut Writer<'_>) {
        let store = &common.store;
        self.trainer.body.write(writer);
        writer.examples(store.readings(), store.labels(), store.inputs());
        // A start is not saved half done, since it comes to the same again.
        let is_pending = self.stage != Stage::Train;
        let backlog = Backlog {
            is_pending,
            surplus: self.surplus,
            unseen: if is_pending { 0 } else { self.unseen },
        };
        writer.progress(backlog, first(self.priors, store.classes().len()));
        if self.is_fine_tuning {
            writer.factory(store.factory);
        }
    }

    pub(super) fn check(
        &self,
        common: &Common<'_, N, Classes>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        self.trainer
            .body
            .check(parser, &header.shape, header.shape.inputs);
        let (examples, factory) = (parser.check_stages::<N>(), parser.factory());
        parser.require(factory.unwrap_or(0) <= examples);
        // A factory's examples are thinned to fit, and a learner's are not.
        if parser.seek(Tag::PROGRESS) {
            parser.at_most(
                Quantity::Rows,
                examples,
                parser.most_examples(common.plan.examples),
            );
        }
    }

    pub(super) fn take_over(
        &mut self,
        common: &mut Common<'_, N, Classes>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        let Common {
            plan,
            store,
            novelty,
            ..
        } = common;
        self.trainer.take_over(parser, header);
        parser.seek(Tag::EXAMPLES);
        let mut given = 0;
        while let Some(label) = parser.label() {
            given += 1;
            store.push(label);
            parser.fill(store.newest());
        }

        let has_novelty = novelty.take_over(parser, self.trainer.body.work);
        // Version 2 began its one pass with the first row.
        let is_early = (1..rows_to_start_one_pass(plan)).contains(&novelty.rows_in_one_pass());
        if is_early || (!has_novelty && !store.labels().is_empty()) {
            novelty.clear();
            novelty.store.fit(&store.examples(None));
        }

        let (backlog, factory) = (parser.progress(self.priors), parser.factory());
        let is_factory = backlog.is_none() && self.trainer.has_scaler() && novelty.store.len > 0;
        let has_classes = header.shape.classes > 0;
        let has_network = header.shape.particles == 0 || header.shape.particles == plan.particles;
        if !has_network {
            self.priors.fill(0);
        }
        let dropped = if backlog.is_some() {
            given - store.labels().len()
        } else {
            0
        };
        self.is_fine_tuning = has_classes && has_network && (is_factory || factory.is_some());
        if is_factory && store.labels().is_empty() {
            // With no examples, its centres are all that there is to rehearse.
            let model = novelty.store.view();
            for (center, &class) in pieces(model.centers, store.inputs()).zip(model.owners) {
                store.push(class);
                copy(center, store.newest());
            }
        }
        store.factory = match is_factory {
            true => store.labels().len(),
            false => factory
                .filter(|_| has_network)
                .unwrap_or(0)
                .saturating_sub(dropped),
        };
        novelty.store.background = store.find(BACKGROUND);
        let Backlog {
            is_pending,
            surplus,
            unseen,
        } = backlog.unwrap_or_default();
        [self.surplus, self.unseen] =
            [surplus, unseen].map(|rows| rows.min(store.labels().len() as u32));
        self.stage = Stage::Train;
        let is_resized = !has_network || dropped > 0;
        self.surplus *= u32::from(!is_resized);
        if has_classes && (is_pending || is_resized || self.unseen > 0 && !self.is_on_stream(plan))
        {
            self.begin();
        }
    }
}
