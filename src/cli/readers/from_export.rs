//! Exports: CSV, TSV, xlsx and zip.

use std::io::Read;

use anyhow::Result;

use super::{Sink, UrlFacts};
use crate::cli::readers::export::{self, Delimiter, Entry, Options};

pub fn read_delimited(
    text: impl Read,
    delimiter: Delimiter,
    pick: Option<&str>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    export::read_delimited(text, delimiter, options(pick, sink), &mut |entry| take(entry, sink))
}

pub fn read_archive(file: impl Read, pick: Option<&str>, sink: &mut Sink<'_>) -> Result<()> {
    export::read_archive(file, options(pick, sink), &mut |entry| take(entry, sink))
}

fn options<'p>(pick: Option<&'p str>, sink: &Sink<'_>) -> Options<'p> {
    Options { pick, ignores_clicks: !sink.traffic.as_ref().is_some_and(|traffic| traffic.counts_clicks) }
}

fn take(entry: Entry<'_>, sink: &mut Sink<'_>) {
    match entry {
        Entry::Page { cell, clicks: None } => sink.cell(cell),
        Entry::Page { cell, clicks: Some(clicks) } => {
            if let Some(url) = sink.url_in(cell) {
                let clicks = clicks.try_into().unwrap_or(usize::MAX);
                sink.known(url, UrlFacts { clicks, ..UrlFacts::default() });
            }
        }
        Entry::Unreadable(what) => sink.unreadable(what),
    }
}
