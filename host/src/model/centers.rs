//! A model's several centres to a class, in types that hold those of `f32` and of `i16` exactly.

use anyhow::Result;
use mfld::Number;
use mfld::model::{Centers, Known, Normal, Reader};

use crate::dataset::Rows;

#[derive(Clone, Debug, PartialEq)]
pub struct Near {
    /// Each centre, and its class.
    pub centers: Rows<f32>,
    pub counts: Vec<u8>,
    pub weights: Vec<f64>,
    pub reach: f64,
    /// Whether each term of a distance is squared, as a detector's are.
    pub is_squared: bool,
    pub cheapest: f32,
    /// The fields of a [`Normal`], for a detector that a learner is still learning.
    pub seen: u32,
    pub moments: Vec<[f32; 2]>,
    pub histogram: Vec<u16>,
}

impl Near {
    /// With no limit.
    pub fn new(centers: Rows<f32>, counts: Vec<u8>, weights: Vec<f64>, is_squared: bool) -> Self {
        let (moments, histogram) = (vec![[0.0; 2]; centers.inputs], vec![0; Normal::BINS]);
        Self {
            centers,
            counts,
            weights,
            reach: 0.0,
            is_squared,
            cheapest: 0.0,
            seen: 0,
            moments,
            histogram,
        }
    }

    pub(super) fn read<N: Number>(reader: &mut Reader<'_>, inputs: usize) -> Result<Option<Self>> {
        let len = reader.center_count::<N>()?;
        let rows = Rows {
            readings: vec![0.0; len * inputs],
            labels: vec![0; len],
            inputs,
        };
        let mut near = Self::new(rows, vec![0; len], vec![0.0; inputs], false);
        near.edit::<N, _>(|centers, normal| reader.centers(centers, normal))?;
        Ok((len > 0).then_some(near))
    }

    /// Lends it in the core's form.
    pub fn with<N: Number, T>(&self, call: impl FnOnce(Known<'_, N>) -> T) -> T {
        self.clone().edit(|centers, _| call(centers.view()))
    }

    pub(super) fn edit<N: Number, T>(
        &mut self,
        call: impl FnOnce(&mut Centers<'_, N>, &mut Normal<'_>) -> T,
    ) -> T {
        let (one, len, inputs) = (
            f64::from(N::FORMATS.distance).exp2(),
            self.centers.count(),
            self.centers.inputs,
        );
        let mut weights: Vec<_> = self
            .weights
            .iter()
            .map(|weight| N::sum(weight * one))
            .collect();
        let Rows {
            mut readings,
            mut labels,
            ..
        } = self.centers.cast::<N>();
        // The core keeps a place to spare.
        labels.push(0);
        let mut centers = Centers {
            inputs,
            len,
            is_squared: self.is_squared,
            reach: [N::sum(self.reach * one)],
            cheapest: self.cheapest,
            weights: &mut weights,
            centers: &mut readings,
            owners: &mut labels,
            counts: &mut self.counts,
        };
        let mut normal = Normal {
            seen: self.seen,
            moments: &mut self.moments,
            histogram: &mut self.histogram,
        };
        let result = call(&mut centers, &mut normal);
        (self.is_squared, self.cheapest, self.seen) =
            (centers.is_squared, centers.cheapest, normal.seen);
        self.reach = centers.reach[0].into() / one;
        self.weights = weights
            .into_iter()
            .map(|weight| weight.into() / one)
            .collect();
        labels.pop();
        self.centers = Rows {
            readings,
            labels,
            inputs,
        }
        .cast();
        result
    }
}
