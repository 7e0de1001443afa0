//! Pages and their clicks, from the tables that Search Console, analytics tools and site crawlers export.

mod archive;
mod columns;
mod delimited;
mod numbers;
#[cfg(test)]
mod tests;
mod xlsx;

use anyhow::{Result, bail};
use csv::ByteRecord;

pub use archive::{is_archive, read as read_archive};
pub use delimited::{Delimiter, read as read_delimited};

use self::columns::Columns;
use self::numbers::{Count, NumberStyle};
use crate::common::words::code;
use crate::robots::pattern;

/// The rows that fit in this many bytes decide what the columns hold and how numbers are written.
const HEAD_BYTES: usize = 8 << 20;

/// What a row of an export gives.
#[derive(Debug)]
pub enum Entry<'a> {
    /// A cell of the URL column, which may yet turn out to hold no URL.
    Page { cell: &'a [u8], clicks: Option<u64> },
    /// Describes a row that could not be read in full.
    Unreadable(String),
}

pub type Visit<'a> = &'a mut dyn FnMut(Entry<'_>);

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// What follows the `#` in `FILE#Column`.
    pub pick: Option<&'a str>,
    /// Set by a command that wants only the URLs, so that no number can stop it.
    pub ignores_clicks: bool,
}

struct Row {
    /// As a spreadsheet shows it, from 1.
    number: usize,
    cells: ByteRecord,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn is_comment(&self) -> bool {
        self.cells.as_slice().starts_with(b"#") && self.filled() == 1
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).unwrap_or_default()
    }

    fn holds_url(&self) -> bool {
        self.cells.iter().any(is_url) && !self.is_comment()
    }
}

fn is_url(cell: &[u8]) -> bool {
    cell.starts_with(b"/") || pattern::is_absolute_url(&String::from_utf8_lossy(cell))
}

/// Whether text above the first URL is a title or a column's name, and not a URL that lacks its start.
pub fn is_heading(text: &[u8]) -> bool {
    let first_word = text.split(|byte| byte.is_ascii_whitespace()).next().unwrap_or_default();
    !first_word.iter().any(|byte| matches!(byte, b'/' | b'.'))
}

type Rows<'a> = Box<dyn Iterator<Item = Result<Row>> + 'a>;

/// A CSV file or a sheet, with its first rows in memory and the rest still to stream.
struct Table<'a> {
    head: Vec<Row>,
    rest: Rows<'a>,
}

impl<'a> Table<'a> {
    fn open(mut rest: Rows<'a>) -> Result<Self> {
        let (mut head, mut size) = (Vec::new(), 0);
        while size < HEAD_BYTES
            && let Some(row) = rest.next()
        {
            let row = row?;
            size += row.cells.as_slice().len() + row.cells.len() * size_of::<usize>() + 100;
            head.push(row);
        }
        Ok(Self { head, rest })
    }

    fn read(self, options: Options<'_>, visit: Visit<'_>) -> Result<()> {
        let Some(columns) = Columns::choose(&self.head, options.pick)? else { return Ok(()) };
        let clicks = columns.clicks.filter(|_| !options.ignores_clicks).map(|column| Clicks {
            column,
            width: columns.width,
            style: NumberStyle::of(&self.head[columns.headings..], column),
        });
        for (position, row) in self.head.into_iter().map(Ok).chain(self.rest).enumerate() {
            let row = row?;
            let cell = row.cell(columns.url);
            let is_title = || columns.is_header_known || row.cells.len() == 1 || is_heading(cell);
            if row.cells.as_slice().is_empty() || position < columns.headings && is_title() {
                continue;
            }
            if cell.is_empty() {
                visit(Entry::Unreadable(format!("row {}, whose URL is empty", row.number)));
                continue;
            }
            let clicks = match &clicks {
                Some(clicks) if is_url(cell) => clicks.of(&row, visit)?,
                _ => None,
            };
            visit(Entry::Page { cell, clicks });
        }
        Ok(())
    }
}

/// Reads the column of clicks.
struct Clicks {
    column: usize,
    /// How many cells the header has.
    width: usize,
    style: NumberStyle,
}

impl Clicks {
    fn of(&self, row: &Row, visit: Visit<'_>) -> Result<Option<u64>> {
        let (number, text) = (row.number, String::from_utf8_lossy(row.cell(self.column)));
        // An unquoted `3,900` is two cells, and would pass for 3.
        if row.cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            visit(Entry::Unreadable(format!(
                "the clicks of row {number}, which has more cells than the header"
            )));
            return Ok(None);
        }
        match self.style.count(&text) {
            Count::Is(clicks) => Ok(Some(clicks)),
            Count::NoNumber => {
                visit(Entry::Unreadable(format!("the clicks of row {number}, {}", code(text))));
                Ok(None)
            }
            Count::Either { grouped, decimal } => bail!(
                "row {number} has {} clicks, which could be {grouped} or about {decimal}; \
                 save the column as whole numbers with no thousands separator",
                code(text)
            ),
        }
    }
}
