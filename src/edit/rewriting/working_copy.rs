//! A robots.txt that is edited line by line, in several steps, and can be read between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::refusal::Refusal;
use crate::checks;
use crate::common::file::{self, Edit, File, Span};
use crate::robots::{READ_LIMIT, Robots};

/// Whole lines to take out of a file and to put in. An offset stands for the line that holds it.
pub struct Patch {
    file: Arc<File>,
    /// Where each line to take out starts.
    removed: HashSet<usize>,
    /// New lines without their ends, by where they are to start.
    added: BTreeMap<usize, Vec<Vec<u8>>>,
}

impl Patch {
    pub fn new(robots: &Robots) -> Self {
        Self { file: robots.file().clone(), removed: HashSet::default(), added: BTreeMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }

    pub fn remove_line(&mut self, offset: usize) {
        self.removed.insert(self.file.line_at(offset).start);
    }

    /// Takes out the line, but for its comment.
    pub fn remove_directive(&mut self, offset: usize) {
        if self.removed.insert(self.file.line_at(offset).start)
            && let Some(comment) = comment_on(&self.file, offset)
        {
            self.add_above(offset, self.file.bytes[comment].to_vec());
        }
    }

    /// Puts `text` in place of `span`, which lies within one line.
    pub fn replace(&mut self, span: Span, text: &str) {
        let (line, bytes) = (self.file.line_at(span.start), &self.file.bytes);
        if self.removed.insert(line.start) {
            let new = [&bytes[line.start..span.start], text.as_bytes(), &bytes[span.end..line.end]].concat();
            self.add_above(line.start, new);
        }
    }

    pub fn add_above(&mut self, offset: usize, line: impl Into<Vec<u8>>) {
        self.added.entry(self.file.line_at(offset).start).or_default().push(line.into());
    }

    pub fn add_below(&mut self, offset: usize, line: impl Into<Vec<u8>>) {
        self.added.entry(self.file.whole_line_at(offset).end).or_default().push(line.into());
    }
}

/// The comment on the line that holds `offset`.
pub fn comment_on(file: &File, offset: usize) -> Option<Span> {
    let line = file.line_at(offset);
    memchr::memchr(b'#', &file.bytes[line.clone()]).map(|at| line.start + at..line.end)
}

struct TrackedLine {
    /// In the present text, with its line end.
    span: Span,
    /// The same in the first text, unless the line is new.
    origin: Option<Span>,
}

pub struct WorkingCopy {
    pub original: Arc<Robots>,
    pub robots: Arc<Robots>,
    lines: Vec<TrackedLine>,
}

impl WorkingCopy {
    pub fn new(file: &Arc<File>) -> Result<Self, Refusal> {
        if file.bytes.len() > READ_LIMIT {
            return Err(Refusal::TooLong(file.name.clone()));
        }
        if !checks::lints::is_plainly_robots_txt(file) {
            return Err(Refusal::NotRobotsTxt(file.name.clone()));
        }
        let spans = file::lines(&file.bytes, file.start()).map(|line| file.whole_line_at(line.start));
        let lines = spans.map(|span| TrackedLine { origin: Some(span.clone()), span }).collect();
        let robots = Arc::new(Robots::new(file.clone()));
        Ok(Self { original: robots.clone(), robots, lines })
    }

    /// `patch` was made for the present text.
    pub fn apply(&mut self, mut patch: Patch) -> Result<(), Refusal> {
        if patch.is_empty() {
            return Ok(());
        }
        let file = &patch.file;
        let mut writer = Writer {
            bytes: file.bytes[..file.start()].to_vec(),
            lines: Vec::with_capacity(self.lines.len()),
            line_end: self.original.file().line_end(),
        };
        // Lines that go leave no doubled gap behind, and none at the end.
        let mut follows_removal = false;
        for TrackedLine { span, origin } in std::mem::take(&mut self.lines) {
            for line in patch.added.remove(&span.start).into_iter().flatten() {
                writer.push(&line, None);
            }
            let line = &file.bytes[span.clone()];
            follows_removal = patch.removed.contains(&span.start)
                || follows_removal && is_blank(line) && writer.ends_in_blank_line();
            if !follows_removal {
                writer.push(line, origin);
            }
        }
        patch.added.values().flatten().for_each(|line| writer.push(line, None));
        while follows_removal && writer.ends_in_blank_line() {
            writer.pop();
        }
        if writer.bytes.len() > READ_LIMIT {
            return Err(Refusal::TooLong(file.name.clone()));
        }
        self.robots = Arc::new(Robots::new(file.with_bytes(writer.bytes)));
        self.lines = writer.lines;
        Ok(())
    }

    /// The edits that turn the first text into the present one.
    pub fn edits(&self) -> Vec<Edit> {
        let (old, new) = (self.original.file(), self.robots.file());
        let (mut edits, mut done, mut text) = (Vec::new(), old.start(), String::new());
        for TrackedLine { span, origin } in &self.lines {
            let Some(origin) = origin else {
                text += &escaped(&new.bytes[new.line_at(span.start)]);
                text.push('\n');
                continue;
            };
            edits.push(Edit::new(done..origin.start, std::mem::take(&mut text)));
            done = origin.end;
            if span.len() > origin.len() {
                text.push('\n');
            }
        }
        edits.push(Edit::new(done..old.bytes.len(), text));
        edits.retain(|edit| !edit.span.is_empty() || !edit.text.is_empty());
        edits
    }
}

struct Writer {
    bytes: Vec<u8>,
    lines: Vec<TrackedLine>,
    line_end: &'static str,
}

impl Writer {
    fn push(&mut self, line: &[u8], origin: Option<Span>) {
        // The file's last line may have had no end.
        self.end_line();
        let (start, is_new) = (self.bytes.len(), origin.is_none());
        self.bytes.extend_from_slice(line);
        self.lines.push(TrackedLine { span: start..self.bytes.len(), origin });
        if is_new {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        if let Some(TrackedLine { span, .. }) = self.lines.last_mut()
            && !matches!(self.bytes[span.clone()], [.., b'\n' | b'\r'])
        {
            self.bytes.extend_from_slice(self.line_end.as_bytes());
            span.end = self.bytes.len();
        }
    }

    fn pop(&mut self) {
        self.bytes.truncate(self.lines.pop().map_or(0, |line| line.span.start));
    }

    fn ends_in_blank_line(&self) -> bool {
        self.lines.last().is_some_and(|line| is_blank(&self.bytes[line.span.clone()]))
    }
}

pub fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

/// Bytes that are not UTF-8 become escapes, which is how crawlers read them in a rule.
fn escaped(line: &[u8]) -> String {
    let mut text = String::with_capacity(line.len());
    for chunk in line.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|&byte| percent_encoding::percent_encode_byte(byte)));
    }
    text
}
