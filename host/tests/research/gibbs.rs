//! The dynamics settle where the theory says: at their own proximal Gibbs distribution,
//!
//! p(x) ∝ exp(−(1/λ)·mean ℓ′·hₓ(z) − λ₁·‖x‖²).
//!
//! With one input, the density of w is an integral over b alone.

use host::runtime::memory::Memory;
use mfld::{Neuron, Number, Samples, Settings, Shape, Trainer};

const TEMPERATURE: f64 = 0.1;
const DECAY: f64 = 0.5;
const SCALE: f64 = 3.0;
const PARTICLES: usize = 16_384;
/// (z, class).
const ROWS: [(f32, u8); 3] = [(1.0, 1), (1.0, 1), (-1.0, 0)];

/// The histogram spans ±`REACH`, which holds all but a millionth of the mass.
const REACH: f64 = 6.0;
const BINS: usize = 24;
const POINTS_A_BIN: usize = 10;
/// Sampling alone puts about 0.01 between a histogram of this many particles and its density.
const TOLERANCE: f64 = 0.025;

/// The total variation between the histogram of w and the Gibbs density, when the noise has
/// `variance` times its right variance and nothing else differs.
fn distance<N: Number>(variance: f64) -> f64 {
    let mut settings = Settings::paper((TEMPERATURE * variance) as f32).with_steps(1000);
    settings.decay = (DECAY / variance) as f32;
    (settings.scale, settings.step_size) = (SCALE as f32, 0.1);
    let shape = Shape::new(1, PARTICLES, 2)
        .with_neuron(Neuron::Paper)
        .with_batch(ROWS.len());
    let mut memory = Memory::new::<N>(&shape).unwrap();
    let mut trainer = Trainer::<N>::new(shape, settings, memory.arena()).unwrap();
    trainer.disable_scaler();
    let (readings, labels) = (ROWS.map(|row| N::from_f32(row.0, 0)), ROWS.map(|row| row.1));
    let samples = Samples::new(&readings, &labels, 1).unwrap();
    while !trainer.is_finished() {
        trainer.step(&samples).unwrap();
    }

    let mut histogram = [0.0; BINS];
    for particle in 0..PARTICLES {
        let weight = f64::from(trainer.coordinate(particle, 0).unwrap());
        let bin = ((weight / REACH + 1.0) / 2.0 * BINS as f64) as usize;
        histogram[bin.min(BINS - 1)] += 1.0 / PARTICLES as f64;
    }
    let slopes = ROWS.map(|(z, class)| {
        let chance = trainer
            .predict(&[N::from_f32(z, 0)])
            .unwrap()
            .probability(1);
        f64::from(chance) - f64::from(class)
    });
    let gaps = histogram.iter().zip(gibbs(slopes));
    gaps.map(|(found, mass)| (found - mass).abs()).sum::<f64>() / 2.0
}

/// The mass of each bin, given ℓ′ at each row.
fn gibbs(slopes: [f64; 3]) -> Vec<f64> {
    let density = |w: f64, b: f64| {
        let neuron = |z: f32| SCALE * (w * f64::from(z) + b).tanh() / 3.0;
        let terms = ROWS.iter().zip(slopes).map(|(row, l)| l * neuron(row.0));
        (-terms.sum::<f64>() / ROWS.len() as f64 / TEMPERATURE - DECAY * (w * w + b * b)).exp()
    };
    let count = BINS * POINTS_A_BIN;
    let grid = (0..count).map(|point| REACH * ((2 * point + 1) as f64 / count as f64 - 1.0));
    let marginal = |w| grid.clone().map(|b| density(w, b)).sum();
    let marginals: Vec<f64> = grid.clone().map(marginal).collect();
    let total: f64 = marginals.iter().sum();
    let mass = |bin: &[f64]| bin.iter().sum::<f64>() / total;
    marginals.chunks(POINTS_A_BIN).map(mass).collect()
}

fn matches_only_with_the_right_noise<N: Number>() {
    let [right, half, double] = [1.0, 0.5, 2.0].map(distance::<N>);
    println!("total variation: {right:.3}; with the wrong noise: {half:.3} and {double:.3}");
    assert!(right < TOLERANCE);
    assert!(half > 4.0 * TOLERANCE && double > 4.0 * TOLERANCE);
}

#[test]
fn float_particles_match_the_gibbs_density_only_with_the_right_noise() {
    matches_only_with_the_right_noise::<f32>();
}

#[test]
fn integer_particles_match_the_gibbs_density_only_with_the_right_noise() {
    matches_only_with_the_right_noise::<i16>();
}
