//! Proposes to put back what a change did to some lines.

use std::ops::Range;
use std::sync::Arc;

use similar::{Algorithm, DiffTag};

use crate::common::file::{self, Edit, File, Place, Span};
use crate::common::words::{code, list};
use crate::finding::{Cure, Fix};
use crate::robots::{Directive, Key};

/// The diff takes quadratic time at worst.
const MOST_LINES: usize = 5000;
/// A larger undo is no advice.
const MOST_UNDONE: usize = 8;

/// Lines of the old file, and those that stand in their place.
#[derive(Clone, PartialEq, Eq)]
pub struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

pub struct LineDiff {
    old: Arc<File>,
    new: Arc<File>,
    old_lines: Vec<Span>,
    new_lines: Vec<Span>,
    pub hunks: Vec<Hunk>,
}

impl LineDiff {
    pub fn new(old: &Arc<File>, new: &Arc<File>) -> Option<Self> {
        let [old_lines, new_lines] =
            [old, new].map(|file| Vec::from_iter(file::lines(&file.bytes, file.start())));
        if old_lines.len().max(new_lines.len()) > MOST_LINES {
            return None;
        }
        let before: Vec<&[u8]> = old_lines.iter().map(|line| &old.bytes[line.clone()]).collect();
        let after: Vec<&[u8]> = new_lines.iter().map(|line| &new.bytes[line.clone()]).collect();
        let edits = similar::capture_diff_slices(Algorithm::Myers, &before, &after)
            .into_iter()
            .filter(|op| op.tag() != DiffTag::Equal);
        let hunks = edits.map(|op| Hunk { old: op.old_range(), new: op.new_range() }).collect();
        Some(Self { old: old.clone(), new: new.clone(), old_lines, new_lines, hunks })
    }

    /// What the change did to the line at `place`, in either file: that line alone, or its new group; then its whole hunk.
    pub fn hunks_at(&self, place: &Place) -> Vec<Hunk> {
        let is_new = place.file.name == self.new.name;
        let Some(line) =
            place.line().filter(|_| is_new || place.file.bytes == self.old.bytes).map(|line| line - 1)
        else {
            return Vec::new();
        };
        let own = |hunk: &Hunk| if is_new { hunk.new.clone() } else { hunk.old.clone() };
        let Some(hunk) = self.hunks.iter().find(|hunk| own(hunk).contains(&line)) else { return Vec::new() };
        let offset = line - own(hunk).start;
        let at_offset = |lines: &Range<usize>| {
            (lines.start + offset).min(lines.end)..(lines.start + offset + 1).min(lines.end)
        };
        let mut alone = Hunk { old: at_offset(&hunk.old), new: at_offset(&hunk.new) };
        // Without their User-agent line, the rules of a new group would join the group above.
        let text = |line: usize| self.new.text(self.new_lines[line].clone());
        if is_new && Directive::of(&text(line)).key == Key::UserAgent {
            alone.new.end =
                (line..hunk.new.end).find(|&line| text(line).trim().is_empty()).unwrap_or(hunk.new.end);
        }
        let mut hunks = vec![alone, hunk.clone()];
        hunks.dedup();
        hunks
    }

    /// Whether the lines that it replaces said nothing.
    pub fn only_adds(&self, hunk: &Hunk) -> bool {
        self.old_lines[hunk.old.clone()]
            .iter()
            .all(|line| Directive::of(&self.old.text(line.clone())).value.is_empty())
    }

    pub fn undoing(&self, hunk: &Hunk) -> Option<Cure> {
        if hunk.old.len() + hunk.new.len() > MOST_UNDONE {
            return None;
        }
        let (restored, removed) = (
            texts(&self.old, &self.old_lines[hunk.old.clone()])?,
            texts(&self.new, &self.new_lines[hunk.new.clone()])?,
        );
        let quoted = |lines: &[&str]| {
            list(&Vec::from_iter(lines.iter().filter(|line| !line.trim().is_empty()).map(code)), MOST_UNDONE)
        };
        let help = match (quoted(&restored).as_str(), quoted(&removed).as_str(), hunk.new.start) {
            ("", "", _) if restored.is_empty() => "remove the blank line".into(),
            ("", "", above) => format!("put back the blank line below line {above}"),
            ("", removed, _) => format!("remove {removed}"),
            (restored, "", 0) => format!("put back {restored} at the top"),
            (restored, "", above) => format!("put back {restored} below line {above}"),
            (restored, removed, _) => format!("put back {restored} in place of {removed}"),
        };
        let fix = Fix { file: self.new.clone(), edits: vec![self.reverting(hunk)?], safety: None };
        Some(Cure { help: Some(format!("undo the change: {help}")), fix: Some(fix), ..Cure::default() })
    }

    /// The edit of the new file that gives it the old one's lines.
    pub fn reverting(&self, hunk: &Hunk) -> Option<Edit> {
        let restored = texts(&self.old, &self.old_lines[hunk.old.clone()])?.join("\n");
        let gone = &self.new_lines[hunk.new.clone()];
        Some(match (gone.first().zip(gone.last()), hunk.new.start.checked_sub(1)) {
            (Some((first, last)), _) if restored.trim().is_empty() => {
                Edit::new(first.start..self.new.whole_line_at(last.start).end, "")
            }
            (Some((first, last)), _) => Edit::new(first.start..last.end, restored),
            (None, Some(above)) => {
                let end = self.new_lines[above].end;
                Edit::new(end..end, format!("\n{restored}"))
            }
            (None, None) => Edit::new(self.new.start()..self.new.start(), restored + "\n"),
        })
    }
}

fn texts<'a>(file: &'a File, lines: &[Span]) -> Option<Vec<&'a str>> {
    lines.iter().map(|line| str::from_utf8(&file.bytes[line.clone()]).ok()).collect()
}
