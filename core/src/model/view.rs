//! The model: everything between a value and an answer, as borrowed slices that may lie in flash.

use core::ops::Deref;

use super::{Answer, Prediction, Units};
use crate::error::{Error, Quantity};
use crate::kernels::{Forward, Number, Row};
use crate::math::integer::MAX_LIMIT_SUM;
use crate::math::{Arithmetic, LANES, Matrix, SoftFloat, Wide, all, check_readings, first_mut};
use crate::network::{Head, Network, Shape};
use crate::pipeline::{Line, NoveltyModel, Output, Scaler, Value, balance};
use crate::signal::{Cut, Event, Listening, Stream, StreamShape, Vote, Window, WindowShape};

/// A column's [`Scaling`](crate::Scaling), ready to apply.
pub type Column<N> = <N as Arithmetic>::Column;

/// The stages of a [`Model`], in the order that a row takes them.
#[derive(Clone, Copy, Debug)]
pub struct Stages<'a, N: Number> {
    /// From values to readings.
    pub units: Units<'a>,
    /// From a recording's readings to features, unless the model takes plain rows.
    pub window: Option<WindowShape>,
    /// Where in a stream those windows lie.
    pub listening: Listening<'a>,
    /// From features to the network's inputs.
    pub scaler: Scaler<'a, N>,
    /// From inputs to probabilities.
    pub network: Network<'a, N>,
    /// From a regressor's scores to quantities. A classifier has none.
    pub outputs: &'a [Output],
    /// What is added to those, and what shapes their intervals.
    pub line: Line<'a>,
    /// For each class, the count of examples by which its probability is divided, or nothing.
    pub priors: &'a [u32],
    /// Where the rows that it knows lie, and so how strange this one is.
    pub known: NoveltyModel<'a, N>,
}

/// A trained model, as a read-only view of [`Stages`] that have been checked.
///
/// A [`Trainer`](crate::Trainer) or a [`Learner`](crate::field::Learner) lends one,
/// [`load`](Self::load) reads one from a file, and `mfld export --format rust` writes one as a
/// `static`, which predicts straight from flash.
///
/// ```
/// use mfld::{Arena, Samples, Settings, Shape, Trainer};
///
/// const SHAPE: Shape = Shape::new(1, 20, 2);
/// let samples = Samples::<i16>::new(&[510, 498, 890, 902], &[0, 0, 1, 1], 1)?;
/// let mut arena = Arena::<{ SHAPE.arena_words::<i16>() }>::new();
/// let mut trainer = Trainer::new(SHAPE, Settings::for_rows(4).with_steps(50), &mut arena)?;
/// trainer.fit_scaler(&samples)?;
/// while !trainer.is_finished() {
///     trainer.step(&samples)?;
/// }
///
/// let (model, mut scratch) = (trainer.model()?, [0; 5]);
/// assert_eq!(model.scratch_len(), scratch.len());
/// assert_eq!(model.predict(&[880.0], &mut scratch)?.answer().class(), Some(1));
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Model<'a, N: Number> {
    pub(crate) stages: Stages<'a, N>,
    /// If none, the best.
    pub(crate) kernels: Option<&'static dyn Forward<N>>,
}

impl<'a, N: Number> Deref for Model<'a, N> {
    type Target = Stages<'a, N>;

    fn deref(&self) -> &Stages<'a, N> {
        &self.stages
    }
}

impl<'a, N: Number> Model<'a, N> {
    /// What it dereferences to, for a constant.
    pub const fn stages(&self) -> &Stages<'a, N> {
        &self.stages
    }

    /// With no stages but these, which the caller vouches for.
    pub(super) const fn plain(
        scaler: Scaler<'a, N>,
        network: Network<'a, N>,
        kernels: Option<&'static dyn Forward<N>>,
    ) -> Self {
        let stages = Stages {
            units: Units::Listed(&[]),
            window: None,
            listening: Listening::DEFAULT,
            scaler,
            network,
            outputs: &[],
            line: Line::NONE,
            priors: &[],
            known: NoveltyModel::NONE,
        };
        Self { stages, kernels }
    }

    /// A model of one class, which has no scaler and no network.
    pub(crate) fn without_network(inputs: usize) -> Self {
        let scaler = Scaler {
            columns: &[],
            mixing: &[],
        };
        let network = Network {
            rows: &[],
            stride: inputs + 2,
            heads_at: inputs + 1,
            strips: 0,
            inputs,
            outputs: 1,
            head: Head::Softmax,
            offset: N::ZERO,
            gain: N::gain(SoftFloat::ONE),
        };
        Self::plain(scaler, network, None)
    }

    /// The number of classes.
    pub const fn classes(&self) -> usize {
        self.stages
            .network
            .head
            .classes(self.stages.network.outputs)
    }

    /// The numbers of working memory that any call needs.
    pub const fn scratch_len(&self) -> usize {
        let values = match self.stages.window {
            Some(window) if window.channels > self.stages.network.inputs => window.channels,
            _ => self.stages.network.inputs,
        };
        values + self.stages.network.inputs + 1 + self.classes()
    }

    /// The shape of a stream of its recordings' rows, unless it takes plain rows.
    pub const fn stream(&self) -> Option<StreamShape<'a>> {
        let Stages {
            window,
            listening,
            units,
            ..
        } = self.stages;
        // Only a classifier has gestures to wait for.
        let has_states = units.is_cut() || self.is_regressor() || self.stages.network.strips == 0;
        match window {
            Some(window) => Some(listening.shape(window, has_states, self.classes())),
            None => None,
        }
    }

    /// Adds a row of a recording, as the training files had it, to a `stream` of [that shape](Self::stream),
    /// and gives any event that has just ended.
    pub fn listen(
        &self,
        stream: &mut Stream<'_, N>,
        values: &[impl Value],
        mut scratch: &mut [N],
    ) -> Result<Option<Event>, Error> {
        let readings = scratch.split_off_mut(..values.len()).ok_or(Error::Full)?;
        self.units.apply(values, readings)?;
        stream.push(readings, |cut| self.judge(cut, scratch))
    }

    /// Its vote on a window that a stream has cut.
    pub fn judge(&self, cut: Cut<'_, N>, scratch: &mut [N]) -> Result<Vote, Error> {
        let mut model = *self;
        model.suit(&cut);
        let answer = model.classify(cut.features, scratch)?.answer();
        Ok(self.vote(answer, cut.features))
    }

    /// The vote of its `answer` for some `features`. A detector's names the cause of an anomaly.
    pub(crate) fn vote(&self, answer: Answer, features: &[N]) -> Vote {
        let is_alarm = self.known.is_squared && answer.class().is_none();
        let cause = is_alarm.then(|| self.known.farthest(answer.best, features));
        Vote {
            cause: cause.flatten().map(|input| input as u16),
            ..answer.into()
        }
    }

    /// Takes the limit that suits a stream's window. An event of many can afford to lose a few.
    pub(crate) fn suit(&mut self, cut: &Cut<'_, N>) {
        if cut.is_one_of_many {
            self.stages.known = self.stages.known.for_events();
        }
    }

    /// The same model, whose every strangeness is multiplied by `factor`, from 1/16 to 16. Above 1 it says
    /// "none of these" more readily.
    pub fn with_sensitivity(mut self, factor: f32) -> Result<Self, Error> {
        self.stages.known.sensitivity = NoveltyModel::<N>::checked_sensitivity(factor)?;
        Ok(self)
    }

    /// Classifies a row of a table, as the training file had it.
    pub fn predict<'s>(
        &self,
        values: &[impl Value],
        mut scratch: &'s mut [N],
    ) -> Result<Prediction<'s, N>, Error> {
        Error::Differs(Quantity::Window).unless(self.window.is_none())?;
        let readings = scratch
            .split_off_mut(..self.network.inputs)
            .ok_or(Error::Full)?;
        self.units.apply(values, readings)?;
        self.answer(readings, scratch)
    }

    /// Adds a row of a recording, as the training files had it, to `window`. After its last row,
    /// classifies it.
    pub fn push<'s>(
        &self,
        window: &mut Window<'_, N>,
        values: &[impl Value],
        scratch: &'s mut [N],
    ) -> Result<Option<Prediction<'s, N>>, Error> {
        let channels = self
            .window
            .ok_or(Error::Differs(Quantity::Window))?
            .channels;
        let readings = scratch.get_mut(..channels).ok_or(Error::Full)?;
        self.units.apply(values, readings)?;
        let features = window.push(readings)?;
        features
            .map(|features| self.classify(features, scratch))
            .transpose()
    }

    /// Classifies what the scaler takes: a row of readings, or a window's features.
    pub fn classify<'s>(
        &self,
        readings: &[N],
        scratch: &'s mut [N],
    ) -> Result<Prediction<'s, N>, Error> {
        check_readings(readings, self.network.inputs)?;
        self.answer(readings, scratch)
    }

    /// The same for a model of one class. It needs no scratch, and links no network.
    pub fn detect(&self, readings: &[N]) -> Result<Answer, Error> {
        Quantity::Classes.equal(self.classes(), 1)?;
        check_readings(readings, self.network.inputs)?;
        Ok(Answer::of_one_class(self.known.strangeness(0, readings)))
    }

    /// [`classify`](Self::classify) for readings that have been checked.
    fn answer<'s>(&self, readings: &[N], scratch: &'s mut [N]) -> Result<Prediction<'s, N>, Error> {
        let probabilities = self.weigh(readings, scratch)?;
        balance(self.priors, probabilities)?;
        let mut prediction = Prediction::plain(probabilities);
        prediction.strangeness = self.known.strangeness(prediction.class(), readings);
        Ok(prediction)
    }

    /// The network's own probabilities: all of [`answer`](Self::answer) that a trainer's model has.
    #[inline(always)]
    pub(crate) fn weigh<'s>(
        &self,
        readings: &[N],
        scratch: &'s mut [N],
    ) -> Result<&'s mut [N], Error> {
        Error::Differs(Quantity::Task).unless(!self.is_regressor())?;
        let (network, places) = (&self.network, self.score(readings, scratch)?);
        network.head.to_probabilities(places, network.gain);
        Ok(places)
    }

    /// A place for each class, starting with the network's scores.
    #[inline(always)]
    pub(super) fn score<'s>(
        &self,
        readings: &[N],
        mut scratch: &'s mut [N],
    ) -> Result<&'s mut [N], Error> {
        let (network, kernels) = (&self.network, self.kernels.unwrap_or_else(N::best_forward));
        let inputs = scratch
            .split_off_mut(..network.inputs + 1)
            .ok_or(Error::Full)?;
        let places = scratch.split_off_mut(..self.classes()).ok_or(Error::Full)?;
        self.scaler.apply(kernels, readings, inputs);
        let row = Matrix::new(inputs, 1, inputs.len());
        network.score(
            kernels,
            &row,
            &mut [Row::splat(N::ZERO)],
            first_mut(places, network.outputs),
        );
        Ok(places)
    }
}

impl<'a, N: Number> Stages<'a, N> {
    /// Checks the lengths and the units. The caller has checked the numbers.
    const fn into_model(self, has_sound_numbers: bool) -> Result<Model<'a, N>, Error> {
        let Self {
            scaler,
            network,
            known,
            ..
        } = self;
        let (inputs, classes) = (network.inputs, network.head.classes(network.outputs));
        let mut shape = Shape::new(inputs, network.strips.saturating_mul(LANES), classes)
            .growing_to(classes as u16);
        shape.mixing = !scaler.mixing.is_empty();
        if let Err(refusal) = shape.check::<N>() {
            return Err(refusal);
        }
        let values = match self.window {
            Some(window) if window.features() == inputs && window.check::<N>().is_ok() => {
                window.channels
            }
            Some(_) => return Err(Error::Malformed),
            None => inputs,
        };
        let has_units = match self.units {
            Units::Listed(units) => {
                (units.is_empty() || units.len() == values)
                    && all!(unit in units => unit.is_sound())
            }
            Units::OfChannels(_) => self.window.is_some(),
        };
        let is_whole = (scaler.columns.len() == inputs || network.strips == 0)
            && (!shape.mixing || scaler.mixing.len() == inputs * (inputs + 1) / 2)
            && classes > 0
            && network.outputs == network.head.outputs(classes)
            && network.heads_at == inputs + 1
            && network.stride == inputs + 1 + network.outputs
            && network.rows.len() == network.strips * network.stride
            && (self.outputs.is_empty()
                || (matches!(network.head, Head::Linear) && self.outputs.len() == classes))
            && all!(output in self.outputs => output.is_sound())
            && (self.line.bands.is_empty() || self.line.bands.len() == self.outputs.len())
            && self.line.is_sound()
            && (self.priors.is_empty() || self.priors.len() == classes)
            && (known.radii.is_empty()
                || (known.radii.len() == classes
                    && known.weights.len() == inputs
                    && known.centers.len() == known.owners.len().saturating_mul(inputs)));
        if has_sound_numbers && has_units && is_whole {
            Ok(Model {
                stages: self,
                kernels: None,
            })
        } else {
            Err(Error::Malformed)
        }
    }
}

impl<'a> Model<'a, f32> {
    /// Checks `stages`, whose strips must hold nothing but weights and heads. In a `static`, that
    /// happens when it is compiled.
    pub const fn new(stages: Stages<'a, f32>) -> Result<Self, Error> {
        let Stages {
            scaler,
            network,
            known,
            ..
        } = stages;
        stages.into_model(
            all!(column in scaler.columns => column.is_sound())
                && all!(entry in scaler.mixing => entry.abs() <= 1e3)
                && all!(row in network.rows => all!(value in row.0.as_slice() => value.abs() <= 1e20))
                && all!(sum in known.weights => *sum >= 0.0)
                && all!(sum in known.doubts => *sum >= 0.0)
                && all!(sum in known.radii => *sum >= 0.0),
        )
    }
}

impl<'a> Model<'a, i16> {
    /// The same for `i16`, within whose bounds no sum can overflow.
    pub const fn new(stages: Stages<'a, i16>) -> Result<Self, Error> {
        let Stages {
            scaler,
            network,
            known,
            ..
        } = stages;
        let (mut limits, mut place) = (0, 0);
        stages.into_model(
            all!(column in scaler.columns => {
                limits += column.limit as i32;
                column.is_sound() && limits <= MAX_LIMIT_SUM
            }) && all!(row in network.rows => {
                place = if place < network.stride { place + 1 } else { 1 };
                place <= network.heads_at || all!(head in row.0.as_slice() => head.unsigned_abs() <= i16::ONE as u16)
            }) && all!(sum in known.weights => *sum >= 0)
                && all!(sum in known.doubts => matches!(*sum, 0..=i32::FARTHEST))
                && all!(sum in known.radii => matches!(*sum, 0..=i32::FARTHEST)),
        )
    }
}
