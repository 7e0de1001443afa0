//! Logs with quoted fields, of which one is the request.
//!
//! ```text
//! [HOST] CLIENT - - [TIME] ["HOST"] "GET /a HTTP/1.1" STATUS SIZE ["REFERRER"] "USER AGENT" ...    Combined
//! ... STATUS TARGET-STATUS RECEIVED SENT "GET https://HOST:443/a HTTP/1.1" "USER AGENT" ...    AWS
//! ```

use super::fields::{
    Escaping, Fields, LogField, Parsed, RequestLine, is_address, looks_like_agent, looks_like_url,
};

#[derive(Clone, Copy, Default)]
struct Quoted<'a> {
    /// All since the last quoted field.
    before: &'a [u8],
    value: &'a [u8],
}

/// The quoted fields of the rest of a line.
struct QuotedFields<'a>(&'a [u8]);

impl<'a> Iterator for QuotedFields<'a> {
    type Item = Quoted<'a>;

    fn next(&mut self) -> Option<Quoted<'a>> {
        let open = memchr::memchr(b'"', self.0)?;
        let (before, rest) = (&self.0[..open], &self.0[open + 1..]);
        let is_escaped =
            |at: usize| rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        let close = memchr::memchr_iter(b'"', rest).find(|&at| !is_escaped(at))?;
        self.0 = &rest[close + 1..];
        Some(Quoted { before, value: &rest[..close] })
    }
}

/// Whether a line has a quoted field such as `"GET / HTTP/1.1"`.
pub fn holds_request(line: &[u8]) -> bool {
    let is_request =
        |text| RequestLine::parse(text).is_some() && memchr::memmem::find(text, b" HTTP/").is_some();
    line.split(|&byte| byte == b'"').skip(1).any(is_request)
}

pub fn parse(line: &[u8]) -> Parsed<'_> {
    let mut fields = Fields { escaping: Escaping::Backslash, ..Fields::default() };
    let mut quoted = QuotedFields(line);
    let request = loop {
        match quoted.next() {
            Some(field) if RequestLine::parse(field.value).is_some() => break field,
            Some(field) if is_domain(field.value) => fields.host = field.value,
            Some(_) => {}
            // Servers log a connection that sent no HTTP too, with all its fields.
            None if QuotedFields(line).count() >= 3 => return Parsed::NoRequest,
            None => return Parsed::Unreadable,
        }
    };
    fields.set(LogField::Url, request.value);
    fields.host = unquoted_host(line, request.before).unwrap_or(fields.host);

    let [first, second, third] = std::array::from_fn(|_| quoted.next().unwrap_or_default());
    if second.before.is_empty() && quoted.0.contains(&b'"') {
        return Parsed::Unreadable;
    }
    if first.before.is_empty() {
        return Parsed::Common;
    }
    // Sites drop, add and swap fields, so each is known by its look before its place.
    let agent = [second, first, third].into_iter().find(|field| looks_like_agent(field.value));
    let referrer = [first, second, third].into_iter().find(|field| looks_like_url(field.value));
    fields.referrer = referrer.unwrap_or_default().value;
    if first.before == b" " {
        fields.agent = agent.unwrap_or(first).value;
        fields.status = words(request.before).nth_back(3).unwrap_or_default();
    } else {
        fields.agent = agent.unwrap_or(second).value;
        fields.status = words(first.before).next().unwrap_or_default();
    }
    Parsed::Request(fields)
}

fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|byte| matches!(byte, b' ' | b'\t' | b',')).filter(|word| !word.is_empty())
}

/// The host that some formats put before the client, or just before the request.
fn unquoted_host<'a>(line: &'a [u8], before_request: &'a [u8]) -> Option<&'a [u8]> {
    let mut start = words(line);
    let first = start.next()?;
    if start.next().is_some_and(is_address) && !is_address(first) && !first.starts_with(b"\"") {
        return Some(first);
    }
    words(before_request).next_back().filter(|word| is_domain(word))
}

/// As in `example.com` or `example.com:443`.
fn is_domain(word: &[u8]) -> bool {
    memchr::memrchr(b'.', word).is_some_and(|dot| word.get(dot + 1).is_some_and(u8::is_ascii_alphabetic))
        && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b".-:".contains(byte))
}
