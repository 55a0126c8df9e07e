//! `--kernel-tests`.
