//! robots.txt: from bytes to the policy of each crawler.

mod cdn;
mod compile;
pub mod crawlers;
mod directive;
mod line;
mod location;
pub mod pattern;
mod policy;
mod reading;
mod scope;
mod segments;
mod sniff;
mod spelling;
mod stray;
mod verdict;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

pub use cdn::SECTION_NOTE;
pub use compile::{Rule, normalise};
pub use directive::Directive;
pub use line::{FILE_WIDE, GOOGLE_LINE_LIMIT, Key, Line};
#[cfg(feature = "cli")]
pub use location::is_misnamed;
pub use location::robots_url;
pub use policy::{Policy, RuleSet, Subset, allows, is_open_prefix, verdict_of};
pub use reading::{Group, NamedGroups, READ_LIMIT, Reading, agent_tokens};
pub use scope::{CrawlerScope, TooComplex};
pub use segments::cuts_segment;
pub use sniff::{foreign_format, is_utf16, template_marker};
pub use spelling::{MAIN_DIRECTIVES, intended, meant_directive};
pub use stray::{StrayKind, stray_syntax_in, stray_syntax_in_rule};
pub use verdict::Verdict;

use crate::common::file::{File, Place, Span};
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::Dialect;

/// A dialect and the groups read in it. Crawlers with equal keys share one policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PolicyKey<'a> {
    pub dialect: Dialect,
    pub groups: &'a [usize],
}

/// Where a file was read, which decides whether a CDN may have added to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Served,
    /// As a baseline, it may be a saved copy of the live file.
    Local,
    Committed,
}

/// A robots.txt file.
#[derive(Debug)]
pub struct Robots {
    file: Arc<File>,
    provenance: Provenance,
    section: Option<cdn::CdnSection>,
    readings: [OnceLock<Reading>; Dialect::ALL.len()],
    policies: [Mutex<HashMap<Vec<usize>, Arc<Policy>>>; Dialect::ALL.len()],
}

impl Robots {
    /// Reads `bytes` as crawlers do. Any bytes will do: what is no directive is passed over.
    pub fn parse(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(File::new("robots.txt", None, bytes.into()))
    }

    pub(crate) fn new(file: Arc<File>) -> Self {
        Self {
            file,
            provenance: Provenance::Local,
            section: None,
            readings: Default::default(),
            policies: Default::default(),
        }
    }

    pub(crate) fn with_provenance(self, provenance: Provenance) -> Self {
        Self { provenance, ..self }
    }

    pub(crate) fn provenance(&self) -> Provenance {
        self.provenance
    }

    pub(crate) fn file(&self) -> &Arc<File> {
        &self.file
    }

    /// What crawlers receive. Spans of lines and rules count in this.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.section.as_ref().map_or(&self.file.bytes, |section| &section.joined)
    }

    pub(crate) fn text(&self, span: Span) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes()[span])
    }

    /// Where `span` was written.
    pub(crate) fn place(&self, span: Span) -> Place {
        match &self.section {
            Some(section) => section.place(&self.file, span),
            None => Place::new(&self.file, span),
        }
    }

    pub(crate) fn reading(&self, dialect: Dialect) -> &Reading {
        self.readings[dialect as usize].get_or_init(|| match dialect.syntax() {
            syntax if syntax == dialect => Reading::new(self.bytes(), dialect),
            syntax => self.reading(syntax).regrouped(self.bytes(), dialect),
        })
    }

    /// The token in the crawler's chain that the file has groups for, and those groups.
    pub(crate) fn selected<'c>(&self, crawler: &'c Crawler) -> Option<(&'c str, &NamedGroups)> {
        let reading = self.reading(crawler.dialect());
        crawler.chain().find_map(|token| Some((token, reading.named(token)?)))
    }

    /// The token whose groups the crawler reads: its own, a fallback or `*`.
    pub(crate) fn group_token<'c>(&self, crawler: &'c Crawler) -> Option<&'c str> {
        self.selected(crawler).map(|(token, _)| token)
    }

    /// The User-agent line that the crawler answers to.
    pub(crate) fn agent_line(&self, crawler: &Crawler) -> Option<&Line> {
        self.selected(crawler).map(|(_, named)| &self.reading(crawler.dialect()).lines[named.line])
    }

    /// Where the file gives a crawler's dialect no reason to depart from the RFC, the key is the RFC's, so
    /// that the work on a policy is done once.
    pub(crate) fn policy_key(&self, crawler: &Crawler) -> PolicyKey<'_> {
        let dialect = crawler.dialect();
        let groups = self.selected(crawler).map_or(&[][..], |(_, named)| &named.groups);
        let is_shared = self.reading(dialect).are_as_rfc(groups);
        PolicyKey { dialect: if is_shared { dialect.syntax() } else { dialect }, groups }
    }

    /// The lines of the groups that the crawler reads, in file order.
    pub(crate) fn lines_read(&self, crawler: &Crawler) -> impl DoubleEndedIterator<Item = &Line> + use<'_> {
        let PolicyKey { dialect, groups } = self.policy_key(crawler);
        let reading = self.reading(dialect);
        groups.iter().flat_map(|&group| &reading.lines[reading.groups[group].lines.clone()])
    }

    /// Whether the key of `line` is written as `name`, in any letter case.
    pub(crate) fn has_name(&self, line: &Line, name: &str) -> bool {
        self.bytes()[line.name.clone()].eq_ignore_ascii_case(name.as_bytes())
    }

    /// Equal for crawlers whose rules read the same, in whichever groups they stand.
    pub(crate) fn rule_set(&self, crawler: &Crawler) -> RuleSet {
        RuleSet(self.policy(crawler))
    }

    /// Whether `"*"` in the expectations takes in the crawler.
    pub(crate) fn is_under_star(&self, crawler: &Crawler) -> bool {
        let selected = self.group_token(crawler);
        crawler.is_main_search() || selected.map_or(crawler.falls_back_to_star(), |token| token == STAR)
    }

    /// The rules that `crawler` obeys, after its fallback chain.
    pub fn policy(&self, crawler: &Crawler) -> Arc<Policy> {
        let PolicyKey { dialect, groups } = self.policy_key(crawler);
        let mut policies = self.policies[dialect as usize].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(policy) = policies.get(groups) {
            return policy.clone();
        }
        let reading = self.reading(dialect);
        let lines = groups.iter().flat_map(|&group| &reading.lines[reading.groups[group].rule_lines()]);
        let policy = Arc::new(Policy::new(compile::compile(self.bytes(), lines, dialect), dialect));
        policies.insert(groups.to_vec(), policy.clone());
        policy
    }

    /// The User-agent line that gives `rule` to the crawler.
    pub(crate) fn agent_line_above(&self, crawler: &Crawler, rule: &Rule) -> Option<&Line> {
        let (reading, (_, named)) = (self.reading(crawler.dialect()), self.selected(crawler)?);
        let group = &reading.groups[reading.group_at(rule.span.start)?];
        Some(&reading.lines[if group.lines.contains(&named.line) { named.line } else { group.lines.start }])
    }

    /// Whether `offset` lies in a group that the crawler reads.
    pub(crate) fn reads(&self, crawler: &Crawler, offset: usize) -> bool {
        let PolicyKey { dialect, groups } = self.policy_key(crawler);
        self.reading(dialect).group_at(offset).is_some_and(|group| groups.binary_search(&group).is_ok())
    }

    /// A rule as it should be typed: `Disallow: /x`.
    pub(crate) fn spell(&self, rule: &Rule) -> String {
        // An empty value is a rule only where it allows.
        if rule.value.is_empty() {
            return format!("{}:", Key::Disallow.name());
        }
        let key = if rule.verdict.allows() { Key::Allow } else { Key::Disallow };
        format!("{}: {}", key.name(), self.spell_value(rule))
    }

    pub(crate) fn spell_value(&self, rule: &Rule) -> String {
        let value = &self.bytes()[rule.value.clone()];
        match str::from_utf8(value) {
            Ok(text) if !text.chars().any(|c| c.is_control() || c.is_whitespace() && c != ' ') => {
                text.to_owned()
            }
            _ => Dialect::Google.encoded(value),
        }
    }
}
