//! The serial protocol, and the server of every task.

use std::collections::VecDeque;
use std::convert::Infallible;

use mfld::Number;
use mfld::field::wire::{Decoder, Frame, PIECE_BYTES, Reply, Request, Server, VERSION};
use mfld::field::{Checkpoints, Classes, Plan, Slots, Task, WindowShape};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::flash::Flash;
use crate::support::{crc, learner_of, memory, saved, seeded};
use crate::tasks::{Subject, for_each_task};

for_each_task!(
    sound_frames_of_any_content_leave_a_board_that_works,
    a_board_that_cannot_load_its_checkpoint_keeps_it_until_it_is_erased,
    its_status_names_its_task_and_a_lesson_can_be_taken_back,
    a_cable_pulled_at_any_byte_of_a_push_leaves_the_old_model,
    a_pushed_model_that_is_damaged_or_too_long_is_refused,
    a_repeated_request_is_answered_again_but_done_once,
    teaching_that_was_broken_off_is_undone,
    a_restart_or_a_second_program_ends_the_session,
    only_a_whole_window_can_be_taught
);

const PLAN: Plan = Plan::for_windows(WindowShape::new(1, 0))
    .with_particles(4)
    .with_classes(3)
    .with_examples(8)
    .with_steps(40);

pub type Chip = Flash<4, 1024>;

/// It has three slots if the flash divides into them.
pub fn server<N: Number, T: Task>(
    plan: Plan<T>,
    flash: &Chip,
) -> Server<'static, 'static, N, Chip, T> {
    let len = flash.chip().bytes.len() as u32;
    let slots = if len.is_multiple_of(3) {
        Slots::Three
    } else {
        Slots::Two
    };
    let checkpoints = Checkpoints::with_slots(flash.clone(), 0..len, slots).unwrap();
    let (learner, checkpoints) = (
        Box::leak(Box::new(learner_of(plan))),
        Box::leak(Box::new(checkpoints)),
    );
    let mut server = Server::new(learner, checkpoints, memory(plan.server_words::<N>())).unwrap();
    server.watch_drift(memory(mfld::field::Monitor::words(plan.inputs)));
    server
}

/// The board's end of a line.
#[derive(Default)]
struct Line {
    incoming: VecDeque<u8>,
    outgoing: Vec<u8>,
}

impl embedded_io::ErrorType for Line {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Line {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(!self.incoming.is_empty())
    }
}

impl embedded_io::Read for Line {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        bytes[0] = self.incoming.pop_front().unwrap();
        Ok(1)
    }
}

impl embedded_io::Write for Line {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        self.outgoing.push(bytes[0]);
        Ok(1)
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Sends `bytes`, and gives all that comes back once the board is idle again.
pub fn exchange<N: Number>(
    server: &mut Server<'_, '_, N, Chip, impl Task>,
    bytes: &[u8],
) -> Vec<u8> {
    let mut line = Line {
        incoming: bytes.iter().copied().collect(),
        outgoing: Vec::new(),
    };
    let polls = (0..=64 * bytes.len()).position(|_| !server.poll(&mut line).unwrap());
    assert!(polls.is_some(), "the board hangs");
    line.outgoing
}

fn frame(id: u32, request: Request<'_>) -> Vec<u8> {
    let mut frame = Frame::new();
    frame.encode(id, &request).unwrap();
    frame.bytes().to_vec()
}

struct Session<T: Task> {
    server: Server<'static, 'static, i16, Chip, T>,
    flash: Chip,
    id: u32,
    decoder: Decoder,
}

impl<T: Subject> Session<T> {
    /// A board that has learned two lessons, and saved them.
    fn taught() -> Self {
        let flash = Chip::new(8192);
        let mut session = Self {
            server: server(T::plan(PLAN), &flash),
            flash,
            id: 0,
            decoder: Decoder::new(),
        };
        session.ask(Request::Hello);
        session.teach(0, 1);
        session.teach(1, 90);
        assert!((0..4).any(|_| session.ask(Request::Work { calls: 64 }) == Reply::WorkLeft(0)));
        assert_eq!(session.ask(Request::Save), Reply::Done);
        session
    }

    fn ask(&mut self, request: Request<'_>) -> Reply<'_> {
        self.id += 1;
        let bytes = exchange(&mut self.server, &frame(self.id, request));
        let (last, rest) = bytes.split_last().unwrap();
        assert!(
            rest.iter()
                .all(|&byte| self.decoder.push::<Reply>(byte).is_none())
        );
        let (id, reply) = self.decoder.push(*last).unwrap();
        assert_eq!(id, self.id);
        reply
    }

    fn teach(&mut self, lesson: usize, level: u8) {
        for request in [
            Request::Window { rows: 2 },
            Request::Rows(&[level, 0, level, 1]),
            Request::Teach {
                label: &T::label_bytes(lesson),
            },
        ] {
            assert_eq!(self.ask(request), Reply::Done);
        }
    }

    fn model(&self) -> Vec<u8> {
        saved(self.server.learner())
    }

    /// The board answers, and has `model` both now and after a restart.
    #[track_caller]
    fn assert_has(&mut self, model: &[u8]) {
        assert_eq!(self.ask(Request::Hello), Reply::Version(VERSION));
        assert!(self.model() == model);
        assert!(saved(server::<i16, T>(T::plan(PLAN), &self.flash).learner()) == model);
    }
}

fn other_model<T: Subject>() -> Vec<u8> {
    let mut session = Session::<T>::taught();
    session.teach(2, 40);
    session.model()
}

fn push_requests(model: &[u8]) -> Vec<Request<'_>> {
    let stage = [Request::Stage {
        len: model.len() as u32,
    }]
    .into_iter();
    stage
        .chain(model.chunks(PIECE_BYTES).map(Request::Push))
        .chain([Request::Commit])
        .collect()
}

/// A frame around any payload, by postcard's own COBS.
fn reference_frame(payload: &[u8]) -> Vec<u8> {
    use postcard::ser_flavors::{Cobs, Flavor, Slice};
    let mut buffer = [0; 1024];
    let mut cobs = Cobs::try_new(Slice::new(&mut buffer)).unwrap();
    cobs.try_extend(&[payload, &crc(payload)].concat()).unwrap();
    [&[0], &*cobs.finalize().unwrap()].concat()
}

/// Bytes that are often zeros or small, as the meaningful ones are.
fn bytes(len: std::ops::Range<usize>) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop_oneof![0..4_u8, any::<u8>()], len)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_frame_is_standard_cobs_and_survives_any_garbage_before_it(garbage in bytes(0..600), id: u32, piece in bytes(0..PIECE_BYTES + 1)) {
        let request = Request::Push(&piece);
        let framed = frame(id, request);
        prop_assert_eq!(&framed, &reference_frame(postcard::to_slice(&(b'?', id, request), &mut [0; 256]).unwrap()));
        let mut decoder = Decoder::new();
        for &byte in garbage.iter().chain(&framed[..framed.len() - 1]) {
            prop_assert_eq!(decoder.push::<Request>(byte), None);
        }
        prop_assert_eq!(decoder.push(0), Some((id, request)));
    }

    #[test]
    fn garbage_and_damaged_frames_get_no_answer_and_do_no_harm(garbage in bytes(0..2000), place: prop::sample::Index, flip in 1..=255_u8) {
        let mut session = Session::<Classes>::taught();
        let model = session.model();
        let erase = frame(session.id + 1, Request::Erase);
        let (mut flipped, inner) = (erase.clone(), 1 + place.index(erase.len() - 2));
        flipped[inner] ^= flip;
        let oversized = reference_frame(postcard::to_slice(&(b'?', session.id + 1, Request::Push(&[9; 400])), &mut [0; 512]).unwrap());
        let noise = [&garbage, &flipped, &erase[..inner], &oversized].concat();
        prop_assert_eq!(exchange(&mut session.server, &noise), b"");
        session.assert_has(&model);
    }
}

fn sound_frames_of_any_content_leave_a_board_that_works<T: Subject>() {
    let requests = prop::collection::vec((0..28_u8, bytes(0..6)), 0..60);
    let outcome = TestRunner::new(seeded(200)).run(&requests, |requests| {
        let mut session = Session::<T>::taught();
        for (kind, rest) in requests {
            let mut head = [0; 8];
            let head = postcard::to_slice(&(b'?', session.id + 1, kind), &mut head).unwrap();
            let frame = reference_frame(&[head, &rest[..]].concat());
            session.id += u32::from(!exchange(&mut session.server, &frame).is_empty());
        }
        session.ask(Request::Hello);
        prop_assert_eq!(session.ask(Request::Save), Reply::Done);
        session.assert_has(&session.model());
        Ok(())
    });
    outcome.unwrap();
}

fn a_board_that_cannot_load_its_checkpoint_keeps_it_until_it_is_erased<T: Subject>() {
    let mut session = Session::<T>::taught();
    let (model, bytes) = (session.model(), session.flash.chip().bytes.clone());
    let mut wider = Plan::for_windows(WindowShape::new(2, 0)).with_particles(4);
    (wider.classes, wider.examples) = (PLAN.classes, PLAN.examples);
    session.server = server(T::plan(wider), &session.flash);
    assert_eq!(session.ask(Request::Hello), Reply::Version(VERSION));
    for request in [
        Request::Check,
        Request::Window { rows: 2 },
        Request::Work { calls: 1 },
        Request::Save,
        Request::Stage { len: 100 },
    ] {
        assert!(
            matches!(session.ask(request), Reply::Refused(_)),
            "{request:?}"
        );
    }
    let first = &model[..PIECE_BYTES];
    assert_eq!(
        session.ask(Request::Pull { offset: 0 }),
        Reply::Bytes(first)
    );
    assert!(session.flash.chip().bytes == bytes);
    assert_eq!(session.ask(Request::Erase), Reply::Done);
    assert_eq!(session.ask(Request::Check), Reply::Done);
}

fn its_status_names_its_task_and_a_lesson_can_be_taken_back<T: Subject>() {
    let mut session = Session::<T>::taught();
    let model = session.model();
    session.teach(2, 40);
    assert_eq!(session.ask(Request::Save), Reply::Done);
    assert!(session.model() != model);
    assert!(matches!(
        session.ask(Request::Status),
        Reply::Status(status) if status.task == T::KIND && !status.is_unsaved
    ));
    assert_eq!(session.ask(Request::Revert), Reply::Done);
    session.assert_has(&model);
}

fn a_cable_pulled_at_any_byte_of_a_push_leaves_the_old_model<T: Subject>() {
    let new = other_model::<T>();
    let mut session = Session::<T>::taught();
    let old = session.model();
    for cut in 0.. {
        let frames = (session.id + 1..)
            .zip(push_requests(&new))
            .flat_map(|(id, request)| frame(id, request));
        let stream: Vec<u8> = frames.collect();
        exchange(&mut session.server, &stream[..cut.min(stream.len())]);
        session.id += 100;
        // The last byte is a zero, and so is the first of the next session.
        if cut >= stream.len() - 1 {
            exchange(&mut session.server, &[0]);
            return session.assert_has(&new);
        }
        exchange(&mut session.server, &[0]);
        session.assert_has(&old);
    }
}

fn a_pushed_model_that_is_damaged_or_too_long_is_refused<T: Subject>() {
    let (new, mut session) = (other_model::<T>(), Session::<T>::taught());
    let old = session.model();
    let mut flipped = new.clone();
    flipped[200] ^= 4;
    let wrong_type = saved(&learner_of::<f32, T>(T::plan(PLAN)));
    for model in [
        &flipped,
        &new[..new.len() - 9],
        &[&new[..], b"more"].concat(),
        &wrong_type,
        &[7; 5000],
    ] {
        let replies = push_requests(model)
            .into_iter()
            .map(|request| matches!(session.ask(request), Reply::Refused(_)));
        assert_eq!(replies.collect::<Vec<_>>().last(), Some(&true));
        session.assert_has(&old);
    }
}

fn a_repeated_request_is_answered_again_but_done_once<T: Subject>() {
    let mut session = Session::<T>::taught();
    session.teach(0, 2);
    let (model, repeat) = (
        session.model(),
        frame(
            session.id,
            Request::Teach {
                label: &T::label_bytes(0),
            },
        ),
    );
    let reply = exchange(&mut session.server, &repeat);
    assert_eq!(reply, reference_frame(&[b'!', session.id as u8, 3]));
    assert!(session.model() == model);
    assert_eq!(
        exchange(&mut session.server, &reply),
        b"",
        "an echo is not a request"
    );
}

fn teaching_that_was_broken_off_is_undone<T: Subject>() {
    let mut session = Session::<T>::taught();
    let model = session.model();
    session.teach(2, 40);
    session.assert_has(&model);
}

fn a_restart_or_a_second_program_ends_the_session<T: Subject>() {
    let mut session = Session::<T>::taught();
    let model = session.model();
    session.server = server(T::plan(PLAN), &session.flash);
    assert_eq!(session.ask(Request::Erase), Reply::Restarted);
    session.ask(Request::Hello);
    exchange(&mut session.server, &frame(9999, Request::Hello));
    assert_eq!(session.ask(Request::Erase), Reply::Restarted);
    assert!(session.model() == model);
}

fn only_a_whole_window_can_be_taught<T: Subject>() {
    let mut session = Session::<T>::taught();
    for rows in [&[1, 0][..], &[1, 0, 2], &[1, 0, 2, 0, 3, 0]] {
        session.ask(Request::Window { rows: 2 });
        session.ask(Request::Rows(rows));
        assert!(matches!(
            session.ask(Request::Teach {
                label: &T::label_bytes(0)
            }),
            Reply::Refused(_)
        ));
    }
}
