//! Lints robots.txt, and proves what a change to it does to every URL.
//!
//! [`check()`], [`diff()`], [`verdict()`], [`fix()`], [`block()`] and [`tidy()`] take text in memory and do no
//! I/O. The commands run the same code. Leave out the default `cli` feature to build without flags, HTTP, git
//! and file search.
//!
//! A site can assert its expectations in its own test:
//!
//! ```
//! use robotslint::Input;
//!
//! # fn render_robots_txt() -> String { "User-agent: *\nDisallow: /admin/\n".into() }
//! let expectations = "
//! expect:
//!   - crawlers: all
//!     must-allow: [/, /administration, /products/*]
//!     must-block: [/admin/]
//! ";
//! let outcome = robotslint::check(&Input::new(render_robots_txt()).expectations(expectations))?;
//! assert!(outcome.passed(), "{outcome}");
//! # Ok::<(), robotslint::Error>(())
//! ```
//!
//! For many verdicts on one file, keep its [`Policy`]:
//!
//! ```
//! use robotslint::{Crawler, Robots};
//!
//! let robots = Robots::parse("User-agent: *\nDisallow: /admin\n");
//! let policy = robots.policy(&Crawler::named("Googlebot"));
//! assert!(policy.allows("/about"));
//! assert!(!policy.allows("/administration"));
//! ```

mod api;
mod checks;
#[cfg(feature = "cli")]
mod cli;
mod common;
mod config;
mod edit;
mod finding;
mod gate;
mod pipeline;
mod preferences;
#[cfg(test)]
mod properties;
mod prover;
mod report;
mod robots;
mod site;

pub use api::{
    Change, Decision, Diff, Edited, Error, Finding, Fixed, Input, Outcome, block, check, diff, fix, tidy,
    verdict,
};
#[cfg(feature = "cli")]
pub use cli::run;
pub use common::file::Edit;
pub use finding::{Level, Safety};
#[cfg(feature = "cli")]
pub use report::Format;
pub use robots::crawlers::Crawler;
pub use robots::pattern::Dialect;
pub use robots::{Policy, Robots, Verdict};
