//! Changes and their cost in words, as findings and reports both say them.

use crate::common::side::Side;
use crate::common::words::{code, count, list, number, percent};
use crate::gate::{Cost, Difference, Effect, PreferenceShift};
use crate::robots::Verdict;

/// The pattern of the rule that tells best which URLs change.
fn pattern(change: &Difference) -> &str {
    let of = |side| Some(change.lines[side].as_ref()?.text.split_once(": ")?.1);
    let own = of(change.side).unwrap_or("/");
    // A new `Allow: /` opens only what was blocked.
    let opens_all = change.effect == Effect::Verdict(Verdict::Allowed) && matches_all(own);
    of(Side::Old).filter(|_| opens_all).unwrap_or(own)
}

fn matches_all(pattern: &str) -> bool {
    matches!(pattern.trim_matches('*'), "" | "/")
}

fn is_site_wide(change: &Difference) -> bool {
    matches_all(pattern(change))
}

/// Which URLs a change of verdict is about, told from its rule so that no made-up URL reads as a real one.
pub fn urls(change: &Difference) -> String {
    let prefix = pattern(change).trim_end_matches('*');
    match (change.is_total, code(prefix)) {
        (true, _) if is_site_wide(change) => "the whole site".into(),
        (false, _) if is_site_wide(change) => "URLs across the site".into(),
        _ if prefix.contains('*') => format!("URLs that match {}", code(pattern(change))),
        _ if let Some(page) = pattern(change).strip_suffix('$') => code(page),
        (true, folder) if prefix.ends_with('/') => format!("everything under {folder}"),
        (false, folder) if prefix.ends_with('/') => format!("URLs under {folder}"),
        (true, start) => format!("every URL that starts with {start}"),
        (false, start) => format!("URLs that start with {start}"),
    }
}

/// Whether [`urls`] leaves open which URL is hit, so that a made-up one helps.
pub fn needs_example(change: &Difference) -> bool {
    !change.is_known
        && (!change.is_total || !is_site_wide(change) && pattern(change).trim_end_matches('*').contains('*'))
}

/// `` `ai-train` goes from `no` to `yes` for GPTBot ``.
pub fn preference(change: &Difference, shift: &PreferenceShift) -> String {
    let value = |side| shift.values[side].as_ref().map_or("nothing".to_owned(), |value| code(value.name()));
    let place = if change.example == "/" {
        String::new()
    } else {
        format!(", on a URL such as {},", code(&change.example))
    };
    format!(
        "{} goes from {} to {}{place} for {}",
        code(shift.label.name()),
        value(Side::Old),
        value(Side::New),
        change.crawlers
    )
}

/// `blocks` or `opens`.
pub fn verb(now: Verdict) -> &'static str {
    if now.blocks() { "blocks" } else { "opens" }
}

/// `blocks 13 pages, 41 images and 1 script`, if anything was hit. `known` is all there is.
pub fn cost(cost: &Cost, now: Verdict, known: &Cost, example: Option<&str>) -> Option<String> {
    let mut hit: Vec<String> = cost.others.iter().map(|(kind, &total)| count(total, kind.noun())).collect();
    if cost.pages > 0 {
        let of_known = || format!("{} of {}", number(cost.pages), count(known.pages, "known page"));
        hit.insert(0, if hit.is_empty() { of_known() } else { count(cost.pages, "page") });
    }
    let mut parts = Vec::new();
    if !hit.is_empty() {
        parts.push(format!("{} {}", verb(now), list(&hit, hit.len())));
        let has_clicks = cost.pages > 0 && known.clicks > 0;
        parts.extend(has_clicks.then(|| format!("with {} of clicks", percent(cost.clicks, known.clicks))));
        parts.extend(
            example.map(|url| format!("{} {}", if has_clicks { "among them" } else { "such as" }, code(url))),
        );
    }
    if let Some(share) = &cost.requests {
        let verb = if now.blocks() { "saves" } else { "allows" };
        parts.push(format!("{verb} {} of {}'s requests", percent(share.count, share.total), share.crawler));
        if cost.pages == 0 && known.clicks > 0 && now.blocks() {
            parts.push("costs no known clicks".to_owned());
        }
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// As [`cost`], for one change of verdict.
pub fn cost_of(change: &Difference, known: &Cost) -> Option<String> {
    let example = (change.is_known && !is_site_wide(change)).then_some(change.example.as_str());
    cost(&change.cost, change.effect.verdict()?, known, example)
}
