//! The seal at the start of a slot. It is written after the model, and so says that the slot is whole.

use crate::model::Checksum;

const MAGIC: u32 = u32::from_le_bytes(*b"MFCK");
pub const SEAL_BYTES: usize = 20;

/// What stands at the start of a slot that holds a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seal {
    pub slot_bytes: u32,
    pub sequence: u32,
    pub len: u32,
}

impl Seal {
    /// Whether its model lies where a store of these slots can check it. One that does not was cut for
    /// another region or a larger plan, and counts as whole so that nothing overwrites it.
    pub const fn can_be_checked(&self, slot_bytes: u32, capacity: u32) -> bool {
        self.slot_bytes == slot_bytes && self.len <= capacity
    }

    pub fn to_bytes(self) -> [u8; SEAL_BYTES] {
        let mut words = [MAGIC, self.slot_bytes, self.sequence, self.len, 0].map(u32::to_le_bytes);
        words[4] = Checksum::of(words[..4].as_flattened()).to_le_bytes();
        bytemuck::cast(words)
    }

    pub fn from_bytes(bytes: [u8; SEAL_BYTES]) -> Option<Self> {
        let words: [[u8; 4]; 5] = bytemuck::cast(bytes);
        let [magic, slot_bytes, sequence, len, _] = words.map(u32::from_le_bytes);
        (magic == MAGIC && Checksum::EMPTY.and(&bytes).is_closed()).then_some(Self {
            slot_bytes,
            sequence,
            len,
        })
    }
}
