//! Regressors.

use core::hint::black_box;

use mfld::model::{Reader, Writer};
use mfld::{Estimates, Model, Number, Output, Settings, Shape, Trainer, ValueSamples};

use crate::any;

pub fn api<N: Number>() {
    let (trainer, samples) = any::<(&mut Trainer<N>, &ValueSamples<N>)>();
    let (model, estimates) = any::<(Model<N>, Estimates<N>)>();
    any::<&mut Writer>().outputs(any());
    prove! {
        (Shape::regressor(any(), any(), any()), Settings::for_values(any()));
        Output::fit(any::<&[f32]>().iter().copied());
        (ValueSamples::<N>::new(any(), any(), any(), any()), samples.row(any()));
        (trainer.fit_scaler(samples), trainer.step(samples));
        (model.with_outputs(any()), model.is_regressor(), model.score_factor());
        (model.estimate(any::<&[i16]>(), any()), model.estimate_readings(any(), any()));
        (estimates.get(any()), estimates.iter().map(black_box).last(), estimates.strangeness());
        any::<&mut Reader>().outputs(any());
    }
}
