//! Turns Allow and Disallow lines into rules, and ranks the globs that they stand for.

use std::cmp::Reverse;
use std::ops::Range;

use super::line::{Key, Line};
use crate::common::file::Span;
use crate::robots::Verdict;
use crate::robots::pattern::{self, Dialect, GlobIndex};

/// An Allow or Disallow line that can match a URL.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its position among the policy's rules, which are in file order.
    pub id: usize,
    pub verdict: Verdict,
    /// The directive in the file.
    pub span: Span,
    pub value: Span,
    /// Its part of [`Compiled::patterns`].
    pub(super) pattern: Range<usize>,
    /// Its part of [`Compiled::ranks`].
    pub(super) globs: Range<usize>,
}

/// The longer rule wins, and an Allow wins a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    pub length: usize,
    verdict: Verdict,
}

/// One of the globs that a rule stands for.
#[derive(Clone, Copy, Debug)]
pub struct RankedGlob {
    pub rule: usize,
    pub precedence: Precedence,
}

#[derive(Debug)]
pub struct Compiled {
    /// The patterns of the rules in normal form, end to end.
    pub patterns: String,
    pub rules: Vec<Rule>,
    /// Strongest first, as in `index`: a glob's position is its rank.
    pub ranked: Vec<RankedGlob>,
    /// The rank of each glob, in file order.
    pub ranks: Vec<usize>,
    pub index: GlobIndex,
}

pub fn compile<'a>(
    bytes: &[u8],
    lines: impl Iterator<Item = &'a Line> + Clone,
    dialect: Dialect,
) -> Compiled {
    let value = |line: &Line| &bytes[line.value.clone()];
    // As `Allow: /`, it decides nothing unless a Disallow is as short. Left out, it is not seen to come or go.
    let empty_allows = dialect.empty_disallow_allows()
        && lines.clone().any(|line| line.key == Key::Disallow && is_shortest(value(line)));
    let (mut patterns, mut rules, mut globs) = (String::new(), Vec::new(), Vec::new());
    for line in lines {
        let (verdict, value) = match (line.key, value(line)) {
            (Key::Allow, value) => (Verdict::Allowed, value),
            (Key::Disallow, b"") if empty_allows => (Verdict::Allowed, &b"/"[..]),
            (Key::Disallow, value) => (Verdict::Blocked, value),
            _ => continue,
        };
        if never_matches(value, dialect) {
            continue;
        }
        let (id, start, first_glob) = (rules.len(), patterns.len(), globs.len());
        normalise(value, dialect, &mut patterns);
        let written = &patterns[start..];
        let folder =
            (verdict.allows() && dialect == Dialect::Google).then(|| index_folder(written)).flatten();
        for pattern in [written].into_iter().chain(folder.as_deref()) {
            let precedence = Precedence { length: dialect.rule_length(pattern), verdict };
            let ranked = RankedGlob { rule: id, precedence };
            pattern::rule_globs(pattern, &mut String::new(), |glob| globs.push((ranked, glob.to_owned())));
        }
        let (pattern, globs) = (start..patterns.len(), first_glob..globs.len());
        if globs.is_empty() {
            patterns.truncate(start);
        } else {
            rules.push(Rule { id, verdict, span: line.span(), value: line.value.clone(), pattern, globs });
        }
    }

    let mut order = Vec::from_iter(0..globs.len());
    // Of equals, the earliest stays first.
    order.sort_by_key(|&at| Reverse(globs[at].0.precedence));
    let mut ranks = vec![0; order.len()];
    for (rank, &at) in order.iter().enumerate() {
        ranks[at] = rank;
    }
    let ranked = order.iter().map(|&at| globs[at].0).collect();
    let index = GlobIndex::new(order.iter().map(|&at| globs[at].1.as_str()));
    Compiled { patterns, rules, ranked, ranks, index }
}

/// Appends a rule's value in the form that is matched and measured.
pub fn normalise(value: &[u8], dialect: Dialect, out: &mut String) {
    dialect.encode(value.trim_suffix(b"$"), out);
    if value.ends_with(b"$") {
        out.push('$');
    }
}

/// Google leaves spaces and controls raw in a rule, and no URL holds them raw.
fn never_matches(value: &[u8], dialect: Dialect) -> bool {
    dialect == Dialect::Google && !pattern::all_bytes(value, |byte| (byte > b' ') & (byte != 0x7F))
}

/// Whether a value holds at most one byte besides its wildcards.
fn is_shortest(value: &[u8]) -> bool {
    !value.is_empty() && value.iter().filter(|byte| !b"*$".contains(byte)).nth(1).is_none()
}

/// For Google, allowing a folder's `index.htm` or `index.html` also allows the folder's own URL.
fn index_folder(pattern: &str) -> Option<String> {
    let (folder, name) = pattern.rsplit_once('/')?;
    name.starts_with("index.htm").then(|| format!("{folder}/$"))
}
