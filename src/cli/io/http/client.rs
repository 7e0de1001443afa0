//! Single requests to one origin, over connections that are kept alive.

use std::sync::Arc;
use std::time::Duration;

use ureq::http::{HeaderMap, HeaderValue};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, Body};
use url::{Origin, Url};

use super::error::FetchError;
use super::proxy;
use crate::cli::io::guard::{Guard, Reach, Refused};
use crate::cli::io::workspace::read_limited;

const OWN_USER_AGENT: &str = concat!("robotslint/", env!("CARGO_PKG_VERSION"));

/// How many connections are kept, and so how many requests are worth sending at once.
pub const CONNECTIONS: usize = 6;

pub struct OriginClient {
    agent: Agent,
    guard: Guard,
    origin: Origin,
    headers: HeaderMap,
    /// As the user gave it, for messages.
    timeout: Duration,
}

/// An answer that is no error.
pub enum HttpAnswer {
    Redirect { status: u16, to: Url },
    Success(Success),
}

/// An answer with a status of 200 to 299, whose body is still to come.
pub struct Success {
    pub status: u16,
    pub content_type: Option<String>,
    /// The value of each `X-Robots-Tag` header.
    pub robots_tags: Vec<String>,
    body: Box<Body>,
    timeout: Duration,
}

impl Success {
    pub fn read_body(&mut self, limit: u64) -> Result<Vec<u8>, FetchError> {
        let expected = self.body.content_length().unwrap_or(0).min(limit);
        read_limited(self.body.as_reader(), limit, expected)
            .map_err(|error| FetchError::of(error.into(), self.timeout))
    }
}

impl OriginClient {
    /// For the origin of `url`. Each request may take `time_left`, of the user's `timeout`.
    pub(super) fn new(
        url: &Url,
        reach: Reach,
        headers: HeaderMap,
        timeout: Duration,
        time_left: Duration,
    ) -> Result<Self, FetchError> {
        let guard = Guard::new(url, reach).map_err(|Refused(why)| FetchError::Refused(why.into()))?;
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange; Cargo.toml says why it is used")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections_per_host(CONNECTIONS)
            .proxy(proxy::choose(url, |name| std::env::var(name).ok())?)
            .timeout_global(Some(time_left))
            .user_agent(OWN_USER_AGENT)
            .tls_config(tls.build());
        let agent = Agent::with_parts(config.build(), DefaultConnector::default(), guard.clone());
        Ok(Self { agent, guard, origin: url.origin(), headers, timeout })
    }

    /// How far a URL in an answer may lead.
    pub(super) fn onward_reach(&self) -> Reach {
        self.guard.onward_reach()
    }

    /// One GET, with no retry. A redirect is not followed.
    pub fn get(&self, url: &Url) -> Result<HttpAnswer, FetchError> {
        if url.origin() != self.origin {
            return Err(FetchError::Refused("it is on another origin".into()));
        }
        let request = self.agent.get(url.as_str());
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let (head, body) = request.call().map_err(|error| FetchError::of(error, self.timeout))?.into_parts();
        let header = |name| head.headers.get(name).map(text);
        match head.status.as_u16() {
            status @ (301..=303 | 307 | 308) if let Some(location) = header("location") => {
                let to = url.join(&location).ok().filter(|to| matches!(to.scheme(), "http" | "https"));
                let to = to.ok_or_else(|| {
                    FetchError::Redirects("it redirects to something that is no HTTP URL".into())
                })?;
                Ok(HttpAnswer::Redirect { status, to })
            }
            // Only gzip is asked for and unpacked. A short body in these can look like text.
            200..=299
                if let Some(packing) = header("content-encoding")
                    && ["br", "deflate", "zstd"].contains(&packing.to_ascii_lowercase().as_str()) =>
            {
                Err(FetchError::Refused(format!(
                    "it is compressed with `{packing}`, which was not asked for"
                )))
            }
            status @ 200..=299 => Ok(HttpAnswer::Success(Success {
                status,
                content_type: header("content-type"),
                robots_tags: head.headers.get_all("x-robots-tag").iter().map(text).collect(),
                body: Box::new(body),
                timeout: self.timeout,
            })),
            code => {
                // A date is taken for a long wait.
                let retry_after = header("retry-after")
                    .map(|wait| wait.trim().parse().map_or(Duration::MAX, Duration::from_secs));
                Err(FetchError::Status { code, retry_after })
            }
        }
    }
}

fn text(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}
