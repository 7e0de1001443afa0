//! Gives crawlers the rules of another.

use foldhash::HashSet;

use super::audience::Territory;
use crate::edit::rewriting::working_copy::Patch;
use crate::robots::crawlers::Crawler;
use crate::robots::{Policy, Robots, Rule, Verdict};

/// What `model` obeys, read as `crawler` reads.
pub fn policy_of(robots: &Robots, model: &Crawler, crawler: &Crawler) -> std::sync::Arc<Policy> {
    robots.policy(&model.clone().with_dialect(crawler.dialect()))
}

/// The rules of `own` that `other` lacks.
pub fn unshared<'a>(own: &'a Policy, other: &Policy) -> Vec<&'a Rule> {
    let others: HashSet<_> = other.rules().iter().map(|rule| other.identity(rule)).collect();
    own.rules().iter().filter(|rule| !others.contains(&own.identity(rule))).collect()
}

pub fn remove_extra_rules(
    territory: &Territory<'_>,
    crawlers: &[&Crawler],
    old: &Robots,
    model: &Crawler,
) -> Patch {
    let mut offsets = HashSet::default();
    for crawler in crawlers {
        let (own, wanted) = (territory.robots.policy(crawler), policy_of(old, model, crawler));
        offsets.extend(unshared(&own, &wanted).iter().map(|rule| rule.span.start));
    }
    territory.remove_rules(offsets)
}

pub fn add_missing_rules(
    territory: &Territory<'_>,
    crawlers: &[&Crawler],
    old: &Robots,
    model: &Crawler,
) -> Patch {
    let (mut patch, mut added) = (Patch::new(territory.robots), HashSet::default());
    for crawler in crawlers {
        let (own, wanted) = (territory.robots.policy(crawler), policy_of(old, model, crawler));
        let Some(anchor) = territory.anchor(crawler, Verdict::Blocked) else { continue };
        for rule in unshared(&wanted, &own) {
            if added.insert((anchor.offset, rule.span.start)) {
                // An empty Disallow that is a rule at all allows everything.
                let value = if rule.value.is_empty() { "/".into() } else { old.spell_value(rule) };
                anchor.add(&mut patch, rule.verdict, &value);
            }
        }
    }
    patch
}
