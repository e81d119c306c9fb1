//! Messages as frames: postcard, then a CRC-32, all under COBS, between two zeros.
//!
//! A frame is too short to need COBS's long blocks, so each zero just becomes the distance to the
//! next. postcard's own COBS code has paths to a panic, which the core may not have.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::math::first;
use crate::model::Checksum;

/// The longest frame, without its zeros.
const MAX_BYTES: usize = 254;

/// A request or a reply.
pub trait Message<'a>: Serialize + Deserialize<'a> {
    /// The first byte of its frames, so that a line that echoes is harmless.
    const MARK: u8;
}

/// The bytes of one message, ready to send.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    bytes: [u8; MAX_BYTES + 2],
    len: u16,
}

impl Frame {
    /// No bytes.
    pub const fn new() -> Self {
        Self {
            bytes: [0; MAX_BYTES + 2],
            len: 0,
        }
    }

    /// Replaces the frame. A reply has the `id` of its request.
    pub fn encode<'a, M: Message<'a>>(&mut self, id: u32, message: &M) -> Result<(), Error> {
        self.len = 0;
        let [_, _, room @ .., _, _, _, _, _] = &mut self.bytes;
        let payload = postcard::to_slice(&(M::MARK, id, message), room).map_err(|_| Error::Full)?;
        let (len, [a, b, c, d]) = (2 + payload.len(), Checksum::of(payload).to_le_bytes());
        let frame = self.bytes.get_mut(..len + 5);
        let Some([_, stuffed @ .., end]) = frame else {
            return Err(Error::Full);
        };
        let [first, .., w, x, y, z] = stuffed else {
            return Err(Error::Full);
        };
        (*first, *w, *x, *y, *z, *end) = (0, a, b, c, d, 0);
        let mut distance = 0;
        for byte in stuffed.iter_mut().rev() {
            distance += 1;
            if *byte == 0 {
                *byte = core::mem::take(&mut distance);
            }
        }
        self.len = len as u16 + 5;
        Ok(())
    }

    /// What to send. The zero in front ends whatever garbage came before.
    pub fn bytes(&self) -> &[u8] {
        first(&self.bytes, self.len.into())
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::new()
    }
}

/// Finds messages in a stream of bytes, and drops everything else.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Decoder {
    bytes: [u8; MAX_BYTES],
    /// The bytes since the last zero, which may be more than were kept.
    len: u16,
}

impl Decoder {
    /// A decoder that has seen nothing.
    pub const fn new() -> Self {
        Self {
            bytes: [0; MAX_BYTES],
            len: 0,
        }
    }

    /// Takes the next byte. If it ends a sound frame of an `M`, gives the id and the message.
    pub fn push<'a, M: Message<'a>>(&'a mut self, byte: u8) -> Option<(u32, M)> {
        if byte != 0 {
            if let Some(slot) = self.bytes.get_mut(usize::from(self.len)) {
                *slot = byte;
            }
            self.len = self.len.saturating_add(1);
            return None;
        }
        let stuffed = self
            .bytes
            .get_mut(..core::mem::take(&mut self.len).into())?;
        let mut zero = 0;
        while zero != stuffed.len() {
            zero += usize::from(core::mem::take(stuffed.get_mut(zero)?));
        }
        let (payload, checksum) = stuffed.get(1..)?.split_last_chunk()?;
        if payload.first() != Some(&M::MARK) || Checksum::of(payload).to_le_bytes() != *checksum {
            return None;
        }
        // Whatever follows a message is ignored, so that any version's first reply can be read.
        let (_, id, message) = postcard::from_bytes::<(u8, u32, M)>(payload).ok()?;
        Some((id, message))
    }
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}
