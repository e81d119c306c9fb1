//! `mfld sweep table`: its search, its fit, and its file.

use host::research::parity::Method;
use host::research::table::{Exponent, Family, Knob, Study, Trial, markdown, smallest};

use crate::support::Folder;

#[test]
fn the_search_finds_every_threshold_from_every_guess() {
    let sizes = [2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
    for (threshold, guess) in
        (0..140).flat_map(|threshold| (0..140).map(move |guess| (threshold, guess)))
    {
        let mut trials = 0;
        let found = smallest((2, 128), guess, |size| {
            trials += 1;
            Ok(size >= threshold)
        });
        assert_eq!(
            found.unwrap(),
            sizes.into_iter().find(|&size| size >= threshold)
        );
        // Four strides cross the twelve sizes, and three halvings the last stride.
        assert!(trials <= 7, "{trials} trials for {threshold} from {guess}");
    }
}

#[test]
fn the_fit_has_the_slope_and_error_of_least_squares() {
    // In powers of two these are (1, 2), (2, 5) and (3, 6), with residuals of −1/3, 2/3 and −1/3.
    let fit = Exponent::fit(&[(2, 4), (4, 32), (8, 64)]).unwrap();
    assert!(
        (fit.value - 2.0).abs() < 1e-12 && (fit.standard_error.powi(2) - 1.0 / 3.0).abs() < 1e-12
    );
    assert!(Exponent::fit(&[(2, 4), (2, 5), (4, 32), (4, 30)]).is_none());
}

#[test]
fn a_study_tunes_apart_from_what_it_measures_and_shows_what_was_not_reached() {
    let accuracy = |trial: &Trial| {
        // Tuning's best step size is not the other seeds' best, and at d = 16 it fails with ample rows.
        let rows = match (trial.knob, trial.seed) {
            (Some(Knob::StepSize(4.0)), _) => trial.dim.pow(2),
            (_, 0) => 2 * trial.dim.pow(2),
            _ if trial.dim < 64 => 1,
            _ => usize::MAX,
        };
        let is_unstable =
            trial.knob == Some(Knob::StepSize(4.0)) && trial.samples > 3 * rows && trial.dim == 16;
        let is_unlucky = (trial.dim, trial.seed) == (32, 2) || is_unstable;
        Ok(f64::from(
            trial.samples >= rows && trial.units >= Some(trial.dim) && !is_unlucky,
        ))
    };
    let mut study = Study {
        dims: vec![4, 8, 16, 32, 64],
        seeds: 3,
        accuracy,
    };
    let series = study.series(
        Method::GradientFlow,
        Family {
            degree: 2,
            spike: 0.0,
        },
    );
    let text = markdown(&[series.unwrap()]);
    let row =
        "| 16, 64, 256, (1024), >2048 | 2.00 ± 0.00† | ≤ 1 | 4, 8, 16, (32), >64 | 1.00 ± 0.00† |";
    assert!(text.contains(row), "{text}");
}

#[test]
fn a_table_resumes_from_a_cut_file_and_leaves_other_files_alone() {
    let folder = Folder::new();
    let line = "sweep table --method ntk --dim 4,5,6 --degree 2 --spike 0 --seeds 2 --out";
    let table = folder.run(&format!("{line} a.csv"));
    let whole = folder.read("a.csv");
    folder.write("cut.csv", &whole[..whole.len() / 2]);
    assert_eq!(folder.run(&format!("{line} cut.csv")), table);
    let lines = |bytes: &[u8]| bytes.split(|&byte| byte == b'\n').count();
    assert_eq!(lines(&folder.read("cut.csv")), lines(&whole));

    let grid = include_bytes!("../data/version-1/sweep.csv");
    folder.write("grid.csv", grid);
    folder.refuses(&format!("{line} grid.csv"), "runs of a grid");
    assert_eq!(folder.read("grid.csv"), grid);
    folder.refuses("sweep table --dim 2,10 --out b.csv", "--degree is 3");
    assert!(!folder.path("b.csv").exists());
}

#[test]
fn the_manuals_table_is_what_its_file_gives() {
    let (folder, runs) = (
        Folder::new(),
        include_bytes!("../../../docs/figures/table-1.csv"),
    );
    folder.write("table-1.csv", runs);
    let table = folder.run("sweep table --out table-1.csv");
    assert!(folder.read("table-1.csv") == runs, "runs were missing");
    assert!(
        include_str!("../../../docs/figures/README.md").contains(&table),
        "{table}"
    );
}
