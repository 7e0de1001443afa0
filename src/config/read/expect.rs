//! The items of `expect`.

use std::sync::Arc;

use foldhash::HashMap;

use super::{ConfigReader, MOST_ERRORS, decoded, items};
use crate::common::address;
use crate::common::file::Span;
use crate::common::words::{self, code};
use crate::config::selector::LIST;
use crate::config::yaml::{Node, YamlValue};
use crate::config::{
    Config, CrawlerSet, Entry, Located, Mistake, NameList, SameAsEntry, Selector, SignalEntry, keys,
};
use crate::finding::{Check, Diagnostic};
use crate::preferences::{self, Label};
use crate::robots::Verdict;
use crate::robots::crawlers::Crawler;

/// Braces multiply an entry, so the size of the file does not bound these.
const MOST_PATTERNS: usize = 2_000_000;
const MOST_PATTERN_BYTES: usize = 64 << 20;

impl ConfigReader<'_> {
    pub(super) fn expectation(&mut self, node: &Node) {
        let Some([crawlers, allow, block, signals, same_as, except, reason]) =
            self.fields(node, &keys::EXPECT)
        else {
            return;
        };
        if items(crawlers).is_empty() {
            self.error(
                &node.span,
                "this entry names no crawlers",
                "add `crawlers: all`, or a name such as `Googlebot`",
            );
        } else if items(allow).is_empty()
            && items(block).is_empty()
            && same_as.is_none()
            && signals.is_none_or(|node| node.pairs().is_empty())
        {
            self.error(
                &node.span,
                "this entry asserts nothing",
                "add paths under `must-allow` or `must-block`",
            );
        }
        let item_start = node.pairs().first().map_or(node.span.start, |(key, _)| key.span.start);
        let set = self.crawler_set(crawlers);
        let except = self.except_list(except);
        let reason = reason.filter(|node| node.value != YamlValue::Null);
        let reason: Option<Arc<str>> = reason.and_then(|node| self.text(node)).map(|text| text.value.into());
        if let Some(Located { value: model, span }) = same_as.and_then(|node| self.model(node)) {
            self.config.same_as.push(SameAsEntry { model, span, set, except, reason: reason.clone() });
        }
        if let Some(list) = signals.filter(|node| !matches!(node.value, YamlValue::Map(_) | YamlValue::Null))
        {
            self.error(
                &list.span,
                "expected `label: value` pairs",
                "write, for example, `signals: {ai-train: no}`",
            );
        }
        for (label, value) in signals.map_or(&[][..], Node::pairs) {
            let span = label.span.start..value.span.end.max(label.span.end);
            if let Some((label, value)) = self.checked(&span, preference(label, value)) {
                self.config.signals.push(SignalEntry {
                    label,
                    value,
                    span,
                    set,
                    except,
                    reason: reason.clone(),
                });
            }
        }
        for (verdict, paths) in [(Verdict::Allowed, allow), (Verdict::Blocked, block)] {
            for path in self.texts(paths) {
                let Some(alternatives) = self.alternatives(&path, verdict) else { continue };
                self.config.sets[set].entries.push(self.config.entries.len());
                let Located { value: text, span } = path;
                self.config.entries.push(Entry {
                    verdict,
                    text,
                    span,
                    item_start,
                    set,
                    except,
                    reason: reason.clone(),
                    alternatives,
                });
            }
        }
    }

    /// The position in `Config::except_lists`, unless the list is empty.
    fn except_list(&mut self, node: Option<&Node>) -> Option<usize> {
        let mut alternatives = Vec::new();
        for path in self.texts(node) {
            // As under must-block, a final slash takes in the folder.
            alternatives.extend(self.alternatives(&path, Verdict::Blocked).unwrap_or_default());
        }
        if alternatives.is_empty() {
            return None;
        }
        self.config.except_lists.push(alternatives);
        Some(self.config.except_lists.len() - 1)
    }

    fn alternatives(&mut self, path: &Located<String>, verdict: Verdict) -> Option<Vec<String>> {
        if self.is_past_limits() || self.errors.len() == MOST_ERRORS {
            return None;
        }
        self.missing_brackets(&path.value, &path.span);
        let alternatives =
            self.checked(&path.span, Entry::expand(&path.value, verdict, &self.config.live))?;
        self.patterns += alternatives.len();
        self.pattern_bytes += alternatives.iter().map(String::len).sum::<usize>();
        if self.is_past_limits() {
            let message = format!(
                "the entries expand to more than {} patterns or 64 MiB",
                words::number(MOST_PATTERNS)
            );
            self.error(&path.span, message, "use `*` in place of long lists of alternatives");
        }
        Some(alternatives)
    }

    fn is_past_limits(&self) -> bool {
        self.patterns > MOST_PATTERNS || self.pattern_bytes > MOST_PATTERN_BYTES
    }

    /// Without brackets `/a,/b` is one path, and a rule for `/a` would prove it blocked.
    fn missing_brackets(&mut self, text: &str, span: &Span) {
        let is_unquoted = self.config.place(span).file.text(span.clone()) == text;
        if is_unquoted && !text.contains('{') && [",/", ";/", ",*"].iter().any(|joint| text.contains(joint)) {
            let help = "write a list, as in `[/a, /b]`; if it is one path, quote it";
            self.error(span, format!("{} is several paths in one item", code(text)), help);
        }
    }

    /// The position in `Config::sets`. Items that name the same crawlers share one.
    fn crawler_set(&mut self, node: Option<&Node>) -> usize {
        let mut selectors = Vec::new();
        for name in self.texts(node) {
            match name.value.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case(LIST)) {
                Some((_, path)) => selectors.extend(self.list(path.trim(), &name.span).into_iter().flatten()),
                None => selectors.extend(self.selector(name)),
            }
        }
        selectors.sort();
        selectors.dedup();
        *self.set_ids.entry(selectors).or_insert_with_key(|selectors| {
            let id = self.config.sets.len();
            for selector in selectors {
                self.config.sets_by_selector.entry(selector.clone()).or_default().push(id);
            }
            self.config.sets.push(CrawlerSet { selectors: selectors.clone(), entries: Vec::new() });
            id
        })
    }

    fn selector(&mut self, name: Located<String>) -> Option<Selector> {
        let selector = self.checked(&name.span, Selector::parse(&name.value))?;
        if let Selector::Token(_) = selector {
            let value = Selector::bare_token(&name.value).to_owned();
            self.config.tokens.push(Located { value, span: name.span });
        }
        Some(selector)
    }

    fn list(&mut self, path: &str, span: &Span) -> Option<Vec<Selector>> {
        if !self.config.lists.contains_key(path) {
            let list = self.lists?(path).and_then(|bytes| decoded(&bytes)).and_then(NameList::parse);
            let help = "name a file in the repository: a JSON object keyed by name, or one name a line";
            let mistake = |why| Mistake::new(format!("cannot use the list {}: {why}", code(path)), help);
            let value = self.checked(span, list.map_err(mistake))?;
            self.config.lists.insert(path.to_owned(), Located { value, span: span.clone() });
        }
        let names = &self.config.lists[path].value.members;
        // A line for `Foo Bar` speaks to Foo too.
        let tokens = names.iter().flat_map(|name| [name, name.split(' ').next().unwrap_or(name)]);
        Some(tokens.map(|token| Selector::Listed(token.to_ascii_lowercase())).collect())
    }

    /// The crawler that `same-as` names.
    fn model(&mut self, node: &Node) -> Option<Located<Crawler>> {
        let name = self.text(node)?;
        if !matches!(self.selector(name.clone())?, Selector::Token(_) | Selector::Star) {
            self.error(&name.span, "`same-as` takes one crawler", "write a name such as `Googlebot`");
        }
        Some(Located { value: Crawler::named(Selector::bare_token(&name.value)), span: name.span })
    }

    /// One path required both ways of the same crawlers.
    pub(super) fn contradictions(&mut self) {
        let config = &self.config;
        // With `except`, two items can share a path and speak of different URLs.
        let plain = || config.entries.iter().filter(|entry| entry.except.is_none());
        let mut blocks: HashMap<&str, Vec<&Entry>> = HashMap::default();
        for entry in plain().filter(|entry| entry.verdict.blocks()) {
            for path in entry.alternatives.iter().chain([&entry.text]) {
                blocks.entry(path).or_default().push(entry);
            }
        }
        for allow in plain().filter(|entry| entry.verdict.allows()) {
            // `/docs/$` is the way to open a folder's own page, so only its text is compared.
            let paths =
                allow.alternatives.iter().filter(|path| !(allow.text.ends_with('$') && path.ends_with('/')));
            let mut rivals =
                paths.chain([&allow.text]).filter_map(|path| blocks.get(path.as_str())).flatten();
            if let Some(block) = rivals.find(|block| share_a_selector(config, allow, block))
                && self.errors.len() < MOST_ERRORS
            {
                self.errors.push(contradiction(config, allow, block));
            }
        }
    }
}

fn preference(label: &Node, value: &Node) -> Result<(Label, preferences::Value), Mistake> {
    let (name, text) = (label.key_name(), value.key_name());
    let label = Label::parse(&name).map_err(|bad| {
        let help = bad.meant.map_or("write one such as `ai-train`".into(), |meant| {
            format!("did you mean `{}`?", meant.name())
        });
        Mistake::new(format!("{} is no label of a preference", code(&name)), help)
    })?;
    // YAML tools rewrite `no` as `false`.
    let word = match text.as_str() {
        "true" => "yes",
        "false" => "no",
        word => word,
    };
    match label.value(word) {
        Some(value) => Ok((label, value)),
        None => Err(Mistake::new(
            format!("{} is no value for {}", code(&text), code(&name)),
            format!("the values are {}", words::list(label.values(), usize::MAX)),
        )),
    }
}

fn share_a_selector(config: &Config, one: &Entry, other: &Entry) -> bool {
    let sorted = &config.sets[one.set].selectors;
    config.sets[other.set].selectors.iter().any(|selector| sorted.binary_search(selector).is_ok())
}

fn contradiction(config: &Config, allow: &Entry, block: &Entry) -> Diagnostic {
    let help = if allow.text.ends_with('/') {
        let page = format!("{}$", address::split_url(&allow.text).1);
        format!("remove one, or write {} to open that page alone", code(page))
    } else {
        "remove one, or name the crawlers of the exception more narrowly".into()
    };
    let message = format!("{} is required both ways of the same crawlers", code(&allow.text));
    Diagnostic::new(Check::InvalidConfig, config.place(&allow.span), message)
        .mark("must be allowed")
        .label(config.place(&block.span), "must be blocked")
        .help(help)
}
