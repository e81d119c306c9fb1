//! What a [`Reader`] tells of each section. It checks what it hands over, and a section that is absent
//! hands over nothing.

use super::{Header, MAX_NAME_BYTES, Name, Parser, Reader, Tag, text};
use crate::error::Error;
use crate::kernels::Number;
use crate::math::NumberKind;
use crate::pipeline::is_finite;
use crate::signal::WindowShape;

impl Reader<'_> {
    /// The shape and settings, which are within the limits and agree with the particles' length.
    pub fn header(&mut self) -> Result<Header, Error> {
        self.parse(any_header)
    }

    /// One name from a section of names, if the model has it.
    pub fn name(&mut self, tag: Tag, index: usize) -> Result<Option<Name>, Error> {
        let (mut wanted, mut place) = (None, 0);
        self.names(tag, &mut |name| {
            if place == index {
                wanted = Name::try_from(name).ok();
            }
            place += 1;
            Ok(())
        })?;
        Ok(wanted)
    }

    /// Hands each name of a section to `each`, and returns their number.
    pub fn names(
        &mut self,
        tag: Tag,
        each: &mut dyn FnMut(&str) -> Result<(), Error>,
    ) -> Result<Option<usize>, Error> {
        let (mut parser, mut buffer, mut count) = (self.parser(), [0; MAX_NAME_BYTES], 0);
        let is_there = parser.seek(tag);
        while parser.remaining() > 0 {
            let name = text(parser.name(&mut buffer));
            parser.verdict()?;
            each(name)?;
            count += 1;
        }
        parser.verdict().map(|()| is_there.then_some(count))
    }

    /// Fills `means`, which has one for each input, and says whether the model has them.
    pub fn means(&mut self, means: &mut [f64]) -> Result<bool, Error> {
        self.parse(|parser| {
            let is_there = parser.whole(Tag::MEANS, means);
            parser.require(means.iter().all(|&mean| is_finite(mean)));
            is_there
        })
    }

    /// The length of the section that has the units: the channels', or else the columns'.
    pub fn description_len(&mut self) -> Result<usize, Error> {
        self.parse(|parser| {
            parser.description();
            parser.remaining()
        })
    }

    /// Copies that section to the start of `room`, and returns its length.
    pub fn copy_description(&mut self, room: &mut [u8]) -> Result<usize, Error> {
        self.parse(|parser| parser.copy_description(room))
    }

    /// The shape of the windows, unless the model takes plain rows.
    pub fn window(&mut self) -> Result<Option<WindowShape>, Error> {
        self.after_header(|parser| parser.window())
    }

    /// Copies the words of [`Listening::of`](crate::field::Listening::of) to the start of `room`, and returns
    /// their number. There are at most those of a timing, and one for each channel.
    pub fn listening(&mut self, room: &mut [u32]) -> Result<usize, Error> {
        self.parse(|parser| parser.listening(room))
    }

    /// Hands the label, column and value of each reading of each example to `each`, and returns the
    /// number of examples.
    pub fn examples<N: Number>(
        &mut self,
        each: &mut dyn FnMut(u8, usize, N),
    ) -> Result<usize, Error> {
        self.after_header(|parser| {
            let (mut reading, mut rows) = ([N::ZERO], 0);
            parser.seek(Tag::EXAMPLES);
            while let Some(label) = parser.label() {
                for column in 0..parser.inputs {
                    parser.fill(&mut reading);
                    parser.require(reading[0].is_sound());
                    if parser.is_sound() {
                        each(label, column, reading[0]);
                    }
                }
                rows += 1;
            }
            rows
        })
    }

    /// Fills the start of `priors`, and says whether a learner had examples yet to learn. Priors
    /// are 1 if the model has none.
    pub fn progress(&mut self, priors: &mut [u32]) -> Result<Option<super::Backlog>, Error> {
        self.after_header(|parser| parser.progress(priors))
    }

    /// The rows in a second, if the recordings showed it.
    pub fn rate(&mut self) -> Result<Option<f32>, Error> {
        self.parse(|parser| parser.rate())
    }

    /// If a learner that began as a factory model wrote it, how many of its examples are the factory's.
    pub fn factory(&mut self) -> Result<Option<usize>, Error> {
        self.parse(|parser| parser.factory())
    }

    /// Checks the sections of the stages around the network, so that loading them cannot be refused
    /// half way. Returns the number of examples.
    pub fn check_stages<N: Number>(&mut self) -> Result<usize, Error> {
        self.after_header(|parser| {
            parser.window();
            parser.check_stages::<N>()
        })
    }

    pub(super) fn after_header<T>(
        &mut self,
        read: impl FnOnce(&mut Parser<'_>) -> T,
    ) -> Result<T, Error> {
        self.parse(|parser| {
            any_header(parser);
            read(parser)
        })
    }
}

fn any_header(parser: &mut Parser<'_>) -> Header {
    match parser.number {
        NumberKind::F32 => parser.header::<f32>(),
        NumberKind::I16 => parser.header::<i16>(),
    }
}
