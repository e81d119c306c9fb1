//! The trainer's sections of a model file.

use super::Trainer;
use super::particles::is_coordinate;
use super::scaling::{check_scalings, is_mixing_entry};
use crate::model::header::particle_bytes;
use crate::model::{Header, Reader, Section, Sink, Tag, Writer};
use crate::{Error, Number, Quantity, Scaling, Shape};

const SCALING_BYTES: usize = 16;

impl<N: Number> Trainer<'_, N> {
    /// Streams a whole model, without names, to `sink`.
    pub fn save(&self, sink: &mut Sink<'_>) -> Result<(), Error> {
        let mut sink = |bytes: &[u8]| sink(bytes);
        let mut writer = Writer::new::<N>(&mut sink)?;
        self.write(&mut writer)?;
        writer.finish()
    }

    /// Writes the trainer's sections, to which the caller may add others.
    pub fn write(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let shape = self.shape;
        Header {
            shape,
            settings: self.settings,
            run: self.run,
            step: self.step,
        }
        .write(writer)?;
        if self.has_scaler {
            writer.section(Tag::SCALER, shape.inputs * SCALING_BYTES)?;
            for Scaling {
                center,
                gain,
                limit,
                knee,
            } in self.scalings()
            {
                [center, gain, limit, knee]
                    .into_iter()
                    .try_for_each(|value| writer.number(value))?;
            }
        }
        if shape.mixing {
            writer.section(Tag::MIXING, size_of_val(self.mixing()))?;
            self.mixing()
                .iter()
                .try_for_each(|&entry| writer.number(entry))?;
        }
        writer.section(Tag::PARTICLES, particle_bytes::<N>(&shape) as usize)?;
        for particle in 0..shape.particles {
            for index in 0..shape.coordinates() {
                writer.number(self.cell(particle, index).unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// Takes over a model's particles, scaler, settings and place in its schedule.
    ///
    /// The model must have this trainer's number type, inputs, particles, neuron and transform. It
    /// must have its classes too, unless the shape is [growing](Shape::growing_to) and has room for
    /// them. The trainer keeps its own batch size.
    ///
    /// Everything is checked before anything is stored, so only [`Error::Storage`], from a source
    /// that fails on being read again, can leave the trainer half loaded.
    pub fn load(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        let header = self.check_model(reader)?;
        (self.settings, self.run, self.step) = (header.settings, header.run, header.step);
        self.shape.classes = header.shape.classes;

        self.reset_scaler();
        self.has_scaler = false;
        if let Some(mut section) = reader.section(Tag::SCALER)? {
            for column in self.regions.columns.iter_mut() {
                *column = N::column(&section.scaling()?);
            }
            self.has_scaler = true;
        }
        if let Some(mut section) = reader.section(Tag::MIXING)? {
            for entry in self.regions.mixing.iter_mut() {
                *entry = section.number()?;
            }
        }

        // Where two classes shared one score and now have one each, the first class's head is zero.
        let widened = header.shape.outputs() < self.shape.outputs();
        let mut section = reader.required(Tag::PARTICLES, particle_bytes::<N>(&header.shape))?;
        for particle in 0..self.shape.particles {
            for index in 0..self.shape.coordinates() {
                let is_new = widened && index == self.shape.inputs + 1;
                let value = if is_new { N::ZERO } else { section.number()? };
                self.cell_mut(particle, index)
                    .into_iter()
                    .for_each(|cell| *cell = value);
            }
        }
        Ok(())
    }

    /// Gives the error that [`load`](Self::load) would give, or else the model's header.
    pub fn check_model(&self, reader: &mut Reader<'_>) -> Result<Header, Error> {
        if reader.number() != N::KIND {
            return Err(Error::Differs(Quantity::Number));
        }
        let header = reader.header()?;
        self.check_shape(&header.shape)?;

        if let Some(mut section) = reader.section(Tag::SCALER)? {
            let scalings = (0..self.shape.inputs).map(|_| section.scaling());
            if check_scalings::<N>(scalings).is_err() || section.remaining() != 0 {
                return Err(Error::Malformed);
            }
        }
        if self.shape.mixing {
            check_numbers::<N>(
                reader.required(Tag::MIXING, size_of_val(self.mixing()) as u64)?,
                is_mixing_entry,
            )?;
        }
        let particles = reader.required(Tag::PARTICLES, particle_bytes::<N>(&header.shape))?;
        check_numbers(particles, |value: N| {
            is_coordinate(value.to_f32(N::FORMATS.weight))
        })?;
        Ok(header)
    }

    fn check_shape(&self, stored: &Shape) -> Result<(), Error> {
        let own = &self.shape;
        Quantity::Inputs.equal(stored.inputs, own.inputs)?;
        Quantity::Particles.equal(stored.particles, own.particles)?;
        if stored.neuron != own.neuron {
            return Err(Error::Differs(Quantity::Neuron));
        }
        if stored.mixing != own.mixing {
            return Err(Error::Differs(Quantity::Transform));
        }
        if let Some(most) = own.max_classes {
            return Quantity::Classes.within(stored.classes, 0, most.into());
        }
        Quantity::Classes.equal(stored.classes, own.classes)?;
        if stored.outputs() == own.outputs() {
            Ok(())
        } else {
            Err(Error::Differs(Quantity::Neuron))
        }
    }
}

fn check_numbers<N: Number>(
    mut section: Section<'_>,
    is_sound: impl Fn(N) -> bool,
) -> Result<(), Error> {
    while section.remaining() > 0 {
        if !is_sound(section.number()?) {
            return Err(Error::Malformed);
        }
    }
    Ok(())
}
