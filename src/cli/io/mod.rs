//! Where bytes come from: files, standard input, git and HTTP.

mod excluded;
mod git;
mod guard;
pub mod http;
mod live;
mod source;
mod workspace;

pub use excluded::Excluded;
pub use git::{Departure, Git, Revision, Staged, tracked_though_ignored};
pub use guard::Reach;
pub use http::{FetchError, FetchOptions, Fetched, Follow, Http, shown};
pub use live::{Live, fetch_all, side_by_side};
pub use source::Source;
pub use workspace::{SIZE_LIMIT, Workspace, read_limited, relative, slashed, tidy};
