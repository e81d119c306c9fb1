//! The features and the stream's timing that a blank learner gets with its first recordings.

use anyhow::{Result, ensure};
use mfld::Number;
use mfld::field::{Families, Room, Timing, WindowShape};

use crate::dataset::{Data, TaskKind, Windowing};
use crate::error::{Parameter, Problem};
use crate::fit::windows;

#[derive(Clone, Copy, Debug)]
pub struct Frontend {
    pub task: TaskKind,
    /// If none, words get their own, and anything else gets all that fit.
    pub families: Option<Families>,
    /// A board's room, and the examples that it keeps.
    pub room: Option<(Room, usize)>,
}

impl Frontend {
    /// How it takes the recordings of `data`, whose channels `windowing` has.
    pub fn windowing<N: Number>(&self, data: &Data, mut windowing: Windowing) -> Result<Windowing> {
        let Data::Recordings(set, _, is_cut) = data else {
            return Ok(windowing);
        };
        let bare = WindowShape::new(windowing.shape.channels, windowing.shape.rows);
        let fits = |shape: &WindowShape| match self.room {
            Some((room, examples)) => room.check::<N>(*shape, examples).is_ok(),
            None => shape.check::<N>().is_ok(),
        };
        let filled = || match self.room {
            Some((room, examples)) => room.filled::<N>(bare, examples),
            None => bare.with_all_within::<N>(<i16 as Number>::MAX_INPUTS, usize::MAX),
        };
        let suitable = match self.task {
            TaskKind::Classify => windows::words_window(set).filter(|_| !is_cut),
            // Only classes say which inputs carry weight, so the other tasks take fewer.
            _ => Some(bare.with_features(Families::GENERAL)),
        };
        windowing.shape = match self.families {
            Some(families) => windows::sized(bare, families, set.rate),
            None => suitable.filter(fits).unwrap_or_else(filled),
        };
        ensure!(
            self.families.is_none() || fits(&windowing.shape),
            Problem::new("the learner has no room for those features")
                .leave_out(Parameter::Features)
        );
        if !is_cut && windowing.shape.families() != Families::WORDS && windows::are_states(set) {
            windowing.timing = Some(Timing::states(bare.rows));
        }
        Ok(windowing)
    }
}
