//! A model's windows and stream in C. Each template mirrors the file of its name in the core's `signal`.

use mfld::field::{Gate, StreamShape, WindowShape};
use mfld::{Number, NumberKind};
use minijinja::{Value, context};

use super::literals::literal;
use crate::export::features::{self, Block};
use crate::export::subject::Subject;

macro_rules! templates {
    ($($folder:literal $($name:ident)*;)*) => {
        &[$($((stringify!($name), include_str!(concat!($folder, stringify!($name), ".c.jinja"))),)*)*]
    };
}

pub const TEMPLATES: &[(&str, &str)] = templates! {
    "" declarations soft_float accumulator frames window gate cutter smoother stream;
    "families/" statistics bands spectrogram ladder shape pairs moments words;
};

/// What the templates know as `signal`, for a model of recordings.
pub fn context<N: Number>(subject: &Subject<'_, N>) -> Option<Value> {
    let window = subject.model.window?;
    let (blocks, frame_log2) = (features::blocks(window), features::frame_log2(window));
    let family = |Block {
                      family,
                      first,
                      features,
                      edges,
                  }: &Block| context! { name => family.name(), first, features, edges };
    Some(context! {
        families => blocks.iter().map(family).collect::<Vec<_>>(),
        hears => blocks.iter().any(|block| !block.edges.is_empty()),
        frame_log2,
        stride => window.stride(),
        frame => 1 << frame_log2,
        sines => (0..=64).map(features::sine).collect::<Vec<_>>(),
        most_rows => WindowShape::MAX_ROWS,
        stream => subject.stream().map(|shape| stream::<N>(shape, subject.model.known.event_sensitivity)),
    })
}

fn stream<N: Number>(shape: StreamShape<'_>, event_sensitivity: u16) -> Value {
    let timing = shape.timing;
    // A block's sum of distances, which in i16 has 4 bits after the point.
    let level = |channel: usize| {
        let threshold = shape.thresholds.get(channel).copied().unwrap_or(0.0);
        let sum = f64::from(threshold) * f64::from(timing.block);
        match N::KIND {
            NumberKind::I16 => literal(&((sum * 16.0).round() as i32)),
            NumberKind::F32 => literal(&(sum as f32).min(f32::MAX)),
        }
    };
    context! {
        is_for_states => timing.gate == Gate::STATES,
        has_rest => timing.gate == Gate::GESTURES_AND_REST,
        event_sensitivity => if timing.has_states() { event_sensitivity } else { 256 },
        levels => (0..shape.window.channels).map(level).collect::<Vec<_>>(),
        block_log2 => timing.block.ilog2(),
        hold => timing.hold,
        least => timing.least,
        lead => timing.lead,
        tail => timing.tail,
        shortest => timing.shortest,
        longest => timing.longest,
        hop => timing.hop,
        patience => timing.patience,
    }
}
