//! One file for a reader who opens no terminal: the verdict, what changed, who may crawl, and the findings.
//!
//! maud escapes all text. The style sheet is the only thing that goes in unescaped.

mod access;
mod changes;
mod findings;
mod words;

use std::sync::Arc;

use maud::{DOCTYPE, Html, html};

use super::story::{self, SiteStories};
use super::{Checked, Job, Report, SiteStatus, TextOptions, headline, safe, summary};
use crate::common::file::File;
use crate::common::words::count;
use crate::finding::{Check, Level};
use crate::gate::Comparison;
use words::{Tone, badge, prose};

pub(super) fn check(report: &Report) -> String {
    // Whoever is sent this has not seen the old warnings.
    let sites = story::by_site(report, TextOptions { is_verbose: true, ..TextOptions::default() });
    let scope = html! {
        p { (prose(&summary::scope(report))) "." }
        @for remark in &report.asides.remarks { p { (prose(&headline::sentence(remark))) } }
    };
    match &sites[..] {
        [] => page("No site was checked", html! { h1 { "No site was checked" } }, scope),
        [told] => {
            let body = html! { (verdict(told, report.job, html! { h1 { (safe::line(&told.name)) } })) (parts(told, report.job)) };
            page(&told.name, body, scope)
        }
        _ => page(&count(sites.len(), "site"), many(&sites, report.job), scope),
    }
}

/// The whole output of `diff`. `whom` are the crawlers that were compared.
pub fn diff(comparison: &Comparison, whom: &str) -> String {
    let (tone, label) = match comparison {
        _ if comparison.is_proved_equal() => (Tone::Good, "No change"),
        _ if comparison.differences.is_empty() => (Tone::Doubt, "Undecided"),
        _ => (Tone::Doubt, "Changed"),
    };
    let body = html! {
        header.verdict.(tone.class()) {
            (badge(tone, label))
            h1 { (safe::line(&comparison.new.name)) }
            p.lead { (prose(&headline::of_diff(comparison, words::crawlers))) }
        }
        section { h2 { "What changed" } (changes::of(comparison, None, whom)) }
        (access::of(&comparison.new, &comparison.new.name))
    };
    page(&comparison.new.name, body, html! { p { "Compared for " (safe::line(whom)) "." } })
}

fn page(title: &str, body: Html, scope: Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "robots.txt report: " (safe::line(title)) }
                style { (Html::from_already_escaped(include_str!("style.css").into())) }
            }
            body {
                p.masthead {
                    b { "robots.txt report" }
                    span { "robots.txt tells crawlers, such as Google’s, which parts of a site they may visit." }
                }
                main { (body) }
                footer {
                    (scope)
                    p {
                        "In robots.txt, a " code { "User-agent" } " line names a crawler, and the " code { "Allow" }
                        " and " code { "Disallow" } " lines below it are that crawler’s rules. The name " code { "*" }
                        " stands for the crawlers that have no rules of their own. A URL is the address of a page or a file."
                    }
                    p { "Made by robotslint " (env!("CARGO_PKG_VERSION")) "." }
                }
            }
        }
    };
    safe::log(page.into_string() + "\n")
}

fn many(sites: &[SiteStories<'_>], job: Job) -> Html {
    let heading = |at: usize| html! { h2.name { (safe::line(&sites[at].name)) } };
    let whole = |at: usize| html! { article id={ "site-" (at) } { (verdict(&sites[at], job, heading(at))) (parts(&sites[at], job)) } };
    let first_passed = sites.partition_point(|told| told.status != SiteStatus::Passed);
    html! {
        header.verdict.(tone(&sites[0]).class()) {
            h1 { (summary::of_sites(sites)) }
            div.strip aria-hidden="true" { @for told in sites { i.(tone(told).class()) {} } }
        }
        ol.card.sites {
            @for (at, told) in sites.iter().enumerate() {
                li {
                    a href={ "#site-" (at) } { (safe::line(&told.name)) }
                    (badge(tone(told), label(told, job)))
                    p { (lead(told, job)) }
                }
            }
        }
        @for at in 0..first_passed { (whole(at)) }
        @if first_passed < sites.len() {
            details.rest {
                summary { "Details of the " (count(sites.len() - first_passed, "site")) " that passed" }
                @for at in first_passed..sites.len() { (whole(at)) }
            }
        }
    }
}

fn warnings(told: &SiteStories<'_>) -> usize {
    told.stories.iter().filter(|story| story.diagnostic.level == Level::Warning).count()
}

fn tone(told: &SiteStories<'_>) -> Tone {
    match told.status {
        SiteStatus::Failed => Tone::Bad,
        SiteStatus::Unreachable => Tone::Doubt,
        SiteStatus::Passed => Tone::Good,
    }
}

fn label(told: &SiteStories<'_>, job: Job) -> &'static str {
    match told.status {
        _ if job == Job::Refused => "Not checked",
        SiteStatus::Failed => "Failed",
        SiteStatus::Unreachable if files_in_force(told.site, job).is_empty() => "Not checked",
        SiteStatus::Unreachable => "Partly checked",
        SiteStatus::Passed => "Passed",
    }
}

fn lead(told: &SiteStories<'_>, job: Job) -> Html {
    html! {
        (prose(&headline::of_site(told, job, words::crawlers)))
        @if told.status == SiteStatus::Passed && warnings(told) > 0 {
            " " b.doubt { (count(warnings(told), "warning")) " to look at." }
        }
        @if !told.site.skipped.is_empty() { " The live site was not looked at." }
    }
}

fn verdict(told: &SiteStories<'_>, job: Job, heading: Html) -> Html {
    html! {
        header.verdict.(tone(told).class()) {
            (badge(tone(told), label(told, job)))
            (heading)
            p.lead { (lead(told, job)) }
        }
    }
}

fn parts(told: &SiteStories<'_>, job: Job) -> Html {
    let site = told.site;
    html! {
        @if !site.comparisons.is_empty() {
            section {
                h2 { @if job == Job::Verify { "How the served file differs" } @else { "What changed" } }
                @for comparison in &site.comparisons { (changes::of(comparison, Some(job), "every crawler")) }
            }
        }
        @for file in files_in_force(site, job) {
            (access::of(file, if Arc::ptr_eq(file, &site.file) { site.file_name() } else { &file.name }))
        }
        (findings::of(&told.stories))
    }
}

/// The files that crawlers read, or will. There are none where that is in doubt.
fn files_in_force(site: &Checked, job: Job) -> Vec<&Arc<File>> {
    let mut compared = site.comparisons.iter();
    let mut files = match job {
        Job::Verify => compared.map(|comparison| &comparison.new).collect(),
        Job::Refused => Vec::new(),
        _ if site.is_unread || site.has(Check::UnrenderedTemplate) => Vec::new(),
        Job::Check => {
            vec![
                compared
                    .find(|comparison| comparison.shares_section)
                    .map_or(&site.file, |shared| &shared.new),
            ]
        }
    };
    files.dedup_by_key(|file| &file.bytes);
    files
}
