//! One GET, with its redirects, time limit and retries.

mod proxy;

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ureq::http::header::USER_AGENT;
use ureq::http::{HeaderName, HeaderValue, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, Body};
use url::{Origin, Url};

use super::guard::{Guard, Reach, Refused};
use super::read_limited;
use crate::common::address::{self, Network};

const OWN_USER_AGENT: &str = concat!("robotslint/", env!("CARGO_PKG_VERSION"));

const MOST_REDIRECTS: usize = 5;

/// The waits before the second and the third attempt.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// A server that asks for a longer wait is not asked again.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub struct Http {
    timeout: Duration,
    headers: Vec<(HeaderName, HeaderValue)>,
    /// The origins of the URLs on the command line: the only ones that get `headers`.
    trusted: Vec<Origin>,
}

/// What one request does differently from the usual.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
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

#[derive(Debug)]
pub enum FetchError {
    Status {
        code: u16,
        retry_after: Option<Duration>,
    },
    Redirects(String),
    Network {
        why: String,
        may_pass: bool,
    },
    /// By robotslint's own limits, not the server's doing.
    Refused(String),
}

impl std::fmt::Display for FetchError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Status { code, .. } => write!(f, "it answers with status {code}"),
            Self::Redirects(why) | Self::Network { why, .. } | Self::Refused(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for FetchError {}

/// The URL without a user name or password.
pub fn shown(url: &Url) -> String {
    let mut url = url.clone();
    _ = (url.set_password(None), url.set_username(""));
    url.into()
}

fn text(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

fn tls_failure(error: &dyn std::fmt::Display) -> String {
    let why = format!("TLS failed: {error}");
    if why.contains("UnknownIssuer") {
        return why + "; to trust a company's CA, install it or, on Linux, name it in SSL_CERT_FILE";
    }
    why
}

impl Http {
    pub fn new<'a>(
        timeout: Duration,
        headers: &[String],
        named: impl IntoIterator<Item = &'a Url>,
    ) -> Result<Self> {
        let parse = |header: &String| {
            let (name, value) = header.split_once(':')?;
            Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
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
        self.get_with(url, reach, limit, Options::default())
    }

    pub fn get_with(
        &self,
        url: &Url,
        reach: Reach,
        limit: u64,
        options: Options,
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

    fn attempt(
        &self,
        start: &Url,
        mut reach: Reach,
        limit: u64,
        options: Options,
    ) -> Result<Fetched, FetchError> {
        let (began, mut redirects) = (Instant::now(), Vec::<Url>::new());
        loop {
            let url = redirects.last().unwrap_or(start);
            let with_headers = self.trusted.contains(&start.origin())
                && redirects.iter().all(|hop| hop.origin() == start.origin());
            let time_left = self.timeout.saturating_sub(began.elapsed());
            let response;
            (response, reach) = self.request(url, reach, with_headers, options.user_agent, time_left)?;
            let header = |name| response.headers().get(name).map(text);
            match (response.status().as_u16(), header("location")) {
                (301..=303 | 307 | 308, Some(_)) if redirects.len() == MOST_REDIRECTS => {
                    return Err(FetchError::Redirects(format!(
                        "it redirects more than {MOST_REDIRECTS} times"
                    )));
                }
                (status @ (301..=303 | 307 | 308), Some(location)) => {
                    let next =
                        url.join(&location).ok().filter(|next| matches!(next.scheme(), "http" | "https"));
                    let next = next.ok_or_else(|| {
                        FetchError::Redirects("it redirects to something that is no HTTP URL".into())
                    })?;
                    if options.follow == Follow::SameOrigin && next.origin() != start.origin() {
                        return Ok(Fetched {
                            status,
                            body: Vec::new(),
                            content_type: None,
                            robots_tags: Vec::new(),
                            redirects,
                            left_for: Some(next),
                            reach,
                        });
                    }
                    redirects.push(next);
                }
                // Only gzip is asked for and unpacked. A short body in these can look like text.
                (200..=299, _)
                    if let Some(packing) = header("content-encoding")
                        && ["br", "deflate", "zstd"].contains(&packing.to_ascii_lowercase().as_str()) =>
                {
                    return Err(FetchError::Refused(format!(
                        "it is compressed with `{packing}`, which was not asked for"
                    )));
                }
                (status @ 200..=299, _) => {
                    let content_type = header("content-type");
                    let robots_tags = response.headers().get_all("x-robots-tag").iter().map(text).collect();
                    let body = read_limited(response.into_body().into_reader(), limit, 0)
                        .map_err(|error| self.failure(error.into()))?;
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
                (code, _) => {
                    // A date is taken for a long wait.
                    let retry_after = header("retry-after")
                        .map(|wait| wait.trim().parse().map_or(Duration::MAX, Duration::from_secs));
                    return Err(FetchError::Status { code, retry_after });
                }
            }
        }
    }

    fn request(
        &self,
        url: &Url,
        reach: Reach,
        with_headers: bool,
        user_agent: Option<&str>,
        time_left: Duration,
    ) -> Result<(Response<Body>, Reach), FetchError> {
        // Behind a proxy no look-up happens here, so what the URL itself shows is judged first.
        let evident = address::evident_network(url);
        reach.admit(evident.as_slice()).map_err(|Refused(why)| FetchError::Refused(why.into()))?;
        let is_private = Arc::new(AtomicBool::new(evident == Some(Network::Private)));
        let guard = Guard {
            host: url.host_str().unwrap_or_default().to_owned(),
            reach,
            is_private: is_private.clone(),
        };
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange; Cargo.toml says why it is used")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(proxy::choose(url, |name| std::env::var(name).ok())?)
            .timeout_global(Some(time_left))
            .user_agent(user_agent.unwrap_or(OWN_USER_AGENT))
            .tls_config(tls.build());
        let mut request =
            Agent::with_parts(config.build(), DefaultConnector::default(), guard).get(url.as_str());
        for (name, value) in self.headers.iter().filter(|_| with_headers) {
            if name != USER_AGENT || user_agent.is_none() {
                request = request.header(name, value);
            }
        }
        let response = request.call().map_err(|error| self.failure(error))?;
        Ok((response, if is_private.load(Ordering::Relaxed) { reach } else { Reach::PublicOnly }))
    }

    fn failure(&self, error: ureq::Error) -> FetchError {
        use ureq::Error;
        let (why, may_pass) = match error {
            Error::Other(other) if other.is::<Refused>() => return FetchError::Refused(other.to_string()),
            Error::Io(error) if error.kind() == ErrorKind::FileTooLarge => {
                return FetchError::Refused(error.to_string());
            }
            Error::Timeout(_) => {
                (format!("it timed out after {}", humantime::format_duration(self.timeout)), true)
            }
            Error::HostNotFound => ("its host name was not found".into(), true),
            Error::Rustls(error) => (tls_failure(&error), false),
            Error::Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                (tls_failure(&error), false)
            }
            Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                ("the answer was cut short".into(), true)
            }
            Error::BodyStalled => ("the answer was cut short".into(), true),
            Error::Io(error) => (format!("the connection failed: {error}"), true),
            Error::Decompress(..) => ("its compressed body is cut short or broken".into(), true),
            Error::BadUri(_) | Error::Http(_) => ("its URL cannot be sent".into(), false),
            other => (format!("the request failed: {other}"), false),
        };
        FetchError::Network { why, may_pass }
    }
}

#[cfg(test)]
#[allow(dead_code, reason = "the tests in tests/ use the rest")]
#[path = "../../../tests/support/server.rs"]
mod server;

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::server::{Server, response};
    use super::*;

    fn get(server: &Server, headers: &[String], options: Options) -> Result<Fetched, FetchError> {
        let url = server.origin.parse().unwrap();
        let http = Http::new(Duration::from_secs(60), headers, [&url]).unwrap();
        http.get_with(&url, Reach::PrivateToo, 100, options)
    }

    #[test]
    fn a_caller_sends_its_user_agent_and_sees_every_robots_tag() {
        let server =
            Server::answering(response(200, &["X-Robots-Tag: noindex", "x-robots-tag: a: none"], ""));
        let options = Options { user_agent: Some("Googlebot"), ..Options::default() };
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
        let options = Options { follow: Follow::SameOrigin, ..Options::default() };
        let Fetched { redirects, left_for, .. } = get(&server, &[], options).unwrap();
        assert_eq!(redirects.iter().map(Url::path).collect::<Vec<_>>(), ["/hop"]);
        assert_eq!((left_for.unwrap().path(), elsewhere.requests().len()), ("/away", 0));
    }
}
