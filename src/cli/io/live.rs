//! What a host's answer means: the file, no file, or nothing that can be trusted.

use std::sync::Arc;

use foldhash::HashMap;
use url::Url;

use super::http::{FetchError, Fetched};
use super::{Http, Reach, SIZE_LIMIT, shown};
use crate::common::file::{File, Place};
use crate::common::words::{code, list};
use crate::finding::{Check, Diagnostic};
use crate::robots::pattern::Dialect;
use crate::robots::{self, Provenance, Robots};

const SIDE_BY_SIDE: usize = 16;

pub enum Live {
    /// With any findings on how it was delivered.
    File(Arc<Robots>, Vec<Diagnostic>),
    /// A 404 or 410, which allows everything: an empty file.
    Missing {
        robots: Arc<Robots>,
        status: u16,
    },
    /// A 200 that is something else, as crawlers would read it, and a finding that says what.
    Page {
        robots: Arc<Robots>,
        status: u16,
        finding: Diagnostic,
    },
    Unreachable(Diagnostic),
}

pub fn fetch_all<'a>(http: &Http, urls: impl IntoIterator<Item = &'a Url>) -> HashMap<Url, Live> {
    let mut urls: Vec<&Url> = urls.into_iter().collect();
    urls.sort();
    urls.dedup();
    side_by_side(&urls, |&url| (url.clone(), Live::fetch(http, url))).into_iter().collect()
}

/// Does `fetch` for several hosts at a time. The results are in the order of `hosts`.
pub fn side_by_side<T: Sync, R: Send>(hosts: &[T], fetch: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let workers: Vec<_> = hosts
            .chunks(hosts.len().div_ceil(SIDE_BY_SIDE).max(1))
            .map(|hosts| scope.spawn(|| hosts.iter().map(&fetch).collect::<Vec<_>>()))
            .collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

impl Live {
    pub fn fetch(http: &Http, url: &Url) -> Self {
        let file = |bytes| File::new(shown(url), None, bytes);
        let Fetched { body, content_type, redirects, status, .. } =
            match http.get(url, Reach::PrivateToo, SIZE_LIMIT) {
                Ok(fetched) => fetched,
                Err(FetchError::Status { code: status @ (404 | 410), .. }) => {
                    return Self::Missing { robots: Arc::new(Robots::new(file(Vec::new()))), status };
                }
                Err(failure) => return Self::Unreachable(unreachable(&file(Vec::new()), &failure)),
            };
        let robots = Arc::new(Robots::new(file(body)).with_provenance(Provenance::Served));
        let delivery = |message: String| {
            Diagnostic::new(
                Check::LiveDelivery,
                Place::whole(robots.file()),
                format!("{} {message}", shown(url)),
            )
        };
        if let Some(what) = impostor(&robots, status) {
            let hops: Vec<String> = redirects.iter().map(shown).collect();
            let route = if hops.is_empty() {
                String::new()
            } else {
                format!(", after redirects to {}", list(&hops, hops.len()))
            };
            let finding = delivery(format!("answers with {what}, not robots.txt{route}"))
                .note("crawlers look for directives in whatever they get, and with none they fetch everything")
                .help("a firewall, a sign-in page or a catch-all route may be answering; `--header` can carry a token");
            return Self::Page { robots, status, finding };
        }
        let mut findings = Vec::new();
        let media_type =
            content_type.as_deref().map(|value| value.split(';').next().unwrap_or_default().trim());
        if !media_type
            .map_or(robots.bytes().is_empty(), |media_type| media_type.eq_ignore_ascii_case("text/plain"))
        {
            let sent = media_type
                .map_or("no Content-Type".into(), |media_type| format!("Content-Type {}", code(media_type)));
            findings.push(delivery(format!("is served with {sent}")).help("RFC 9309 asks for `text/plain`"));
        }
        if let Some(last) = redirects.last().filter(|last| last.host() != url.host()) {
            let help = "crawlers apply that host's file to this one; if the whole site redirects, name the final host in `live`";
            findings.push(delivery(format!("redirects to another host, {}", shown(last))).help(help));
        }
        Self::File(robots, findings)
    }

    /// The file to compare with. A web page is never an empty baseline, since a firewall may be answering.
    pub fn baseline(&self) -> Result<&Arc<Robots>, Box<Diagnostic>> {
        match self {
            Self::File(robots, _) | Self::Missing { robots, .. } => Ok(robots),
            Self::Page { finding, .. } => Err(Diagnostic {
                check: Check::LiveUnreachable,
                level: Check::LiveUnreachable.level(),
                ..finding.clone()
            }
            .into()),
            Self::Unreachable(finding) => Err(finding.clone().into()),
        }
    }
}

/// What a body is, if it is not robots.txt.
fn impostor(robots: &Robots, status: u16) -> Option<&'static str> {
    // A firewall's challenge looks like this to a client that does not ask for HTML.
    if status == 202 && robots.bytes().is_empty() {
        return Some("status 202 and no text");
    }
    let lines = &robots.reading(Dialect::Google).lines;
    let is_directive = |line: &robots::Line| robots::intended(&robots.text(line.span())).is_some();
    let is_junk = !lines.is_empty() && !lines.iter().any(is_directive) && !robots::is_utf16(robots.bytes());
    robots::foreign_format(robots.file())
        .map(|foreign| foreign.what)
        .or(is_junk.then_some("text that holds no directive"))
}

fn unreachable(file: &Arc<File>, failure: &FetchError) -> Diagnostic {
    let crawlers_do = match failure {
        // The user's own proxy said so.
        FetchError::Status { code: 407, .. } => None,
        FetchError::Status { code: 429 | 500.., .. } | FetchError::Network { .. } => {
            Some("a crawler that gets this answer stops crawling the site, or goes by its last copy")
        }
        FetchError::Status { code: 300.., .. } | FetchError::Redirects(_) => Some(
            "a crawler that gets this answer takes it for no file and fetches everything, but a firewall may be answering only this request",
        ),
        FetchError::Status { .. } => Some(
            "a crawler reads the body of this answer as the file, but a firewall may be answering only this request",
        ),
        FetchError::Refused(_) => None,
    };
    let mut finding = Diagnostic::new(
        Check::LiveUnreachable,
        Place::whole(file),
        format!("could not read {}: {failure}", file.name),
    );
    finding.notes.extend(crawlers_do.map(String::from));
    finding.help("mend the URL or let this machine through; for one run, `check` takes `--offline` or `--allow-changes`")
}
