//! The library's edits.
