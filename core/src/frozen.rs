//! Prediction from flash.
