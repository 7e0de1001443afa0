//! CSV and TSV exports, as from Search Console or a crawler.

use std::io::Read;

use anyhow::Result;
use csv::{ByteRecord, ReaderBuilder, Trim};

use super::{Sink, is_url};

/// Names of the column that holds the page, where a row has several URLs.
const URL_COLUMNS: [&str; 7] = ["address", "url", "page", "top pages", "landing page", "page url", "loc"];

pub struct Layout {
    delimiter: u8,
    column: usize,
    /// The rows of title and header.
    headings: usize,
}

fn rows<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text)
}

fn holds_url(cell: &[u8]) -> bool {
    is_url(&String::from_utf8_lossy(cell))
}

impl Layout {
    /// `None` for a plain list. URLs may hold commas and semicolons, so these part cells only with other evidence.
    pub fn of(start: &[u8], name: &str) -> Option<Self> {
        const MOST_HEADINGS: usize = 50;
        let is_named_so = [".csv", ".tsv"]
            .iter()
            .any(|ending| name.to_ascii_lowercase().trim_end_matches(".gz").ends_with(ending));
        let candidates = b"\t;,".iter().filter_map(|&delimiter| {
            let rows: Vec<ByteRecord> =
                rows(start, delimiter).into_byte_records().take(MOST_HEADINGS).flatten().collect();
            let filled = |row: &ByteRecord| row.iter().filter(|cell| !cell.is_empty()).count();
            let is_comment = |row: &ByteRecord| row.as_slice().starts_with(b"#") && filled(row) == 1;
            let first = rows.iter().position(|row| row.iter().any(holds_url) && !is_comment(row))?;
            let header = rows[..first].iter().rposition(|row| filled(row) > 0 && !is_comment(row));
            let names_url =
                |cell: &[u8]| URL_COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name.as_bytes()));
            let named = rows
                .iter()
                .enumerate()
                .find_map(|(at, row)| Some((at, row.iter().position(names_url).filter(|_| row.len() > 1)?)));
            // A title may hold a URL too, so a named column counts wherever its header stands.
            let named = named.filter(|&(at, column)| {
                rows[at + 1..].iter().any(|row| row.get(column).is_some_and(holds_url))
            });
            if let Some((at, column)) = named {
                return Some((3, Self { delimiter, column, headings: at + 1 }));
            }
            let (row, column) = (&rows[first], rows[first].iter().position(holds_url)?);
            let evidence = match header.map(|at| rows[at].len()) {
                _ if row.len() == 1 => return None,
                Some(width) if width == row.len() => 2,
                _ if delimiter == b'\t' || column > 0 => 1,
                None if is_named_so
                    && rows[first..].iter().all(|other| other.len() == row.len() || filled(other) == 0) =>
                {
                    0
                }
                _ => return None,
            };
            Some((evidence, Self { delimiter, column, headings: first }))
        });
        candidates.min_by_key(|(evidence, _)| -evidence).map(|(_, layout)| layout)
    }
}

pub fn read(text: impl Read, layout: &Layout, sink: &mut Sink<'_>) -> Result<()> {
    let (mut rows, mut row, mut number) = (rows(text, layout.delimiter), ByteRecord::new(), 0);
    while rows.read_byte_record(&mut row)? {
        number += 1;
        match row.get(layout.column).filter(|cell| !cell.is_empty()) {
            _ if number <= layout.headings || row.as_slice().is_empty() => {}
            // An unclosed quote swallows the rows after it.
            _ if row.iter().any(|cell| memchr::memmem::find(cell, b"\nhttp").is_some())
                && row.len() <= layout.column + 1 =>
            {
                anyhow::bail!("row {number} opens a quote and does not close it");
            }
            Some(cell) => sink.cell(cell),
            None => sink.unreadable(format!("row {number}, whose URL is empty")),
        }
    }
    Ok(())
}
