//! The trainer: its state, and what can be read or changed between steps.

use core::fmt;

use crate::error::{Error, Quantity};
use crate::kernels::{Backend, Number, Row};
use crate::math::{Key, SoftFloat, close_gap, first_mut, zeroed};
use crate::model::{
    Body, Header, Parser, Reader, Sink, Writer, is_coordinate, is_positive_up_to, reset_scaler,
};
use crate::network::{Settings, Shape, Strips};

/// A network, its scaler and its place in a schedule, all in memory that the caller lends.
///
/// The caller owns the loop: [`step`](Self::step) does bounded work and returns, and
/// [`predict`](Self::predict) works between any two steps.
///
/// ```
/// use mfld::{Arena, Samples, Settings, Shape, Trainer};
///
/// // Raw sensor counts, trained with no floating point.
/// let samples = Samples::<i16>::new(&[510, 498, 505, 890, 902, 911], &[0, 0, 0, 1, 1, 1], 1)?;
/// const SHAPE: Shape = Shape::new(1, 16, 2);
/// let mut arena = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
/// let mut trainer = Trainer::new(SHAPE, Settings::for_rows(6).with_steps(200), &mut arena)?;
/// trainer.fit_scaler(&samples)?;
/// while !trainer.is_finished() {
///     trainer.step(&samples)?;
/// }
/// assert!(trainer.predict(&[880])?.probability(1) > 0.9);
/// # Ok::<(), mfld::Error>(())
/// ```
pub struct Trainer<'a, N: Number> {
    pub(crate) body: Body<'a, N>,
}

impl<'a, N: Number> Trainer<'a, N> {
    /// A network of random particles, on the fastest back end that this processor runs.
    ///
    /// `arena` needs [`Shape::arena_words`] words, and may hold anything. Vector kernels on a PC
    /// are fastest if it starts on a 64-byte boundary.
    pub fn new(shape: Shape, settings: Settings, arena: &'a mut [u32]) -> Result<Self, Error> {
        Self::with_backend(shape, settings, arena, Backend::best())
    }

    /// Like [`new`](Self::new), on a chosen back end.
    pub fn with_backend(
        shape: Shape,
        settings: Settings,
        arena: &'a mut [u32],
        backend: Backend<N>,
    ) -> Result<Self, Error> {
        settings.check::<N>()?;
        shape.check_inline::<N>()?;
        let arena = &mut zeroed(arena, shape.checked_words::<N>())?;
        Ok(Self::scattered(
            shape,
            shape.inputs,
            settings,
            arena,
            backend,
        ))
    }

    /// Takes what [`Body::new`] does, and leaves room for `most_inputs`. It lends out no part of the
    /// result, which can so be built in the caller's place for it.
    #[inline(always)]
    pub(crate) fn scattered(
        shape: Shape,
        most_inputs: usize,
        settings: Settings,
        arena: &mut &'a mut [u32],
        backend: Backend<N>,
    ) -> Self {
        let room = Shape {
            inputs: most_inputs,
            ..shape
        };
        let body = Body {
            shape,
            ..Body::new(room, settings, arena, backend)
        };
        reset_scaler::<N>(first_mut(body.columns, shape.inputs), body.mixing);
        scatter(body.rows, &shape, settings.seed, settings.start_sd, backend);
        Self { body }
    }

    /// Draws the particles afresh from the seed, and goes back to the start of the schedule. The
    /// scaler stays.
    pub fn scatter(&mut self) {
        let body = &mut self.body;
        let Settings { seed, start_sd, .. } = body.settings;
        body.begin(0);
        body.rows.fill(Row::splat(N::ZERO));
        scatter(body.rows, &body.shape, seed, start_sd, body.backend);
    }

    /// Adds the noise of a random start to the particles as they are, which parts those that are copies.
    pub(crate) fn shake(&mut self) {
        let body = &mut self.body;
        scatter(
            body.rows,
            &body.shape,
            body.settings.seed,
            body.settings.start_sd,
            body.backend,
        );
    }

    /// Ends the schedule where it stands.
    pub(crate) const fn finish(&mut self) {
        self.body.step = self.body.settings.steps;
    }

    /// Becomes as it was new, with a `shape` that its memory has room for.
    pub(crate) fn start_afresh(&mut self, shape: Shape, settings: Settings) -> Result<(), Error> {
        self.restart(settings)?;
        (self.body.shape, self.body.has_scaler) = (shape, false);
        self.body.reset_scaler();
        self.scatter();
        Ok(())
    }

    /// Takes over a file that has been checked, whose inputs its memory has room for. One with other
    /// particles, or a detector's with none, gets new ones.
    pub(crate) fn take_over(&mut self, parser: &mut Parser<'_>, header: &Header) {
        self.body.shape.inputs = header.shape.inputs;
        bytemuck::fill_zeroes(self.body.rows);
        self.body.take_over(parser, header);
        if header.shape.particles != self.body.shape.particles {
            let Body {
                settings,
                shape,
                backend,
                ..
            } = self.body;
            scatter(
                self.body.rows,
                &shape,
                settings.seed,
                settings.start_sd,
                backend,
            );
        }
    }

    /// Starts a new schedule from the particles as they are, and drops any calibration.
    pub fn restart(&mut self, settings: Settings) -> Result<(), Error> {
        settings.check::<N>()?;
        self.body.answer_scale = settings.scale;
        self.body.settings = settings;
        self.body.begin(self.body.run.wrapping_add(1));
        Ok(())
    }

    /// The R that answers take: the settings' own, unless it has been calibrated.
    pub const fn answer_scale(&self) -> f32 {
        self.body.answer_scale
    }

    /// Makes answers surer or less sure, and leaves training as it is.
    pub fn set_answer_scale(&mut self, scale: f32) -> Result<(), Error> {
        Error::Setting(Quantity::Scale).unless(is_positive_up_to(scale, N::MAX_SCALE))?;
        self.body.answer_scale = scale;
        Ok(())
    }

    /// Adds a class with a head of zeros, and returns its index. The shape must be
    /// [growing](Shape::growing_to).
    pub fn add_class(&mut self) -> Result<u8, Error> {
        let class = self.body.shape.classes;
        if class >= self.body.shape.max_classes.map_or(0, usize::from) {
            return Err(Error::Full);
        }
        self.body.shape.classes += 1;
        for strip in Strips::new(self.body.rows, &self.body.shape, 0) {
            if let Some(row) = strip.head.last_mut() {
                row.fill(N::ZERO);
            }
        }
        self.body.bound_heads();
        Ok(class as u8)
    }

    /// Removes a class, and moves the later ones down by one. The shape must be
    /// [growing](Shape::growing_to).
    pub fn remove_class(&mut self, class: u8) -> Result<(), Error> {
        Error::Differs(Quantity::Classes).unless(self.body.shape.max_classes.is_some())?;
        Error::Label.unless(usize::from(class) < self.body.shape.classes)?;
        for strip in Strips::new(self.body.rows, &self.body.shape, 0) {
            close_gap(strip.head, class.into(), 1);
        }
        self.body.shape.classes -= 1;
        self.body.bound_heads();
        Ok(())
    }

    /// One number of a particle, whose coordinates are `[w.., b, head..]`.
    pub fn coordinate(&self, particle: usize, index: usize) -> Option<f32> {
        let (row, lane) = self.body.place(particle, index)?;
        Some(
            self.body
                .rows
                .get(row)?
                .get(lane)?
                .to_f32(N::FORMATS.weight),
        )
    }

    /// Sets one number of a particle. For `i16` it is rounded, and saturates at ±16.
    pub fn set_coordinate(
        &mut self,
        particle: usize,
        index: usize,
        value: f32,
    ) -> Result<(), Error> {
        let place = self
            .body
            .place(particle, index)
            .filter(|_| is_coordinate(value));
        let cell = place.and_then(|(row, lane)| self.body.rows.get_mut(row)?.get_mut(lane));
        *cell.ok_or(Error::Setting(Quantity::Coordinate))? = N::from_f32(value, N::FORMATS.weight);
        self.body.bound_head(particle, index);
        Ok(())
    }

    /// Takes up another model's schedule where that stands. The particles stay.
    pub fn go_on_from(&mut self, header: &Header) -> Result<(), Error> {
        self.restart(header.settings)?;
        (self.body.run, self.body.step) = (header.run, header.step.min(header.settings.steps));
        self.body.trend = header.trend;
        Ok(())
    }

    /// What residual sampling remembers of the rows, half a byte for each. Any bytes are sound.
    pub const fn ease(&self) -> &[u8] {
        self.body.ease
    }

    /// The same, to put back what another trainer remembered.
    pub const fn ease_mut(&mut self) -> &mut [u8] {
        self.body.ease
    }

    /// Streams a whole model, without names, to `sink`.
    pub fn save(&self, sink: &mut Sink<'_>) -> Result<(), Error> {
        let mut sink = |bytes: &[u8]| sink(bytes);
        let mut writer = Writer::start::<N>(&mut sink);
        self.body.write(&mut writer);
        writer.finish()
    }

    /// Writes the trainer's sections, to which the caller may add others.
    pub fn write(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        self.body.write(writer);
        writer.verdict()
    }

    /// Takes over a model's particles, scaler, settings and place in its schedule, to train on. Its
    /// other stages stay in the file: [`Model::load`](crate::Model::load) gives the whole answer.
    ///
    /// The model must have this trainer's number type, inputs, particles and neuron. It
    /// must have its classes too, unless the shape is [growing](Shape::growing_to) and has room for
    /// them. A trainer with no mixing matrix folds the model's into the particles. The trainer keeps its
    /// own batch size, and its own room for rows.
    ///
    /// Everything is checked before anything is stored, so only [`Error::Storage`], from a source
    /// that fails on being read again, can leave the trainer half loaded.
    pub fn load(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        self.body.load(reader)
    }

    /// Gives the error that [`load`](Self::load) would give, or else the model's header.
    pub fn check_model(&self, reader: &mut Reader<'_>) -> Result<Header, Error> {
        reader.parse(|parser| {
            let header = parser.header::<N>();
            self.body
                .check(parser, &header.shape, self.body.shape.inputs);
            header
        })
    }

    /// The network's shape, with the classes that it now has.
    pub const fn shape(&self) -> &Shape {
        &self.body.shape
    }

    /// The settings of the current schedule. Their steps fall once the run has stopped improving.
    pub const fn settings(&self) -> &Settings {
        &self.body.settings
    }

    /// The shape, the settings and the place in the schedule.
    pub const fn header(&self) -> Header {
        self.body.header()
    }

    /// The kernels in use.
    pub const fn backend(&self) -> Backend<N> {
        self.body.backend
    }

    /// The steps taken of the current schedule.
    pub const fn steps_taken(&self) -> u32 {
        self.body.step
    }

    pub(crate) const fn steps_left(&self) -> u32 {
        self.body.settings.steps.saturating_sub(self.body.step)
    }

    /// Whether the current schedule has no steps left.
    pub const fn is_finished(&self) -> bool {
        self.body.step >= self.body.settings.steps
    }
}

/// Adds normal noise to the particles.
#[inline(never)]
fn scatter<N: Number>(rows: &mut [Row<N>], shape: &Shape, seed: u64, sd: f32, backend: Backend<N>) {
    let key = Key::new(seed, 0, Key::START);
    let rates = N::rates(SoftFloat::ZERO, SoftFloat::ZERO, SoftFloat::from_f32(sd), 0);
    Strips::new(rows, shape, 0).for_each(|strip| strip.diffuse(backend.kernels(), &key, &rates));
}

impl<N: Number> fmt::Debug for Trainer<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer")
            .field("shape", &self.body.shape)
            .field("settings", &self.body.settings)
            .field("backend", &self.body.backend)
            .field("step", &self.body.step)
            .finish_non_exhaustive()
    }
}
