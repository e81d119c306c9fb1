//! The options and the plot that `predict` and `eval` share for streams.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use mfld::Number;
use mfld::field::Event;

use super::options::Force;
use super::spelling::CommandLine;
use crate::dataset::Log;
use crate::evaluate::events;
use crate::model::ModelFile;
use crate::output::files::{self, Kind};
use crate::plot::{self, Timeline};

const PLOTTED_CHANNELS: usize = 6;

#[derive(clap::Args)]
pub struct StreamArgs {
    /// From one window of a stream to the next [default: the model's]
    #[arg(long, value_name = "ROWS")]
    hop: Option<NonZeroUsize>,
    /// Draw the events over the signal; or a regressor's estimates, a detector's alarms, or else the drift
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

impl StreamArgs {
    pub fn check(&self, line: &CommandLine) -> Result<()> {
        Force::check_plots(line, self.plot.as_deref())
    }

    /// Where to draw when there is no stream to follow, which must replace none of the `inputs`.
    pub fn plot_alone(&self, inputs: [&Path; 2]) -> Result<Option<&Path>> {
        ensure!(
            self.hop.is_none(),
            "--hop is for a classifier's events in a labelled log; `mfld predict --events` takes any recording"
        );
        if let Some(path) = &self.plot {
            self.force.check(path, Kind::Plot, inputs)?;
        }
        Ok(self.plot.as_deref())
    }

    /// The events of each log, and any plot of them, which must replace none of the `inputs`.
    pub fn follow<N: Number>(
        &self,
        file: &ModelFile,
        logs: &[Log],
        inputs: [&Path; 2],
    ) -> Result<Vec<Vec<Event>>> {
        let mut memory = Vec::new();
        let (model, hop) = (file.model::<N>(&mut memory)?, self.hop.map(usize::from));
        let found: Vec<_> = logs
            .iter()
            .map(|log| events::find(&model, log, hop))
            .collect::<Result<_>>()?;
        if let Some(path) = &self.plot {
            self.force.check(path, Kind::Plot, inputs)?;
            let ([log], [own]) = (logs, &found[..]) else {
                bail!(
                    "--plot draws one recording, and {} has {}; give one of them",
                    inputs[1].display(),
                    logs.len()
                );
            };
            let channel = |channel: usize| {
                log.values[channel..]
                    .iter()
                    .step_by(log.channels)
                    .copied()
                    .collect()
            };
            // An alarm is drawn as one more class.
            let classes = [file.classes(), &[Event::ANOMALY_NAME.to_owned()]].concat();
            let timeline = Timeline {
                classes: &classes,
                channels: (0..log.channels.min(PLOTTED_CHANNELS))
                    .map(channel)
                    .collect(),
                labelled: if log.has_labels {
                    events::truths(log)
                } else {
                    Vec::new()
                },
                found: own
                    .iter()
                    .map(|event| {
                        (
                            events::rows(event),
                            event
                                .cause
                                .map_or(event.class, |_| file.classes().len() as u8),
                        )
                    })
                    .collect(),
            };
            files::save(path, plot::timeline(&timeline)?.as_bytes())?;
        }
        Ok(found)
    }
}
