//! One sentence on what matters most. It claims no more than was proved.

use std::cmp::Reverse;

use super::story::{SiteStories, Story};
use super::{Job, SiteStatus, changes};
use crate::checks::phrases;
use crate::common::words::count;
use crate::finding::{Check, CheckFlag};
use crate::gate::{ChangeRow, Comparison, Difference, Effect, Impact};
use crate::robots::Verdict;
use crate::robots::crawlers::CrawlerList;

/// How a format names crawlers.
pub type Naming = fn(&CrawlerList) -> String;

/// What the costliest change does, unless something worse is wrong.
pub fn of_site(told: &SiteStories<'_>, job: Job, name: Naming) -> String {
    let (site, mut stories) = (told.site, told.stories.iter());
    let fault = match told.status {
        SiteStatus::Failed => stories.find(|story| story.diagnostic.check != Check::LiveUnreachable),
        SiteStatus::Unreachable => stories.find(|story| story.diagnostic.check == Check::LiveUnreachable),
        SiteStatus::Passed => None,
    };
    let changed =
        site.comparisons.iter().filter(|comparison| job == Job::Check && !comparison.differences.is_empty());
    let changed = changed.min_by_key(|comparison| {
        Reverse((comparison.differences[0].status, comparison.newly_blocked().rank()))
    });
    match (fault, changed) {
        (_, Some(changed)) if site.is_gone => {
            format!("The site has no robots.txt any more. {}", of_diff(changed, name))
        }
        (Some(fault), Some(changed))
            if is_about_change(fault) && changed.differences[0].effect.verdict().is_some() =>
        {
            of_diff(changed, name)
        }
        (Some(fault), _) => sentence(&fault.diagnostic.message),
        (None, Some(changed)) => of_diff(changed, name),
        (None, None) if site.is_unread => "The file could not be read.".into(),
        (None, None) if site.comparisons.is_empty() && site.matches_snapshot() => {
            "Nothing has changed since the snapshot.".into()
        }
        (None, None) if site.comparisons.is_empty() => {
            "No errors, but there is no earlier version to compare with.".into()
        }
        (None, None) if !site.comparisons.iter().all(Comparison::is_proved_equal) => {
            "The served file behaves differently.".into()
        }
        (None, None) if job == Job::Verify => "The served file behaves as it should.".into(),
        (None, None) => "Nothing changes for any crawler.".into(),
    }
}

/// A count of pages tells what a change does, but not that a stylesheet or the whole site is lost.
fn is_about_change(story: &Story<'_>) -> bool {
    let worst = story.diagnostic.check;
    worst != Check::SiteBlocked
        && !worst.has(CheckFlag::HarmsPages)
        && story
            .findings
            .iter()
            .any(|found| matches!(found.check, Check::UndeclaredChange | Check::SnapshotStale))
}

/// What all the changes of a comparison come to.
pub fn of_diff(comparison: &Comparison, name: Naming) -> String {
    let rows = comparison.change_rows();
    // Pages counted for a minor crawler must not hide that a search engine loses URLs.
    let leads = |impact: &Impact| {
        rows.first().is_none_or(|row| row.crawlers[0].prominence() >= impact.crawler.prominence())
    };
    if let Some(impact) =
        changes::impact(comparison).filter(|_| comparison.impact.as_ref().is_some_and(leads))
    {
        return impact;
    }
    let mut parts = Vec::new();
    let mut named = None;
    for now in [Verdict::Blocked, Verdict::Allowed] {
        let alike: Vec<&ChangeRow<'_>> = rows.iter().filter(|row| row.verdict == now).collect();
        let Some(first) = alike.iter().min_by_key(|row| row.crawlers[0].prominence()) else { continue };
        let is_named = named.replace(&first.crawlers) == Some(&first.crawlers);
        let whom = if is_named { "them".into() } else { name(&first.crawlers) };
        let more = (alike.len() > 1).then(|| format!(" (and {})", count(alike.len() - 1, "more change")));
        parts.push(of_change(first.change, &whom) + &more.unwrap_or_default());
    }
    match changes::preferences(comparison).first() {
        _ if !parts.is_empty() => format!("This {}.", parts.join(", and ")),
        Some(preference) => format!("The terms of use change: {preference}."),
        None if comparison.is_proved_equal() => "No URL is newly blocked or allowed.".into(),
        None => "Whether anything changes could not be decided.".into(),
    }
}

/// ``blocks everything under `/cart/` for Googlebot``.
pub fn of_change(change: &Difference, whom: &str) -> String {
    match &change.effect {
        Effect::Verdict(now) => format!("{} {} for {whom}", phrases::verb(*now), phrases::urls(change)),
        Effect::Preference(shift) => phrases::preference(change, shift),
    }
}

/// A message as a sentence. A file, a URL or a crawler at its start keeps its spelling.
pub fn sentence(message: &str) -> String {
    let first = message.split(' ').next().unwrap_or_default();
    let is_word = first.bytes().all(|byte| byte.is_ascii_lowercase()) && !first.ends_with("bot");
    let mut sentence = if message.ends_with(['.', '?']) { message.to_owned() } else { format!("{message}.") };
    if is_word {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}
