//! Preferences on the use of content, as Content-Signal and Content-Usage lines state them. No I/O.
//!
//! Each of the two spellings is resolved alone: the longest path that matches a URL speaks for it, and
//! lines with the same path combine. Where two lines give a label a value, the stricter wins. A preference
//! counts only on URLs that the crawler may fetch.

mod changes;
mod label;
mod line;
mod partition;
#[cfg(test)]
mod properties;
mod statements;

pub use changes::{Disagreement, differences, disagreements};
pub use label::{Label, Value};
pub use line::{Fault, SignalLine, Spelling};
pub use partition::cells;
pub use statements::{Preferences, Statement};

use foldhash::HashSet;

use crate::prover::{Proof, Prover, Region};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;
#[cfg(feature = "cli")]
use crate::robots::pattern::EVERYTHING;
use crate::robots::{Directive, Key, Robots};

/// Whether the file has a preference line at all. Most have none, and then nothing else need be asked.
pub fn has_any(robots: &Robots) -> bool {
    robots.reading(Dialect::Google).lines.iter().any(|line| Spelling::of(robots, line).is_some())
}

/// Groups can be combined so that a small file gives each crawler many lines of its own.
pub fn is_comparable(files: &[&Robots], classes: &[Vec<&Crawler>]) -> bool {
    const MOST_LINES: usize = 5_000_000;
    /// Each preference costs a proof, which is the work of reading this many lines.
    const PROOF: usize = 25;
    let mut work = 0;
    for robots in files {
        for class in classes {
            let cost = |line| if Spelling::of(robots, line).is_some() { PROOF } else { 1 };
            work += robots.lines_read(class[0]).map(cost).sum::<usize>();
            if work > MOST_LINES {
                return false;
            }
        }
    }
    true
}

/// What is stated for `url`, a path or a full URL, by label. Nothing is, if the crawler may not fetch it.
#[cfg(feature = "cli")]
pub fn at(robots: &Robots, crawler: &Crawler, url: &str) -> Vec<Statement> {
    Preferences::of(robots, crawler).at(url).into_iter().cloned().collect()
}

/// URLs on which a label lacks the value that is wanted.
#[derive(Clone, Debug)]
pub struct SignalBreach {
    /// What is stated instead, if anything is.
    pub found: Option<Statement>,
    pub example: String,
}

/// Where in `region` the crawler may fetch a URL and `label` is not `wanted`: one for each deciding line,
/// and one for the URLs on which no line speaks.
pub fn breaches(
    robots: &Robots,
    crawler: &Crawler,
    label: &Label,
    wanted: &Value,
    region: Region<'_>,
    prover: &Prover,
) -> Proof<Vec<SignalBreach>> {
    breaches_of(&Preferences::of(robots, crawler), label, wanted, region, prover)
}

fn breaches_of(
    preferences: &Preferences,
    label: &Label,
    wanted: &Value,
    region: Region<'_>,
    prover: &Prover,
) -> Proof<Vec<SignalBreach>> {
    let (mut breaches, mut reported) = (Vec::new(), HashSet::default());
    for cell in cells(region, preferences, prover)? {
        let found = cell.stated.get(label);
        let line = found.map(|found| found.start);
        if found.is_none_or(|found| found.value != *wanted)
            && !reported.contains(&line)
            && let Some(example) = partition::fetchable_url(cell.region, &[&preferences.policy], prover)?
        {
            reported.insert(line);
            breaches.push(SignalBreach { found: found.cloned(), example });
        }
    }
    Ok(breaches)
}

/// A value that is stated for the site as a whole.
#[derive(Clone, Debug)]
#[cfg(feature = "cli")]
pub struct SiteWide {
    pub statement: Statement,
    /// Whether a line for some path says otherwise, so that the value would fail as an expectation.
    pub has_exceptions: bool,
}

/// The site-wide values, by label. A crawler that may fetch nothing has none.
#[cfg(feature = "cli")]
pub fn site_wide(robots: &Robots, crawler: &Crawler, prover: &Prover) -> Proof<Vec<SiteWide>> {
    let preferences = Preferences::of(robots, crawler);
    let statements = preferences.stated_for(EVERYTHING).all();
    let everything = || Region::matching(EVERYTHING);
    if statements.is_empty()
        || partition::fetchable_url(everything(), &[&preferences.policy], prover)?.is_none()
    {
        return Ok(Vec::new());
    }
    let mut values = Vec::new();
    for statement in statements {
        let exceptions = breaches_of(&preferences, &statement.label, &statement.value, everything(), prover)?;
        values.push(SiteWide { statement: statement.clone(), has_exceptions: !exceptions.is_empty() });
    }
    Ok(values)
}

/// Whether it is a Content-Signal or Content-Usage line.
pub fn is_preference(line: &Directive) -> bool {
    let name = line.value.split(':').next().unwrap_or_default();
    line.key == Key::Other && Spelling::ALL.iter().any(|spelling| spelling.name().eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn star_group(lines: &str) -> Robots {
        Robots::parse(format!("User-agent: *\n{lines}\n"))
    }

    /// As `label=value@line`.
    fn stated(lines: &str, url: &str) -> String {
        let show = |stated: &Statement| format!("{stated}@{}", stated.place.line().unwrap_or(0));
        at(&star_group(lines), &Crawler::named("GPTBot"), url).iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn no_wins_between_lines_and_between_spellings() {
        assert_eq!(stated("Content-Signal: ai-train=yes\ncontent-signal: ai-train=no", "/"), "ai-train=no@3");
        let both = "Content-Signal: ai-train=no, search=yes\nContent-Usage: /a train-ai=y, search=n";
        assert_eq!(stated(both, "https://example.com/a"), "ai-train=no@2 search=no@3");
    }

    #[test]
    fn the_longest_path_speaks_alone() {
        let lines = "Content-Usage: train-ai=n\nContent-Usage: /é/ search=y\nContent-Usage: /b/ Search=y";
        assert_eq!(stated(lines, "/a"), "ai-train=no@2");
        assert_eq!(stated(lines, "/%C3%A9/1"), "search=yes@3");
        assert_eq!(stated(lines, "/b/1"), "");
    }

    #[test]
    fn nothing_is_stated_for_a_blocked_url() {
        assert_eq!(stated("Content-Signal: ai-train=no\nDisallow: /a/", "/a/1"), "");
    }

    #[test]
    fn a_site_wide_value_knows_of_its_exceptions() {
        let values = |lines| {
            let values = site_wide(&star_group(lines), &Crawler::named("GPTBot"), &Prover::default());
            let show = |value: &SiteWide| format!("{} {}", value.statement, value.has_exceptions);
            values.expect("decided").iter().map(show).collect::<Vec<_>>()
        };
        assert_eq!(
            values("Content-Signal: search=yes, ai-train=no\nContent-Signal: /a/ search=yes"),
            ["ai-train=no true", "search=yes false"]
        );
        assert_eq!(values("Content-Signal: ai-train=no\nDisallow: /"), [""; 0]);
    }

    #[test]
    fn the_key_ignores_order_and_place() {
        let robots = Robots::parse(
            "User-agent: a\nContent-Signal: search=yes, ai-train=no\nAllow: /\n\
             User-agent: b\nAllow: /\nContent-Signal: ai-train=no\nContent-Signal: search=yes\n\
             User-agent: c\nContent-Signal: search=yes\nAllow: /\n",
        );
        let [a, b, c] = ["a", "b", "c"].map(|token| Preferences::of(&robots, &Crawler::named(token)));
        assert!(a.key() == b.key());
        assert!(a.key() != c.key());
    }
}
