//! One record of a log, in the terms that all formats share.

use super::escaping::Escaping;
use crate::robots::pattern::all_bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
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
    /// `None` if the record has no such field, as opposed to an empty one.
    pub agent: Option<&'a [u8]>,
    pub referrer: &'a [u8],
    pub host: &'a [u8],
    /// What stands before the request in a quoted log, which may start with the host.
    pub prefix: &'a [u8],
    pub method: &'a [u8],
    pub status: &'a [u8],
    pub request_id: &'a [u8],
    pub escaping: Escaping,
}

impl<'a> Fields<'a> {
    /// From `GET /a HTTP/1.1`.
    pub fn of_request_line(line: &'a [u8]) -> Self {
        let Some(space) = line.iter().position(|&byte| byte == b' ') else { return Self::default() };
        let (method, rest) = (&line[..space], &line[space + 1..]);
        let url = match rest {
            [url @ .., b' ', b'H', b'T', b'T', b'P', b'/', _, b'.', _]
            | [url @ .., b' ', b'H', b'T', b'T', b'P', b'/', _] => url,
            _ => rest,
        };
        Self { method, url, ..Self::default() }
    }

    pub fn set(&mut self, field: Field, value: &'a [u8]) {
        let value = if value == b"-" { b"" } else { value };
        match field {
            Field::Url => self.url = value,
            Field::Query => self.query = value,
            Field::Agent => self.agent = Some(value),
            Field::Referrer => self.referrer = value,
            Field::Host => self.host = value,
            Field::Method => self.method = value,
            Field::Status => self.status = value,
            Field::RequestId => self.request_id = value,
        }
    }

    /// An error page is no page, and a redirect's target is logged with the same referrer.
    pub fn is_page_view(&self) -> bool {
        matches!(self.method, b"GET" | b"") && matches!(self.status, b"200" | b"304" | b"")
    }

    /// The URL as it was sent, with bytes outside printable ASCII escaped.
    pub fn write_url(&self, out: &mut String) {
        let mut push = |logged| {
            let sent = self.escaping.url(logged);
            match str::from_utf8(&sent) {
                Ok(plain) if all_bytes(&sent, |byte| byte.is_ascii_graphic()) => out.push_str(plain),
                _ => out.extend(percent_encoding::percent_encode(&sent, UNPRINTABLE)),
            }
        };
        push(self.url);
        if !self.query.is_empty() && !self.url.contains(&b'?') {
            push(b"?");
            push(self.query.strip_prefix(b"?").unwrap_or(self.query));
        }
    }
}

const UNPRINTABLE: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b' ');

pub enum Parsed<'a> {
    Request(Fields<'a>),
    /// A request in a format that leaves out the user agent.
    Common,
    /// A comment or a header.
    NoRequest,
    Unreadable,
}
