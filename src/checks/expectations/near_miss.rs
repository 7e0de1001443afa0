//! Finds the line that was meant to block a URL and does not.

use std::cell::OnceCell;

use crate::common::address;
use crate::finding::Diagnostic;
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::{self, Dialect, EVERYTHING, GlobIndex};
use crate::robots::stray_syntax_in_rule;
use crate::robots::{Key, Line, Robots, intended};

pub struct NearMisses<'a> {
    robots: &'a Robots,
    /// Built at the first failure, since most runs have none.
    folded: OnceCell<Folded>,
}

/// A line that is, or tries to be, a Disallow.
struct DisallowLine {
    /// Its position among the lines as Google reads them.
    line: usize,
    /// Its value, or one of the paths that a value with stray syntax was meant to be.
    value: String,
    is_as_written: bool,
}

/// The candidates, each under the number of its glob in `index`.
struct Folded {
    index: GlobIndex,
    candidates: Vec<DisallowLine>,
}

impl<'a> NearMisses<'a> {
    pub fn new(robots: &'a Robots) -> Self {
        Self { robots, folded: OnceCell::new() }
    }

    fn fold_lines(&self) -> Folded {
        let (mut globs, mut candidates) = (Vec::new(), Vec::new());
        let mut add = |line: usize, value: &str, is_as_written: bool| {
            let folded = fold(&rooted(value));
            let loose = if value == "/" { EVERYTHING } else { folded.trim_end_matches(['$', '/']) };
            pattern::rule_globs(loose, &mut String::new(), |glob| {
                globs.push(glob.to_owned());
                candidates.push(DisallowLine { line, value: value.to_owned(), is_as_written });
            });
        };
        for (at, line) in self.robots.reading(Dialect::Google).lines.iter().enumerate() {
            let text = self.robots.text(line.span());
            let Some((key, value)) = intended(&text) else { continue };
            if key != Key::Disallow.name() || value.is_empty() {
                continue;
            }
            add(at, value, true);
            if let Some(stray) = stray_syntax_in_rule(value) {
                stray.meant(value).iter().for_each(|meant| add(at, meant, false));
            }
        }
        Folded { index: GlobIndex::new(globs.iter().map(String::as_str)), candidates }
    }

    /// Adds the nearest miss, if there is one, to a finding that `crawler` may fetch `url`.
    pub fn explain(&self, diagnostic: Diagnostic, crawler: &Crawler, url: &str) -> Diagnostic {
        const MOST_TRIED: usize = 200;
        let Folded { index, candidates } = self.folded.get_or_init(|| self.fold_lines());
        let lines = &self.robots.reading(Dialect::Google).lines;
        let with_miss = |diagnostic: Diagnostic, line: &Line, why: String| {
            diagnostic.label(self.robots.place(line.span()), why)
        };
        // A line in the crawler's own groups is nearer than any in another's.
        let mut elsewhere = None;
        for id in index.all_matches(&fold(url)).into_iter().take(MOST_TRIED) {
            let candidate = &candidates[id];
            let line = &lines[candidate.line];
            if self.robots.reads(crawler, line.name.start) {
                if let Some(miss) = self.in_own_group(candidate, line, crawler, url) {
                    return with_miss(diagnostic, line, miss);
                }
            } else if elsewhere.is_none() {
                elsewhere = self.in_other_group(candidate, line, crawler, url).map(|miss| (line, miss));
            }
        }
        let Some((line, miss)) = elsewhere else { return diagnostic };
        let diagnostic = with_miss(diagnostic, line, miss);
        match self.robots.agent_line(crawler) {
            Some(agent) => {
                diagnostic.label(self.robots.place(agent.span()), format!("{crawler} reads only this group"))
            }
            None => diagnostic,
        }
    }

    fn in_own_group(
        &self,
        candidate: &DisallowLine,
        line: &Line,
        crawler: &Crawler,
        url: &str,
    ) -> Option<String> {
        let policy = self.robots.policy(crawler);
        let is_rule = policy.rules().binary_search_by_key(&line.name.start, |rule| rule.span.start).is_ok();
        if is_rule && candidate.is_as_written && rule_matches(&candidate.value, url) {
            return Some("this matches too, but the Allow wins, since it is at least as long".into());
        }
        difference(&candidate.value, url)
    }

    fn in_other_group(
        &self,
        candidate: &DisallowLine,
        line: &Line,
        crawler: &Crawler,
        url: &str,
    ) -> Option<String> {
        // Another crawler's ban on the whole site was not meant for this one.
        let is_general = candidate.value != "/" || self.robots.reads(&Crawler::named(STAR), line.name.start);
        if !is_general || !candidate.is_as_written || !rule_matches(&candidate.value, url) {
            return None;
        }
        let why = if crawler.falls_back_to_star() {
            "this is not in a group that it reads"
        } else {
            "it ignores `*`"
        };
        Some(format!("no rule for {crawler}: {why}"))
    }
}

/// Why a rule in the crawler's own group misses `url`.
fn difference(value: &str, url: &str) -> Option<String> {
    let both = |change: fn(&str) -> String| rule_matches(&change(value), &change(url));
    let route = url.split_once('?').map(|(route, _)| route);
    let why = if rule_matches(&rooted(value), url) {
        "this was meant to match, but is not read as written"
    } else if both(str::to_lowercase) {
        "this differs in letter case"
    } else if rule_matches(value, &format!("{url}/")) || rule_matches(value, url.trim_end_matches('/')) {
        "this differs by a final slash"
    } else if route.is_some_and(|route| rule_matches(value, route)) {
        "this ends in `$`, so it misses the page with a query"
    } else if route.is_some_and(|route| rule_matches(value, &format!("{route}/"))) {
        "this blocks the folder, but not its bare name with a query"
    } else if both(decoded) {
        "this differs in percent-encoding"
    } else if both(|path| without_language(path).to_owned()) {
        "this differs by a language prefix"
    } else {
        return None;
    };
    Some(why.into())
}

fn rule_matches(value: &str, url: &str) -> bool {
    let mut rule = String::new();
    crate::robots::normalise(value.as_bytes(), Dialect::Google, &mut rule);
    let url = Dialect::Google.encoded(url.as_bytes());
    let mut found = false;
    pattern::rule_globs(&rule, &mut String::new(), |glob| found |= pattern::matches(glob, &url));
    found
}

fn rooted(value: &str) -> String {
    let path = address::split_url(value).1;
    if path.starts_with(['/', '*']) { path.to_owned() } else { format!("/{path}") }
}

fn decoded(path: &str) -> String {
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// `/de/x` and `/pt-br/x` become `/x`.
fn without_language(path: &str) -> &str {
    let Some((first, _)) = path.strip_prefix('/').and_then(|rest| rest.split_once('/')) else { return path };
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    if first.len() <= 5 && first.split(['-', '_']).all(is_code) { &path[1 + first.len()..] } else { path }
}

/// Equal for paths that differ only in the ways that [`difference`] names.
fn fold(path: &str) -> String {
    Dialect::Google.encoded(without_language(&decoded(path)).to_lowercase().as_bytes())
}
