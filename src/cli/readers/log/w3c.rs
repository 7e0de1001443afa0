//! The W3C extended format of IIS and CloudFront, where a `#Fields:` line names the columns.

use super::escaping::Escaping;
use super::fields::{Field, Fields, Parsed};

const HEADER: &[u8] = b"#Fields:";

/// Of two names for one field, the first wins. CloudFront's `cs(Host)` is its own host, not the site's.
const NAMES: [(&str, Field); 10] = [
    ("cs-uri-stem", Field::Url),
    ("cs-uri", Field::Url),
    ("cs-uri-query", Field::Query),
    ("cs(User-Agent)", Field::Agent),
    ("cs(Referer)", Field::Referrer),
    ("cs(Referrer)", Field::Referrer),
    ("x-host-header", Field::Host),
    ("cs-host", Field::Host),
    ("cs-method", Field::Method),
    ("sc-status", Field::Status),
];

/// A list of URLs may have a comment that starts the same way.
pub fn is_header(line: &[u8]) -> bool {
    line.starts_with(HEADER) && memchr::memmem::find(line, b"cs-").is_some()
}

/// What the latest header says. A server writes a new one when it restarts or its settings change.
#[derive(Default)]
pub struct Columns {
    fields: Vec<Option<Field>>,
    escaping: Escaping,
}

impl Columns {
    pub fn parse<'a>(&mut self, line: &'a [u8]) -> Parsed<'a> {
        if let Some(names) = line.strip_prefix(HEADER) {
            *self = Self::named(&String::from_utf8_lossy(names));
        }
        if line.starts_with(b"#") {
            return Parsed::NoRequest;
        }
        let separator = if line.contains(&b'\t') { b'\t' } else { b' ' };
        let (mut fields, mut count) = (Fields { escaping: self.escaping, ..Fields::default() }, 0);
        for value in line.split(|&byte| byte == separator) {
            if let Some(Some(field)) = self.fields.get(count) {
                fields.set(
                    *field,
                    value.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(value),
                );
            }
            count += 1;
        }
        if count != self.fields.len() || fields.url.is_empty() {
            Parsed::Unreadable
        } else if fields.agent.is_none() {
            Parsed::Common
        } else {
            Parsed::Request(fields)
        }
    }

    fn named(header: &str) -> Self {
        let names: Vec<&str> = header.split_whitespace().collect();
        let mut fields = vec![None; names.len()];
        for (known, field) in NAMES {
            let column = names.iter().position(|name| name.eq_ignore_ascii_case(known));
            if let Some(column) = column.filter(|_| !fields.contains(&Some(field))) {
                fields[column] = Some(field);
            }
        }
        let is_cloudfront = names.iter().any(|name| name.starts_with("x-edge-") || *name == "x-host-header");
        Self { fields, escaping: if is_cloudfront { Escaping::Percent } else { Escaping::Plus } }
    }
}
