//! The seal at the start of a record. It is written after the model, and so says that the record is whole.

use crate::model::Checksum;

const MAGIC: u32 = u32::from_le_bytes(*b"MFCR");
/// That of a record in a fixed slot, which was a half or a third of the region.
const SLOT_MAGIC: u32 = u32::from_le_bytes(*b"MFCK");
pub const SEAL_BYTES: usize = 20;

/// What stands before a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seal {
    /// Whether it was written for a region of this size. If not, its model may lie anywhere.
    pub is_own: bool,
    pub sequence: u32,
    pub len: u32,
}

impl Seal {
    pub fn to_bytes(self, region_bytes: u32) -> [u8; SEAL_BYTES] {
        let mut words = [MAGIC, region_bytes, self.sequence, self.len, 0].map(u32::to_le_bytes);
        words[4] = Checksum::of(words[..4].as_flattened()).to_le_bytes();
        bytemuck::cast(words)
    }

    pub fn from_bytes(bytes: [u8; SEAL_BYTES], region_bytes: u32) -> Option<Self> {
        let words: [[u8; 4]; 5] = bytemuck::cast(bytes);
        let [magic, size, sequence, len, _] = words.map(u32::from_le_bytes);
        let is_own = match magic {
            MAGIC => size == region_bytes,
            SLOT_MAGIC => {
                size.wrapping_mul(2) == region_bytes || size.wrapping_mul(3) == region_bytes
            }
            _ => return None,
        };
        Checksum::EMPTY.and(&bytes).is_closed().then_some(Self {
            is_own,
            sequence,
            len,
        })
    }
}
