//! A board's end of the line: it takes requests, and answers each once.
//!
//! It keeps its last reply, and a request that is repeated because that was lost gets it again.

use core::fmt::{self, Write as _};

use embedded_io::{Read, ReadReady, Write};

use super::frame::{Decoder, Frame};
use super::messages::{MAX_CALLS, PIECE_BYTES, Reply, Request, WAKING_BYTES};
use crate::error::Error;
use crate::field::error::FieldError;
use crate::math::{first, take, words};

/// The most bytes that one poll takes: more than the waking zeros and the longest frame.
const MOST_BYTES: usize = 4 * WAKING_BYTES;
/// How often a port is asked for a frame's next byte. At three cycles each and 480 MHz, that outlasts a
/// byte at 115,200 baud.
const PATIENCE: u32 = 1 << 14;

/// What stands behind the line.
pub trait Service {
    /// Carries out any request but one for work.
    fn answer<'r>(
        &'r mut self,
        request: Request<'_>,
        scratch: &'r mut [u8; PIECE_BYTES],
    ) -> Result<Reply<'r>, FieldError>;

    /// Does one piece of work, and returns how many are left.
    fn work(&mut self) -> Result<u32, FieldError>;
}

pub struct Line<'a> {
    decoder: &'a mut Decoder,
    /// The last request's id, and the reply that a repeat of it gets.
    id: Option<u32>,
    reply: &'a mut Frame,
    /// The pieces of work that the last request still asks for.
    calls_left: u8,
    is_greeted: bool,
}

impl<'a> Line<'a> {
    pub const WORDS: u64 = words::<Decoder>(1) + words::<Frame>(1);

    pub fn new(memory: &mut &'a mut [u32]) -> Result<Self, Error> {
        Ok(Self {
            decoder: take_one(memory)?,
            id: None,
            reply: take_one(memory)?,
            calls_left: 0,
            is_greeted: false,
        })
    }

    /// The buffers of a request and its reply must not lie under a step's frames on a small stack.
    #[inline(always)]
    pub fn poll<P: Read + ReadReady + Write>(
        &mut self,
        service: &mut impl Service,
        port: &mut P,
    ) -> Result<bool, P::Error> {
        if self.calls_left == 0 {
            return self.listen(service, port);
        }
        self.calls_left -= 1;
        match service.work() {
            Ok(1..) if self.calls_left > 0 => Ok(true),
            left => self.report(&left, port),
        }
    }

    #[inline(never)]
    fn report<P: Write>(
        &mut self,
        left: &Result<u32, FieldError>,
        port: &mut P,
    ) -> Result<bool, P::Error> {
        let mut scratch = [0; PIECE_BYTES];
        self.calls_left = 0;
        self.tell(
            &match *left {
                Ok(left) => Reply::WorkLeft(left),
                Err(error) => Reply::Refused(words_for(error, &mut scratch)),
            },
            port,
        )
    }

    #[inline(never)]
    fn listen<P: Read + ReadReady + Write>(
        &mut self,
        service: &mut impl Service,
        port: &mut P,
    ) -> Result<bool, P::Error> {
        let (mut scratch, mut taken) = ([0; PIECE_BYTES], 0);
        let outcome = loop {
            let Some(byte) = next_byte(port, if taken == 0 { 1 } else { PATIENCE })? else {
                return Ok(taken > 0);
            };
            taken += 1;
            let request = match self.decoder.push(byte) {
                None if taken < MOST_BYTES => continue,
                None => return Ok(true),
                Some((id, _)) if self.id == Some(id) => return self.send(port),
                Some((id, request)) => {
                    // Ids count up by one, so any other means that a second program has the line.
                    self.is_greeted &= self.id == Some(id.wrapping_sub(1));
                    self.id = Some(id);
                    request
                }
            };
            if !self.is_greeted && !matches!(request, Request::Hello) {
                break Ok(Reply::Restarted);
            }
            if let Request::Work { calls } = request {
                self.calls_left = calls.clamp(1, MAX_CALLS);
                return Ok(true);
            }
            let outcome = service.answer(request, &mut scratch);
            self.is_greeted |= outcome.is_ok();
            break outcome;
        };
        let reply = match outcome {
            Ok(reply) => reply,
            Err(error) => Reply::Refused(words_for(error, &mut scratch)),
        };
        self.tell(&reply, port)
    }

    #[inline(never)]
    fn tell<P: Write>(&mut self, reply: &Reply<'_>, port: &mut P) -> Result<bool, P::Error> {
        // Every reply fits a frame.
        _ = self.reply.encode(self.id.unwrap_or(0), reply);
        self.send(port)
    }

    /// Not `write_all`, which panics if a port takes no bytes.
    fn send<P: Write>(&self, port: &mut P) -> Result<bool, P::Error> {
        let mut rest = self.reply.bytes();
        while !rest.is_empty()
            && let sent @ 1.. = port.write(rest)?
        {
            rest = &rest[sent.min(rest.len())..];
        }
        port.flush().map(|()| true)
    }
}

fn next_byte<P: Read + ReadReady>(port: &mut P, tries: u32) -> Result<Option<u8>, P::Error> {
    for _ in 0..tries {
        if port.read_ready()? {
            let mut byte = [0];
            return Ok((port.read(&mut byte)? > 0).then_some(byte[0]));
        }
    }
    Ok(None)
}

/// Splits a zeroed value off the front of `memory`.
fn take_one<'a, T: bytemuck::Pod>(memory: &mut &'a mut [u32]) -> Result<&'a mut T, Error> {
    take(memory, 1)?.first_mut().ok_or(Error::Full)
}

/// The error's message, which is ASCII, cut to fit.
fn words_for(error: FieldError, buffer: &mut [u8]) -> &str {
    struct Rest<'b>(&'b mut [u8]);

    impl fmt::Write for Rest<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.bytes().try_for_each(|byte| {
                *self.0.split_off_first_mut().ok_or(fmt::Error)? = byte;
                Ok(())
            })
        }
    }

    let mut rest = Rest(buffer);
    _ = write!(rest, "{error}");
    let unused = rest.0.len();
    str::from_utf8(first(buffer, buffer.len() - unused)).unwrap_or("the board refused")
}
