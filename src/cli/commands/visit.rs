//! Fetches the home page and the sitemaps of a deployed site. No request leaves its origin.

use std::collections::VecDeque;

use foldhash::HashSet;
use url::Url;

use crate::checks::lints::SitemapLine;
use crate::checks::visit::{Refusal, UnservedSitemap, Visit};
use crate::cli::io::{FetchError, Fetched, Follow, Http, Options, Reach, shown, side_by_side};
use crate::cli::readers::{self, Origin, SITEMAP_LIMIT};
use crate::common::words::count;
use crate::robots::crawlers::Crawler;

/// For each host, those that an index lists included.
const MOST_SITEMAPS: usize = 20;

/// What to ask one host for.
pub struct Plan<'a> {
    /// Any URL on it.
    pub host: &'a Url,
    pub sitemaps: Vec<SitemapLine>,
    /// Whose user agents to try.
    pub crawlers: Vec<Crawler>,
}

/// One for each plan.
pub fn all(http: &Http, plans: &[Plan<'_>]) -> Vec<Visit> {
    side_by_side(plans, |plan| {
        let mut home = plan.host.clone();
        home.set_path("/");
        home.set_query(None);
        let mut visitor = Visitor { http, plan, visit: Visit { home: shown(&home), ..Visit::default() } };
        let failure = visitor.read_home(&home).err();
        visitor.ask_as_crawlers(&home, failure.as_ref());
        if let Some(failure) = failure {
            visitor.visit.remarks.push(format!("{} was not checked: {failure}", shown(&home)));
        }
        visitor.read_sitemaps();
        visitor.visit
    })
}

struct Visitor<'a> {
    http: &'a Http,
    plan: &'a Plan<'a>,
    visit: Visit,
}

impl Visitor<'_> {
    fn get(&self, url: &Url, user_agent: Option<&str>) -> Result<Fetched, FetchError> {
        self.http.get_with(
            url,
            Reach::PrivateToo,
            SITEMAP_LIMIT,
            Options { user_agent, follow: Follow::SameOrigin },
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

    fn read_home(&mut self, home: &Url) -> Result<(), FetchError> {
        let unread = |why: &dyn ToString| FetchError::Refused(why.to_string());
        for document in readers::served_documents(home, &self.get_own(home)?).map_err(|why| unread(&why))? {
            self.visit.evidence.pages.add_page(document).map_err(|why| unread(&why))?;
        }
        Ok(())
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
                self.visit.refusals.push(Refusal { crawler: crawler.clone(), why: failure.to_string() });
            }
        }
    }

    fn read_sitemaps(&mut self) {
        let (origin, mut seen) = (self.plan.host.origin(), HashSet::default());
        let mut is_wanted = |url: &Url| url.origin() == origin && seen.insert(url.clone());
        let named = self.plan.sitemaps.iter().filter(|line| is_wanted(&line.url));
        let mut waiting: VecDeque<(&SitemapLine, Url)> = named.map(|line| (line, line.url.clone())).collect();
        for _ in 0..MOST_SITEMAPS {
            let Some((line, url)) = waiting.pop_front() else { break };
            let listed = match self.get_own(&url) {
                Ok(fetched) => {
                    let whole = Origin::Url(line.url.clone());
                    readers::read_fetched_sitemap(&whole, &fetched.body, &mut self.visit.evidence.pages)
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
    }
}
