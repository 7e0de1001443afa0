//! All code that writes: fixes, `block`, `tidy`, `accept` and the first draft.

pub mod block;
pub mod tidy;
