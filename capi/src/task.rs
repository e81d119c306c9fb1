//! What the calls need of a learner, whatever its task and its number type.
//!
//! A handle holds a table of these methods, which its `init` chose. So a program links only the tasks and the
//! types that it starts. Whatever few programs call stays out of the tables.

use core::any::Any;

use mfld::field::{
    self, Checkpoints, Classes, Cut, Families, Normal, Task, TaskKind, Values, Vote, WindowShape,
};
use mfld::model::{Reader, Sink, Units};
use mfld::{Answer, Dataset, Error, Model, Number};

use mfld::c::Driver;
use mfld::c::{Result, Status};

/// Where a learner stands.
#[repr(C)]
pub struct LearnerInfo {
    /// Its named classes. A gauge has none.
    pub classes: usize,
    /// The examples that it holds.
    pub examples: usize,
    /// The rows of its windows, from the plan or a loaded model, or 0.
    pub window_rows: usize,
    /// The longest model that it can come to save.
    pub model_bytes: usize,
    /// The calls of mfld_learner_work() that it takes to learn what has been taught.
    pub work_left: u32,
}

/// What C gave with an example.
#[derive(Clone, Copy)]
pub enum Label<'l> {
    Name(Option<&'l str>),
    Values(&'l [f32]),
}

/// A task that C can start. A call for another task is refused as one for another kind of handle is.
pub trait Started: Task {
    fn planned(plan: field::Plan) -> field::Plan<Self>;
    fn labelled(label: Label<'_>) -> Result<Self::Label<'_>>;
}

impl Started for Classes {
    fn planned(plan: field::Plan) -> field::Plan {
        plan
    }

    fn labelled(label: Label<'_>) -> Result<&str> {
        match label {
            Label::Name(name) => name.ok_or(Status::NullPointer),
            Label::Values(_) => Err(Status::Uninitialized),
        }
    }
}

impl Started for Values {
    fn planned(plan: field::Plan) -> field::GaugePlan {
        plan.estimating(plan.classes)
    }

    fn labelled(label: Label<'_>) -> Result<&[f32]> {
        match label {
            Label::Values(values) => Ok(values),
            Label::Name(_) => Err(Status::Uninitialized),
        }
    }
}

impl Started for Normal {
    fn planned(plan: field::Plan) -> field::DetectorPlan {
        // It has no batch, so C need name none.
        plan.with_batch(1).detecting()
    }

    fn labelled(label: Label<'_>) -> Result<Self::Label<'_>> {
        match label {
            Label::Name(_) => Ok(()),
            Label::Values(_) => Err(Status::Uninitialized),
        }
    }
}

/// The methods that name no number type.
pub trait AnyLearner: Any {
    fn by_type(&mut self) -> ByType<'_>;
    fn task(&self) -> TaskKind;
    fn work(&mut self) -> Result<u32>;
    fn name(&self, class: u8) -> Option<&str>;
    fn forget(&mut self, name: &str) -> Result;
    fn save(&self, sink: &mut Sink<'_>) -> Result;
    fn load(&mut self, reader: &mut Reader<'_>) -> Result;
    fn check(&self, reader: &mut Reader<'_>) -> core::result::Result<(), field::FieldError>;
    fn info(&self) -> LearnerInfo;
    fn set_sensitivity(&mut self, factor: f32) -> Result;
    fn confusion(&mut self) -> Result<Option<[u8; 2]>>;
    fn save_to(&self, checkpoints: &mut Checkpoints<Driver>) -> Result;
    fn load_from(&mut self, checkpoints: &mut Checkpoints<Driver>) -> Result<bool>;
    fn revert(&mut self, checkpoints: &mut Checkpoints<Driver>) -> Result;
}

/// Those that do.
pub trait TypedLearner<N: Number> {
    fn teach(&mut self, label: Label<'_>, example: &[N]) -> Result;
    fn predict(&mut self, example: &[N]) -> Result<Answer>;
    fn model(&mut self) -> Result<Model<'_, N>>;
    fn units(&self) -> Units<'_>;
    fn judge(&mut self, cut: Cut<'_, N>) -> core::result::Result<Vote, Error>;
    fn families(&mut self) -> Families;
    /// Its windows, and its most classes.
    fn window(&self) -> (Option<WindowShape>, usize);
}

pub enum ByType<'a> {
    Float(&'a mut dyn TypedLearner<f32>),
    Integer(&'a mut dyn TypedLearner<i16>),
}

/// A number type that C can name.
pub trait Reading: Number {
    fn wrap(learner: &mut dyn TypedLearner<Self>) -> ByType<'_>;
    /// The learner, if it has this type.
    fn typed(learner: &mut dyn AnyLearner) -> Result<&mut dyn TypedLearner<Self>>;
}

macro_rules! readings {
    ($($number:ty => $variant:ident),*) => {$(
        impl Reading for $number {
            fn wrap(learner: &mut dyn TypedLearner<Self>) -> ByType<'_> {
                ByType::$variant(learner)
            }

            fn typed(learner: &mut dyn AnyLearner) -> Result<&mut dyn TypedLearner<Self>> {
                match learner.by_type() {
                    ByType::$variant(learner) => Ok(learner),
                    _ => Err(Status::WrongNumberType),
                }
            }
        }
    )*};
}

readings!(f32 => Float, i16 => Integer);

impl<N: Reading, T: Started> AnyLearner for field::Learner<'static, N, T> {
    fn by_type(&mut self) -> ByType<'_> {
        N::wrap(self)
    }

    fn task(&self) -> TaskKind {
        T::KIND
    }

    fn work(&mut self) -> Result<u32> {
        if self.work_left() == 0 {
            return Err(Status::Finished);
        }
        Ok(self.work()?)
    }

    fn name(&self, class: u8) -> Option<&str> {
        self.name(class)
    }

    fn forget(&mut self, name: &str) -> Result {
        Ok(self.forget_as(name)?)
    }

    fn save(&self, sink: &mut Sink<'_>) -> Result {
        Ok(self.save(sink)?)
    }

    fn load(&mut self, reader: &mut Reader<'_>) -> Result {
        Ok(self.load(reader)?)
    }

    fn check(&self, reader: &mut Reader<'_>) -> core::result::Result<(), field::FieldError> {
        self.check_model(reader)
    }

    fn info(&self) -> LearnerInfo {
        LearnerInfo {
            classes: self.classes(),
            examples: self.examples().rows(),
            window_rows: self.window().map_or(0, |window| window.rows),
            model_bytes: self.plan().model_bytes::<N>(),
            work_left: self.work_left(),
        }
    }

    fn set_sensitivity(&mut self, factor: f32) -> Result {
        Ok(self.set_sensitivity(factor)?)
    }

    fn confusion(&mut self) -> Result<Option<[u8; 2]>> {
        Ok(self.confusion()?)
    }

    fn save_to(&self, checkpoints: &mut Checkpoints<Driver>) -> Result {
        Ok(checkpoints.save(self)?)
    }

    fn load_from(&mut self, checkpoints: &mut Checkpoints<Driver>) -> Result<bool> {
        Ok(checkpoints.load(self)?)
    }

    fn revert(&mut self, checkpoints: &mut Checkpoints<Driver>) -> Result {
        Ok(checkpoints.revert(self)?)
    }
}

impl<N: Number, T: Started> TypedLearner<N> for field::Learner<'static, N, T> {
    fn teach(&mut self, label: Label<'_>, example: &[N]) -> Result {
        Ok(self.teach_as(T::labelled(label)?, example).map(drop)?)
    }

    fn predict(&mut self, example: &[N]) -> Result<Answer> {
        Ok(T::summary(&self.answer(example)?, 0).0)
    }

    fn model(&mut self) -> Result<Model<'_, N>> {
        Ok(self.model()?)
    }

    fn units(&self) -> Units<'_> {
        self.units()
    }

    fn judge(&mut self, cut: Cut<'_, N>) -> core::result::Result<Vote, Error> {
        self.judge(cut)
    }

    fn families(&mut self) -> Families {
        self.families()
    }

    fn window(&self) -> (Option<WindowShape>, usize) {
        (self.window(), self.plan().classes.into())
    }
}
