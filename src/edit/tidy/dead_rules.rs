//! Rules that decide nothing for anyone.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::common::grouping;
use crate::edit::rewriting::directives::groups_read;
use crate::edit::rewriting::working_copy::Patch;
use crate::prover::{Proof, Prover, access};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Line, Policy, Robots, Rule};

/// One rule of one policy.
struct Use {
    policy: Arc<Policy>,
    rule: usize,
}

/// Takes out rules one by one, each if it is needless without those before it. Also gives their number.
pub fn drop(robots: &Robots, crawlers: &[Crawler], prover: &Prover) -> Proof<(Patch, usize)> {
    let readers: Vec<&Crawler> = grouping::by_key(crawlers, |crawler| robots.policy_key(crawler))
        .iter()
        .map(|class| class[0])
        .collect();
    let mut uses: BTreeMap<usize, Vec<Use>> = BTreeMap::new();
    let has_section = robots.has_section();
    for line in readers.iter().flat_map(|crawler| groups_read(robots, crawler)).flatten() {
        if may_go(robots, line) && !(has_section && robots.is_in_section(&line.span())) {
            uses.entry(line.name.start).or_default();
        }
    }
    for policy in readers.iter().map(|crawler| robots.policy(crawler)) {
        for rule in policy.rules() {
            uses.entry(rule.span.start)
                .and_modify(|uses| uses.push(Use { policy: policy.clone(), rule: rule.id }));
        }
    }
    let (mut patch, mut gone, mut counts) = (Patch::new(robots), HashSet::default(), RuleCounts::of(robots));
    // From the end, so that of two equal rules the first stays.
    for (offset, uses) in uses.into_iter().rev() {
        if !counts.is_last(offset) && is_needless_in_all(&uses, &gone, prover)? {
            counts.remove(offset);
            gone.insert(offset);
            patch.remove_directive(offset);
        }
    }
    Ok((patch, gone.len()))
}

/// A rule that is misspelt or has no path is a mistake for `check` to show. `Allow: /` is there for people.
fn may_go(robots: &Robots, line: &Line) -> bool {
    let value = &robots.bytes()[line.value.clone()];
    line.key.is_rule()
        && Line::read(robots.bytes(), line.span(), Dialect::Rfc9309)
            .is_some_and(|strict| strict.key == line.key)
        && matches!(value, [] | [b'/' | b'*', ..])
        && (line.key, value) != (Key::Allow, b"/")
}

fn is_needless_in_all(uses: &[Use], gone: &HashSet<usize>, prover: &Prover) -> Proof<bool> {
    for Use { policy, rule } in uses {
        let rule = &policy.rules()[*rule];
        let stays = |other: &Rule| other.id != rule.id && !gone.contains(&other.span.start);
        if !access::is_needless(policy, rule, stays, prover)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// How many rules each group has left. Without one, a group would run on into the next.
struct RuleCounts<'a> {
    robots: &'a Robots,
    counts: HashMap<(Dialect, Option<usize>), usize>,
}

impl<'a> RuleCounts<'a> {
    const SYNTAXES: [Dialect; 2] = [Dialect::Google, Dialect::Rfc9309];

    fn of(robots: &'a Robots) -> Self {
        let mut counts = HashMap::default();
        for (dialect, reading) in Self::SYNTAXES.map(|dialect| (dialect, robots.reading(dialect))) {
            for line in reading.lines.iter().filter(|line| line.key.is_rule()) {
                *counts.entry((dialect, reading.group_at(line.name.start))).or_default() += 1;
            }
        }
        Self { robots, counts }
    }

    fn groups_at(&self, offset: usize) -> [(Dialect, Option<usize>); 2] {
        Self::SYNTAXES.map(|dialect| (dialect, self.robots.reading(dialect).group_at(offset)))
    }

    fn is_last(&self, offset: usize) -> bool {
        self.groups_at(offset).iter().any(|group| self.counts.get(group).is_none_or(|&count| count == 1))
    }

    fn remove(&mut self, offset: usize) {
        for group in self.groups_at(offset) {
            self.counts.entry(group).and_modify(|count| *count -= 1);
        }
    }
}
