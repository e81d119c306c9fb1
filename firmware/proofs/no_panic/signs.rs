//! Two-valued readings, and the parity problems that are made of them.

use mfld::parity::{self, Parity, Rows};
use mfld::{Dataset, Number, SignBuffer, SignSamples, Trainer};

use crate::any;

pub fn api() {
    samples::<f32>();
    samples::<i16>();
    let problem = any::<&Parity>();
    prove! {
        Parity::new(any(), any());
        (problem.row_bytes(), problem.rows(any(), any()), problem.label(any()));
        problem.scales(any(), any());
        any::<&mut Rows>().fill(any(), any());
        parity::mix(any(), any(), any(), any());
        parity::random_rotation(any(), any(), any());
    }
}

fn samples<N: Number>()
where
    SignSamples<'static, N>: Dataset<N>,
{
    let (trainer, samples) = any::<(&mut Trainer<N>, &SignSamples<'static, N>)>();
    let buffer = any::<&mut SignBuffer<3, 5>>();
    buffer.clear();
    prove! {
        SignSamples::<N>::new(any(), any(), any());
        buffer.push(any::<&[bool]>().iter().copied(), any());
        buffer.samples::<N>(any());
        trainer.fit_scaler(samples);
        trainer.step(samples);
        trainer.count_correct(samples);
    }
}
