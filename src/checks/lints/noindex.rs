//! Pages that robots.txt lets crawlers fetch, but that keep themselves out of search.

use crate::common::file::Place;
use crate::common::words::{code, count};
use crate::config::Expectations;
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList, MAIN_SEARCH};
use crate::site::Site;
use crate::site::pages::{Needs, NoindexPage};

/// A noindex tag or header on a home page that must be allowed, or on a page that a sitemap lists.
pub fn noindex_page(site: &Site<'_>, needs: &Needs<'_>) -> Vec<Diagnostic> {
    let main = MAIN_SEARCH.map(Crawler::named);
    let finding = |message| Diagnostic::new(Check::NoindexPage, Place::whole(site.robots.file()), message);
    let must_allow_home = |crawler: &&Crawler| {
        Expectations::of(site.config, crawler, &site.robots).requires("/", Verdict::Allowed)
    };
    let (mut findings, mut listed) = (Vec::new(), Vec::<NoindexPage<'_>>::new());
    for page in needs.noindex_pages() {
        let told: Vec<&Crawler> = main.iter().filter(|crawler| page.applies_to(crawler)).collect();
        let welcome: Vec<&Crawler> =
            told.iter().copied().filter(|crawler| page.is_home && must_allow_home(crawler)).collect();
        if !welcome.is_empty() {
            let welcome = CrawlerList::of(welcome);
            let message = format!("the home page, {}, tells {welcome} not to index it", code(page.path));
            let help = "remove `noindex` from its robots meta tag or its X-Robots-Tag header; a setting for staging may have been left on";
            findings.push(finding(message).level(Level::Error).help(help).witness(welcome, page.path));
        } else if page.sitemap.is_some()
            // A tag that robots.txt hides is `noindex-blocked`.
            && told.iter().any(|crawler| site.robots.policy(crawler).allows(page.path))
        {
            listed.push(page);
        }
    }
    listed.dedup_by_key(|page| page.path);
    if let Some(first) = listed.first() {
        let sitemap = first.sitemap.unwrap_or_default();
        let message = format!(
            "the site submits {} with noindex, such as {} in {sitemap}",
            count(listed.len(), "page"),
            code(first.path)
        );
        let told = CrawlerList::of(main.iter().filter(|crawler| first.applies_to(crawler)));
        let help = "take these pages out of the sitemap, or remove the tag";
        findings.push(finding(message).help(help).witness(told, first.path));
    }
    findings
}
