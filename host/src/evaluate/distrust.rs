//! Which of a detector's own training rows it takes for faults.

use anyhow::Result;
use mfld::Number;

use crate::dataset::Rows;
use crate::model::ModelFile;
use crate::output::text::counted;

/// A few normal rows lie just past the limit by design. One this many times as strange is no such row.
const FAULTY: f32 = 3.0;
const MOST_NAMED: usize = 12;

/// Names the training `rows` that a detector distrusts, counted from 1, if there are any.
pub fn note_distrusted<N: Number>(model: &ModelFile, rows: &Rows<N>) -> Result<()> {
    let mut faults = Vec::new();
    super::answer(&model.model(&mut Vec::new())?, rows, |row, prediction| {
        faults.extend((prediction.answer().strangeness > FAULTY).then_some(row + 1));
    })?;
    if !faults.is_empty() {
        let named = Vec::from_iter(faults.iter().take(MOST_NAMED).map(usize::to_string));
        log::info!(
            "it distrusts {} of the training data, and will call their like anomalies: {}{}",
            counted(faults.len(), "example"),
            named.join(", "),
            if faults.len() > MOST_NAMED {
                " and more"
            } else {
                ""
            }
        );
    }
    Ok(())
}
