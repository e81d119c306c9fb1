//! A model's sections on its recordings. `docs/field.md` specifies their bytes.

use mfld::field::{WindowShape, tag};
use mfld::model::{Reader, Section, Writer};
use mfld::{Error, MAX_READING, Number, NumberKind};

use super::{Example, Windowing};
use crate::table::Column;
use crate::units::Unit;

impl Windowing {
    pub fn write<N: Number>(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let shape = self.shape();
        shape.write(writer)?;

        let mut bytes = vec![u8::from(self.is_cut)];
        for (channel, unit) in self.channels.iter().zip(&self.units) {
            bytes.push(channel.name.len().try_into().map_err(|_| Error::Full)?);
            bytes.extend(channel.name.bytes());
            bytes.extend(
                [channel.mean, unit.origin, unit.step]
                    .map(f64::to_le_bytes)
                    .as_flattened(),
            );
        }
        writer.section(tag::CHANNELS, bytes.len())?;
        writer.bytes(&bytes)?;

        writer.section(
            tag::EXAMPLES,
            self.kept.len() * (1 + shape.features() * size_of::<N>()),
        )?;
        for Example { label, features } in &self.kept {
            writer.bytes(&[*label])?;
            features
                .iter()
                .try_for_each(|&value| writer.number(N::from_f32(value, 0)))?;
        }
        Ok(())
    }

    /// Nothing for a model of a table.
    pub fn read(reader: &mut Reader<'_>, classes: usize) -> Result<Option<Self>, Error> {
        let Some(shape) = WindowShape::read(reader)? else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        if let Some(mut section) = reader.section(tag::CHANNELS)? {
            section.stream(|piece| {
                bytes.extend_from_slice(piece);
                Ok(())
            })?;
        }
        let mut windowing = Self::from_description(shape, &bytes)?;
        let number = reader.number();
        if let Some(mut section) = reader.section(tag::EXAMPLES)? {
            while section.remaining() > 0 {
                windowing.kept.push(read_example(
                    &mut section,
                    number,
                    shape.features(),
                    classes,
                )?);
            }
        }
        Ok(Some(windowing))
    }

    /// From the contents of the channels' section, which may be empty.
    pub fn from_description(shape: WindowShape, mut bytes: &[u8]) -> Result<Self, Error> {
        let mut windowing = Self::unnamed(shape);
        match bytes.split_off_first() {
            None => return Ok(windowing),
            Some(&flag @ (0 | 1)) => windowing.is_cut = flag == 1,
            Some(_) => return Err(Error::Malformed),
        }
        for slots in windowing.channels.iter_mut().zip(&mut windowing.units) {
            (*slots.0, *slots.1) = read_channel(&mut bytes).ok_or(Error::Malformed)?;
        }
        if bytes.is_empty() {
            Ok(windowing)
        } else {
            Err(Error::Malformed)
        }
    }
}

fn read_channel(bytes: &mut &[u8]) -> Option<(Column, Unit)> {
    let len = usize::from(*bytes.split_off_first()?);
    let name = str::from_utf8(bytes.split_off(..len)?).ok()?.to_owned();
    let mut float = || {
        Some(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
            .filter(|float| float.is_finite())
    };
    let (mean, origin, step) = (float()?, float()?, float()?);
    (step > 0.0).then_some((Column { name, mean }, Unit { origin, step }))
}

fn read_example(
    section: &mut Section<'_>,
    number: NumberKind,
    inputs: usize,
    classes: usize,
) -> Result<Example, Error> {
    let [label] = section.array()?;
    let feature = |_| match number {
        NumberKind::F32 => section.number::<f32>(),
        NumberKind::I16 => section.number::<i16>().map(f32::from),
    };
    let features = (0..inputs)
        .map(feature)
        .collect::<Result<Vec<f32>, Error>>()?;
    if usize::from(label) < classes && features.iter().all(|value| value.abs() <= MAX_READING) {
        Ok(Example { label, features })
    } else {
        Err(Error::Malformed)
    }
}
