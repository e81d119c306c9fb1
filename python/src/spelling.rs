//! The host library's problems in Python's words: a parameter is an estimator's keyword.

use host::error::{Parameter, Problem, Setting, Value};

/// A problem's sentence, without the remedies that only the command has.
pub fn sentence(problem: &Problem) -> String {
    let mut problem = problem.clone();
    problem.remedies.retain_mut(|remedy| {
        let had_none = remedy.settings.is_empty();
        remedy.settings.retain(|setting| keyword(setting).is_some());
        had_none || !remedy.settings.is_empty()
    });
    problem.spelled(&|setting| keyword(setting).unwrap_or_else(|| setting.to_string()))
}

/// A setting as it is written in a call, if the package has it.
fn keyword(setting: &Setting) -> Option<String> {
    use Parameter::*;
    let name = match setting.parameter {
        Force => return Some("force=True".into()),
        NoCalibration => return Some("calibrate=False".into()),
        NoExamples => return Some("store_examples=False".into()),
        Transform => "input_transform".into(),
        Centres => "centers".into(),
        Group => "groups".into(),
        ClassWeight | Effort | Features | Flash | Format | Hop | Number | Particles | Ram => {
            setting.parameter.name()
        }
        _ => return None,
    };
    Some(match &setting.value {
        Value::Is(value) if value.parse::<f64>().is_ok() => format!("{name}={value}"),
        Value::Is(value) => format!("{name}={value:?}"),
        Value::Like(_) | Value::Unstated => name,
    })
}
