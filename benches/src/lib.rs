//! The training problem that the benchmarks time.

use anyhow::Result;
use host::runtime::memory::Memory;
use mfld::parity::{Parity, Split};
use mfld::{Backend, Dataset, Neuron, Number, Samples, Settings, Shape, SignSamples, Trainer};

/// The temperature of the paper's experiment at d = 300 and κ = 4.
pub const TEMPERATURE: f32 = 0.1 * 16.0 / 300.0;

/// Rows of a 3-parity, as bits and as numbers.
pub struct Problem<N> {
    bits: Vec<u8>,
    scales: Vec<N>,
    pub readings: Vec<N>,
    pub labels: Vec<u8>,
}

impl<N: Number> Problem<N>
where
    for<'a> SignSamples<'a, N>: Dataset<N>,
{
    /// Each reading is ±`size`.
    pub fn new(inputs: usize, rows: usize, size: N) -> Result<Self> {
        let (mut bits, mut labels) = (vec![0; rows * inputs.div_ceil(8)], vec![0; rows]);
        Parity::new(inputs, &[0, 1, 2])?
            .rows(0, Split::Training)
            .fill(&mut bits, &mut labels)?;
        let scales = vec![size; inputs];
        let signs = SignSamples::new(&bits, &labels, &scales)?;
        let readings = (0..rows * inputs)
            .map(|at| signs.reading(at / inputs, at % inputs))
            .collect();
        Ok(Self {
            bits,
            scales,
            readings,
            labels,
        })
    }

    pub fn signs(&self) -> Result<SignSamples<'_, N>> {
        Ok(SignSamples::new(&self.bits, &self.labels, &self.scales)?)
    }

    pub fn dense(&self) -> Result<Samples<'_, N>> {
        Ok(Samples::new(
            &self.readings,
            &self.labels,
            self.scales.len(),
        )?)
    }
}

/// The paper's network, on a full batch.
pub fn paper_shape(inputs: usize, particles: usize, rows: usize) -> Shape {
    Shape::new(inputs, particles, 2)
        .with_neuron(Neuron::Paper)
        .with_batch(rows)
}

/// A trainer that takes readings as they are, and whose schedule outlasts any benchmark.
pub fn trainer<N: Number>(
    shape: Shape,
    settings: Settings,
    backend: Backend<N>,
    memory: &mut Memory,
) -> Result<Trainer<'_, N>> {
    let mut trainer = Trainer::with_backend(
        shape,
        settings.with_steps(u32::MAX),
        memory.arena(),
        backend,
    )?;
    trainer.disable_scaler();
    Ok(trainer)
}
