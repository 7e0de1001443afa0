//! CSV and TSV exports, as from Search Console or a crawler.

use std::io::Read;

use anyhow::{Result, ensure};
use csv::{ByteRecord, ReaderBuilder, Trim};

use super::{LONGEST_ROW, Sink, is_heading, is_url};

/// Names of the column that holds the page, where a row has several URLs.
const URL_COLUMNS: [&str; 7] = ["address", "url", "page", "top pages", "landing page", "page url", "loc"];

pub struct Layout {
    delimiter: u8,
    column: usize,
    /// The rows of title and header.
    headings: usize,
    /// Otherwise those rows may hold a URL that lacks its start.
    is_header_known: bool,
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
                return Some((3, Self { delimiter, column, headings: at + 1, is_header_known: true }));
            }
            let (row, column) = (&rows[first], rows[first].iter().position(holds_url)?);
            let evidence = match header.map(|at| rows[at].len()) {
                _ if row.len() == 1 => return None,
                // A list whose lines are indented, or end in a stray tab.
                _ if delimiter == b'\t' && rows.iter().all(|row| filled(row) < 2) => return None,
                Some(width) if width == row.len() => 2,
                _ if delimiter == b'\t' || column > 0 => 1,
                // Under a lone `URL`, each line is one.
                Some(1) if header.is_some_and(|at| names_url(&rows[at][0])) => return None,
                width
                    if (is_named_so || width > Some(1))
                        && rows[first..]
                            .iter()
                            .all(|other| other.len() > 1 || !other.iter().any(holds_url)) =>
                {
                    0
                }
                _ => return None,
            };
            Some((evidence, Self { delimiter, column, headings: first, is_header_known: false }))
        });
        candidates.min_by_key(|(evidence, _)| -evidence).map(|(_, layout)| layout)
    }

    /// A cell may span lines, but where one of them reads as a row, a quote was left open.
    fn has_swallowed_rows(&self, row: &ByteRecord) -> bool {
        let is_row = |line: &[u8]| {
            let cell = line.split(|&byte| byte == self.delimiter).nth(self.column);
            line.contains(&self.delimiter) && cell.is_some_and(|cell| holds_url(cell.trim_ascii()))
        };
        memchr::memchr2(b'\n', b'\r', row.as_slice()).is_some()
            && row.iter().any(|cell| cell.split(|byte| matches!(byte, b'\n' | b'\r')).skip(1).any(is_row))
    }
}

pub fn read(text: impl Read, layout: &Layout, sink: &mut Sink<'_>) -> Result<()> {
    // The reader fills a buffer of 8 KiB, so it may take that much past the end of a row.
    const ALLOWANCE: u64 = LONGEST_ROW as u64 + (16 << 10);
    let (mut rows, mut row) = (rows(text.take(ALLOWANCE), layout.delimiter), ByteRecord::new());
    for number in 1.. {
        let start = rows.position().byte();
        if !rows.read_byte_record(&mut row)? {
            break;
        }
        // Two bytes are its line end.
        ensure!(
            rows.position().byte() - start <= LONGEST_ROW as u64 + 2,
            "row {number} is longer than the limit of 1 MiB, or opens a quote and does not close it"
        );
        rows.get_mut().set_limit(ALLOWANCE);
        ensure!(!layout.has_swallowed_rows(&row), "row {number} opens a quote and does not close it");
        match row.get(layout.column).filter(|cell| !cell.is_empty()) {
            cell if number <= layout.headings
                && (layout.is_header_known || row.len() == 1 || cell.is_none_or(is_heading)) => {}
            Some(cell) => sink.cell(cell),
            None if row.as_slice().is_empty() => {}
            None => sink.unreadable(format!("row {number}, whose URL is empty")),
        }
    }
    ensure!(rows.get_ref().limit() > 0, "it holds more than 1 MiB of empty lines");
    Ok(())
}
