//! Any mix of raw bytes and of frames with a right checksum, sent to a board of any task.

#![no_main]

use std::convert::Infallible;

use libfuzzer_sys::fuzz_target;
use mfld::Number;
use mfld::field::wire::{Decoder, Reply, Request, Server};
use mfld::field::{Checkpoints, Learner, RamFlash};
use mfld_fuzz::{Subject, Target, crc, saved};
use postcard::ser_flavors::{Cobs, Flavor, Slice};

fuzz_target!(|bytes: &[u8]| mfld_fuzz::run::<Frames>(bytes));

struct Frames;

impl Target for Frames {
    fn check<N: Number, T: Subject>(script: &[u8]) {
        check::<N, T>(script);
    }
}

/// A script is pieces, each after a byte whose top bit says "raw" and whose rest is its length.
fn check<N: Number, T: Subject>(mut script: &[u8]) {
    let mut flash = [0; 8192];
    let model = with_board::<N, T, _>(&mut flash, |board| {
        board.request(Request::Hello);
        while let Some(&head) = script.split_off_first() {
            let piece = script
                .split_off(..script.len().min(usize::from(head & 0x7f)))
                .unwrap();
            if head >= 0x80 {
                board.exchange(piece);
            } else {
                board.ask(piece);
            }
        }
        assert!(
            board.request(Request::Hello) && board.request(Request::Save),
            "the board stopped answering"
        );
        saved(board.server.learner())
    });
    assert!(with_board::<N, T, _>(&mut flash, |board| saved(board.server.learner())) == model);
}

fn with_board<N: Number, T: Subject, R>(
    flash: &mut [u8],
    session: impl FnOnce(&mut Board<'_, '_, N, T>) -> R,
) -> R {
    let (mut memory, mut buffers) = (
        vec![0; T::PLAN.words::<N>()],
        vec![0; T::PLAN.server_words::<N>()],
    );
    let mut checkpoints = Checkpoints::new(RamFlash::new(flash), 0..8192).unwrap();
    let mut learner = Learner::new(T::PLAN, &mut memory).unwrap();
    let server = Server::new(&mut learner, &mut checkpoints, &mut buffers);
    session(&mut Board {
        server: server.unwrap(),
        id: 0,
    })
}

struct Board<'a, 'm, N: Number, T: Subject> {
    server: Server<'a, 'm, N, RamFlash<'m>, T>,
    id: u32,
}

impl<N: Number, T: Subject> Board<'_, '_, N, T> {
    fn request(&mut self, request: Request<'_>) -> bool {
        self.ask(postcard::to_slice(&request, &mut [0; 8]).unwrap())
    }

    /// Frames `request`, and says whether it was answered.
    fn ask(&mut self, request: &[u8]) -> bool {
        let (mut head, mut buffer) = ([0; 8], [0; 256]);
        let payload = [
            postcard::to_slice(&(b'?', self.id + 1), &mut head).unwrap(),
            request,
        ]
        .concat();
        let mut cobs = Cobs::try_new(Slice::new(&mut buffer)).unwrap();
        cobs.try_extend(&[&payload[..], &crc(&payload)].concat())
            .unwrap();
        self.exchange(&[0]);
        let is_answered = self.exchange(cobs.finalize().unwrap());
        self.id += u32::from(is_answered);
        is_answered
    }

    fn exchange(&mut self, incoming: &[u8]) -> bool {
        let mut line = Line {
            incoming,
            decoder: Decoder::new(),
            is_answered: false,
        };
        assert!(
            (0..1000).any(|_| self.server.poll(&mut line) == Ok(false)),
            "the board hangs"
        );
        line.is_answered
    }
}

struct Line<'a> {
    incoming: &'a [u8],
    decoder: Decoder,
    is_answered: bool,
}

impl embedded_io::ErrorType for Line<'_> {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Line<'_> {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(!self.incoming.is_empty())
    }
}

impl embedded_io::Read for Line<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        self.incoming.read(bytes)
    }
}

impl embedded_io::Write for Line<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        for &byte in bytes {
            self.is_answered |= self.decoder.push::<Reply>(byte).is_some();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
