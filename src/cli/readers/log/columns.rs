//! Logs whose header names their columns: the W3C format, and tables.

use super::fields::{Escaping, Fields, LogField, Parsed};
use super::names::{NAMES, folded, is_cloudfronts};

const W3C_HEADER: &[u8] = b"#Fields:";

/// A list of URLs may have a comment that starts the same way.
pub fn is_w3c_header(line: &[u8]) -> bool {
    line.starts_with(W3C_HEADER) && memchr::memmem::find(line, b"cs-").is_some()
}

/// The field that each column holds.
#[derive(Default)]
pub struct LogColumns {
    fields: Vec<Option<LogField>>,
    escaping: Escaping,
}

impl LogColumns {
    pub fn named<'a>(header: impl Iterator<Item = &'a [u8]>) -> Self {
        let names: Vec<_> = header.map(String::from_utf8_lossy).collect();
        let is_cloudfront = names.iter().any(|name| is_cloudfronts(name));
        let escaping = if is_cloudfront { Escaping::Percent } else { Escaping::None };
        let names: Vec<String> = names.iter().map(|name| folded(name)).collect();
        let mut fields = vec![None; names.len()];
        for (field, known) in NAMES {
            let mut known = known.iter().map(|known| folded(known));
            if let Some(column) = known.find_map(|known| names.iter().position(|name| *name == known)) {
                fields[column] = Some(field);
            }
        }
        Self { fields, escaping }
    }

    pub fn position(&self, field: LogField) -> Option<usize> {
        self.fields.iter().position(|held| *held == Some(field))
    }

    /// Reads `field` from this column, whatever the header says.
    pub fn assign(&mut self, field: LogField, column: usize) {
        if let Some(named) = self.position(field) {
            self.fields[named] = None;
        }
        self.fields.resize(self.fields.len().max(column + 1), None);
        self.fields[column] = Some(field);
    }

    pub fn parse<'a>(&self, values: impl Iterator<Item = &'a [u8]>) -> Parsed<'a> {
        let mut fields = Fields { escaping: self.escaping, ..Fields::default() };
        for (value, field) in values.zip(&self.fields) {
            if let Some(field) = field {
                fields.set(*field, value);
            }
        }
        if fields.url.is_empty() { Parsed::Unreadable } else { Parsed::Request(fields) }
    }

    /// A server writes a new header when it restarts or its settings change.
    pub fn parse_w3c<'a>(&mut self, line: &'a [u8]) -> Parsed<'a> {
        if let Some(names) = line.strip_prefix(W3C_HEADER) {
            *self = Self::named(names.split(u8::is_ascii_whitespace).filter(|name| !name.is_empty()));
        }
        if line.starts_with(b"#") {
            return Parsed::NoRequest;
        }
        let separator = if line.contains(&b'\t') { b'\t' } else { b' ' };
        if memchr::memchr_iter(separator, line).count() + 1 != self.fields.len() {
            return Parsed::Unreadable;
        }
        let values = line.split(|&byte| byte == separator);
        self.parse(values.map(|value| value.strip_circumfix(b"\"", b"\"").unwrap_or(value)))
    }
}
