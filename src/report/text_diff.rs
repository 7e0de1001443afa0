//! The usual line diff, which follows the changes in behaviour.

use std::time::Duration;

use foldhash::HashSet;
use similar::TextDiff;

use super::safe;
use crate::file::{self, File};
use crate::words::shortened;

/// Nobody reads more. A diff this short is found well inside the deadline, so output does not depend on timing.
const MOST_LINES: usize = 300;
const DEADLINE: Duration = Duration::from_millis(500);
const LARGEST_FILE: usize = 2 << 20;
const LONGEST_LINE: usize = 300;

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
    let diff = TextDiff::configure().timeout(DEADLINE).diff_slices(&before, &after);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        if lines.is_empty() {
            lines
                .extend([format!("--- {}", safe::line(&old.name)), format!("+++ {}", safe::line(&new.name))]);
        }
        lines.push(hunk.header().to_string());
        let line = |change: similar::Change<&str>| {
            format!(
                "{}{}",
                change.tag(),
                shortened(&safe::line(&change.value().replace('\t', " ")), LONGEST_LINE)
            )
        };
        lines.extend(hunk.iter_changes().map(line));
    }
    (lines.len() <= most).then_some(lines)
}
