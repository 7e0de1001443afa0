//! What a host's answer means: the file, no file, or nothing that can be trusted.

use std::sync::Arc;

use foldhash::HashMap;
use url::Url;

use super::guard::Reach;
use super::http::{FetchError, Fetched, Http, shown};
use super::workspace::SIZE_LIMIT;
use crate::checks::repository::{self, Answer, FetchFailure};
use crate::common::file::File;
use crate::finding::Diagnostic;
use crate::robots::{Provenance, Robots};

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
        let answer = Answer {
            robots: &robots,
            status,
            content_type: content_type.as_deref(),
            redirects: &redirects.iter().map(shown).collect::<Vec<_>>(),
            left_host: redirects.last().is_some_and(|last| last.host() != url.host()),
        };
        match answer.wrong_body() {
            Some(finding) => Self::Page { robots, status, finding },
            None => Self::File(robots.clone(), answer.oddities()),
        }
    }

    /// The file to compare with. A web page is never an empty baseline, since a firewall may be answering.
    pub fn baseline(&self) -> Result<&Arc<Robots>, Box<Diagnostic>> {
        match self {
            Self::File(robots, _) | Self::Missing { robots, .. } => Ok(robots),
            Self::Page { finding, .. } => Err(repository::no_file_served(finding).into()),
            Self::Unreachable(finding) => Err(finding.clone().into()),
        }
    }
}

fn unreachable(file: &Arc<File>, error: &FetchError) -> Diagnostic {
    let failure = match error {
        FetchError::Status { code, .. } => FetchFailure::Status(*code),
        FetchError::Network { .. } => FetchFailure::Network,
        FetchError::Redirects(_) => FetchFailure::Redirects,
        FetchError::Refused(_) => FetchFailure::Refused,
    };
    repository::unreachable(file, failure, &error.to_string())
}
