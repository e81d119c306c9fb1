use host::dataset::Rows;
use host::runtime::memory::Memory;
use mfld::{Backend, Dataset, Number, Settings, Shape, Trainer};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro128PlusPlus};

/// Uniform on (−1, 1).
pub fn uniform(seed: u64) -> impl FnMut() -> f64 {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(seed);
    move || (f64::from(generator.next_u32()) + 0.5) / 2_f64.powi(31) - 1.0
}

/// Overlapping clouds of whole counts, one for each class.
pub fn clouds<N: Number>(rows: usize, inputs: usize, classes: usize) -> Rows<N> {
    let mut next = uniform(1);
    let centres: Vec<f64> = (0..classes * inputs).map(|_| 300.0 * next()).collect();
    let readings = centres
        .iter()
        .cycle()
        .take(rows * inputs)
        .map(|centre| (centre + 100.0 * next()).round());
    Rows {
        readings: readings.map(|value| N::from_f32(value as f32, 0)).collect(),
        labels: (0..rows).map(|row| (row % classes) as u8).collect(),
        inputs,
    }
}

/// A trainer whose memory lasts as long as the test program.
pub fn trainer_on<N: Number>(
    backend: Backend<N>,
    shape: Shape,
    settings: Settings,
) -> Trainer<'static, N> {
    let memory = Box::leak(Box::new(Memory::new::<N>(&shape).unwrap()));
    Trainer::with_backend(shape, settings, memory.arena(), backend).unwrap()
}

pub fn trainer<N: Number>(shape: Shape, settings: Settings) -> Trainer<'static, N> {
    trainer_on(Backend::best(), shape, settings)
}

pub fn finish<N: Number>(trainer: &mut Trainer<'_, N>, data: &impl Dataset<N>) {
    while !trainer.is_finished() {
        trainer.step(data).unwrap();
    }
}

pub fn bytes<N: Number>(trainer: &Trainer<'_, N>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut sink = |piece: &[u8]| {
        bytes.extend_from_slice(piece);
        Ok(())
    };
    trainer.save(&mut sink).unwrap();
    bytes
}

pub fn load<N: Number>(trainer: &mut Trainer<'_, N>, mut bytes: &[u8]) -> Result<(), mfld::Error> {
    trainer.load(&mut mfld::model::Reader::open(&mut bytes)?)
}

/// What the network gets for each row, as the reference takes it.
pub fn scaled_inputs<N: Number>(trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Vec<Vec<f64>> {
    let (scaled, widen) = (rows.scaled_by(trainer).unwrap(), |z: &N| {
        f64::from(z.to_f32(N::FORMATS.input))
    });
    (0..rows.count())
        .map(|row| scaled.row(row).iter().map(widen).collect())
        .collect()
}

pub fn particles<N: Number>(trainer: &Trainer<'_, N>) -> Vec<Vec<f64>> {
    let shape = trainer.shape();
    let particle = |p| {
        (0..shape.coordinates())
            .map(|c| trainer.coordinate(p, c).unwrap().into())
            .collect()
    };
    (0..shape.particles).map(particle).collect()
}

/// The random numbers of one step, as docs/method.md defines them.
pub struct StepKey([u32; 4]);

impl StepKey {
    pub fn new(seed: u64, step: u32) -> Self {
        let mut source =
            SplitMix64::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64() ^ u64::from(step));
        Self(bytemuck::cast([source.next_u64(), source.next_u64()]))
    }

    pub fn batch(&self, size: usize, rows: usize) -> Vec<usize> {
        let mut generator = Xoshiro128PlusPlus::from_seed(bytemuck::cast(self.0));
        (0..size)
            .map(|_| (generator.next_u32() as usize * rows) >> 32)
            .collect()
    }

    pub fn stream(&self, particle: usize) -> Xoshiro128PlusPlus {
        let state = self.0.map(|word| {
            let word = word.wrapping_add(particle as u32);
            let word = (word ^ word >> 16).wrapping_mul(0x85eb_ca6b);
            let word = (word ^ word >> 13).wrapping_mul(0xc2b2_ae35);
            word ^ word >> 16
        });
        Xoshiro128PlusPlus::from_seed(bytemuck::cast(state))
    }
}

/// Exact Box-Muller on the words that the `f32` kernels use.
pub fn normals(stream: &mut Xoshiro128PlusPlus, count: usize) -> Vec<f64> {
    let pair = |_| {
        let (first, second) = (stream.next_u32(), stream.next_u32());
        let radius = (-2.0 * (f64::from(first >> 8 | 1) / 2_f64.powi(24)).ln()).sqrt();
        let angle = std::f64::consts::PI
            * (f64::from(second as i32) / 2_f64.powi(32) + f64::from(first & 1));
        [radius * angle.cos(), radius * angle.sin()]
    };
    (0..count.div_ceil(2)).flat_map(pair).take(count).collect()
}
