//! Sparse parity problems.
