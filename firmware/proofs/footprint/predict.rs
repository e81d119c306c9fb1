//! The code that an answer takes, from a model in flash as `mfld export --format rust` writes it:
//! rows of readings, with priors and "none of these".

use core::hint::black_box;

use mfld::model::{Column, Head, Network, NoveltyModel, Row, Scaler, Stages, Units};
use mfld::{Answer, Error, Model, Number};

pub const INPUTS: usize = 78;
pub const CLASSES: usize = 8;
const STRIPS: usize = 4;
const STRIDE: usize = INPUTS + 1 + CLASSES;

/// The model's numbers, in one static whose size the launcher takes away.
pub struct Tables<N: Number> {
    pub columns: [Column<N>; INPUTS],
    pub rows: [Row<N>; STRIPS * STRIDE],
    pub priors: [u32; CLASSES],
    pub weights: [N::Sum; INPUTS],
    pub radii: [N::Sum; CLASSES],
    pub centers: [N; CLASSES * INPUTS],
    pub owners: [u8; CLASSES],
}

/// An array of `$value`, which differs with `$index` so that the compiler can make nothing of it.
macro_rules! varied {
    ($index:ident => $value:expr) => {{
        let mut $index = 1;
        let mut array = [$value; _];
        while $index < array.len() {
            $index += 1;
            array[$index - 1] = $value;
        }
        array
    }};
}
pub(crate) use varied;

impl<N: Number> Tables<N> {
    pub const fn stages(&self, offset: N, gain: N::Gain) -> Stages<'_, N> {
        Stages {
            units: Units::Listed(&[]),
            window: None,
            listening: mfld::field::Listening::DEFAULT,
            scaler: Scaler {
                columns: &self.columns,
                mixing: &[],
            },
            network: Network {
                rows: &self.rows,
                stride: STRIDE,
                heads_at: INPUTS + 1,
                strips: STRIPS,
                inputs: INPUTS,
                outputs: CLASSES,
                head: Head::Softmax,
                offset,
                gain,
            },
            outputs: &[],
            line: mfld::model::Line::NONE,
            priors: &self.priors,
            known: NoveltyModel {
                weights: &self.weights,
                radii: &self.radii,
                centers: &self.centers,
                owners: &self.owners,
                ..NoveltyModel::NONE
            },
        }
    }
}

pub fn predict<N: Number + mfld::model::Value>(model: &Model<'_, N>) -> Result<Answer, Error> {
    let mut scratch = [N::default(); 2 * INPUTS + 1 + CLASSES];
    Ok(model
        .predict(black_box::<&[N]>(&[]), &mut scratch)?
        .answer())
}
