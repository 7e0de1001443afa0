//! The output of `suggest`.
