//! Rules that match more, or less, than they seem to.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::neighbours::{self, LooseParameter};
use super::{Context, SharedPolicy};
use crate::analysis::{Expectations, cuts_segment};
use crate::common::file::Edit;
use crate::common::grouping;
use crate::common::words::{self, code, count};
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Policy, Robots, Rule, allows, is_open_prefix};

/// A Disallow that ends inside a name, and so blocks longer names too.
pub fn overbroad_prefix(cx: &Context<'_>) -> Vec<Diagnostic> {
    let finding = |found: Overreach<'_>| {
        let lines = narrower_rules(cx, &found.readers.policy, found.rule);
        found
            .finding(cx, Check::OverbroadPrefix)
            .mark("matches every path that starts with these letters")
            .help("block the folder and the page only")
            .fix(Edit::new(found.rule.span.clone(), lines.join("\n")), Safety::Unsafe)
    };
    overreaches(cx, is_open_prefix).into_iter().map(finding).collect()
}

/// The rules for the folder, the page and its queries, less those that the policy has.
fn narrower_rules(cx: &Context<'_>, policy: &Policy, rule: &Rule) -> Vec<String> {
    let pattern = policy.pattern(rule);
    let mut lines = Vec::new();
    for ending in ["/", "$", "?"] {
        let url = format!("{pattern}{}", ending.trim_end_matches('$'));
        let is_that_rule = |other: &Rule| policy.pattern(other).strip_prefix(pattern) == Some(ending);
        if allows(policy.decide_among(&url, is_that_rule)) {
            lines.push(format!("Disallow: {}{ending}", cx.robots.spell_value(rule)));
        }
    }
    lines
}

/// A Disallow in which a star runs into a word or a parameter's name.
pub fn overbroad_wildcard(cx: &Context<'_>) -> Vec<Diagnostic> {
    let finding = |found: Overreach<'_>| {
        let finding = found.finding(cx, Check::OverbroadWildcard);
        match LooseParameter::of(&cx.robots.spell_value(found.rule)) {
            Some(parameter) => {
                let rules: Vec<String> =
                    parameter.narrower().iter().map(|pattern| code(format!("Disallow: {pattern}"))).collect();
                finding.mark("matches longer names too").help(format!("write {}", words::list(&rules, 2)))
            }
            None => finding
                .mark("matches inside words too")
                .help("put `/` before the word, and `/`, `?` or `$` after it"),
        }
    };
    let is_suspect = |pattern: &str| has_loose_word(pattern) || LooseParameter::of(pattern).is_some();
    overreaches(cx, is_suspect).into_iter().map(finding).collect()
}

fn has_loose_word(pattern: &str) -> bool {
    let Some((_, literal)) = pattern.trim_end_matches(['*', '$']).rsplit_once('*') else { return false };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let is_loose = literal.starts_with(is_word) || pattern.trim_end_matches('*').ends_with(is_word);
    is_loose && !pattern.contains(['?', '&', '=']) && !literal.contains('.')
}

/// A rule that catches a URL which it was hardly meant for.
struct Overreach<'a> {
    readers: &'a SharedPolicy,
    rule: &'a Rule,
    catch: Catch,
}

#[derive(Clone)]
struct Catch {
    url: String,
    harm: Option<Harm>,
}

/// What makes a catch more than a hazard.
#[derive(Clone)]
struct Harm {
    level: Level,
    /// Words that follow the URL.
    why: String,
}

impl Catch {
    fn harmful(url: &str, level: Level, why: &str) -> Self {
        Self { url: url.into(), harm: Some(Harm { level, why: why.into() }) }
    }
}

impl Overreach<'_> {
    fn finding(&self, cx: &Context<'_>, check: Check) -> Diagnostic {
        let Self { readers, rule, catch: Catch { url, harm } } = self;
        let message = format!(
            "{} also blocks {}{}",
            code(cx.robots.spell(rule)),
            code(url),
            harm.as_ref().map_or("", |harm| &harm.why)
        );
        let agent = cx.robots.agent_line_above(&readers.crawlers[0], rule);
        cx.finding(check, &rule.value, message)
            .level(harm.as_ref().map_or(check.level(), |harm| harm.level))
            .showing(agent.map(|line| cx.robots.place(line.span())))
            .witness(readers.crawlers.clone(), url)
    }
}

/// The Disallow rules with a suspect pattern that do catch a neighbour, each once.
fn overreaches<'a>(cx: &'a Context<'_>, is_suspect: fn(&str) -> bool) -> Vec<Overreach<'a>> {
    let harms = LazyCell::new(|| harms(cx));
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    for readers in &cx.policies {
        let policy = &readers.policy;
        let expectations = LazyCell::new(|| declaring_expectations(cx, readers));
        for rule in sound_disallows(cx, policy) {
            let pattern = policy.pattern(rule);
            if !is_suspect(pattern) || seen.contains(&rule.span.start) {
                continue;
            }
            let catch = match harms.get(&rule.value.start) {
                Some(harm) if is_cut_by(pattern, &harm.url) => harm.clone(),
                _ => {
                    let Some(url) = caught_neighbour(policy, rule) else { continue };
                    let whole = format!("{}*", pattern.trim_end_matches('*'));
                    if expectations.iter().any(|expectations| expectations.must_block(&whole)) {
                        continue;
                    }
                    Catch { url, harm: None }
                }
            };
            seen.insert(rule.span.start);
            found.push(Overreach { readers, rule, catch });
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
fn declaring_expectations<'a>(cx: &Context<'a>, readers: &SharedPolicy) -> Vec<Expectations<'a>> {
    let (config, crawlers) = (cx.site.config, &readers.crawlers);
    let has_engine = crawlers.iter().any(|crawler| crawler.is_main_search());
    let speakers = crawlers.iter().filter(|crawler| !has_engine || crawler.is_main_search());
    let classes = grouping::by_key(speakers, |crawler| Expectations::membership(config, crawler, cx.robots));
    classes.iter().map(|class| Expectations::of(config, class[0], cx.robots)).collect()
}

fn sound_disallows<'a>(cx: &'a Context<'_>, policy: &'a Policy) -> impl Iterator<Item = &'a Rule> {
    policy.rules().iter().filter(|rule| rule.verdict.blocks() && !cx.is_faulty(&rule.span))
}

/// A neighbour that is blocked by this rule and would be open without it.
fn caught_neighbour(policy: &Policy, rule: &Rule) -> Option<String> {
    let is_own = |other: &Rule| policy.identity(other) == policy.identity(rule);
    let is_caught = |url: &String| {
        policy.decide(url).is_some_and(is_own) && allows(policy.decide_among(url, |other| !is_own(other)))
    };
    neighbours::of(policy.pattern(rule)).into_iter().find(is_caught)
}

/// The catches that are known to do harm, by where the rule's value starts.
fn harms(cx: &Context<'_>) -> HashMap<usize, Catch> {
    let mut harms = HashMap::default();
    let baselines =
        LazyCell::new(|| cx.site.pairs.iter().map(|pair| disallowed_values(&pair.old)).collect::<Vec<_>>());
    for finding in cx.findings.iter().filter(|finding| Arc::ptr_eq(&finding.place.file, cx.robots.file())) {
        let (Some(span), Some(example)) = (&finding.place.span, &finding.example) else { continue };
        let pattern = Dialect::Google.encoded(cx.bytes(span));
        let is_prefix = is_open_prefix(&pattern);
        let parameter = LooseParameter::of(&pattern);
        let is_new = || baselines.iter().any(|values| !values.contains(cx.bytes(span)));
        match finding.check {
            Check::ExpectationFailed
                if parameter.is_some() || is_prefix && cuts_segment(&pattern, example) =>
            {
                harms.insert(span.start, Catch::harmful(example, Level::Error, ", which must be allowed"));
            }
            Check::UndeclaredChange if (is_prefix || parameter.is_some()) && is_new() => {
                let Some(url) = neighbours::of(&pattern).into_iter().next() else { continue };
                let level = if is_prefix { Level::Error } else { Level::Warning };
                let why = "; it is new, and nothing declares that";
                harms.entry(span.start).or_insert_with(|| Catch::harmful(&url, level, why));
            }
            _ => {}
        }
    }
    for blocked in cx.evidence.blocked.values().rev().filter(|blocked| blocked.cut.count > 0) {
        let why = match blocked.cut.count - 1 {
            0 => ", a known page".to_owned(),
            more => format!(" and {}", count(more, "more known page")),
        };
        harms.insert(blocked.rule.value.start, Catch::harmful(&blocked.cut.first, Level::Error, &why));
    }
    harms
}

fn disallowed_values(robots: &Robots) -> HashSet<&[u8]> {
    let lines = robots.reading(Dialect::Google).lines.iter().filter(|line| line.key == Key::Disallow);
    lines.map(|line| &robots.bytes()[line.value.clone()]).collect()
}

/// A rule for `?name=` with none for `&name=`.
pub fn query_parameter_gap(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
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
            if !allows(policy.decide(&example)) {
                continue;
            }
            let message = format!(
                "{} misses {}, where the parameter is not the first",
                code(cx.robots.spell(rule)),
                code(&example)
            );
            let finding = cx
                .finding(Check::QueryParameterGap, &rule.value, message)
                .help(format!("add {}", code(format!("Disallow: {path}?*&{name}="))))
                .witness(crawlers.clone(), example);
            findings.push(finding);
        }
    }
    findings
}
