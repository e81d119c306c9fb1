//! Model files on the host, and the sections that tie a model to its training file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mfld::model::{Header, Reader, Tag, Writer};
use mfld::{Error, Number, NumberKind, Shape, Trainer};

use crate::memory::Memory;
use crate::recordings::Windowing;
use crate::table::{Column, Schema, positional_name};
use crate::units::Unit;

/// No model is longer, since its sections are found by 32-bit offsets.
const MAX_FILE_BYTES: u64 = u32::MAX as u64;

/// What a model's inputs and classes mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub schema: Schema,
    /// One for each column.
    pub units: Vec<Unit>,
    /// For a model of recordings, whose columns are features of their channels.
    pub windowing: Option<Windowing>,
}

impl Description {
    pub fn of_table(schema: Schema, units: Vec<Unit>) -> Self {
        Self {
            schema,
            units,
            windowing: None,
        }
    }

    pub fn of_recordings(classes: Vec<String>, windowing: Windowing) -> Self {
        let (columns, units) = windowing.columns();
        let schema = Schema {
            label: String::new(),
            columns,
            classes,
        };
        Self {
            schema,
            units,
            windowing: Some(windowing),
        }
    }

    /// A whole model file.
    pub fn encode<N: Number>(&self, trainer: &Trainer<'_, N>) -> Result<Vec<u8>> {
        self.encode_with(trainer, |_| Ok(()))
    }

    /// A whole model file, to which `more` adds sections.
    pub fn encode_with<N: Number>(
        &self,
        trainer: &Trainer<'_, N>,
        more: impl FnOnce(&mut Writer<'_>) -> Result<(), Error>,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut sink = |piece: &[u8]| {
            bytes.extend_from_slice(piece);
            if bytes.len() as u64 > MAX_FILE_BYTES {
                Err(Error::Full)
            } else {
                Ok(())
            }
        };
        let mut writer = Writer::new::<N>(&mut sink)?;
        trainer.write(&mut writer)?;
        self.write::<N>(&mut writer)?;
        more(&mut writer)?;
        writer.finish()?;
        Ok(bytes)
    }

    fn write<N: Number>(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let Schema {
            label,
            columns,
            classes,
        } = &self.schema;
        writer.names(Tag::CLASS_NAMES, classes)?;
        if let Some(windowing) = &self.windowing {
            return windowing.write::<N>(writer);
        }
        writer.names(Tag::COLUMN_NAMES, columns.iter().map(|column| &column.name))?;
        writer.names(Tag::LABEL_NAME, [label])?;
        write_floats(
            writer,
            Tag::MEANS,
            columns.iter().map(|column| column.mean).collect(),
        )?;
        if self.units.iter().any(|unit| *unit != Unit::IDENTITY) {
            write_floats(
                writer,
                Tag::UNITS,
                self.units
                    .iter()
                    .flat_map(|unit| [unit.origin, unit.step])
                    .collect(),
            )?;
        }
        Ok(())
    }

    /// A model that a device saved may have none of these sections. Its classes are then known by
    /// their numbers, and its columns by their places.
    fn read(reader: &mut Reader<'_>, shape: &Shape) -> Result<Self, Error> {
        let classes = read_names(reader, Tag::CLASS_NAMES, shape.classes)?
            .unwrap_or_else(|| (0..shape.classes).map(|class| class.to_string()).collect());
        if let Some(windowing) = Windowing::read(reader, shape.classes)? {
            return Ok(Self::of_recordings(classes, windowing));
        }
        let names = read_names(reader, Tag::COLUMN_NAMES, shape.inputs)?
            .unwrap_or_else(|| (0..shape.inputs).map(positional_name).collect());
        let label = reader
            .name(Tag::LABEL_NAME, 0)?
            .map(|name| name.to_string())
            .unwrap_or_default();
        let means = match read_floats(reader, Tag::MEANS, shape.inputs)? {
            Some(means) => means,
            None => centers(reader, shape.inputs)?,
        };
        let units: Vec<Unit> = match read_floats(reader, Tag::UNITS, 2 * shape.inputs)? {
            Some(floats) => floats
                .as_chunks()
                .0
                .iter()
                .map(|&[origin, step]| Unit { origin, step })
                .collect(),
            None => vec![Unit::IDENTITY; shape.inputs],
        };
        if units.iter().any(|unit| unit.step <= 0.0) {
            return Err(Error::Malformed);
        }
        let schema = Schema {
            label,
            columns: names
                .into_iter()
                .zip(means)
                .map(|(name, mean)| Column { name, mean })
                .collect(),
            classes,
        };
        Ok(Self::of_table(schema, units))
    }
}

fn write_floats(writer: &mut Writer<'_>, tag: Tag, floats: Vec<f64>) -> Result<(), Error> {
    writer.section(tag, size_of_val(floats.as_slice()))?;
    floats
        .iter()
        .try_for_each(|float| writer.bytes(&float.to_le_bytes()))
}

fn read_floats(reader: &mut Reader<'_>, tag: Tag, count: usize) -> Result<Option<Vec<f64>>, Error> {
    let Some(mut section) = reader.section(tag)? else {
        return Ok(None);
    };
    let floats = (0..count)
        .map(|_| section.array().map(f64::from_le_bytes))
        .collect::<Result<Vec<f64>, Error>>()?;
    let is_sound = section.remaining() == 0 && floats.iter().all(|float| float.is_finite());
    if is_sound {
        Ok(Some(floats))
    } else {
        Err(Error::Malformed)
    }
}

fn read_names(
    reader: &mut Reader<'_>,
    tag: Tag,
    count: usize,
) -> Result<Option<Vec<String>>, Error> {
    let Some(mut section) = reader.section(tag)? else {
        return Ok(None);
    };
    let names = (0..count)
        .map(|_| Ok(section.name()?.to_string()))
        .collect::<Result<_, Error>>()?;
    if section.remaining() == 0 {
        Ok(Some(names))
    } else {
        Err(Error::Malformed)
    }
}

/// The scaler's centres, which stand in for the means.
fn centers(reader: &mut Reader<'_>, inputs: usize) -> Result<Vec<f64>, Error> {
    let Some(mut section) = reader.section(Tag::SCALER)? else {
        return Ok(vec![0.0; inputs]);
    };
    (0..inputs)
        .map(|_| Ok(section.scaling()?.center.into()))
        .collect()
}

/// A model file that has passed every check.
#[derive(Clone, Debug)]
pub struct Model {
    pub bytes: Vec<u8>,
    pub number: NumberKind,
    pub header: Header,
    pub description: Description,
}

impl Model {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let file = File::open(path)?;
            ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, Error::NotAModel);
            let mut bytes = Vec::new();
            file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
            Self::from_bytes(bytes)
        };
        read().with_context(|| path.display().to_string())
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let mut source = bytes.as_slice();
        let mut reader = Reader::open(&mut source)?;
        let (number, header) = (reader.number(), reader.header()?);
        let description = Description::read(&mut reader, &header.shape)?;
        Ok(Self {
            bytes,
            number,
            header,
            description,
        })
    }

    /// Memory for [`trainer`](Self::trainer).
    pub fn memory<N: Number>(&self) -> Result<Memory> {
        Memory::new::<N>(&self.prediction_shape())
    }

    /// The network, ready to predict.
    pub fn trainer<'a, N: Number>(&self, memory: &'a mut Memory) -> Result<Trainer<'a, N>> {
        let mut trainer = Trainer::new(
            self.prediction_shape(),
            self.header.settings,
            memory.arena(),
        )?;
        self.load_into(&mut trainer)?;
        Ok(trainer)
    }

    pub fn load_into<N: Number>(&self, trainer: &mut Trainer<'_, N>) -> Result<()> {
        Ok(trainer.load(&mut Reader::open(&mut self.bytes.as_slice())?)?)
    }

    /// Predicting does not need the training batch, which may have been every row.
    fn prediction_shape(&self) -> Shape {
        self.header
            .shape
            .with_batch(self.header.shape.batch.min(Shape::DEFAULT_BATCH))
    }
}
