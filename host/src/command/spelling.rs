//! The library's problems in the words of the command that is running.
//!
//! A parameter is an option, and each reading that a question offers is the user's own command line
//! with more options. The library does not know which subcommand called it, so its remedies are checked
//! against that subcommand's parser: what the user could not type, or has typed already, is not advised.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser};

use crate::error::{self, Action, Problem, Remedy, Setting, Value};
use crate::output::text::printable;

/// A setting as it is typed at a shell: `--class-by name`.
pub fn option(setting: &Setting) -> String {
    let name = long_name(setting);
    match &setting.value {
        Value::Unstated => format!("--{name}"),
        Value::Like(placeholder) => format!("--{name} {placeholder}"),
        // Apart from its option, such a value would be taken for another.
        Value::Is(value) if value.starts_with('-') => format!("--{name}={}", word(value)),
        Value::Is(value) => format!("--{name} {}", word(value)),
    }
}

fn long_name(setting: &Setting) -> String {
    setting.parameter.name().replace('_', "-")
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
#[derive(Clone)]
pub struct CommandLine {
    /// What the user types to start it.
    program: &'static str,
    /// What followed that.
    arguments: Vec<OsString>,
    /// The subcommand that they chose, and what it made of them.
    command: Command,
    matches: ArgMatches,
}

impl CommandLine {
    /// The first of the `arguments` is the program's own name.
    pub fn parse<P: Parser>(
        program: &'static str,
        arguments: Vec<OsString>,
    ) -> Result<(P, Self), clap::Error> {
        let mut root = P::command();
        let all = root.try_get_matches_from_mut(&arguments)?;
        let (mut command, mut matches) = (&root, &all);
        while let Some((name, own)) = matches.subcommand() {
            (command, matches) = (command.find_subcommand(name).unwrap_or(command), own);
        }
        let line = Self {
            program,
            arguments: arguments.into_iter().skip(1).collect(),
            command: command.clone(),
            matches: matches.clone(),
        };
        Ok((P::from_arg_matches(&all)?, line))
    }

    /// Stops if the user gave any of these options, which would have no effect, and says `why`.
    pub fn refuse<'a>(&self, options: impl IntoIterator<Item = &'a str>, why: &str) -> Result<()> {
        let is_typed = |name: &&str| self.is_typed(self.find(name).expect("it has this option"));
        let typed = options.into_iter().filter(is_typed);
        let typed: Vec<String> = typed.map(|name| format!("--{name}")).collect();
        ensure!(typed.is_empty(), "{why}; leave out {}", typed.join(" and "));
        Ok(())
    }

    /// A note's sentence.
    pub fn sentence(&self, problem: &Problem) -> String {
        self.fitted(problem).spelled(&option)
    }

    /// An error's sentence, and then a line for each reading that it offers.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        let is_offer = |remedy: &Remedy| remedy.action == Action::Offer;
        let mut text = error::reworded(error, |problem| {
            let mut sentence = problem.clone();
            sentence.remedies.retain(|remedy| !is_offer(remedy));
            self.sentence(&sentence)
        });
        let problem = error.downcast_ref().map(|problem| self.fitted(problem));
        let offers: Vec<(String, &str)> = (problem.iter().flat_map(|problem| &problem.remedies))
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

    /// `problem` with only the remedies that this command line can follow.
    fn fitted(&self, problem: &Problem) -> Problem {
        let mut problem = problem.clone();
        problem.remedies.retain_mut(|remedy| {
            let settings = &mut remedy.settings;
            match remedy.action {
                Action::Give | Action::Offer => {
                    settings.iter().all(|setting| self.can_take(setting))
                        && !settings.iter().all(|setting| self.has(setting))
                }
                Action::LeaveOut => {
                    settings.retain(|own| self.arg(own).is_some_and(|arg| self.is_typed(arg)));
                    !settings.is_empty()
                }
                // Its words may lead to another command.
                Action::Advise(_) => true,
            }
        });
        problem
    }

    fn find(&self, name: &str) -> Option<&Arg> {
        (self.command.get_arguments()).find(|arg| arg.get_long() == Some(name))
    }

    fn arg(&self, setting: &Setting) -> Option<&Arg> {
        self.find(&long_name(setting))
    }

    fn is_typed(&self, arg: &Arg) -> bool {
        self.matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    }

    /// Whether the subcommand has the option, and nothing that was typed conflicts with it.
    fn can_take(&self, setting: &Setting) -> bool {
        let bars = |one, other| self.command.get_arg_conflicts_with(one).contains(&other);
        let mut typed = (self.command.get_arguments()).filter(|arg| self.is_typed(arg));
        (self.arg(setting)).is_some_and(|new| !typed.any(|old| bars(old, new) || bars(new, old)))
    }

    /// Whether just this setting was typed.
    fn has(&self, setting: &Setting) -> bool {
        let Some(arg) = self.arg(setting).filter(|arg| self.is_typed(arg)) else {
            return false;
        };
        let values = self.matches.get_raw(arg.get_id().as_str());
        match &setting.value {
            Value::Is(value) => values.into_iter().flatten().any(|own| own == &**value),
            _ => !arg.get_action().takes_values(),
        }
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
    use crate::error::Parameter::{ClassBy, Events, Hop, Ignore, Table, Window};

    #[derive(Parser)]
    #[command(args_override_self = true)]
    enum Program {
        Train {
            data: Option<String>,
            #[arg(long)]
            class_by: Option<String>,
            #[arg(long)]
            ignore: Vec<String>,
            #[arg(long, default_value = "1")]
            hop: usize,
            #[arg(long)]
            window: Option<usize>,
            #[arg(long, conflicts_with = "window")]
            table: bool,
        },
    }

    fn line(arguments: &[&str]) -> CommandLine {
        let all = ["mfld", "train"].iter().chain(arguments);
        let parsed = CommandLine::parse::<Program>("mfld", all.map(OsString::from).collect());
        parsed.unwrap().1
    }

    #[test]
    fn each_reading_is_the_users_own_line_with_more_options() {
        let question = Problem::new("it is unclear")
            .offer(ClassBy.is("name"), "6 classes")
            .offer(Ignore.is("-x; y"), "3\nclasses")
            .and(Table);
        assert_eq!(
            line(&["--", "Ann's data"]).explain(&question.into()),
            r"it is unclear
  mfld train --class-by name -- 'Ann'\''s data'            # 6 classes
  mfld train --ignore='-x; y' --table -- 'Ann'\''s data'   # 3\nclasses"
        );
    }

    #[test]
    fn a_problem_is_spelled_wherever_it_lies_among_the_causes() {
        let line = line(&["--window=0", "--hop=1"]);
        let problem = Problem::about(Window.is(0), "is too short")
            .give(Window.like("ROWS"))
            .leave_out(Window)
            .and(Hop);
        let sentence =
            "--window 0 is too short; give --window ROWS, or leave out --window and --hop";
        let cause = Err::<(), _>(problem.clone()).context("a.csv").unwrap_err();
        assert_eq!(line.explain(&cause), format!("a.csv: {sentence}"));
        let context = anyhow::anyhow!("no rows").context(problem);
        assert_eq!(line.explain(&context), format!("{sentence}: no rows"));
    }

    #[test]
    fn only_what_the_line_can_follow_is_advised() {
        let problem = Problem::new("no")
            .give(Events)
            .give(Table)
            .give(Window.is(9))
            .leave_out(Hop)
            .and(Table);
        for (typed, advice) in [
            ("data", "no; give --table, or give --window 9"),
            ("--window=8", "no; give --window 9"),
            ("--window=9", "no"),
            ("--table", "no; leave out --table"),
        ] {
            assert_eq!(line(&[typed]).sentence(&problem), advice);
        }
        let question = Problem::new("no").offer(Events, "").offer(Table, "");
        assert_eq!(line(&["--table"]).explain(&question.into()), "no");
    }

    #[test]
    fn an_option_is_refused_only_if_it_was_typed() {
        let refused = |typed| line(typed).refuse(["hop", "table"], "no");
        assert!(refused(&["--window=1"]).is_ok());
        let error = refused(&["--hop=1"]).unwrap_err();
        assert_eq!(error.to_string(), "no; leave out --hop");
    }
}
