//! Unpacks a source, tells its format by its start, and hands it to that reader.

use std::io::{BufReader, Cursor, Read};

use anyhow::{Result, ensure};

use super::export::{Delimiter, is_archive, with_table_of_pages};
use super::log::{LogFormat, delimiter_of_table};
use super::{Origin, SITEMAP_LIMIT, Sink, from_export, from_log, list, sitemap};

/// Some 35 million lines. A local log is streamed, so this bounds only the time that it takes.
const PACKED_LOG_LIMIT: u64 = 8 << 30;

/// How much of the start decides the format.
const SNIFFED: u64 = 64 << 10;

/// The first bytes of `reader`, and a reader that still gives them.
fn peek<'r>(mut reader: impl Read + 'r, length: u64) -> std::io::Result<(Vec<u8>, impl Read + 'r)> {
    let mut start = Vec::new();
    reader.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(reader)))
}

/// Returns the sitemaps that it lists, if it is an index.
pub(super) fn stream<'r>(
    reader: impl Read + 'r,
    origin: &Origin,
    sink: &mut Sink<'_>,
) -> Result<Vec<String>> {
    let (magic, reader) = peek(reader, 4)?;
    if is_archive(&magic) {
        with_table_of_pages(reader, origin.pick(), |table, pick| from_export::read(table, pick, sink))?;
        return Ok(Vec::new());
    }
    let is_packed = magic.starts_with(&[0x1F, 0x8B]);
    let reader: Box<dyn Read + 'r> =
        if is_packed { Box::new(flate2::read::MultiGzDecoder::new(reader)) } else { Box::new(reader) };
    let text =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let (start, text) = peek(text, SNIFFED)?;
    ensure!(
        !start.iter().take(4).any(|&byte| byte == 0),
        "it is binary, or UTF-16 with no BOM; save it as UTF-8"
    );
    let kind = Kind::of(&start, origin);
    ensure!(
        origin.pick().is_none() || matches!(kind, Kind::Table(_) | Kind::LogTable(_)),
        "it is no table with several columns, so leave out the `#` and what follows it"
    );
    let (limit, limit_name) = match kind {
        Kind::Log(_) | Kind::LogTable(_) if is_packed && !matches!(origin, Origin::Url(_)) => {
            (PACKED_LOG_LIMIT, "8 GiB")
        }
        _ if is_packed || matches!(kind, Kind::Xml) => (SITEMAP_LIMIT, "50 MiB"),
        _ => (u64::MAX - 1, ""),
    };
    let mut text = BufReader::with_capacity(SNIFFED as usize, text.take(limit + 1));
    let outcome = match kind {
        Kind::Xml => sitemap::read(&mut text, sink),
        Kind::Log(format) => {
            from_log::read(sink, |filter| format.read(&mut text, filter)).map(|()| Vec::new())
        }
        Kind::Table(delimiter) | Kind::LogTable(delimiter) => {
            let table = delimiter.table(&mut text);
            table.and_then(|table| from_export::read(table, origin.pick(), sink)).map(|()| Vec::new())
        }
        Kind::List => list::read(&mut text, sink).map(|()| Vec::new()),
    };
    ensure!(text.get_ref().limit() > 0, "it is larger than the limit of {limit_name} unpacked");
    outcome
}

/// What a text is, by its start.
#[derive(Clone, Copy)]
enum Kind {
    Xml,
    Log(LogFormat),
    /// A table whose header shows it to be a log. In another, the cells may yet do so.
    LogTable(Delimiter),
    Table(Delimiter),
    List,
}

impl Kind {
    fn of(start: &[u8], origin: &Origin) -> Self {
        // A line from syslog starts like `<134>`.
        if matches!(start.trim_ascii_start(), [b'<', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_digit))
        {
            return Self::Xml;
        }
        match LogFormat::of(start) {
            // A table may quote its requests, as the Combined format does.
            None | Some(LogFormat::Combined) if let Some(delimiter) = delimiter_of_table(start) => {
                Self::LogTable(delimiter)
            }
            Some(format) => Self::Log(format),
            None => Delimiter::of(start, &origin.name()).map_or(Self::List, Self::Table),
        }
    }
}
