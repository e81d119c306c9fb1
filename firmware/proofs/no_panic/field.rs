//! Learning in the field.

use mfld::Number;
use mfld::field::{Classes, Detector, Gauge, Learner, Monitor, Normal, Plan, Room, Task, Values};
use mfld::model::NoveltyModel;

use crate::any;

pub fn api<N: Number>() {
    let (plan, learner) = any::<(Plan, &mut Learner<N>)>();
    let (gauge, detector) = any::<(&mut Gauge<N>, &mut Detector<N>)>();
    gauge.forget();
    prove! {
        (Plan::for_rows(any()), Plan::for_windows(any()));
        plan.with_particles(any()).with_classes(any()).with_examples(any());
        plan.with_batch(any()).with_steps(any()).with_seed(any());
        plan.with_centers(any()).with_one_false_alarm_in(any());
        (plan.estimating(any()), plan.detecting());
        (plan.with_room(any()), any::<Room>().check::<N>(any(), any()));
        (any::<Room>().window_words::<N>(any(), any()), any::<Room>().stream_words::<N>(any()));
        (learner.teach(any(), any()), learner.forget(any()), learner.predict(any()));
        (gauge.teach(any(), any()), gauge.references());
        gauge.estimate(any());
        gauge.outputs();
        (detector.teach(any()), detector.predict(any()), detector.has_learned_enough());
        (detector.begin_state(), detector.forget_old_states());
        (Monitor::new(any(), any()), Monitor::resume(any()), Monitor::words(any()));
        (any::<&Monitor>().drifted().last(), any::<&mut Monitor>().clear());
        any::<&NoveltyModel<N>>().strangest(any(), any());
    }
    any_task::<N, Classes>();
    any_task::<N, Values>();
    any_task::<N, Normal>();
}

fn any_task<N: Number, T: Task>() {
    let (plan, learner) = any::<(Plan<T>, &mut Learner<N, T>)>();
    prove! {
        (plan.check::<N>(), plan.words::<N>(), plan.model_bytes::<N>());
        Learner::<N, T>::new(any(), any());
        (learner.work(), learner.work_left());
        learner.watch(any(), any());
        learner.model();
        (learner.confusion(), learner.set_sensitivity(any()), learner.families());
        (learner.units(), learner.rate());
        learner.clear();
        (learner.classes(), learner.name(any()), learner.examples(), learner.window());
        (learner.inputs(), learner.stream());
        learner.judge(any());
        learner.listen(any(), any());
        learner.teach_from(any(), any(), any());
        learner.answer_from(any(), any());
        learner.save(any());
        learner.check_model(any());
        learner.load(any());
    }
}
