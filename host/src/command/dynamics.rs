//! The options that set the constants of the dynamics.

use mfld::{Settings, StepSchedule};

use super::options::one_of;

const SCHEDULES: &[(&str, StepSchedule, &str)] = &[
    ("constant", StepSchedule::Constant, ""),
    ("linear", StepSchedule::Linear, "Falls to zero"),
    (
        "late",
        StepSchedule::Late,
        "Falls to zero in the second half",
    ),
];

/// Each option replaces one field of whichever [`Settings`] a command starts from.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Dynamics", allow_negative_numbers = true)]
pub struct Dynamics {
    /// Take exactly this many steps
    #[arg(long, value_name = "T")]
    pub steps: Option<u32>,
    /// Chooses the starting particles, the batches and the noise
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// The step size at the start
    #[arg(long, visible_alias = "eta", value_name = "η")]
    pub step_size: Option<f32>,
    /// How the step size changes
    #[arg(long, value_parser = one_of(SCHEDULES))]
    pub schedule: Option<StepSchedule>,
    /// The strength of both noise and decay; 0 gives plain gradient descent
    #[arg(long, visible_alias = "lambda", value_name = "λ")]
    pub temperature: Option<f32>,
    /// Share the steps among this many rounds, and halve the temperature after each
    #[arg(long, value_name = "ROUNDS")]
    pub anneal: Option<u8>,
    /// The weight of the quadratic penalty
    #[arg(long, visible_alias = "lambda1", value_name = "λ₁")]
    pub decay: Option<f32>,
    /// The bound on a score
    #[arg(long, value_name = "R")]
    pub scale: Option<f32>,
    /// The standard deviation of the starting particles
    #[arg(long, value_name = "SD")]
    pub start_sd: Option<f32>,
    /// Leave out the noise, and keep the decay
    #[arg(long)]
    pub no_noise: bool,
}

impl Dynamics {
    pub fn applied_to(&self, mut settings: Settings) -> Settings {
        settings = self
            .steps
            .map_or(settings, |steps| settings.with_steps(steps));
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.step_size = self.step_size.unwrap_or(settings.step_size);
        settings.schedule = self.schedule.unwrap_or(settings.schedule);
        settings.temperature = self.temperature.unwrap_or(settings.temperature);
        settings.rounds = self.anneal.unwrap_or(settings.rounds);
        settings.decay = self.decay.unwrap_or(settings.decay);
        settings.scale = self.scale.unwrap_or(settings.scale);
        settings.start_sd = self.start_sd.unwrap_or(settings.start_sd);
        settings.noise &= !self.no_noise;
        settings
    }
}
