//! What one file tells one crawler.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;

use super::effect::Effect;
use crate::common::side::Side;

use crate::preferences::{self, Preferences};
use crate::prover::{Prover, Region};
use crate::robots::Directive;
use crate::robots::crawlers::Crawler;
use crate::robots::{Policy, Robots, Verdict, verdict_of};

pub type Regions<'r> = Box<dyn Iterator<Item = Region<'r>> + 'r>;

pub struct View {
    pub robots: Arc<Robots>,
    crawler: Crawler,
    pub policy: Arc<Policy>,
    preferences: OnceCell<Preferences>,
    lines: OnceCell<HashSet<Directive>>,
}

impl View {
    pub fn of(robots: &Arc<Robots>, crawler: &Crawler) -> Self {
        Self {
            robots: robots.clone(),
            crawler: crawler.clone(),
            policy: robots.policy(crawler),
            preferences: OnceCell::new(),
            lines: OnceCell::new(),
        }
    }

    pub fn preferences(&self) -> &Preferences {
        self.preferences.get_or_init(|| Preferences::of(&self.robots, &self.crawler))
    }

    /// Its rules, then its preferences.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let rules = self.policy.rules().iter().map(|rule| self.robots.spell(rule));
        rules.chain(self.preferences().lines().iter().map(ToString::to_string))
    }

    pub fn has_line(&self, line: &Directive) -> bool {
        self.lines.get_or_init(|| self.lines().map(|text| Directive::of(&text)).collect()).contains(line)
    }

    /// Whether it has a line that was added, or lacks one that was removed.
    pub fn has_edit(&self, side: Side, line: &Directive) -> bool {
        self.has_line(line) == (side == Side::New)
    }

    /// Whether a URL that `glob` stands for is already as `effect` would leave it.
    pub fn agrees_at(&self, glob: &str, effect: &Effect) -> bool {
        match effect {
            Effect::Verdict(now) => verdict_of(self.policy.decide(glob)) == *now,
            Effect::Preference(shift) => {
                self.preferences().stated_for(glob).strictness(&shift.label) == shift.strictness().new
            }
        }
    }

    /// The parts of `region` to which it gives this verdict.
    pub fn with_verdict<'r>(&'r self, region: Region<'r>, verdict: Verdict) -> Regions<'r> {
        Box::new(region.split(&self.policy, verdict).map(|(_, part)| part))
    }

    /// The parts of `region` that are not yet as `effect` would leave them.
    pub fn disagreeing<'r>(&'r self, region: Region<'r>, effect: &Effect, prover: &Prover) -> Regions<'r> {
        let shift = match effect {
            Effect::Verdict(now) => return self.with_verdict(region, !*now),
            Effect::Preference(shift) => shift,
        };
        // What cannot be decided excuses nothing.
        let Ok(mut cells) = preferences::cells(region.clone(), self.preferences(), prover) else {
            return Box::new(std::iter::once(region));
        };
        cells.retain(|cell| cell.stated.strictness(&shift.label) != shift.strictness().new);
        // Of a URL that it blocks, a file states nothing either way.
        Box::new(cells.into_iter().map(|cell| cell.region).chain(self.with_verdict(region, Verdict::Blocked)))
    }
}
