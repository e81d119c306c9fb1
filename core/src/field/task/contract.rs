//! What a task supplies to the one learner, and what the learner lends it.
//!
//! A task keeps only its own `State`. The stored examples, the novelty model and the way from a sensor to
//! an example are [`Common`] to all. Dispatch is static, so an image links only its own task.

use core::fmt::Debug;

use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::frontend::Frontend;
use crate::field::novelty::Novelty;
use crate::field::plan::Plan;
use crate::field::store::Store;
use crate::kernels::Number;
use crate::model::{Answer, Header, Model, Parser, Writer};
use crate::pipeline::{Estimate, Output};

/// A [`Task`], as a value that a board can send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum TaskKind {
    /// A classifier.
    Classes,
    /// A gauge.
    Values,
    /// A detector.
    Normal,
}

/// What every task has.
pub struct Common<'a, N: Number, T> {
    pub(in crate::field) plan: Plan<T>,
    pub(in crate::field) store: Store<'a, N>,
    pub(in crate::field) novelty: Novelty<'a, N>,
    pub(in crate::field) frontend: Frontend<'a, T>,
}

/// The bytes that a task takes beside its network and what is [`Common`].
#[derive(Clone, Copy, Debug)]
pub struct Extra {
    /// For each class or output.
    pub per_class: usize,
    /// For each of those, with each stored example.
    pub per_value: usize,
    /// For each of those, with each particle and with each row of a batch.
    pub per_head: usize,
    /// For each number in the terms of a line.
    pub per_term: usize,
    /// For each two rows of a batch.
    pub per_pair: usize,
    pub fixed: usize,
}

impl Extra {
    pub const NONE: Self = Self {
        per_class: 0,
        per_value: 0,
        per_head: 0,
        per_term: 0,
        per_pair: 0,
        fixed: 0,
    };
}

/// What a [`Learner`](crate::field::Learner) learns: [`Classes`](crate::field::Classes),
/// [`Values`](crate::field::Values) or what is [`Normal`](crate::field::Normal).
///
/// Code that is generic over it serves every task. Only this crate can add one.
pub trait Task: Copy + Debug + Eq + 'static {
    /// Which it is.
    const KIND: TaskKind;
    /// What an example is taught with: a class's name, the true values, or nothing.
    type Label<'l>: Copy;
    /// What it says of an example.
    type Answer<'s, N: Number>;

    /// An answer in the form that all tasks share: a class with its strangeness, and a gauge's estimate
    /// of one `output`.
    fn summary<N: Number>(
        answer: &Self::Answer<'_, N>,
        output: usize,
    ) -> (Answer, Option<Estimate>);

    /// Whether its classes have names, which the store keeps.
    #[doc(hidden)]
    const HAS_NAMES: bool;
    /// What [`state`](Self::state) takes of the learner's memory.
    #[doc(hidden)]
    const MEMORY: Extra;
    /// What [`write`](Self::write) adds to a file.
    #[doc(hidden)]
    const FILE: Extra;
    #[doc(hidden)]
    type State<'a, N: Number>;

    /// Knows nothing, and takes the front of zeroed `memory`.
    #[doc(hidden)]
    fn state<'a, N: Number>(plan: &Plan<Self>, memory: &mut &'a mut [u32]) -> Self::State<'a, N>;

    /// Forgets everything. The `common` parts have done so.
    #[doc(hidden)]
    fn clear<N: Number>(
        state: &mut Self::State<'_, N>,
        common: &mut Common<'_, N, Self>,
    ) -> Result<(), Error>;

    /// The label that a PC sent as `bytes`. It may lie in `room`.
    #[doc(hidden)]
    fn read_label<'l>(
        bytes: &'l [u8],
        room: &'l mut [f32; Output::MAX],
    ) -> Result<Self::Label<'l>, Error>;

    /// The inverse of [`read_label`](Self::read_label), for a label that a learner of this `plan` can take.
    #[doc(hidden)]
    fn write_label<'l>(plan: &Plan<Self>, label: Self::Label<'l>) -> Result<&'l [u8], Error>;

    /// Takes an example that has been checked, and gives its class.
    #[doc(hidden)]
    fn teach<N: Number>(
        state: &mut Self::State<'_, N>,
        common: &mut Common<'_, N, Self>,
        label: Self::Label<'_>,
        example: &[N],
    ) -> Result<u8, FieldError>;

    /// Drops what was taught under `name`, or all of it if labels have no names.
    #[doc(hidden)]
    fn forget<N: Number>(
        state: &mut Self::State<'_, N>,
        common: &mut Common<'_, N, Self>,
        name: &str,
    ) -> Result<(), FieldError>;

    /// The most calls of [`work`](Self::work) that remain.
    #[doc(hidden)]
    fn work_left<N: Number>(state: &Self::State<'_, N>, common: &Common<'_, N, Self>) -> u32;

    /// Does one bounded piece. It is called only while some are left.
    #[doc(hidden)]
    fn work<N: Number>(
        state: &mut Self::State<'_, N>,
        common: &mut Common<'_, N, Self>,
    ) -> Result<(), FieldError>;

    /// A model of its own stages, and scratch for it. The learner adds the common ones.
    #[doc(hidden)]
    fn model<'s, N: Number>(
        state: &'s mut Self::State<'_, N>,
        common: &Common<'_, N, Self>,
    ) -> Result<(Model<'s, N>, &'s mut [N]), Error>;

    /// Asks that model.
    #[doc(hidden)]
    fn answer<'s, N: Number>(
        model: &Model<'s, N>,
        example: &[N],
        scratch: &'s mut [N],
    ) -> Result<Self::Answer<'s, N>, Error>;

    /// Two classes that it cannot tell apart.
    #[doc(hidden)]
    fn confusion<N: Number>(
        _: &mut Self::State<'_, N>,
        _: &Common<'_, N, Self>,
    ) -> Result<Option<[u8; 2]>, Error> {
        Ok(None)
    }

    /// Writes the header and its own sections.
    #[doc(hidden)]
    fn write<N: Number>(
        state: &Self::State<'_, N>,
        common: &Common<'_, N, Self>,
        writer: &mut Writer<'_>,
    );

    /// Tells the `parser` of whatever would refuse [`take_over`](Self::take_over).
    #[doc(hidden)]
    fn check<N: Number>(
        state: &Self::State<'_, N>,
        common: &Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    );

    /// Loads its own sections, the examples and the novelty model. The store has only the file's names.
    #[doc(hidden)]
    fn take_over<N: Number>(
        state: &mut Self::State<'_, N>,
        common: &mut Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    );
}
