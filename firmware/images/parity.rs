//! Generates an anisotropic 3-parity, and solves it with the paper's neuron and constants.
//!
//! The request is (κ, seed), and the reply is the accuracy on fresh rows, with the last of them.

#![no_std]
#![no_main]

use firmware::device::emulated::files;
use firmware::device::memory::Ram;
use firmware::device::{self, Failure, entry};
use mfld::parity::{Parity, Spectrum, Split};
use mfld::{Neuron, Settings, Shape, SignSamples, Trainer};

const INPUTS: usize = 24;
const SUPPORT: [usize; 3] = [4, 11, 19];
const ROW_BYTES: usize = INPUTS.div_ceil(8);
const ROWS: usize = 256;
const STEPS: u32 = 400;
/// The test rows pass through the training rows' buffer, in this many fills.
const TEST_FILLS: usize = 4;
const SHAPE: Shape = Shape::new(INPUTS, 48, 2)
    .with_neuron(Neuron::Paper)
    .with_batch(ROWS);

#[entry]
fn main() -> ! {
    device::run(solve)
}

fn solve(mut ram: Ram<'_>) -> Result<(), Failure> {
    let (kappa, seed): (f32, u64) = files::request()?;
    let parity = Parity::new(INPUTS, &SUPPORT)?;
    let (bits, labels) = (ram.slice(ROWS * ROW_BYTES)?, ram.slice(ROWS)?);
    let scales = ram.slice(INPUTS)?;
    parity.scales(Spectrum::Scaled { kappa }, scales)?;
    parity.rows(seed, Split::Training).fill(bits, labels)?;

    let settings = Settings::paper(0.1 * kappa * kappa / INPUTS as f32)
        .with_steps(STEPS)
        .with_seed(seed);
    let mut trainer = Trainer::new(SHAPE, settings, ram.slice(SHAPE.arena_words::<f32>())?)?;
    trainer.disable_scaler();
    let samples = SignSamples::new(bits, labels, scales)?;
    while !trainer.is_finished() {
        trainer.step(&samples)?;
    }

    let (mut fresh, mut correct) = (parity.rows(seed, Split::Test), 0);
    for _ in 0..TEST_FILLS {
        fresh.fill(bits, labels)?;
        correct += trainer.count_correct(&SignSamples::new(bits, labels, scales)?)?;
    }
    let rows = TEST_FILLS * ROWS;
    defmt::info!("{=usize} of {=usize} test rows are right", correct, rows);
    files::reply(&(correct as f32 / rows as f32, bits.last_chunk::<ROW_BYTES>()))
}
