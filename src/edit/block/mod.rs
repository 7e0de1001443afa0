//! Says what is wanted of some crawlers, and gets a file that is proved to do just that.
//!
//! [`rewrite`] does the work, for the `block` command in `plan` and for failed expectations in [`cure`].

mod audience;
pub mod cure;
mod groups;
mod imitation;
mod plan;
pub mod rewrite;
mod rules;
mod signals;
#[cfg(test)]
mod tests;
mod values;

#[cfg(feature = "cli")]
pub use plan::Blocked;
pub use plan::{BlockRequest, block};
