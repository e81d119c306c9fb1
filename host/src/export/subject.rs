//! What every format needs to know of a model.

use anyhow::Result;
use mfld::field::StreamShape;
use mfld::model::{Line, Unit};
use mfld::strip::LANES;
use mfld::{Model, Number};
use minijinja::value::{Value, ValueKind};
use minijinja::{Environment, UndefinedBehavior, context};

use crate::dataset::Description;

/// Generated lines of numbers are broken before this column.
const LINE_WIDTH: usize = 100;

/// The `templates`, each with its name, as every format renders them.
pub fn environment<'t>(templates: &[(&'t str, &'t str)]) -> Result<Environment<'t>> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("c", |list: Value| items(&list, ["{", "}"]));
    environment.add_filter("rust", |list: Value| items(&list, ["[", "]"]));
    templates
        .iter()
        .try_for_each(|(name, source)| environment.add_template(name, source))?;
    Ok(environment)
}

pub struct Subject<'a, N: Number> {
    pub model: Model<'a, N>,
    pub particles: usize,
    pub description: &'a Description,
}

impl<N: Number> Subject<'_, N> {
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.description.schema.classes.iter().map(String::as_str)
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.description
            .row()
            .0
            .iter()
            .map(|column| column.name.as_str())
    }

    /// Empty if every value of the training file was a reading as it stood.
    pub fn units(&self) -> &[Unit] {
        if self.description.has_units() {
            self.description.row().1
        } else {
            &[]
        }
    }

    /// Empty if they change nothing.
    pub fn priors(&self) -> &[u32] {
        if self.model.priors.iter().any(|&prior| prior != 1) {
            self.model.priors
        } else {
            &[]
        }
    }

    /// Empty if no row is strange.
    pub fn radii(&self) -> &[N::Sum] {
        let radii = self.model.known.radii;
        if radii.iter().any(|&radius| radius.into() > 0.0) {
            radii
        } else {
            &[]
        }
    }

    /// None for a table's model, for a regressor, and for one that does not say how long an example is.
    pub fn stream(&self) -> Option<StreamShape<'_>> {
        let has_timing = self.model.listening.timing.is_some();
        (self.model.stream())
            .filter(|shape| !self.model.is_regressor() && (has_timing || shape.window.rows > 0))
    }

    /// For each of a regressor's outputs: its value at a score of 0, what a count of the score adds, and its margin.
    pub fn outputs(&self) -> Vec<[f32; 3]> {
        let factor = self.model.score_factor();
        let each = self.model.outputs.iter();
        each.map(|output| [output.center, output.spread * factor, output.margin])
            .collect()
    }

    /// One number of the line's terms for each input: 0 for the middle, 1 for the gain, and then each slope.
    pub fn line_terms(&self, place: usize) -> Vec<f32> {
        let terms = self
            .model
            .line
            .terms
            .chunks(Line::terms_len(1, self.model.line.bands.len()));
        terms.map(|own| own[place]).collect()
    }

    /// Empty if no centre has any.
    pub fn doubts(&self) -> &[N::Sum] {
        let doubts = self.model.known.doubts;
        if doubts.iter().any(|&doubt| doubt.into() > 0.0) && !self.radii().is_empty() {
            doubts
        } else {
            &[]
        }
    }

    /// A particle's weights and bias, and what each output weighs its activation by.
    pub fn particle(&self, particle: usize) -> (Vec<N>, Vec<N>) {
        let (weights, heads) = self
            .model
            .network
            .strips()
            .nth(particle / LANES)
            .expect("the model has that particle");
        [weights, heads]
            .map(|rows| rows.iter().map(|row| row[particle % LANES]).collect())
            .into()
    }

    /// The first line of a generated file. It holds nothing that a user wrote.
    pub fn title(&self) -> String {
        let (kind, inputs, classes) = (
            N::KIND.name(),
            self.model.network.inputs,
            self.model.classes(),
        );
        let (particles, release) = (self.particles, env!("CARGO_PKG_VERSION"));
        let (what, answers) = match self.model.is_regressor() {
            true => ("regressor", "outputs"),
            false => ("classifier", "classes"),
        };
        format!(
            "An {kind} {what} of {inputs} inputs, {particles} particles and {classes} {answers}, written by mfld {release}."
        )
    }

    /// Fills the template `model` with what C and Rust share, and with `own`. Users' names reach it
    /// only through `quote`.
    pub fn render(
        &self,
        templates: &[(&str, &str)],
        quote: fn(&str) -> String,
        own: Value,
    ) -> Result<String> {
        Ok(environment(templates)?
            .get_template("model")?
            .render(context! {
                title => self.title(),
                kind => N::KIND.name(),
                columns => self.column_names().count(),
                rows => self.model.window.map(|window| window.rows),
                inputs => self.model.network.inputs,
                particles => self.particles,
                outputs => self.model.network.outputs,
                classes => self.model.classes(),
                class_names => self.class_names().map(quote).collect::<Vec<_>>(),
                column_names => self.column_names().map(quote).collect::<Vec<_>>(),
                ..own
            })?)
    }
}

/// A list of literals, or of such lists, between `brackets`: on one line if it is short.
fn items(list: &Value, brackets @ [open, close]: [&str; 2]) -> String {
    let Some(entries) = list
        .try_iter()
        .ok()
        .filter(|_| list.kind() == ValueKind::Seq)
    else {
        return list.to_string();
    };
    let entries: Vec<String> = entries
        .map(|entry| items(&entry, brackets).replace('\n', "\n    "))
        .collect();
    if entries.iter().map(|entry| entry.len() + 2).sum::<usize>() < LINE_WIDTH / 2 {
        return [open, &entries.join(", "), close].concat();
    }
    let (mut text, mut column) = (open.to_owned(), LINE_WIDTH);
    for entry in entries {
        if column + entry.len() + 2 > LINE_WIDTH {
            (text, column) = (text + "\n   ", 3);
        }
        text.extend([" ", &entry, ","]);
        column += entry.len() + 2;
    }
    text + "\n" + close
}
