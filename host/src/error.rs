//! What is wrong, and what the caller could do about it, as data.
//!
//! The library does not know what its caller calls a parameter: the command has `--class-by name`
//! where Python would have `class_by="name"`. So a [`Problem`] holds its parameters as values, and
//! each caller spells them with a function of its own. A problem either stops the work, inside an
//! [`anyhow::Error`], or is told as a [note](Problem::note) while the work goes on.
//!
//! ```
//! use host::error::{self, Parameter, Problem, Setting};
//!
//! fn train(classes: usize) -> anyhow::Result<()> {
//!     anyhow::ensure!(
//!         classes > 1,
//!         Problem::new("the table has only one class")
//!             .advise("add a second")
//!             .give(Parameter::Task.is("anomaly"))
//!             .outcome("to learn what is normal")
//!     );
//!     Ok(())
//! }
//!
//! let error = train(1).unwrap_err();
//! let problem: &Problem = error.downcast_ref().unwrap();
//! assert_eq!(problem.remedies[1].settings, [Parameter::Task.is("anomaly")]);
//!
//! let shout = |setting: &Setting| setting.to_string().to_uppercase();
//! assert_eq!(
//!     error::spelled(&error, &shout),
//!     "the table has only one class; add a second, or give TASK=ANOMALY to learn what is normal"
//! );
//! ```

use std::fmt;
use std::sync::OnceLock;

macro_rules! parameters {
    ($($name:ident,)*) => {
        /// Something that a caller chooses. `mfld help` describes each, as the option of its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Parameter {
            $($name,)*
        }

        impl Parameter {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

parameters! {
    // Reading data.
    Axes, Class, ClassBy, Decimal, Delimiter, Encoding, Events, Group, Header, Ignore, KeepIds,
    Label, Missing, Pattern, Rate, Table, Task, Use, Window,
    // Training.
    Batch, Centres, ClassWeight, Effort, Features, Flash, Hop, Neuron, NoCalibration, NoExamples, Online,
    Number, Particles, Ram, Resume, Sampling, Smoothing, Transform,
    // Boards.
    Baud, Board, Channels, Classes, Examples, Inputs, Model, SignalBytes,
    // Files and exports.
    Force, Format, Out,
}

impl Parameter {
    /// Its name in snake case, such as `class_by`.
    pub fn name(self) -> String {
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            if letter.is_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }

    /// The parameter with this value.
    pub fn is(self, value: impl ToString) -> Setting {
        self.with(Value::Is(value.to_string()))
    }

    /// The parameter with a value that the user must choose, such as `ROWS`.
    pub fn like(self, placeholder: &'static str) -> Setting {
        self.with(Value::Like(placeholder))
    }

    fn with(self, value: Value) -> Setting {
        Setting {
            parameter: self,
            value,
        }
    }
}

/// A parameter as a message names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub parameter: Parameter,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// The parameter is a switch, or its value does not matter here.
    Unstated,
    Like(&'static str),
    Is(String),
}

impl From<Parameter> for Setting {
    fn from(parameter: Parameter) -> Self {
        parameter.with(Value::Unstated)
    }
}

/// The library's own spelling: `class_by=name`.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.parameter.name();
        match &self.value {
            Value::Unstated => write!(f, "{name}"),
            Value::Like(placeholder) => write!(f, "{name}={placeholder}"),
            Value::Is(value) => write!(f, "{name}={value}"),
        }
    }
}

/// How a caller writes a setting.
pub type Spelling<'a> = &'a dyn Fn(&Setting) -> String;

/// One way out of a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    pub action: Action,
    pub settings: Vec<Setting>,
    /// What it would give, or when it applies. It may be empty.
    pub outcome: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Repeat the call with the settings.
    Give,
    /// Repeat the call without them.
    LeaveOut,
    /// The same as `Give`, as one answer to a question. Its settings are complete, so the command
    /// shows it as a whole command line.
    Offer,
    /// Do what the words say. Any settings follow them, and may be another call's.
    Advise(String),
}

impl Remedy {
    fn spelled(&self, spell: Spelling<'_>) -> String {
        let (verb, between) = match &self.action {
            Action::Give | Action::Offer => ("give", " "),
            Action::LeaveOut => ("leave out", " and "),
            Action::Advise(words) => (words.as_str(), " "),
        };
        let settings: Vec<String> = self.settings.iter().map(spell).collect();
        let outcome = match self.action {
            Action::Offer => format!("({})", self.outcome),
            _ => self.outcome.clone(),
        };
        let mut parts = vec![verb.to_owned(), settings.join(between), outcome];
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }
}

/// An error or a note. It reads "SUBJECT WHAT; REMEDY, or REMEDY".
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Problem {
    /// The parameter that is at fault, if one is.
    pub subject: Option<Setting>,
    /// What is wrong, in words that name no parameter.
    pub what: String,
    pub remedies: Vec<Remedy>,
}

impl Problem {
    pub fn new(what: impl Into<String>) -> Self {
        Self {
            subject: None,
            what: what.into(),
            remedies: Vec::new(),
        }
    }

    /// A fault of a parameter, which begins the sentence: `about(Window, "must be at least 1")`.
    pub fn about(subject: impl Into<Setting>, what: impl Into<String>) -> Self {
        Self {
            subject: Some(subject.into()),
            ..Self::new(what)
        }
    }

    /// Adds the remedy "give SETTING".
    pub fn give(self, setting: impl Into<Setting>) -> Self {
        self.remedy(Action::Give).and(setting)
    }

    /// Adds the remedy "leave out SETTING".
    pub fn leave_out(self, setting: impl Into<Setting>) -> Self {
        self.remedy(Action::LeaveOut).and(setting)
    }

    /// Adds a remedy in words, such as "record more".
    pub fn advise(self, words: impl Into<String>) -> Self {
        self.remedy(Action::Advise(words.into()))
    }

    /// Adds a remedy whose words lead up to a setting, such as "serve the board with".
    pub fn advise_with(self, words: impl Into<String>, setting: impl Into<Setting>) -> Self {
        self.advise(words).and(setting)
    }

    /// Adds one of the readings that the user must choose between, and what it would give.
    pub fn offer(self, setting: impl Into<Setting>, outcome: impl Into<String>) -> Self {
        self.remedy(Action::Offer).and(setting).outcome(outcome)
    }

    /// Adds a setting to the last remedy.
    pub fn and(mut self, setting: impl Into<Setting>) -> Self {
        self.last_remedy().settings.push(setting.into());
        self
    }

    /// Ends the last remedy with what it would give, or when it applies: "if it is a log".
    pub fn outcome(mut self, words: impl Into<String>) -> Self {
        self.last_remedy().outcome = words.into();
        self
    }

    fn remedy(mut self, action: Action) -> Self {
        self.remedies.push(Remedy {
            action,
            settings: Vec::new(),
            outcome: String::new(),
        });
        self
    }

    fn last_remedy(&mut self) -> &mut Remedy {
        self.remedies.last_mut().expect("a remedy comes first")
    }

    /// The whole sentence, with the caller's names for the parameters.
    pub fn spelled(&self, spell: Spelling<'_>) -> String {
        let subject = self.subject.as_ref().map(|subject| spell(subject) + " ");
        let mut text = subject.unwrap_or_default() + &self.what;
        for (index, remedy) in self.remedies.iter().enumerate() {
            text += if index == 0 { "; " } else { ", or " };
            text += &remedy.spelled(spell);
        }
        text
    }

    /// Tells the user, without stopping: through [`on_note`]'s listener, or else the `log` crate.
    pub fn note(&self) {
        match LISTENER.get() {
            Some(listener) => listener(self),
            None => log::info!("{self}"),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&Setting::to_string))
    }
}

impl std::error::Error for Problem {}

impl From<String> for Problem {
    fn from(what: String) -> Self {
        Self::new(what)
    }
}

type Listener = dyn Fn(&Problem) + Send + Sync;

static LISTENER: OnceLock<Box<Listener>> = OnceLock::new();

/// Sends notes to `listener`. As with a logger, a process has one, and the first stays.
pub fn on_note(listener: impl Fn(&Problem) + Send + Sync + 'static) {
    _ = LISTENER.set(Box::new(listener));
}

/// Any error and its causes on one line, with the caller's names for the parameters.
pub fn spelled(error: &anyhow::Error, spell: Spelling<'_>) -> String {
    reworded(error, |problem| problem.spelled(spell))
}

/// The same, for a caller that words the error's [`Problem`] by itself.
pub fn reworded(error: &anyhow::Error, word: impl Fn(&Problem) -> String) -> String {
    // A problem that was added as context is found only from the top of the chain.
    let problem = error.downcast_ref::<Problem>();
    let links = error.chain().map(ToString::to_string).map(|link| {
        problem
            .filter(|problem| problem.to_string() == link)
            .map_or(link, &word)
    });
    links.collect::<Vec<_>>().join(": ")
}
