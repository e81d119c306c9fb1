//! Tells a column of quantities from one of classes, and reads it.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail, ensure};
use mfld::Output;

use super::columns;
use super::indicators::Source;
use super::labels::{FEW_VALUES, is_unlabelled};
use crate::dataset::classes;
use crate::dataset::codes::{self, Role};
use crate::dataset::schema::Schema;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, listed, quoted};
use crate::read::limits::MAX_CLASSES;
use crate::read::names::fold;
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::sheet::Sheet;

/// More whole numbers than this are quantities, in a column that is the label only because it comes last.
const MANY_VALUES: usize = 64;

/// The columns that a label such as `a,b` lists, unless that is one column's name.
pub fn listed_labels(sheet: &Sheet, options: &ReadOptions) -> Result<Option<Vec<usize>>> {
    let is_list =
        |list: &&String| list.contains(',') && sheet.find(Parameter::Label, list).is_err();
    let Some(list) = options.label.as_ref().filter(is_list) else {
        return Ok(None);
    };
    let found = list
        .split(',')
        .map(|name| sheet.find(Parameter::Label, name));
    let found = found.collect::<Result<Vec<_>, _>>()?;
    ensure!(
        found.iter().collect::<HashSet<_>>().len() == found.len(),
        Problem::about(Parameter::Label, "names a column twice").advise("name each once")
    );
    ensure!(
        found.len() <= Output::MAX,
        Problem::about(
            Parameter::Label,
            format!(
                "names {} columns, over the limit of {} outputs",
                found.len(),
                Output::MAX
            )
        )
    );
    ensure!(
        options.task.is_none_or(|task| task == TaskKind::Regress),
        Problem::new("only a regressor has several labels")
            .advise_with("name one column with", Parameter::Label)
            .leave_out(Parameter::Task)
    );
    Ok(Some(found))
}

/// Whether `label` holds quantities, with a note unless the user said so. `features` has the other
/// columns, row by row.
pub fn are_quantities(
    sheet: &mut Sheet,
    options: &ReadOptions,
    (label, is_named): (usize, bool),
    features: &[f64],
) -> bool {
    if let Some(task) = options.task {
        return task == TaskKind::Regress;
    }
    let mut rows_of = BTreeMap::<u64, (f64, Vec<usize>)>::new();
    let (mut words, rows) = (0, sheet.rows.len());
    for (row, cell) in sheet.cells(label).enumerate() {
        // A part number such as 1E5 is no quantity, but 1e-05 among other fractions is.
        let small = || sheet.value(cell).filter(|value| value.fract() != 0.0);
        match classes::numeric(cell).or_else(small) {
            Some(value) => (rows_of
                .entry(value.to_bits())
                .or_insert((value, Vec::new()))
                .1)
                .push(row),
            None => words += usize::from(!is_unlabelled(cell)),
        }
    }
    let mut levels: Vec<(f64, Vec<usize>)> = rows_of.into_values().collect();
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, title) = (levels.len(), sheet.title(label));
    let (is_sparse, is_many) = (2 * count > rows, count > FEW_VALUES);
    // A stray word among hundreds of numbers is a fault to report, and no class.
    let are_quantities = if words > 0 && count <= MAX_CLASSES {
        return false;
    } else if levels.iter().any(|(value, _)| value.fract() != 0.0) {
        is_many || (is_sparse && count > 4)
    } else {
        is_many
            && (is_sparse
                || (!is_named && count > MANY_VALUES)
                || are_ordered(&levels, features, rows))
    };
    if are_quantities {
        sheet.note(
            Problem::new(format!(
                "took {title} for a quantity, since it has {count} values"
            ))
            .give(Parameter::Task.is("classify"))
            .outcome("if they are classes"),
        );
    } else if is_many {
        sheet.note(
            Problem::new(format!("took the {count} numbers of {title} for classes"))
                .give(Parameter::Task.is("regress"))
                .outcome("if they are quantities"),
        );
    }
    are_quantities
}

/// Whether neighbouring values have like rows in some column, as numbers that only name classes do not.
fn are_ordered(levels: &[(f64, Vec<usize>)], features: &[f64], rows: usize) -> bool {
    let (width, count) = (features.len() / rows, levels.len() as f64);
    let likeness = |column: usize| {
        let mean = |(_, own): &(f64, Vec<usize>)| {
            let cells = own.iter().map(|row| features[row * width + column]);
            cells.sum::<f64>() / own.len() as f64
        };
        let means: Vec<f64> = levels.iter().map(mean).collect();
        let middle = means.iter().sum::<f64>() / count;
        let spread: f64 = means.iter().map(|mean| (mean - middle).powi(2)).sum();
        let steps: f64 = means.array_windows().map(|[a, b]| (a - b).powi(2)).sum();
        1.0 - steps / (2.0 * spread)
    };
    // By chance, its standard deviation is about 1/√count.
    (0..width).any(|column| likeness(column) > (3.5 / count.sqrt()).max(0.5))
}

/// The values of the `labels`, row by row.
pub fn values(sheet: &Sheet, options: &ReadOptions, labels: &[usize]) -> Result<Vec<f64>> {
    let values = sheet.numbers(labels)?;
    for (output, &label) in labels.iter().enumerate() {
        let own = values.iter().skip(output).step_by(labels.len());
        codes::check(&sheet.file, &sheet.names[label], Role::Label, own, options)?;
    }
    Ok(values)
}

/// The same for training, where each must vary.
pub fn training_values(sheet: &Sheet, options: &ReadOptions, labels: &[usize]) -> Result<Vec<f64>> {
    let values = values(sheet, options, labels)?;
    for (output, &label) in labels.iter().enumerate() {
        columns::check_name(sheet, label)?;
        let mut own = values[output..].iter().step_by(labels.len());
        ensure!(
            own.any(|&value| value as f32 != values[output] as f32),
            Problem::new(format!(
                "{}: {} is {} in every row, to seven digits, so there is nothing to estimate",
                sheet.file,
                sheet.title(label),
                values[output]
            ))
            .advise_with("name another column with", Parameter::Label)
        );
    }
    Ok(values)
}

/// The column of each of a regressor's outputs, where the file has one.
pub fn labels_for(
    sheet: &Sheet,
    options: &ReadOptions,
    schema: &Schema,
) -> Result<Vec<Option<usize>>> {
    let outputs = &schema.classes;
    if let Some(label) = &options.label {
        let named = match listed_labels(sheet, options)? {
            Some(labels) => labels,
            None => vec![sheet.find(Parameter::Label, label)?],
        };
        ensure!(
            named.len() == outputs.len(),
            Problem::about(
                Parameter::Label,
                format!(
                    "names {}, and the model estimates {}",
                    counted(named.len(), "column"),
                    listed(outputs)
                )
            )
            .advise("name one for each")
        );
        return Ok(named.into_iter().map(Some).collect());
    }
    let candidates = columns::candidates(sheet, options, None)?;
    let sources = Source::all_of(&schema.columns, sheet);
    let has_names = columns::have_names(sheet, &Source::wanted(&sources));
    let has_room = candidates.len() >= sources.len() + outputs.len();
    let find = |(output, name): (usize, &String)| {
        let among = |is_it: &dyn Fn(&str) -> bool| {
            let mut found = candidates.iter().copied();
            found.find(|&column| is_it(&sheet.names[column]))
        };
        let is_feature = |own: &str| sources.iter().any(|source| source.name == own);
        let named = among(&|own| own == name)
            .or_else(|| among(&|own| fold(own) == fold(name) && !is_feature(own)));
        // With no names to go by, they are where they were in training, or else last.
        let last = || candidates[candidates.len() - outputs.len() + output];
        match has_names {
            true => named,
            false => has_room.then(|| named.unwrap_or_else(last)),
        }
    };
    Ok(outputs.iter().enumerate().map(find).collect())
}

/// Those columns, if none is missing.
pub fn required(sheet: &Sheet, labels: &[Option<usize>], schema: &Schema) -> Result<Vec<usize>> {
    let each = |(label, name): (&Option<usize>, &String)| match label {
        Some(label) => Ok(*label),
        None => bail!(
            Problem::new(format!(
                "{} has no column {} of true values",
                sheet.file,
                quoted(name)
            ))
            .advise("add it")
            .advise_with("name it with", Parameter::Label)
        ),
    };
    labels.iter().zip(&schema.classes).map(each).collect()
}
