//! The must-block items of a draft, from the Disallow rules that Googlebot reads.

use std::sync::Arc;

use super::{KnownPages, holds, topics};
use crate::common::words::{code, list, number};
use crate::config;
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH, STAR};
use crate::robots::pattern;
use crate::robots::{Policy, Robots, Rule, is_open_prefix, stray_syntax_in};

/// A longer draft would be a copy of robots.txt, and nobody would read it.
const MOST_RULES: usize = 12;
const MOST_TRIED: usize = 40;

/// Each entry goes to the broadest of these for which it holds.
const CRAWLER_SETS: [&[&str]; 4] = [&["all"], &[STAR], &MAIN_SEARCH, &[MAIN_SEARCH[0]]];

#[derive(Clone, Default)]
struct Entries {
    allow: Vec<String>,
    block: Vec<String>,
}

/// The entries of each of `CRAWLER_SETS`.
#[derive(Clone, Default)]
struct Items([Entries; CRAWLER_SETS.len()]);

impl Items {
    fn repeats(&self, candidate: &Entries) -> bool {
        self.0.iter().any(|item| candidate.block.iter().any(|entry| item.block.contains(entry)))
    }

    fn with(&self, set: usize, candidate: &Entries) -> Self {
        let mut items = self.clone();
        let item = &mut items.0[set];
        item.block.extend_from_slice(&candidate.block);
        for exception in &candidate.allow {
            if !item.allow.contains(exception) {
                item.allow.push(exception.clone());
            }
        }
        items
    }

    fn yaml(&self) -> String {
        let mut yaml = String::new();
        for (set, item) in CRAWLER_SETS.iter().zip(&self.0).filter(|(_, item)| !item.block.is_empty()) {
            yaml += "\n  # Blocked today. A final slash takes in everything below.\n";
            if !item.allow.is_empty() {
                yaml += "  # A must-allow entry inside one of them is an exception.\n";
            }
            let names: Vec<String> = set.iter().map(|name| (*name).to_owned()).collect();
            yaml += &config::expect_item(&names, &item.allow, &item.block);
        }
        yaml
    }
}

/// Items that hold together with the `earlier` ones, and comments on the rules that are left out.
pub fn items(robots: &Arc<Robots>, pages: &KnownPages, earlier: &str) -> String {
    let googlebot = robots.policy(&Crawler::named(MAIN_SEARCH[0]));
    let (mut items, mut taken, mut suspect) = (Items::default(), 0, Vec::new());
    for rule in topics::ranked(&googlebot).into_iter().take(MOST_TRIED) {
        // An entry would declare as meant what may be the worst fault of the file.
        if globs(&googlebot, rule).any(|glob| pages.submits_blocked_page_in(glob)) {
            suspect.push(code(robots.spell(rule)));
            continue;
        }
        let Some(candidate) = candidate(robots, &googlebot, rule).filter(|entries| !items.repeats(entries))
        else {
            continue;
        };
        let mut trials = (0..CRAWLER_SETS.len()).map(|set| items.with(set, &candidate));
        if let Some(better) = trials.find(|trial| holds(robots, &format!("{earlier}{}", trial.yaml()))) {
            (items, taken) = (better, taken + 1);
        }
        if taken == MOST_RULES {
            break;
        }
    }

    let mut yaml = items.yaml();
    let left = googlebot.rules().iter().filter(|rule| rule.verdict.blocks()).count() - taken;
    if left > 0 {
        yaml += &format!(
            "\n  # Not listed: {} of Googlebot's Disallow rules. This draft takes up to {MOST_RULES} that\n  \
             # hold for every URL they match. A baseline guards them all against change.\n",
            number(left)
        );
    }
    if !suspect.is_empty() {
        yaml += "  # Look into these, which block pages that the sitemap lists:\n";
        yaml += &config::comment(&list(&suspect, 4));
    }
    yaml
}

fn globs<'a>(policy: &'a Policy, rule: &Rule) -> impl Iterator<Item = &'a str> {
    policy.ranks_of(rule).map(|rank| policy.index().glob(rank))
}

/// The entries for a Disallow, with the Allow rules inside it as exceptions.
fn candidate(robots: &Robots, policy: &Policy, rule: &Rule) -> Option<Entries> {
    let glob = |rule| globs(policy, rule).next().unwrap_or_default();
    let value = robots.spell_value(rule);
    let entry = config::entry_for_rule(&value, Verdict::Blocked)?;
    let (block, outer) = match entry.strip_suffix('*') {
        // `/admin*` would declare the overreach of `Disallow: /admin`, which is for the owner to decide.
        Some(page) if is_open_prefix(policy.pattern(rule)) => {
            (vec![page.to_owned(), format!("{page}/")], format!("{}/*", policy.pattern(rule)))
        }
        _ => (vec![entry], glob(rule).to_owned()),
    };
    let folder = block.last().filter(|entry| entry.ends_with('/') && !entry.contains('*'));

    let mut exceptions = Vec::new();
    for other in policy.rules().iter().filter(|other| other.verdict.allows()) {
        let value = robots.spell_value(other);
        if pattern::matches(&outer, glob(other)) {
            exceptions.push(value);
        } else if let (Some(folder), Some(ending)) = (folder, value.strip_prefix("/*"))
            && policy.pattern(other).len() >= policy.pattern(rule).len()
        {
            // `Allow: /*.css$` reaches into every folder whose rule is no longer.
            exceptions.push(format!("{folder}*{ending}"));
        }
    }
    let allow: Vec<String> =
        exceptions.iter().filter_map(|value| config::entry_for_rule(value, Verdict::Allowed)).collect();
    let has_stray_syntax =
        block.iter().chain(&allow).chain([&value]).any(|entry| stray_syntax_in(entry).is_some());
    (allow.len() <= MOST_RULES && !has_stray_syntax).then_some(Entries { allow, block })
}
