//! From YAML to a [`Config`], with an error at the place of each mistake.

mod accept;
mod expect;

use std::io::Read;
use std::sync::Arc;

use foldhash::HashMap;

use super::keys::{self, KeySpec};
use super::yaml::{self, Node, YamlValue};
use super::{Config, CrawlStart, Ignore, ListReader, Located, Mistake, Selector};
use crate::common::address;
use crate::common::file::{File, Place, Span};
use crate::common::words::{self, code};
use crate::common::yaml::List;
use crate::finding::{Check, CheckFlag, Diagnostic, Level};
use crate::robots::Directive;
use crate::robots::robots_url;

const MOST_ERRORS: usize = 50;

/// Each is fetched and held in memory.
const MOST_LIVE: usize = 1000;

impl Config {
    /// For a file that names no list.
    #[cfg(feature = "cli")]
    pub fn parse(file: &Arc<File>) -> Result<Self, Vec<Diagnostic>> {
        Self::default().edited(file)
    }

    /// YAML may be UTF-16 too, which is how Windows PowerShell saves it.
    pub fn read(file: &Arc<File>, lists: ListReader<'_>) -> Result<Self, Vec<Diagnostic>> {
        let invalid = |why| vec![Diagnostic::new(Check::InvalidConfig, Place::whole(file), why)];
        let file = file.with_bytes(decoded(&file.bytes).map_err(invalid)?);
        let root = yaml::parse(&file).map_err(|error| vec![*error])?;
        let mut reader = ConfigReader { lists: Some(lists), ..ConfigReader::default() };
        reader.config.file = Some(file);
        reader.root(&root);
        reader.contradictions();
        if reader.errors.is_empty() { Ok(reader.config) } else { Err(reader.errors) }
    }
}

fn decoded(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes);
    decoder.read_to_end(&mut text).map(|_| text).map_err(|error| error.to_string())
}

#[derive(Default)]
struct ConfigReader<'a> {
    lists: Option<ListReader<'a>>,
    config: Config,
    errors: Vec<Diagnostic>,
    set_ids: HashMap<Vec<Selector>, usize>,
    patterns: usize,
    pattern_bytes: usize,
}

impl ConfigReader<'_> {
    fn error(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        if self.errors.len() < MOST_ERRORS {
            self.errors
                .push(Diagnostic::new(Check::InvalidConfig, self.config.place(span), message).help(help));
        }
    }

    fn checked<T>(&mut self, span: &Span, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|Mistake { message, help }| self.error(span, message, help)).ok()
    }

    /// The values of `keys` in a map. `None` if it has any other key, so that one slip gives one error.
    fn fields<'n, const N: usize>(
        &mut self,
        node: &'n Node,
        keys: &[KeySpec; N],
    ) -> Option<[Option<&'n Node>; N]> {
        let keys = keys.each_ref().map(|key| key.name);
        let known = || format!("the keys here are {}", words::list(&keys.map(code), N));
        let YamlValue::Map(pairs) = &node.value else {
            let help = match &node.value {
                YamlValue::Text(text) if text.contains('\u{A0}') => yaml::NO_BREAK_HELP.into(),
                _ => known(),
            };
            self.error(&node.span, "expected `key: value` pairs", help);
            return None;
        };
        let (mut values, mut is_sound) = ([None; N], true);
        for (key, value) in pairs {
            let name = key.key_name();
            let (message, help) = match keys.iter().position(|known| *known == name) {
                Some(at) if values[at].replace(value).is_none() => continue,
                Some(_) => {
                    let (message, help) = yaml::given_twice(&name);
                    (message, help.into())
                }
                None => {
                    let synonym = name.replace("disallow", "block").replace("user-agent", "crawler");
                    let meant = words::closest(&synonym, keys, 2)
                        .or_else(|| words::closest(&format!("must-{synonym}"), keys, 1));
                    (
                        format!("unknown key {}", code(&name)),
                        meant.map_or_else(known, |key| format!("did you mean `{key}`?")),
                    )
                }
            };
            self.error(&key.span, message, help);
            is_sound = false;
        }
        is_sound.then_some(values)
    }

    fn text(&mut self, node: &Node) -> Option<Located<String>> {
        let (message, help) = match &node.value {
            YamlValue::Text(text) if !text.trim().is_empty() => {
                return Some(Located { value: text.trim().to_owned(), span: node.span.clone() });
            }
            YamlValue::Map(_) => {
                ("YAML reads this as a map, not as text", "quote it, or drop the space after the colon")
            }
            YamlValue::List(_) => {
                ("expected one value, not a list", "if the brackets are part of it, quote it")
            }
            _ => ("this value is empty", "fill it in or remove it"),
        };
        self.error(&node.span, message, help);
        None
    }

    fn texts(&mut self, node: Option<&Node>) -> Vec<Located<String>> {
        items(node).iter().filter_map(|item| self.text(item)).collect()
    }

    fn root(&mut self, root: &Node) {
        if matches!(root.value, YamlValue::Null) {
            return self.error(
                &root.span,
                "this file holds no settings",
                "delete it and run `robotslint init`",
            );
        }
        let Some([robots, snapshot, live, urls, crawl, expect, accept, rules, ignore]) =
            self.fields(root, &keys::ROOT)
        else {
            return;
        };
        self.config.robots = robots.and_then(|node| self.text(node));
        if let Some(robots) =
            self.config.robots.clone().filter(|robots| address::is_absolute_url(&robots.value))
        {
            self.config.robots_url = self.url(&robots);
        }
        self.config.snapshot = snapshot.and_then(|node| self.text(node));
        if let Some(extra) = items(live).get(MOST_LIVE) {
            let message = format!("`live` lists more than {} hosts", words::number(MOST_LIVE));
            self.error(&extra.span, message, "split them over several expectations files");
        }
        for text in self.texts(live) {
            if let Some(url) = self.url(&text) {
                self.config.live.push(url);
                self.config.live_spans.push(text.span);
            }
        }
        self.config.urls = self.texts(urls);
        self.config.crawl = crawl.and_then(|node| self.crawl(node));
        items(expect).iter().for_each(|item| self.expectation(item));
        items(accept).iter().for_each(|item| self.accept(item));
        items(rules).iter().for_each(|item| self.levels(item));
        items(ignore).iter().for_each(|item| _ = self.ignore(item));
        for (key, list) in [(List::Expect, expect), (List::Accept, accept), (List::Ignore, ignore)] {
            if let Some(list) = list {
                self.config.list_starts.insert(key, list.items().first().unwrap_or(list).span.start);
            }
        }
    }

    fn crawl(&mut self, node: &Node) -> Option<Located<CrawlStart>> {
        const HELP: &str = "write, for example, `crawl: {from: \"http://localhost:3000\", limit: 2000}`";
        let [from, limit] = if let YamlValue::Map(_) = node.value {
            self.fields(node, &keys::CRAWL)?
        } else {
            [Some(node), None]
        };
        let from =
            self.checked(&node.span, from.ok_or_else(|| Mistake::new("this crawl has no `from`", HELP)))?;
        let Located { value: text, span } = self.text(from)?;
        let url = url::Url::parse(&text).ok().filter(|_| address::is_absolute_url(&text));
        let from =
            self.checked(&span, url.ok_or_else(|| Mistake::new("a crawl starts at a full URL", HELP)))?;
        let requests = limit.map_or(Some(CrawlStart::USUAL_LIMIT), |node| self.count(node))?;
        if !(1..=CrawlStart::HIGHEST_LIMIT).contains(&requests) {
            let message =
                format!("the limit of a crawl is from 1 to {}", words::number(CrawlStart::HIGHEST_LIMIT));
            self.error(&limit?.span, message, HELP);
        }
        Some(Located { value: CrawlStart { from, limit: requests }, span })
    }

    fn count(&mut self, node: &Node) -> Option<usize> {
        let text = self.text(node)?.value;
        let mistake = |_| {
            Mistake::new(format!("{} is no whole number", code(&text)), "write digits alone, such as `2000`")
        };
        self.checked(&node.span, text.parse().map_err(mistake))
    }

    fn url(&mut self, text: &Located<String>) -> Option<url::Url> {
        let help = "write an origin, as in `https://www.example.com`";
        self.checked(&text.span, robots_url(&text.value).map_err(|why| Mistake::new(why, help)))
    }

    fn check(&mut self, node: &Node) -> Option<Check> {
        let name = self.text(node)?.value;
        let check = Check::named(&name)
            .map_err(|help| Mistake::new(format!("there is no check named {}", code(&name)), help));
        let check = self.checked(&node.span, check)?;
        if check.has(CheckFlag::Mandatory) {
            let message = format!("`{}` cannot be lowered or ignored", check.name());
            self.error(&node.span, message, "it means that nothing was proved; mend its cause");
        }
        Some(check)
    }

    fn levels(&mut self, node: &Node) {
        let YamlValue::Map(pairs) = &node.value else {
            return self.error(
                &node.span,
                "expected `check: level` pairs",
                "write, for example, `assets-blocked: error`",
            );
        };
        for (key, value) in pairs {
            let (Some(check), name) = (self.check(key), value.key_name()) else { continue };
            let level = Level::ALL.into_iter().find(|level| level.name() == name);
            // YAML tools rewrite `off` as `false`.
            if level.is_none() && !["off", "false"].contains(&name.as_str()) {
                self.error(
                    &value.span,
                    format!("{} is no level", code(name)),
                    "write `error`, `warning`, `note` or `off`",
                );
            } else if self
                .config
                .levels
                .insert(check, Located { value: level, span: key.span.clone() })
                .is_some()
            {
                self.error(&key.span, format!("`{}` is given twice", check.name()), "keep one");
            }
        }
    }

    fn ignore(&mut self, node: &Node) -> Option<()> {
        let [rule, line, up_to, _] = self.fields(node, &keys::IGNORE)?;
        let Some(rule) = rule else {
            self.error(&node.span, "this entry names no check", "add one, as in `rule: overbroad-prefix`");
            return None;
        };
        let (check, line) = (self.check(rule)?, line.and_then(|node| self.text(node)));
        if let Some(number) =
            line.as_ref().filter(|line| line.value.bytes().all(|byte| byte.is_ascii_digit()))
        {
            self.error(
                &number.span,
                "`line` takes the line's text, not its number",
                "write, for example, `\"Disallow: /search\"`",
            );
        }
        let span = line.as_ref().map_or(&rule.span, |line| &line.span).clone();
        let line = line.map(|line| Directive::of(&line.value));
        let up_to = up_to.and_then(|node| self.count(node));
        let reach = |up_to: Option<usize>| up_to.unwrap_or(usize::MAX);
        let Config { ignores, ignores_by_line, .. } = &mut self.config;
        ignores.push(Ignore { check, up_to, span });
        let widest = ignores_by_line.entry((check, line)).or_insert(ignores.len() - 1);
        if reach(up_to) >= reach(ignores[*widest].up_to) {
            *widest = ignores.len() - 1;
        }
        Some(())
    }
}

fn items(node: Option<&Node>) -> &[Node] {
    node.map_or(&[], Node::items)
}
