//! From a file to a model that only answers. Each stage is copied into memory that the caller lends.

use super::{Body, Channels, Model, Parser, Reader, Stages, Tag, Units};
use crate::error::Error;
use crate::kernels::{Backend, Number};
use crate::math::{pieces_mut, saturated, take, words, zeroed};
use crate::pipeline::{Examples, Line, NoveltyStore, Output};
use crate::signal::Listening;

impl<'a, N: Number> Model<'a, N> {
    /// The memory that [`load`](Self::load) needs for a file.
    pub fn words(reader: &mut Reader<'_>) -> Result<usize, Error> {
        reader.parse(|parser| {
            let shape = parser.header::<N>().shape.with_batch(1);
            let (centers, examples) = novelty_sources::<N>(parser, shape.classes);
            parser.seek(Tag::STREAM);
            let listening = parser.remaining();
            parser.description();
            let description = parser.remaining();
            parser.seek(Tag::LINE);
            let line = parser.remaining();
            let linked = usize::from(parser.seek(Tag::LINKS)) * shape.inputs;
            if !parser.is_sound() {
                return 0;
            }
            saturated(
                shape.arena_words::<N>() as u64
                    + words::<u8>(listening as u64 + description as u64)
                    + words::<u8>(line as u64)
                    + NoveltyStore::<N>::detector_words(centers, linked)
                    + shape.classes as u64
                    + words::<Output>(shape.classes as u64 * u64::from(shape.regresses))
                    + NoveltyStore::<N>::words(shape.inputs, shape.classes, centers)
                    + words::<N>(examples as u64 * shape.inputs as u64)
                    + words::<u8>(examples as u64),
            )
        })
    }

    /// Copies all that a file says of its answers into `memory`, which may hold anything.
    pub fn load(reader: &mut Reader<'_>, memory: &'a mut [u32]) -> Result<Self, Error> {
        let memory = &mut zeroed(memory, Self::words(reader)?)?;
        let parser = &mut reader.parser();
        let header = parser.header::<N>();
        parser.verdict()?;
        let (inputs, classes) = (header.shape.inputs, header.shape.classes);
        let mut body = Body::new(
            header.shape.with_batch(1),
            header.settings,
            memory,
            Backend::best(),
        );
        body.check(parser, &header.shape, inputs);
        parser.verdict()?;
        body.take_over(parser, &header);

        let window = parser.window();
        parser.description();
        let description = take(memory, parser.remaining())?;
        parser.fill(description);
        parser.seek(Tag::STREAM);
        let listening = take(memory, parser.remaining() / 4)?;
        parser.listening(listening);
        let priors = take(memory, classes)?;
        parser.progress(priors);
        let outputs = take(memory, classes * usize::from(header.shape.regresses))?;
        parser.outputs(outputs);
        let has_line = usize::from(parser.seek(Tag::LINE));
        let bands = take(memory, has_line * outputs.len())?;
        let terms = take(memory, has_line * Line::terms_len(inputs, outputs.len()))?;
        parser.line(bands, terms);

        let (centers, examples) = novelty_sources::<N>(parser, classes);
        let mut novelty = NoveltyStore::new(inputs, classes, centers, memory);
        novelty.make_room_to_detect(usize::from(parser.seek(Tag::LINKS)) * inputs, memory);
        parser.novelty(&mut novelty, &mut []);
        parser.convert_near(&mut novelty);
        parser.doubts_and_links(&mut novelty);
        if examples > 0 {
            let (readings, labels) = (take(memory, examples * inputs)?, take(memory, examples)?);
            parser.seek(Tag::EXAMPLES);
            for (label, row) in labels.iter_mut().zip(pieces_mut(readings, inputs)) {
                *label = parser.byte();
                parser.fill(row);
            }
            let (inputs, classes, window) = (novelty.inputs, novelty.classes, None);
            novelty.fit(&Examples {
                readings,
                labels,
                inputs,
                classes,
                window,
            });
        }
        parser.verdict()?;
        let mut model = body.into_model()?;
        model.stages = Stages {
            units: Units::of(description, window.is_some()),
            window,
            listening: Listening::of(listening),
            outputs,
            line: Line { bands, terms },
            priors,
            known: novelty.into_view(),
            ..model.stages
        };
        Ok(model)
    }
}

impl<'a> Units<'a> {
    /// Those in what [`Reader::copy_description`] gave.
    pub fn of(description: &'a [u8], has_window: bool) -> Self {
        if has_window {
            Self::OfChannels(Channels::new(description))
        } else {
            Self::Listed(bytemuck::must_cast_slice(description.as_chunks::<16>().0))
        }
    }
}

/// The novelty model's centres, and the examples that it must be fitted to. The first files of format
/// version 1 have no such model, but may have examples.
fn novelty_sources<N: Number>(parser: &mut Parser<'_>, classes: usize) -> (usize, usize) {
    parser.window();
    let examples = parser.check_stages::<N>();
    match parser.center_count::<N>() {
        Some(centers) => (centers, 0),
        None if examples > 0 => (classes, examples),
        None => (0, 0),
    }
}
