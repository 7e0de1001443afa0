//! Rules that block a site's known pages.

use super::Context;
use crate::analysis::{Blocked, BlockedUrls};
use crate::common::grouping;
use crate::common::words::{code, count, number};
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::Rule;
use crate::robots::crawlers::{Crawler, CrawlerList, MAIN_SEARCH};

/// A rule that keeps a search crawler from pages that the site is known to have.
pub fn known_url_blocked(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for alike in blocks_by_rule(cx) {
        let undeclared = Hit::among(&alike, |blocked| &blocked.undeclared);
        let submitted = Hit::among(&alike, |blocked| &blocked.submitted);
        let opening = |hit: &Hit<'_>| {
            format!(
                "{} {}",
                code(cx.robots.spell(hit.rule)),
                if hit.is_new { "newly blocks" } else { "blocks" }
            )
        };
        if let Some(hit) = undeclared {
            let message = format!(
                "{} {} of {} for {}, such as {}",
                opening(&hit),
                number(hit.count),
                count(cx.evidence.known.pages, "known page"),
                CrawlerList::of(hit.crawlers.iter().copied()),
                code(hit.example)
            );
            let level = if hit.is_new { Level::Error } else { Level::Warning };
            let help = "narrow the rule; or, if it is meant, list these URLs under must-block, and take them out of any sitemap";
            findings.push(hit.finding(cx, Check::KnownUrlBlocked, message).level(level).help(help));
        }
        if let Some(hit) = submitted {
            let message = format!(
                "{} {} that the site submits in a sitemap or a feed, such as {}",
                opening(&hit),
                count(hit.count, "URL"),
                code(hit.example)
            );
            let help = "must-block says that the rule is meant, so stop submitting these URLs";
            findings.push(hit.finding(cx, Check::KnownUrlBlocked, message).help(help));
        }
    }
    findings
}

/// A rule that keeps a search crawler from seeing a page's noindex tag.
pub fn noindex_blocked(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for alike in blocks_by_rule(cx) {
        let Some(hit) = Hit::among(&alike, |blocked| &blocked.noindex) else { continue };
        let message = format!(
            "{} hides the noindex tag of {}, such as {}",
            code(cx.robots.spell(hit.rule)),
            count(hit.count, "page"),
            code(hit.example)
        );
        let finding = hit
            .finding(cx, Check::NoindexBlocked, message)
            .note("a blocked URL can still be listed in results, since the crawler never sees the tag")
            .help("allow these pages, so that the tag takes them out of the index");
        findings.push(finding);
    }
    findings
}

/// The blocks of known pages, with those of rules that read the same together.
fn blocks_by_rule<'a>(cx: &Context<'a>) -> Vec<Vec<&'a Blocked>> {
    if cx.evidence.blocked.is_empty() {
        return Vec::new();
    }
    // A closed site is one finding, not one more for its pages.
    let is_closed = MAIN_SEARCH.into_iter().any(|token| cx.is_closed_to(&Crawler::named(token)));
    let counts = |blocked: &&Blocked| !is_closed || !cx.is_closed_to(&blocked.crawlers[0]);
    grouping::by_key(cx.evidence.blocked.values().filter(counts), |blocked| cx.robots.spell(&blocked.rule))
}

/// The URLs of one kind that a rule blocks: only the newly blocked, if there are any.
struct Hit<'a> {
    rule: &'a Rule,
    crawlers: Vec<&'a Crawler>,
    /// For the first of `crawlers`.
    count: usize,
    example: &'a str,
    is_new: bool,
}

impl<'a> Hit<'a> {
    fn among(alike: &[&'a Blocked], kind: fn(&Blocked) -> &BlockedUrls) -> Option<Self> {
        let is_new = alike.iter().any(|blocked| kind(blocked).newly.count > 0);
        let urls = |blocked: &'a Blocked| if is_new { &kind(blocked).newly } else { &kind(blocked).all };
        let harmful: Vec<&Blocked> =
            alike.iter().copied().filter(|blocked| urls(blocked).count > 0).collect();
        let first = *harmful.first()?;
        let crawlers = harmful.iter().flat_map(|blocked| &blocked.crawlers).collect();
        Some(Self {
            rule: &first.rule,
            crawlers,
            count: urls(first).count,
            example: &urls(first).first,
            is_new,
        })
    }

    fn finding(&self, cx: &Context<'_>, check: Check, message: String) -> Diagnostic {
        Diagnostic {
            age: cx.age(self.is_new),
            ..cx.effect(check, self.rule, &self.crawlers, self.example, message)
        }
    }
}
