//! The section that says what the rest of a model is.

use super::{Parser, Tag, Writer};
use crate::error::Quantity;
use crate::kernels::Number;
use crate::network::{Neuron, Sampling, Settings, Shape, StepSchedule};

const LEN: usize = 68;

/// A model's shape, settings and place in its schedule: all that resuming needs beside the particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Header {
    /// The shape that it was trained with, but for the rows that it remembered.
    pub shape: Shape,
    /// The settings of its latest schedule.
    pub settings: Settings,
    /// How many schedules came before that one.
    pub run: u32,
    /// The steps taken of it.
    pub step: u32,
    /// The residuals summed over the last two stretches of it, by which it knows when to stop.
    pub trend: [u32; 2],
}

impl Writer<'_> {
    /// Writes the sections that every file has, for a `shape` with no particles.
    pub(crate) fn header_without_network(&mut self, shape: &Shape, settings: &Settings) {
        self.header(shape, settings, [0, settings.steps], &[0; 2]);
        self.open(Tag::PARTICLES, 0);
    }

    /// Takes the fields of a [`Header`] where they lie, which saves a copy of each.
    pub(super) fn header(
        &mut self,
        shape: &Shape,
        settings: &Settings,
        [run, step]: [u32; 2],
        trend: &[u32; 2],
    ) {
        let words = [
            shape.inputs as u32,
            shape.particles as u32,
            shape.classes as u32,
            shape.max_classes.map_or(0, u32::from),
            shape.batch as u32,
            settings.seed as u32,
            (settings.seed >> 32) as u32,
            settings.steps,
            settings.step_size.to_bits(),
            settings.temperature.to_bits(),
            settings.decay.to_bits(),
            settings.scale.to_bits(),
            settings.start_sd.to_bits(),
            run,
            step,
        ];
        self.open(Tag::HEADER, LEN);
        self.numbers(&words);
        self.numbers(&[
            (shape.neuron == Neuron::Paper).into(),
            shape.mixing.into(),
            (settings.schedule != StepSchedule::Constant).into(),
            settings.noise.into(),
            settings.full_batch.into(),
            settings.rounds,
            shape.regresses.into(),
            0,
        ]);
        let pace = [
            u32::from(settings.sampling == Sampling::Residual)
                | u32::from(settings.schedule == StepSchedule::Late) << 8,
            settings.smoothing.to_bits(),
            settings.patience,
            trend[0],
            trend[1],
        ];
        if pace.iter().any(|&word| word != 0) {
            self.whole(Tag::PACE, &pace);
        }
    }
}

impl Header {
    fn parse(parser: &mut Parser<'_>) -> Self {
        let (mut words, mut bytes, mut pace) = ([0_u32; 15], [0_u8; 8], [0_u32; 5]);
        parser.sized(Tag::HEADER, LEN);
        parser.fill(&mut words);
        parser.fill(&mut bytes);
        parser.whole(Tag::PACE, &mut pace);
        let [inputs, particles, classes, max_classes, batch, rest @ ..] = words;
        let [seed_low, seed_high, steps, rest @ .., run, step] = rest;
        let [step_size, temperature, decay, scale, start_sd] = rest.map(f32::from_bits);
        let [flags @ .., rounds, regresses, _] = bytes;
        let [pace_flags, smoothing, patience, trend @ ..] = pace;
        let has_flags =
            u64::from_le_bytes(bytes) & !0x01_ff01_0101_0101 == 0 && pace_flags & !0x101 == 0;
        parser.require(has_flags && step <= steps);
        let [is_paper, mixing, is_linear, noise, full_batch] = flags.map(|flag| flag & 1 == 1);
        let shape = Shape {
            inputs: inputs as usize,
            particles: particles as usize,
            classes: classes as usize,
            batch: batch as usize,
            rows: 0,
            max_classes: (max_classes != 0).then(|| max_classes.try_into().unwrap_or(u16::MAX)),
            neuron: if is_paper {
                Neuron::Paper
            } else {
                Neuron::Weighted
            },
            mixing,
            regresses: regresses & 1 == 1,
        };
        let settings = Settings {
            seed: u64::from(seed_high) << 32 | u64::from(seed_low),
            steps,
            patience,
            step_size,
            temperature,
            decay,
            scale,
            start_sd,
            smoothing: f32::from_bits(smoothing),
            sampling: if pace_flags & 1 == 1 {
                Sampling::Residual
            } else {
                Sampling::Uniform
            },
            schedule: if pace_flags >> 8 != 0 {
                StepSchedule::Late
            } else if is_linear {
                StepSchedule::Linear
            } else {
                StepSchedule::Constant
            },
            rounds,
            noise,
            full_batch,
        };
        Self {
            shape,
            settings,
            run,
            step,
            trend,
        }
    }
}

impl Parser<'_> {
    /// The shape and settings. Unless that is an error, the numbers are of type `N`, and the header is
    /// within its limits and agrees with the particles' length.
    pub fn header<N: Number>(&mut self) -> Header {
        self.agree(Quantity::Number, self.number == N::KIND);
        let header = Header::parse(self);
        let shape = &header.shape;
        self.heed(&shape.check::<N>());
        self.heed(&header.settings.check::<N>());
        if self.is_sound() {
            (self.inputs, self.classes) = (shape.inputs, shape.classes);
            let len = (shape.particles).saturating_mul(shape.coordinates() * size_of::<N>());
            let is_there = self.sized(Tag::PARTICLES, len);
            self.require(is_there);
        }
        header
    }
}
