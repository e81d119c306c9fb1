//! The gradient-covariance transform.

use mfld::Number;
use mfld::transform::{Estimator, Form};

use crate::any;

pub fn api<N: Number>() {
    prove! {
        any::<Form>().scratch_words(any());
        Estimator::new::<N>(any(), any(), any());
        any::<&Estimator>().is_finished();
        any::<&mut Estimator>().probe::<N>(any(), any());
        any::<Estimator>().apply::<N>(any());
    }
}
