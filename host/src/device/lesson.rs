//! Examples that are ready for a learner.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mfld::NumberKind;
use mfld::field::{Input, MAX_CLASS_NAME_BYTES, Measure};

use super::frontend::Frontend;
use crate::dataset::{Data, Description, Labels, ReadOptions, layouts, part, units};
use crate::error::{Parameter, Problem};
use crate::fit::windows;
use crate::model::ModelFile;
use crate::output::text::{printable, quoted};
use crate::with_number;

/// The counts that a channel's stored examples must still reach once it has been coarsened.
const FEWEST_COUNTS: f64 = 64.0;

pub struct Lesson {
    /// Its classes start with the learner's own.
    pub data: Data,
    /// What the learner must say of its data before it is taught: its classes as they were, and its
    /// units as they must be now.
    pub description: Description,
}

impl Lesson {
    /// Reads `path` for a learner in `number` that `old` describes. Its examples are of `class`, or
    /// else of the classes that it names. A blank learner with a `frontend` gets features that suit them.
    pub fn read(
        path: &Path,
        class: Option<&str>,
        options: &ReadOptions,
        number: NumberKind,
        old: &Description,
        frontend: Option<Frontend>,
    ) -> Result<Self> {
        let labels = class.map_or(Labels::Growing, Labels::All);
        let (data, description) = match &old.windowing {
            // The first recordings that a learner meets give it its channels' names and units, and its window.
            Some(blank) if old.schema.classes.is_empty() => {
                let recordings = layouts::read(&part(path, false), options, labels, None)?;
                let (found, channels) = (recordings.schema.columns.len(), blank.channels.len());
                ensure!(
                    found == channels,
                    Problem::new(format!(
                        "{} has {found} channels, and the board's firmware takes {channels}",
                        path.display()
                    ))
                    .advise_with("leave some out with", Parameter::Ignore)
                    .advise_with("serve it with", Parameter::Channels.is(found))
                );
                let data = windows::of_recordings(recordings, options)?;
                let mut windowing = data.describe(number).windowing.context("no recordings")?;
                if let Some(frontend) = frontend {
                    windowing =
                        with_number!(number, N => frontend.windowing::<N>(&data, windowing))?;
                } else {
                    // Its firmware has only its own features.
                    let mut shape = blank.shape;
                    shape.rows = windowing.shape.rows;
                    windowing.shape = shape;
                }
                (data, Description::of_recordings(Vec::new(), windowing))
            }
            _ => (Data::read_like(old, path, options, labels)?, old.clone()),
        };
        let mut lesson = Self { data, description };
        if let (NumberKind::I16, Data::Recordings(recordings, ..), Some(mut windowing)) =
            (number, &lesson.data, lesson.description.windowing.clone())
            && !old.schema.classes.is_empty()
        {
            windowing.units = units::coarsened(&windowing.units, recordings);
            lesson.description = Description::of_recordings(old.schema.classes.clone(), windowing);
        }
        for class in lesson.data.classes() {
            ensure!(
                class.len() <= MAX_CLASS_NAME_BYTES,
                Problem::new(format!(
                    "the class {} is over a learner's limit of {MAX_CLASS_NAME_BYTES} bytes",
                    printable(class)
                ))
                .advise_with("give a shorter name with", Parameter::Class)
            );
        }
        Ok(lesson)
    }

    /// Refuses it if its range would round away the examples that `model` has stored, as a wrong unit does.
    pub fn check_units(&self, model: &ModelFile) -> Result<()> {
        let Some(stored) = model.examples.as_ref().filter(|stored| stored.count() > 0) else {
            return Ok(());
        };
        // A lone class may well be rest, beside which any other is vast.
        let is_second_class = model.classes().len() == 1 && !self.data.labels().contains(&0);
        let fewest = if is_second_class { 1.0 } else { FEWEST_COUNTS };
        let ((channels, old), new) = (model.description.row(), self.description.row().1);
        let inputs: Vec<Input> = model
            .description
            .windowing
            .iter()
            .flat_map(|own| own.shape.inputs())
            .collect();
        for (place, (channel, (old, new))) in channels.iter().zip(old.iter().zip(new)).enumerate() {
            let rows = stored.readings.chunks(stored.inputs);
            let own = rows
                .flat_map(|row| row.iter().zip(&inputs))
                .filter(|(_, input)| input.channel == place);
            let counts = own.map(|(&feature, input)| match input.measure {
                Measure::Level | Measure::Spread => f64::from(feature).abs(),
                Measure::Octaves => {
                    (f64::from(feature) / f64::from(1 << Measure::OCTAVE_BITS)).exp2()
                }
                Measure::Pure(_) => 0.0,
            });
            let reach = counts.fold(0.0, f64::max);
            let left = reach * old.step() / new.step();
            ensure!(
                old == new || reach == 0.0 || left >= fewest,
                Problem::new(format!("channel {} of this recording is so large that the stored examples would be rounded {} times as coarsely", quoted(&channel.name), new.step() / old.step())).advise("check its unit").give(Parameter::Force)
            );
        }
        Ok(())
    }

    /// Refuses it if it would make more classes than `most`.
    pub fn check_room(&self, most: usize, advise: fn(Problem) -> Problem) -> Result<()> {
        let total = self.data.classes().len();
        ensure!(
            total <= most,
            advise(Problem::new(format!(
                "this would make {total} classes, and the learner has room for {most}"
            )))
        );
        Ok(())
    }

    /// The class of each example.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.data
            .labels()
            .iter()
            .map(|&label| self.data.classes()[usize::from(label)].as_str())
    }
}
