//! All code that writes, or advises what to write. No I/O.

pub mod accept;
pub mod block;
pub mod cures;
pub mod draft;
pub mod fix;
pub mod ignores;
pub mod rewriting;
pub mod tidy;
pub mod trial;
mod undo;
