//! What a detector puts into a table's empty cells.
//!
//! Other models take the column's mean. That may lie between a machine's states, or part inputs that move
//! together, and a detector would call it an anomaly. So it gets the reading that makes the row least strange.

use anyhow::Result;
use mfld::Number;

use super::{ModelFile, Novelty};
use crate::dataset::{Data, Rows};

/// Each sweep gives every empty cell of a row its best reading, given the others.
const SWEEPS: usize = 8;

impl ModelFile {
    /// The examples of `data`, as it is to be asked about them.
    pub fn rows<N: Number>(&self, data: &Data) -> Result<Rows<N>> {
        let mut rows = data.rows(&self.description)?;
        if self.is_detector() {
            self.fill_gaps(&mut rows, &data.gaps(&self.description));
        }
        Ok(rows)
    }

    /// Fills the readings of `rows` at the places in `gaps`, which are in order.
    pub fn fill_gaps<N: Number>(&self, rows: &mut Rows<N>, gaps: &[usize]) {
        let (Some(novelty), inputs) = (&self.novelty, rows.inputs) else {
            return;
        };
        for gaps in gaps.chunk_by(|a, b| a / inputs == b / inputs) {
            let row = &mut rows.readings[gaps[0] / inputs * inputs..][..inputs];
            let mut readings =
                Vec::from_iter(row.iter().map(|reading| f64::from(reading.to_f32(0))));
            let empty = Vec::from_iter(gaps.iter().map(|place| place % inputs));
            novelty.complete(&mut readings, &empty);
            empty
                .into_iter()
                .for_each(|input| row[input] = N::from_f32(readings[input] as f32, 0));
        }
    }
}

impl Novelty {
    fn complete(&self, readings: &mut [f64], empty: &[usize]) {
        let distance = |&center: &usize| {
            let known = (0..readings.len()).filter(|input| !empty.contains(input));
            let gaps = known.map(|input| {
                self.weights[input] * (readings[input] - self.centers.value(center, input))
            });
            gaps.map(|gap| gap * gap).sum::<f64>() + self.doubts[center]
        };
        let Some(center) =
            (0..self.centers.count()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        else {
            return;
        };
        empty
            .iter()
            .for_each(|&input| readings[input] = self.centers.value(center, input));
        let links = (0..self.means.len()).map(|row| &self.links[row * (row + 1) / 2..][..=row]);
        for &input in empty.iter().cycle().take(SWEEPS * empty.len()) {
            let mut curvature = self.weights[input].powi(2);
            let mut slope = curvature * (readings[input] - self.centers.value(center, input));
            for link in links.clone().skip(input) {
                let terms = link.iter().zip(&*readings).zip(&self.means);
                let error: f64 = terms
                    .map(|((weight, reading), &mean)| weight * (reading - f64::from(mean)))
                    .sum();
                (slope, curvature) = (slope + link[input] * error, curvature + link[input].powi(2));
            }
            readings[input] -= slope / curvature.max(f64::MIN_POSITIVE);
        }
    }
}
