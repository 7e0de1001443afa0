//! A file's lines and groups, as one dialect reads them.

use std::ops::Range;

use foldhash::HashMap;

use super::line::{Key, Line};
use crate::common::file::{self, BOM};
use crate::robots::crawlers::STAR;
use crate::robots::pattern::{Dialect, GroupBreak};

/// Crawlers read this much of a file.
pub const READ_LIMIT: usize = 500 * 1024;

/// A run of User-agent lines and the lines after it, by position in [`Reading::lines`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub lines: Range<usize>,
    /// The first Allow or Disallow, which ends the run of User-agent lines.
    pub first_rule: Option<usize>,
}

impl Group {
    /// Its lines from the first rule on.
    pub fn rule_lines(&self) -> Range<usize> {
        self.first_rule.unwrap_or(self.lines.end)..self.lines.end
    }
}

/// The groups that name one token.
#[derive(Debug)]
pub struct NamedGroups {
    pub groups: Vec<usize>,
    /// The first line to name it.
    pub line: usize,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub lines: Vec<Line>,
    pub groups: Vec<Group>,
    named: HashMap<Vec<u8>, NamedGroups>,
    /// For each group, whether the RFC's reading has the same one and ranks its rules alike.
    /// Empty where no group is shared.
    is_as_rfc: Vec<bool>,
}

impl Reading {
    pub fn new(bytes: &[u8], dialect: Dialect) -> Self {
        let bytes = &bytes[..bytes.len().min(READ_LIMIT)];
        let bom = bytes.iter().zip(BOM).take_while(|(a, b)| a == b).count();
        let start = if bom == BOM.len() || dialect == Dialect::Google { bom } else { 0 };
        let lines = file::lines(bytes, start).filter_map(|span| Line::read(bytes, span, dialect));
        Self::of_lines(bytes, lines.collect(), dialect)
    }

    /// From the RFC's reading, for another dialect of its syntax.
    pub fn regrouped(&self, bytes: &[u8], dialect: Dialect) -> Self {
        let mut reading = Self::of_lines(bytes, self.lines.clone(), dialect);
        let ranks_alike = |line: &Line| {
            let value = &bytes[line.value.clone()];
            let is_prefix = !value.is_empty() && memchr::memchr2(b'*', b'$', value).is_none();
            dialect != Dialect::Yandex || !line.key.is_rule() || is_prefix
        };
        if reading.groups == self.groups {
            let is_as_rfc = |group: &Group| self.lines[group.rule_lines()].iter().all(ranks_alike);
            reading.is_as_rfc = self.groups.iter().map(is_as_rfc).collect();
        }
        reading
    }

    /// Whether these groups give the policy that they give under the RFC.
    pub fn are_as_rfc(&self, groups: &[usize]) -> bool {
        groups.iter().all(|&group| self.is_as_rfc.get(group) == Some(&true))
    }

    fn of_lines(bytes: &[u8], lines: Vec<Line>, dialect: Dialect) -> Self {
        let mut reading = Self::default();
        let breaks_at = |cause: GroupBreak| cause <= dialect.weakest_group_break();
        // Whether a User-agent line here would join the last group.
        let mut is_open = false;
        for (at, line) in lines.iter().enumerate() {
            if is_open && breaks_at(GroupBreak::BlankLine) && has_line_between(bytes, &lines[at - 1], line) {
                is_open = false;
            }
            match line.key {
                Key::UserAgent => {
                    if !is_open {
                        reading.groups.push(Group { lines: at..at, first_rule: None });
                    }
                    reading.name_last_group(&bytes[line.value.clone()], at, dialect);
                    is_open = true;
                }
                Key::Allow | Key::Disallow => is_open = false,
                Key::Sitemap | Key::Other => is_open &= !breaks_at(GroupBreak::OtherDirective),
                Key::Invalid => {}
            }
            if let Some(group) = reading.groups.last_mut() {
                group.lines.end = at + 1;
                if line.key.is_rule() {
                    group.first_rule.get_or_insert(at);
                }
            }
        }
        Self { lines, ..reading }
    }

    fn name_last_group(&mut self, value: &[u8], line: usize, dialect: Dialect) {
        let group = self.groups.len() - 1;
        for token in agent_tokens(value, dialect) {
            let named = self
                .named
                .entry(token.to_ascii_lowercase())
                .or_insert(NamedGroups { groups: Vec::new(), line });
            if named.groups.last() != Some(&group) {
                named.groups.push(group);
            }
        }
    }

    pub fn named(&self, token: &str) -> Option<&NamedGroups> {
        self.named.get(token.to_ascii_lowercase().as_bytes())
    }

    /// The group that holds the byte at `offset`.
    pub fn group_at(&self, offset: usize) -> Option<usize> {
        self.groups.partition_point(|group| self.lines[group.lines.start].name.start <= offset).checked_sub(1)
    }
}

/// Whether a blank line or a comment stands between two neighbours in [`Reading::lines`].
fn has_line_between(bytes: &[u8], above: &Line, below: &Line) -> bool {
    file::lines(&bytes[..=below.name.start], above.value.end).count() > 2
}

/// The product tokens that a User-agent value addresses, the fullest first.
pub fn agent_tokens<'a>(value: &'a [u8], dialect: Dialect) -> impl Iterator<Item = &'a [u8]> {
    let until = |ends: fn(&u8) -> bool| &value[..value.iter().position(ends).unwrap_or(value.len())];
    let first_word = until(|byte| matches!(byte, b' ' | b'\t' | 0x0B | 0x0C));
    let whole_and = |cut: &'a [u8]| [value, if cut.len() < value.len() { cut } else { &[] }];
    let tokens = match dialect {
        Dialect::Google if first_word == STAR.as_bytes() => [first_word, &[]],
        Dialect::Google => [until(|byte| !byte.is_ascii_alphabetic() && !b"_-".contains(byte)), &[]],
        Dialect::Rfc9309 | Dialect::Bing => whole_and(until(|byte| b" \t/".contains(byte))),
        Dialect::Yandex => whole_and(until(|byte| *byte == b'/')),
    };
    tokens.into_iter().filter(|token| !token.is_empty())
}
