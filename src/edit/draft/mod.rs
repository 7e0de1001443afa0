//! Drafts expectations that today's file meets.

mod heading;
mod pages;
mod preferences;

use std::sync::Arc;

pub use heading::{Hosting, Locations, Prerequisite, UrlSource, sitemap_urls};
pub use pages::KnownPages;

use crate::checks::expectations;
use crate::common::file::File;
use crate::config::{self, Config};
use crate::prover::access;
use crate::robots::crawlers::{Crawler, CrawlerList, MAIN_SEARCH};
use crate::robots::{Provenance, Robots, TooComplex, allows};
use crate::site::{Evidence, Site};

/// More sections than this are the long tail of a site.
const MOST_SECTIONS: usize = 8;

pub fn draft(robots: &Arc<Robots>, locations: &Locations, pages: &KnownPages) -> Result<String, TooComplex> {
    let none = Config::default();
    let site = Site::alone(&none, robots.clone())?;
    let heading = heading::write(robots, locations) + "expect:\n";

    if access::is_closed(&robots.policy(&Crawler::named(MAIN_SEARCH[0])), &site.prover) {
        return Ok(heading
            + "  # This file shuts search engines out. If that is meant, as on a staging site,\n  \
               # uncomment the next two lines. If not, mend the file.\n  \
               # - crawlers: [Googlebot, bingbot]\n  #   must-block: [/]\n");
    }
    let mut items = open_pages(robots, pages) + &shut_out(&site);
    items += &preferences::items(&site);

    Ok(heading + &items)
}

/// The home page, and each main section of the known pages that is open in full.
fn open_pages(robots: &Arc<Robots>, pages: &KnownPages) -> String {
    let search = MAIN_SEARCH.map(Crawler::named);
    let open = CrawlerList::of(search.iter().filter(|crawler| allows(robots.policy(crawler).decide("/"))));
    let item = |entries: &[String]| config::expect_item(&open.tokens(), entries, &[]).block("  ");
    let mut entries = vec!["/".to_owned()];
    for choices in pages.sections().into_iter().take(MOST_SECTIONS) {
        entries.extend(choices.into_iter().find(|entry| holds(robots, &item(std::slice::from_ref(entry)))));
    }
    let comment = if entries.len() > 1 {
        "The main sections of the known pages. Add any other that brings visitors."
    } else {
        "Add the pages that bring your visitors, such as /products/<slug>."
    };
    format!("  # {comment}\n{}", item(&entries))
}

/// The crawlers of the catalogue that the file names in order to keep them out.
fn shut_out(site: &Site<'_>) -> String {
    let is_shut_out_by = |robots: &Robots, crawler: &Crawler| {
        robots.group_token(crawler).is_some_and(|token| token == crawler.token())
            && access::is_plainly_shut(&robots.policy(crawler))
    };
    // A CDN's list of crawlers changes without the owner.
    let own = site.robots.without_section().filter(|_| site.robots.provenance() == Provenance::Served);
    let crawlers = CrawlerList::of(site.scope.crawlers.iter().filter(|crawler| {
        crawler.facts().is_some()
            && config::can_expect_of(crawler)
            && is_shut_out_by(&site.robots, crawler)
            && own.as_ref().is_none_or(|own| is_shut_out_by(own, crawler))
    }));
    if crawlers.is_empty() {
        return String::new();
    }
    format!(
        "\n  # Kept out of the whole site.\n{}",
        config::expect_item(&crawlers.tokens(), &[], &["/".into()]).block("  ")
    )
}

/// Whether these items of `expect` are valid and raise no finding.
fn holds(robots: &Arc<Robots>, items: &str) -> bool {
    let file = File::new(config::DEFAULT_NAME, None, format!("expect:\n{items}").into());
    let Ok(config) = Config::parse(&file) else { return false };
    Site::alone(&config, robots.clone())
        .is_ok_and(|site| expectations::failures(&site, robots, &Evidence::default()).is_empty())
}
