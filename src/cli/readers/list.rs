//! One URL a line.

use std::io::BufRead;

use anyhow::{Result, ensure};

use super::{LONGEST_ROW, Sink, is_url};
use crate::cli::readers::export::is_heading;
use crate::robots::pattern::all_bytes;

pub fn read(mut text: impl BufRead, sink: &mut Sink<'_>) -> Result<()> {
    let (mut unfinished, before) = (Vec::new(), sink.summary.urls);
    let row = |bytes: &[u8], sink: &mut Sink<'_>| match bytes.trim_ascii() {
        [] | [b'#', ..] => {}
        [b'"', quoted @ .., b'"'] if quoted.contains(&b'/') => sink.cell(quoted),
        heading if sink.summary.urls == before && is_heading(heading) => {}
        url => sink.cell(url),
    };
    loop {
        let chunk = text.fill_buf()?;
        if chunk.is_empty() {
            row(&unfinished, sink);
            return Ok(());
        }
        // Checking the encoding of many lines at once is several times quicker.
        let whole_lines = &chunk[..memchr::memrchr2(b'\n', b'\r', chunk).unwrap_or(0)];
        let (decoded, mut start) = (str::from_utf8(whole_lines).unwrap_or_default(), 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            if unfinished.is_empty() {
                match decoded.get(start..end) {
                    Some(url) if is_url(url) && all_bytes(url.as_bytes(), |byte| byte.is_ascii_graphic()) => {
                        sink.url(url)
                    }
                    _ => row(&chunk[start..end], sink),
                }
            } else {
                extend(&mut unfinished, &chunk[start..end])?;
                row(&std::mem::take(&mut unfinished), sink);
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
