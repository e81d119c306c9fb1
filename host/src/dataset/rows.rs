//! Examples as a network takes them.

use anyhow::Result;
use mfld::field::WindowShape;
use mfld::model::Examples;
use mfld::{Number, Samples, Trainer};

/// Rows of readings. Unlabelled ones all have the first class.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<N> {
    pub readings: Vec<N>,
    pub labels: Vec<u8>,
    pub inputs: usize,
}

impl<N: Number> Rows<N> {
    pub fn samples(&self) -> Result<Samples<'_, N>> {
        Ok(Samples::new(&self.readings, &self.labels, self.inputs)?)
    }

    /// As the core fits its inputs to them. They are of this many `classes`, and features of any `window`.
    pub fn examples(&self, classes: usize, window: Option<WindowShape>) -> Examples<'_, N> {
        Examples {
            readings: &self.readings,
            labels: &self.labels,
            inputs: self.inputs,
            classes,
            window,
        }
    }

    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn row(&self, row: usize) -> &[N] {
        &self.readings[row * self.inputs..][..self.inputs]
    }

    /// A copy of some rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            readings: rows
                .iter()
                .flat_map(|&row| self.row(row))
                .copied()
                .collect(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            inputs: self.inputs,
        }
    }

    /// The places of one class's rows.
    pub fn of_class(&self, class: usize) -> Vec<usize> {
        (0..self.count())
            .filter(|&row| usize::from(self.labels[row]) == class)
            .collect()
    }

    /// Up to `most` rows of each class, spread evenly over its own.
    pub fn some_of_each(&self, classes: usize, most: usize) -> Self {
        let chosen = (0..classes).flat_map(|class| {
            let own = self.of_class(class);
            let count = own.len().min(most);
            (0..count).map(move |index| own[index * own.len() / count])
        });
        self.select(&chosen.collect::<Vec<_>>())
    }

    pub fn append(&mut self, mut more: Self) {
        self.readings.append(&mut more.readings);
        self.labels.append(&mut more.labels);
    }

    pub fn value(&self, row: usize, column: usize) -> f64 {
        self.row(row)[column].to_f32(0).into()
    }

    /// One column of some rows, from its least value up.
    pub fn sorted(&self, rows: &[usize], column: usize) -> Vec<f64> {
        let mut values: Vec<f64> = rows.iter().map(|&row| self.value(row, column)).collect();
        values.sort_by(f64::total_cmp);
        values
    }

    /// The rows of each of this many `classes`.
    pub fn counts(&self, classes: usize) -> Vec<usize> {
        let mut counts = vec![0; classes];
        self.labels
            .iter()
            .for_each(|&label| counts[usize::from(label)] += 1);
        counts
    }

    /// The inputs that `trainer`'s network gets for them.
    pub fn scaled_by(&self, trainer: &mut Trainer<'_, N>) -> Result<Self> {
        let mut readings = Vec::with_capacity(self.readings.len());
        for row in 0..self.count() {
            readings.extend(trainer.scale(self.row(row))?);
        }
        Ok(Self {
            readings,
            labels: self.labels.clone(),
            inputs: self.inputs,
        })
    }

    /// The same readings in another type. An `f32` holds every `i16`.
    pub fn cast<To: Number>(&self) -> Rows<To> {
        let readings = self
            .readings
            .iter()
            .map(|reading| To::from_f32(reading.to_f32(0), 0));
        Rows {
            readings: readings.collect(),
            labels: self.labels.clone(),
            inputs: self.inputs,
        }
    }
}
