//! Logs with quoted fields, where the first is the request.
//!
//! ```text
//! [HOST] CLIENT - - [TIME] "GET /a HTTP/1.1" STATUS SIZE "REFERRER" "USER AGENT" ...    Combined
//! ... STATUS TARGET-STATUS RECEIVED SENT "GET https://HOST:443/a HTTP/1.1" "USER AGENT" ...    AWS
//! ```

use std::net::IpAddr;

use super::escaping::Escaping;
use super::fields::{Fields, Parsed};

/// What stands before the next quoted field, the field, and the rest. `None` unless there is a whole one.
#[inline(always)]
fn next_field(text: &[u8]) -> Option<Split<'_>> {
    // Fields lie close together, where a call to `memchr` costs more than it saves.
    const NEAR: usize = 2;
    let near = text.iter().take(NEAR).position(|&byte| byte == b'"');
    let open = near.or_else(|| memchr::memchr(b'"', text))?;
    let rest = &text[open + 1..];
    if let Some(after) = rest.strip_prefix(b"-\"") {
        return Some(Split { before: &text[..open], field: b"-", after });
    }
    let is_escaped = |at: usize| rest[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    let close = memchr::memchr_iter(b'"', rest).find(|&at| !is_escaped(at))?;
    Some(Split { before: &text[..open], field: &rest[..close], after: &rest[close + 1..] })
}

struct Split<'a> {
    before: &'a [u8],
    field: &'a [u8],
    after: &'a [u8],
}

/// Whether a line has a quoted field such as `"GET / HTTP/1.1"`.
pub fn holds_request(line: &[u8]) -> bool {
    line.split(|&byte| byte == b'"').skip(1).any(|field| {
        let words: Vec<&[u8]> = field.split(|&byte| byte == b' ').collect();
        matches!(words[..], [method, _, version] if is_method(method) && version.starts_with(b"HTTP/"))
    })
}

fn is_method(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_uppercase)
}

#[inline]
pub fn parse(line: &[u8]) -> Parsed<'_> {
    let Some(request) = next_field(line) else { return Parsed::Unreadable };
    let fields = Fields { escaping: Escaping::Backslash, ..Fields::of_request_line(request.field) };
    let lacks_fields = |rest: &[u8]| if rest.contains(&b'"') { Parsed::Unreadable } else { Parsed::Common };
    let Some(second) = next_field(request.after) else { return lacks_fields(request.after) };
    match second.before {
        b" " => {
            let status =
                request.before.trim_ascii_end().rsplit(|&byte| byte == b' ').nth(3).unwrap_or_default();
            Parsed::Request(Fields { status, agent: Some(second.field), ..fields })
        }
        [_, b'0'..=b'9' | b'-', ..] => {
            let Some(third) = next_field(second.after) else { return lacks_fields(second.after) };
            let (status, agent) = (second.before.get(1..4).unwrap_or_default(), Some(third.field));
            Parsed::Request(Fields {
                status,
                referrer: second.field,
                agent,
                prefix: request.before,
                ..fields
            })
        }
        _ => Parsed::Unreadable,
    }
}

/// The host that some formats put before the client, given all that stands before the request.
pub fn leading_host(prefix: &[u8]) -> Option<&[u8]> {
    let (host, rest) = prefix.split_at(memchr::memchr(b' ', prefix)?);
    let client = rest[1..].split(|&byte| byte == b' ').next()?;
    let is_address =
        |word| str::from_utf8(word).is_ok_and(|word| word.trim_end_matches(',').parse::<IpAddr>().is_ok());
    (client != b"-" && is_address(client) && !is_address(host)).then_some(host)
}
