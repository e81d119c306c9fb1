//! A learner's novelty model: how it follows what is taught, and its part of a file.
//!
//! By default each class has one centre. A plan with [`centers`](super::Plan::centers) also gets the code
//! that clusters rows and fits a limit in one pass. That code is behind a table of calls, so the firmware of
//! any other plan does not link it.

use crate::kernels::Number;
use crate::math::pieces;
use crate::model::{Parser, Writer, detector_bytes, novelty_bytes};
use crate::pipeline::{NoveltyStore, RunningFit};
use crate::signal::WindowShape;

pub struct Novelty<'a, N: Number> {
    pub store: NoveltyStore<'a, N>,
    /// It has no memory without clustering.
    running: RunningFit<'a>,
    clustering: Option<&'static Clustering<N>>,
}

/// The size of one, whose `centers` are 0 for one a class.
#[derive(Clone, Copy)]
pub struct NoveltySize {
    pub inputs: usize,
    pub classes: usize,
    pub centers: usize,
    /// The inputs that a detector may link.
    pub linked: usize,
}

impl NoveltySize {
    const fn most_centers(self) -> usize {
        if self.centers > 0 {
            self.centers
        } else {
            self.classes
        }
    }

    pub const fn words<N: Number>(self) -> u64 {
        NoveltyStore::<N>::words(self.inputs, self.classes, self.most_centers())
            + (self.centers > 0) as u64
                * (RunningFit::words(self.inputs, self.linked)
                    + NoveltyStore::<N>::detector_words(self.centers, self.linked))
    }

    /// The most that it adds to a file.
    pub const fn file_bytes<N: Number>(self) -> usize {
        novelty_bytes::<N>(self.inputs, self.classes, self.most_centers())
            + (self.centers > 0) as usize
                * detector_bytes::<N>(self.inputs, self.centers, self.linked)
    }
}

impl<'a, N: Number> Novelty<'a, N> {
    /// For rows of this many `inputs`, which may be fewer than its `size` has room for.
    #[inline(always)]
    pub fn new(size: NoveltySize, inputs: usize, memory: &mut &'a mut [u32]) -> Self {
        let mut store = NoveltyStore {
            inputs,
            ..NoveltyStore::new(size.inputs, size.classes, size.most_centers(), memory)
        };
        match size.centers {
            0 => Self {
                store,
                running: RunningFit::default(),
                clustering: None,
            },
            _ => {
                store.make_room_to_detect(size.linked, memory);
                Self {
                    store,
                    running: RunningFit::new(size.inputs, size.linked, memory),
                    clustering: Some(&Clustering::LINKED),
                }
            }
        }
    }

    /// Forgets all but its classes.
    pub fn clear(&mut self) {
        self.store.clear();
        self.running.seen = 0;
    }

    /// Becomes as it was new.
    pub fn reset(&mut self, inputs: usize) {
        self.clear();
        (self.store.inputs, self.store.classes) = (inputs, 0);
    }

    /// The rows that it has fitted in one pass. It is 0 if it was fitted in another way.
    pub const fn rows_in_one_pass(&self) -> usize {
        self.running.seen as usize
    }

    /// Fits its one class to these `rows` too, and sets a radius that `false_alarms` of 65,536 would pass.
    /// Without clustering it does nothing.
    pub fn fit_in_one_pass(&mut self, rows: &[N], window: Option<WindowShape>, false_alarms: u16) {
        if let Some(clustering) = self.clustering {
            (clustering.fit)(self, rows, window, false_alarms);
        }
    }

    /// Whether the rows in one pass are enough for these `false_alarms`, or it was fitted in another way.
    pub fn has_learned_enough(&self, false_alarms: u16) -> bool {
        match self.running.seen {
            0 => self.store.len > 0,
            _ => self.running.has_learned_enough(false_alarms),
        }
    }

    /// Ends the present lesson, unless it has too few rows to answer. Later rows [adapt](Self::adapt) it.
    pub fn end_lesson(&mut self) {
        if !(1..RunningFit::FEWEST_ROWS).contains(&self.rows_in_one_pass()) {
            self.store.end_lesson();
            self.running.seen = 0;
        }
    }

    /// Takes an example into a factory's model, whose weights stay.
    pub fn adapt(&mut self, class: u8, example: &[N]) {
        let store = &mut self.store;
        match self.clustering {
            Some(clustering) if store.len > store.classes || store.is_squared => {
                (clustering.add)(store, class, example);
            }
            _ => store.adapt(class, example),
        }
    }

    pub fn remove_class(&mut self, class: u8) {
        self.store.remove_class(class);
        if self.store.classes == 0 {
            self.clear();
        }
    }

    pub fn write(&self, writer: &mut Writer<'_>) {
        writer.novelty(&self.store);
        if let Some(clustering) = self.clustering {
            (clustering.write)(self, writer);
        }
    }

    /// Checks what [`take_over`](Self::take_over) loads.
    pub fn check(&self, parser: &mut Parser<'_>) {
        match self.clustering {
            Some(clustering) => (clustering.check)(parser),
            None => _ = parser.check_novelty::<N>(),
        }
    }

    /// Says whether the file has a novelty model. One with more centres than fit needs a scratch `row`.
    pub fn take_over(&mut self, parser: &mut Parser<'_>, row: &mut [N]) -> bool {
        let is_there = parser.novelty(&mut self.store, row);
        if let Some(clustering) = self.clustering {
            (clustering.take_over)(self, parser);
        }
        is_there || self.store.len > 0
    }
}

/// It is no trait object, since the compiler may fill the unused half of a `None` with its table.
struct Clustering<N: Number> {
    add: fn(&mut NoveltyStore<'_, N>, u8, &[N]),
    fit: fn(&mut Novelty<'_, N>, &[N], Option<WindowShape>, u16),
    write: fn(&Novelty<'_, N>, &mut Writer<'_>),
    check: fn(&mut Parser<'_>),
    take_over: fn(&mut Novelty<'_, N>, &mut Parser<'_>),
}

impl<N: Number> Clustering<N> {
    const LINKED: Self = Self {
        add: |store, class, example| store.extend(class, example),
        fit: |novelty, rows, window, false_alarms| {
            for row in pieces(rows, novelty.store.inputs) {
                novelty
                    .running
                    .add(&mut novelty.store, row, window, false_alarms);
            }
        },
        write: |novelty, writer| writer.detector(&novelty.store, &novelty.running),
        check: |parser| _ = parser.center_count::<N>(),
        take_over: |novelty, parser| {
            parser.convert_near(&mut novelty.store);
            parser.doubts_and_links(&mut novelty.store);
            parser.running_fit(&mut novelty.running);
            // Only the squared distances of one class can go on in one pass.
            if !novelty.store.is_squared || novelty.store.classes != 1 {
                novelty.running.seen = 0;
            }
        },
    };
}
