//! The proof that an edit moved nothing but what it was meant to.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::directives::{LineRole, groups_read};
use super::refusal::Refusal;
use super::urls::Demand;
use crate::common::grouping;
use crate::common::words::code;
use crate::gate::Flips;
use crate::preferences::{self, Label, Preferences, Spelling};
use crate::prover::{Proof, Prover};
use crate::robots::crawlers::Crawler;
use crate::robots::{Line, Policy, Robots};

/// What an edit may change for a crawler.
#[derive(Clone, Copy)]
pub enum Leeway<'a> {
    Nothing,
    /// These URLs may get this verdict.
    Urls(&'a Demand),
    AllVerdicts,
    Preference(&'a Label),
}

/// What a crawler is told besides verdicts.
struct Extras {
    preferences: Option<Preferences>,
    settings: BTreeSet<String>,
}

/// Proves that, but for `leeway`, each of `crawlers` has the same verdicts, preferences and settings.
pub fn nothing_else_moved<'a>(
    old: &Robots,
    new: &Robots,
    crawlers: impl IntoIterator<Item = &'a Crawler>,
    leeway: Leeway<'_>,
    prover: &Prover,
) -> Result<(), Refusal> {
    let has_preferences = preferences::has_any(old) || preferences::has_any(new);
    // One group of the new file can stand for thousands of the old, so it is read only once.
    let mut new_extras = HashMap::default();
    for class in grouping::by_key(crawlers, |crawler| (old.policy_key(crawler), new.policy_key(crawler))) {
        let crawler = class[0];
        let refuse = |what| Err(Refusal::SideEffect { crawler: crawler.to_string(), what });
        let demand = if let Leeway::Urls(demand) = leeway { Some(demand) } else { None };
        if !matches!(leeway, Leeway::AllVerdicts)
            && let Some(url) = first_flip(&old.policy(crawler), &new.policy(crawler), demand, prover)?
        {
            return refuse(format!("the verdict on {}", code(url)));
        }
        let extras = |robots| Extras {
            preferences: has_preferences.then(|| Preferences::of(robots, crawler)),
            settings: settings(robots, crawler),
        };
        let (before, after) =
            (extras(old), new_extras.entry(new.policy_key(crawler)).or_insert_with(|| extras(new)));
        if let (Some(before), Some(after)) = (&before.preferences, &after.preferences) {
            let is_meant = |label: &Label| matches!(leeway, Leeway::Preference(meant) if meant == label);
            let differences = preferences::differences(before, after, prover)?;
            if let Some(moved) = differences.iter().find(|moved| !is_meant(&moved.label)) {
                return refuse(format!("{} on {}", code(moved.label.name()), code(&moved.example)));
            }
        }
        // A crawler that may fetch nothing has no use for a Crawl-delay.
        if !demand.is_some_and(Demand::is_ban)
            && let Some(line) = before.settings.symmetric_difference(&after.settings).next()
        {
            return refuse(code(line));
        }
    }
    Ok(())
}

/// The lines that speak to `crawler` and state no verdict or preference.
fn settings(robots: &Robots, crawler: &Crawler) -> BTreeSet<String> {
    let is_setting = |line: &&Line| {
        LineRole::of(robots, line) == LineRole::Setting && Spelling::of(robots, line).is_none()
    };
    let spell = |line: &Line| {
        format!("{}: {}", robots.text(line.name.clone()).to_lowercase(), robots.text(line.value.clone()))
    };
    groups_read(robots, crawler).flatten().filter(is_setting).map(spell).collect()
}

/// A URL on which the two disagree, other than as `demand` asks.
pub fn first_flip(
    old: &Policy,
    new: &Policy,
    demand: Option<&Demand>,
    prover: &Prover,
) -> Proof<Option<String>> {
    let flips = Flips::new(old, new);
    let regions = flips.causes().flat_map(|cause| {
        let asked = demand.filter(|demand| demand.verdict == cause.verdict_now());
        let unasked = move |won| match asked {
            Some(demand) => demand.globs(new.dialect()).outside(won),
            None => vec![won],
        };
        flips.regions(cause, unasked, |_| true)
    });
    prover.first_example(regions, new.dialect())
}
