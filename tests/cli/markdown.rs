//! `--markdown`.
