//! The library's problems in the command's words: a parameter is an option, and each reading that a
//! question offers is the user's own command line with more options.

use std::ffi::OsString;

use crate::error::{self, Action, Problem, Remedy, Setting, Value};
use crate::output::text::printable;

/// A setting as it is typed at a shell: `--class-by name`.
pub fn option(setting: &Setting) -> String {
    let name = setting.parameter.name().replace('_', "-");
    match &setting.value {
        Value::Unstated => format!("--{name}"),
        Value::Like(placeholder) => format!("--{name} {placeholder}"),
        // Apart from its option, such a value would be taken for another.
        Value::Is(value) if value.starts_with('-') => format!("--{name}={}", word(value)),
        Value::Is(value) => format!("--{name} {}", word(value)),
    }
}

/// Text as one word of a shell.
fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.,/:=+@%".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", printable(text).replace('\'', r"'\''"))
    }
}

/// How the running program was started.
pub struct CommandLine {
    /// What the user types to start it.
    pub program: &'static str,
    /// What followed that.
    pub arguments: Vec<OsString>,
}

impl CommandLine {
    /// An error's sentence, and then a line for each reading that it offers.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        let is_offer = |remedy: &Remedy| remedy.action == Action::Offer;
        let mut text = error::reworded(error, |problem| {
            let mut sentence = problem.clone();
            sentence.remedies.retain(|remedy| !is_offer(remedy));
            sentence.spelled(&option)
        });
        let remedies = error.downcast_ref::<Problem>().into_iter();
        let offers: Vec<(String, &str)> = (remedies.flat_map(|problem| &problem.remedies))
            .filter(|remedy| is_offer(remedy))
            .map(|offer| (self.with(&offer.settings), offer.outcome.as_str()))
            .collect();
        let width = offers.iter().map(|(line, _)| line.chars().count()).max();
        for (line, outcome) in &offers {
            let width = width.unwrap_or(0);
            text += &format!("\n  {line:width$}   # {}", printable(outcome));
        }
        text
    }

    fn with(&self, settings: &[Setting]) -> String {
        let typed = self.arguments.iter();
        let mut words: Vec<String> = typed.map(|text| word(&text.to_string_lossy())).collect();
        // Whatever follows `--` is no option.
        let end = words.iter().position(|word| word == "--");
        let end = end.unwrap_or(words.len());
        words.splice(end..end, settings.iter().map(option));
        format!("{} {}", self.program, words.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Context;

    use super::*;
    use crate::error::Parameter::{ClassBy, Hop, Ignore, Table, Window};

    fn explained(error: impl Into<anyhow::Error>, arguments: &[&str]) -> String {
        let line = CommandLine {
            program: "mfld",
            arguments: arguments.iter().map(OsString::from).collect(),
        };
        line.explain(&error.into())
    }

    #[test]
    fn each_reading_is_the_users_own_line_with_more_options() {
        let question = Problem::new("it is unclear")
            .offer(ClassBy.is("name"), "6 classes")
            .offer(Ignore.is("-x; y"), "3\nclasses")
            .and(Table);
        assert_eq!(
            explained(question, &["train", "--", "Ann's data"]),
            r"it is unclear
  mfld train --class-by name -- 'Ann'\''s data'            # 6 classes
  mfld train --ignore='-x; y' --table -- 'Ann'\''s data'   # 3\nclasses"
        );
    }

    #[test]
    fn a_problem_is_spelled_wherever_it_lies_among_the_causes() {
        let problem = Problem::about(Window.is(0), "is too short")
            .give(Window.like("ROWS"))
            .leave_out(Window)
            .and(Hop);
        let sentence =
            "--window 0 is too short; give --window ROWS, or leave out --window and --hop";
        let cause = Err::<(), _>(problem.clone()).context("a.csv").unwrap_err();
        assert_eq!(explained(cause, &[]), format!("a.csv: {sentence}"));
        let context = anyhow::anyhow!("no rows").context(problem);
        assert_eq!(explained(context, &[]), format!("{sentence}: no rows"));
    }
}
