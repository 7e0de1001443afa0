//! One path or pattern under `must-allow` or `must-block`.

use std::sync::Arc;

use url::Url;

use super::Mistake;
use crate::common::address;
use crate::common::file::Span;
use crate::common::words::{code, number};
use crate::robots::Verdict;

const MOST_ALTERNATIVES: usize = 1024;
const LONGEST: usize = 32 * 1024;
const RETYPE: &str = "type it again; if the URL really holds it, percent-encode it";

#[derive(Debug)]
pub struct Entry {
    pub verdict: Verdict,
    pub text: String,
    pub span: Span,
    /// Where the first key of its item starts.
    pub item_start: usize,
    /// Its position in `Config::sets`.
    pub set: usize,
    /// Its item's position in `Config::except_lists`.
    pub except: Option<usize>,
    pub reason: Option<Arc<str>>,
    /// Paths with stars, each to match a whole URL.
    pub alternatives: Vec<String>,
}

impl Entry {
    /// The alternatives that `text` stands for.
    pub fn expand(text: &str, verdict: Verdict, live: &[Url]) -> Result<Vec<String>, Mistake> {
        if text.len() > LONGEST {
            return Err(Mistake::new(
                format!("this entry is longer than {} bytes", number(LONGEST)),
                "shorten it with `*`",
            ));
        }
        if let Some(hidden) = text.chars().find(|c| matches!(c, '\u{200B}' | '\u{2060}' | '\u{FEFF}')) {
            let message = format!("this entry holds the invisible character U+{:04X}", u32::from(hidden));
            return Err(Mistake::new(message, RETYPE));
        }
        // macOS spells file names so. It looks like the letter in a rule, but is another URL.
        if text.contains(|c| matches!(c, '\u{300}'..='\u{36F}')) {
            return Err(Mistake::new("this entry holds an accent as a separate character", RETYPE));
        }
        let (mut waiting, mut done) = (vec![text.to_owned()], Vec::new());
        while let Some(text) = waiting.pop() {
            match choices(&text) {
                Some((span, choices)) if done.len() + waiting.len() + choices.len() <= MOST_ALTERNATIVES => {
                    let with = |choice| [&text[..span.start], choice, &text[span.end..]].concat();
                    waiting.extend(choices.into_iter().rev().map(with));
                }
                Some(_) => {
                    let message =
                        format!("this entry has more than {} alternatives", number(MOST_ALTERNATIVES));
                    return Err(Mistake::new(message, "split it, or use `*`"));
                }
                None => done.push(whole_path(&text, verdict, live)?),
            }
        }
        Ok(done)
    }
}

/// The first innermost `{a,b}`, or else the first `/**/`, and what can stand in its place.
fn choices(text: &str) -> Option<(Span, Vec<&str>)> {
    let mut open: Vec<(usize, bool)> = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        match (byte, open.last_mut()) {
            (b'{', _) => open.push((at, false)),
            (b',', Some((_, has_comma))) => *has_comma = true,
            (b'}', Some(&mut (start, true))) => {
                return Some((start..at + 1, text[start + 1..at].split(',').map(str::trim).collect()));
            }
            (b'}', _) => drop(open.pop()),
            _ => {}
        }
    }
    text.find("/**/").map(|at| (at..at + 4, vec!["/", "/*/"]))
}

fn whole_path(text: &str, verdict: Verdict, live: &[Url]) -> Result<String, Mistake> {
    let starts_path = |word: &str| word.starts_with(['/', '*']) || address::is_absolute_url(word);
    if text.split_whitespace().skip(1).any(|word| starts_path(word.trim_start_matches(['-', '"', '\'']))) {
        let help = "give each path a line that starts with a dash and a space; for a space inside a URL, write `%20`";
        return Err(Mistake::new(format!("{} is several paths in one item", code(text)), help));
    }
    let (authority, rest) = address::split_url(text);
    if authority.is_some() {
        let is_live = |url: Url| live.is_empty() || live.iter().any(|live| address::same_host(live, &url));
        if !Url::parse(&text[..text.len() - rest.len()]).is_ok_and(is_live) {
            let help = "each host has its own robots.txt: write the path alone, or add the host to `live`";
            return Err(Mistake::new("this URL is not on a `live` host", help));
        }
    } else if !text.starts_with(['/', '*']) {
        let help = match text.split_once('/') {
            Some(("-", _)) => "put a space after the dash".into(),
            Some((host, path)) if host.contains('.') && !host.starts_with('.') => {
                format!("write {}, or the full URL", code(format!("/{path}")))
            }
            _ if text.starts_with(['“', '‘', '„']) => "use straight quotes, `\"`".into(),
            _ => format!(
                "write {}; if it is the end of an item with a comma, quote it whole",
                code(format!("/{text}"))
            ),
        };
        return Err(Mistake::new(format!("{} does not start with `/`, `*` or a scheme", code(text)), help));
    }
    let (path, fragment) =
        rest.split_once('#').map_or((rest, None), |(path, fragment)| (path, Some(fragment)));
    let root = if path.starts_with(['/', '*']) { "" } else { "/" };
    let path = format!("{root}{path}");
    Ok(match path.strip_suffix('$') {
        Some(exact) => exact.to_owned(),
        None if verdict.blocks() && fragment.is_none() && is_folder(&path) => path + "*",
        None => path,
    })
}

fn is_folder(path: &str) -> bool {
    path.ends_with('/') && !path.contains('?')
}

/// The entry that stands for the URLs that a rule's value matches, if one can be written.
pub fn entry_for_rule(value: &str, verdict: Verdict) -> Option<String> {
    let mut value = value.replace(' ', "%20");
    while value.contains("**") {
        value = value.replace("**", "*");
    }
    let entry = match value.strip_suffix('$') {
        Some(exact) if !exact.ends_with(['/', '$']) => exact.to_owned(),
        None if !value.ends_with('*') && (verdict.allows() || !is_folder(&value)) => value + "*",
        _ => value,
    };
    // A rule takes these literally, and an entry would not, or would be refused.
    let is_literal = choices(&entry).is_none()
        && crate::robots::stray_syntax_in_rule(&entry).is_none()
        && !entry.contains('<');
    (is_literal && Entry::expand(&entry, verdict, &[]).is_ok()).then_some(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocked(text: &str) -> Vec<String> {
        Entry::expand(text, Verdict::Blocked, &[]).unwrap()
    }

    #[test]
    fn a_final_slash_takes_in_the_folder_only_under_must_block() {
        assert_eq!(blocked("/docs/"), ["/docs/*"]);
        assert_eq!(blocked("/docs/$"), ["/docs/"]);
        assert_eq!(blocked("https://example.com"), ["/*"]);
        assert_eq!(Entry::expand("/docs/", Verdict::Allowed, &[]).unwrap(), ["/docs/"]);
    }

    #[test]
    fn braces_expand_only_with_a_comma() {
        assert_eq!(blocked("/{en, de}/{x}"), ["/en/{x}", "/de/{x}"]);
        assert_eq!(blocked("/a/**/b"), ["/a/b", "/a/*/b"]);
        assert_eq!(blocked(&"/{a,b}".repeat(10)).len(), 1024);
        assert!(Entry::expand(&"/{a,b}".repeat(11), Verdict::Blocked, &[]).is_err());
    }

    #[test]
    fn a_rule_becomes_the_entry_with_the_same_urls() {
        for (rule, entry) in
            [("/a/", "/a/"), ("/a", "/a*"), ("/a$", "/a"), ("/a/$", "/a/$"), ("/*?s=", "/*?s=*")]
        {
            assert_eq!(entry_for_rule(rule, Verdict::Blocked).unwrap(), entry);
        }
        assert_eq!(entry_for_rule("/a/", Verdict::Allowed).unwrap(), "/a/*");
        assert_eq!(entry_for_rule("/{a,b}", Verdict::Blocked), None);
    }
}
