//! What changed, for whom, and what that costs.

use maud::{Html, html};

use super::words::{self, Tone, badge, prose};
use crate::checks::phrases;
use crate::common::words::{code, count, number, percent};
use crate::gate::{ChangeRow, Comparison, Cost, Impact, Status};
use crate::report::headline::sentence;
use crate::report::{Job, changes, safe, text_diff};
use crate::robots::Verdict;

const MOST_ROWS: usize = 50;
const MOST_SECTIONS: usize = 6;

/// `job` is `None` for `diff`, and `whom` are the crawlers that were compared.
pub fn of(comparison: &Comparison, job: Option<Job>, whom: &str) -> Html {
    let rows = comparison.change_rows();
    let preferences: Vec<_> = comparison.preference_changes().collect();
    let edits = &comparison.other_edits;
    let left_out: usize =
        [rows.len(), preferences.len(), edits.len()].iter().map(|all| all.saturating_sub(MOST_ROWS)).sum();
    html! {
        p.aside {
            @if job == Some(Job::Verify) { (safe::line(&comparison.new.name)) ", compared with " } @else { "Compared with " }
            (safe::line(&comparison.old.name))
        }
        ul.card {
            @if comparison.is_proved_equal() {
                li.change {
                    (badge(Tone::Good, "No change"))
                    p {
                        "Both versions allow and block the same URLs, for " (safe::line(whom))
                        @if comparison.shares_section { ", once Cloudflare has added its rules to both" }
                        ". This is proved for every possible URL."
                    }
                }
            }
            @if !comparison.undecided.is_empty() {
                li.change {
                    (badge(Tone::Doubt, "Undecided"))
                    p { "The rules are too tangled to compare in full, so there may be changes that are not listed here." }
                }
            }
            @for row in rows.iter().take(MOST_ROWS) { (verdict_change(comparison, row, job)) }
            @for (change, shift) in preferences.iter().take(MOST_ROWS) {
                li.change {
                    (badge(Tone::Plain, "Terms of use"))
                    div {
                        p { (prose(&sentence(&phrases::preference(change, shift)))) }
                        p.aside { "This states how content may be used, and blocks nothing. " (approval(change.status, job)) }
                    }
                }
            }
            @for edit in edits.iter().take(MOST_ROWS) {
                li.change {
                    (badge(Tone::Plain, "Other line"))
                    p { (prose(&sentence(&changes::other_edit(edit, |line| code(words::source_line(line)))))) }
                }
            }
            @if left_out > 0 { li.aside { "And " (count(left_out, "more change")) ", which the JSON report lists." } }
            @if let Some(impact) = &comparison.impact { (cost(impact, &comparison.known)) }
            @if !rows.is_empty() && comparison.known.pages == 0 {
                li.aside { "The cost was not counted, since no list of the site’s pages was read." }
            }
        }
        (text_diff(comparison))
    }
}

fn verdict_change(comparison: &Comparison, row: &ChangeRow<'_>, job: Option<Job>) -> Html {
    let (change, known) = (row.change, &comparison.known);
    html! {
        li.change {
            @match row.verdict {
                Verdict::Blocked => (badge(Tone::Bad, "Now blocked")),
                Verdict::Allowed => (badge(Tone::Doubt, "Now open")),
            }
            div {
                p { b { (prose(sentence(&phrases::urls(change)).trim_suffix('.'))) } " for " (prose(&words::crawlers(&row.crawlers))) }
                p.aside {
                    @if let Some(cost) = changes::cost(comparison, row) {
                        "This " (prose(&cost)) ". "
                    } @else if known.pages > 0 {
                        "It hits none of the " (count(known.pages, "known page")) ", but it may hit other URLs. "
                    }
                    @if phrases::needs_example(change) {
                        "If the site had " code { (words::source_line(&change.example)) } ", it would be hit. "
                    }
                    "The file " (prose(&changes::cause(row, |rule| code(words::source_line(rule))))) ". "
                    (approval(change.status, job))
                }
                @if let Some(share) = &change.cost.requests {
                    (bar(html! { "Requests by " (safe::line(share.crawler.token())) }, share.count, share.total, row.verdict))
                }
            }
        }
    }
}

fn approval(status: Status, job: Option<Job>) -> Html {
    html! {
        @if job == Some(Job::Check) {
            @match status {
                Status::Declared => "This change is on record as meant.",
                Status::Drift => b { "The live file was edited on the server, and a deploy would undo that." },
                Status::Undeclared => b { "Nobody has confirmed that this is meant." },
            }
        }
    }
}

/// All changes together, for the best known crawler that they hit.
fn cost(impact: &Impact, known: &Cost) -> Html {
    let sides = [(Verdict::Blocked, &impact.blocked, "loses"), (Verdict::Allowed, &impact.allowed, "gains")];
    html! {
        @for (now, total, verb) in sides.into_iter().filter(|(_, total, _)| total.pages > 0) {
            li.cost {
                h3 { "What " (safe::line(impact.crawler.token())) " " (verb) }
                (bar(html! { b { "Known pages" } }, total.pages, known.pages, now))
                @if known.clicks > 0 { (bar(html! { b { "Clicks from search" } }, total.clicks, known.clicks, now)) }
                @let sections = impact.sections.iter().map(|section| (section, if now.blocks() { &section.blocked } else { &section.allowed }));
                @for (section, hit) in sections.filter(|(_, hit)| hit.pages > 0).take(MOST_SECTIONS) {
                    @let name = html! {
                        @if section.path == "/" { "Pages at the top level" } @else { "Pages in " code { (words::source_line(&section.path)) } }
                    };
                    (bar(name, hit.pages, section.pages, now))
                }
            }
        }
    }
}

fn bar(name: Html, part: usize, whole: usize, now: Verdict) -> Html {
    // Any hit shows.
    let width = (part as f64 * 100.0 / whole.max(1) as f64).ceil();
    let tone = if now.blocks() { Tone::Bad } else { Tone::Doubt };
    html! {
        div.bar.(tone.class()) {
            span { (name) }
            span.track { i style={ "width:" (width) "%" } {} }
            span.figure { b { (percent(part, whole)) } " " (number(part)) " of " (number(whole)) }
        }
    }
}

fn text_diff(comparison: &Comparison) -> Html {
    let lines = text_diff::unified(&comparison.old, &comparison.new, false).unwrap_or_default();
    html! {
        @if let [_, _, lines @ ..] = &lines[..] {
            details {
                summary { "The edit, line by line" }
                pre.diff { @for line in lines { span.added[line.starts_with('+')].removed[line.starts_with('-')] { (line) } } }
            }
        }
    }
}
