//! Window features of recordings.
