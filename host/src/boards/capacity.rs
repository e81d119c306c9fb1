//! Which features a served board has room for.

use mfld::field::{Families, Family, Room, StreamShape, Timing, WindowShape};

use crate::error::{Parameter, Setting};
use mfld::{Number, NumberKind};

use crate::boards::{self, Learner};

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub room: Room,
    pub classes: usize,
    pub examples: usize,
    /// The most centres that `mfld train` gives a model for it.
    pub centers: usize,
}

impl Capacity {
    /// The board that serves such a model by default, and its capacity.
    pub fn of_served(
        number: NumberKind,
        particles: usize,
        channels: usize,
        classes: usize,
    ) -> Option<(&'static str, Self)> {
        boards::ALL.iter().find_map(|board| {
            let size = board.learner?;
            let suits = (board.has_fpu(), size.particles, Learner::CHANNELS)
                == (number == NumberKind::F32, particles, channels);
            let capacity = Self {
                room: Room {
                    inputs: size.inputs,
                    words: size.signal_words,
                },
                classes: size.classes.into(),
                examples: size.examples,
                centers: size.centers,
            };
            (suits && classes <= capacity.classes).then_some((board.name, capacity))
        })
    }

    pub fn holds<N: Number>(&self, window: WindowShape) -> bool {
        self.room.check::<N>(window, self.examples).is_ok()
    }

    /// The bytes by which a stream is too large, if it is.
    pub fn stream_excess<N: Number>(&self, window: WindowShape, timing: Timing) -> Option<usize> {
        let needed = StreamShape::new(window, self.classes, timing).words::<N>();
        let excess = needed.saturating_sub(self.room.stream_words::<N>(self.examples));
        (excess > 0).then(|| excess.saturating_mul(4))
    }

    /// Whether it holds such windows, and a stream of them too unless they are too long for any.
    pub fn suits<N: Number>(&self, window: WindowShape) -> bool {
        let streams = |window: WindowShape| {
            self.stream_excess::<N>(window, Timing::gestures(window.rows))
                .is_none()
        };
        self.holds::<N>(window)
            && (streams(window) || !streams(window.with_features(Families::STATISTICS)))
    }

    /// The settings of `serve` that make room for `window`.
    pub fn settings_for<N: Number>(&self, window: WindowShape) -> Vec<Setting> {
        let room = Room {
            inputs: self.room.inputs.max(window.features()),
            ..self.room
        };
        let spare = room.window_words::<N>(window.features(), self.examples);
        let lacking = window.block_words::<N>().saturating_sub(spare);
        let settings = [
            (room != self.room).then(|| Parameter::Inputs.is(room.inputs)),
            (lacking > 0).then(|| Parameter::SignalBytes.is(4 * (room.words + lacking))),
        ];
        settings.into_iter().flatten().collect()
    }

    /// As many of the window's own families as it holds, or else the statistics.
    pub fn families_within<N: Number>(&self, window: WindowShape) -> Families {
        let narrow = Families::PAIRS | Families::MOMENTS;
        let subsets = (1..=Families::ALL.bits()).filter_map(Families::from_bits);
        subsets
            .filter(|&families| window.families().and(families) == window.families())
            .filter(|&families| self.holds::<N>(window.with_features(families)))
            // These two say too little on their own.
            .filter(|&families| narrow.and(families) != narrow)
            .max_by_key(|&families| window.with_features(families).features())
            .unwrap_or(Families::STATISTICS)
    }
}

/// With commas between, as a user gives them.
pub fn listed(families: Families) -> String {
    families
        .iter()
        .map(Family::name)
        .collect::<Vec<_>>()
        .join(",")
}
