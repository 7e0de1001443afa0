//! One URL a line.

use std::io::BufRead;

use anyhow::{Context, Result};

use super::Sink;
use super::export::is_heading;
use super::log::each_line;

pub fn read(text: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let before = sink.summary.urls;
    each_line(text, |_, line| {
        match line.context("a line is longer than the limit of 1 MiB")? {
            [b'#', ..] => {}
            [b'"', quoted @ .., b'"'] if quoted.contains(&b'/') => sink.cell(quoted),
            heading if sink.summary.urls == before && is_heading(heading) => {}
            url => sink.cell(url),
        }
        Ok(())
    })
}
