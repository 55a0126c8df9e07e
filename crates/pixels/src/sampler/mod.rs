//! Addressing and filtering.
