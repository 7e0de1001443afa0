//! The library's entry: text in, typed results out.

mod editing;
mod input;
mod results;

use std::sync::Arc;

pub use editing::{block, tidy};
pub use input::Input;
pub use results::{Change, Decision, Diff, Edited, Error, Finding, Fixed, Outcome};

use crate::checks::{self, Options};
use crate::edit::cures::Shown;
use crate::edit::{self, fix::FixSelection};
use crate::finding::Safety;
use crate::robots::crawlers::Crawler;
use crate::robots::{CrawlerScope, Robots, verdict_of};
use crate::site::{Evidence, Pair};
use crate::{gate, pipeline};
use input::named;

/// Lints the file, proves the expectations, and judges the changes against each baseline.
///
/// # Errors
/// If the expectations have mistakes, the file is past a limit, or a page cannot be read in full.
pub fn check(input: &Input) -> Result<Outcome, Error> {
    let config = input.config()?;
    let site = input.site(&config)?;
    let evidence = input.evidence(&site)?;
    let options = Options { has_every_baseline: site.baselines.has_file(), ..Options::default() };
    Ok(Outcome::of(pipeline::check(&site, &evidence, &options, Shown::All, Vec::new())))
}

/// What changes from one file to the other, for every crawler and every URL but `/robots.txt`.
///
/// ```
/// let diff = robotslint::diff("", "User-agent: GPTBot\nDisallow: /news/\n")?;
/// assert_eq!(diff.changes()[0].example, "/news/");
/// # Ok::<(), robotslint::Error>(())
/// ```
///
/// # Errors
/// If a file is past a limit, or a proof runs out of budget.
pub fn diff(old: impl Into<Vec<u8>>, new: impl Into<Vec<u8>>) -> Result<Diff, Error> {
    let pair = Pair::as_served(
        Arc::new(Robots::new(named("old", old))),
        Arc::new(Robots::new(named("new", new))),
        None,
    );
    let comparison =
        gate::compare(&pair, &CrawlerScope::of(&[&pair.old, &pair.new], [])?, &Evidence::default());
    match comparison.undecided.first() {
        Some(undecided) => Err(Error::refused(checks::changes::undecided(undecided).message)),
        None => Ok(Diff::of(comparison)),
    }
}

/// Whether `crawler` may fetch `url`, a path or a full URL, and which line says so.
///
/// ```
/// use robotslint::{Crawler, Verdict};
///
/// let decision = robotslint::verdict("User-agent: *\nDisallow: /a\n", &Crawler::named("GPTBot"), "/about");
/// assert_eq!((decision.verdict, decision.line), (Verdict::Blocked, Some(2)));
/// ```
pub fn verdict(robots: impl Into<Vec<u8>>, crawler: &Crawler, url: &str) -> Decision {
    let robots = Robots::parse(robots);
    let policy = robots.policy(crawler);
    let winner = policy.decide(&crawler.dialect().path(url));
    Decision {
        verdict: verdict_of(winner),
        group: robots.group_token(crawler).map(String::from),
        rule: winner.map(|rule| robots.spell(rule)),
        line: winner.and_then(|rule| robots.place(rule.value.clone()).line()),
    }
}

/// The file with every fix applied, up to this safety. What is not plainly a robots.txt comes back as it is.
///
/// # Errors
/// As [`check`].
pub fn fix(input: &Input, up_to: Safety) -> Result<Fixed, Error> {
    let config = input.config()?;
    let evidence = input.evidence(&input.site(&config)?)?;
    let fixed = edit::fix::fix(&config, input.robots.clone(), &evidence, FixSelection { up_to, only: &[] })?;
    Ok(Fixed { text: fixed.file.bytes.clone(), edits: fixed.edits })
}
