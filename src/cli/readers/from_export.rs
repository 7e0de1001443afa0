//! Tables: CSV, TSV, xlsx and zip.

use anyhow::Result;

use super::export::{self, ExportRow, Table};
use super::log::LogTable;
use super::{Sink, UrlFacts, from_log};

/// `pick` names the column of URLs.
pub fn read(table: Table<'_>, pick: Option<&str>, sink: &mut Sink<'_>) -> Result<()> {
    if let Some(log) = LogTable::of(&table.head, pick)? {
        return from_log::read(sink, |filter| log.read(table, filter));
    }
    let counts_clicks = sink.traffic.as_ref().is_some_and(|traffic| traffic.counts_clicks);
    export::read(table, pick, counts_clicks, &mut |row| match row {
        ExportRow::Page { cell, clicks: None } => sink.cell(cell),
        ExportRow::Page { cell, clicks: Some(clicks) } => {
            if let Some(url) = sink.url_in(cell) {
                let clicks = clicks.try_into().unwrap_or(usize::MAX);
                sink.known(url, UrlFacts { clicks, ..UrlFacts::default() });
            }
        }
        ExportRow::Unreadable(what) => sink.unreadable(what),
    })
}
