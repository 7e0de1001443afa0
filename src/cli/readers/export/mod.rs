//! Pages and their clicks, from the tables that Search Console, analytics tools and site crawlers export.

mod archive;
mod columns;
mod delimited;
mod numbers;
mod table;
#[cfg(test)]
mod tests;
mod xlsx;

use anyhow::{Result, bail};

pub use archive::{is_archive, with_table_of_pages};
pub use columns::{MOST_HEADINGS, picked_column};
pub use delimited::Delimiter;
pub use table::{Row, Table};

use self::columns::Columns;
use self::numbers::{Count, NumberStyle};
use self::table::is_url;
use crate::common::words::code;

/// What Google Analytics writes for the sessions that it ties to no page.
const NO_PAGE: [&[u8]; 2] = [b"(not set)", b"(other)"];

/// What a row of an export gives.
#[derive(Debug)]
pub enum ExportRow<'a> {
    /// A cell of the URL column, which may yet turn out to hold no URL.
    Page { cell: &'a [u8], clicks: Option<u64> },
    /// Describes a row that could not be read in full.
    Unreadable(String),
}

type VisitRow<'a> = &'a mut dyn FnMut(ExportRow<'_>);

/// `pick` names the column of URLs. Without `counts_clicks` no number is read, so none can be ambiguous.
pub fn read(table: Table<'_>, pick: Option<&str>, counts_clicks: bool, visit: VisitRow<'_>) -> Result<()> {
    let Some(columns) = Columns::choose(&table.head, pick)? else { return Ok(()) };
    let clicks = columns.clicks.filter(|_| counts_clicks).map(|column| Clicks {
        column,
        width: columns.width,
        style: NumberStyle::of(&table.head[columns.headings..], column),
    });
    for (position, row) in table.rows().enumerate() {
        let row = row?;
        let cell = row.cell(columns.url);
        let is_title = position < columns.headings
            && (columns.is_header_known || row.cells.len() == 1 || is_heading(cell));
        // Google Analytics puts its total right below the header, and labels it in the account's language.
        let is_total = cell.is_empty()
            && (position == columns.headings || row.cells.iter().any(|cell| cell == b"Grand total"));
        if row.filled() == 0 || is_title || is_total || NO_PAGE.contains(&cell) {
            continue;
        }
        if cell.is_empty() {
            visit(ExportRow::Unreadable(format!("row {}, whose URL is empty", row.number)));
            continue;
        }
        let clicks = match &clicks {
            Some(clicks) if is_url(cell) => clicks.of(&row, visit)?,
            _ => None,
        };
        visit(ExportRow::Page { cell, clicks });
    }
    Ok(())
}

/// Whether text above the first URL is a title or a column's name, and not a URL that lacks its start.
pub fn is_heading(text: &[u8]) -> bool {
    let first_word = text.split(|byte| byte.is_ascii_whitespace()).next().unwrap_or_default();
    !first_word.iter().any(|byte| matches!(byte, b'/' | b'.'))
}

/// Reads the column of clicks.
struct Clicks {
    column: usize,
    /// How many cells the header has.
    width: usize,
    style: NumberStyle,
}

impl Clicks {
    fn of(&self, row: &Row, visit: VisitRow<'_>) -> Result<Option<u64>> {
        let (number, text) = (row.number, String::from_utf8_lossy(row.cell(self.column)));
        // An unquoted `3,900` is two cells, and would pass for 3.
        if row.cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            visit(ExportRow::Unreadable(format!(
                "the clicks of row {number}, which has more cells than the header"
            )));
            return Ok(None);
        }
        match self.style.count(&text) {
            Count::Is(clicks) => Ok(Some(clicks)),
            Count::NoNumber => {
                visit(ExportRow::Unreadable(format!("the clicks of row {number}, {}", code(text))));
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
