//! The usual line diff, which follows the changes in behaviour.

use std::ops::Range;

use foldhash::HashSet;
use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use super::safe;
use crate::common::file::{self, File};
use crate::common::words::shortened;

/// Nobody reads more.
const MOST_LINES: usize = 300;
const LARGEST_FILE: usize = 2 << 20;
const LONGEST_LINE: usize = 300;
const CONTEXT: u32 = 2;

/// The lines of a unified diff that ignores line ends. `None` for a huge file, or if there are many and not `at_any_length`.
pub fn unified(old: &File, new: &File, at_any_length: bool) -> Option<Vec<String>> {
    if old.bytes.len().max(new.bytes.len()) > LARGEST_FILE {
        return None;
    }
    let most = if at_any_length { usize::MAX } else { MOST_LINES };
    let texts = [old, new]
        .map(|file| file::lines(&file.bytes, file.start()).map(|line| file.text(line)).collect::<Vec<_>>());
    let [before, after] = [0, 1].map(|side| texts[side].iter().map(|line| &**line).collect::<Vec<&str>>());
    let [had, has] = [&before, &after].map(|lines| lines.iter().collect::<HashSet<_>>());
    if had.symmetric_difference(&has).count() > most {
        return None;
    }
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let edits: Vec<Hunk> = Diff::compute(Algorithm::Myers, &input).hunks().collect();
    if edits.is_empty() {
        return Some(Vec::new());
    }
    let mut lines = vec![format!("--- {}", safe::line(&old.name)), format!("+++ {}", safe::line(&new.name))];
    for near in edits.chunk_by(|earlier, later| later.before.start - earlier.before.end <= 2 * CONTEXT) {
        lines.extend(hunk(near, &before, &after));
    }
    (lines.len() <= most).then_some(lines)
}

/// Edits that share their context. The printer of imara-diff 0.2 misnumbers a hunk near the top of a file.
fn hunk(edits: &[Hunk], before: &[&str], after: &[&str]) -> Vec<String> {
    let (first, last) = (&edits[0], &edits[edits.len() - 1]);
    let above = first.before.start.min(CONTEXT);
    let below = (before.len() as u32 - last.before.end).min(CONTEXT);
    let old = first.before.start - above..last.before.end + below;
    let new = first.after.start - above..last.after.end + below;

    let mut lines = vec![format!("@@ -{} +{} @@", numbered(&old), numbered(&new))];
    let mut add = |mark: char, side: &[&str], range: Range<u32>| {
        for line in &side[range.start as usize..range.end as usize] {
            lines.push(format!("{mark}{}", shortened(&safe::line(&line.replace('\t', " ")), LONGEST_LINE)));
        }
    };
    let mut kept_from = old.start;
    for edit in edits {
        add(' ', before, kept_from..edit.before.start);
        add('-', before, edit.before.clone());
        add('+', after, edit.after.clone());
        kept_from = edit.before.end;
    }
    add(' ', before, kept_from..old.end);
    lines
}

/// An empty range is numbered by the line before it.
fn numbered(lines: &Range<u32>) -> String {
    format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diff(old: &str, new: &str) -> String {
        let file =
            |letters: &str| File::new("f", None, letters.bytes().flat_map(|byte| [byte, b'\n']).collect());
        unified(&file(old), &file(new), true).unwrap()[2..].join("|")
    }

    #[test]
    fn hunks_are_numbered_as_patch_reads_them() {
        assert_eq!(diff("", "a"), "@@ -0,0 +1,1 @@|+a");
        assert_eq!(diff("abcdef", "abcXef"), "@@ -2,5 +2,5 @@| b| c|-d|+X| e| f");
        assert_eq!(diff("abcdefg", "Xabcdef"), "@@ -1,2 +1,3 @@|+X| a| b|@@ -5,3 +6,2 @@| e| f|-g");
    }
}
