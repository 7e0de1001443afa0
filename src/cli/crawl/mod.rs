//! Follows the links of a running site. No request leaves the origin that the crawl starts on.
//!
//! Requests overlap, but their replies are taken in the order in which they were sent. So the same site always
//! gives the same pages, even where the limit cuts the crawl short.

mod fetch;
mod frontier;
mod pace;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use foldhash::HashMap;
use url::{Position, Url};

use crate::cli::io::http::{CONNECTIONS, FetchError, Http, MOST_REDIRECTS, OriginClient, shown};
use crate::cli::readers::{self, Origin, PageReading, ReadSummary, Sink, UrlFacts, VisitUrl};
use crate::common::address::{self, is_among, path_of, with_path};
use crate::common::words::{count, number};
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};
use crate::site::Site;
use crate::site::pages::{Document, ReferenceKind, UrlKind};
use fetch::{Reply, fetch};
use frontier::{CrawlRequest, Frontier, Priority, Resource};
use pace::{Pace, TooBusy};

const MOST_RETRIES: usize = 2;

/// After so many requests in a row with no answer, the server is taken to be down.
const MOST_FAILURES: usize = 20;

/// Enough to keep up four requests a second, and few enough to heed a refusal soon.
const REMOTE_WINDOW: usize = 2;

/// On loopback, requests queue for the connections, so that one large page leaves none of them idle.
const LOOPBACK_WINDOW: usize = 32;

pub struct Crawl<'a> {
    pub from: &'a Url,
    /// Of requests, counting redirects and retries.
    pub limit: usize,
    pub live: &'a [Url],
    /// From the Sitemap lines.
    pub sitemaps: &'a [Url],
    /// Of a path with its query.
    pub priority: &'a dyn Fn(&str) -> Priority,
}

/// What matters most is where a main search crawler's verdict changes.
pub fn priorities(site: &Site<'_>) -> impl Fn(&str) -> Priority + use<> {
    let policies = MAIN_SEARCH.map(|token| {
        let files = site.pairs.iter().flat_map(|pair| [&pair.old, &pair.new]).chain([&site.robots]);
        Vec::from_iter(files.map(|file| file.policy(&Crawler::named(token))))
    });
    move |path| {
        let [googlebot, bingbot] =
            policies.each_ref().map(|files| Vec::from_iter(files.iter().map(|file| file.allows(path))));
        let changes = |verdicts: &[bool]| verdicts.contains(&true) && verdicts.contains(&false);
        match googlebot.contains(&true) {
            false => Priority::Blocked,
            true if changes(&googlebot) || changes(&bingbot) => Priority::Changed,
            true => Priority::Unchanged,
        }
    }
}

#[derive(Debug)]
pub struct CrawlSummary {
    read: ReadSummary,
    requests: usize,
    /// How many URLs were still waiting.
    left: usize,
    /// Why the crawl ended before its limit.
    early_end: Option<String>,
}

impl CrawlSummary {
    /// What the crawl of `name` left unread.
    pub fn remarks(&self, name: &str) -> Vec<String> {
        let (mut remarks, left) = (Vec::new(), count(self.left, "URL"));
        if let Some(why) = &self.early_end {
            remarks.push(format!("the crawl of {name} ended with {left} unread, since {why}"));
        } else if self.left > 0 {
            let limit = count(self.requests, "request");
            remarks.push(format!("the crawl of {name} reached its limit of {limit}, with {left} unread"));
        }
        if self.read.unread_pages > 0 {
            let (urls, first) = (count(self.read.unread_pages, "URL"), &self.read.first_unread_page);
            remarks.push(format!("the crawl of {name} could not read {urls}, starting with {first}"));
        }
        remarks
    }
}

impl Crawl<'_> {
    /// Fails only if the first page cannot be read.
    pub fn run<'a>(
        &self,
        http: &Http,
        reading: PageReading<'a>,
        visit: VisitUrl<'a>,
    ) -> Result<CrawlSummary> {
        let client = http.client(self.from)?;
        let mut session = Session {
            crawl: self,
            hosts: [self.from].into_iter().chain(self.live).cloned().collect(),
            sink: Sink::new(&Origin::Url(self.from.clone()), Some(reading), visit),
            frontier: Frontier::new(self.priority, self.limit),
            pace: Pace::new(address::is_loopback(self.from)),
            began: Instant::now(),
            requests: 0,
            failures_in_a_row: 0,
            redirects: HashMap::default(),
            early_end: None,
        };
        session.start(&client)?;
        session.follow_links(&client);
        Ok(CrawlSummary {
            read: session.sink.summary,
            requests: session.requests,
            left: session.frontier.len(),
            early_end: session.early_end,
        })
    }
}

struct Session<'a, 's> {
    crawl: &'a Crawl<'a>,
    /// A full URL on one of these counts by its path and query, since a local server often names production.
    hosts: Vec<Url>,
    sink: Sink<'s>,
    frontier: Frontier<'a>,
    pace: Pace,
    began: Instant,
    requests: usize,
    failures_in_a_row: usize,
    /// Where each path redirects to.
    redirects: HashMap<String, String>,
    early_end: Option<String>,
}

/// A request that is under way.
struct Sent {
    request: CrawlRequest,
    at: Duration,
    reply: Receiver<Result<Reply>>,
}

struct FetchJob {
    request: CrawlRequest,
    reply: Sender<Result<Reply>>,
}

impl Session<'_, '_> {
    /// Reads the first page, whatever robots.txt says of it, and queues the sitemaps.
    fn start(&mut self, client: &OriginClient) -> Result<()> {
        let mut request =
            CrawlRequest::new(&self.crawl.from[Position::BeforePath..Position::AfterQuery], Resource::Page);
        let page = loop {
            ensure!(self.may_send(), "it gave no page in {}", count(self.requests, "request"));
            self.frontier.mark(&request.path);
            let sent = self.wait_for_turn();
            match fetch(client, self.crawl.from, &request) {
                Ok(Reply::Page(page)) => break page,
                Ok(Reply::Redirect { to, .. }) => {
                    let next = self.redirect(&request, &to, true)?;
                    request =
                        next.with_context(|| format!("it redirects to another origin, {}", shown(&to)))?;
                }
                Ok(_) => bail!("it is no HTML page"),
                Err(error) if self.should_retry(&request, sent, &error) => request.retries += 1,
                Err(error) => return Err(error),
            }
        };
        let canonical = page.canonical().and_then(|url| Url::parse(url).ok());
        let of_sitemap = self.crawl.sitemaps.first().filter(|_| self.crawl.live.is_empty());
        self.hosts.extend(canonical.or(of_sitemap.cloned()));
        if let Some(reading) = &mut self.sink.reading {
            reading.pages.add_crawled_hosts(&self.hosts);
        }
        self.crawl.sitemaps.iter().for_each(|sitemap| self.offer(sitemap.as_str(), Resource::Sitemap));
        self.take_page(page);
        Ok(())
    }

    fn follow_links(&mut self, client: &OriginClient) {
        let (crawl, (jobs, queue)) = (self.crawl, channel());
        let queue = Mutex::new(queue);
        let (from, next_job) = (crawl.from, || queue.lock().ok()?.recv().ok());
        // What is sent cannot be overtaken by what its predecessors reveal, so it stays a small part of the limit.
        let widest = if address::is_loopback(from) { LOOPBACK_WINDOW } else { REMOTE_WINDOW };
        let window = (crawl.limit / 16).clamp(1, widest);
        thread::scope(|scope| {
            for _ in 0..window.min(CONNECTIONS) {
                scope.spawn(|| {
                    while let Some(FetchJob { request, reply }) = next_job() {
                        _ = reply.send(fetch(client, from, &request));
                    }
                });
            }
            self.dispatch(jobs, window);
        });
    }

    /// Keeps up to `window` requests under way. The workers stop when `jobs` is dropped.
    fn dispatch(&mut self, jobs: Sender<FetchJob>, window: usize) {
        let mut under_way = VecDeque::new();
        loop {
            while under_way.len() < window
                && self.may_send()
                && let Some(request) = self.frontier.pop()
            {
                let (at, (sender, reply)) = (self.wait_for_turn(), channel());
                _ = jobs.send(FetchJob { request: request.clone(), reply: sender });
                under_way.push_back(Sent { request, at, reply });
            }
            let Some(Sent { request, at, reply }) = under_way.pop_front() else { return };
            // A worker drops a job only by a panic, which the scope passes on.
            let Ok(reply) = reply.recv() else { return };
            if let Err(error) = reply.and_then(|reply| self.take(&request, reply)) {
                self.take_failure(request, at, &error);
            }
            let (sent, waiting) = (self.requests, self.frontier.len());
            self.sink.show_progress(|name| {
                format!("Crawling {name}: {}, {} waiting", count(sent, "request"), number(waiting))
            });
        }
    }

    fn may_send(&self) -> bool {
        self.requests < self.crawl.limit && self.early_end.is_none()
    }

    /// Counts a request, and returns when it goes out.
    fn wait_for_turn(&mut self) -> Duration {
        let now = self.began.elapsed();
        let at = self.pace.schedule(now);
        thread::sleep(at - now);
        self.requests += 1;
        at
    }

    fn offer(&mut self, url: &str, resource: Resource) {
        if let Some(path) = own_path(url, &self.hosts) {
            self.frontier.offer(&path, resource);
        }
    }

    fn take(&mut self, request: &CrawlRequest, reply: Reply) -> Result<()> {
        self.failures_in_a_row = 0;
        self.pace.answered();
        match reply {
            Reply::Page(page) => self.take_page(page),
            Reply::Stylesheet(mut stylesheet) => {
                stylesheet.localize(&self.hosts);
                self.offer_references(&stylesheet);
                self.sink.stylesheet(&request.path, stylesheet);
            }
            Reply::Sitemap(body) => self.take_sitemap(request, &body)?,
            Reply::Other(kind) => self.sink.linked(&request.path, kind),
            Reply::Redirect { is_permanent, to } => {
                if let Some(next) = self.redirect(request, &to, is_permanent)?
                    && self.frontier.mark(&next.path)
                {
                    self.frontier.push(next);
                }
            }
        }
        Ok(())
    }

    fn take_page(&mut self, mut page: Document) {
        page.localize(&self.hosts);
        self.offer_references(&page);
        for link in page.links().iter().filter(|link| !link.is_nofollow && link.url.starts_with('/')) {
            self.frontier.offer(&link.url, Resource::Page);
        }
        let facts = UrlFacts { kind: page.kind(), is_listed: false, ..UrlFacts::default() };
        self.sink.page(&page.url().to_owned(), facts, page);
    }

    /// Scripts and images are known without a request, and name nothing that is read.
    fn offer_references(&mut self, document: &Document) {
        for reference in document.references().iter().filter(|reference| reference.url.starts_with('/')) {
            match reference.kind {
                ReferenceKind::Stylesheet => self.frontier.offer(&reference.url, Resource::Stylesheet),
                ReferenceKind::Canonical
                | ReferenceKind::Translation
                | ReferenceKind::Redirect
                | ReferenceKind::NextPage => {
                    self.frontier.offer(&reference.url, Resource::Page);
                }
                _ => {}
            }
        }
    }

    fn take_sitemap(&mut self, request: &CrawlRequest, body: &[u8]) -> Result<()> {
        let origin = Origin::Url(with_path(self.crawl.from, &request.path)?);
        let Sink { reading: Some(reading), visit, .. } = &mut self.sink else { return Ok(()) };
        let children = readers::read_fetched_sitemap(&origin, body, reading.pages, &mut |url, facts| {
            let path = own_path(url, &self.hosts);
            visit(path.as_deref().unwrap_or(url), facts);
            path.inspect(|path| self.frontier.offer(path, Resource::Page));
        })?;
        children.iter().for_each(|child| self.offer(child, Resource::Sitemap));
        Ok(())
    }

    /// Records a redirect, and returns the request that follows it. `None` if it leaves the site.
    ///
    /// A temporary one often leads to a sign-in page that is blocked on purpose, so it is not `is_needed`.
    fn redirect(
        &mut self,
        request: &CrawlRequest,
        to: &Url,
        is_needed: bool,
    ) -> Result<Option<CrawlRequest>> {
        self.sink.linked(&request.path, UrlKind::Redirect);
        let target = own_path(to.as_str(), &self.hosts);
        // Such as to `https:`, which is the same page to robots.txt but another origin to us.
        let is_same_page_elsewhere =
            to.origin() != self.crawl.from.origin() && target.as_ref() == Some(&request.path);
        let Some(path) = target.filter(|_| !is_same_page_elsewhere) else { return Ok(None) };
        self.redirects.insert(request.path.clone(), path.clone());
        let onward = std::iter::successors(Some(&path), |&path| self.redirects.get(path));
        ensure!(onward.take(MOST_REDIRECTS + 1).all(|path| *path != request.path), "it redirects in a loop");
        ensure!(
            request.redirects < MOST_REDIRECTS,
            "it comes after {MOST_REDIRECTS} redirects, and redirects again"
        );
        self.sink.linked(&path, UrlKind::UnreadLink);
        if is_needed && request.resource == Resource::Page {
            let mut hop = Document::new(&request.path);
            hop.refer(ReferenceKind::Redirect, path.as_bytes());
            self.sink.needs(&request.path, hop);
        }
        Ok(Some(CrawlRequest {
            redirects: request.redirects + 1,
            ..CrawlRequest::new(&path, request.resource)
        }))
    }

    fn take_failure(&mut self, request: CrawlRequest, sent: Duration, error: &anyhow::Error) {
        if self.should_retry(&request, sent, error) {
            return self.frontier.push(CrawlRequest { retries: request.retries + 1, ..request });
        }
        match error.downcast_ref() {
            // A broken link hides nothing.
            Some(FetchError::Status { code: 404 | 410, .. }) if request.resource != Resource::Sitemap => {
                return self.sink.linked(&request.path, UrlKind::Error);
            }
            Some(FetchError::Status { code, .. }) if !is_busy(*code) => {
                self.sink.linked(&request.path, UrlKind::Error)
            }
            _ => {}
        }
        self.sink.unread_page(&request.path, error);
    }

    /// Slows down or ends the crawl, as the failure calls for.
    fn should_retry(&mut self, request: &CrawlRequest, sent: Duration, error: &anyhow::Error) -> bool {
        let may_pass = match error.downcast_ref() {
            Some(&FetchError::Status { code, retry_after }) if is_busy(code) => {
                if let Err(TooBusy) = self.pace.refused(sent, self.began.elapsed(), retry_after) {
                    self.early_end = Some(format!("the server keeps answering {code}"));
                }
                true
            }
            Some(FetchError::Network { why, may_pass }) => {
                self.failures_in_a_row += 1;
                if self.failures_in_a_row == MOST_FAILURES {
                    self.early_end =
                        Some(format!("{MOST_FAILURES} requests in a row failed, the last because {why}"));
                }
                *may_pass
            }
            _ => false,
        };
        may_pass && request.retries < MOST_RETRIES && self.may_send()
    }
}

fn is_busy(status: u16) -> bool {
    matches!(status, 429 | 503)
}

/// The path and query of a URL on one of `hosts`, spelt as a link to it is.
fn own_path(url: &str, hosts: &[Url]) -> Option<String> {
    let mut page = Document::new(is_among(url, hosts).then(|| path_of(url))?);
    page.adopt();
    page.has_location().then(|| page.url().to_owned())
}
