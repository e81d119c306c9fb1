//! A small version of each experiment in docs/research.md. Each success has a failure beside it.

use crate::support::Folder;

const SOLVED: f64 = 0.93;
const GUESSING: f64 = 0.62;

fn accuracy(problem: &str, options: &str) -> f64 {
    accuracy_of(problem, &format!("{options} --particles 64 --steps 1000"))
}

fn accuracy_of(problem: &str, options: &str) -> f64 {
    let common = "--test-samples 1000 --seed 1 --threads 1";
    let line = format!("parity {problem} {options} {common}");
    let accuracy = Folder::new().number(&line, "test_accuracy");
    println!("{problem} {options}: {accuracy}");
    accuracy
}

#[test]
fn success_follows_samples_times_kappa_squared() {
    let at = |options| accuracy("--dim 100", options);
    assert!(at("--samples 50 --kappa 4") < GUESSING && at("--samples 200 --kappa 2") < GUESSING);
    assert!(at("--samples 800 --kappa 4") > SOLVED && at("--samples 200 --kappa 8") > SOLVED);
}

#[test]
fn anisotropy_helps_only_where_it_meets_the_support_and_survives_a_rotation() {
    let at = |options| accuracy("--dim 60 --samples 250", options);
    assert!(at("--spike 0.7") > SOLVED && at("--spike 0.7 --rotate") > SOLVED);
    assert!(at("--spike 0.7 --spikes 1") < GUESSING);
    assert!(at("--power-law 0.9") > 0.85);
    assert!(at("--power-law 0.9 --support 58,59,60") < GUESSING);
}

#[test]
fn the_weights_gather_on_the_support_however_it_is_turned() {
    let line = "parity --dim 30 --kappa 3 --samples 200 --particles 64 --steps 1000";
    for options in ["--support 3,9,30", "--rotate"] {
        let share = Folder::new().number(&format!("{line} {options}"), "support_share");
        assert!(share > 2.5 * 3.0 / 30.0, "{options}: {share}");
    }
}

#[test]
fn the_network_learns_before_the_usual_kernels_which_then_catch_up() {
    let problem = "--dim 150 --kappa 3.5 --samples 500";
    let few = |options| accuracy_of(problem, options);
    assert!(accuracy(problem, "--eta 1") > SOLVED && few("--method homogeneous") > SOLVED);
    assert!(few("--method ntk") < GUESSING && few("--method polynomial") < 0.75);
    let many = |options| accuracy_of("--dim 20 --kappa 2 --samples 500", options);
    assert!(many("--method ntk") > SOLVED && many("--method polynomial") > SOLVED);
}

#[test]
fn xor_needs_rows_in_step_with_the_dimension() {
    for dim in [16, 32, 64] {
        let problem = format!("--degree 2 --dim {dim} --eta 4");
        assert!(accuracy(&problem, &format!("--samples {}", 12 * dim)) > SOLVED);
        assert!(accuracy(&problem, &format!("--samples {dim}")) < GUESSING);
    }
    let kernel = "--samples 768 --method ntk";
    assert!(accuracy_of("--degree 2 --dim 64", kernel) < 0.85);
}

#[test]
fn annealing_rescues_a_temperature_that_is_too_high() {
    let at = |options| accuracy("--dim 30 --kappa 3 --samples 160", options);
    assert!(at("--temperature 0.3") < GUESSING);
    assert!(at("--temperature 0.3 --anneal 6") > SOLVED);
    assert!(at("--temperature 0") > SOLVED && at("--no-noise") > SOLVED);
}
