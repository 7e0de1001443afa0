//! Quick tests that tell most globs with no URL in common apart, before any search.

use super::{Placeholder, has_placeholder, head, is_wildcard, matches};

/// False only if no URL matches them all.
pub fn may_overlap(globs: &[&str]) -> bool {
    let agree = |a: &str, b: &str| ends_agree(a, b) && has_room_for(a, b) && has_room_for(b, a);
    globs.iter().enumerate().all(|(at, a)| globs[..at].iter().all(|b| agree(a, b)))
}

/// Whether the two can start alike and end alike, and each takes the other if that is a single URL.
fn ends_agree(a: &str, b: &str) -> bool {
    let (head_a, head_b, tail_a, tail_b) = (head(a), head(b), tail(a), tail(b));
    (head_a.starts_with(head_b) || head_b.starts_with(head_a))
        && (tail_a.ends_with(tail_b) || tail_b.ends_with(tail_a))
        && (head_a != a || matches(b, a))
        && (head_b != b || matches(a, b))
}

/// The literal text after the last wildcard.
fn tail(glob: &str) -> &str {
    &glob[glob.bytes().rposition(is_wildcard).map_or(0, |at| at + 1)..]
}

/// Whether a URL of `glob` can hold as many of each separator as `other` spells out.
///
/// `/shop/<slug>` has no room for the dot of `/*.php*`, nor for the third slash of `/*/cart/*`.
fn has_room_for(glob: &str, other: &str) -> bool {
    if !has_placeholder(glob) || glob.contains('*') {
        return true;
    }
    let count = |text: &str, separator: u8| text.bytes().filter(|&byte| byte == separator).count();
    b"?/.=".iter().all(|&separator| {
        count(other, separator) <= count(glob, separator)
            || glob.bytes().filter_map(Placeholder::of).any(|placeholder| placeholder.can_hold(separator))
    })
}
