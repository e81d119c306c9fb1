//! The options that define one experiment. `mfld sweep` takes a list for each of them.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::training::{Batch, Dynamics, NeuronArg};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Problem")]
pub struct ExperimentArgs {
    /// The coordinates in a row
    #[arg(long, value_name = "D", default_value_t = 300)]
    pub dim: usize,
    /// The coordinates whose signs make the label [default: 3]
    #[arg(long, value_name = "K")]
    pub degree: Option<usize>,
    /// Which coordinates those are, counted from 1 [default: the first K]
    #[arg(long, value_name = "J,J,…", value_delimiter = ',')]
    pub support: Vec<usize>,
    /// Training rows
    #[arg(long, value_name = "n", default_value_t = 1000)]
    pub samples: usize,
    /// Fresh rows to measure accuracy on
    #[arg(long, value_name = "ROWS", default_value_t = 10_000)]
    pub test_samples: usize,
    /// Make the support's coordinates κ times as large as the others [default: 1]
    #[arg(long, value_name = "κ", group = "spectrum")]
    pub kappa: Option<f32>,
    /// Make them D^(α/2) times as large instead, for α from 0 to 1
    #[arg(long, value_name = "α", group = "spectrum")]
    pub spike: Option<f32>,
    /// With --spike, enlarge only the first K* of them [default: K]
    #[arg(long, value_name = "K*", requires = "spike")]
    #[arg(conflicts_with_all = ["kappa", "power_law"])]
    pub spikes: Option<usize>,
    /// Give coordinate j a variance in proportion to j^-α instead, for α from 0 to 4
    #[arg(long, value_name = "α", group = "spectrum")]
    pub power_law: Option<f32>,
    /// Then turn every row by one random rotation
    #[arg(long)]
    pub rotate: bool,
    /// Then multiply every row by this invertible D × D matrix
    #[arg(long, value_name = "FILE", conflicts_with = "rotate")]
    pub matrix: Option<PathBuf>,

    /// What learns the problem
    #[arg(long, value_enum, default_value_t, help_heading = "Learner")]
    pub method: Method,
    /// Hidden units
    #[arg(long, value_name = "N", default_value_t = 2000)]
    #[arg(help_heading = "Learner")]
    pub particles: usize,
    /// What a particle computes
    #[arg(long, default_value = "paper", help_heading = "Learner")]
    pub neuron: NeuronArg,
    /// Rows in a step, or `full`
    #[arg(long, value_name = "B|full", default_value = "full")]
    #[arg(help_heading = "Learner")]
    pub batch: Batch,
    /// How the rows are held [default: signs, or dense with a matrix or rotation]
    #[arg(long, help_heading = "Learner")]
    pub storage: Option<Storage>,

    #[command(flatten)]
    pub dynamics: Dynamics,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Mean-field Langevin dynamics
    #[default]
    Mfld,
    /// Kernel ridge regression with the tangent kernel of a two-layer ReLU network
    Ntk,
    /// Kernel ridge regression with the polynomial kernel (1 + z·z′)^K
    Polynomial,
    /// Kernel ridge regression with (z·z′)^K, which spends nothing on most lower degrees
    Homogeneous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Storage {
    /// One bit a reading, with products by table lookup
    Signs,
    /// One f32 a reading
    Dense,
}
