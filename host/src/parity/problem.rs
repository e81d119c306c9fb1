//! A parity problem on the host: its geometry, and rows drawn from it.

use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mfld::parity::{self, Parity, Spectrum, Split};
use mfld::{Dataset, Number, Samples, Scaling, SignSamples};
use nalgebra::{DMatrix, DVector};

use super::ExperimentArgs;
use super::matrix::{MAX_MATRIX_DIM, Matrices, Matrix};

/// The most readings in the training and test rows together: 2 GiB as `f32`.
const MAX_READINGS: usize = 1 << 29;
const DEFAULT_DEGREE: usize = 3;

/// A row is z = M·(σⱼ·sⱼ) for fair signs σ, and its label the product of σ over the support.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Counted from 0.
    pub support: Vec<usize>,
    pub spectrum: Spectrum,
    /// s.
    pub scales: Vec<f32>,
    /// M.
    pub mixing: Mixing,
    pub samples: usize,
    pub test_samples: usize,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub enum Mixing {
    Identity,
    /// Drawn from the seed.
    Rotation,
    File(Rc<Matrix>),
}

impl Problem {
    /// Checks the options, and draws nothing yet.
    pub fn new(args: &ExperimentArgs, matrices: &mut Matrices) -> Result<Self> {
        let dim = args.dim;
        ensure!(
            (1..=f32::MAX_INPUTS).contains(&dim),
            "--dim must be from 1 to {}",
            f32::MAX_INPUTS
        );
        ensure!(
            args.samples.min(args.test_samples) > 0,
            "--samples and --test-samples must be 1 or more"
        );
        ensure!(
            args.samples.saturating_add(args.test_samples) <= MAX_READINGS / dim,
            "at --dim {dim}, --samples and --test-samples may sum to at most {}",
            MAX_READINGS / dim
        );
        let support = support(args)?;
        let parity = Parity::new(dim, &support).map_err(|_| {
            anyhow!("--support must list different coordinates from 1 to {dim}, which is --dim")
        })?;
        let (spectrum, limits) = spectrum(args, support.len());
        let mut scales = vec![0.0; dim];
        parity
            .scales(spectrum, &mut scales)
            .map_err(|_| anyhow!(limits))?;
        Ok(Self {
            mixing: mixing(args, &scales, matrices)?,
            support,
            spectrum,
            scales,
            samples: args.samples,
            test_samples: args.test_samples,
            seed: args.dynamics.seed.unwrap_or(0),
        })
    }

    pub fn dim(&self) -> usize {
        self.scales.len()
    }

    /// S²: the squared length of the weights that give the sum of the support's signs.
    pub fn s_squared(&self) -> f64 {
        // A rotation keeps lengths, so it need not be drawn.
        self.unrotated_readers().column_sum().norm_squared()
    }

    /// S²/k, which is d when the problem is isotropic.
    pub fn effective_dim(&self) -> f64 {
        self.s_squared() / self.support.len() as f64
    }

    /// For each coordinate of the support, the column of weights w for which w·z is its sign.
    pub fn readers(&self) -> Result<DMatrix<f64>> {
        let (readers, dim) = (self.unrotated_readers(), self.dim());
        Ok(match self.mixing {
            Mixing::Rotation => {
                DMatrix::from_row_slice(dim, dim, &self.rotation()?).map(f64::from) * readers
            }
            _ => readers,
        })
    }

    fn unrotated_readers(&self) -> DMatrix<f64> {
        let reader = |&sign: &usize| {
            let direction = match &self.mixing {
                Mixing::File(matrix) => matrix.inverse.row(sign).transpose(),
                _ => DVector::from_fn(self.dim(), |row, _| f64::from(row == sign)),
            };
            direction / f64::from(self.scales[sign])
        };
        DMatrix::from_columns(&self.support.iter().map(reader).collect::<Vec<_>>())
    }

    fn rotation(&self) -> Result<Vec<f32>> {
        let mut matrix = vec![0.0; self.dim().pow(2)];
        parity::random_rotation(self.seed, self.dim(), &mut matrix)?;
        Ok(matrix)
    }

    /// The signs of the rows, before any matrix.
    pub fn signs(&self, split: Split) -> Result<Signs<'_>> {
        let parity = Parity::new(self.dim(), &self.support)?;
        let rows = match split {
            Split::Training => self.samples,
            Split::Test => self.test_samples,
        };
        let (mut bits, mut labels) = (vec![0; rows * parity.row_bytes()], vec![0; rows]);
        parity.rows(self.seed, split).fill(&mut bits, &mut labels)?;
        Ok(Signs {
            bits,
            labels,
            scales: &self.scales,
        })
    }

    /// The rows as numbers.
    pub fn dense(&self, split: Split) -> Result<Dense> {
        let (signs, dim) = (self.signs(split)?, self.dim());
        let readings = match &self.mixing {
            Mixing::Identity => signs.expanded()?,
            Mixing::Rotation => signs.mixed(&self.rotation()?)?,
            Mixing::File(matrix) => signs.mixed(&matrix.entries)?,
        };
        Ok(Dense {
            readings,
            labels: signs.labels,
            dim,
        })
    }
}

fn support(args: &ExperimentArgs) -> Result<Vec<usize>> {
    match (args.degree, args.support.len()) {
        (degree, 0) => {
            let degree = degree.unwrap_or(DEFAULT_DEGREE);
            ensure!(
                (1..=args.dim).contains(&degree),
                "--degree is {degree}, but must be from 1 to {}, which is --dim",
                args.dim
            );
            Ok((0..degree).collect())
        }
        (Some(degree), listed) if degree != listed => {
            bail!("--degree is {degree}, but --support lists {listed}; leave out --degree")
        }
        _ => Ok(args.support.iter().map(|j| j.wrapping_sub(1)).collect()),
    }
}

/// The spectrum, and what to say if the core refuses it.
fn spectrum(args: &ExperimentArgs, degree: usize) -> (Spectrum, &'static str) {
    if let Some(alpha) = args.spike {
        let spikes = args.spikes.unwrap_or(degree);
        let limits = "--spike must be from 0 to 1, and --spikes at most the degree";
        (Spectrum::Spiked { alpha, spikes }, limits)
    } else if let Some(alpha) = args.power_law {
        let limits = "--power-law must be from 0 to 4";
        (Spectrum::PowerLaw { alpha }, limits)
    } else {
        let kappa = args.kappa.unwrap_or(1.0);
        let limits = "--kappa must be from 0.0001 to 10000";
        (Spectrum::Scaled { kappa }, limits)
    }
}

fn mixing(args: &ExperimentArgs, scales: &[f32], matrices: &mut Matrices) -> Result<Mixing> {
    let dim = scales.len();
    let (mixing, largest_reading) = if let Some(path) = &args.matrix {
        let matrix = matrices.open(path)?;
        let rows = matrix.inverse.nrows();
        ensure!(
            rows == dim,
            "{} has {rows} rows, but --dim is {dim}; give --dim {rows}",
            path.display()
        );
        let reach = |row: &[f32]| row.iter().zip(scales).map(|(a, s)| a.abs() * s).sum();
        let largest = matrix.entries.chunks(dim).map(reach).fold(0.0, f32::max);
        (Mixing::File(matrix), largest)
    } else if args.rotate {
        ensure!(
            dim <= MAX_MATRIX_DIM,
            "with --rotate, --dim may be at most {MAX_MATRIX_DIM}"
        );
        let length = scales.iter().map(|scale| scale * scale).sum::<f32>().sqrt();
        (Mixing::Rotation, length)
    } else {
        return Ok(Mixing::Identity);
    };
    ensure!(
        largest_reading <= Scaling::MAX_LIMIT,
        "a reading could reach {largest_reading:e}, and the trainer would clip it at {}; scale the problem down",
        Scaling::MAX_LIMIT
    );
    Ok(mixing)
}

/// Rows of one bit a reading.
pub struct Signs<'a> {
    bits: Vec<u8>,
    labels: Vec<u8>,
    scales: &'a [f32],
}

impl Signs<'_> {
    pub fn samples(&self) -> Result<SignSamples<'_, f32>> {
        Ok(SignSamples::new(&self.bits, &self.labels, self.scales)?)
    }

    fn expanded(&self) -> Result<Vec<f32>> {
        let samples = self.samples()?;
        let row = |row| (0..samples.inputs()).map(move |column| samples.reading(row, column));
        Ok((0..samples.rows()).flat_map(row).collect())
    }

    fn mixed(&self, matrix: &[f32]) -> Result<Vec<f32>> {
        let dim = self.scales.len();
        let mut readings = vec![0.0; self.labels.len() * dim];
        let rows = self.bits.chunks(dim.div_ceil(8));
        for (row, readings) in rows.zip(readings.chunks_mut(dim)) {
            parity::mix(matrix, self.scales, row, readings)?;
        }
        Ok(readings)
    }
}

/// Rows of numbers.
pub struct Dense {
    pub readings: Vec<f32>,
    pub labels: Vec<u8>,
    pub dim: usize,
}

impl Dense {
    pub fn samples(&self) -> Result<Samples<'_, f32>> {
        Ok(Samples::new(&self.readings, &self.labels, self.dim)?)
    }

    /// The columns are z1 to zD, then a label of 1 or -1.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = (1..=self.dim).map(|column| format!("z{column}"));
        writer.write_record(names.chain(["label".to_owned()]))?;
        for (row, &label) in self.readings.chunks(self.dim).zip(&self.labels) {
            writer.serialize((row, 2 * i16::from(label) - 1))?;
        }
        writer.into_inner().context("cannot make the CSV")
    }
}
