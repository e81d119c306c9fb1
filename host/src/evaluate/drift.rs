//! What a drift monitor makes of rows in their order, and what makes a row strange.

use anyhow::Result;
use mfld::field::Monitor;
use mfld::{Model, Number};

use crate::dataset::{Description, Rows};
use crate::evaluate;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drift {
    /// After each row, how far the worst input has drifted. Past 1 the monitor speaks.
    pub levels: Vec<f64>,
    /// The first row at which it does.
    pub first_row: Option<usize>,
    /// The inputs that have drifted at the last row at which it does, the worst first.
    pub inputs: Vec<usize>,
}

impl Drift {
    pub fn of<N: Number>(model: &Model<'_, N>, rows: &Rows<N>) -> Result<Self> {
        let (mut memory, mut drift, mut classes) = (
            vec![0; Monitor::words(rows.inputs)],
            Self::default(),
            Vec::new(),
        );
        let mut monitor = Monitor::new(rows.inputs, &mut memory)?;
        evaluate::answer(model, rows, |_, prediction| {
            classes.push(prediction.class())
        })?;
        for (row, class) in classes.into_iter().enumerate() {
            monitor.observe(&model.known, class, rows.row(row))?;
            let levels: Vec<u32> = monitor.levels().collect();
            drift
                .levels
                .push(f64::from(levels.iter().copied().max().unwrap_or(0)) / 256.0);
            if monitor.drifted().next().is_some() {
                drift.first_row.get_or_insert(row);
                drift.inputs = monitor.drifted().collect();
                drift
                    .inputs
                    .sort_by_key(|&input| std::cmp::Reverse(levels[input]));
            }
        }
        Ok(drift)
    }
}

/// The names of the columns or channels that `inputs` come from, each once.
pub fn sources(description: &Description, inputs: &[usize]) -> Vec<String> {
    let channels: Option<Vec<usize>> = (description.windowing.as_ref())
        .map(|own| own.shape.inputs().map(|input| input.channel).collect());
    let mut names = Vec::new();
    let place = |&input: &usize| {
        channels
            .as_ref()
            .map_or(Some(input), |channels| channels.get(input).copied())
    };
    for place in inputs.iter().filter_map(place) {
        let name = match description.row().0[place].name.as_str() {
            "" => format!("channel {}", place + 1),
            name => name.to_owned(),
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
