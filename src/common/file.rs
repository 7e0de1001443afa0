//! The bytes of one input, and places in it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A range of bytes.
pub type Span = Range<usize>;

const BLOCK: usize = 256;

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// A robots.txt or an expectations file, wherever it came from.
#[derive(Debug, Default)]
pub struct File {
    /// What the user calls it: a path from the current folder, a URL or a revision.
    pub name: String,
    /// Its path from the repository's root, if CI can annotate it.
    pub repository_path: Option<String>,
    pub bytes: Vec<u8>,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each [`BLOCK`], so that a column on a long line is quick to find.
    block_starts: OnceLock<Vec<usize>>,
}

impl File {
    pub fn new(name: impl Into<String>, repository_path: Option<String>, bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), repository_path, bytes, ..Self::default() })
    }

    /// The same file after an edit.
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Arc<Self> {
        Self::new(&self.name, self.repository_path.clone(), bytes)
    }

    pub fn text(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[span])
    }

    /// Where the content starts, after any BOM.
    pub fn start(&self) -> usize {
        if self.bytes.starts_with(BOM) { BOM.len() } else { 0 }
    }

    /// The 1-based line that holds `offset`.
    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).max(1)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| lines(&self.bytes, 0).map(|line| line.start).collect())
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let starts = self.block_starts.get_or_init(|| {
            let ends = self.bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count(block);
                Some(*total)
            });
            [0].into_iter().chain(ends).collect()
        });
        starts[offset / BLOCK] + count(&self.bytes[offset - offset % BLOCK..offset])
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_at(&self, offset: usize) -> Span {
        let start = memchr::memrchr2(b'\n', b'\r', &self.bytes[..offset]).map_or(self.start(), |end| end + 1);
        let end =
            memchr::memchr2(b'\n', b'\r', &self.bytes[offset..]).map_or(self.bytes.len(), |n| offset + n);
        start.min(end)..end
    }

    /// The line that holds `offset`, with its line end.
    pub fn whole_line_at(&self, offset: usize) -> Span {
        let line = self.line_at(offset);
        line.start..line.end + line_end_at(&self.bytes, line.end).len()
    }

    /// Takes out the directive at `span`, and its line too unless that has a comment.
    pub fn removal(&self, span: Span) -> Edit {
        let line = self.whole_line_at(span.start);
        Edit::new(if self.bytes[line.clone()].contains(&b'#') { span } else { line }, "")
    }

    /// The line end that new lines should use.
    pub fn line_end(&self) -> &'static str {
        memchr::memchr2(b'\n', b'\r', &self.bytes).map_or("\n", |at| line_end_at(&self.bytes, at))
    }
}

fn line_end_at(bytes: &[u8], at: usize) -> &'static str {
    match &bytes[at..] {
        [b'\r', b'\n', ..] => "\r\n",
        [b'\r', ..] => "\r",
        [b'\n', ..] => "\n",
        _ => "",
    }
}

/// The lines from `start` on. A line ends at CR, LF or CRLF, and the last needs no end.
pub fn lines(bytes: &[u8], mut start: usize) -> impl Iterator<Item = Span> {
    std::iter::from_fn(move || {
        let rest = bytes.get(start..).filter(|rest| !rest.is_empty())?;
        let line = start..start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        start = line.end + line_end_at(bytes, line.end).len();
        Some(line)
    })
}

/// Part of a file or, with no span, the file as a whole.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<File>,
    pub span: Option<Span>,
}

/// A place as people count it: from 1, in characters, the end one past the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    pub end_column: usize,
}

impl Position {
    #[cfg(feature = "cli")]
    pub const TOP: Self = Self { line: 1, column: 1, end_column: 2 };
}

impl Place {
    pub fn new(file: &Arc<File>, span: Span) -> Self {
        Self { file: file.clone(), span: Some(span) }
    }

    pub fn whole(file: &Arc<File>) -> Self {
        Self { file: file.clone(), span: None }
    }

    pub fn line(&self) -> Option<usize> {
        self.span.as_ref().map(|span| self.file.line_number(span.start))
    }

    /// Identifies the line among all files.
    pub fn line_key(&self) -> (String, Option<usize>) {
        (self.file.name.clone(), self.line())
    }

    /// The text of its first line, without a comment unless that is all.
    pub fn line_text(&self) -> Option<String> {
        let line = self.file.text(self.file.line_at(self.span.as_ref()?.start));
        let directive = line.split('#').next().unwrap_or_default().trim();
        Some(if directive.is_empty() { line.trim() } else { directive }.to_owned())
    }

    /// A span over several lines is cut to its first.
    pub fn position(&self) -> Option<Position> {
        let (file, span, line) = (&self.file, self.span.as_ref()?, self.line()?);
        let start = file.line_starts().get(line - 1).map_or(0, |&start| file.start().max(start));
        let end =
            memchr::memchr2(b'\n', b'\r', &file.bytes[span.clone()]).map_or(span.end, |at| span.start + at);
        let [column, end] = [span.start, end]
            .map(|offset| file.characters_before(offset.max(start)) - file.characters_before(start) + 1);
        Some(Position { line, column, end_column: end.max(column + 1) })
    }
}

/// A replacement in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes to replace.
    pub span: Span,
    /// What stands there instead.
    pub text: String,
}

impl Edit {
    /// Lines in `text` end in LF, whatever the file uses, until the edit is applied or handed out.
    pub(crate) fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// The file's bytes after `edits`. An edit that overlaps an earlier one is left out.
pub fn edited(file: &File, mut edits: Vec<&Edit>) -> Vec<u8> {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup();
    let (mut bytes, mut done, line_end) = (Vec::with_capacity(file.bytes.len()), 0, file.line_end());
    for edit in edits {
        if edit.span.start >= done {
            bytes.extend_from_slice(&file.bytes[done..edit.span.start]);
            bytes.extend_from_slice(edit.text.replace('\n', line_end).as_bytes());
            done = edit.span.end;
        }
    }
    bytes.extend_from_slice(&file.bytes[done..]);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_after_any_line_end() {
        let file = File::new("f", None, "\u{FEFF}a\rb\r\né: x\n".into());
        assert_eq!(Place::new(&file, 3..4).position(), Some(Position { line: 1, column: 1, end_column: 2 }));
        assert_eq!(
            Place::new(&file, 12..13).position(),
            Some(Position { line: 3, column: 4, end_column: 5 })
        );
    }

    #[test]
    fn edits_keep_line_ends_and_skip_overlaps() {
        let file = File::new("f", None, b"one\r\ntwo\r\n".into());
        let edits = [Edit::new(0..3, "1\n2"), Edit::new(2..6, "lost")];
        assert_eq!(edited(&file, edits.iter().collect()), b"1\r\n2\r\ntwo\r\n");
    }
}
