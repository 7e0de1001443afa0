//! CSV and TSV.

use std::io::{Read, Take};

use anyhow::{Result, ensure};
use csv::{ByteRecord, ReaderBuilder, Trim};

use super::columns::{Header, MOST_HEADINGS, names_page};
use super::table::{Row, Table, is_url};
use crate::cli::readers::LONGEST_ROW;

/// The reader fills a buffer of 8 KiB, so it may take that much past the end of a row.
const ALLOWANCE: u64 = LONGEST_ROW as u64 + (16 << 10);

#[derive(Clone, Copy, Debug)]
pub struct Delimiter(u8);

/// Why a character seems to part cells, weakest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    EveryRowSplits,
    NotPartOfUrl,
    HeaderFits,
    HeaderIsKnown,
}

impl Delimiter {
    pub const ALL: [Self; 3] = [Self(b','), Self(b';'), Self::TAB];

    /// For a table of one column, whose cells may be quoted.
    pub(super) const TAB: Self = Self(b'\t');

    /// `None` for a plain list. URLs may hold commas and semicolons, so these part cells only with other evidence.
    pub fn of(start: &[u8], file_name: &str) -> Option<Self> {
        let file_name = file_name.to_ascii_lowercase();
        let is_named_so = [".csv", ".tsv"].iter().any(|end| file_name.trim_end_matches(".gz").ends_with(end));
        // Of equal signs, the last wins.
        let signs = Self::ALL.map(|delimiter| Some((delimiter.sign(start, is_named_so)?, delimiter)));
        signs.into_iter().flatten().max_by(|(a, _), (b, _)| a.cmp(b)).map(|(_, delimiter)| delimiter)
    }

    /// The rows of `start` among which a header may stand.
    pub fn first_rows(self, start: &[u8]) -> Vec<Row> {
        let records = self.reader(start).into_byte_records().take(MOST_HEADINGS).flatten();
        records.zip(1..).map(|(cells, number)| Row { number, cells }).collect()
    }

    fn sign(self, start: &[u8], is_named_so: bool) -> Option<Sign> {
        let rows = self.first_rows(start);
        let header = Header::find(&rows)?;
        if header.is_known {
            return Some(Sign::HeaderIsKnown);
        }
        let (first, is_tab) = (&rows[header.end], self.0 == b'\t');
        // The second is a list whose lines are indented, or end in a stray tab.
        if first.cells.len() == 1 || is_tab && rows.iter().all(|row| row.filled() < 2) {
            return None;
        }
        let width = header.row.map_or(0, |row| row.cells.len());
        if width == first.cells.len() {
            return Some(Sign::HeaderFits);
        }
        if is_tab || !is_url(first.cell(0)) {
            return Some(Sign::NotPartOfUrl);
        }
        // Under a lone `URL`, each line is one.
        if width == 1 && header.row.is_some_and(|row| names_page(row.cell(0))) {
            return None;
        }
        let every_row_splits = rows[header.end..].iter().all(|row| row.cells.len() > 1 || !row.holds_url());
        ((is_named_so || width > 1) && every_row_splits).then_some(Sign::EveryRowSplits)
    }

    fn reader<R: Read>(self, text: R) -> csv::Reader<R> {
        ReaderBuilder::new()
            .delimiter(self.0)
            .has_headers(false)
            .flexible(true)
            .trim(Trim::All)
            .from_reader(text)
    }

    pub fn table<'a>(self, text: impl Read + 'a) -> Result<Table<'a>> {
        let reader = self.reader(text.take(ALLOWANCE));
        let mut rows =
            RowReader { reader, delimiter: self.0, number: 0, cells: ByteRecord::new(), url_column: None };
        Table::open(move || rows.next_row())
    }
}

struct RowReader<R> {
    reader: csv::Reader<Take<R>>,
    delimiter: u8,
    number: usize,
    cells: ByteRecord,
    /// Where the latest row that had a URL had its first.
    url_column: Option<usize>,
}

impl<R: Read> RowReader<R> {
    fn next_row(&mut self) -> Result<Option<Row>> {
        let start = self.reader.position().byte();
        if !self.reader.read_byte_record(&mut self.cells)? {
            ensure!(self.reader.get_ref().limit() > 0, "it holds more than 1 MiB of empty lines");
            return Ok(None);
        }
        self.number += 1;
        let number = self.number;
        // Two bytes are its line end.
        ensure!(
            self.reader.position().byte() - start <= LONGEST_ROW as u64 + 2,
            "row {number} is longer than the limit of 1 MiB, or opens a quote and does not close it"
        );
        self.reader.get_mut().set_limit(ALLOWANCE);
        self.url_column = self.cells.iter().position(is_url).or(self.url_column);
        ensure!(!self.has_swallowed_rows(), "row {number} opens a quote and does not close it");
        Ok(Some(Row { number, cells: self.cells.clone() }))
    }

    /// A cell may span lines, but where one of them reads as a row, a quote was left open.
    fn has_swallowed_rows(&self) -> bool {
        let is_row = |line: &[u8]| {
            let mut cells = line.split(|&byte| byte == self.delimiter).map(<[u8]>::trim_ascii);
            line.contains(&self.delimiter)
                && match self.url_column {
                    Some(column) => cells.nth(column).is_some_and(is_url),
                    None => cells.any(is_url),
                }
        };
        memchr::memchr2(b'\n', b'\r', self.cells.as_slice()).is_some()
            && self
                .cells
                .iter()
                .any(|cell| cell.split(|byte| matches!(byte, b'\n' | b'\r')).skip(1).any(is_row))
    }
}
