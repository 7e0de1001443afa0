//! Edits the `accept` list as text, so that every other byte stays.

use super::yaml::{self, Node, Value};
use super::{Acceptance, Config};
use crate::file::{self, Edit, File};

/// The file's bytes with the entries at `stale` dropped and `new` ones added.
///
/// `None` if the result would not read back as meant, as in a file that is all on one line.
pub fn amend_accept(config: &Config, stale: &[usize], new: &[Acceptance], reason: &str) -> Option<Vec<u8>> {
    let items =
        |indent: &str| new.iter().map(|acceptance| acceptance.item(indent, reason)).collect::<String>();
    let file = config.file.as_ref()?;
    let Value::Map(pairs) = yaml::parse(file).ok()?.value else { return None };
    let edits = match pairs.iter().find(|(key, _)| key.key_name() == "accept") {
        None => vec![after_line(file, file.bytes.len(), format!("\naccept:\n{}", items("  ")))],
        Some((key, list)) if is_block_list(file, list) => {
            let lines = |at: usize| {
                let extent = &config.accepts[at].extent;
                dash_line(file, extent.start)..file.whole_line_at(extent.end.saturating_sub(1)).end
            };
            let last = lines(config.accepts.len().checked_sub(1)?);
            let indent: String =
                file.text(file.line_at(last.start)).chars().take_while(|&c| c == ' ').collect();
            let mut edits: Vec<Edit> = stale.iter().map(|&at| Edit::new(lines(at), "")).collect();
            if !new.is_empty() {
                edits.push(after_line(file, last.end, items(&indent)));
            } else if stale.len() == config.accepts.len() && pairs.len() > 1 {
                edits.extend(bare_key_line(file, key));
            }
            edits
        }
        Some((key, list)) => {
            let kept = config.accepts.iter().enumerate().filter(|(at, _)| !stale.contains(at));
            let kept = kept.map(|(_, accept)| {
                Some(format!(
                    "  - {}\n",
                    file.text(accept.extent.start..closed(file, accept.extent.end, b'}')?)
                ))
            });
            let kept: String = kept.collect::<Option<_>>()?;
            let colon = closed(file, key.span.end, b':')?;
            let end = match list.value {
                Value::Null => colon,
                Value::List(_) => {
                    closed(file, list.items().last().map_or(list.span.start, |item| item.span.end), b']')?
                }
                _ => return None,
            };
            vec![
                Edit::new(colon..end, ""),
                after_line(file, file.whole_line_at(end).end, kept + &items("  ")),
            ]
        }
    };
    let amended = file.with_bytes(file::edited(file, edits.iter().collect()));
    let read = Config::parse(&amended).ok()?;
    let counts = |config: &Config| {
        (config.entries.len(), config.ignores.len(), config.levels.len(), config.live.len())
    };
    let is_right = read.accepts.len() == config.accepts.len() - stale.len() + new.len()
        && counts(&read) == counts(config);
    is_right.then(|| amended.bytes.clone())
}

fn is_block_list(file: &File, node: &Node) -> bool {
    matches!(&node.value, Value::List(items) if !items.is_empty())
        && file.bytes.get(node.span.start) != Some(&b'[')
}

/// The start of the line with the dash before `offset`.
fn dash_line(file: &File, offset: usize) -> usize {
    file.line_at(memchr::memrchr(b'-', &file.bytes[..offset]).unwrap_or(offset)).start
}

/// Just past the first `byte` from `offset` on.
fn closed(file: &File, offset: usize, byte: u8) -> Option<usize> {
    memchr::memchr(byte, &file.bytes[offset..]).map(|at| offset + at + 1)
}

/// Inserts lines at `offset`, which is the start of a line or the end of the file.
fn after_line(file: &File, offset: usize, lines: String) -> Edit {
    let is_ended = matches!(file.bytes[..offset].last(), None | Some(b'\n' | b'\r'));
    Edit::new(offset..offset, if is_ended { lines } else { format!("\n{lines}") })
}

/// Removes the key's line, unless it holds a comment.
fn bare_key_line(file: &File, key: &Node) -> Option<Edit> {
    let line = file.whole_line_at(key.span.start);
    (!file.bytes[line.clone()].contains(&b'#')).then(|| Edit::new(line, ""))
}
