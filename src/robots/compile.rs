//! Turns Allow and Disallow lines into rules, and ranks the globs that they stand for.

use super::line::{Key, Line};
use super::policy::Rule;
use crate::robots::Verdict;
use crate::robots::pattern::{self, Dialect, GlobIndex, GlobList};

/// One of the globs that a rule stands for.
#[derive(Clone, Copy, Debug)]
pub struct RankedGlob {
    pub rule: u32,
    /// Twice the rule's length, and one more for an Allow, which wins a tie.
    pub strength: u32,
}

#[derive(Debug)]
pub struct Compiled {
    /// The patterns of the rules in normal form, end to end.
    pub text: String,
    pub rules: Vec<Rule>,
    /// Strongest first, as in `index`: a glob's position is its rank.
    pub ranked: Vec<RankedGlob>,
    /// The rank of each glob, in file order.
    pub ranks: Vec<u32>,
    pub index: GlobIndex,
}

pub fn compile<'a>(
    bytes: &[u8],
    lines: impl Iterator<Item = &'a Line> + Clone,
    dialect: Dialect,
) -> Compiled {
    let value = |line: &Line| &bytes[line.value.clone()];
    let (mut count, mut size) = (0, 0);
    for line in lines.clone() {
        count += 1;
        size += line.value.len() + 1;
    }
    let mut compiler = Compiler {
        dialect,
        text: Vec::with_capacity(size),
        rules: Vec::with_capacity(count),
        globs: GlobList::with_capacity(count, size),
        strengths: Vec::with_capacity(count),
    };
    // As `Allow: /`, it decides nothing unless a Disallow is as short. Left out, it is not seen to come or go.
    let empty_allows = dialect.empty_disallow_allows()
        && lines.clone().any(|line| line.key == Key::Disallow && is_shortest(value(line)));
    let (mut pattern, mut scratch) = (String::new(), String::new());
    for line in lines {
        let (verdict, value) = match (line.key, value(line)) {
            (Key::Allow, value) => (Verdict::Allowed, value),
            (Key::Disallow, b"") if empty_allows => (Verdict::Allowed, &b"/"[..]),
            (Key::Disallow, value) => (Verdict::Blocked, value),
            _ => continue,
        };
        let (start, first_glob) = (compiler.text.len(), compiler.strengths.len());
        if verdict.blocks() && pattern::is_plain_path(value) {
            compiler.add_blocked_prefix(value);
        } else if !never_matches(value, dialect) {
            pattern.clear();
            normalise(value, dialect, &mut pattern);
            compiler.add(verdict, &pattern, &mut scratch);
        }
        if compiler.strengths.len() > first_glob {
            compiler.rules.push(Rule {
                id: compiler.rules.len(),
                verdict,
                span: line.span(),
                value: line.value.clone(),
                pattern: start as u32..compiler.text.len() as u32,
                globs: first_glob as u32..compiler.strengths.len() as u32,
            });
        }
    }
    compiler.ranked()
}

struct Compiler {
    dialect: Dialect,
    text: Vec<u8>,
    rules: Vec<Rule>,
    globs: GlobList,
    /// Beside `globs`, in file order.
    strengths: Vec<RankedGlob>,
}

impl Compiler {
    /// Nine rules in ten are such, and every dialect takes them as they are typed.
    fn add_blocked_prefix(&mut self, prefix: &[u8]) {
        self.text.extend_from_slice(prefix);
        self.globs.push_prefix(prefix);
        self.strengths.push(self.glob_of_next_rule(Verdict::Blocked, prefix.len()));
    }

    fn add(&mut self, verdict: Verdict, pattern: &str, scratch: &mut String) {
        self.text.extend_from_slice(pattern.as_bytes());
        self.add_globs(verdict, pattern, scratch);
        if verdict.allows()
            && self.dialect == Dialect::Google
            && let Some(folder) = index_folder(pattern)
        {
            self.add_globs(verdict, &folder, scratch);
        }
    }

    fn add_globs(&mut self, verdict: Verdict, pattern: &str, scratch: &mut String) {
        let ranked = self.glob_of_next_rule(verdict, self.dialect.rule_length(pattern));
        pattern::rule_globs(pattern, scratch, |glob| {
            self.globs.push(glob);
            self.strengths.push(ranked);
        });
    }

    fn glob_of_next_rule(&self, verdict: Verdict, length: usize) -> RankedGlob {
        RankedGlob {
            rule: self.rules.len() as u32,
            strength: length as u32 * 2 + u32::from(verdict.allows()),
        }
    }

    fn ranked(self) -> Compiled {
        // The strongest first, and of equals the earliest. Plain numbers sort fastest.
        let key = |(glob, position): (&RankedGlob, u64)| u64::from(!glob.strength) << 32 | position;
        let mut order: Vec<u64> = self.strengths.iter().zip(0..).map(key).collect();
        order.sort_unstable();
        let (mut ranked, mut ranks) = (Vec::with_capacity(order.len()), vec![0; order.len()]);
        for key in order {
            let position = key as u32 as usize;
            ranks[position] = ranked.len() as u32;
            ranked.push(self.strengths[position]);
        }
        let index = GlobIndex::numbered(self.globs, ranks.iter().copied());
        Compiled { text: pattern::ascii(self.text), rules: self.rules, ranked, ranks, index }
    }
}

/// Appends a rule's value in the form that is matched and measured.
pub fn normalise(value: &[u8], dialect: Dialect, out: &mut String) {
    let body = value.strip_suffix(b"$");
    dialect.encode(body.unwrap_or(value), out);
    if body.is_some() {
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
