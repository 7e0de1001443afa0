//! The expectations file: its contents, checked and with their places.

mod amend;
mod entry;
mod keys;
mod patterns;
mod read;
mod schema;
mod selector;
mod write;
mod yaml;

use std::io::Read;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use url::Url;

pub use amend::amend_accept;
pub use entry::{Entry, entry_for_rule};
pub use patterns::{EntryPatterns, GlobId, Variant};
pub use schema::schema;
pub use selector::{Selector, can_expect_of};
pub use write::{AcceptItem, AcceptLine, comment, except_field, expect_item, list_key, scalar, signals_item};

use crate::common::address;
use crate::common::file::{File, Place, Span};
use crate::common::side::Side;
use crate::finding::{Check, Diagnostic, Level};
use crate::preferences::{self, Label};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Line, normalise};

pub const DEFAULT_NAME: &str = "robotslint.yaml";

/// The largest file that is read.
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
    pub entries: Vec<Entry>,
    pub signals: Vec<SignalEntry>,
    /// The alternatives of each `except`.
    pub except_lists: Vec<Vec<String>>,
    pub sets: Vec<CrawlerSet>,
    /// The positions in `sets` that hold each selector.
    pub sets_by_selector: HashMap<Selector, Vec<usize>>,
    /// Every product token that `expect` names, as written.
    pub tokens: Vec<Located<String>>,
    pub accepts: Vec<Accept>,
    /// `None` turns a check off.
    pub levels: HashMap<Check, Option<Level>>,
    pub ignores: Vec<Ignore>,
    /// The position in `ignores` of each entry.
    ignores_by_line: HashMap<(Check, Option<Directive>), usize>,
    /// Where the first item of `expect`, `accept` or `ignore` starts.
    list_starts: HashMap<&'static str, usize>,
    patterns: [OnceLock<EntryPatterns>; Dialect::ALL.len()],
}

/// One distinct `crawlers` value, and the entries that share it.
#[derive(Debug)]
pub struct CrawlerSet {
    pub selectors: Vec<Selector>,
    pub entries: Vec<usize>,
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
    pub line: Option<Directive>,
    pub span: Span,
}

/// A robots.txt line with its spacing, comment and letter case made uniform, for comparing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Directive {
    pub key: Key,
    pub value: String,
}

impl Directive {
    /// Whether it is a Content-Signal or Content-Usage line.
    pub fn is_preference(&self) -> bool {
        let name = self.value.split(':').next().unwrap_or_default();
        self.key == Key::Other
            && preferences::Spelling::ALL.iter().any(|spelling| spelling.name().eq_ignore_ascii_case(name))
    }
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let Some(line) = Line::read(text.as_bytes(), 0..text.len(), Dialect::Rfc9309)
            .filter(|line| line.key.is_rule())
            .or_else(|| Line::read(text.as_bytes(), 0..text.len(), Dialect::Google))
        else {
            return Self { key: Key::Invalid, value: String::new() };
        };
        let part = |span: Span| String::from_utf8_lossy(&text.as_bytes()[span]);
        let mut value = String::new();
        match line.key {
            Key::Allow | Key::Disallow => {
                normalise(&text.as_bytes()[line.value], Dialect::Google, &mut value)
            }
            Key::UserAgent => value = part(line.value).to_ascii_lowercase(),
            _ => value = format!("{}:{}", part(line.name).to_ascii_lowercase(), part(line.value)),
        }
        Self { key: line.key, value }
    }
}

impl Config {
    /// YAML may be UTF-16 too, which is how Windows PowerShell saves it.
    pub fn read(file: &Arc<File>) -> Result<Self, Vec<Diagnostic>> {
        let mut bytes = Vec::with_capacity(file.bytes.len());
        let mut text =
            encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).build(&file.bytes[..]);
        match text.read_to_end(&mut bytes) {
            Ok(_) => Self::parse(&file.with_bytes(bytes)),
            Err(error) => {
                Err(vec![Diagnostic::new(Check::InvalidConfig, Place::whole(file), error.to_string())])
            }
        }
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
    pub fn robots_path(&self) -> &str {
        self.robots.as_ref().map_or("robots.txt", |robots| &robots.value)
    }

    /// The path, from this file's folder, of the copy that git holds.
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

    /// The indent of the items under `key`, if the file has that key.
    pub fn list_indent(&self, key: &str) -> Option<usize> {
        let (file, start) = (self.file.as_ref()?, *self.list_starts.get(key)?);
        let line = file.text(file.line_at(start));
        Some(if line.trim_start().starts_with('-') { line.len() - line.trim_start().len() } else { 2 })
    }

    /// Whether `rules` or `ignore` can keep a finding of this check from being an error.
    pub fn may_waive(&self, check: Check) -> bool {
        !self.waivers_of(check).is_empty()
    }

    /// The lines for which `rules` or `ignore` keeps this check from failing a run. `None` stands for all.
    pub fn waivers_of(&self, check: Check) -> foldhash::HashSet<Option<&Directive>> {
        let ignores = self.ignores.iter().filter(|ignore| ignore.check == check);
        let mut waivers: foldhash::HashSet<_> = ignores.map(|ignore| ignore.line.as_ref()).collect();
        if self.levels.get(&check).is_some_and(|&level| level != Some(Level::Error)) {
            waivers.insert(None);
        }
        waivers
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
        self.tokens.iter().map(|token| token.value.as_str())
    }
}
