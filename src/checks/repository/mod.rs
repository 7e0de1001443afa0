//! Findings about where a site's files lie, and what could not be fetched.

pub mod copies;
mod delivery;
mod files;

pub use delivery::{
    Answer, FetchFailure, no_file_served, not_found, site_down, unreachable, unreachable_source,
};
pub use files::{
    below_base_path, below_root, first_snapshot, misnamed, moved, no_baseline, skipped_template,
    unreadable_robots, unreadable_source,
};
