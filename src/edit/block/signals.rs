//! States a preference for the whole site.

use foldhash::HashSet;

use super::audience::Territory;
use crate::edit::rewriting::directives::groups_read;
use crate::edit::rewriting::working_copy::Patch;
use crate::preferences::{Label, SignalLine, Spelling, Value};
use crate::robots::crawlers::Crawler;

/// The longest path speaks alone, so each Content-Signal line gets the value. A Content-Usage line is changed
/// only if it says otherwise.
pub fn state(territory: &Territory<'_>, crawlers: &[&Crawler], label: &Label, value: &Value) -> Patch {
    let robots = territory.robots;
    let (mut patch, mut added) = (Patch::new(robots), HashSet::default());
    for crawler in crawlers {
        let lines = || groups_read(robots, crawler).flatten().filter(|line| territory.owns(line.name.start));
        let mut is_site_wide = false;
        for line in lines() {
            let Some(SignalLine { spelling, path, values, .. }) = SignalLine::read(robots, line) else {
                continue;
            };
            let is_signal = spelling == Spelling::ContentSignal;
            is_site_wide |= is_signal && matches!(&*path, "" | "/");
            if values.get(label).map_or(is_signal, |stated| stated != value) {
                let pairs = with_pair(&robots.text(line.value.clone())[path.len()..], spelling, label, value);
                patch.replace(line.value.clone(), format!("{path} {pairs}").trim_start());
            }
        }
        if !is_site_wide
            && let Some(rule) = lines().find(|line| line.key.is_rule())
            && added.insert(rule.name.start)
        {
            patch.add_above(rule.name.start, format!("{}: {label}={value}", Spelling::ContentSignal.name()));
        }
    }
    patch
}

/// `pairs` with this one in place of any for its label, or else at the end.
fn with_pair(pairs: &str, spelling: Spelling, label: &Label, value: &Value) -> String {
    let (key, value) = (spelling.label(label), spelling.value(value.name()));
    let new = format!("{key}={value}");
    let is_stale = |pair: &str| pair.split('=').next().is_some_and(|name| name.trim() == key);
    let pairs = pairs.split(',').map(str::trim).filter(|pair| !pair.is_empty());
    let mut pairs: Vec<&str> = pairs.map(|pair| if is_stale(pair) { &new } else { pair }).collect();
    if !pairs.contains(&&*new) {
        pairs.push(&new);
    }
    pairs.join(", ")
}
