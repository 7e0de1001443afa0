//! Streams the requests of bots, and visits from search, out of an access log.
//!
//! A log holds personal data. Nothing here returns a client's address, and no message quotes a line.
//!
//! A format that names its fields, in JSON or in a header, needs only its names in `names.rs`. Any other gets
//! a case of [`LogFormat`], and a file that turns one record into [`fields::Fields`].

mod columns;
mod combined;
mod fields;
mod filter;
mod json;
mod names;
mod records;
mod search_visit;
mod table;
#[cfg(test)]
mod tests;

use std::io::BufRead;

use anyhow::Result;

pub use filter::RequestFilter;
pub use records::each_line;
pub use table::{LogTable, delimiter_of_table};

use self::columns::LogColumns;
use self::fields::{Parsed, is_address};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    /// Apache's and nginx's format and its kin, and that of AWS's load balancers.
    Combined,
    /// IIS's and CloudFront's, where a `#Fields:` line names the columns.
    W3c,
    JsonLines,
    /// Objects in an array, or spread over lines.
    JsonObjects,
}

impl LogFormat {
    /// `None` unless the text that begins with `start` is a log.
    ///
    /// A log that cannot be used is recognised too: read as a list of URLs, its lines would be quoted in messages.
    pub fn of(start: &[u8]) -> Option<Self> {
        const LINES_TRIED: usize = 50;
        let lines = start.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
        let lines: Vec<&[u8]> = lines.filter(|line| !line.is_empty()).take(LINES_TRIED).collect();
        // A comment or a title may stand above it.
        let mut top = lines.iter().filter(|line| !line.starts_with(b"#")).take(2);
        if lines.is_empty() {
            None
        } else if top.any(|line| json::opens_objects(line)) {
            Some(Self::JsonObjects)
        } else if lines.iter().any(|line| columns::is_w3c_header(line)) {
            Some(Self::W3c)
        } else if lines.iter().any(|line| line.starts_with(b"{\"") || line.starts_with(b"{ \"")) {
            Some(Self::JsonLines)
        } else if lines.iter().any(|line| combined::holds_request(line))
            || lines.iter().take(2).all(|line| names_client(line))
        {
            Some(Self::Combined)
        } else {
            None
        }
    }

    /// Gives each record of `text` to `filter`.
    pub fn read(self, text: impl BufRead, filter: &mut RequestFilter<'_>) -> Result<()> {
        let mut columns = LogColumns::default();
        let take = |line: usize, record: Option<&[u8]>| {
            match (record, self) {
                (None, _) => filter.take(line, Parsed::Unreadable),
                (Some(record), Self::Combined) => filter.take(line, combined::parse(record)),
                (Some(record), Self::W3c) => filter.take(line, columns.parse_w3c(record)),
                (Some(record), Self::JsonLines | Self::JsonObjects) => {
                    json::parse(record, |parsed| filter.take(line, parsed));
                }
            }
            Ok(())
        };
        if self == Self::JsonObjects { records::each_object(text, take) } else { each_line(text, take) }
    }
}

/// Whether a line has an IP address for a field.
fn names_client(line: &[u8]) -> bool {
    line.split(|byte| b" \t,;|\"=".contains(byte)).any(is_address)
        && !line.starts_with(b"/")
        && !line.starts_with(b"http")
}
