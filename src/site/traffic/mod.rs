//! Clicks from exports, and requests from access logs.

mod activity;
mod busiest;
mod logged_url;
mod request;
mod user_agent;

pub use activity::{Activity, Requests, Share, Tally};
pub use busiest::Busiest;
pub use logged_url::{LoggedUrl, holds_address, is_parameter_name};
pub use request::{Request, Sender};
pub use user_agent::{Claim, UserAgents};
