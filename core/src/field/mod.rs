//! Learning in the field.
