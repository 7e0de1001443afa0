//! Pieces of another syntax in a path: a route's placeholder, or what a generator left behind.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrayKind {
    /// A whole segment such as `:lang`, `[slug]` or `{id}`.
    Placeholder,
    /// A whole segment such as `(en|de)`.
    Alternatives,
    /// The comma in `/a/,/b/`.
    JoinedPaths,
    FinalComma,
    FinalQuote,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StraySyntax {
    pub kind: StrayKind,
    /// The offending text.
    pub piece: String,
    /// Where it stands in the path.
    pub range: Range<usize>,
}

impl StraySyntax {
    fn new(kind: StrayKind, path: &str, range: Range<usize>) -> Self {
        Self { kind, piece: path[range.clone()].to_owned(), range }
    }

    /// What the piece is, in a few words.
    pub fn describe(&self) -> &'static str {
        match self.kind {
            StrayKind::Placeholder => "a route's placeholder",
            StrayKind::Alternatives => "a list of alternatives",
            StrayKind::JoinedPaths => "a comma between two paths",
            StrayKind::FinalComma => "a final comma",
            StrayKind::FinalQuote => "a final quote",
        }
    }

    /// The paths that `path` was likely meant to be, with `*` for the placeholder. They may hold further strays.
    pub fn meant(&self, path: &str) -> Vec<String> {
        const MOST_ALTERNATIVES: usize = 32;
        let with = |text: &str| [&path[..self.range.start], text, &path[self.range.end..]].concat();
        match self.kind {
            StrayKind::Placeholder => vec![with("*")],
            StrayKind::Alternatives => {
                let choices = self.piece[1..self.piece.len() - 1].split(['|', ',']);
                let is_long = choices.clone().count() > MOST_ALTERNATIVES;
                if is_long { vec![with("*")] } else { choices.map(with).collect() }
            }
            StrayKind::JoinedPaths => path.replace(",/", "\n/").lines().map(String::from).collect(),
            StrayKind::FinalComma | StrayKind::FinalQuote => vec![with("")],
        }
    }
}

/// The first piece that is stray in a rule and in an expectation alike, so neither `{en,de}` nor `<slug>`.
pub fn stray_syntax_in(path: &str) -> Option<StraySyntax> {
    stray_segment(path, segment_kind).or_else(|| joined_paths(path)).or_else(|| stray_ending(path))
}

/// As [`stray_syntax_in`], and also the syntax of expectations, which a rule does not have.
pub fn stray_syntax_in_rule(path: &str) -> Option<StraySyntax> {
    stray_syntax_in(path).or_else(|| stray_segment(path, entry_segment_kind))
}

fn stray_segment(path: &str, kind_of: fn(&str) -> Option<StrayKind>) -> Option<StraySyntax> {
    let mut start = 0;
    for segment in before_query(path).split('/') {
        let bare = segment.trim_end_matches(['*', '$']);
        if let Some(kind) = kind_of(bare) {
            return Some(StraySyntax::new(kind, path, start..start + bare.len()));
        }
        start += segment.len() + 1;
    }
    None
}

fn segment_kind(segment: &str) -> Option<StrayKind> {
    if segment.strip_circumfix('(', ')').is_some_and(|inside| inside.contains('|')) {
        return Some(StrayKind::Alternatives);
    }
    let name = match segment.strip_circumfix('[', ']') {
        // `[...slug]` and `[[...slug]]` take several segments.
        Some(inside) => inside.strip_circumfix('[', ']').unwrap_or(inside).trim_start_matches('.'),
        None => segment.strip_prefix(':').or_else(|| segment.strip_circumfix('{', '}'))?,
    };
    is_name(name).then_some(StrayKind::Placeholder)
}

fn entry_segment_kind(segment: &str) -> Option<StrayKind> {
    if segment.strip_circumfix('{', '}').is_some_and(|inside| inside.contains(',')) {
        return Some(StrayKind::Alternatives);
    }
    is_name(segment.strip_circumfix('<', '>')?).then_some(StrayKind::Placeholder)
}

fn joined_paths(path: &str) -> Option<StraySyntax> {
    let mut in_braces = false;
    for (at, c) in before_query(path).char_indices() {
        match c {
            '{' | '}' => in_braces = c == '{',
            ',' if !in_braces && path[at + 1..].starts_with('/') && !is_sought(path, at) => {
                return Some(StraySyntax::new(StrayKind::JoinedPaths, path, at..at + 1));
            }
            _ => {}
        }
    }
    None
}

fn stray_ending(path: &str) -> Option<StraySyntax> {
    let (at, last) = path.char_indices().next_back()?;
    let kind = match last {
        ',' => StrayKind::FinalComma,
        '"' | '\'' if path.matches(last).count() % 2 == 1 => StrayKind::FinalQuote,
        _ => return None,
    };
    // `",` ends an item of a list in most languages.
    let start = path[..at].trim_end_matches(['"', '\'']).len();
    (!is_sought(path, start)).then(|| StraySyntax::new(kind, path, start..path.len()))
}

/// Whether the character at `at` is all that a pattern such as `/*,` looks for, to catch broken links.
fn is_sought(path: &str, at: usize) -> bool {
    matches!(&path[..at], "*" | "/*" | "/*?*")
}

fn before_query(path: &str) -> &str {
    path.split_once('?').map_or(path, |(before, _)| before)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_piece_is_named_with_what_was_meant() {
        for (path, piece, meant) in [
            ("/:lang/docs", ":lang", "/*/docs"),
            ("/blog/[slug]", "[slug]", "/blog/*"),
            ("/blog/[[...slug]]$", "[[...slug]]", "/blog/*$"),
            ("/é/{id}?a=1", "{id}", "/é/*?a=1"),
            ("/(en|de)/a", "(en|de)", "/en/a /de/a"),
            ("/a/,/b/*,/c", ",", "/a/ /b/* /c"),
            ("/a/*,", ",", "/a/*"),
            ("/a/\",", "\",", "/a/"),
            ("/a'", "'", "/a"),
        ] {
            let stray = stray_syntax_in(path).expect(path);
            assert_eq!((stray.piece.as_str(), stray.meant(path).join(" ").as_str()), (piece, meant));
        }
    }

    #[test]
    fn real_paths_hold_none() {
        for path in [
            "/wiki/Special:Search",
            "/:f:/s/",
            "/a,b/",
            "/*,",
            "/*\"",
            "/s?q=\"a\"",
            "/s?next=/:id",
            "/*?size[]=",
            "/{{url}}",
            "/wiki/(band)",
            "",
        ] {
            assert_eq!(stray_syntax_in_rule(path), None, "{path}");
        }
    }

    #[test]
    fn the_syntax_of_expectations_is_stray_only_in_a_rule() {
        assert_eq!(stray_syntax_in("/docs{,/*}"), None);
        for path in ["/{en,de}/a", "/a/<slug>"] {
            assert_eq!(stray_syntax_in(path), None, "{path}");
            assert!(stray_syntax_in_rule(path).is_some(), "{path}");
        }
    }
}
