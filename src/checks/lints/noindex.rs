//! Pages that robots.txt lets crawlers fetch, but that keep themselves out of search.

use crate::common::file::Place;
use crate::common::words::{code, count, number};
use crate::config::Expectations;
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList, MAIN_SEARCH};
use crate::site::Site;
use crate::site::pages::{Needs, ReadPage};

const STAGING_HELP: &str = "remove `noindex` from the robots meta tag or the X-Robots-Tag header; a setting for staging may have been left on";

/// Fewer pages than this may each have their reason.
const MANY: usize = 5;

/// A noindex tag or header on a home page that must be allowed, or on pages that a sitemap lists.
pub fn noindex_page(site: &Site<'_>, needs: &Needs<'_>) -> Vec<Diagnostic> {
    let (main, mut pages) = (MAIN_SEARCH.map(Crawler::named), needs.read_pages());
    let on_home = pages.iter().filter(|page| page.is_home).find_map(|page| home_page(site, &main, page));
    // The home page has a finding of its own, and a tag that robots.txt hides is `noindex-blocked`.
    pages.retain(|page| page.sitemap.is_some() && !(page.is_home && on_home.is_some()));
    pages.dedup_by_key(|page| page.path);
    on_home.into_iter().chain(listed_pages(site, &main, &pages)).collect()
}

fn finding(site: &Site<'_>, message: String) -> Diagnostic {
    Diagnostic::new(Check::NoindexPage, Place::whole(site.robots.file()), message)
}

fn home_page(site: &Site<'_>, main: &[Crawler], page: &ReadPage<'_>) -> Option<Diagnostic> {
    let told = CrawlerList::of(main.iter().filter(|crawler| {
        page.noindex.applies_to(crawler)
            && Expectations::of(site.config, crawler, &site.robots).requires("/", Verdict::Allowed)
    }));
    (!told.is_empty()).then(|| {
        finding(site, format!("the home page, {}, tells {told} not to index it", code(page.path)))
            .level(Level::Error)
            .help(STAGING_HELP)
            .witness(told, page.path)
    })
}

fn listed_pages(site: &Site<'_>, main: &[Crawler], listed: &[ReadPage<'_>]) -> Option<Diagnostic> {
    let policies = Vec::from_iter(main.iter().map(|crawler| site.robots.policy(crawler)));
    let turned_away = |page: &ReadPage<'_>| {
        let is_told = |crawler| page.has_home_as_canonical || page.noindex.applies_to(crawler);
        let told = main
            .iter()
            .zip(&policies)
            .filter(|(crawler, policy)| is_told(crawler) && policy.allows(page.path));
        Vec::from_iter(told.map(|(crawler, _)| crawler))
    };
    let lost: Vec<&ReadPage<'_>> = listed.iter().filter(|page| !turned_away(page).is_empty()).collect();
    let tagged: Vec<&ReadPage<'_>> =
        lost.iter().copied().filter(|page| page.noindex.applies_to_main_search()).collect();
    let first = *tagged.first().or(lost.first())?;
    let example = format!("such as {} in {}", code(first.path), first.sitemap.unwrap_or_default());

    let finding = if lost.len() >= MANY && lost.len() * 2 > listed.len() {
        let (what, help) = match tagged.len() {
            0 => (
                "name the home page as canonical",
                "give each page its own canonical link; a shared layout may set one for all",
            ),
            all if all == lost.len() => ("say noindex", STAGING_HELP),
            _ => ("say noindex or name the home page as canonical", STAGING_HELP),
        };
        let (lost, read) = (number(lost.len()), number(listed.len()));
        finding(site, format!("{lost} of {read} pages read from the sitemap {what}, {example}"))
            .level(Level::Error)
            .help(help)
    } else if !tagged.is_empty() {
        finding(site, format!("the site submits {} with noindex, {example}", count(tagged.len(), "page")))
            .help("take these pages out of the sitemap, or remove the tag")
    } else {
        return None;
    };
    Some(finding.witness(CrawlerList::of(turned_away(first)), first.path))
}
