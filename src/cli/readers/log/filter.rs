//! Counts every record, and passes on the few that matter: the requests of bots, and visits from search.

use std::hash::BuildHasher;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};

use super::fields::{Fields, Parsed, looks_like_agent, looks_like_url};
use super::search_visit::{is_search_engine, result_url};
use crate::common::address;
use crate::site::traffic::{Claim, LoggedUrl, Request, Sender, UserAgents};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogSummary {
    pub unreadable: usize,
    pub first_unreadable_line: Option<usize>,
}

pub struct RequestFilter<'a> {
    clients: Clients<'a>,
    visit: &'a mut dyn FnMut(&Request<'_>),
    recent_ids: RecentIds,
    summary: LogSummary,
    has_url: bool,
    has_agent: bool,
}

impl<'a> RequestFilter<'a> {
    pub fn new(agents: &'a UserAgents<'a>, visit: &'a mut dyn FnMut(&Request<'_>)) -> Self {
        Self {
            clients: Clients { agents, by_header: HashMap::default(), size: 0 },
            visit,
            recent_ids: RecentIds::default(),
            summary: LogSummary::default(),
            has_url: false,
            has_agent: false,
        }
    }

    pub(super) fn take(&mut self, line: usize, parsed: Parsed<'_>) {
        match parsed {
            // The rest are such as `OPTIONS *`.
            Parsed::Request(fields) if looks_like_url(fields.url) => self.take_request(&fields),
            Parsed::Request(_) | Parsed::NoRequest => {}
            Parsed::Common | Parsed::Unreadable => {
                self.has_url |= matches!(parsed, Parsed::Common);
                self.summary.unreadable += 1;
                self.summary.first_unreadable_line.get_or_insert(line);
            }
        }
    }

    fn take_request(&mut self, fields: &Fields<'_>) {
        let Client { claim, may_be_person } = self.clients.of(fields);
        let is_bot = claim != Claim::NoBot;
        self.has_url = true;
        self.has_agent = self.has_agent || is_bot || looks_like_agent(fields.agent);
        let is_referred = may_be_person && fields.is_page_view() && is_search_engine(fields.referrer);
        if !is_bot && !is_referred {
            return;
        }
        let url = fields.sent_url();
        let (authority, path) = address::split_url(&url);
        let path = if path.starts_with('/') { path } else { &format!("/{path}") };
        let result = if is_referred { result_url(path) } else { None };
        if (!is_bot && result.is_none()) || self.recent_ids.is_repeat(fields.request_id) {
            return;
        }
        let host = host_name(authority.unwrap_or(&String::from_utf8_lossy(fields.host)));
        (self.visit)(&Request {
            host: Some(host.as_str()).filter(|host| !host.is_empty()),
            url: LoggedUrl::new(result.as_deref().unwrap_or(path)),
            sender: match &claim {
                Claim::Crawler(position) => Sender::Crawler(&self.clients.agents.crawlers()[*position]),
                Claim::OtherBot(name) => Sender::OtherBot(name),
                Claim::NoBot => Sender::NoBot,
            },
            is_from_search: result.is_some(),
        });
    }

    /// A log that lacks a field would pass for one of a site that nobody crawls, so it is refused.
    pub fn finish(self) -> Result<LogSummary> {
        ensure!(
            self.has_url,
            "it looks like an access log, but no line of it gives a URL; use the Combined \
             format, W3C with a `#Fields:` line, or JSON or CSV with `request_uri` and `http_user_agent`"
        );
        ensure!(
            self.has_agent,
            "it is an access log with no user agents, so it cannot show crawlers; have the server log the \
             User-Agent header, which the Common format lacks and Traefik drops by default"
        );
        Ok(self.summary)
    }
}

/// In lower case, without a user or a port.
fn host_name(authority: &str) -> String {
    let host = authority.rsplit('@').next().unwrap_or_default();
    let with_port = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
    with_port.map_or(host, |(name, _)| name).to_ascii_lowercase()
}

#[derive(Clone)]
struct Client {
    claim: Claim,
    may_be_person: bool,
}

/// Remembers who each user agent is, since a few thousand of them fill a log.
struct Clients<'a> {
    agents: &'a UserAgents<'a>,
    by_header: HashMap<Box<[u8]>, Client>,
    size: usize,
}

impl Clients<'_> {
    const MOST_BYTES: usize = 4 << 20;

    fn of(&mut self, fields: &Fields<'_>) -> Client {
        if let Some(client) = self.by_header.get(fields.agent) {
            return client.clone();
        }
        if self.size > Self::MOST_BYTES {
            self.by_header.clear();
            self.size = 0;
        }
        let header = fields.sent_agent();
        let claim = self.agents.claim(&header);
        let client = Client { may_be_person: self.agents.may_be_person(&header, &claim), claim };
        self.size += fields.agent.len() + size_of::<(Box<[u8]>, Client)>();
        self.by_header.insert(fields.agent.into(), client.clone());
        client
    }
}

/// Vercel logs a request again with each line that its function prints. The repeats lie close together.
#[derive(Default)]
struct RecentIds {
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl RecentIds {
    const GENERATION: usize = 100_000;

    fn is_repeat(&mut self, id: &[u8]) -> bool {
        if self.newer.len() == Self::GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        let hash = foldhash::quality::FixedState::default().hash_one(id);
        !id.is_empty() && (self.older.contains(&hash) || !self.newer.insert(hash))
    }
}
