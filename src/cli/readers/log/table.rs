//! A log that was saved as a table: CSV, TSV or a sheet.

use anyhow::{Context, Result};

use super::columns::LogColumns;
use super::fields::{LogField, RequestLine, is_address};
use super::filter::RequestFilter;
use super::names::folded;
use crate::cli::readers::export::{Delimiter, MOST_HEADINGS, Row, Table, picked_column};

/// Names of a column of clients, whose addresses may be masked or hashed.
const CLIENT_NAMES: [&str; 7] =
    ["ip", "ipaddress", "clientip", "cip", "remoteip", "remoteaddr", "clientaddr"];

/// The delimiter, if the text that begins with `start` is a table whose header shows it to be a log.
pub fn delimiter_of_table(start: &[u8]) -> Option<Delimiter> {
    Delimiter::ALL.into_iter().find(|delimiter| telling_header(&delimiter.first_rows(start)).is_some())
}

/// The position of a header that names a column of user agents or clients.
fn telling_header(rows: &[Row]) -> Option<usize> {
    let is_telling = |cell: &[u8]| {
        let name = folded(&String::from_utf8_lossy(cell));
        name.ends_with("useragent") || CLIENT_NAMES.contains(&name.as_str())
    };
    // A title may say "User agent" too, but no request follows it.
    let has_slash = |row: &Row| row.cells.as_slice().contains(&b'/');
    let is_above_request =
        |at: usize| rows[at + 1..].iter().find(|row| row.filled() > 0).is_some_and(has_slash);
    (0..rows.len()).find(|&at| {
        rows[at].filled() > 1
            && rows[at].cells.iter().any(is_telling)
            && !has_slash(&rows[at])
            && is_above_request(at)
    })
}

/// Where a table has the fields of a log.
pub struct LogTable {
    columns: LogColumns,
    /// How many rows are titles and header.
    headings: usize,
}

impl LogTable {
    /// `None` unless a column holds user agents or addresses. `pick` names the column of URLs.
    pub fn of(rows: &[Row], pick: Option<&str>) -> Result<Option<Self>> {
        let top = &rows[..rows.len().min(MOST_HEADINGS)];
        let named = telling_header(top);
        let first_request = || top.iter().position(|row| row.cells.iter().any(is_request));
        let headings = named.map(|at| at + 1).or_else(first_request).unwrap_or(0);
        let (header, body) = (rows[..headings].iter().rfind(|row| row.filled() > 1), &rows[headings..]);

        let agents = column_of(body, is_agent);
        if named.is_none() && agents.is_none() && column_of(body, is_address).is_none() {
            return Ok(None);
        }
        let mut columns = LogColumns::named(header.into_iter().flat_map(|row| &row.cells));
        if let Some(column) = columns.position(LogField::Agent).or(agents) {
            columns.assign(LogField::Agent, column);
        }
        let url = match pick {
            Some(pick) => picked_column(header, pick),
            None => columns.position(LogField::Url).or_else(|| column_of(body, is_request)),
        };
        let url = url.context(
            "it is an access log, since it has a column of user agents or addresses, but its column of \
             requested URLs was not found; name that one `url`, or pick it as in `FILE#Column`",
        )?;
        columns.assign(LogField::Url, url);
        columns.position(LogField::Agent).context(
            "it is an access log, since it has a column of addresses, but it has no user agents, so it cannot \
             show crawlers; add a column `user_agent` or, if it only lists pages, delete the addresses",
        )?;
        Ok(Some(Self { columns, headings }))
    }

    /// Gives each row of `table` to `filter`.
    pub fn read(&self, table: Table<'_>, filter: &mut RequestFilter<'_>) -> Result<()> {
        for row in table.rows().skip(self.headings) {
            let row = row?;
            if row.filled() > 0 {
                filter.take(row.number, self.columns.parse(row.cells.iter()));
            }
        }
        Ok(())
    }
}

/// The first column where most cells that say anything pass `test`.
fn column_of(rows: &[Row], test: fn(&[u8]) -> bool) -> Option<usize> {
    const ROWS_TRIED: usize = 1000;
    let rows = &rows[..rows.len().min(ROWS_TRIED)];
    (0..rows.iter().map(|row| row.cells.len()).max()?).find(|&column| {
        let cells = rows.iter().map(|row| row.cell(column)).filter(|cell| !matches!(*cell, b"" | b"-"));
        cells.clone().filter(|cell| test(cell)).count() * 2 > cells.count()
    })
}

/// A path or a request line. A full URL may as well be the referrer, so it needs a name.
fn is_request(cell: &[u8]) -> bool {
    cell.starts_with(b"/") || RequestLine::parse(cell).is_some() && cell.contains(&b'/')
}

fn is_agent(cell: &[u8]) -> bool {
    let product = cell.split(|&byte| byte == b'/').next().unwrap_or_default();
    product.len() < cell.len() && (product == b"Mozilla" || product.to_ascii_lowercase().ends_with(b"bot"))
}
