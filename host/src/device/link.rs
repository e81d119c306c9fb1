//! Requests and their replies over a serial port.

use std::hash::{BuildHasher, RandomState};
use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use mfld::field::wire::{Decoder, Frame, PIECE_BYTES, Reply, Request, WAKING_BYTES};
use serialport::SerialPort;

use crate::error::{Parameter, Problem};
use crate::output::text::printable;
use crate::runtime::watch::Watcher;

/// How long each try waits. The later ones outlast the erasing of a slow flash.
const WAITS: [Duration; 5] = [
    Duration::from_millis(500),
    Duration::from_secs(1),
    Duration::from_secs(2),
    Duration::from_secs(4),
    Duration::from_secs(8),
];

/// After a frame had to be sent again, this many requests wake the board first.
const WARY_REQUESTS: u32 = 32;

/// The pieces of work in one request: enough to hide the line's delay, and few enough for a slow
/// board to answer within a second.
const CALLS: u32 = 16;
/// More than any board holds.
pub const MAX_MODEL_BYTES: usize = 64 << 20;

pub struct Link {
    port: Box<dyn SerialPort>,
    name: String,
    decoder: Decoder,
    id: u32,
    wary_requests: u32,
}

/// A board's reason for not carrying out a request.
#[derive(Debug)]
pub struct Refusal(pub String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the board refused: {}", self.0)
    }
}

impl Link {
    pub fn open(name: &str, baud: u32) -> Result<Self> {
        // Boards with their own USB send nothing until DTR says that someone listens.
        let builder = serialport::new(name, baud)
            .timeout(WAITS[0])
            .dtr_on_open(true);
        // A pty would stay locked after Ctrl-C. The board itself tells when two programs share it.
        #[cfg(unix)]
        let builder = builder.exclusive(false);
        let port = builder.open();
        Ok(Self {
            port: port.with_context(|| format!("cannot open {name}"))?,
            name: name.to_owned(),
            decoder: Decoder::new(),
            // A board answers a repeated id from memory, so no session may start with the last one's.
            id: RandomState::new().hash_one(name) as u32,
            wary_requests: 0,
        })
    }

    /// Sends `request` until it is answered. `take` gives `None` for a reply of the wrong kind.
    pub fn ask<T>(
        &mut self,
        request: Request<'_>,
        take: impl FnOnce(Reply<'_>) -> Option<T>,
    ) -> Result<T> {
        let name = &self.name;
        let lost =
            |error| anyhow!("lost the board on {name}: {error}; it keeps what it last saved");
        self.id = self.id.wrapping_add(1);
        let mut frame = Frame::new();
        frame
            .encode(self.id, &request)
            .context("the request is too long for a frame")?;
        self.wary_requests = self.wary_requests.saturating_sub(1);
        for wait in WAITS {
            if self.wary_requests > 0 {
                self.port.write_all(&[0; WAKING_BYTES]).map_err(lost)?;
            }
            self.port.write_all(frame.bytes()).map_err(lost)?;
            let deadline = Instant::now() + wait;
            while Instant::now() < deadline {
                let mut bytes = [0; 256];
                let len = match self.port.read(&mut bytes) {
                    Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
                    Err(error)
                        if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) =>
                    {
                        Ok(0)
                    }
                    outcome => outcome,
                };
                for &byte in &bytes[..len.map_err(lost)?] {
                    match self.decoder.push(byte).filter(|(id, _)| *id == self.id) {
                        None => {}
                        Some((_, Reply::Refused(reason))) => {
                            bail!(Refusal(printable(reason)))
                        }
                        Some((_, Reply::Restarted)) => {
                            bail!(
                                "the board on {name} restarted or is in use, and keeps what it last saved; run the command again"
                            )
                        }
                        Some((_, reply)) => {
                            return take(reply).with_context(|| {
                                format!("the board on {name} speaks another version of the protocol; update its firmware")
                            });
                        }
                    }
                }
            }
            self.wary_requests = WARY_REQUESTS;
        }
        bail!(
            Problem::new(format!("nothing answers on {name}")).advise_with(
                "check the cable, that the board runs the serving firmware, and",
                Parameter::Baud
            )
        )
    }

    /// Sends a request that gets nothing back.
    pub fn tell(&mut self, request: Request<'_>) -> Result<()> {
        self.ask(request, |reply| (reply == Reply::Done).then_some(()))
    }

    /// Has the board do the `total` pieces of work that are left, with a checkpoint after each `save_every`.
    pub fn work(&mut self, total: u32, save_every: u32, watcher: &dyn Watcher) -> Result<()> {
        let mut left = total;
        watcher.start("training", total.into());
        while left > 0 {
            // Counting from the end puts the checkpoints in the same places after any interruption.
            let calls = ((left - 1) % save_every + 1).min(CALLS) as u8;
            left = self.ask(Request::Work { calls }, |reply| match reply {
                Reply::WorkLeft(now) if now < left => Some(now),
                _ => None,
            })?;
            watcher.advance((total - left).into(), None);
            if left > 0 && left.is_multiple_of(save_every) {
                self.tell(Request::Save)?;
            }
        }
        self.tell(Request::Save)
    }

    /// Stages a model, and makes it the board's own.
    pub fn push(&mut self, bytes: &[u8], watcher: &dyn Watcher) -> Result<()> {
        self.tell(Request::Stage {
            len: bytes.len().try_into()?,
        })?;
        watcher.start("pushing", bytes.chunks(PIECE_BYTES).len() as u64);
        for (done, piece) in (1..).zip(bytes.chunks(PIECE_BYTES)) {
            self.tell(Request::Push(piece))?;
            watcher.advance(done, None);
        }
        self.tell(Request::Commit)
    }

    /// The newest checkpoint, which the board first brings up to date if it `is_sound`.
    pub fn pull(&mut self, is_sound: bool) -> Result<Vec<u8>> {
        if is_sound {
            self.tell(Request::Save)?;
        }
        self.fetch(MAX_MODEL_BYTES, |offset| Request::Pull { offset })
    }

    /// Gathers the pieces that `request` gets for rising offsets, up to `limit` bytes.
    pub fn fetch(
        &mut self,
        limit: usize,
        request: impl Fn(u32) -> Request<'static>,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() <= limit {
            let piece = self.ask(request(bytes.len() as u32), |reply| match reply {
                Reply::Bytes(piece) => Some(piece.to_vec()),
                _ => None,
            })?;
            if piece.is_empty() {
                return Ok(bytes);
            }
            bytes.extend(piece);
        }
        bail!("the board on {} sent more than {limit} bytes", self.name)
    }
}
