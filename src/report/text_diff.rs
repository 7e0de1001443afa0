//! The usual line diff, which follows the changes in behaviour.

use foldhash::HashSet;
use similar::TextDiff;

use super::safe;
use crate::common::file::{self, File};
use crate::common::words::shortened;

/// Nobody reads more.
const MOST_LINES: usize = 300;
const LARGEST_FILE: usize = 2 << 20;
/// After this long, the diff settles for a longer one.
const PATIENCE: std::time::Duration = std::time::Duration::from_millis(200);
const LONGEST_LINE: usize = 300;
const CONTEXT: usize = 2;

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
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&before, &after);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().context_radius(CONTEXT).iter_hunks() {
        lines.push(hunk.header().to_string());
        for change in hunk.iter_changes() {
            lines.push(format!(
                "{}{}",
                change.tag(),
                shortened(&safe::line(&change.value().replace('\t', " ")), LONGEST_LINE)
            ));
        }
    }
    if !lines.is_empty() {
        lines.splice(
            ..0,
            [format!("--- {}", safe::line(&old.name)), format!("+++ {}", safe::line(&new.name))],
        );
    }
    (lines.len() <= most).then_some(lines)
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
        assert_eq!(diff("", "a"), "@@ -0,0 +1 @@|+a");
        assert_eq!(diff("abcdef", "abcXef"), "@@ -2,5 +2,5 @@| b| c|-d|+X| e| f");
        assert_eq!(diff("abcdefg", "Xabcdef"), "@@ -1,2 +1,3 @@|+X| a| b|@@ -5,3 +6,2 @@| e| f|-g");
    }
}
