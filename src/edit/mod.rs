//! All code that writes, or advises what to write. No I/O.

pub mod accept;
pub mod block;
pub mod cures;
#[cfg(feature = "cli")]
pub mod draft;
pub mod fix;
#[cfg(feature = "cli")]
pub mod ignores;
pub mod rewriting;
pub mod tidy;
pub mod trial;
mod undo;
mod waiver;
