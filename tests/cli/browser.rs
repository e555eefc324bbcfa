//! `--browser`.
