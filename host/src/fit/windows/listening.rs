//! Fits a stream's gate and timing to the training examples, with no need of an idle class.

use mfld::field::{Gate, Timing};

use super::activity::{Activity, bursts, quantile, rank};
use super::nature::are_states;
use crate::dataset::Recordings;

/// A gesture is this many times as lively as the calm around it.
const CONTRAST: f64 = 6.0;
/// A gate for gestures opens at this many times that calm.
const ABOVE_CALM: f64 = 3.0;
/// A gate for states closes at this share of the gentlest of them.
const BELOW_STATES: f64 = 0.4;
/// For each share of windows that are wrong, this many windows' lengths of doubt are ridden out.
const PATIENCE_PER_ERROR: f64 = 50.0;
/// A state is taken to last for this many windows, if nothing shows it.
const USUAL_LASTING: f64 = 8.0;

struct Example {
    label: u8,
    rows: usize,
    activity: Activity,
}

impl Example {
    fn peak(&self, channel: usize) -> f64 {
        self.activity.0[channel].iter().copied().fold(0.0, f64::max)
    }

    /// Its calmest three blocks, since one may be still by chance.
    fn calm(&self, channel: usize) -> f64 {
        let blocks = &self.activity.0[channel];
        let means = blocks
            .windows(blocks.len().min(3))
            .map(|run| run.iter().sum::<f64>() / run.len() as f64);
        means.fold(f64::MAX, f64::min)
    }
}

/// The timing and each channel's threshold, for a classifier that gets a share of its windows `wrong`.
pub fn fit_listening(
    set: &Recordings,
    is_cut: bool,
    hop: Option<usize>,
    wrong: f64,
) -> (Timing, Vec<f64>) {
    let (rows, channels) = (set.typical_rows(), set.schema.columns.len());
    let block = Timing::gestures(rows).block as usize;
    let example = |(values, &label): (&Vec<f64>, &u8)| Example {
        label,
        rows: values.len() / channels,
        activity: Activity::of(values, channels, block),
    };
    let mut examples: Vec<Example> = set
        .examples
        .iter()
        .zip(&set.labels)
        .map(example)
        .filter(|example| example.rows >= block)
        .collect();
    examples.sort_by_key(|example| example.label);
    let classes: Vec<&[Example]> = examples.chunk_by(|a, b| a.label == b.label).collect();
    let with_hop = |timing: Timing| hop.map_or(timing, |hop| timing.with_hop(hop));
    if !is_cut && let Some((timing, thresholds)) = for_gestures(set, &classes, block) {
        return (with_hop(timing), thresholds);
    }

    let gentlest = |channel: usize| {
        let usual = |example: &Example| quantile(example.activity.0[channel].iter().copied(), 0.5);
        let levels = classes
            .iter()
            .map(|class| quantile(class.iter().map(usual), 0.1));
        BELOW_STATES * levels.reduce(f64::min).unwrap_or(0.0)
    };
    let thresholds: Vec<f64> = (0..channels).map(gentlest).collect();
    let mut timing = with_hop(Timing::states(rows));
    if !is_cut && !are_states(set) {
        // Examples that were each cut to their own length are gestures, though they show no calm.
        let [shortest, longest] =
            [0.1, 0.9].map(|share| rank(examples.iter().map(|own| own.rows), share));
        if longest > shortest + shortest / 8 {
            return (with_hop(Timing::gestures(rows)), Vec::new());
        }
        // Those of one length may be either.
        (timing.least, timing.hold) = (timing.longest / 2, 2 * timing.block);
        timing.patience = timing.patience.div_ceil(2);
        return (timing, thresholds);
    }
    let sources: Vec<(u8, u32)> = set
        .labels
        .iter()
        .copied()
        .zip(set.groups.ids.iter().copied())
        .collect();
    let lasts = rank(sources.chunk_by(|a, b| a == b).map(<[_]>::len), 0.25) as f64;
    // Examples that were cut before they were stored do not show how long their states lasted.
    let lasts = if is_cut { lasts } else { USUAL_LASTING };
    let lengths = (1.0 + PATIENCE_PER_ERROR * wrong).min(lasts / 2.0);
    timing.patience = (lengths * f64::from(timing.patience)).ceil() as u32;
    (timing, thresholds)
}

/// Unless the examples show no calm that their classes stand out from.
fn for_gestures(
    set: &Recordings,
    classes: &[&[Example]],
    block: usize,
) -> Option<(Timing, Vec<f64>)> {
    let channels = 0..set.schema.columns.len();
    let of_each = |measure: fn(&Example, usize) -> f64, share: f64| -> Vec<Vec<f64>> {
        let of_class = |class: &&[Example]| {
            channels
                .clone()
                .map(|channel| {
                    quantile(class.iter().map(|example| measure(example, channel)), share)
                })
                .collect()
        };
        classes.iter().map(of_class).collect()
    };
    let (peaks, calms) = (of_each(Example::peak, 0.1), of_each(Example::calm, 0.5));
    let idle = idle_levels(set, block);
    let least = |channel: usize| {
        calms
            .iter()
            .map(|calm| calm[channel])
            .fold(f64::MAX, f64::min)
    };
    let calm = idle
        .clone()
        .unwrap_or_else(|| channels.clone().map(least).collect());
    let stands_out = |peaks: &[f64], calm: &[f64]| {
        peaks
            .iter()
            .zip(calm)
            .any(|(peak, calm)| *peak > CONTRAST * calm)
    };
    let (moving, still): (Vec<usize>, Vec<usize>) =
        (0..classes.len()).partition(|&class| stands_out(&peaks[class], &calm));
    let has_calm = idle.is_some()
        || moving
            .iter()
            .any(|&class| stands_out(&peaks[class], &calms[class]))
        || still
            .iter()
            .any(|&class| is_noise(set, classes[class][0].label));
    if moving.len() < still.len() || !has_calm {
        return None;
    }
    let threshold = |channel: usize| {
        let gentlest = moving
            .iter()
            .map(|&class| peaks[class][channel])
            .fold(f64::MAX, f64::min);
        let resting = still.iter().map(|&class| {
            quantile(
                classes[class].iter().map(|example| example.peak(channel)),
                0.9,
            )
        });
        let liveliest = moving
            .iter()
            .map(|&class| peaks[class][channel])
            .fold(0.0, f64::max);
        let floors = [ABOVE_CALM * calm[channel], gentlest / 8.0, liveliest / 64.0];
        resting
            .map(|peak| 1.25 * peak)
            .chain(floors)
            .fold(0.0, f64::max)
    };
    let thresholds: Vec<f64> = channels.clone().map(threshold).collect();

    let (mut leads, mut tails, mut spans, mut pauses, mut lengths) =
        (vec![], vec![], vec![], vec![], vec![]);
    for example in moving.iter().flat_map(|&class| classes[class]) {
        let parts = bursts(&example.activity.moving(&thresholds, false), 1);
        if let Some((first, last)) = parts.first().zip(parts.last()) {
            leads.push(first.start * block);
            tails.push(example.rows - last.end * block);
            spans.push((last.end - first.start) * block);
            pauses.push(
                parts
                    .array_windows()
                    .map(|[a, b]| b.start - a.end)
                    .max()
                    .unwrap_or(0)
                    * block,
            );
            lengths.push(example.rows);
        }
    }
    let (mut timing, rows) = (
        Timing::gestures(set.typical_rows()),
        |counts: &[usize], share: f64| rank(counts.iter().copied(), share) as u32,
    );
    let mut slack = 0.5;
    if let (shortest, longest) = (rows(&lengths, 0.02), rows(&lengths, 0.95))
        && longest > shortest + shortest / 8
    {
        (timing.shortest, timing.longest, timing.hop) = (shortest, longest, longest);
        // Where the slack varies, a little serves as well, and reaches into no other gesture.
        slack = 0.25;
    }
    if !still.is_empty() {
        timing.gate = Gate::GESTURES_AND_REST;
    }
    (timing.lead, timing.tail) = (rows(&leads, slack), rows(&tails, slack));
    timing.hold = timing.hold.max(rows(&pauses, 0.98) + timing.block);
    timing.least = (rows(&spans, 0.02) / 2).max(timing.block);
    (!lengths.is_empty() && timing.is_sound()).then_some((timing, thresholds))
}

/// Each channel's usual activity between the spans of the logs, if they have such rows.
fn idle_levels(set: &Recordings, block: usize) -> Option<Vec<f64>> {
    let mut gaps = Vec::new();
    for log in &set.logs {
        let between = log
            .spans
            .array_windows()
            .map(|[a, b]| a.rows.end..b.rows.start.max(a.rows.end));
        gaps.extend(between.map(|rows| Activity::of(log.part(rows), log.channels, block)));
    }
    let usual = |channel: usize| {
        quantile(
            gaps.iter().flat_map(|gap| gap.0[channel].iter().copied()),
            0.5,
        )
    };
    (gaps.iter().map(Activity::blocks).sum::<usize>() >= 8)
        .then(|| (0..set.schema.columns.len()).map(usual).collect())
}

/// Whether a class's readings have as little to do with their neighbours as a sensor's at rest.
fn is_noise(set: &Recordings, class: u8) -> bool {
    let channels = set.schema.columns.len();
    let own = set
        .examples
        .iter()
        .zip(&set.labels)
        .filter(|(_, label)| **label == class);
    let gaps = |lag: usize, channel: usize| -> f64 {
        let pairs = own.clone().flat_map(|(values, _)| {
            let later = values
                .iter()
                .skip(channel + lag * channels)
                .step_by(channels);
            later.zip(values[channel..].iter().step_by(channels))
        });
        pairs.map(|(later, earlier)| (later - earlier).abs()).sum()
    };
    (0..channels).all(|channel| {
        [2, 3, 4]
            .into_iter()
            .all(|lag| (gaps(lag, channel) - gaps(1, channel)).abs() <= 0.25 * gaps(1, channel))
    })
}
