//! Every section of a model file, through the core's reader and writer.

use anyhow::{Result, ensure};
use mfld::field::Listening;
use mfld::model::{Band, Channel, Channels, Line, Reader, Section, Tag, Task, Unit, Units, Writer};
use mfld::{Error, Model, Number, NumberKind, Output, Shape, Trainer};

use super::novelty::Novelty;
use super::stages::{OwnedLine, Progress, Weights};
use crate::dataset::{Column, Schema, positional_name};
use crate::dataset::{Description, Rows, TaskKind, Windowing};
use crate::runtime::memory::Memory;
use crate::with_number;

/// No model is longer, since its sections are found by 32-bit offsets.
pub(super) const MAX_FILE_BYTES: u64 = u32::MAX as u64;

/// All that a model file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    pub number: NumberKind,
    pub weights: Weights,
    pub description: Description,
    /// What a regressor's outputs mean. A classifier has none.
    pub outputs: Vec<Output>,
    pub line: OwnedLine,
    /// A gauge's sections, which only a gauge reads. The second counts only beside the first.
    pub references: Option<Vec<u8>>,
    pub solver: Option<Vec<u8>>,
    /// Some of what it was trained on, without which a learner could not add a class and keep these.
    pub examples: Option<Rows<f32>>,
    pub progress: Option<Progress>,
    /// Those that hold unless there is `progress`.
    pub priors: Option<Vec<u32>>,
    pub novelty: Option<Novelty>,
    /// If a learner began as a factory model, how many of its examples are that model's.
    pub factory_examples: Option<usize>,
    /// How the PC trained it, and each class's weight then, or 0 for the default.
    pub task: Option<(Task, Vec<f32>)>,
    /// The sections that this release does not know.
    pub foreign: Vec<(Tag, Vec<u8>)>,
}

impl ModelFile {
    /// With no stages after the network.
    pub fn new<N: Number>(trainer: &Trainer<'_, N>, description: Description) -> Self {
        Self::of(N::KIND, Weights::of(trainer), description)
    }

    pub fn of(number: NumberKind, weights: Weights, description: Description) -> Self {
        Self {
            number,
            weights,
            description,
            outputs: Vec::new(),
            line: OwnedLine::default(),
            references: None,
            solver: None,
            examples: None,
            progress: None,
            priors: None,
            novelty: None,
            factory_examples: None,
            task: None,
            foreign: Vec::new(),
        }
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::open(&mut bytes)?;
        with_number!(reader.number(), N => Self::read::<N>(&mut reader))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut sink = |piece: &[u8]| {
            bytes.extend_from_slice(piece);
            (bytes.len() as u64 <= MAX_FILE_BYTES)
                .then_some(())
                .ok_or(Error::Full)
        };
        with_number!(self.number, N => self.write::<N>(Writer::new::<N>(&mut sink)?))?;
        Ok(bytes)
    }

    /// The model that answers for this file, in `memory`.
    pub fn model<'a, N: Number>(&self, memory: &'a mut Vec<u32>) -> Result<Model<'a, N>> {
        let mut bytes = &self.to_bytes()?[..];
        let mut reader = Reader::open(&mut bytes)?;
        memory.resize(Model::<N>::words(&mut reader)?, 0);
        Ok(Model::load(&mut reader, memory)?)
    }

    pub fn shape(&self) -> &Shape {
        &self.weights.header.shape
    }

    /// A detector of one class needs none.
    pub fn has_network(&self) -> bool {
        self.shape().particles > 0
    }

    pub fn is_regressor(&self) -> bool {
        self.shape().regresses
    }

    pub fn classes(&self) -> &[String] {
        &self.description.schema.classes
    }

    /// Gives it classes after its own, of which it knows nothing.
    pub fn grow_to(&mut self, classes: &[String]) {
        self.weights.grow_to(classes.len());
        self.description.schema.classes = classes.to_vec();
        (self.priors, self.novelty) = (None, None);
        if let Some(progress) = &mut self.progress {
            progress.priors.resize(classes.len(), 0);
        }
        if let Some((_, weights)) = &mut self.task {
            weights.resize(classes.len(), 0.0);
        }
    }

    pub fn stored_examples(&self) -> usize {
        self.examples.as_ref().map_or(0, Rows::count)
    }

    /// A gauge's references, which follow its stage, a flag, and with that flag the factory's outputs.
    pub fn stored_references(&self) -> usize {
        let Shape {
            inputs, classes, ..
        } = *self.shape();
        let each = 4 * classes + inputs * with_number!(self.number, N => size_of::<N>());
        self.references.as_ref().map_or(0, |bytes| {
            let factory = usize::from(bytes.get(4) == Some(&1)) * classes * size_of::<Output>();
            bytes.len().saturating_sub(8 + factory) / each
        })
    }

    /// What a learner saved, with what it had no room for of the model that it began as: a table's names, a
    /// regressor's, and the sections that this release does not know.
    pub fn with_names_of(self, origin: Self) -> Self {
        let mut description = origin.description;
        if !self.is_regressor() {
            description.schema.classes = self.classes().to_vec();
        }
        Self {
            description,
            foreign: origin.foreign,
            ..self
        }
    }

    /// The centres by which it tells strange rows.
    pub fn centers(&self) -> usize {
        (self.novelty.as_ref()).map_or(self.classes().len(), |novelty| novelty.centers.count())
    }

    /// Whether any class but its own is an anomaly to it.
    pub fn is_detector(&self) -> bool {
        (self.novelty.as_ref()).is_some_and(|novelty| novelty.is_squared)
            || (self.classes().len() == 1 && !self.is_regressor())
    }

    pub fn task_kind(&self) -> TaskKind {
        match (self.is_regressor(), self.is_detector()) {
            (true, _) => TaskKind::Regress,
            (_, true) => TaskKind::Anomaly,
            _ => TaskKind::Classify,
        }
    }

    /// Whether a learner saved it with examples yet to learn.
    pub fn is_pending(&self) -> bool {
        self.progress
            .as_ref()
            .is_some_and(|progress| progress.backlog.is_pending || progress.backlog.unseen > 0)
    }

    /// The checksum of the data on which the PC's training was stopped.
    pub fn unfinished_on(&self) -> Option<u32> {
        self.task.as_ref()?.0.unfinished_on
    }

    /// A single class needs no steps.
    pub fn is_finished(&self) -> bool {
        (self.weights.is_finished() || (self.classes().len() == 1 && !self.is_regressor()))
            && !self.is_pending()
            && self.unfinished_on().is_none()
    }

    fn read<N: Number>(reader: &mut Reader<'_>) -> Result<Self> {
        let header = reader.header()?;
        let Shape {
            inputs, classes, ..
        } = header.shape;
        let ease = reader
            .section(Tag::EASE)?
            .map_or(0, |ease| ease.remaining());
        let shape = header.shape.with_batch(1).with_rows(2 * ease);
        let mut memory = Memory::new::<N>(&shape)?;
        let mut trainer = Trainer::<N>::new(shape, header.settings, memory.arena())?;
        trainer.load(reader)?;
        reader.check_stages::<N>()?;
        let weights = Weights {
            header,
            ..Weights::of(&trainer)
        };

        let mut examples = Rows {
            readings: Vec::<N>::new(),
            labels: Vec::new(),
            inputs,
        };
        reader.examples(&mut |label, column, reading| {
            examples.labels.extend((column == 0).then_some(label));
            examples.readings.push(reading);
        })?;
        // The first files of format version 1 have none, but may have examples.
        let novelty = Novelty::read::<N>(reader, inputs, classes)?
            .or_else(|| (examples.count() > 0).then(|| Novelty::fit(&examples, classes)));
        let mut priors = vec![0; classes];
        let backlog = reader.progress(&mut priors)?;
        let mut class_weights = vec![0.0; classes];
        let mut outputs = vec![Output::PLAIN; classes];
        let count = reader.outputs(&mut outputs)?;
        outputs.truncate(count);
        let mut line = OwnedLine::default();
        if reader.section(Tag::LINE)?.is_some() {
            (line.bands, line.terms) = (
                vec![Band::PLAIN; count],
                vec![0.0; Line::terms_len(inputs, count)],
            );
            reader.line(&mut line.bands, &mut line.terms)?;
        }
        Ok(Self {
            outputs,
            line,
            solver: reader.section(Tag::SOLVER)?.map(read_bytes).transpose()?,
            references: reader
                .section(Tag::REFERENCES)?
                .map(read_bytes)
                .transpose()?,
            number: N::KIND,
            description: read_description(reader, &weights)?,
            weights,
            examples: reader.section(Tag::EXAMPLES)?.map(|_| examples.cast()),
            priors: reader
                .section(Tag::PRIORS)?
                .filter(|_| backlog.is_none())
                .map(|_| priors.clone()),
            progress: backlog.map(|backlog| Progress { backlog, priors }),
            task: reader
                .task(&mut class_weights)?
                .map(|task| (task, class_weights)),
            novelty,
            factory_examples: reader.factory()?,
            foreign: read_foreign(reader)?,
        })
    }

    /// The order is a learner's, so that the same contents give the same bytes.
    fn write<N: Number>(&self, mut writer: Writer<'_>) -> Result<()> {
        let shape = self.shape().with_rows(2 * self.weights.ease.len());
        let mut memory = Memory::new::<N>(&shape)?;
        let mut trainer = Trainer::<N>::new(shape, self.weights.header.settings, memory.arena())?;
        self.weights.load_into(&mut trainer)?;
        trainer.write(&mut writer)?;
        if self.is_regressor() {
            writer.outputs(&self.outputs);
            writer.line(self.line.view());
        }
        if let Some(bytes) = &self.references {
            writer.whole(Tag::REFERENCES, bytes);
            self.solver
                .iter()
                .for_each(|bytes| writer.whole(Tag::SOLVER, bytes));
        }
        if let Some(Rows {
            readings,
            labels,
            inputs,
        }) = self.examples.as_ref().map(Rows::cast::<N>)
        {
            writer.examples(&readings, &labels, inputs);
        }
        if let Some(Progress { backlog, priors }) = &self.progress {
            writer.progress(*backlog, priors);
        }
        if let Some(examples) = self.factory_examples {
            writer.factory(examples.min(self.stored_examples()));
        }
        write_description(&mut writer, &self.description)?;
        if let Some(mut novelty) = self.novelty.clone() {
            novelty.edit::<N, _>(0, |store, fit| {
                writer.novelty(store);
                writer.detector(store, fit);
            });
        }
        if let Some(priors) = &self.priors {
            writer.priors(priors);
        }
        if let Some((task, class_weights)) = &self.task {
            writer.task(task, class_weights);
        }
        for (tag, bytes) in &self.foreign {
            writer.whole(*tag, bytes);
        }
        Ok(writer.finish()?)
    }
}

fn write_description(writer: &mut Writer<'_>, description: &Description) -> Result<()> {
    let Schema {
        label,
        columns,
        classes,
    } = &description.schema;
    writer.names(Tag::CLASS_NAMES, classes)?;
    if let Some(windowing) = &description.windowing {
        writer.window(windowing.shape);
        let channels = windowing.channels.iter().zip(&windowing.units);
        let channels = channels.map(|(Column { name, mean }, &unit)| Channel {
            name: name.as_bytes(),
            mean: *mean,
            unit,
        });
        let bare = Windowing::new(windowing.shape, Channels::new(&[]), windowing.rate)?;
        if (windowing.is_cut, &windowing.channels, &windowing.units)
            != (bare.is_cut, &bare.channels, &bare.units)
        {
            writer.channels(windowing.is_cut, &channels.collect::<Vec<_>>());
        }
        windowing
            .rate
            .into_iter()
            .for_each(|rate| writer.rate(rate));
        writer.listening(Listening {
            timing: windowing.timing.as_ref(),
            thresholds: &windowing.threshold_readings(),
        });
        return Ok(());
    }
    writer.names(Tag::COLUMN_NAMES, columns.iter().map(|column| &column.name))?;
    writer.names(Tag::LABEL_NAME, [label])?;
    writer.means(columns.iter().map(|column| column.mean));
    if description.has_units() {
        writer.units(&description.units);
    }
    Ok(())
}

/// A model that a device saved may have no names. Its classes are then known by their numbers, and
/// its columns by their places.
fn read_description(reader: &mut Reader<'_>, weights: &Weights) -> Result<Description> {
    let Shape {
        inputs, classes, ..
    } = weights.header.shape;
    let classes = read_names(reader, Tag::CLASS_NAMES, classes, |class| class.to_string())?;
    let mut described = vec![0; reader.description_len()?];
    reader.copy_description(&mut described)?;
    if let Some(shape) = reader.window()? {
        let windowing = Windowing::new(shape, Channels::new(&described), reader.rate()?)?;
        let mut words = vec![0; Listening::TIMING_WORDS + shape.channels];
        let len = reader.listening(&mut words)?;
        return Ok(Description::of_recordings(
            classes,
            windowing.listening(Listening::of(&words[..len])),
        ));
    }
    let mut units: Vec<Unit> = Units::of(&described, false).collect();
    units.resize(inputs, Unit::IDENTITY);
    // The scaler's centres stand in for the means.
    let centers = weights.scalings.iter().zip(&units);
    let mut means: Vec<f64> = centers
        .map(|(scaling, unit)| f64::from(scaling.center) * unit.step() + unit.origin())
        .collect();
    means.resize(inputs, 0.0);
    reader.means(&mut means)?;
    let names = read_names(reader, Tag::COLUMN_NAMES, inputs, positional_name)?;
    let schema = Schema {
        label: read_names(reader, Tag::LABEL_NAME, 1, |_| String::new())?.concat(),
        columns: names
            .into_iter()
            .zip(means)
            .map(|(name, mean)| Column { name, mean })
            .collect(),
        classes,
    };
    Ok(Description {
        schema,
        units,
        windowing: None,
    })
}

fn read_names(
    reader: &mut Reader<'_>,
    tag: Tag,
    count: usize,
    default: fn(usize) -> String,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let found = reader.names(tag, &mut |name| {
        names.push(name.to_owned());
        Ok(())
    })?;
    ensure!(found.is_none_or(|found| found == count), Error::Malformed);
    names.extend((names.len()..count).map(default));
    Ok(names)
}

fn read_foreign(reader: &mut Reader<'_>) -> Result<Vec<(Tag, Vec<u8>)>> {
    let mut foreign = Vec::new();
    reader.foreign(&mut |tag, section| {
        foreign.push((tag, read_bytes(section)?));
        Ok(())
    })?;
    Ok(foreign)
}

fn read_bytes(mut section: Section<'_>) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; section.remaining()];
    section.bytes(&mut bytes).map(|()| bytes)
}
