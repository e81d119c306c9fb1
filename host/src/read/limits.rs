//! The most that is read. Input past a limit is refused before any work on it starts.

/// The most classes in a training set.
pub const MAX_CLASSES: usize = 256;
/// The most feature columns in a training set.
pub const MAX_COLUMNS: usize = 16_384;
/// The longest name of a class or column, in UTF-8 bytes.
pub const MAX_NAME_BYTES: usize = 128;
/// The largest magnitude of a value.
pub const MAX_MAGNITUDE: f64 = 1e30;
/// The most rows in a file.
pub const MAX_ROWS: usize = 10_000_000;
/// The most cells in a file.
pub const MAX_CELLS: usize = 100_000_000;
/// The largest file, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
