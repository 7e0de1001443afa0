//! Rules that match more, or less, than they seem to.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::lookalike_urls::{self, LooseParameter};
use super::{LintContext, SharedPolicy, quoted_rules};
use crate::common::file::{Edit, Span};
use crate::common::grouping;
use crate::common::words::{code, count};
use crate::config::Expectations;
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Policy, Robots, Rule, allows, cuts_segment, is_open_prefix};

/// A Disallow that ends inside a name, and so blocks longer names too.
pub fn overbroad_prefix(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let finding = |found: BroadRule<'_>| {
        let policy = &found.readers.policy;
        let is_likely = lookalike_urls::common_word(policy.pattern(found.rule)).as_ref() == Some(&found.url);
        let level = match found.basis {
            Basis::MustAllow | Basis::KnownPages(_) => Level::Error,
            Basis::Guess { is_new: true } if is_likely => Level::Error,
            Basis::Guess { .. } if is_likely => Level::Warning,
            Basis::Guess { .. } => Level::Note,
        };
        let finding = found
            .finding(cx, Check::OverbroadPrefix, level)
            .mark("matches every path that starts with these letters");
        found.narrowed(cx, finding, &page_and_folder(cx, policy, found.rule))
    };
    broad_rules(cx, is_open_prefix).into_iter().map(finding).collect()
}

/// The patterns for the folder, the page and its queries, less those that have a rule of their own.
fn page_and_folder(cx: &LintContext<'_>, policy: &Policy, rule: &Rule) -> Vec<String> {
    let pattern = policy.pattern(rule);
    let is_missing = |ending: &&str| {
        let url = format!("{pattern}{}", ending.trim_suffix('$'));
        let is_that_rule = |other: &Rule| policy.pattern(other).strip_prefix(pattern) == Some(ending);
        policy.decide_among(&url, is_that_rule).is_none()
    };
    let path = cx.robots.spell_value(rule);
    ["/", "$", "?"].into_iter().filter(is_missing).map(|ending| format!("{path}{ending}")).collect()
}

/// A Disallow in which a star runs into a word or a parameter's name.
pub fn overbroad_wildcard(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let finding = |found: BroadRule<'_>| {
        let pattern = cx.robots.spell_value(found.rule);
        let parameter = LooseParameter::of(&pattern);
        let level = match found.basis {
            Basis::MustAllow | Basis::KnownPages(_) => Level::Error,
            Basis::Guess { is_new: true } if parameter.is_some() => Level::Warning,
            Basis::Guess { .. } => Level::Note,
        };
        let finding = found.finding(cx, Check::OverbroadWildcard, level);
        match parameter {
            Some(parameter) => {
                found.narrowed(cx, finding.mark("matches longer parameter names too"), &parameter.narrower())
            }
            None => finding
                .mark("matches inside words too")
                .help("to match the whole word only, put `/` before it, and `/`, `?` or `$` after it"),
        }
    };
    let is_suspect = |pattern: &str| has_loose_word(pattern) || LooseParameter::of(pattern).is_some();
    broad_rules(cx, is_suspect).into_iter().map(finding).collect()
}

fn has_loose_word(pattern: &str) -> bool {
    let Some((_, literal)) = pattern.trim_end_matches(['*', '$']).rsplit_once('*') else { return false };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let is_loose = literal.starts_with(is_word) || pattern.trim_end_matches('*').ends_with(is_word);
    is_loose && !pattern.contains(['?', '&', '=']) && !literal.contains('.')
}

/// A rule that blocks a URL which it was hardly meant for.
struct BroadRule<'a> {
    readers: &'a SharedPolicy,
    rule: &'a Rule,
    url: String,
    basis: Basis,
}

/// What shows that the URL is wanted.
#[derive(Clone, Copy)]
enum Basis {
    MustAllow,
    /// It is the first of so many.
    KnownPages(usize),
    /// Nothing: we made it up. The rule may be an undeclared change.
    Guess {
        is_new: bool,
    },
}

impl BroadRule<'_> {
    fn finding(&self, cx: &LintContext<'_>, check: Check, level: Level) -> Diagnostic {
        let (rule, url) = (code(cx.robots.spell(self.rule)), code(&self.url));
        let blocked = match self.basis {
            Basis::MustAllow => format!("{url}, which is listed under must-allow"),
            Basis::KnownPages(1) => format!("{url}, a known page"),
            Basis::KnownPages(pages) => format!("{url} and {}", count(pages - 1, "more known page")),
            Basis::Guess { .. } => format!("a page such as {url}, if you have one"),
        };
        let (crawlers, message) = (&self.readers.crawlers, format!("{rule} also blocks {blocked}"));
        let finding = cx.effect(check, self.rule, &[&crawlers[0]], &self.url, message);
        let finding = Diagnostic { crawlers: crawlers.clone(), level, ..finding };
        match self.basis {
            Basis::Guess { is_new: true } if level == Level::Error => {
                finding.note("this is an error because the rule is new; once it is accepted, it is a warning")
            }
            Basis::KnownPages(pages) => Diagnostic { hits: Some(pages), ..finding },
            _ => finding,
        }
    }

    /// Advises `patterns` in place of the rule. On a guess no flag applies that: `/message` may be there for `/messages`.
    fn narrowed(&self, cx: &LintContext<'_>, finding: Diagnostic, patterns: &[String]) -> Diagnostic {
        let value = &self.rule.value;
        if cx.robots.bytes().get(value.end) == Some(&b'#') {
            return finding.help("mend the `#` first, since the path may have been meant to go on past it");
        }
        if patterns.is_empty() {
            return finding.note("the page and its folder have rules of their own");
        }
        if !matches!(self.basis, Basis::Guess { .. }) {
            return cx.rewrite_paths(finding, Key::Disallow, value, patterns);
        }
        let starred = vec![Edit::new(value.end..value.end, "*")];
        let meant = finding.clone().help("end the rule with `*`").edits(starred, None).cure;
        let is_prefix = finding.check == Check::OverbroadPrefix;
        finding
            .help(format!("to block this name only, write {}", quoted_rules(Key::Disallow, patterns)))
            .edits(vec![Edit::new(value.clone(), patterns.join("\nDisallow: "))], None)
            .if_meant(is_prefix.then_some(meant))
    }
}

/// The Disallow rules with a suspect pattern that do block a longer name, each once.
fn broad_rules<'a>(cx: &'a LintContext<'_>, is_suspect: fn(&str) -> bool) -> Vec<BroadRule<'a>> {
    let wanted = LazyCell::new(|| wanted_urls(cx));
    let new_rules = LazyCell::new(|| undeclared_new_rules(cx));
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for readers in &cx.policies {
        let policy = &readers.policy;
        let expectations = LazyCell::new(|| declaring_expectations(cx, readers));
        for rule in sound_disallows(cx, policy) {
            let pattern = policy.pattern(rule);
            if !is_suspect(pattern) || seen.contains(&rule.span.start) {
                continue;
            }
            let (url, basis) = match wanted.get(&rule.value.start) {
                Some(&WantedUrl { url, basis }) if is_cut_by(pattern, url) => (url.to_owned(), basis),
                _ => {
                    let Some(url) = blocked_lookalike(policy, rule) else { continue };
                    let whole = format!("{}*", pattern.trim_end_matches('*'));
                    if expectations.iter().any(|expectations| expectations.must_block(&whole)) {
                        continue;
                    }
                    (url, Basis::Guess { is_new: new_rules.contains(&rule.value.start) })
                }
            };
            seen.insert(rule.span.start);
            found.push(BroadRule { readers, rule, url, basis });
        }
    }
    found
}

/// `/*n=a` cuts the value of `?n=ab`, but that is the parameter it was written for.
fn is_cut_by(pattern: &str, url: &str) -> bool {
    LooseParameter::of(pattern).is_none_or(|parameter| parameter.cuts_name_in(url))
}

/// The expectations that can declare a rule's breadth. An entry for some minor crawler does not say that search
/// engines should lose these URLs.
fn declaring_expectations<'a>(cx: &LintContext<'a>, readers: &SharedPolicy) -> Vec<Expectations<'a>> {
    let (config, crawlers) = (cx.site.config, &readers.crawlers);
    let has_engine = crawlers.iter().any(|crawler| crawler.is_main_search());
    let speakers = crawlers.iter().filter(|crawler| !has_engine || crawler.is_main_search());
    let classes = grouping::by_key(speakers, |crawler| Expectations::membership(config, crawler, cx.robots));
    classes.iter().map(|class| Expectations::of(config, class[0], cx.robots)).collect()
}

fn sound_disallows<'a>(cx: &'a LintContext<'_>, policy: &'a Policy) -> impl Iterator<Item = &'a Rule> {
    policy.rules().iter().filter(|rule| rule.verdict.blocks() && !cx.is_faulty(&rule.span))
}

/// A made-up URL that is blocked by this rule and would be open without it.
fn blocked_lookalike(policy: &Policy, rule: &Rule) -> Option<String> {
    let is_own = |other: &Rule| policy.identity(other) == policy.identity(rule);
    let is_caught = |url: &String| {
        policy.decide(url).is_some_and(is_own) && allows(policy.decide_among(url, |other| !is_own(other)))
    };
    lookalike_urls::of(policy.pattern(rule)).into_iter().find(is_caught)
}

struct WantedUrl<'a> {
    url: &'a str,
    basis: Basis,
}

/// The findings of `check` at a rule of this file, each with the span of the rule's value.
fn findings_at_rules<'a>(
    cx: &LintContext<'a>,
    check: Check,
) -> impl Iterator<Item = (&'a Span, &'a Diagnostic)> {
    let file = cx.robots.file();
    let findings =
        cx.findings.iter().filter(move |found| found.check == check && Arc::ptr_eq(&found.place.file, file));
    findings.filter_map(|finding| Some((finding.place.span.as_ref()?, finding)))
}

/// A known page or must-allow URL whose name a rule cuts, by where the rule's value starts.
fn wanted_urls<'a>(cx: &'a LintContext<'_>) -> HashMap<usize, WantedUrl<'a>> {
    let mut wanted = HashMap::default();
    for (value, finding) in findings_at_rules(cx, Check::ExpectationFailed) {
        let Some(url) = &finding.example else { continue };
        let pattern = Dialect::Google.encoded(cx.bytes(value));
        if LooseParameter::of(&pattern).is_some() || is_open_prefix(&pattern) && cuts_segment(&pattern, url) {
            wanted.insert(value.start, WantedUrl { url, basis: Basis::MustAllow });
        }
    }
    for blocked in cx.blocked_pages.iter().rev().filter(|blocked| blocked.cut.count > 0) {
        let basis = Basis::KnownPages(blocked.cut.count);
        wanted.insert(blocked.rule.value.start, WantedUrl { url: &blocked.cut.first, basis });
    }
    wanted
}

/// Where the values start of the rules that some baseline lacks, and that nothing declares.
fn undeclared_new_rules(cx: &LintContext<'_>) -> HashSet<usize> {
    let baselines: Vec<_> = cx.site.pairs.iter().map(|pair| disallowed_values(&pair.old)).collect();
    findings_at_rules(cx, Check::UndeclaredChange)
        .filter(|(value, _)| baselines.iter().any(|values| !values.contains(cx.bytes(value))))
        .map(|(value, _)| value.start)
        .collect()
}

fn disallowed_values(robots: &Robots) -> HashSet<&[u8]> {
    let lines = robots.reading(Dialect::Google).lines.iter().filter(|line| line.key == Key::Disallow);
    lines.map(|line| &robots.bytes()[line.value.clone()]).collect()
}

/// A rule for `?name=` with none for `&name=`.
pub fn query_parameter_gap(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let (mut findings, mut seen) = (Vec::new(), HashSet::default());
    for SharedPolicy { policy, crawlers } in &cx.policies {
        for rule in sound_disallows(cx, policy) {
            let Some((path, query)) = policy.pattern(rule).split_once('?') else { continue };
            let Some(name) = query.trim_end_matches('*').strip_suffix('=') else { continue };
            if name.is_empty() || name.contains(['*', '&', '=']) {
                continue;
            }
            let page = path.trim_start_matches('/').replace('*', "example");
            let first = if name == "page" { "view" } else { "page" };
            let example = format!("/{page}?{first}=2&{name}=1");
            let later = format!("{path}?*&{name}=");
            let would_lose = |allow: &Rule| policy.pattern(allow).len() >= later.len();
            let winner = policy.decide(&example);
            if !allows(winner) || winner.is_some_and(would_lose) || !seen.insert(rule.span.start) {
                continue;
            }
            let message = format!(
                "{} matches only where {} is the first parameter, so it misses a URL such as {}",
                code(cx.robots.spell(rule)),
                code(name),
                code(&example)
            );
            let line = format!("Disallow: {later}");
            let finding = cx
                .finding(Check::QueryParameterGap, &rule.value, message)
                .help(format!("add {}", code(&line)))
                .fix(cx.insert_below(rule.span.start, &[line]), Safety::Unsafe)
                .witness(crawlers.clone(), example);
            findings.push(finding);
        }
    }
    findings
}
