//! What is known of a site: its files, its URLs, what its pages need, and its traffic. No I/O.

mod baselines;
mod evidence;
mod inventory;
#[cfg(feature = "cli")]
pub mod load;
pub mod pages;
mod requests;
mod tally;
pub mod traffic;

pub use baselines::{Baselines, Pair, PairKind, Site, Version};
pub use evidence::{Evidence, Observer};
pub use inventory::{Inventory, KnownUrl, UrlFacts};
pub use tally::{FlipTally, RuleId};
