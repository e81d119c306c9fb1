use std::fmt::Write;
use std::fs;
use std::process::Command;

use firmware::launcher::{Image, Machine};
use firmware::protocol::{ANSWERS, START_MODEL, TEST_ROWS};
use mfld::field::{Learner, Plan, Task, Window};
use mfld::model::Reader;
use mfld::{Neuron, Number};

use crate::cases::{CASES, Case};
use crate::{cargo, run, target};

fn values(case: &Case) -> Vec<f64> {
    let text = fs::read_to_string(case.path("rows")).unwrap();
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

#[test]
fn a_board_answers_as_the_command_does() {
    let image = Image::build(end_to_end::board("mps2-an386"), "answer", &[]).unwrap();
    for case in CASES.iter() {
        let (mut machine, values) = (Machine::new(&image).unwrap(), values(case));
        machine
            .write(START_MODEL, &fs::read(case.path("mfld")).unwrap())
            .unwrap();
        machine
            .write(
                TEST_ROWS,
                &values
                    .iter()
                    .flat_map(|value| value.to_le_bytes())
                    .collect::<Vec<u8>>(),
            )
            .unwrap();
        machine
            .ask::<()>(&(values.len() / case.model.description.row().0.len()))
            .unwrap();
        let answers = machine.read(ANSWERS).unwrap();
        let words: Vec<String> = answers
            .as_chunks()
            .0
            .iter()
            .map(|&word| f32::from_le_bytes(word).to_string())
            .collect();
        case.check_answers(
            words
                .chunks(2 + case.model.classes().len())
                .map(|words| words.join(" ")),
        );
    }
}

/// A learner lacks the paper's neuron, and its names are short and not empty.
fn learnable() -> impl Iterator<Item = &'static Case> {
    let suits = |case: &&Case| case.model.shape().neuron == Neuron::Weighted;
    CASES
        .iter()
        .filter(suits)
        .filter(|case| !case.name.starts_with("hostile"))
}

fn learner_answers<N: Number>(case: &Case) -> String {
    let (shape, description) = (case.model.shape(), &case.model.description);
    let window = description
        .windowing
        .as_ref()
        .map(|windowing| windowing.shape);
    let plan = window
        .map_or(Plan::for_rows(shape.inputs), Plan::for_windows)
        .with_centers(32)
        .with_particles(shape.particles)
        .with_classes(10);
    match case.model.has_network() {
        true => answers_of::<N, _>(plan, case),
        false => answers_of::<N, _>(plan.detecting(), case),
    }
}

fn answers_of<N: Number, T: Task>(plan: Plan<T>, case: &Case) -> String {
    let (description, window) = (&case.model.description, plan.window);
    let mut memory = vec![0; plan.words::<N>()];
    let mut learner = Learner::<N, T>::new(plan, &mut memory).unwrap();
    learner
        .load(&mut Reader::open(&mut &fs::read(case.path("mfld")).unwrap()[..]).unwrap())
        .unwrap();
    let mut window =
        window.map(|shape| Window::new(shape, vec![0; shape.words::<N>()].leak()).unwrap());
    let (mut readings, mut printed) =
        (vec![N::default(); description.row().0.len()], String::new());
    for row in values(case).chunks(readings.len()) {
        learner.units().apply(row, &mut readings).unwrap();
        if let Some(example) = window.as_mut().map_or(Some(&readings[..]), |window| {
            window.push(&readings).unwrap()
        }) {
            let (answer, _) = T::summary(&learner.answer(example).unwrap(), 0);
            writeln!(
                printed,
                "{} {} {}",
                answer.best, answer.strangeness, answer.probability
            )
            .unwrap();
        }
    }
    printed
}

#[test]
fn a_learner_answers_as_the_command_does() {
    for case in learnable() {
        case.check_answers(
            host::with_number!(case.model.number, N => learner_answers::<N>(case)).lines(),
        );
    }
}

#[test]
fn the_c_library_answers_as_the_command_does() {
    run(&mut cargo("build --package mfld-capi"));
    for (number, kind) in [("f32", "float"), ("i16", "int16_t")] {
        let program = crate::cases::folder().join(format!("library_{number}"));
        run(Command::new("cc")
            .args(["-I../capi/include", "tests/answers/library.c"])
            .args([
                format!("-Dnumber={kind}"),
                format!("-DTYPED(call)=call##_{number}"),
            ])
            .arg(target().join("debug/libmfld_capi.a"))
            .args(["-Wl,--gc-sections", "-lm", "-lpthread", "-ldl", "-o"])
            .arg(&program));
        for case in learnable().filter(|case| case.model.number.name() == number) {
            let (shape, windowing) = (
                case.model.shape(),
                case.model.description.windowing.as_ref(),
            );
            let sizes = [
                shape.inputs,
                shape.particles,
                windowing.map_or(0, |windowing| windowing.channels.len()),
                windowing.map_or(0, |windowing| windowing.shape.code() as usize),
                // The statistics take the rows of any model.
                windowing
                    .filter(|windowing| windowing.shape.code() > 1)
                    .map_or(0, |windowing| windowing.shape.rows),
            ];
            let printed = run(Command::new(&program)
                .arg(case.path("mfld"))
                .args(sizes.map(|size| size.to_string()))
                .stdin(case.rows()));
            case.check_answers(case.check_events(&printed));
        }
    }
}
