//! What kind of signal some examples are: words, gestures or lasting states.

use mfld::field::{Families, Family, WindowShape};

use super::activity::{Activity, quantile};
use crate::dataset::Recordings;

/// A slower sensor is no microphone.
const LEAST_SOUND_RATE: f32 = 6000.0;
/// A sound's loudness is measured in blocks of this many seconds.
const SOUND_BLOCK: f32 = 0.03;
/// A word is this many times as loud as the quiet around it, even in noise of a third of its size.
const WORD_CONTRAST: f64 = 2.5;
/// A gesture's course is the same in each example. In states it explains under this share of the variance.
const COURSE_SHARE: f64 = 0.1;
/// Courses are compared at this many points.
const COURSE_POINTS: usize = 64;

/// Windows for words, if the examples are sounds that rise out of quiet.
pub fn words_window(set: &Recordings) -> Option<WindowShape> {
    let is_sound = |rate: &f32| *rate >= LEAST_SOUND_RATE && set.schema.columns.len() == 1;
    let rate = set.rate.filter(is_sound)?;
    let contrasts = set.examples.iter().map(|example| {
        let Activity(channels) = Activity::of(example, 1, (rate * SOUND_BLOCK) as usize);
        let [quiet, loud] = [0.0, 1.0].map(|share| quantile(channels[0].iter().copied(), share));
        loud / quiet.max(f64::MIN_POSITIVE)
    });
    let mut shape = WindowShape::for_words(rate.round() as u32);
    shape.rows = set.typical_rows();
    (quantile(contrasts, 0.5) >= WORD_CONTRAST).then_some(shape)
}

/// `bare` windows with these `families`. Words are heard at about 8 kHz, whatever the `rate`.
pub fn sized(bare: WindowShape, families: Families, rate: Option<f32>) -> WindowShape {
    let for_words = rate.filter(|_| families.has(Family::Words));
    let stride = for_words.map_or(1, |rate| {
        WindowShape::for_words(rate.round() as u32).stride()
    });
    bare.with_features(families).with_stride(stride)
}

/// Whether the examples are pieces of lasting states, which start at no particular moment.
pub fn are_states(set: &Recordings) -> bool {
    let channels = set.schema.columns.len();
    let mut shares = Vec::new();
    for class in 0..set.schema.classes.len() {
        let own = (set.examples.iter().zip(&set.labels))
            .filter(|(_, label)| usize::from(**label) == class);
        let own: Vec<&[f64]> = own.map(|(example, _)| &example[..]).collect();
        if own.len() > 1 {
            let each = (0..channels).map(|channel| course_share(&own, channel, channels));
            shares.push(each.sum::<f64>() / channels as f64);
        }
    }
    !shares.is_empty() && quantile(shares, 0.5) < COURSE_SHARE
}

/// The mean correlation between two `examples` of one channel, in its readings or else in their sizes.
fn course_share(examples: &[&[f64]], channel: usize, channels: usize) -> f64 {
    let standardised = |mut course: Vec<f64>| {
        let mean = course.iter().sum::<f64>() / COURSE_POINTS as f64;
        let length = course
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            .sqrt();
        course
            .iter_mut()
            .for_each(|value| *value = (*value - mean) / length.max(f64::MIN_POSITIVE));
        course
    };
    let readings = examples.iter().map(|example| {
        let rows = example.len() / channels;
        let at = |point: usize| example[point * rows / COURSE_POINTS * channels + channel];
        standardised((0..COURSE_POINTS).map(at).collect())
    });
    let readings: Vec<Vec<f64>> = readings.collect();
    let sizes = readings
        .iter()
        .map(|own| standardised(own.iter().map(|value| value.abs()).collect()));
    let correlation = |courses: &[Vec<f64>]| {
        let sum = |point: usize| courses.iter().map(|course| course[point]).sum::<f64>();
        let all: f64 = (0..COURSE_POINTS).map(|point| sum(point).powi(2)).sum();
        let own: f64 = courses.iter().flatten().map(|value| value * value).sum();
        (all - own) / (courses.len() * (courses.len() - 1)) as f64
    };
    correlation(&readings).max(correlation(&sizes.collect::<Vec<_>>()))
}
