//! Finds a channel that is no signal, but a code that gives each example's class away.

use anyhow::{Result, bail};

use super::set::Recordings;
use crate::dataset::giveaway::{self, Outcomes};
use crate::dataset::table::columns;
use crate::output::text::quoted;
use crate::read::names::fold;
use crate::read::options::{ReadOptions, TaskKind};

impl Recordings {
    /// Asks about a channel that stands still in each example, while others move, and that alone tells the classes.
    pub(crate) fn check_channels(&self, file: &str, options: &ReadOptions) -> Result<()> {
        let (channels, rows) = (&self.schema.columns, giveaway::sample(self.examples.len()));
        let level = |channel: usize, example: usize| {
            let mut values = self.examples[example]
                .iter()
                .skip(channel)
                .step_by(channels.len());
            let first = *values.next()?;
            values.all(|&value| value == first).then_some(first)
        };
        // A window that straddles two trials has no level.
        let levels = |channel: usize| {
            let own = Vec::from_iter(
                rows.iter()
                    .map(|&row| level(channel, row).unwrap_or(f64::NAN)),
            );
            (2 * own.iter().filter(|level| level.is_nan()).count() < own.len()).then_some(own)
        };
        let levels = Vec::from_iter((0..channels.len()).map(levels));
        if options.keep_ids || options.task == Some(TaskKind::Anomaly) || !levels.contains(&None) {
            return Ok(());
        }
        let classes = Outcomes::new(
            rows.iter().map(|&row| self.labels[row].into()).collect(),
            true,
        );
        for (channel, levels) in channels.iter().zip(levels) {
            let place = columns::position(&channel.name);
            let argument = place.map_or(channel.name.clone(), |place| (place + 1).to_string());
            let is_trusted = options
                .used
                .iter()
                .any(|name| fold(name) == fold(&argument));
            if let Some(how) = levels
                .and_then(|own| classes.giveaway(&own, |_, _| false))
                .filter(|_| !is_trusted)
            {
                bail!(how.question(
                    file,
                    &format!("the channel {}", quoted(&channel.name)),
                    &argument
                ));
            }
        }
        Ok(())
    }
}
