//! Cuts a text into records, in bounded memory: lines, or JSON objects.
//!
//! Each record is passed on with the number of its first line, and as `None` if it is too long.

use std::io::BufRead;

use anyhow::Result;

use crate::cli::readers::LONGEST_ROW;

/// The lines that are not blank, trimmed. A line ends with LF, CRLF or CR.
pub fn each_line(
    mut text: impl BufRead,
    mut each: impl FnMut(usize, Option<&[u8]>) -> Result<()>,
) -> Result<()> {
    let (mut line, mut number, mut last_end) = (Vec::new(), 1, b'\n');
    loop {
        let chunk = text.fill_buf()?;
        let end = memchr::memchr2(b'\n', b'\r', chunk);
        if line.len() <= LONGEST_ROW {
            line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            let is_whole = end.is_some() || chunk.is_empty();
            if line.len() > LONGEST_ROW {
                each(number, None)?;
            } else if is_whole && !line.trim_ascii().is_empty() {
                each(number, Some(line.trim_ascii()))?;
            }
        }
        if let Some(end) = end {
            let completes_crlf = line.is_empty() && [last_end, chunk[end]] == *b"\r\n";
            number += usize::from(!completes_crlf);
            last_end = chunk[end];
            line.clear();
        }
        match end.map_or(chunk.len(), |end| end + 1) {
            0 => return Ok(()),
            length => text.consume(length),
        }
    }
}

/// The outermost JSON objects, whatever lies between them.
pub fn each_object(
    text: impl BufRead,
    mut each: impl FnMut(usize, Option<&[u8]>) -> Result<()>,
) -> Result<()> {
    let (mut object, mut line, mut first_line) = (Vec::new(), 1, 1);
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    for byte in text.bytes() {
        let byte = byte?;
        line += usize::from(byte == b'\n');
        if depth == 0 {
            if byte != b'{' {
                continue;
            }
            first_line = line;
        }
        if object.len() <= LONGEST_ROW {
            object.push(byte);
        }
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = is_in_string,
            b'"' => is_in_string = !is_in_string,
            b'{' if !is_in_string => depth += 1,
            b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            each(first_line, (object.len() <= LONGEST_ROW).then_some(&object))?;
            object.clear();
        }
    }
    if depth > 0 { each(first_line, None) } else { Ok(()) }
}
