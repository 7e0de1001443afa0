//! What a deployed site serves besides its robots.txt.

use crate::common::file::Place;
use crate::common::grouping;
use crate::common::words::count;
use crate::config::{Config, Expectations};
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::{CrawlerScope, Robots, TooComplex};
use crate::site::{Evidence, Site};

/// What came of asking one host for its home page and its sitemaps.
#[derive(Default)]
pub struct Visit {
    pub home: String,
    /// The pages that were read.
    pub evidence: Evidence,
    pub unserved_sitemaps: Vec<UnservedSitemap>,
    pub refusals: Vec<RefusedVisit>,
    /// What was not read, and why.
    pub remarks: Vec<String>,
}

pub struct UnservedSitemap {
    /// The Sitemap line that names it, or its index.
    pub line: Place,
    pub url: String,
    pub why: String,
}

/// The home page did not answer a request with this crawler's user agent.
pub struct RefusedVisit {
    pub crawler: Crawler,
    pub why: String,
}

/// The crawlers that must be allowed the home page.
pub fn welcome_crawlers(config: &Config, robots: &Robots) -> Result<Vec<Crawler>, TooComplex> {
    // Tokens such as Google-Extended govern use, and no request bears them.
    let sends_requests = |crawler: &Crawler| {
        crawler.token().starts_with(char::is_alphanumeric) && !crawler.token().ends_with("-Extended")
    };
    let mut crawlers = CrawlerScope::of(&[robots], config.token_names())?.crawlers;
    crawlers.retain(|crawler| {
        sends_requests(crawler) && Expectations::of(config, crawler, robots).requires("/", Verdict::Allowed)
    });
    Ok(crawlers)
}

impl Visit {
    /// `site` has the served file.
    pub fn findings(&self, site: &Site<'_>) -> Vec<Diagnostic> {
        let mut findings = self.crawler_refused(site);
        findings.extend(self.unserved_sitemaps.iter().map(sitemap_unreachable));
        findings
    }

    /// The server turns away a crawler that robots.txt must let in.
    fn crawler_refused(&self, site: &Site<'_>) -> Vec<Diagnostic> {
        let finding = |alike: Vec<&RefusedVisit>| {
            let crawlers = CrawlerList::of(alike.iter().map(|refusal| &refusal.crawler));
            let message = format!("{} refuses the user agent of {crawlers}: {}", self.home, alike[0].why);
            let mut finding =
                Diagnostic::new(Check::CrawlerRefused, Place::whole(site.robots.file()), message);
            if alike.len() > 1 {
                finding = finding.note(format!("{} in all", count(alike.len(), "crawler")));
            }
            finding
                .note("a firewall that checks addresses refuses this imitation, but may let the real crawler in")
                .help("see the bot settings of the firewall or CDN, and its log for the real crawler's requests")
                .witness(crawlers, "/")
        };
        grouping::by_key(&self.refusals, |refusal| &refusal.why).into_iter().map(finding).collect()
    }
}

/// A sitemap on the site's own origin is not served.
fn sitemap_unreachable(UnservedSitemap { line, url, why }: &UnservedSitemap) -> Diagnostic {
    Diagnostic::new(
        Check::SitemapUnreachable,
        line.clone(),
        format!("the sitemap {url} is not served: {why}"),
    )
    .level(Level::Error)
    .help("deploy the sitemap, or correct its URL")
}
