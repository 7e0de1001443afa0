//! Fetches the home page, the sitemaps and some of the pages of a deployed site. No request leaves its origin.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use foldhash::HashSet;
use url::Url;

use crate::checks::lints::{SitemapLine, sitemap_lines};
use crate::checks::visit::{RefusedVisit, UnservedSitemap, Visit};
use crate::cli::io::{FetchError, FetchOptions, Fetched, Follow, Http, Reach, shown, side_by_side};
use crate::cli::readers::{self, Origin, SITEMAP_LIMIT};
use crate::common::address::{is_among, path_of, with_path};
use crate::common::grouping;
use crate::common::words::count;
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};
use crate::site::pages::is_html;

/// For each host, those that an index lists included.
const MOST_SITEMAPS: usize = 20;

/// Of the pages that the sitemaps list.
const MOST_PAGES: usize = 20;

/// What to ask one host for.
pub struct VisitPlan<'a> {
    /// Any URL on it.
    pub host: &'a Url,
    /// As it is served.
    pub robots: &'a Robots,
    /// Whose user agents to try.
    pub crawlers: Vec<Crawler>,
}

/// One for each plan.
pub fn all(http: &Http, plans: &[VisitPlan<'_>]) -> Vec<Visit> {
    side_by_side(plans, |plan| {
        let mut home = plan.host.clone();
        home.set_path("/");
        home.set_query(None);
        let mut visitor = Visitor { http, plan, visit: Visit { home: shown(&home), ..Visit::default() } };
        let failure = visitor.read_page(&home).err();
        visitor.ask_as_crawlers(&home, failure.as_ref());
        if let Some(failure) = failure {
            visitor.visit.remarks.push(format!("{} was not checked: {failure}", shown(&home)));
        }
        let listed = visitor.read_sitemaps();
        visitor.read_sample(&home, &listed);
        visitor.visit
    })
}

struct Visitor<'a> {
    http: &'a Http,
    plan: &'a VisitPlan<'a>,
    visit: Visit,
}

impl Visitor<'_> {
    fn get(&self, url: &Url, user_agent: Option<&str>) -> Result<Fetched, FetchError> {
        self.http.get_with(
            url,
            Reach::PrivateToo,
            SITEMAP_LIMIT,
            FetchOptions { user_agent, follow: Follow::SameOrigin },
        )
    }

    /// What lies on another origin is not fetched.
    fn get_own(&self, url: &Url) -> Result<Fetched, FetchError> {
        let fetched = self.get(url, None)?;
        match &fetched.left_for {
            Some(other) => {
                Err(FetchError::Refused(format!("it redirects to another origin, {}", shown(other))))
            }
            None => Ok(fetched),
        }
    }

    fn read_page(&mut self, url: &Url) -> Result<(), FetchError> {
        let fetched = self.get_own(url)?;
        // A sitemap may list documents too.
        if fetched.content_type.as_ref().is_some_and(|name| !name.contains("html")) && !is_html(&fetched.body)
        {
            return Ok(());
        }
        let unread = |why: &dyn ToString| FetchError::Refused(why.to_string());
        for document in readers::served_documents(url, &fetched).map_err(|why| unread(&why))? {
            self.visit.evidence.pages.add_page(document).map_err(|why| unread(&why))?;
        }
        Ok(())
    }

    fn read_sample(&mut self, home: &Url, listed: &BTreeSet<String>) {
        let mut failures = Vec::new();
        for path in sample(listed) {
            let Ok(url) = with_path(home, path) else { continue };
            let Err(failure) = self.read_page(&url) else { continue };
            failures.push(format!("{}: {failure}", shown(&url)));
            // Each further page would wait as long.
            if matches!(failure, FetchError::Network { .. }) {
                break;
            }
        }
        if let Some(first) = failures.first() {
            let pages = count(failures.len(), "page");
            self.visit
                .remarks
                .push(format!("{pages} of the sitemap could not be read, starting with {first}"));
        }
    }

    /// `own_failure` is how the request with robotslint's own user agent failed, if it did.
    fn ask_as_crawlers(&mut self, home: &Url, own_failure: Option<&FetchError>) {
        // A page that is missing or broken is so for everyone.
        let is_refusal = |failure: &FetchError| match failure {
            FetchError::Status { code: 401..=403 | 406 | 429 | 451, .. } => true,
            FetchError::Refused(_) => false,
            _ => matches!(own_failure, None | Some(FetchError::Refused(_))),
        };
        if matches!(own_failure, Some(FetchError::Network { .. })) {
            return;
        }
        for crawler in &self.plan.crawlers {
            let user_agent = format!("Mozilla/5.0 (compatible; {crawler}/1.0)");
            if let Some(failure) = self.get(home, Some(&user_agent)).err().filter(is_refusal) {
                self.visit.refusals.push(RefusedVisit { crawler: crawler.clone(), why: failure.to_string() });
            }
        }
    }

    /// Returns the paths that they list on this host, besides the home page, that Googlebot may fetch.
    fn read_sitemaps(&mut self) -> BTreeSet<String> {
        let (hosts, mut paths) = (std::slice::from_ref(self.plan.host), BTreeSet::new());
        let googlebot = self.plan.robots.policy(&Crawler::named(MAIN_SEARCH[0]));
        let mut take = |url: &str, _| {
            if is_among(url, hosts) && path_of(url) != "/" && googlebot.allows(url) {
                paths.insert(path_of(url).to_owned());
            }
        };
        let lines = sitemap_lines(self.plan.robots);
        let (origin, mut seen) = (self.plan.host.origin(), HashSet::default());
        let mut is_wanted = |url: &Url| url.origin() == origin && seen.insert(url.clone());
        let named = lines.iter().filter(|line| is_wanted(&line.url));
        let mut waiting: VecDeque<(&SitemapLine, Url)> = named.map(|line| (line, line.url.clone())).collect();
        for _ in 0..MOST_SITEMAPS {
            let Some((line, url)) = waiting.pop_front() else { break };
            let listed = match self.get_own(&url) {
                Ok(fetched) => {
                    let whole = Origin::Url(line.url.clone());
                    readers::read_fetched_sitemap(
                        &whole,
                        &fetched.body,
                        &mut self.visit.evidence.pages,
                        &mut take,
                    )
                }
                Err(FetchError::Refused(why)) => {
                    self.visit.remarks.push(format!("{} was not checked: {why}", shown(&url)));
                    continue;
                }
                Err(failure) => Err(failure.into()),
            };
            match listed {
                Ok(listed) => {
                    let children = listed.iter().filter_map(|child| Url::parse(child).ok());
                    waiting.extend(children.filter(&mut is_wanted).map(|child| (line, child)));
                }
                Err(why) => {
                    let unserved =
                        UnservedSitemap { line: line.place.clone(), url: shown(&url), why: why.to_string() };
                    self.visit.unserved_sitemaps.push(unserved);
                }
            }
        }
        if !waiting.is_empty() {
            let left = count(waiting.len(), "more sitemap");
            self.visit.remarks.push(format!(
                "not checked, since {MOST_SITEMAPS} is the limit: {left} of {}",
                self.visit.home
            ));
        }
        paths
    }
}

/// One page from each of the largest sections, and the rest evenly from all, so that a section weighs by its size.
fn sample(paths: &BTreeSet<String>) -> BTreeSet<&str> {
    const SECTIONS: usize = 6;
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    if paths.len() <= MOST_PAGES {
        return paths.into_iter().collect();
    }
    let mut sections =
        grouping::by_key(&paths, |path| path.get(1..)?.split_once('/').map(|(folder, _)| folder));
    sections.sort_by_key(|section| Reverse(section.len()));
    let mut chosen: BTreeSet<&str> = sections.iter().take(SECTIONS).map(|section| *section[0]).collect();
    let rest = MOST_PAGES - chosen.len();
    chosen.extend((1..=rest).map(|step| paths[step * paths.len() / rest - 1]));
    chosen
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sample_has_every_main_section_and_most_of_the_largest() {
        let section = |name: &'static str, size| (0..size).map(move |number| format!("/{name}/{number}"));
        let paths = section("blog", 30).chain(section("help", 2)).chain(section("products", 900)).collect();
        let sample = super::sample(&paths);
        let sizes = ["/blog/", "/help/", "/products/"]
            .map(|name| sample.iter().filter(|path| path.starts_with(name)).count());
        assert_eq!(sizes, [1, 1, 18]);
    }
}
