//! Why an image gave up. It is logged, and the run ends with a code that tells the launcher so.

use mfld::field::FieldError;

/// Why an image gave up.
#[derive(Clone, Copy, Debug, defmt::Format)]
pub enum Failure {
    Trainer(mfld::Error),
    OutOfMemory,
    /// A file of the launcher's is missing or not as the protocol says.
    Launcher,
    /// A check failed, and logged why.
    Check,
}

impl From<mfld::Error> for Failure {
    fn from(error: mfld::Error) -> Self {
        Self::Trainer(error)
    }
}

impl From<FieldError> for Failure {
    fn from(error: FieldError) -> Self {
        defmt::error!("{}", error);
        Self::Check
    }
}
