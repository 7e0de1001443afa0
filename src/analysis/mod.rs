//! Questions about a site's rules: what holds, what changes, and what is declared. No I/O.

mod change;
mod diff;
mod evidence;
pub mod expect;
mod expect_signals;
mod expectations;
mod failure;
mod flips;
pub mod gate;
mod loose_star;
mod near_miss;
mod other_lines;
mod site;
pub mod weakening;

pub use change::{Change, ChangeRow, Comparison, DecidingRule, PreferenceChange, Role, Status};
pub use evidence::{
    Blocked, BlockedUrls, Cost, Evidence, Impact, KnownPage, Observer, Section, cuts_segment,
};
pub use expectations::Expectations;
pub use other_lines::LineEdit;
pub use site::{Baselines, Pair, PairKind, Site, Version};
