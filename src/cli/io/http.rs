//! One GET, with its redirects, time limit and retries.

mod client;
mod error;
mod proxy;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ureq::http::header::USER_AGENT;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

pub use client::{CONNECTIONS, HttpAnswer, OriginClient, Success};
pub use error::FetchError;

use super::guard::Reach;

pub const MOST_REDIRECTS: usize = 5;

/// The waits before the second and the third attempt.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// A server that asks for a longer wait is not asked again.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Http {
    timeout: Duration,
    headers: HeaderMap,
    /// The origins of the URLs on the command line: the only ones that get `headers`.
    trusted: Vec<Origin>,
}

/// What one request does differently from the usual.
#[derive(Clone, Copy, Default)]
pub struct FetchOptions<'a> {
    /// Sent in place of robotslint's own, and of one in `--header`.
    pub user_agent: Option<&'a str>,
    pub follow: Follow,
}

/// Which redirects are followed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Follow {
    #[default]
    Anywhere,
    /// One that leaves the first URL's origin ends the fetch, in [`Fetched::left_for`].
    SameOrigin,
}

pub struct Fetched {
    /// Any of 200 to 299, or that of the redirect to `left_for`.
    pub status: u16,
    pub body: Vec<u8>,
    pub content_type: Option<String>,
    /// The value of each `X-Robots-Tag` header of the last answer.
    pub robots_tags: Vec<String>,
    /// Each URL that a redirect led to.
    pub redirects: Vec<Url>,
    /// With [`Follow::SameOrigin`], the URL on another origin that the last answer redirects to. It
    /// was not fetched, and `body` is empty.
    pub left_for: Option<Url>,
    /// How far a URL in the body may lead.
    pub reach: Reach,
}

/// The URL without a user name or password.
pub fn shown(url: &Url) -> String {
    let mut url = url.clone();
    _ = (url.set_password(None), url.set_username(""));
    url.into()
}

impl Http {
    pub fn new<'a>(
        timeout: Duration,
        headers: &[String],
        named: impl IntoIterator<Item = &'a Url>,
    ) -> Result<Self> {
        let parse = |header: &String| {
            let (name, value) = header.split_once(':')?;
            Some((name.trim().parse::<HeaderName>().ok()?, value.trim().parse::<HeaderValue>().ok()?))
        };
        // The text may be a secret, so the error does not repeat it.
        let headers = headers
            .iter()
            .map(parse)
            .collect::<Option<_>>()
            .context("a --header must have the form `Name: value`")?;
        Ok(Self { timeout, headers, trusted: named.into_iter().map(Url::origin).collect() })
    }

    pub fn has_unused_headers(&self) -> bool {
        !self.headers.is_empty() && self.trusted.is_empty()
    }

    /// The body of a 2xx answer: Google reads any of them as it reads a 200.
    pub fn get(&self, url: &Url, reach: Reach, limit: u64) -> Result<Fetched, FetchError> {
        self.get_with(url, reach, limit, FetchOptions::default())
    }

    pub fn get_with(
        &self,
        url: &Url,
        reach: Reach,
        limit: u64,
        options: FetchOptions,
    ) -> Result<Fetched, FetchError> {
        for pause in PAUSES {
            let outcome = self.attempt(url, reach, limit, options);
            let wait = match &outcome {
                Err(FetchError::Status { code: 408 | 429 | 500 | 502..=504, retry_after }) => {
                    retry_after.unwrap_or(pause)
                }
                Err(FetchError::Network { may_pass: true, .. }) => pause,
                _ => return outcome,
            };
            if wait > LONGEST_PAUSE {
                return outcome;
            }
            std::thread::sleep(wait);
        }
        self.attempt(url, reach, limit, options)
    }

    /// For many requests to the origin of a URL that the user named.
    pub fn client(&self, url: &Url) -> Result<OriginClient, FetchError> {
        OriginClient::new(url, Reach::PrivateToo, self.headers_for(url), self.timeout, self.timeout)
    }

    fn headers_for(&self, url: &Url) -> HeaderMap {
        if self.trusted.contains(&url.origin()) { self.headers.clone() } else { HeaderMap::new() }
    }

    fn attempt(
        &self,
        start: &Url,
        mut reach: Reach,
        limit: u64,
        options: FetchOptions,
    ) -> Result<Fetched, FetchError> {
        let (began, mut redirects) = (Instant::now(), Vec::<Url>::new());
        loop {
            let url = redirects.last().unwrap_or(start);
            let has_left = redirects.iter().any(|hop| hop.origin() != start.origin());
            let mut headers = if has_left { HeaderMap::new() } else { self.headers_for(start) };
            if let Some(user_agent) = options.user_agent.and_then(|text| text.parse().ok()) {
                headers.insert(USER_AGENT, user_agent);
            }
            let client = OriginClient::new(
                url,
                reach,
                headers,
                self.timeout,
                self.timeout.saturating_sub(began.elapsed()),
            )?;
            let answer = client.get(url)?;
            reach = client.onward_reach();
            match answer {
                HttpAnswer::Success(mut success) => {
                    let body = success.read_body(limit)?;
                    let Success { status, content_type, robots_tags, .. } = success;
                    return Ok(Fetched {
                        status,
                        body,
                        content_type,
                        robots_tags,
                        redirects,
                        left_for: None,
                        reach,
                    });
                }
                HttpAnswer::Redirect { .. } if redirects.len() == MOST_REDIRECTS => {
                    return Err(FetchError::Redirects(format!(
                        "it redirects more than {MOST_REDIRECTS} times"
                    )));
                }
                HttpAnswer::Redirect { status, to }
                    if options.follow == Follow::SameOrigin && to.origin() != start.origin() =>
                {
                    return Ok(Fetched {
                        status,
                        body: Vec::new(),
                        content_type: None,
                        robots_tags: Vec::new(),
                        redirects,
                        left_for: Some(to),
                        reach,
                    });
                }
                HttpAnswer::Redirect { to, .. } => redirects.push(to),
            }
        }
    }
}

#[cfg(test)]
#[allow(dead_code, reason = "the tests in tests/ use the rest")]
#[path = "../../../tests/support/server.rs"]
pub mod server;

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::server::{Server, response};
    use super::*;

    fn get(server: &Server, headers: &[String], options: FetchOptions) -> Result<Fetched, FetchError> {
        let url = server.origin.parse().unwrap();
        let http = Http::new(Duration::from_secs(60), headers, [&url]).unwrap();
        http.get_with(&url, Reach::PrivateToo, 100, options)
    }

    #[test]
    fn a_caller_sends_its_user_agent_and_sees_every_robots_tag() {
        let server =
            Server::answering(response(200, &["X-Robots-Tag: noindex", "x-robots-tag: a: none"], ""));
        let options = FetchOptions { user_agent: Some("Googlebot"), ..FetchOptions::default() };
        let fetched = get(&server, &["User-Agent: mine".into()], options).unwrap();
        assert_eq!(fetched.robots_tags, ["noindex", "a: none"]);
        let head = &server.requests()[0];
        assert!(
            head.contains("Googlebot") && !head.contains("mine") && !head.contains("robotslint"),
            "{head}"
        );
    }

    #[test]
    fn a_hop_that_leaves_the_origin_is_reported_and_not_fetched() {
        let elsewhere = Server::serving("");
        let away = format!("Location: {}/away", elsewhere.origin);
        let server = Server::start(move |path, _, stream| {
            stream.write_all(&response(301, &[if path == "/" { "Location: /hop" } else { &away }], ""))
        });
        let options = FetchOptions { follow: Follow::SameOrigin, ..FetchOptions::default() };
        let Fetched { redirects, left_for, .. } = get(&server, &[], options).unwrap();
        assert_eq!(redirects.iter().map(Url::path).collect::<Vec<_>>(), ["/hop"]);
        assert_eq!((left_for.unwrap().path(), elsewhere.requests().len()), ("/away", 0));
    }
}
