//! Git, as a subprocess.

mod changes;
mod command;
mod objects;

pub use changes::{Departure, Staged, tracked_though_ignored};
pub use objects::{Git, Revision};
