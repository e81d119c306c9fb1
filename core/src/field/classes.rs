//! What a learner knows of each class beside its examples.

use bytemuck::{Pod, Zeroable};

use crate::arena::first_mut;
use crate::model::Section;
use crate::{Error, Quantity};

/// The longest name of a taught class, in bytes of UTF-8.
pub const MAX_CLASS_NAME_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Class {
    name: [u8; MAX_CLASS_NAME_BYTES],
    name_len: u32,
    /// Its examples in the store.
    pub examples: u32,
    /// Its examples when training last began, by which its probability is divided. At 0, the
    /// network has not met it.
    pub prior: u32,
}

impl Class {
    pub fn named(name: &str) -> Result<Self, Error> {
        Quantity::NameBytes.within(name.len(), 1, MAX_CLASS_NAME_BYTES)?;
        let mut class = Self::zeroed();
        class
            .name
            .iter_mut()
            .zip(name.bytes())
            .for_each(|(to, from)| *to = from);
        class.name_len = name.len() as u32;
        Ok(class)
    }

    /// The next of a model's names.
    pub fn read(names: &mut Section<'_>) -> Result<Self, Error> {
        let [len] = names.array()?;
        Quantity::NameBytes.within(len.into(), 1, MAX_CLASS_NAME_BYTES)?;
        let mut buffer = [0; MAX_CLASS_NAME_BYTES];
        let name = first_mut(&mut buffer, len.into());
        names.bytes(name)?;
        Self::named(str::from_utf8(name).map_err(|_| Error::Malformed)?)
    }

    /// For a model without names, whose classes are known by their numbers.
    pub fn numbered(index: u8) -> Result<Self, Error> {
        let digits = [index / 100, index / 10 % 10, index % 10].map(|digit| b'0' + digit);
        let zeros = usize::from(index < 100) + usize::from(index < 10);
        Self::named(str::from_utf8(digits.get(zeros..).unwrap_or_default()).unwrap_or_default())
    }

    pub fn name(&self) -> &str {
        let bytes = self.name.get(..self.name_len as usize).unwrap_or_default();
        str::from_utf8(bytes).unwrap_or_default()
    }
}
