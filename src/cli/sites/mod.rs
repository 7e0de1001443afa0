//! Which sites a run is about, and what each is compared with.
//!
//! `find` searches a `tree`: the working copy, the index or a commit. `history` pairs today's sites with a
//! commit's, and `baselines` adds that and the live files to each site.

mod baselines;
mod commit;
mod config_file;
mod find;
mod history;
mod index;
mod listing;
mod lookup;
mod selection;
mod target;
mod tree;

pub use baselines::find_with_baselines;
pub use config_file::ConfigFile;
pub use find::{find, find_in};
pub use index::StagedSource;
pub use listing::{Listing, variants};
pub use lookup::Lookup;
pub use selection::nothing_found;
pub use target::{Presence, Role, Target};
pub use tree::Tree;
