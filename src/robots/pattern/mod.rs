//! Globs: the one form that rules and expectations are compiled to.
//!
//! A glob is ASCII, starts with `/` and must match the whole URL. `*` is any run of characters, and is
//! never doubled. Since no glob holds a literal `*`, a glob read as a URL stands for all of its matches:
//! whatever matches that text matches every one of them. So `matches(a, b)` also tests that `a` covers `b`.
//!
//! The glob of an expectation may also hold a [`Placeholder`]. The others are called plain. Where `a` is not
//! plain, the test for cover is sound but can miss a case; `Prover::covers` is exact.

mod dialect;
mod encoding;
mod grams;
mod index;
mod overlap;
mod placeholder;
mod places;
mod prefixes;
mod progress;

use std::borrow::Cow;

pub use dialect::{Dialect, GroupBreak};
pub use encoding::all_bytes;
pub use index::GlobIndex;
pub use overlap::may_overlap;
pub use placeholder::{BYTE_CLASSES, Placeholder};
pub use places::Places;
pub use progress::Progress;

/// Every URL.
pub const EVERYTHING: &str = "/*";

/// Every URL with a query string.
pub const ANY_QUERY: &str = "/*?*";

/// The one URL that patterns and diffs leave out.
pub const ROBOTS_PATH: &str = "/robots.txt";

/// Stands for a star that a URL itself holds, where `*` would be read as a wildcard.
pub const RAW_STAR: &str = "\x7F";

/// `url` as a text in which nothing is a wildcard. Only a `<segment>` tells the two apart.
pub fn literal(url: &str) -> Cow<'_, str> {
    if url.contains('*') { url.replace('*', RAW_STAR).into() } else { url.into() }
}

/// Whether all of `url` matches `glob`.
pub fn matches(glob: &str, url: &str) -> bool {
    let head = head(glob);
    let Some(url) = url.strip_prefix(head) else { return false };
    let rest = &glob[head.len()..];
    if has_placeholder(rest) {
        places::matches(rest.as_bytes(), url.as_bytes())
    } else {
        matches_after_head(rest.as_bytes(), url.as_bytes())
    }
}

/// Whether this byte of a glob is a star or a placeholder.
#[inline]
pub fn is_wildcard(byte: u8) -> bool {
    (byte == b'*') | (byte < b' ')
}

pub fn has_placeholder(glob: &str) -> bool {
    !all_bytes(glob.as_bytes(), |byte| byte >= b' ')
}

/// `glob` is plain, and is empty or starts with a star.
#[inline]
fn matches_after_head(glob: &[u8], url: &[u8]) -> bool {
    match glob {
        [] => url.is_empty(),
        [b'*'] => true,
        [b'*', byte, b'*'] => memchr::memchr(*byte, url).is_some(),
        [_, literals @ ..] => holds_in_order(url, literals),
    }
}

/// `literals` are parted by stars, and the last must end the text.
/// Each takes its first place, which leaves most for the rest.
fn holds_in_order(mut text: &[u8], mut literals: &[u8]) -> bool {
    while let Some(star) = literals.iter().position(|&byte| byte == b'*') {
        let Some(at) = find(text, &literals[..star]) else { return false };
        (text, literals) = (&text[at + star..], &literals[star + 1..]);
    }
    literals.is_empty() || text.ends_with(literals)
}

fn find(text: &[u8], literal: &[u8]) -> Option<usize> {
    // Setting up a linear-time search costs more than a short literal can lose without one.
    const SHORT: usize = 32;
    match literal {
        [first, ..] if literal.len() <= SHORT => {
            memchr::memchr_iter(*first, text).find(|&at| text[at..].starts_with(literal))
        }
        _ => memchr::memmem::find(text, literal),
    }
}

/// The literal text before the first wildcard.
pub fn head(glob: &str) -> &str {
    &glob[..glob.bytes().position(is_wildcard).unwrap_or(glob.len())]
}

/// Calls `each` with the globs for a rule's pattern in normal form: a prefix, unless it ends in `$`.
pub fn rule_globs(pattern: &str, scratch: &mut String, each: impl FnMut(&str)) {
    match pattern.strip_suffix('$') {
        Some(whole) => each_glob(whole, Ending::Nothing, scratch, each),
        None => each_glob(pattern, Ending::Anything, scratch, each),
    }
}

/// Calls `each` with the globs for one alternative of an expectation, which matches whole URLs.
pub fn entry_globs(alternative: &str, dialect: Dialect, each: impl FnMut(&str)) {
    let mut text = dialect.encoded(alternative.as_bytes());
    for placeholder in Placeholder::ALL {
        if text.contains('<') {
            text = text.replace(placeholder.name(), &placeholder.in_glob());
        }
    }
    each_glob(&text, Ending::Nothing, &mut String::new(), each);
}

/// What may follow the text of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Nothing,
    Anything,
}

/// Calls `each` with the globs for `text`, which has stars.
///
/// There is none if `text` can match no URL, and two if it starts with `*/`, whose slash may be the first.
fn each_glob(text: &str, ending: Ending, scratch: &mut String, mut each: impl FnMut(&str)) {
    let bare = text.trim_start_matches('*');
    let has_stars = !all_bytes(bare.as_bytes(), |byte| byte != b'*');
    let starred = bare.len() < text.len();
    for (root, applies) in [("", bare.starts_with('/')), ("/*", starred)] {
        if !applies {
            continue;
        }
        scratch.clear();
        scratch.push_str(root);
        scratch.push_str(bare);
        if ending == Ending::Anything && !scratch.ends_with('*') {
            scratch.push('*');
        }
        if has_stars && scratch.contains("**") {
            let mut last = '/';
            scratch.retain(|next| std::mem::replace(&mut last, next) != '*' || next != '*');
        }
        each(scratch);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn globs(rule: &str) -> Vec<String> {
        let mut found = Vec::new();
        rule_globs(rule, &mut String::new(), |glob| found.push(glob.to_owned()));
        found
    }

    #[test]
    fn globs_start_with_a_slash_and_never_double_a_star() {
        assert_eq!(globs("/a**b"), ["/a*b*"]);
        assert_eq!(globs("*.pdf$"), ["/*.pdf"]);
        assert_eq!(globs("*/print"), ["/print*", "/*/print*"]);
        assert_eq!(globs("*"), ["/*"]);
        assert!(globs("admin/").is_empty());
    }

    fn entry(text: &str) -> String {
        let mut found = String::new();
        entry_globs(text, Dialect::Google, |glob| found = glob.to_owned());
        found
    }

    #[test]
    fn a_placeholder_takes_its_own_characters_and_at_least_one() {
        for (name, taken, refused) in [
            ("<slug>", ["a-B_1", "caf%C3%A9"], ["a.b", "a%20b", "a%2Bb", "a%C"]),
            ("<number>", ["0", "123"], ["1a", "-1", "1/", ""]),
            ("<segment>", ["a.b%20c", "%"], ["a/", "a?", "*", ""]),
            ("<path>", ["a/%C3%A9", "a/b/"], ["a//b", "/a", "a/b.c", ""]),
        ] {
            let glob = entry(&format!("/{name}"));

            assert!(taken.iter().all(|text| matches(&glob, &format!("/{text}"))), "{name}");
            assert!(!refused.iter().any(|text| matches(&glob, &format!("/{text}"))), "{name}");
        }
        assert!(matches(&entry("/<segment>"), &literal("/a*b")));
        assert!(!has_placeholder(&entry("/<id>/%3Cslug%3E/\u{1}")));
        assert_eq!(globs("/<slug>"), ["/<slug>*"]);
    }

    #[test]
    fn the_byte_classes_hold_each_byte_of_a_url_once() {
        let mut bytes = BYTE_CLASSES.concat();
        bytes.sort_unstable();
        assert_eq!(bytes, (b'!'..=0x7F).filter(|byte| !b"#*".contains(byte)).collect::<Vec<_>>());
    }

    #[test]
    fn matching_a_glob_tests_for_a_subset() {
        assert!(matches("/a*", "/a/*.pdf"));
        assert!(!matches("/a/*.pdf", "/a*"));
        assert!(!matches("/*ab*", "/a*b"));
    }
}
