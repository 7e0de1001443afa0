//! One record of a log, in the terms that all formats share.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};

pub enum Parsed<'a> {
    Request(Fields<'a>),
    /// A line of the Common format, which ends before the user agent.
    Common,
    /// A comment, a header, or a connection that sent no HTTP.
    NoRequest,
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogField {
    Url,
    Query,
    Agent,
    Referrer,
    Host,
    Method,
    Status,
    RequestId,
}

/// The values of one record, as logged. An empty one is absent.
#[derive(Default)]
pub struct Fields<'a> {
    pub url: &'a [u8],
    /// For a format that keeps it apart from the path.
    pub query: &'a [u8],
    pub agent: &'a [u8],
    pub referrer: &'a [u8],
    pub host: &'a [u8],
    pub method: &'a [u8],
    pub status: &'a [u8],
    pub request_id: &'a [u8],
    pub escaping: Escaping,
}

impl<'a> Fields<'a> {
    /// The URL may be a whole request line.
    pub fn set(&mut self, field: LogField, value: &'a [u8]) {
        let value = if value == b"-" { b"" } else { value };
        match field {
            LogField::Url if let Some(request) = RequestLine::parse(value) => {
                (self.method, self.url) = (request.method, request.url);
            }
            LogField::Url => self.url = value,
            LogField::Query => self.query = value,
            LogField::Agent => self.agent = value,
            LogField::Referrer => self.referrer = value,
            LogField::Host => self.host = value,
            LogField::Method => self.method = value,
            LogField::Status => self.status = value,
            LogField::RequestId => self.request_id = value,
        }
    }

    /// An error page is no page, and a redirect's target is logged with the same referrer.
    pub fn is_page_view(&self) -> bool {
        let status = self.status.get(..3).unwrap_or(self.status);
        matches!(self.method, b"GET" | b"") && matches!(status, b"200" | b"304" | b"")
    }

    /// The URL as it was sent, with bytes outside printable ASCII escaped.
    pub fn sent_url(&self) -> String {
        const UNPRINTABLE: &AsciiSet = &CONTROLS.add(b' ');
        let sent = |logged| percent_encode(&self.escaping.undo(logged), UNPRINTABLE).collect::<String>();
        if self.query.is_empty() || self.url.contains(&b'?') {
            sent(self.url)
        } else {
            format!("{}?{}", sent(self.url), sent(self.query).trim_prefix('?'))
        }
    }

    /// Where a value may hold no space, CloudFront writes `%20` and IIS writes `+`.
    pub fn sent_agent(&self) -> String {
        if self.agent.contains(&b' ') {
            String::from_utf8_lossy(&self.escaping.undo(self.agent)).into_owned()
        } else {
            percent_decode(&self.escaping.undo(self.agent)).decode_utf8_lossy().replace('+', " ")
        }
    }
}

/// As in `GET /a HTTP/1.1`.
pub struct RequestLine<'a> {
    method: &'a [u8],
    url: &'a [u8],
}

impl<'a> RequestLine<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let (method, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_uppercase())?);
        let rest = rest.strip_prefix(b" ").filter(|_| !method.is_empty())?;
        let version = memchr::memrchr(b' ', rest).filter(|&at| rest[at..].starts_with(b" HTTP/"));
        Some(Self { method, url: &rest[..version.unwrap_or(rest.len())] })
    }
}

/// How a server escapes the values that it logs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Escaping {
    #[default]
    None,
    /// nginx writes `\x22`; Apache writes `\"` and `\\` too.
    Backslash,
    /// CloudFront escapes `%` as well, so one decoding gives what was sent.
    Percent,
}

impl Escaping {
    fn undo(self, logged: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Backslash if logged.contains(&b'\\') => without_backslashes(logged).into(),
            Self::Percent => percent_decode(logged).into(),
            _ => logged.into(),
        }
    }
}

fn without_backslashes(mut logged: &[u8]) -> Vec<u8> {
    let hex =
        |high: u8, low: u8| Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8);
    let mut sent = Vec::with_capacity(logged.len());
    loop {
        let (byte, rest) = match logged {
            [] => return sent,
            [b'\\', b'x', high, low, rest @ ..] if let Some(byte) = hex(*high, *low) => (byte, rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', byte @ (b'"' | b'\\'), rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        sent.push(byte);
        logged = rest;
    }
}

/// Whether a value starts as a path or a full URL does.
pub fn looks_like_url(value: &[u8]) -> bool {
    [&b"/"[..], b"http://", b"https://", b"android-app://"].iter().any(|start| value.starts_with(start))
}

/// Whether a value reads like `Name/1.0`, `Some Name` or `Somebot`, and so is no referrer, host or address.
pub fn looks_like_agent(value: &[u8]) -> bool {
    value.first().is_some_and(u8::is_ascii_alphabetic)
        && !looks_like_url(value)
        && (memchr::memchr2(b'/', b' ', value).is_some() || value.to_ascii_lowercase().ends_with(b"bot"))
}

/// Whether a value is an IP address, perhaps with a port.
pub fn is_address(value: &[u8]) -> bool {
    str::from_utf8(value)
        .is_ok_and(|text| text.parse::<IpAddr>().is_ok() || text.parse::<SocketAddr>().is_ok())
}
