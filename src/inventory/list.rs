//! One URL a line.

use std::io::BufRead;

use anyhow::{Result, ensure};

use super::Sink;

/// Far above any real URL. It bounds memory on a file with no line ends.
pub const LONGEST_ROW: usize = 1 << 20;

pub fn read(text: &mut dyn BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let (mut unfinished, before) = (Vec::new(), sink.tally.urls);
    let mut row = |bytes: &[u8]| match bytes.trim_ascii() {
        [] | [b'#', ..] => {}
        [b'"', quoted @ .., b'"'] if quoted.contains(&b'/') => sink.cell(quoted),
        // A title or a column name.
        heading
            if sink.tally.urls == before
                && (!heading.contains(&b'/')
                    || heading
                        .split(|&byte| byte == b'/')
                        .next()
                        .is_some_and(|start| start.contains(&b' '))) => {}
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
                unfinished.extend_from_slice(&chunk[start..end]);
                row(&std::mem::take(&mut unfinished));
            }
            start = end + 1;
        }
        unfinished.extend_from_slice(&chunk[start..]);
        ensure!(unfinished.len() <= LONGEST_ROW, "a line is longer than the limit of 1 MiB");
        let length = chunk.len();
        text.consume(length);
    }
}
