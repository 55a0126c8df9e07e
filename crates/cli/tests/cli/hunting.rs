//! `hunt`.
