//! What a model of recordings says of its channels, and the units of any model.

use super::{Tag, Writer};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::pipeline::{Unit, Value};

/// One channel of a recording.
#[derive(Clone, Copy, Debug)]
pub struct Channel<'a> {
    /// Its name in UTF-8, which may be empty.
    pub name: &'a [u8],
    /// Its mean in the training files, which fills empty cells.
    pub mean: f64,
    /// How its values become readings.
    pub unit: Unit,
}

/// The contents of the channels' section. It iterates over them, and may have none.
#[derive(Clone, Copy, Debug)]
pub struct Channels<'a> {
    /// Whether recordings are cut by the window's length, whatever their blank lines say.
    pub is_cut: bool,
    rest: &'a [u8],
}

impl<'a> Channels<'a> {
    /// Those in `bytes`, which come from a model that has been checked.
    pub const fn new(bytes: &'a [u8]) -> Self {
        match bytes {
            [flag, rest @ ..] => Self {
                is_cut: *flag == 1,
                rest,
            },
            [] => Self {
                is_cut: false,
                rest: bytes,
            },
        }
    }
}

impl<'a> Iterator for Channels<'a> {
    type Item = Channel<'a>;

    fn next(&mut self) -> Option<Channel<'a>> {
        let (&len, rest) = self.rest.split_first()?;
        let (name, rest) = rest.split_at_checked(len.into())?;
        let (&mean, rest) = rest.split_first_chunk()?;
        let (&unit, rest) = rest.split_first_chunk::<{ size_of::<Unit>() }>()?;
        self.rest = rest;
        Some(Channel {
            name,
            mean: f64::from_le_bytes(mean),
            unit: bytemuck::must_cast(unit),
        })
    }
}

impl Writer<'_> {
    /// Writes the channels' section.
    pub fn channels(&mut self, is_cut: bool, channels: &[Channel<'_>]) {
        let len = channels
            .iter()
            .map(|channel| 1 + channel.name.len() + 8 + size_of::<Unit>());
        self.open(Tag::CHANNELS, 1 + len.sum::<usize>());
        self.numbers(&[u8::from(is_cut)]);
        for channel in channels {
            self.name(channel.name);
            self.numbers(&[channel.mean, channel.unit.origin(), channel.unit.step()]);
        }
    }
}

/// The unit of each value in a row. It iterates over them, and has none if values are readings.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    /// One for each column of a table, or each channel of a recording.
    Listed(&'a [Unit]),
    /// Those in the channels' section.
    OfChannels(Channels<'a>),
}

impl Units<'_> {
    pub(crate) const fn is_cut(self) -> bool {
        matches!(self, Self::OfChannels(channels) if channels.is_cut)
    }

    /// The readings for a row of `values`, as the training file had them. A value that is not finite,
    /// or is past 10³⁰, is refused.
    pub fn readings<N: Number>(
        self,
        values: &[impl Value],
    ) -> Result<impl Iterator<Item = N>, Error> {
        self.check(values)?;
        let mut units = self;
        Ok(values.iter().map(move |&value| match units.next() {
            Some(unit) => unit.reading(value),
            None => value.plain(),
        }))
    }

    /// Fills `readings` with [those](Self::readings).
    // Inlined, so that a constant model links only the arm that it takes.
    #[inline(always)]
    pub fn apply<N: Number>(self, values: &[impl Value], readings: &mut [N]) -> Result<(), Error> {
        Quantity::Inputs.equal(values.len(), readings.len())?;
        self.check(values)?;
        let pairs = readings.iter_mut().zip(values);
        match self {
            Self::Listed(units @ [_, ..]) => {
                pairs
                    .zip(units)
                    .for_each(|((to, &value), unit)| *to = unit.reading(value));
            }
            Self::OfChannels(channels) if channels.count() > 0 => {
                pairs
                    .zip(channels)
                    .for_each(|((to, &value), channel)| *to = channel.unit.reading(value));
            }
            _ => pairs.for_each(|(to, &value)| *to = value.plain()),
        }
        Ok(())
    }

    #[inline(always)]
    fn check(self, values: &[impl Value]) -> Result<(), Error> {
        let count = match self {
            Self::Listed(units) => units.len(),
            Self::OfChannels(channels) => channels.count(),
        };
        if count > 0 {
            Quantity::Inputs.equal(values.len(), count)?;
        }
        Error::Reading.unless(values.iter().all(|value| value.is_sound()))
    }
}

impl Iterator for Units<'_> {
    type Item = Unit;

    fn next(&mut self) -> Option<Unit> {
        match self {
            Self::Listed(units) => units.split_off_first().copied(),
            Self::OfChannels(channels) => Some(channels.next()?.unit),
        }
    }
}
