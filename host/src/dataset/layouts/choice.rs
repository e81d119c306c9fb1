//! Decides between the candidates for where the classes lie, or says which of them the user must choose from.
//!
//! Only structure counts: which recordings a candidate puts together, and whether files are long or mark
//! examples of their own. A candidate is struck out when the structure rules it out, and what is left
//! is the answer if it is one, and a question otherwise.

use std::collections::{BTreeSet, HashSet};

use super::candidates::{Candidate, Source};
use super::found::Found;
use super::names::{self, Kind};
use crate::dataset::classes::{self, key};
use crate::dataset::recordings::cut::{marks_examples, median};
use crate::read::limits::MAX_CLASSES;

/// So many numbered files of each name are takes.
const MANY_TAKES: usize = 5;
/// A shorter file cannot be cut into enough examples to be a class alone.
const FEWEST_ROWS: usize = 128;

/// What is known beside the paths.
pub struct Context<'a> {
    pub found: &'a [Found],
    /// A model's classes.
    pub known: &'a [String],
    /// Whether the recordings may add classes to a model, and so may all be of one.
    pub may_grow: bool,
    pub window: Option<usize>,
    /// Whether a part for testing has files and folders of just the same names.
    pub is_mirrored: bool,
}

impl Context<'_> {
    /// The candidates that the structure leaves standing.
    pub fn standing(&self, mut all: Vec<Candidate>) -> Vec<Candidate> {
        let known = |candidate: &Candidate| self.known_classes(candidate).count();
        let (fields, whole): (Vec<_>, Vec<_>) = all
            .iter()
            .cloned()
            .partition(|own| own.source == Source::Field);
        let (mut fields, whole) = (best(fields, known), best(whole, known));
        if let Some(first) = whole.first() {
            if known(first) == self.found.len() || !self.may_grow {
                return vec![first.clone()];
            }
            all = whole;
        } else if let Some(first) = fields.first() {
            // One known word could be chance, as `pour` is in `hard_pour`.
            let is_sure = self.known_classes(first).collect::<HashSet<_>>().len() > 1;
            fields = self.distinct(fields);
            if !is_sure {
                fields.extend(
                    all.into_iter()
                        .filter(|own| own.source != Source::Field)
                        .take(1),
                );
            }
            return fields;
        }
        let fewest = if self.may_grow { 1 } else { 2 };
        all.retain(|own| (fewest..=MAX_CLASSES).contains(&own.members().len()));
        let all = self.distinct(all);
        let stands = |own: &&Candidate| match own.source {
            Source::Folder => true,
            _ if self.found[0].path.len() > 1 => self.stands_within_folders(own, &all),
            _ => self.stands_alone(own, &all),
        };
        let mut standing: Vec<Candidate> = all.iter().filter(stands).cloned().collect();
        // One folder around everything is a class only if nothing in it tells classes apart.
        if standing.len() > 1 {
            standing.retain(|own| own.source != Source::Folder || own.members().len() > 1);
        }
        standing
    }

    fn known_classes<'a>(
        &self,
        candidate: &'a Candidate,
    ) -> impl Iterator<Item = String> + use<'a> {
        let indices = classes::indices(self.known);
        candidate
            .classes()
            .map(key)
            .filter(move |class| indices.contains_key(class))
    }

    /// The first of those that put the same recordings together. A name that joins a model matters too.
    fn distinct(&self, mut all: Vec<Candidate>) -> Vec<Candidate> {
        let mut seen = HashSet::new();
        let names_matter = self.may_grow && !self.known.is_empty() && self.found[0].path.len() == 1;
        all.retain(|own| {
            let is_new = seen.insert(own.members());
            is_new
                || (names_matter
                    && own.source == Source::Words
                    && own
                        .classes()
                        .zip(self.found)
                        .any(|(class, found)| class != found.name()))
        });
        all
    }

    /// Beside the top folders, something in them could be the classes if it recurs.
    fn stands_within_folders(&self, own: &Candidate, all: &[Candidate]) -> bool {
        // Numbered people would be split between training and testing, and classes are on both sides.
        let is_number = |found: &Found| classes::numeric(&found.path[0]).is_some();
        if self.is_mirrored && self.found.iter().all(is_number) {
            return false;
        }
        let members = own.members();
        let recurring = members.iter().filter(|files| files.len() > 1).count();
        let recurs = recurring > 1 && 2 * members.len() <= self.found.len() + recurring;
        let bare: BTreeSet<String> = own
            .classes()
            .map(|class| key(&names::words(class)))
            .collect();
        let tops = self.found.iter().map(|found| found.path[0].as_str());
        let top_words: BTreeSet<String> = tops.clone().map(|top| key(&names::words(top))).collect();
        let has_one_top = tops.collect::<HashSet<_>>().len() == 1;
        if bare.len() > 1 {
            let has_numbers = bare.len() < members.len();
            let is_outdone = own.source == Source::Name
                && has_numbers
                && all.iter().any(|other| other.source == Source::Words);
            return match has_one_top {
                true => self.stands_alone(own, all),
                false => !is_outdone && (recurs || (!has_numbers && self.mark_examples())),
            };
        }
        // Numbers count takes, unless there are two of them or the folders too differ only in number.
        let are_counted = !has_one_top && top_words.len() == 1 && !top_words.contains("");
        recurs && (are_counted || (own.source == Source::Field && self.varying_numbers() > 1))
    }

    fn stands_alone(&self, own: &Candidate, all: &[Candidate]) -> bool {
        let words = all.iter().find(|other| other.source == Source::Words);
        let is_numeric = own.classes().all(|class| classes::numeric(class).is_some());
        let recurs = own.members().len() < self.found.len();
        match own.source {
            Source::Folder => true,
            Source::Name => {
                words.is_none_or(|words| self.joins_a_series(words) || !self.are_takes(words))
            }
            Source::Words if self.joins_a_series(own) => false,
            Source::Words => {
                !(self.is_mirrored
                    && self.mark_examples()
                    && own.members().iter().filter(|files| files.len() > 1).count() == 1)
            }
            Source::Stem => recurs && self.varying_numbers() > 1,
            Source::Field if is_numeric => {
                let leads = own
                    .classes()
                    .zip(self.found)
                    .all(|(class, found)| found.name().starts_with(class));
                recurs && (leads || self.varying_numbers() > 1)
            }
            // One shared word is chance, as in swipe_left and swipe_right beside idle.
            Source::Field => {
                let fields = all.iter().filter(|other| other.source == Source::Field);
                self.shared(own) > 0 && fields.map(|other| self.shared(other)).sum::<usize>() > 1
            }
        }
    }

    /// Whether a model has a class of the same `words` and a number, as `gear1` is to `gear2`.
    fn joins_a_series(&self, words: &Candidate) -> bool {
        let numbered = self
            .known
            .iter()
            .filter(|class| names::words(class) != **class);
        let series: HashSet<String> = numbered.map(|class| key(&names::words(class))).collect();
        words.classes().any(|class| series.contains(&key(class)))
    }

    /// Whether the files of each of these `words` are plainly its takes, and no classes of their own.
    fn are_takes(&self, words: &Candidate) -> bool {
        let are_many = words
            .members()
            .iter()
            .all(|files| files.len() >= MANY_TAKES);
        // D01 is a code.
        let are_words = words.classes().all(|class| class.chars().count() > 1);
        let tagged = self
            .found
            .iter()
            .filter(|found| names::has_tag(found.name()));
        2 * tagged.count() > self.found.len()
            || !self.could_be_classes()
            || (are_many && are_words && !self.mark_examples())
    }

    /// Whether a file holds enough to be a class alone.
    fn could_be_classes(&self) -> bool {
        let cells = self.found.iter().map(|found| {
            let recording = &found.recording;
            // A line that is so wide may be a whole signal.
            recording.rows() * (recording.series.len() / 32 * 32).max(1)
        });
        self.mark_examples() || median(cells) >= self.window.map_or(FEWEST_ROWS, |rows| 2 * rows)
    }

    pub fn mark_examples(&self) -> bool {
        let marking = self
            .found
            .iter()
            .filter(|found| marks_examples(&found.recording));
        2 * marking.count() > self.found.len()
    }

    /// How many of a candidate's classes join files whose words differ.
    fn shared(&self, candidate: &Candidate) -> usize {
        let words = |&file: &usize| key(&names::word_fields(self.found[file].name()));
        let is_shared =
            |files: &&Vec<usize>| files.iter().any(|file| words(file) != words(&files[0]));
        let is_word = candidate
            .classes()
            .any(|class| classes::numeric(class).is_none());
        let members = candidate.members();
        members
            .iter()
            .filter(|files| is_word && members.len() > 1 && is_shared(files))
            .count()
    }

    /// How many of the numbers in a name differ from file to file.
    fn varying_numbers(&self) -> usize {
        let numbers = |found: &Found| -> Vec<String> {
            let (name, fields) = (found.name(), names::fields(found.name()));
            let own = fields
                .into_iter()
                .filter(|field| field.kind == Kind::Number && names::before_tag(name).is_none());
            own.map(|field| name[field.place].to_owned()).collect()
        };
        let all: Vec<Vec<String>> = self.found.iter().map(numbers).collect();
        // From the end, since the last number counts takes both in idle_07 and in speed_1_07.
        let varies = |&place: &usize| {
            let own = all
                .iter()
                .filter_map(|numbers| numbers.iter().nth_back(place));
            own.collect::<HashSet<_>>().len() > 1
        };
        (0..all.iter().map(Vec::len).max().unwrap_or(0))
            .filter(varies)
            .count()
    }
}

/// Those with the highest `score`, unless that is 0.
fn best(mut all: Vec<Candidate>, score: impl Fn(&Candidate) -> usize) -> Vec<Candidate> {
    let most = all.iter().map(&score).max().filter(|&most| most > 0);
    all.retain(|own| Some(score(own)) == most);
    all
}
