//! The scaler and the particles in memory that can change. `body_file` has their sections of a file.

use super::{Header, Model};
use crate::error::{Error, Quantity};
use crate::kernels::{Backend, Number, Row};
use crate::math::integer::MAX_LIMIT_SUM;
use crate::math::{
    Arithmetic, LANES, NumberKind, Scaling, SoftFloat, carve, first, first_mut, saturated,
    standard_limit, words,
};
use crate::network::strip::fill_live;
use crate::network::{Form, Network, Neuron, Settings, Shape, Strips, fraction, log2_ceil};
use crate::pipeline::Scaler;

pub(super) const MAX_COORDINATE: f32 = 1e20;
pub(super) const MAX_MIXING_ENTRY: f32 = 1e3;

impl Shape {
    /// The length of the arena that this shape needs. It is `usize::MAX` if the shape fails
    /// [`check`](Self::check), so a static arena for such a shape does not compile.
    pub const fn arena_words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        self.checked_words::<N>()
    }

    /// [`arena_words`](Self::arena_words) of a shape that has passed its check.
    #[inline(always)]
    pub(crate) const fn checked_words<N: Number>(&self) -> usize {
        saturated(
            words::<Row<N>>(self.strips() as u64 * self.rows_per_strip() as u64)
                + words::<N>(self.work_len())
                + words::<N::Column>(self.inputs as u64)
                + words::<N>(self.mixing_len() as u64)
                + self.rows.div_ceil(8) as u64,
        )
    }

    /// [`arena_words`](Self::arena_words) in bytes: particles, scaler and all working memory.
    pub const fn arena_bytes<N: Number>(&self) -> usize {
        self.arena_words::<N>().saturating_mul(4)
    }

    /// One row of two classes has one score, but needs room for two probabilities.
    const fn work_len(&self) -> u64 {
        let (batch, outputs) = (self.batch as u64, self.max_outputs() as u64);
        batch * (self.inputs as u64 + 1 + outputs) + (batch * outputs == 1) as u64
    }

    pub(super) const fn mixing_len(&self) -> usize {
        self.mixing as usize * self.inputs * (self.inputs + 1) / 2
    }
}

/// What a trainer changes, and the room that it works in. A learner's may have room for more inputs
/// than its shape has, and then uses the front of each slice.
pub struct Body<'a, N: Number> {
    /// The strips, one after another. They come first, so they share the arena's alignment.
    pub rows: &'a mut [Row<N>],
    /// A batch's scaled rows, each ending in a 1 for the bias, and then their scores.
    pub work: &'a mut [N],
    pub columns: &'a mut [N::Column],
    /// The upper triangle of the mixing matrix, row by row.
    pub mixing: &'a mut [N],
    /// For each remembered row, half a byte: how many times its chance of being kept is halved.
    pub ease: &'a mut [u8],
    pub shape: Shape,
    pub settings: Settings,
    /// What takes the place of the settings' R in an answer.
    pub answer_scale: f32,
    pub backend: Backend<N>,
    /// How many schedules came before this one. Each draws other batches and noise.
    pub run: u32,
    pub step: u32,
    pub trend: [u32; 2],
    pub has_scaler: bool,
}

impl<'a, N: Number> Body<'a, N> {
    /// Particles and a scaler of zeros, from the front of a zeroed `arena`. The caller has checked its
    /// length, the shape and the settings.
    #[inline(always)]
    pub fn new(
        shape: Shape,
        settings: Settings,
        arena: &mut &'a mut [u32],
        backend: Backend<N>,
    ) -> Self {
        Self {
            rows: carve(arena, shape.strips() * shape.rows_per_strip()),
            work: carve(arena, shape.work_len() as usize),
            columns: carve(arena, shape.inputs),
            mixing: carve(arena, shape.mixing_len()),
            ease: carve(arena, shape.rows.div_ceil(2)),
            shape,
            settings,
            answer_scale: settings.scale,
            backend,
            run: 0,
            step: 0,
            trend: [0; 2],
            has_scaler: false,
        }
    }

    /// Goes to the start of a schedule, at which every row counts as hard.
    pub fn begin(&mut self, run: u32) {
        (self.run, self.step, self.trend) = (run, 0, [0; 2]);
        self.ease.fill(0);
    }

    /// The model as it stands, and working memory for it. `form` is the shape's.
    #[inline(always)]
    pub fn model(&mut self, form: Form) -> Result<(Model<'_, N>, &mut [N]), Error> {
        let network = self.network(form)?;
        let scaler = Scaler {
            columns: first(self.columns, network.inputs),
            mixing: if form.mixes { self.mixing } else { &[] },
        };
        Ok((
            Model::plain(
                scaler,
                Network {
                    rows: first(self.rows, network.strips * network.stride),
                    ..network
                },
                Some(self.backend.kernels()),
            ),
            self.work,
        ))
    }

    pub fn into_model(mut self) -> Result<Model<'a, N>, Error> {
        let network = self.network(self.shape.form())?;
        let scaler = Scaler {
            columns: self.columns,
            mixing: self.mixing,
        };
        Ok(Model::plain(
            scaler,
            Network {
                rows: self.rows,
                ..network
            },
            Some(self.backend.kernels()),
        ))
    }

    /// All of the network but its rows.
    #[inline(always)]
    fn network(&mut self, form: Form) -> Result<Network<'a, N>, Error> {
        self.check_ready()?;
        let offset = match form.neuron {
            Neuron::Weighted => N::ZERO,
            Neuron::Paper => self.weigh_by_thirds(),
        };
        let shape = &self.shape;
        Ok(Network {
            rows: &[],
            stride: shape.rows_per_strip(),
            heads_at: shape.inputs + 1 + shape.max_outputs(),
            strips: shape.strips(),
            inputs: shape.inputs,
            outputs: form.head.outputs(shape.classes),
            head: form.head,
            offset,
            gain: self.gain(self.answer_scale),
        })
    }

    /// Works out the heads' tanh, after a change to them that is no step.
    #[inline(never)]
    pub fn bound_heads(&mut self) {
        let kernels = self.backend.kernels();
        Strips::new(self.rows, &self.shape, 0).for_each(|mut strip| strip.bound_heads(kernels));
    }

    /// The same for the one row that holds a particle's coordinate, if that is a head.
    pub fn bound_head(&mut self, particle: usize, index: usize) {
        if let Some(output) = index.checked_sub(self.shape.inputs + 1)
            && let Some(rows) = self
                .rows
                .get_mut(particle / LANES * self.shape.rows_per_strip()..)
            && let Some(mut strip) = Strips::new(rows, &self.shape, 0).next()
            && let Some(head) = strip.head.get_mut(output..=output)
            && let Some(head_tanh) = strip.head_tanh.get_mut(output..=output)
        {
            (strip.head, strip.head_tanh) = (head, head_tanh);
            strip.live = self
                .shape
                .particles
                .saturating_sub(particle / LANES * LANES);
            strip.bound_heads(self.backend.kernels());
        }
    }

    /// The paper's neuron is a weighted one whose every head is ⅓, plus the constant that this returns.
    #[inline(never)]
    fn weigh_by_thirds(&mut self) -> N {
        let (kernels, mut offset) = (self.backend.kernels(), N::ZERO);
        let share = fraction(log2_ceil(self.shape.strips()));
        for mut strip in Strips::new(self.rows, &self.shape, 0) {
            strip.bound_heads(kernels);
            strip.add_offset(kernels, share, &mut offset);
            fill_live(strip.head_tanh, N::THIRD, strip.live);
        }
        offset
    }

    pub fn check_ready(&self) -> Result<(), Error> {
        Quantity::Classes.within(self.shape.classes, 1, Shape::MAX_CLASSES)?;
        Error::NoScaler.unless(self.has_scaler || self.shape.particles == 0)
    }

    /// From the kernels' shared-out sum over the particles to `scale` times their mean.
    #[inline(never)]
    pub fn gain(&self, scale: f32) -> N::Gain {
        let mean = SoftFloat::from_f32(scale) / SoftFloat::from_count(self.shape.particles);
        N::gain(mean.shifted(log2_ceil(self.shape.strips())))
    }

    pub fn reset_scaler(&mut self) {
        reset_scaler::<N>(first_mut(self.columns, self.shape.inputs), self.mixing);
    }

    /// Where a particle's coordinate lies: its row, and its lane.
    pub fn place(&self, particle: usize, index: usize) -> Option<(usize, usize)> {
        let exists = particle < self.shape.particles && index < self.shape.coordinates();
        exists.then(|| {
            (
                particle / LANES * self.shape.rows_per_strip() + index,
                particle % LANES,
            )
        })
    }

    pub const fn header(&self) -> Header {
        Header {
            shape: self.shape.with_rows(0),
            settings: self.settings,
            run: self.run,
            step: self.step,
            trend: self.trend,
        }
    }
}

/// Makes columns that give 0 at the standard limit, and a mixing matrix that changes nothing.
#[inline(never)]
pub fn reset_scaler<N: Number>(columns: &mut [N::Column], mut mixing: &mut [N]) {
    let mut width = columns.len();
    columns.fill(N::column(&Scaling {
        center: 0.0,
        gain: 0.0,
        limit: standard_limit(width).to_f32(),
        knee: 0.0,
    }));
    while N::CAN_MIX
        && let Some([diagonal, others @ ..]) = mixing.split_off_mut(..width)
    {
        *diagonal = N::ONE;
        others.fill(N::ZERO);
        width = others.len();
    }
}

/// Whether `value` is finite, and so small that no sum of its products with inputs is not.
pub fn is_coordinate(value: f32) -> bool {
    value.abs().to_bits() <= MAX_COORDINATE.to_bits()
}

pub fn is_mixing_entry<N: Number>(entry: N) -> bool {
    entry.to_f32(N::FORMATS.unit).abs().to_bits() <= MAX_MIXING_ENTRY.to_bits()
}

/// Whether each scaling is sound, and their limits are together.
pub fn are_sound<N: Number>(mut scalings: impl Iterator<Item = Scaling>) -> bool {
    let mut limits = 0;
    scalings.all(|scaling| {
        if N::KIND == NumberKind::I16 && scaling.is_sound() {
            limits += i32::from(i16::column(&scaling).limit);
        }
        scaling.is_sound() && limits <= MAX_LIMIT_SUM
    })
}
