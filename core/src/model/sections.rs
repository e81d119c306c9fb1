//! The sections beside the network's own, each with its writer and its parser. A parser checks
//! what it hands over, and a section that is absent hands over nothing.

use super::{MAX_NAME_BYTES, Parser, Tag, Writer};
use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{MAX_READING, Scaling, first, first_mut, pieces};
use crate::network::Shape;
use crate::pipeline::{Unit, is_finite};
use crate::signal::{Listening, Timing, WindowShape};

/// The longest file of a learner with this shape and this many `examples`. It leaves out the names, the
/// units, the window, the novelty model and whatever only one task has, but for their tags and lengths.
#[inline(always)]
pub const fn longest_file<N: Number>(shape: &Shape, examples: usize) -> u64 {
    /// The preamble, the header, the pace, the checksum, the flag of work, the gain, the count of factory
    /// rows, and the tags and lengths of all sections but those on a window.
    const FIXED: u64 = 8 + 68 + 20 + 4 + 3 * 4 + 13 * 8;
    let (inputs, outputs, number) = (
        shape.inputs as u64,
        shape.max_outputs() as u64,
        size_of::<N>() as u64,
    );
    FIXED
        + inputs * size_of::<Scaling>() as u64
        + shape.particles as u64 * (inputs + 1 + outputs) * number
        + shape.rows.div_ceil(2) as u64
        + examples as u64 * (1 + inputs * number)
}

/// What a learner has yet to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// Whether it must start again from its examples.
    pub is_pending: bool,
    /// The examples of learned classes that its full store has taken, up to that store's size.
    pub surplus: u32,
    /// The newest examples of a stream, on which it has yet to take a step.
    pub unseen: u32,
}

impl Backlog {
    /// The most [`unseen`](Self::unseen) examples that a file holds.
    pub const MOST_UNSEEN: u32 = (1 << 14) - 1;

    const fn word(self) -> u32 {
        self.is_pending as u32 | self.surplus << 1 | self.unseen << 18
    }

    const fn of_word(word: u32) -> Self {
        Self {
            is_pending: word & 1 == 1,
            surplus: word << 14 >> 15,
            unseen: word >> 18,
        }
    }
}

impl Writer<'_> {
    /// Writes a whole section of names.
    pub fn names<I>(&mut self, tag: Tag, names: I) -> Result<(), Error>
    where
        I: IntoIterator<Item: AsRef<str>> + Clone,
    {
        self.byte_names(tag, names, |name| name.as_ref().as_bytes());
        self.verdict()
    }

    /// The same for items whose names are `bytes` of UTF-8.
    pub(crate) fn byte_names<I>(&mut self, tag: Tag, items: I, bytes: impl Fn(&I::Item) -> &[u8])
    where
        I: IntoIterator + Clone,
    {
        let len = items.clone().into_iter().map(|item| 1 + bytes(&item).len());
        self.open(tag, len.fold(0, usize::saturating_add));
        for item in items {
            self.name(bytes(&item));
        }
    }

    pub(super) fn name(&mut self, name: &[u8]) {
        if let Err(error) = Quantity::NameBytes.within(name.len(), 0, MAX_NAME_BYTES) {
            self.fail(error);
        }
        self.numbers(&[name.len() as u8]);
        self.numbers(name);
    }

    /// Writes each column's mean.
    pub fn means(&mut self, means: impl ExactSizeIterator<Item = f64>) {
        self.open(Tag::MEANS, 8 * means.len());
        means.for_each(|mean| self.numbers(&[mean]));
    }

    /// Writes each column's unit.
    pub fn units(&mut self, units: &[Unit]) {
        self.whole::<u8>(Tag::UNITS, bytemuck::must_cast_slice(units));
    }

    /// Writes back what [`Parser::description`] found.
    pub(crate) fn description(&mut self, bytes: &[u8], has_window: bool) {
        self.whole(description_tag(has_window), bytes);
    }

    /// Writes the shape of the windows.
    pub fn window(&mut self, window: WindowShape) {
        let words = [window.channels as u32, window.rows as u32, window.code()];
        self.whole(
            Tag::WINDOW,
            first(&words, 2 + usize::from(window.code() != 1)),
        );
    }

    /// Writes how a stream is followed, unless that is the default.
    pub fn listening(&mut self, listening: Listening<'_>) {
        if let Some(timing) = listening.timing {
            self.open(
                Tag::STREAM,
                size_of::<Timing>() + size_of_val(listening.thresholds),
            );
            self.numbers::<u32>(bytemuck::must_cast_slice(core::slice::from_ref(timing)));
            self.numbers(listening.thresholds);
        }
    }

    /// Writes examples: a row of `inputs` readings for each label.
    pub fn examples<N: Number>(&mut self, readings: &[N], labels: &[u8], inputs: usize) {
        self.open(Tag::EXAMPLES, labels.len() + size_of_val(readings));
        for (label, row) in labels.iter().zip(pieces(readings, inputs)) {
            self.numbers(core::slice::from_ref(label));
            self.numbers(row);
        }
    }

    /// Writes what a learner has yet to do, and each class's count when its training began.
    pub fn progress(&mut self, backlog: Backlog, priors: &[u32]) {
        self.open(Tag::PROGRESS, 4 + size_of_val(priors));
        self.numbers(&[backlog.word()]);
        self.numbers(priors);
    }

    /// Writes the priors of a model that no learner wrote.
    pub fn priors(&mut self, priors: &[u32]) {
        self.whole(Tag::PRIORS, priors);
    }

    /// Writes the rows in a second.
    pub fn rate(&mut self, hertz: f32) {
        self.whole(Tag::RATE, &[hertz]);
    }

    /// Writes that a learner began as a factory model, and how many of the first `examples` are that model's.
    pub fn factory(&mut self, examples: usize) {
        self.whole(Tag::FACTORY, &[examples as u32]);
    }
}

/// These follow [`header`](Parser::header).
impl Parser<'_> {
    /// The shape of the windows, unless the model takes plain rows.
    #[inline(never)]
    pub fn window(&mut self) -> Option<WindowShape> {
        let [channels, rows, code] = self.window_words()?;
        let window = WindowShape::new(channels as usize, rows as usize).with_code(code);
        self.require(window.is_some_and(|window| window.features() == self.inputs));
        window.filter(|_| self.is_sound())
    }

    /// Its channels, rows and code, of which only the rows are checked. Unlike
    /// [`window`](Self::window), it links the sizes of no family.
    #[inline(never)]
    pub fn window_words(&mut self) -> Option<[u32; 3]> {
        self.seek(Tag::WINDOW).then_some(())?;
        let mut words = [0, 0, 1];
        let is_whole = matches!(self.remaining(), 8 | 12);
        self.fill(first_mut(&mut words, self.remaining() / 4));
        self.require(is_whole && words[1] as usize <= WindowShape::MAX_ROWS);
        Some(words)
    }

    /// Copies the words of [`Listening::of`] to the start of `room`, and returns their number.
    pub fn listening(&mut self, room: &mut [u32]) -> usize {
        self.seek(Tag::STREAM);
        let room = first_mut(room, self.remaining() / 4);
        self.fill(room);
        room.len()
    }

    /// Goes to the section that has the units: the channels', or else the columns'.
    #[inline(never)]
    pub fn description(&mut self) -> bool {
        let has_window = self.seek(Tag::WINDOW);
        self.seek(description_tag(has_window))
    }

    /// Copies that section to the start of `room`, and returns its length.
    pub fn copy_description(&mut self, room: &mut [u8]) -> usize {
        self.description();
        self.heed(&Error::Full.unless(self.remaining() <= room.len()));
        let room = first_mut(room, self.remaining());
        self.fill(room);
        room.len()
    }

    /// In the examples' section, the label of the next one. Its readings follow.
    #[inline(never)]
    pub fn label(&mut self) -> Option<u8> {
        let label = (self.remaining() > 0).then(|| self.byte())?;
        self.require(usize::from(label) < self.classes);
        self.is_sound().then_some(label)
    }

    /// Fills the start of `priors`, and says whether a learner had examples yet to learn. Priors
    /// are 1 if the model has none.
    #[inline(never)]
    pub fn progress(&mut self, priors: &mut [u32]) -> Option<Backlog> {
        let (priors, len) = (first_mut(priors, self.classes), 4 * self.classes);
        let flag = self.sized(Tag::PROGRESS, 4 + len).then(|| self.word());
        if flag.is_some() || self.sized(Tag::PRIORS, len) {
            self.fill(priors);
        } else {
            priors.fill(1);
        }
        flag.map(Backlog::of_word)
    }

    /// The rows in a second, if the recordings showed it.
    pub fn rate(&mut self) -> Option<f32> {
        self.positive(Tag::RATE, f32::MAX)
    }

    /// If a learner began as a factory model, how many of its examples are that model's.
    pub fn factory(&mut self) -> Option<usize> {
        self.sized(Tag::FACTORY, 4).then(|| self.word() as usize)
    }

    /// Checks the units, the stream, the priors and the examples, so that loading them cannot be refused
    /// half way. Returns the number of examples. The window must have been checked.
    pub fn check_stages<N: Number>(&mut self) -> usize {
        let inputs = self.inputs;
        let window = self.window_words().map(|[channels, ..]| channels as usize);
        if self.description() {
            if window.is_some() {
                let is_cut = self.byte();
                self.require(is_cut <= 1);
            }
            for _ in 0..window.unwrap_or(inputs) {
                let mut numbers = [0.0; 3];
                let skipped = usize::from(window.is_none());
                if window.is_some() {
                    let name = self.byte();
                    self.skip(name.into());
                }
                self.fill(&mut numbers[skipped..]);
                let [mean, origin, step] = numbers;
                self.require(is_finite(mean) && Unit::new(origin, step).is_sound());
            }
            self.require(self.remaining() == 0);
        }
        if self.seek(Tag::STREAM) {
            let (mut timing, channels) = ([0_u32; Listening::TIMING_WORDS], window.unwrap_or(0));
            self.fill(&mut timing);
            let is_whole = window.is_some() && [0, 4 * channels].contains(&self.remaining());
            self.require(is_whole && bytemuck::must_cast::<_, Timing>(timing).is_sound());
            self.check_words(self.remaining() / 4, u32::MAX, f32::MAX.to_bits());
        }
        self.progress(&mut []);
        self.rate();
        self.seek(Tag::EXAMPLES);
        let mut examples = 0;
        while self.label().is_some() {
            self.check_numbers::<N>(inputs, MAX_READING);
            examples += 1;
        }
        examples
    }
}

const fn description_tag(has_window: bool) -> Tag {
    if has_window {
        Tag::CHANNELS
    } else {
        Tag::UNITS
    }
}
