//! Counts every record, and keeps the few that matter: the requests of bots, and visits from search.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use super::fields::{Fields, Parsed};
use super::{Summary, quoted};
use crate::cli::readers::log::search_visit::{self, Referrers};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern;
use crate::site::traffic::{Claim, LoggedUrl, Request, Sender, UserAgents};

struct Kept {
    /// Both lie in `Found::text`.
    host: Range<usize>,
    url: Range<usize>,
    claim: Claim,
    is_from_search: bool,
    id: Option<u64>,
}

/// What one block holds.
#[derive(Default)]
pub struct Found {
    pub summary: Summary,
    text: String,
    kept: Vec<Kept>,
}

impl Found {
    pub fn clear(&mut self) {
        self.summary = Summary::default();
        self.text.clear();
        self.kept.clear();
    }

    /// Each request, with a hash of its id if the log gives one.
    pub fn requests<'a>(
        &'a self,
        crawlers: &'a [Crawler],
    ) -> impl Iterator<Item = (Request<'a>, Option<u64>)> {
        self.kept.iter().map(|kept| {
            let request = Request {
                host: Some(&self.text[kept.host.clone()]).filter(|host| !host.is_empty()),
                url: LoggedUrl::new(&self.text[kept.url.clone()]),
                sender: match &kept.claim {
                    Claim::Crawler(position) => Sender::Crawler(&crawlers[*position]),
                    Claim::OtherBot(name) => Sender::OtherBot(name),
                    Claim::NoBot => Sender::NoBot,
                },
                is_from_search: kept.is_from_search,
            };
            (request, kept.id)
        })
    }

    fn push_host(&mut self, authority: &[u8]) -> Range<usize> {
        let start = self.text.len();
        if !authority.is_empty() {
            let authority = String::from_utf8_lossy(authority);
            let host = authority.rsplit('@').next().unwrap_or_default();
            let port = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
            self.text.push_str(port.map_or(host, |(name, _)| name));
            self.text[start..].make_ascii_lowercase();
        }
        start..self.text.len()
    }

    fn push_path(&mut self, path: &str) -> Range<usize> {
        let start = self.text.len();
        if !path.starts_with('/') {
            self.text.push('/');
        }
        self.text.push_str(path);
        start..self.text.len()
    }
}

pub struct Sieve<'a> {
    senders: Senders<'a>,
    referrers: Referrers,
    /// Reused, to spare each request an allocation.
    url: String,
}

impl<'a> Sieve<'a> {
    pub fn new(agents: &'a UserAgents<'a>) -> Self {
        let senders = Senders { agents, positions: HashMap::default(), known: Vec::new(), size: 0 };
        Self { senders, referrers: Referrers::default(), url: String::new() }
    }

    #[inline]
    pub fn take(&mut self, line: usize, parsed: &Parsed<'_>, found: &mut Found) {
        let summary = &mut found.summary;
        match parsed {
            Parsed::Request(Fields { agent: None, .. }) => summary.without_agent += 1,
            Parsed::Request(fields) => {
                summary.records += 1;
                self.sift(fields, found);
            }
            Parsed::NoRequest => {}
            Parsed::Common | Parsed::Unreadable => {
                summary.without_agent += usize::from(matches!(parsed, Parsed::Common));
                summary.unreadable += 1;
                summary.first_unreadable_line.get_or_insert(line);
            }
        }
    }

    fn sift(&mut self, fields: &Fields<'_>, found: &mut Found) {
        let sender = self.senders.of(fields);
        let is_bot = !matches!(sender.claim, Claim::NoBot);
        let is_referred =
            sender.may_be_person && self.referrers.is_search_engine(fields.referrer) && fields.is_page_view();
        if !is_bot && !is_referred {
            return;
        }
        self.url.clear();
        fields.write_url(&mut self.url);
        let (authority, path) = pattern::split_url(&self.url);
        // `OPTIONS *`, or bytes that were never HTTP.
        if authority.is_none() && !path.starts_with('/') {
            return;
        }
        let result = if is_referred { search_visit::result_url(path) } else { None };
        if !is_bot && result.is_none() {
            return;
        }
        let logged_host = Some(fields.host).filter(|host| !host.is_empty());
        let host =
            authority.map(str::as_bytes).or(logged_host).or_else(|| quoted::leading_host(fields.prefix));
        let id = Some(fields.request_id).filter(|id| !id.is_empty());
        let kept = Kept {
            host: found.push_host(host.unwrap_or_default()),
            url: found.push_path(result.as_deref().unwrap_or(path)),
            claim: sender.claim.clone(),
            is_from_search: result.is_some(),
            id: id.map(|id| foldhash::quality::FixedState::default().hash_one(id)),
        };
        found.kept.push(kept);
    }
}

struct Identity {
    claim: Claim,
    may_be_person: bool,
}

/// Remembers who each user agent is, since a few thousand of them fill a log.
struct Senders<'a> {
    agents: &'a UserAgents<'a>,
    /// From a user agent, as logged, to its position in `known`.
    positions: HashMap<Box<[u8]>, usize>,
    known: Vec<Identity>,
    size: usize,
}

impl Senders<'_> {
    const MOST_BYTES: usize = 4 << 20;

    #[inline]
    fn of(&mut self, fields: &Fields<'_>) -> &Identity {
        let logged = fields.agent.unwrap_or_default();
        if let Some(&position) = self.positions.get(logged) {
            return &self.known[position];
        }
        if self.size > Self::MOST_BYTES {
            self.positions.clear();
            self.known.clear();
            self.size = 0;
        }
        let header = fields.escaping.header(logged);
        let claim = self.agents.claim(&header);
        self.size += logged.len() + 100;
        self.positions.insert(logged.into(), self.known.len());
        self.known.push_mut(Identity { may_be_person: self.agents.may_be_person(&header, &claim), claim })
    }
}
