//! Writes globs as the values of rules.

use crate::edit::rewriting::urls::outermost;
use crate::robots::pattern;

/// Two globs with many stars can meet in very many ways, and nobody wants a line for each.
const MOST_STEPS: usize = 20_000;

/// The value that matches just the URLs of `glob`. A placeholder has none.
pub fn value_of(glob: &str) -> Option<String> {
    let value = match glob.strip_suffix('*') {
        Some(prefix) if prefix.ends_with('$') => glob.to_owned(),
        Some(prefix) => prefix.to_owned(),
        None => format!("{glob}$"),
    };
    (!pattern::has_placeholder(glob)).then_some(value)
}

/// The same, at least `length` long if it can be. Beside another star or at an open end, a star matches
/// nothing new.
pub fn lengthened(glob: &str, length: usize) -> Option<String> {
    let mut value = value_of(glob)?;
    if let Some(star) = glob.rfind('*') {
        value.insert_str(star, &"*".repeat(length.saturating_sub(value.len())));
    }
    Some(value)
}

/// Globs for the URLs that match both. None if there are too many to find.
pub fn intersection(a: &str, b: &str) -> Vec<String> {
    let (mut found, mut waiting) = (Vec::new(), vec![(String::new(), a, b)]);
    for _ in 0..MOST_STEPS {
        let Some((mut text, a, b)) = waiting.pop() else { return outermost(found) };
        let (a, b) = if b == "*" || b.starts_with('*') && a != "*" { (b, a) } else { (a, b) };
        // Now `b` starts with a star only if `a` does. Globs are ASCII.
        match (a.as_bytes(), b.as_bytes()) {
            (b"*", _) | (b"", b"") => found.push(joined(&text, b)),
            ([b'*', ..], [b'*', ..]) => {
                text = joined(&text, "*");
                waiting.extend([(text.clone(), &a[1..], b), (text, a, &b[1..])]);
            }
            ([b'*', ..], [_, ..]) => {
                waiting.extend([(text.clone(), &a[1..], b), (text + &b[..1], a, &b[1..])]);
            }
            ([x, ..], [y, ..]) if x == y => waiting.push((text + &a[..1], &a[1..], &b[1..])),
            _ => {}
        }
    }
    Vec::new()
}

/// No glob doubles a star.
fn joined(start: &str, rest: &str) -> String {
    [start, if start.ends_with('*') { rest.trim_prefix('*') } else { rest }].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_globs_meet_in_each_way_that_their_literals_fit() {
        assert_eq!(intersection("/drafts/*", "/*.css"), ["/drafts/*.css"]);
        assert_eq!(intersection("/drafts/*", "/*/api/*"), ["/drafts/*/api/*", "/drafts/api/*"]);
        assert_eq!(intersection("/a/b*", "/a*"), ["/a/b*"]);
        assert!(intersection("/a/*", "/b/*").is_empty());
    }

    #[test]
    fn stars_lengthen_a_value_only_where_they_match_nothing_new() {
        assert_eq!(lengthened("/a/*", 5).unwrap(), "/a/**");
        assert_eq!(lengthened("/*.js", 7).unwrap(), "/**.js$");
        assert_eq!(lengthened("/a", 5).unwrap(), "/a$");
        assert_eq!(value_of("/a$*").unwrap(), "/a$*");
    }
}
