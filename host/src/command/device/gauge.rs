//! The parts of `mfld device` that read a gauge's data. Its names come from the file that was pushed.

use std::path::Path;

use anyhow::{Context, Result};
use mfld::Number;

use super::args::Args;
use crate::command::report;
use crate::command::teach::LessonArgs;
use crate::command::terminal::Terminal;
use crate::dataset::{Data, ReadOptions, Valued};
use crate::device::Board;
use crate::model::ModelFile;
use crate::output::text::counted;

pub fn named_model(board: &mut Board, args: &Args) -> Result<ModelFile> {
    let path = (args.model.as_deref())
        .context("a gauge keeps no names of columns; give --model the file that was pushed")?;
    board.named_model(ModelFile::open(path)?)
}

pub fn teach<N: Number>(board: &mut Board, args: &Args, lesson: &LessonArgs) -> Result<String> {
    let description = named_model(board, args)?.description;
    let data = Data::read_for_regressor(&description, &lesson.data, &lesson.options(), true)?;
    let lesson = Valued::<N>::of(&data, &description)?;
    board.calibrate(&lesson, &Terminal::default())?;
    Ok(format!(
        "gave {}, and calibrated the board",
        counted(lesson.rows.count(), "reference")
    ))
}

pub fn predict<N: Number>(
    board: &mut Board,
    args: &Args,
    data: &Path,
    options: &ReadOptions,
) -> Result<()> {
    let model = named_model(board, args)?;
    let data = Data::read_for_regressor(&model.description, data, options, false)?;
    let estimates = board.estimate(&data.rows::<N>(&model.description)?)?;
    report::print_estimates(&model, estimates, false)
}
