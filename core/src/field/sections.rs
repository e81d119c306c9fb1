//! A learner as a model file: the trainer's sections, and its own after them.

use super::classes::Class;
use super::{FieldError, Learner, Plan, WindowShape};
use crate::arena::first_mut;
use crate::model::{Reader, Section, Sink, Tag, Writer};
use crate::{Dataset, Error, Number, Quantity};

/// The sections that a learner adds to a model. `docs/field.md` specifies their bytes.
pub mod tag {
    use super::Tag;

    /// The shape of the windows that the inputs are features of.
    pub const WINDOW: Tag = Tag(*b"WIND");
    /// Each channel's name and unit. A learner carries it without reading it.
    pub const CHANNELS: Tag = Tag(*b"CHAN");
    /// The stored examples.
    pub const EXAMPLES: Tag = Tag(*b"EXAM");
    /// What the learner has yet to learn, and each class's prior. A factory model has none.
    pub const PROGRESS: Tag = Tag(*b"PROG");
}

impl WindowShape {
    /// Writes the model's section on its windows.
    pub fn write(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        writer.section(tag::WINDOW, 8)?;
        writer.bytes(&(self.channels as u32).to_le_bytes())?;
        writer.bytes(&(self.rows as u32).to_le_bytes())
    }

    /// The windows of a model, unless it takes plain rows.
    pub fn read(reader: &mut Reader<'_>) -> Result<Option<Self>, Error> {
        let inputs = reader.header()?.shape.inputs;
        let Some(mut section) = reader.section(tag::WINDOW)? else {
            return Ok(None);
        };
        let shape = Self::new(section.u32()? as usize, section.u32()? as usize);
        if section.remaining() != 0 || shape.features() != inputs || shape.rows > Self::MAX_ROWS {
            return Err(Error::Malformed);
        }
        Ok(Some(shape))
    }
}

impl Plan {
    /// The longest model that a learner of this plan saves.
    pub const fn model_bytes<N: Number>(&self) -> usize {
        /// The preamble, the header, the checksum, the window, and each section's tag and length.
        const FIXED: u64 = 8 + 68 + 4 + 8 + 4 + 9 * 8;
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        let (inputs, classes, number) = (
            self.inputs as u64,
            self.classes as u64,
            size_of::<N>() as u64,
        );
        super::saturated(
            FIXED
                + 16 * inputs
                + self.particles as u64 * (inputs + 1 + classes) * number
                + classes * (1 + super::MAX_CLASS_NAME_BYTES as u64 + 4)
                + self.examples as u64 * (1 + inputs * number)
                + self.description_bytes() as u64,
        )
    }
}

impl<N: Number> Learner<'_, N> {
    /// Streams everything that it knows to `sink`, as a model that a PC can read too. It may be
    /// called at any time: a learner that loads it goes on to the same result.
    pub fn save(&self, sink: &mut Sink<'_>) -> Result<(), Error> {
        let mut sink = |bytes: &[u8]| sink(bytes);
        let mut writer = Writer::new::<N>(&mut sink)?;
        self.trainer.write(&mut writer)?;
        let (classes, samples) = (self.store.classes(), self.store.samples());
        writer.names(Tag::CLASS_NAMES, classes.iter().map(Class::name))?;
        if let Some(window) = self.window {
            window.write(&mut writer)?;
        }
        if let description @ [_, ..] = self.description() {
            writer.section(tag::CHANNELS, description.len())?;
            writer.bytes(description)?;
        }

        writer.section(tag::EXAMPLES, samples.rows() * self.example_bytes())?;
        for (row, &label) in samples.labels().iter().enumerate() {
            writer.bytes(&[label])?;
            for &reading in samples.row(row).unwrap_or_default() {
                writer.number(reading)?;
            }
        }

        writer.section(tag::PROGRESS, 4 * (1 + classes.len()))?;
        writer.bytes(&u32::from(self.refit.is_some()).to_le_bytes())?;
        for class in classes {
            writer.bytes(&class.prior.to_le_bytes())?;
        }
        writer.finish()
    }

    /// Takes over what a learner saved, or a factory model from `mfld train`.
    ///
    /// The model must have the plan's number type, inputs, window and particles, and its classes
    /// must fit. So must a learner's examples, while a factory's are thinned to fit.
    ///
    /// Everything is checked before anything is stored, so only [`Error::Storage`], from a source
    /// that fails on being read again, can leave the learner half loaded.
    pub fn load(&mut self, reader: &mut Reader<'_>) -> Result<(), FieldError> {
        self.check_model(reader)?;
        self.trainer.load(reader)?;
        self.window = WindowShape::read(reader)?;
        self.description_len = 0;
        if let Some(mut section) = reader.section(tag::CHANNELS)? {
            let description = first_mut(self.description, section.remaining());
            section.bytes(description)?;
            self.description_len = description.len();
        }

        self.store.clear();
        let classes = self.trainer.shape().classes;
        read_classes(reader, classes, &mut |class| self.store.add_class(class))?;
        if let Some(mut section) = reader.section(tag::EXAMPLES)? {
            while section.remaining() > 0 {
                let [label] = section.array()?;
                for reading in self.store.push(label) {
                    *reading = section.number()?;
                }
            }
        }

        let mut progress = reader.section(tag::PROGRESS)?;
        let mut next_or = |default: u32| progress.as_mut().map_or(Ok(default), Section::u32);
        self.refit = (next_or(0)? == 1 && classes > 0).then_some(0);
        for class in self.store.classes_mut() {
            class.prior = next_or(1)?;
        }

        for (column, scaling) in self.trainer.scalings().enumerate() {
            self.rejection.measure(&self.store, column, &scaling);
        }
        self.rejection.settle(&self.store);
        Ok(())
    }

    /// Gives the error that [`load`](Self::load) would give.
    pub fn check_model(&self, reader: &mut Reader<'_>) -> Result<(), FieldError> {
        // First, since a change of channels also changes the inputs and is the better name for it.
        let channels = |window: Option<WindowShape>| window.map_or(0, |window| window.channels);
        let window = WindowShape::read(reader)?;
        Quantity::Channels.equal(channels(window), channels(self.plan.window))?;
        if let Some((found, own)) = window.zip(self.plan.window.filter(|own| own.rows > 0)) {
            Quantity::Window.equal(found.rows, own.rows)?;
        }
        let classes = self.trainer.check_model(reader)?.shape.classes;
        read_classes(reader, classes, &mut |_| Ok(()))?;
        if let Some(section) = reader.section(tag::CHANNELS)? {
            Quantity::NameBytes.within(section.remaining(), 0, self.description.len())?;
        }

        let mut rows = 0;
        if let Some(mut section) = reader.section(tag::EXAMPLES)? {
            while section.remaining() > 0 {
                self.check_example(&mut section, classes)?;
                rows += 1;
            }
        }
        if let Some(mut section) = reader.section(tag::PROGRESS)? {
            if section.u32()? > 1 || section.remaining() != 4 * classes {
                return Err(Error::Malformed.into());
            }
            Quantity::Rows.within(rows, 0, self.plan.examples)?;
        }
        Ok(())
    }

    fn check_example(&self, section: &mut Section<'_>, classes: usize) -> Result<(), Error> {
        let [label] = section.array()?;
        let mut is_sound = usize::from(label) < classes;
        for _ in 0..self.plan.inputs {
            is_sound &= section.number::<N>()?.is_sound();
        }
        if is_sound {
            Ok(())
        } else {
            Err(Error::Malformed)
        }
    }

    const fn example_bytes(&self) -> usize {
        1 + self.plan.inputs * size_of::<N>()
    }

    pub(super) fn description(&self) -> &[u8] {
        self.description
            .get(..self.description_len)
            .unwrap_or_default()
    }
}

fn read_classes(
    reader: &mut Reader<'_>,
    count: usize,
    each: &mut dyn FnMut(Class) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut names = reader.section(Tag::CLASS_NAMES)?;
    for index in 0..count {
        each(match &mut names {
            Some(names) => Class::read(names)?,
            None => Class::numbered(index as u8)?,
        })?;
    }
    match names {
        Some(names) if names.remaining() > 0 => Err(Error::Malformed),
        _ => Ok(()),
    }
}
