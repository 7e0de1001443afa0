//! The expectations file: its contents, checked and with their places.

mod amend;
mod entry;
mod expectations;
mod keys;
mod list;
mod patterns;
mod read;
#[cfg(feature = "cli")]
mod schema;
mod selector;
mod write;
mod yaml;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use url::Url;

pub use amend::Amendment;
pub use entry::{Entry, entry_for_rule};
pub use expectations::{Breach, Breaches, Expectations};
pub use list::{ListReader, NameList};
pub use patterns::{EntryPatterns, GlobId, Variant, globs_of};
#[cfg(feature = "cli")]
pub use schema::schema;
pub use selector::{Selector, can_expect_of};
#[cfg(feature = "cli")]
pub use write::signals_item;
pub use write::{AcceptLine, accept_items, expect_item, ignore_item};

use crate::common::address;
use crate::common::file::{File, Place, Span};
use crate::common::side::Side;
use crate::common::yaml::{Item, List};
use crate::finding::{Check, Diagnostic, Level, YamlEdit, YamlFix};
use crate::preferences::{self, Label};
use crate::robots::Directive;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;

pub const DEFAULT_NAME: &str = "robotslint.yaml";

/// The largest file that is read.
#[cfg(feature = "cli")]
pub const SIZE_LIMIT: u64 = 16 << 20;

/// Why a value cannot be read, and what to write.
#[derive(Debug)]
pub struct Mistake {
    pub message: String,
    pub help: String,
}

impl Mistake {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

/// A value and where it was written.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub span: Span,
}

/// The default stands for a site with no expectations file.
#[derive(Debug, Default)]
pub struct Config {
    pub file: Option<Arc<File>>,
    pub robots: Option<Located<String>>,
    /// `robots`, if it is a URL.
    pub robots_url: Option<Url>,
    pub snapshot: Option<Located<String>>,
    pub live: Vec<Url>,
    /// Where each of `live` is written.
    pub live_spans: Vec<Span>,
    pub urls: Vec<Located<String>>,
    pub crawl: Option<Located<CrawlStart>>,
    pub entries: Vec<Entry>,
    pub signals: Vec<SignalEntry>,
    pub same_as: Vec<SameAsEntry>,
    /// The files that `list:` names, by their paths from this file's folder.
    pub lists: BTreeMap<String, Located<NameList>>,
    /// The alternatives of each `except`.
    pub except_lists: Vec<Vec<String>>,
    pub sets: Vec<CrawlerSet>,
    /// The positions in `sets` that hold each selector.
    pub sets_by_selector: HashMap<Selector, Vec<usize>>,
    /// Every product token that `expect` names, as written.
    pub tokens: Vec<Located<String>>,
    pub accepts: Vec<Accept>,
    /// `None` turns a check off.
    pub levels: HashMap<Check, Located<Option<Level>>>,
    pub ignores: Vec<Ignore>,
    /// The position in `ignores` of each entry. Of those for one line, the widest counts.
    ignores_by_line: HashMap<(Check, Option<Directive>), usize>,
    /// Where the first item of `expect`, `accept` or `ignore` starts.
    list_starts: HashMap<List, usize>,
    patterns: [OnceLock<EntryPatterns>; Dialect::ALL.len()],
}

/// Where a crawl starts, and how far it goes.
#[derive(Clone, Debug)]
pub struct CrawlStart {
    pub from: Url,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub limit: usize,
}

impl CrawlStart {
    pub const USUAL_LIMIT: usize = 500;
    const HIGHEST_LIMIT: usize = 50_000;
}

/// One distinct `crawlers` value, and the entries that share it.
#[derive(Debug)]
pub struct CrawlerSet {
    pub selectors: Vec<Selector>,
    pub entries: Vec<usize>,
}

impl CrawlerSet {
    /// Tells `entry` from the same text under other crawlers.
    pub fn qualify(&self, entry: impl std::fmt::Display) -> String {
        format!("{}: {entry}", self.selectors.first().map_or_default(Selector::to_string))
    }
}

/// One label under `signals`, and the value that it must have.
#[derive(Debug)]
pub struct SignalEntry {
    pub label: Label,
    pub value: preferences::Value,
    pub span: Span,
    /// As in [`Entry`].
    pub set: usize,
    pub except: Option<usize>,
    pub reason: Option<Arc<str>>,
}

impl std::fmt::Display for SignalEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.label.name(), self.value.name())
    }
}

/// The crawler whose verdicts others must get too.
#[derive(Debug)]
pub struct SameAsEntry {
    pub model: Crawler,
    pub span: Span,
    /// As in [`Entry`].
    pub set: usize,
    pub except: Option<usize>,
    pub reason: Option<Arc<str>>,
}

impl std::fmt::Display for SameAsEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "same-as: {}", self.model)
    }
}

/// A position in `Config::accepts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AcceptId(pub usize);

/// One line that an `accept` entry names.
#[derive(Debug)]
pub struct Accept {
    /// The side that alone has the line.
    pub side: Side,
    pub directive: Directive,
    /// Empty for every crawler.
    pub crawlers: Arc<[Selector]>,
    /// With single spaces, so that wrapping it anew does not make it another entry.
    pub reason: Arc<str>,
    pub span: Span,
}

impl Accept {
    /// Equal for entries that say the same, wherever they stand.
    pub fn identity(&self) -> impl std::hash::Hash + Eq + use<'_> {
        (self.side, &self.directive, &self.crawlers, &self.reason)
    }
}

#[derive(Debug)]
pub struct Ignore {
    pub check: Check,
    /// It lapses when its finding hits more URLs than this.
    pub up_to: Option<usize>,
    pub span: Span,
}

impl Config {
    /// The same file after an edit.
    pub fn edited(&self, file: &Arc<File>) -> Result<Self, Vec<Diagnostic>> {
        Self::read(file, &|path| self.list_text(path))
    }

    /// A list that it names, as it was read.
    pub fn list_text(&self, path: &str) -> Result<Vec<u8>, String> {
        self.lists.get(path).map(|list| list.value.text.clone()).ok_or_else(|| "it was not given".into())
    }

    pub fn place(&self, span: &Span) -> Place {
        Place::new(&self.file.clone().unwrap_or_default(), span.clone())
    }

    /// A value as it was written, without its quotes.
    pub fn spelling(&self, span: &Span) -> String {
        self.place(span).file.text(span.clone()).trim_matches(['"', '\'']).to_owned()
    }

    /// The file's name, or the name that a new one should have.
    pub fn name(&self) -> &str {
        self.file.as_ref().map_or(DEFAULT_NAME, |file| &file.name)
    }

    /// The path of robots.txt from this file's folder.
    #[cfg(feature = "cli")]
    pub fn robots_path(&self) -> &str {
        self.robots.as_ref().map_or("robots.txt", |robots| &robots.value)
    }

    /// The path, from this file's folder, of the copy that git holds.
    #[cfg(feature = "cli")]
    pub fn committed_path(&self) -> Option<&str> {
        match &self.snapshot {
            Some(snapshot) => Some(&snapshot.value),
            None => self.robots_url.is_none().then(|| self.robots_path()),
        }
    }

    pub fn patterns(&self, dialect: Dialect) -> &EntryPatterns {
        self.patterns[dialect as usize].get_or_init(|| EntryPatterns::new(self, dialect))
    }

    pub fn accept_ids(&self) -> impl Iterator<Item = AcceptId> + use<> {
        (0..self.accepts.len()).map(AcceptId)
    }

    pub fn accept(&self, AcceptId(at): AcceptId) -> &Accept {
        &self.accepts[at]
    }

    /// The indent of the list's items, if the file has that list.
    pub fn list_indent(&self, list: List) -> Option<usize> {
        let (file, start) = (self.file.as_ref()?, *self.list_starts.get(&list)?);
        let line = file.text(file.line_at(start));
        Some(if line.trim_start().starts_with('-') { line.len() - line.trim_start().len() } else { 2 })
    }

    /// How to add `item`, as a step of a cure.
    pub fn addition(&self, item: Item) -> YamlFix {
        const MOST_LINES: usize = 12;
        let (key, name, indent) = (item.list.key(), self.name(), self.list_indent(item.list));
        let spaces = " ".repeat(indent.unwrap_or(2));
        let lines = Some(item.block(&spaces))
            .filter(|block| block.lines().count() <= MOST_LINES)
            .unwrap_or_else(|| item.line(&spaces));
        let (instruction, text) = match indent {
            Some(_) => (format!("add the YAML below to {name}, under `{key}`"), lines),
            None => (format!("add the YAML below to {name}"), format!("{key}:\n{lines}")),
        };
        YamlFix { edit: YamlEdit::Add(item), instruction, text: Some(text) }
    }

    /// Whether `rules` or `ignore` can keep a finding of this check from being an error.
    pub fn may_waive(&self, check: Check) -> bool {
        self.ignores.iter().any(|ignore| ignore.check == check)
            || self.levels.get(&check).is_some_and(|level| level.value != Some(Level::Error))
    }

    /// The `ignore` entry that names the line at `place`. Whoever joins several causes in one finding keeps
    /// these apart, so that ignoring one does not hide the others.
    pub fn ignore_naming(&self, check: Check, place: &Place) -> Option<usize> {
        if self.ignores_by_line.is_empty() {
            return None;
        }
        self.ignores_by_line.get(&(check, Some(Directive::of(&place.line_text()?)))).copied()
    }

    /// The `ignore` entry that names the check and no line.
    pub fn ignore_of_all(&self, check: Check) -> Option<usize> {
        self.ignores_by_line.get(&(check, None)).copied()
    }

    pub fn is_live_host(&self, url: &Url) -> bool {
        self.live.iter().any(|live| address::same_host(live, url))
    }

    pub fn token_names(&self) -> impl Iterator<Item = &str> {
        let listed = self.lists.values().flat_map(|list| &list.value.members);
        self.tokens.iter().map(|token| &token.value).chain(listed).map(String::as_str)
    }
}
