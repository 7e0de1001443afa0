//! One URL a line.

use std::io::BufRead;

use anyhow::{Result, ensure};

use super::{LONGEST_ROW, Sink, is_heading};

pub fn read(mut text: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let (mut unfinished, before) = (Vec::new(), sink.tally.urls);
    let mut row = |bytes: &[u8]| match bytes.trim_ascii() {
        [] | [b'#', ..] => {}
        [b'"', quoted @ .., b'"'] if quoted.contains(&b'/') => sink.cell(quoted),
        heading if sink.tally.urls == before && is_heading(heading) => {}
        url => sink.cell(url),
    };
    loop {
        let chunk = text.fill_buf()?;
        if chunk.is_empty() {
            row(&unfinished);
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            if unfinished.is_empty() {
                row(&chunk[start..end]);
            } else {
                extend(&mut unfinished, &chunk[start..end])?;
                row(&std::mem::take(&mut unfinished));
            }
            start = end + 1;
        }
        extend(&mut unfinished, &chunk[start..])?;
        let length = chunk.len();
        text.consume(length);
    }
}

fn extend(line: &mut Vec<u8>, more: &[u8]) -> Result<()> {
    line.extend_from_slice(more);
    ensure!(line.len() <= LONGEST_ROW, "a line is longer than the limit of 1 MiB");
    Ok(())
}
