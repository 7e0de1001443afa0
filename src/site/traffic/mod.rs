//! Clicks from exports, and requests from access logs.

#[cfg(feature = "cli")]
mod activity;
#[cfg(feature = "cli")]
mod busiest;
mod logged_url;
#[cfg(feature = "cli")]
mod request;
#[cfg(feature = "cli")]
mod user_agent;

#[cfg(feature = "cli")]
pub use activity::{Activity, Requests, Share, Tally};
#[cfg(feature = "cli")]
pub use busiest::Busiest;
pub use logged_url::LoggedUrl;
#[cfg(feature = "cli")]
pub use logged_url::{holds_address, is_parameter_name};
#[cfg(feature = "cli")]
pub use request::{Request, Sender};
#[cfg(feature = "cli")]
pub use user_agent::{Claim, UserAgents};
