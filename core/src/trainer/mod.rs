//! The trainer: its state, and what can be read or changed between steps.

mod particles;
mod scaling;
mod step;
mod storage;

use core::fmt;

use crate::arena::Regions;
use crate::random::Key;
use crate::real::Real;
use crate::strip::Strips;
use crate::{Backend, Error, Number, Quantity, Settings, Shape};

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
    regions: Regions<'a, N>,
    shape: Shape,
    settings: Settings,
    backend: Backend<N>,
    /// How many schedules came before this one. Each draws other batches and noise.
    run: u32,
    step: u32,
    has_scaler: bool,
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
        let regions = Regions::new(&shape, arena)?;
        let mut trainer = Self {
            regions,
            shape,
            settings,
            backend,
            run: 0,
            step: 0,
            has_scaler: false,
        };
        trainer.reset_scaler();
        trainer.scatter();
        Ok(trainer)
    }

    /// Draws the particles afresh from the seed, and goes back to the start of the schedule. The
    /// scaler stays.
    pub fn scatter(&mut self) {
        (self.run, self.step) = (0, 0);
        let key = Key::new(self.settings.seed, 0, Key::START);
        let rates = N::rates(
            Real::ZERO,
            Real::ZERO,
            Real::from_f32(self.settings.start_sd),
            0,
        );
        for strip in Strips::new(self.regions.rows, &self.shape, 0) {
            strip.scatter(self.backend.kernels(), &key, &rates);
        }
    }

    /// Starts a new schedule from the particles as they are.
    pub fn restart(&mut self, settings: Settings) -> Result<(), Error> {
        settings.check::<N>()?;
        (self.settings, self.run, self.step) = (settings, self.run.wrapping_add(1), 0);
        Ok(())
    }

    /// Adds a class with a head of zeros, and returns its index. The shape must be
    /// [growing](Shape::growing_to).
    pub fn add_class(&mut self) -> Result<u8, Error> {
        let class = self.shape.classes;
        if class >= self.shape.max_classes.map_or(0, usize::from) {
            return Err(Error::Full);
        }
        self.shape.classes += 1;
        for strip in Strips::new(self.regions.rows, &self.shape, 0) {
            strip
                .head
                .last_mut()
                .into_iter()
                .for_each(|row| row.fill(N::ZERO));
        }
        Ok(class as u8)
    }

    /// Removes a class, and moves the later ones down by one. The shape must be
    /// [growing](Shape::growing_to).
    pub fn remove_class(&mut self, class: u8) -> Result<(), Error> {
        if self.shape.max_classes.is_none() {
            return Err(Error::Differs(Quantity::Classes));
        }
        if usize::from(class) >= self.shape.classes {
            return Err(Error::Label);
        }
        for strip in Strips::new(self.regions.rows, &self.shape, 0) {
            let mut rows = strip.head.get_mut(class.into()..).unwrap_or_default();
            while let [row, later @ ..] = rows {
                *row = later.first().copied().unwrap_or_default();
                rows = later;
            }
        }
        self.shape.classes -= 1;
        Ok(())
    }

    /// The network's shape, with the classes that it now has.
    pub const fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The settings of the current schedule.
    pub const fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The kernels in use.
    pub const fn backend(&self) -> Backend<N> {
        self.backend
    }

    /// The steps taken of the current schedule.
    pub const fn steps_taken(&self) -> u32 {
        self.step
    }

    /// Whether the current schedule has no steps left.
    pub const fn is_finished(&self) -> bool {
        self.step >= self.settings.steps
    }
}

impl<N: Number> fmt::Debug for Trainer<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer")
            .field("shape", &self.shape)
            .field("settings", &self.settings)
            .field("backend", &self.backend)
            .field("step", &self.step)
            .finish_non_exhaustive()
    }
}
